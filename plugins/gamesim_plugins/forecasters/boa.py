"""Bernstein Online Aggregation."""

import math
from typing import NamedTuple

import numpy as np

from gamesim import Array, Learner, Setup
from gamesim.compiled import (
    CompiledLearner,
    PerExpert,
    Round,
    average,
    awake,
    exp,
    inline,
    regrets,
    scratch,
)
from gamesim_plugins.forecasters.shared import Averaging, WithPrior, weights_by


class BOA(WithPrior, Averaging):
    """Weights q_n η_n exp(η_n S_n), where η_n = (2.2 V_n)^(−1/2), V_n sums r_n², and S_n sums r_n − η_n r_n².

    An expert with no regret yet keeps its prior weight, and the others who are awake share the rest of theirs.
    """

    type = "boa"
    reference = "Wintenberger (2017), Optimal learning with Bernstein Online Aggregation"

    def start(self, setup: Setup) -> Learner:
        return CompiledLearner(State(self.gradient, setup.prior(self.prior), *np.zeros((3, len(setup.experts)))), setup)


class State(NamedTuple):
    gradient: bool
    prior: PerExpert
    squares: PerExpert
    """V_n"""
    rates: PerExpert
    """η_n, and 0 while the expert's regrets have all been 0"""
    sums: PerExpert
    """S_n"""

    @inline
    def predict(self, now: Round) -> None:
        average(now, weigh(self, now.advice, scratch(now)))

    @inline
    def update(self, now: Round, outcome: float) -> None:
        r = regrets(now, outcome, self.gradient)
        for n in range(len(r)):
            self.squares[n] = squares = self.squares[n] + r[n] * r[n]
            self.rates[n] = rate = 1 / math.sqrt(2.2 * squares) if squares > 0 else 0.0
            self.sums[n] += r[n] - rate * r[n] * r[n]

    def weights(self) -> Array:
        return weights_by(weigh, self, len(self.prior))


@inline
def weigh(state: State, advice: Array, weights: Array) -> Array:
    top, their_prior, mass = -math.inf, np.float64(0), 0.0
    for n in range(len(weights)):
        if awake(advice, n) and state.rates[n] > 0:
            top, their_prior = max(top, state.rates[n] * state.sums[n]), their_prior + state.prior[n]
    for n in range(len(weights)):
        weight = state.prior[n] * state.rates[n] * exp(state.rates[n] * state.sums[n] - top)
        weights[n] = weight = weight if awake(advice, n) & (weight > 0) else 0.0
        mass += weight
    share = their_prior / mass
    for n in range(len(weights)):
        shared, prior = share * weights[n], state.prior[n]
        weights[n] = shared if state.rates[n] > 0 else prior
    return weights
