"""The forecasters to beat."""

import math
from typing import NamedTuple

import numpy as np

from gamesim import Array, Classes, Forecaster, InputError, Learner, Needs, Setup
from gamesim.compiled import (
    CompiledLearner,
    PerExpert,
    Round,
    average,
    awake,
    entry,
    inline,
    most_awake,
    scratch,
)
from gamesim_plugins.forecasters.shared import charge, weights_by


class Constant(Forecaster):
    """Always the same prediction."""

    type = "constant"

    value: float | tuple[float, ...] | None = None
    """The prediction. The default is the centre of the game."""

    def start(self, setup: Setup) -> Learner:
        space = setup.game.prediction_space
        value = space.centre if self.value is None else np.array(self.value)
        if space.shape == (2,) and not value.shape:
            value = space.from_probability(value)
        if value.shape != space.shape or not space.contains(value):
            raise InputError(f"{self.value} is outside {space}, the predictions of this game.", ("value",))
        return CompiledLearner(Fixed(value.ravel()), setup, uses_advice=False)


class Laplace(Forecaster):
    """Laplace's rule of succession: the mean outcome so far, with each extreme outcome counted once more."""

    type = "laplace"
    needs = Needs.BOUNDS | Needs.MIXTURES

    def start(self, setup: Setup) -> Learner:
        imagined = len(setup.game.extreme_outcomes())
        sums = imagined * setup.game.prediction_space.centre.ravel()
        return CompiledLearner(Counts(np.full(1, imagined), sums), setup, uses_advice=False)


class Mean(Forecaster):
    """The mean advice of the experts who are awake."""

    type = "mean"
    needs = Needs.EXPERTS | Needs.MIXTURES

    def start(self, setup: Setup) -> Learner:
        return CompiledLearner(Equal(setup.prior()), setup)


class FollowTheLeader(Forecaster):
    """The advice of the expert with the least loss so far. Joint leaders are averaged, or give their lowest label."""

    type = "follow-the-leader"
    needs = Needs.EXPERTS

    def start(self, setup: Setup) -> Learner:
        labels = isinstance(setup.game.prediction_space, Classes)
        return CompiledLearner(Standings(labels, np.zeros(len(setup.experts))), setup)


class Fixed(NamedTuple):
    prediction: Array

    @inline
    def predict(self, now: Round) -> None:
        for k in range(len(self.prediction)):
            now.prediction[k] = self.prediction[k]

    @inline
    def update(self, now: Round, outcome: float) -> None:
        pass


class Counts(NamedTuple):
    rounds: Array
    sums: Array

    @inline
    def predict(self, now: Round) -> None:
        for k in range(len(self.sums)):
            now.prediction[k] = min(max(self.sums[k] / self.rounds[0], now.low), now.high)

    @inline
    def update(self, now: Round, outcome: float) -> None:
        self.rounds[0] += 1
        for k in range(len(self.sums)):
            self.sums[k] += outcome if len(self.sums) == 1 else k == outcome


class Equal(NamedTuple):
    weights: PerExpert

    @inline
    def predict(self, now: Round) -> None:
        weights = scratch(now)
        weights[:] = 1.0  # and not 1/N, which would round each term
        average(now, weights)

    @inline
    def update(self, now: Round, outcome: float) -> None:
        pass


class Standings(NamedTuple):
    labels: bool
    losses: PerExpert

    @inline
    def predict(self, now: Round) -> None:
        leaders = find_leaders(self, now.advice, scratch(now))
        if self.labels:
            now.prediction[0] = math.inf
            for n in range(len(leaders)):
                now.prediction[0] = min(now.prediction[0], entry(now.advice, n, 0) if leaders[n] else math.inf)
        else:
            average(now, leaders)

    @inline
    def update(self, now: Round, outcome: float) -> None:
        charge(self.losses, now, outcome, 1.0)

    def weights(self) -> Array:
        return weights_by(find_leaders, self, len(self.losses))


@inline
def find_leaders(state: Standings, advice: Array, weights: Array) -> Array:
    least = most_awake(state.losses, advice, -1.0)
    for n in range(len(weights)):
        weights[n] = awake(advice, n) & (state.losses[n] == least)
    return weights
