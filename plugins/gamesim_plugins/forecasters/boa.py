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
    largest,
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
    top, mass, untried = largest(exponent, (state, advice), len(weights)), np.float64(0), 0
    for n in range(len(weights)):
        weight = state.prior[n] * state.rates[n] * exp(state.rates[n] * state.sums[n] - top)
        weights[n] = weight = weight if awake(advice, n) & (weight > 0) else 0.0
        mass, untried = mass + weight, untried + (state.rates[n] == 0)
    if untried:
        their_prior = 0.0
        for n in range(len(weights)):
            their_prior += state.prior[n] if awake(advice, n) and state.rates[n] > 0 else 0.0
        for n in range(len(weights)):
            weights[n] = their_prior / mass * weights[n] if state.rates[n] > 0 else state.prior[n]
    return weights


@inline
def exponent(arguments: tuple[State, Array], n: int) -> float:
    """η_n S_n, for an expert who is awake and has been tried."""
    state, advice = arguments
    found: float = state.rates[n] * state.sums[n]
    return found if awake(advice, n) & (state.rates[n] > 0) else -math.inf
