"""Tuning without a parameter: run a learner for each point of a grid, and combine their predictions by ML-Poly."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from gamesim import Array, Learner, Setup
from gamesim.compiled import (
    CompiledLearner,
    Round,
    Stacked,
    inline,
    inner_round,
    member,
    predict,
    stack,
    state_weights,
    update,
    view,
)
from gamesim_plugins.forecasters import mlpol
from gamesim_plugins.forecasters.bounds.observed import ObservedBound, Totals
from gamesim_plugins.forecasters.bounds.potential import mixing_regret


def tuned(grid: Sequence[Any], setup: Setup) -> Learner:
    """`grid` has states of one class, which keep no notes. A round's notes are their predictions."""
    if len(grid) == 1:
        return CompiledLearner(grid[0], setup)
    state = State(stack(grid), mlpol.State.fresh(len(grid), gradient=True))
    return CompiledLearner(state, setup, note_size=len(grid) * setup.game.prediction_space.centre.size)


def tuned_bound(statement: str, one_member: Callable[[Totals], Array], members: int, setup: Setup) -> ObservedBound:
    """The regret against one member plus that member's own, for members that predict mixtures of the advice."""

    def formula(so_far: Totals) -> Array:
        return so_far.waiting * (one_member(so_far) + mixing_regret(members, so_far.squares, so_far.largest))

    unknown = setup.game.prediction_space.shape and math.isinf(setup.game.spread(linearised=True))
    return ObservedBound(
        statement=f"regret ≤ K_max ({statement} + the bound of mlpol against a grid of {members})",
        formula=formula,
        gradient=False,
        size="widest span",
        excuse="the grid's regrets are not in the transcript, and this game sets no limit on them" if unknown else None,
    )


class State(NamedTuple):
    members: Stacked
    mixer: mlpol.State

    @inline
    def predict(self, now: Round) -> None:
        for m in range(len(self.mixer.regrets)):
            predict(member(self.members, m), member_round(now, m))
        predict(self.mixer, mixer_round(now, len(self.mixer.regrets)))

    @inline
    def update(self, now: Round, outcome: float) -> None:
        for m in range(len(self.mixer.regrets)):
            update(member(self.members, m), member_round(now, m), outcome)
        update(self.mixer, mixer_round(now, len(self.mixer.regrets)), outcome)

    def weights(self) -> Array:
        shares = self.mixer.weights()
        return np.asarray(shares @ np.array([state_weights(member(self.members, m)) for m in range(len(shares))]))


@inline
def member_round(now: Round, number: int) -> Round:
    width = len(now.prediction)
    return inner_round(now, now.advice, now.sleepers, view(now.notes, number * width, (width,)))


@inline
def mixer_round(now: Round, members: int) -> Round:
    return inner_round(now, view(now.notes, 0, (members, *now.advice.shape[1:])), 0, now.prediction)
