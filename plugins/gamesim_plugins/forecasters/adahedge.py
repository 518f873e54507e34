"""AdaHedge: exponential weights whose rate follows the mixability gap."""

import math

import numpy as np

from gamesim import Guarantee, RegretBound, Setup
from gamesim.compiled import Layout, Round, Row, Rule, awake, compiled, exp, lanes, scratch, total, weights_by, where
from gamesim_plugins.forecasters.rules import UNBOUNDED, Averaging, average_by, most_awake, round_regrets

INFINITE_RATE = 1e300
"""Gives the leaders all the weight, as η = ∞ does, without turning their 0 · η into NaN."""


class AdaHedge(Averaging):
    """Weights exp(η R_n) with η = ln N/Δ, where Δ sums the gaps between the mean loss and the mix loss.

    Guarantee, for packs of 1 in a convex game where one round's regrets span at most S:
    Loss ≤ L_n + S √(T ln N) + S (4/3 ln N + 2).
    """

    type = "adahedge"
    reference = "de Rooij, van Erven, Grünwald and Koolen (2014), Follow the leader if you can, hedge if you must"

    def rule(self, setup: Setup) -> Rule:
        experts = len(setup.experts)
        memory = Memory(experts, gradient=self.gradient, log_experts=math.log(max(experts, 2)), exists=1.0)
        return Rule(predict, update, memory, weights_by(weigh, experts))

    def guarantees(self, setup: Setup) -> list[Guarantee]:
        spread, log_experts = setup.game.spread(self.gradient), math.log(len(setup.experts))
        if not setup.game.convex:
            return []
        return [
            RegretBound(
                statement="Loss ≤ L_n + S √(T ln N) + S (4/3 ln N + 2)",
                reference=self.reference,
                penalty=spread * (4 / 3 * log_experts + 2),
                offset=lambda progress: spread * np.sqrt(progress.rounds * log_experts),
                pack_limit=1,
                allows_sleepers=True,
                excuse=UNBOUNDED if math.isinf(spread) else None,
            )
        ]


class Memory(Layout):
    gradient: int
    log_experts: float
    gap: float
    regrets: Row
    exists: Row
    """0 in the padding."""


@compiled
def rate(memory: Memory) -> float:
    return min(memory.log_experts / memory.gap, INFINITE_RATE)


@compiled
def exponential_weights(memory: Memory, among: Row, weights: Row) -> tuple[float, float]:
    """exp(η (R_n − top)) for those awake in `among`. Returns top, and the sum of the weights."""
    top, eta, masses = most_awake(memory.regrets, among), rate(memory), lanes(0.0)
    for n in range(len(among)):
        weights[n] = where(awake(among[n]), exp(eta * (memory.regrets[n] - top)), 0.0)
        masses += weights[n]
    return top, total(masses)


@compiled
def weigh(memory: Memory, advice: Row, weights: Row) -> None:
    exponential_weights(memory, advice, weights)


@compiled
def predict(memory: Memory, now: Round, pack_size: int) -> None:
    average_by(weigh, memory, now)


@compiled
def update(memory: Memory, now: Round, outcome: float) -> None:
    blocks = len(now.advice)
    r, weights, everybody, terms = scratch(blocks, 1), scratch(blocks, 1), scratch(blocks, 1), lanes(0.0)
    for n in range(blocks):
        everybody[n] = where(memory.exists[n] > 0, 0.0, math.nan)
    top_before, mass_before = exponential_weights(memory, everybody, weights)
    round_regrets(now, outcome, memory.gradient, r)
    for n in range(blocks):
        terms += weights[n] * r[n]
        memory.regrets[n] += r[n]
    top, mass = exponential_weights(memory, everybody, weights)
    mixed = top - top_before + math.log(mass / mass_before) / rate(memory)
    memory.gap += max(mixed - total(terms) / mass_before, 0.0)
