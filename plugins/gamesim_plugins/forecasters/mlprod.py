"""ML-Prod: multiplicative weights with a learning rate for each expert."""

import math
from typing import NamedTuple

import numpy as np

from gamesim import Array, Learner, Setup
from gamesim.compiled import (
    CompiledLearner,
    PerExpert,
    Round,
    average,
    exponentiate,
    inline,
    log,
    regrets,
    scratch,
)
from gamesim_plugins.forecasters.shared import Averaging, weights_by


class MLprod(Averaging):
    """Weights η_n exp(S_n), with η_n = min(1/(2 max |r_n|), √(ln N/V_n)) and V_n the sum of r_n².

    Each round rescales S_n by the change in η_n, and adds ln(1 + η_n r_n). An expert with no regret yet has the rate
    that the largest regret of any expert would give it.
    """

    type = "mlprod"
    reference = "Gaillard, Stoltz and van Erven (2014), A second-order bound with excess losses"

    opera: bool = False
    """Put 1 + V_n for V_n, as the paper and opera do. It then learns slowly where the losses are far below 1."""

    def start(self, setup: Setup) -> Learner:
        experts = len(setup.experts)
        log_experts = math.log(max(experts, 2))
        rates = np.full(experts, math.sqrt(log_experts))
        return CompiledLearner(State(self.gradient, self.opera, log_experts, rates, *np.zeros((3, experts))), setup)


class State(NamedTuple):
    gradient: bool
    opera: bool
    log_experts: float
    rates: PerExpert
    """η_n"""
    largest_regrets: PerExpert
    squares: PerExpert
    """V_n"""
    sums: PerExpert
    """S_n"""

    @inline
    def predict(self, now: Round) -> None:
        average(now, weigh(self, now.advice, scratch(now)))

    @inline
    def update(self, now: Round, outcome: float) -> None:
        r, largest = regrets(now, outcome, self.gradient), 0.0
        for n in range(len(r)):
            self.largest_regrets[n] = max(self.largest_regrets[n], abs(r[n]))
            self.squares[n] += r[n] * r[n]
            largest = max(largest, self.largest_regrets[n])
        if largest == 0:
            return
        for n in range(len(r)):
            squares = self.opera + self.squares[n]
            rate = min(0.5 / self.largest_regrets[n], math.sqrt(self.log_experts / squares))
            rate = rate if squares > 0 else 0.5 / largest
            self.sums[n] = rate / self.rates[n] * self.sums[n] + log(1 + rate * r[n])
            self.rates[n] = rate

    def weights(self) -> Array:
        return weights_by(weigh, self, len(self.rates))


@inline
def weigh(state: State, advice: Array, weights: Array) -> Array:
    exponentiate(state.sums, 1.0, state.rates, advice, weights)
    return weights
