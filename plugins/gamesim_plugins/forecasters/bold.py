"""BOLD: many copies of a learner, each of which only ever sees a game without packs or delays."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from gamesim import (
    ARRIVAL,
    Array,
    Forecaster,
    Guarantee,
    IntArray,
    Learner,
    Needs,
    RegretBound,
    Setup,
    copies_of,
    listed,
)
from gamesim.compiled import jit
from gamesim_plugins.forecasters.steps import for_each_copy


class Bold(Forecaster):
    """Gives each round to the lowest-numbered copy of a base learner that is not waiting for an outcome.

    Guarantee, over `aa`, with packs and with late outcomes: Loss ≤ C L_n + K (C/η) ln(1/q_n), for K copies.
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
        return [
            _summed(bound, self.reference) for bound in listed(self.base.guarantees(replace(setup, largest_pack=1)))
        ]


def _summed(bound: Guarantee, reference: str) -> Guarantee:
    """A bound that does not change with time holds for each copy, and so their sum holds for the whole."""
    if not isinstance(bound, RegretBound) or callable(bound.factor) or callable(bound.scale) or callable(bound.offset):
        return replace(bound, excuse="it holds for each copy, but only a bound that is fixed in time can be added up")
    scale, offset = bound.scale, bound.offset
    return replace(
        bound,
        statement=f"the sum over the copies of: {bound.statement}",
        reference=reference,
        scale=lambda progress: scale * progress.most_waiting,
        offset=(lambda progress: offset * progress.most_waiting) if offset else 0.0,
        averaged=False,
        pack_limit=None,
        allows_late=True,
    )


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
