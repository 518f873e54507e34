"""The inequality that each proof for exponential weights uses in one round, with the weights taken from the transcript.

A bound on regret leaves so much room on real data that a wrong learner keeps it. These inequalities leave none.
"""

import math
import sys
from dataclasses import dataclass, replace

import numpy as np

from gamesim import Array, Auditor, Classes, Guarantee, IntArray, Played, Setup, generalised_prediction, resolution
from gamesim.compiled import jit
from gamesim_plugins.forecasters.shared import UNBOUNDED
from gamesim_plugins.games.square import Square

GRID = np.linspace(0, 1, 9)
MOST_KINKS = 32
BLOCK_CELLS = 500_000
"""How many losses are worked out at once."""


@dataclass(frozen=True, kw_only=True)
class Step(Guarantee):
    """λ(γ, ω) ≤ C g(ω) in each round and for every outcome ω, under the weights p_n ∝ q_n exp(−η L_n / K)."""

    name: str = "step"
    statement: str = "λ(γ, ω) ≤ C g(ω) in each round, for every outcome ω"
    prior: Array
    eta: float
    constant: float | None
    """C. With None, the right side is the mean of the experts' losses under p."""
    divisor: int | None = 1
    """K. With None, it is the largest pack so far."""
    averaged: bool = False
    """Whether each loss in L_n is divided by the size of its own pack."""
    alpha: float = 0.0
    """The share of the weight that is spread evenly after each round."""
    gradient: bool = False
    """Whether the experts' losses are read off the tangent at γ."""
    copies: bool = False
    """Whether each round has the weights of the lowest-numbered copy that is not waiting for an outcome."""

    def audit(self, setup: Setup) -> Auditor:
        return StepAuditor(self, setup)


def mean_step(setup: Setup, prior: Array, eta: float, gradient: bool) -> list[Guarantee]:
    """Convexity makes the weighted mean of the regrets at most 0. Hoeffding's lemma then needs nothing of a learner."""
    step = Step(
        statement="Σ p_n r_n ≤ 0 in each round, for every outcome ω",
        prior=prior,
        eta=eta,
        constant=None,
        gradient=gradient,
        allows_sleepers=True,
        excuse=UNBOUNDED if math.isinf(setup.game.spread(gradient)) else None,
    )
    return [step] if setup.game.convex else []


def for_each_copy(step: Guarantee) -> Guarantee:
    """A learner's step, as it is under BOLD, whose copies see only packs of 1."""
    if not isinstance(step, Step):
        return replace(step, excuse="it holds for each copy, and its auditor cannot tell the copies apart")
    single = replace(step, divisor=step.divisor or 1, averaged=False, pack_limit=None)
    return replace(single, copies=True, allows_late=True, needs_lags=True)


