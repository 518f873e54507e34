"""The exponentially weighted average."""

import math

import numpy as np
from pydantic import Field

from gamesim import Guarantee, RegretBound, Setup
from gamesim.compiled import Layout, Round, Row, Rule, awake, compiled, exp, scratch, weights_by, where
from gamesim_plugins.forecasters.rules import (
    UNBOUNDED,
    Averaging,
    WithPrior,
    average_by,
    largest_square,
    most_awake,
    round_regrets,
)
from gamesim_plugins.forecasters.tuning import tuned

RELATIVE_RATES = (0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0)


class EWA(WithPrior, Averaging):
    """Weights q_n exp(η R_n), where R_n sums the regrets r_n.

    Guarantee, for a given η in a convex game where one round's regrets span at most S:
    Loss ≤ L_n + ln(1/q_n)/η + η S² K_max T/8.
    """

    type = "ewa"
    reference = "Cesa-Bianchi and Lugosi (2006), Prediction, learning, and games"

    eta: float | None = Field(default=None, gt=0)
    """The learning rate. The default is to aggregate over a grid of rates, relative to the size of the regrets."""

    def rule(self, setup: Setup) -> Rule:
        experts, prior = len(setup.experts), setup.prior(self.prior)
        memories = (
            Memory(experts, gradient=self.gradient, eta=eta, relative=self.eta is None, prior=prior)
            for eta in ([self.eta] if self.eta else RELATIVE_RATES)
        )
        return tuned([Rule(predict, update, memory, weights_by(weigh, experts)) for memory in memories], setup)

    def guarantees(self, setup: Setup) -> list[Guarantee]:
        eta, spread = self.eta, setup.game.spread(self.gradient)
        if eta is None or not setup.game.convex:
            return []
        return [
            RegretBound(
                statement="Loss ≤ L_n + ln(1/q_n)/η + η S² K_max T/8",
                reference=self.reference,
                penalty=-np.log(setup.prior(self.prior)) / eta,
                offset=lambda progress: eta * spread**2 / 8 * progress.largest_pack * progress.rounds,
                allows_sleepers=True,
                excuse=UNBOUNDED if math.isinf(spread) else None,
            )
        ]


class Memory(Layout):
    gradient: int
    eta: float
    relative: int
    """Whether η is divided by the root of `squares`, which makes it free of the data's scale."""
    squares: float
    prior: Row
    regrets: Row


@compiled
def weigh(memory: Memory, advice: Row, weights: Row) -> None:
    rate = memory.eta / math.sqrt(memory.squares) if memory.squares else memory.eta
    top = most_awake(memory.regrets, advice)
    for n in range(len(advice)):
        weights[n] = where(awake(advice[n]), memory.prior[n] * exp(rate * (memory.regrets[n] - top)), 0.0)


@compiled
def predict(memory: Memory, now: Round, pack_size: int) -> None:
    average_by(weigh, memory, now)


@compiled
def update(memory: Memory, now: Round, outcome: float) -> None:
    r = scratch(len(now.advice), 1)
    round_regrets(now, outcome, memory.gradient, r)
    for n in range(len(r)):
        memory.regrets[n] += r[n]
    if memory.relative:
        memory.squares += largest_square(r)
