"""Fixed share: exponential weights that never let an expert's weight fall below α/N, so that it can come back."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from pydantic import Field

from gamesim import Array, Guarantee, Learner, Setup, TrackingBound
from gamesim.compiled import (
    CompiledLearner,
    PerExpert,
    Round,
    average,
    exponentiate,
    inline,
    log,
    most_awake,
    regrets,
    scratch,
    substitute,
)
from gamesim_plugins.forecasters.aggregating import Substituting
from gamesim_plugins.forecasters.bounds.observed import ObservedBound, Totals
from gamesim_plugins.forecasters.ewa import EWA
from gamesim_plugins.forecasters.shared import Averaging, WithPrior, largest_square
from gamesim_plugins.forecasters.tuning import tuned, tuned_bound

TRACKING_PAPER = "Herbster and Warmuth (1998), Tracking the best expert"
RELATIVE_RATES = (0.005, 0.04, 0.3, 2.5)
SHARES = (1e-4, 1e-3, 1e-2, 1e-1)


class FixedShare(WithPrior, Averaging):
    """After each round v ∝ u exp(η r), and then u = α/N + (1 − α) v. It predicts the mean under u.

    Guarantee, for given η and α in a convex game, with packs of 1 and the spans S_t of the rounds' regrets:
    R_s ≤ ln(1/P(s))/η + η Σ S_t²/8, for every sequence s of experts. Packs add to it. Self-tuned, it has the bound of
    one point of its grid plus that of `mlpol` against the grid.
    """

    type = "fixed-share"
    reference = TRACKING_PAPER

    eta: float | None = Field(default=None, gt=0)
    """The learning rate. The default is to aggregate over a grid of rates, relative to the size of the regrets."""
    alpha: float | None = Field(default=None, ge=0, le=1)
    """The share that is spread evenly after each round. The default is to aggregate over a grid."""

    def start(self, setup: Setup) -> Learner:
        if self.alpha == 0:  # with no floor under them, plain weights would underflow for good
            return self._unshared().start(setup)
        states = [
            State(self.gradient, eta, alpha, not self.eta, np.zeros(1), np.zeros(1), setup.prior(self.prior))
            for eta in ([self.eta] if self.eta else RELATIVE_RATES)
            for alpha in ([self.alpha] if self.alpha else SHARES)
        ]
        return tuned(states, setup)

    def guarantees(self, setup: Setup) -> list[Guarantee]:
        if self.alpha == 0:
            return self._unshared().guarantees(setup)
        if not setup.game.convex:
            return []
        eta, alpha, penalties = self.eta, self.alpha or SHARES[0], -np.log(setup.prior(self.prior))
        switch, stay = math.log(len(penalties) / alpha), -math.log1p(alpha / len(penalties) - alpha)
        rate, first = eta or RELATIVE_RATES[1], penalties.min() if eta and self.alpha else penalties.max()

        def given(so_far: Totals) -> Array:
            stale = alpha / 2 * (so_far.waiting - 1) * so_far.largest
            return np.asarray(first / rate + (stay / rate + stale) * so_far.rounds + rate / 8 * so_far.squares)

        def relative(so_far: Totals) -> Array:
            logs = max(first, switch) * (1 + np.log1p(so_far.rounds) / 2) + stay * so_far.rounds
            return np.asarray(so_far.largest / rate * logs + rate * np.sqrt(so_far.rounds * so_far.squares))

        if not (eta and self.alpha):
            members = (1 if eta else len(RELATIVE_RATES)) * (1 if self.alpha else len(SHARES))
            bound = tuned_bound("the bound of one point of the grid", given if eta else relative, members, setup)
            return [replace(bound, pack_limit=1)]
        return [
            ObservedBound(
                name="tracking",
                statement="R_s ≤ ln(1/P(s))/η + η Σ S²/8 + α (K_max − 1) T max S_t/2, for every sequence s of experts",
                reference=self.reference,
                formula=given,
                gradient=self.gradient,
                pooled=True,
                handicaps=(penalties - first) / eta,
                switch=(switch - stay) / eta,
            )
        ]

    def _unshared(self) -> EWA:
        return EWA(eta=self.eta, prior=self.prior, gradient=self.gradient)


class AAFixedShare(Substituting):
    """The Aggregating Algorithm with the weights of fixed share, for when the best expert changes.

    Guarantee, for packs of 1 and every sequence s of experts with m switches:
    Loss ≤ C L_s + (C/η)(ln(1/q_s₁) + m ln(N/α) + (T − 1 − m) ln(1/(1 − α + α/N))).
    """

    type = "aa-fixed-share"
    reference = TRACKING_PAPER

    alpha: float = Field(default=0.01, gt=0, le=1)
    """The share that is spread evenly after each round: about the expected number of switches per round."""

    def start(self, setup: Setup) -> Learner:
        return CompiledLearner(SubstitutingState(self.rate(setup), self.alpha, setup.prior(self.prior)), setup)

    def guarantees(self, setup: Setup) -> list[Guarantee]:
        terms, arriving = self.terms(setup), self.alpha / len(setup.experts)
        unit = terms["factor"] / self.rate(setup)
        statement = "Loss ≤ C L_s + (C/η) ln(1/P(s)), for every sequence s of experts"
        switch, stay = -unit * math.log(arriving), -unit * math.log1p(arriving - self.alpha)
        return [TrackingBound(statement=statement, switch=switch, stay=stay, **terms)]

    def proof_steps(self, setup: Setup) -> list[Guarantee]:
        return self.steps_with(setup, alpha=self.alpha, pack_limit=1)


class State(NamedTuple):
    gradient: bool
    eta: float
    alpha: float
    relative: bool
    """Whether η is divided by the root of `squares` over `rounds`, which makes it free of the data's scale."""
    squares: Array
    rounds: Array
    weights: PerExpert

    @inline
    def predict(self, now: Round) -> None:
        average(now, self.weights)

    @inline
    def update(self, now: Round, outcome: float) -> None:
        r, rate = regrets(now, outcome, self.gradient), self.eta
        if self.relative:
            self.squares[0] += largest_square(r)
            self.rounds[0] += 1
            rate *= math.sqrt(self.rounds[0] / self.squares[0]) if self.squares[0] else 1.0
        share(self.weights, r, rate, self.alpha, scratch(now))


class SubstitutingState(NamedTuple):
    eta: float
    alpha: float
    weights: PerExpert

    @inline
    def predict(self, now: Round) -> None:
        top, logs = most_awake(self.weights, now.advice), scratch(now)
        for n in range(len(logs)):
            logs[n] = log(self.weights[n] / top)
        substitute(now, self.eta, logs)

    @inline
    def update(self, now: Round, outcome: float) -> None:
        share(self.weights, regrets(now, outcome, False), self.eta, self.alpha, scratch(now))


@inline
def share(u: Array, r: Array, eta: float, alpha: float, v: Array) -> None:
    everybody = r  # which has no NaN
    kept, spread = (1 - alpha) / exponentiate(r, eta, u, everybody, v)[1], alpha / len(u)
    for n in range(len(u)):
        u[n] = spread + kept * v[n]