class StepAuditor(Auditor):
    saves_private = False

    def __init__(self, step: Step, setup: Setup) -> None:
        self._step, self._game, self._log_prior = step, setup.game, np.log(step.prior)
        self.totals = np.zeros((1, len(step.prior)))
        """L_n for each copy. After a share, it is whatever gives the right weights."""
        self.due = np.full(1, -1)
        """For each copy, the round, from 0, after whose pack its latest outcome arrives."""
        self.size = 0.0
        """The largest term of a log-weight so far, which its rounding error grows with."""

    @np.errstate(all="ignore")  # infinite losses are legal, and a side that is NaN is a violation
    def check(self, played: Played) -> None:
        step, ends = self._step, played.progress.rounds.repeat(played.sizes)
        logs = self._log_weights(played)
        terms = np.hstack([logs, step.eta * played.expert_losses])
        size = np.maximum.accumulate(np.abs(terms).max(axis=1, where=np.isfinite(terms), initial=self.size))
        self.size = float(size[-1])
        # The weights carry a rounding from each past round. `unit` turns an error in their logarithms into a loss.
        unit = step.constant / step.eta if step.constant else self._game.spread(step.gradient)
        scale = unit * (1 + size) + (1 + unit * step.eta) * resolution(self._game)
        roundings = sys.float_info.epsilon * (ends + len(step.prior) + 16)
        # The proof asks nothing of a round in which no expert with any weight is awake.
        rounds, outcomes = np.flatnonzero(np.isfinite(logs).any(axis=1)), self._outcomes(played, logs)
        block = 1 + BLOCK_CELLS // (outcomes.shape[1] * played.advice[0].size)
        for rows in np.split(rounds, range(block, len(rounds), block)) if len(rounds) else ():
            own, bound = self._sides(played.predictions[rows], played.advice[rows], logs[rows], outcomes[rows])
            self.record(ends[rows], own, bound, roundings[rows, None] * (scale[rows, None] + np.abs(bound)))
        # Where both sides are nearly 0, their ratio is only rounding. A plot shows the largest excess so far.
        self.used = self.used if self.broken_at else min(self.used, 1.0)
        if len(rounds):
            self.measured, self.bound = -self.slack, 0.0

    def check_state(self) -> None:
        if self.totals.shape != (len(self.due), len(self._log_prior)):
            raise ValueError("`totals` must have a number for each copy and expert")

    def _log_weights(self, played: Played) -> Array:
        """(rounds, experts), with −∞ for a sleeper."""
        step, progress, sizes = self._step, played.progress, played.sizes
        own, losses = played.losses[:, None], played.expert_losses
        if step.gradient:
            losses = self._tangents(played.predictions, played.advice, played.outcomes[:, None])[:, 0]
        # A sleeper is charged the forecaster's own loss. If that is infinite, a share still needs some weight left.
        lost = np.isinf(own)
        charges = np.where(np.isnan(losses) | (lost & bool(step.alpha)), np.where(lost, 0.0, own), losses)
        charges /= sizes.repeat(sizes)[:, None] if step.averaged else 1
        copies, first = np.zeros(len(played), dtype=np.int64), int(progress.rounds[-1]) - len(played)
        if step.copies:
            more = max(int(progress.most_waiting[-1]) - len(self.due), 0)
            self.totals, self.due = np.pad(self.totals, [(0, more), (0, 0)]), np.append(self.due, np.full(more, -1))
            due = first + np.arange(len(played)) + (0 if played.lags is None else played.lags)
            _assign(self.due, due, sizes.copy(), first, copies)
        shares = np.where(np.isnan(losses).all(axis=1), 0.0, step.alpha)
        totals = _totals_before(self.totals, copies, sizes.copy(), charges, shares, self._log_prior, step.eta)
        divisors = step.divisor or progress.largest_pack.repeat(sizes)[:, None]
        asleep = np.isnan(played.advice.reshape(*totals.shape, -1)[..., 0])
        return np.where(asleep, -np.inf, self._log_prior - step.eta * totals / divisors)

    def _outcomes(self, played: Played, logs: Array) -> Array:
        """(rounds, outcomes): those at which the excess can be largest."""
        game, space = self._game, self._game.outcome_space
        if isinstance(space, Classes) or type(game) is Square:
            return np.tile(game.extreme_outcomes(), (len(played), 1))
        # Under absolute and pinball loss, the excess can peak only at an end or at some advice.
        columns = [np.tile(space.from_probability(GRID), (len(played), 1)), played.outcomes[:, None]]
        if played.advice.ndim == 2:
            columns.append(np.take_along_axis(played.advice, np.argsort(-logs, axis=1)[:, :MOST_KINKS], axis=1))
        return np.fmin(np.fmax(np.hstack(columns), space.low), space.high)

    def _sides(self, predictions: Array, advice: Array, logs: Array, outcomes: Array) -> tuple[Array, Array]:
        step, game = self._step, self._game
        own = game.loss(predictions[:, None], outcomes)
        if step.constant:
            return own, step.constant * generalised_prediction(game, logs, advice, outcomes, step.eta)
        if step.gradient:
            losses = self._tangents(predictions, advice, outcomes)
        else:
            losses = game.expert_losses(advice.repeat(outcomes.shape[1], axis=0), outcomes.ravel())
        weights = np.exp(logs - logs.max(axis=1, keepdims=True))[:, None]
        return own, np.nansum(weights * losses.reshape(*outcomes.shape, -1), axis=2) / weights.sum(axis=2)

    def _tangents(self, predictions: Array, advice: Array, outcomes: Array) -> Array:
        """λ(γ, ω) + λ′(γ, ω)(x_n − γ), as (rounds, outcomes, experts). It is NaN if x_n or ω is."""
        repeated, unknown = predictions[:, None].repeat(outcomes.shape[1], axis=1), np.isnan(outcomes)
        outcomes = np.where(unknown, self._game.outcome_space.centre, outcomes)
        slopes = self._game.gradient(repeated, outcomes).reshape(*outcomes.shape, -1)
        gaps = (advice - predictions[:, None]).reshape(*advice.shape[:2], -1)
        own = np.where(unknown, np.nan, self._game.loss(repeated, outcomes))
        tangents: Array = own[..., None] + np.einsum("tok,tnk->ton", slopes, gaps)
        return tangents


@jit
def _assign(busy_until: IntArray, due: IntArray, sizes: IntArray, first: int, copies: IntArray) -> None:
    """Give each round the lowest-numbered copy whose latest outcome was due before the round's pack."""
    start = 0
    for size in sizes:
        copy = 0
        for t in range(start, start + size):
            while copy < len(busy_until) - 1 and busy_until[copy] >= first + start:
                copy += 1
            copies[t], busy_until[copy] = copy, due[t]
        start += size


@jit
def _totals_before(
    totals: Array, copies: IntArray, sizes: IntArray, charges: Array, shares: Array, log_prior: Array, eta: float
) -> Array:
    """Carry each copy's totals through some packs. Returns those that stood before each round's pack."""
    before, start, experts = np.empty(charges.shape), 0, len(log_prior)
    for size in sizes:
        for t in range(start, start + size):
            for n in range(experts):
                before[t, n] = totals[copies[t], n]
        for t in range(start, start + size):
            own, mass = totals[copies[t]], -math.inf
            for n in range(experts):
                own[n] += charges[t, n]
            for n in range(experts if shares[t] else 0):
                mass = np.logaddexp(mass, log_prior[n] - eta * own[n])
            for n in range(experts if shares[t] else 0):
                weight = shares[t] / experts + (1 - shares[t]) * math.exp(log_prior[n] - eta * own[n] - mass)
                own[n] = (log_prior[n] - math.log(weight)) / eta
        start += size
    return before
