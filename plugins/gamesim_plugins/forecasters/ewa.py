"""The exponentially weighted average."""

import math
from typing import NamedTuple

import numpy as np
from pydantic import Field

from gamesim import Array, Guarantee, Learner, RegretBound, Setup
from gamesim.compiled import (
    PerExpert,
    Round,
    average,
    exponentiate,
    inline,
    regrets,
    scratch,
)
from gamesim_plugins.forecasters.bounds.observed import ObservedBound
from gamesim_plugins.forecasters.shared import Averaging, WithPrior, largest_square, weights_by
from gamesim_plugins.forecasters.steps import mean_step
from gamesim_plugins.forecasters.tuning import tuned, tuned_bound

RELATIVE_RATES = (0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0)


class EWA(WithPrior, Averaging):
    """Weights q_n exp(η R_n), where R_n sums the regrets r_n.

    Guarantee, for a given η in a convex game where one round's regrets span at most S:
    Loss ≤ L_n + ln(1/q_n)/η + η S² K_max T/8. With no such S, the spans that occurred take its place.
    Self-tuned, it has the bound of one rate of its grid plus that of `mlpol` against the grid.
    """

    type = "ewa"
    reference = "Cesa-Bianchi and Lugosi (2006), Prediction, learning, and games"

    eta: float | None = Field(default=None, gt=0)
    """The learning rate. The default is to aggregate over a grid of rates, relative to the size of the regrets."""

    def start(self, setup: Setup) -> Learner:
        prior, rates = setup.prior(self.prior), [self.eta] if self.eta else RELATIVE_RATES
        return tuned([State(self.gradient, eta, not self.eta, np.zeros(1), prior, 0 * prior) for eta in rates], setup)

    def proof_steps(self, setup: Setup) -> list[Guarantee]:
        return mean_step(setup, setup.prior(self.prior), self.eta, self.gradient) if self.eta else []

    def guarantees(self, setup: Setup) -> list[Guarantee]:
        eta, spread = self.eta, setup.game.spread(self.gradient)
        if eta is None or math.isinf(spread) or not setup.game.convex:
            return self.observed_bounds(setup)
        return [
            RegretBound(
                statement="Loss ≤ L_n + ln(1/q_n)/η + η S² K_max T/8",
                reference=self.reference,
                penalty=-np.log(setup.prior(self.prior)) / eta,
                offset=lambda progress: eta * spread**2 / 8 * progress.largest_pack * progress.rounds,
                allows_sleepers=True,
            )
        ]

    def observed_bounds(self, setup: Setup) -> list[Guarantee]:
        if not setup.game.convex:
            return []
        eta, penalties = self.eta, -np.log(setup.prior(self.prior))
        if eta is None:
            factor, statement = penalties.max() + 1.62, "(ln(1/min q) + 1.62) √(Σ H_t²)"
            return [tuned_bound(statement, lambda so_far: factor * np.sqrt(so_far.squares), len(RELATIVE_RATES), setup)]
        least = penalties.min() / eta
        bound = ObservedBound(
            statement="regret ≤ R_n ≤ ln(1/q_n)/η + η Σ S²/8, where S adds up the spans S_t of a pack",
            reference=self.reference,
            formula=lambda so_far: least + eta / 8 * so_far.squares,
            gradient=self.gradient,
            pooled=True,
            handicaps=penalties / eta - least,
        )
        return [bound]


class State(NamedTuple):
    gradient: bool
    eta: float
    relative: bool
    """Whether η is divided by the root of `squares`, which makes it free of the data's scale."""
    squares: Array
    """The sum over the rounds of the largest r_n²."""
    prior: PerExpert
    regrets: PerExpert

    @inline
    def predict(self, now: Round) -> None:
        average(now, weigh(self, now.advice, scratch(now)))

    @inline
    def update(self, now: Round, outcome: float) -> None:
        r = regrets(now, outcome, self.gradient)
        for n in range(len(r)):
            self.regrets[n] += r[n]
        if self.relative:
            self.squares[0] += largest_square(r)

    def make_canonical(self) -> None:
        self.regrets[:] -= self.regrets.max()

    def weights(self) -> Array:
        return weights_by(weigh, self, len(self.prior))


@inline
def weigh(state: State, advice: Array, weights: Array) -> Array:
    rate = state.eta / math.sqrt(state.squares[0]) if state.squares[0] else state.eta
    exponentiate(state.regrets, rate, state.prior, advice, weights)
    return weights
