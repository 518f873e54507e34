"""AdaHedge: exponential weights whose rate follows the mixability gap."""

import math
from typing import NamedTuple

import numpy as np

from gamesim import Array, Guarantee, Learner, RegretBound, Setup
from gamesim.compiled import (
    CompiledLearner,
    PerExpert,
    Round,
    average,
    exponentiate,
    inline,
    regrets,
    scratch,
)
from gamesim_plugins.forecasters.bounds.observed import ObservedBound
from gamesim_plugins.forecasters.shared import Averaging, weights_by

INFINITE_RATE = 1e300
"""Gives the leaders all the weight, as η = ∞ does, without turning their 0 · η into NaN."""


class AdaHedge(Averaging):
    """Weights exp(η R_n) with η = ln N/Δ, where Δ sums the gaps between the mean loss and the mix loss.

    Guarantee, for packs of 1 in a convex game where one round's regrets span at most S:
    Loss ≤ L_n + S √(T ln N) + S (4/3 ln N + 2). With no such S, the spans S_t that occurred give
    R_n ≤ √(ln N Σ S_t²) + 2 max S_t.
    """

    type = "adahedge"
    reference = "de Rooij, van Erven, Grünwald and Koolen (2014), Follow the leader if you can, hedge if you must"

    def start(self, setup: Setup) -> Learner:
        experts = len(setup.experts)
        return CompiledLearner(
            State(self.gradient, math.log(max(experts, 2)), np.zeros(1), np.ones(experts), np.zeros(experts)), setup
        )

    def guarantees(self, setup: Setup) -> list[Guarantee]:
        spread, log_experts = setup.game.spread(self.gradient), math.log(len(setup.experts))
        if math.isinf(spread) or not setup.game.convex:
            return self.observed_bounds(setup)
        return [
            RegretBound(
                statement="Loss ≤ L_n + S √(T ln N) + S (4/3 ln N + 2)",
                reference=self.reference,
                penalty=spread * (4 / 3 * log_experts + 2),
                offset=lambda progress: spread * np.sqrt(progress.rounds * log_experts),
                pack_limit=1,
                allows_sleepers=True,
            )
        ]

    def observed_bounds(self, setup: Setup) -> list[Guarantee]:
        log_experts = math.log(max(len(setup.experts), 2))
        bound = ObservedBound(
            statement="regret ≤ R_n ≤ √(ln N Σ S_t²) + 2 max S_t",
            reference=self.reference,
            formula=lambda so_far: np.sqrt(log_experts * so_far.squares) + 2 * so_far.largest,
            gradient=self.gradient,
            pack_limit=1,
        )
        return [bound] if setup.game.convex else []


class State(NamedTuple):
    gradient: bool
    log_experts: float
    gap: Array
    """Δ"""
    prior: PerExpert
    """All 1."""
    regrets: PerExpert

    @inline
    def predict(self, now: Round) -> None:
        average(now, weigh(self, now.advice, scratch(now)))

    @inline
    def update(self, now: Round, outcome: float) -> None:
        r, weights, eta, mean = regrets(now, outcome, self.gradient), scratch(now), rate(self), 0.0
        everybody = r  # which has no NaN
        top_before, mass_before = exponentiate(self.regrets, eta, self.prior, everybody, weights)
        for n in range(len(r)):
            mean += weights[n] * r[n]
            self.regrets[n] += r[n]
        top, mass = exponentiate(self.regrets, eta, self.prior, everybody, weights)
        mixed = top - top_before + math.log(mass / mass_before) / eta
        self.gap[0] += max(mixed - mean / mass_before, 0.0)

    def weights(self) -> Array:
        return weights_by(weigh, self, len(self.regrets))


@inline
def rate(state: State) -> float:
    return min(state.log_experts / state.gap[0], INFINITE_RATE) if state.gap[0] else INFINITE_RATE


@inline
def weigh(state: State, advice: Array, weights: Array) -> Array:
    exponentiate(state.regrets, rate(state), state.prior, advice, weights)
    return weights
