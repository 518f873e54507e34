"""BOLD: many copies of a learner, each of which only ever sees a game without packs or delays."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field

from gamesim import (
    ARRIVAL,
    Array,
    Forecaster,
    Guarantee,
    IntArray,
    Learner,
    Needs,
    Progress,
    RegretBound,
    Setup,
    TrackingBound,
    copies_of,
    listed,
)
from gamesim.compiled import jit
from gamesim_plugins.forecasters.steps import for_each_copy

Term: TypeAlias = float | Callable[[Progress], ArrayLike]


class Bold(Forecaster):
    """Gives each round to the lowest-numbered copy of a base learner that is not waiting for an outcome.

    Guarantee, over `aa`, with packs and with late outcomes: Loss ≤ C L_n + K (C/η) ln(1/q_n), for K copies.
    Over another base, it is the sum of the copies' bounds.
    """

    type = "bold"
    reference = "Joulani, György and Szepesvári (2013), Online learning under delayed feedback"
    needs = Needs.EXPERTS | Needs.BOUNDS

    base: Forecaster = Field(default="aa", validate_default=True)
    """The learner to copy."""

    def requirements(self) -> Needs:
        return self.base.requirements()

    def start(self, setup: Setup) -> Learner:
        return copies_of(self.base, setup, LowestFree())

    def proof_steps(self, setup: Setup) -> list[Guarantee]:
        return list(map(for_each_copy, listed(self.base.proof_steps(replace(setup, largest_pack=1)))))

    def guarantees(self, setup: Setup) -> list[Guarantee]:
        alone = replace(setup, largest_pack=1)
        # A built-in's bound with the sizes that occurred adds up more tightly than the one that it has with S.
        observed = getattr(self.base, "observed_bounds", self.base.guarantees)
        return [_summed(bound, self.reference) for bound in listed(observed(alone))]


def _summed(bound: Guarantee, reference: str) -> Guarantee:
    """Each copy keeps the bound, and regrets add. The transcript tells only how many copies there are."""
    if isinstance(bound, TrackingBound):
        terms = {name: value for name, value in vars(bound).items() if name not in ("switch", "stay")}
        summed: Guarantee = RegretBound(**terms, scale=_for_all(1.0), offset=lambda so_far: bound.stay * so_far.rounds)
    elif isinstance(bound, RegretBound):
        scale, offset = _for_all(bound.scale), _for_all(bound.offset) if bound.offset else 0.0
        summed = replace(bound, factor=_for_one(bound.factor), scale=scale, offset=offset, averaged=False)
    elif hasattr(bound, "for_copies"):
        summed = bound.for_copies()
    else:
        return replace(bound, excuse="it holds for each copy, but a bound of this kind cannot be added up")
    statement = f"the sum over the copies of: {summed.statement}" + (bound.name == "tracking") * ", with no switch"
    return replace(summed, statement=statement, reference=reference, pack_limit=None, allows_late=True)


def _for_one(term: Term) -> Term:
    """No copy has a pack above 1, or more rounds than the whole game."""
    if not callable(term):
        return term
    return lambda progress: term(Progress(progress.rounds, *np.ones((3, len(progress.rounds)), dtype=np.int64)))


def _for_all(term: Term) -> Term:
    one = _for_one(term)
    return lambda progress: np.multiply(one(progress) if callable(one) else one, progress.most_waiting)


class LowestFree:
    saves_private = False

    def __init__(self) -> None:
        self.busy = np.zeros(1, dtype=np.bool_)
        """Whether each copy is waiting."""
        self._lowest = 0
        """No copy with a lower number is free."""

    def check_state(self) -> None:
        if self.busy.ndim != 1 or self.busy.dtype != np.bool_:
            raise ValueError("`busy` must have a truth value for each copy")

    def route(self, moves: IntArray, notes: Array) -> int:
        routed, self._lowest, copies = _route(self.busy, self._lowest, 0, moves, 0, notes)
        while routed < len(moves):
            self.busy = np.append(self.busy, np.zeros(len(self.busy) + 1, dtype=np.bool_))
            routed, self._lowest, copies = _route(self.busy, self._lowest, copies, moves, routed, notes)
        return copies


@jit
def _route(
    busy: NDArray[np.bool_], lowest: int, copies: int, moves: IntArray, first: int, notes: Array
) -> tuple[int, int, int]:
    """Returns the move at which it ended or ran out of copies, with the new `lowest` and `copies`."""
    for move in range(first, len(moves)):
        row = moves[move, 0]
        if moves[move, 1] == ARRIVAL:
            copy = int(notes[row, 0])
            if not (0 <= copy < len(busy) and busy[copy]):
                raise IndexError("the round's first note names no copy that is waiting")
            busy[copy], lowest = False, min(lowest, copy)
            continue
        while lowest < len(busy) and busy[lowest]:
            lowest += 1
        if lowest == len(busy):
            return move, lowest, copies
        busy[lowest], notes[row, 0], copies = True, lowest, max(copies, lowest + 1)
    return len(moves), lowest, copies
