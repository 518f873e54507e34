"""What the compiled learners share: their parameters, and the steps that recur in their rules."""

import math
import sys
from abc import abstractmethod

from gamesim import Forecaster, Learner, Needs, Setup
from gamesim.compiled import (
    CompiledLearner,
    Lanes,
    Layout,
    Numbers,
    Round,
    Routine,
    Row,
    Rule,
    awake,
    compiled,
    expert_losses,
    lanes,
    largest,
    maximum,
    minimum,
    own_loss,
    scratch,
    slope,
    smallest,
    total,
    view,
    where,
)

ROUNDING = 4 * sys.float_info.epsilon
UNBOUNDED = "the losses of this game have no bound, which on an interval takes `low` and `high`"
HUGE_REGRET = 1e100
"""Stands for an infinite regret, as log loss can give. Its square is still finite."""


class RuleForecaster(Forecaster):
    @abstractmethod
    def rule(self, setup: Setup) -> Rule: ...

    def start(self, setup: Setup) -> Learner:
        return CompiledLearner(self.rule(setup), setup)


class WithPrior(Forecaster):
    prior: tuple[float, ...] | None = None
    """A positive weight for each expert, in their order. The default is equal weights."""


class Averaging(RuleForecaster):
    """A learner that predicts a weighted mean of the advice, and learns from each expert's regret r_n."""

    needs = Needs.EXPERTS | Needs.MIXTURES

    gradient: bool = True
    """The gradient trick: r_n = λ′(ŷ, y)(ŷ − x_n), which competes with mixtures. Else r_n = λ(ŷ, y) − λ(x_n, y)."""


@compiled
def least_awake(values: Row, advice: Row) -> float:
    least = lanes(math.inf)
    for n in range(len(advice)):
        least = minimum(where(awake(advice[n]), values[n], math.inf), least)
    return smallest(least)


@compiled
def most_awake(values: Row, advice: Row) -> float:
    most = lanes(-math.inf)
    for n in range(len(advice)):
        most = maximum(where(awake(advice[n]), values[n], -math.inf), most)
    return largest(most)


@compiled
def keep_awake(weights: Row, advice: Row, kept: Row) -> None:
    for n in range(len(advice)):
        kept[n] = where(awake(advice[n]), weights[n], 0.0)


@compiled
def charge(totals: Row, now: Round, outcome: float, share: float) -> None:
    """Add a share of each expert's loss to its total. A sleeper is charged the learner's own, if that is finite."""
    losses, own = scratch(len(totals), 1), 0.0
    expert_losses(now, outcome, losses)
    if now.sleepers:
        own = own_loss(now, outcome)
    for n in range(len(totals)):
        totals[n] += share * where(awake(losses[n]), losses[n], own if own < math.inf else 0.0)


@compiled
def average(now: Round, weights: Row) -> None:
    """Predict the weighted mean. Sleepers must have no weight. If nobody has any, all who are awake count alike."""
    advice, masses = now.advice, lanes(0.0)
    for n in range(len(advice)):
        masses += weights[n]
    mass = total(masses)
    if not mass > 0:
        mass = 0.0
        for n in range(len(advice)):
            weights[n] = where(awake(advice[n]), 1.0, 0.0)
            mass += total(weights[n])
    for k in range(now.game.width):
        terms = lanes(0.0)
        for n in range(len(advice)):
            terms += weights[n] * where(awake(advice[n]), advice[n, k], 0.0)
        now.prediction[k] = min(max(total(terms) / mass, now.game.low), now.game.high)


@compiled
def average_by(weigh: Routine[None], memory: Layout, now: Round) -> None:
    """Predict the mean under the weights that `weigh(memory, advice, weights)` writes."""
    weights = scratch(len(now.advice), 1)
    weigh(memory, now.advice, weights)
    average(now, weights)


@compiled
def round_regrets(now: Round, outcome: float, gradient: int, regrets: Row) -> None:
    """r_n. It is 0 for a sleeper, where two infinite losses meet, and for advice that the learner followed.

    Rules that are free of scale would take the rounding error of a mean for a real regret.
    """
    advice, prediction, width = now.advice, now.prediction, now.game.width
    slopes, own = view(Numbers, scratch(width, 1), 0, width), 0.0
    if gradient:
        slope(now, outcome, slopes)
    else:
        own = own_loss(now, outcome)
        expert_losses(now, outcome, regrets)
    for n in range(len(regrets)):
        gap = prediction[0] - advice[n]
        differs = abs(gap) > ROUNDING * abs(advice[n])
        regret = slopes[0] * gap if gradient else own - regrets[n]
        for k in range(1, width):
            gap = prediction[k] - advice[n, k]
            differs = differs | (abs(gap) > ROUNDING * abs(advice[n, k]))
            regret = regret + slopes[k] * gap if gradient else regret
        regrets[n] = where(differs, tamed(regret), 0.0)


@compiled
def largest_square(regrets: Row) -> float:
    """Of the regrets that are really finite."""
    squares = lanes(0.0)
    for n in range(len(regrets)):
        squares = maximum(where(abs(regrets[n]) < HUGE_REGRET, regrets[n] * regrets[n], 0.0), squares)
    return largest(squares)


@compiled
def tamed(regret: Lanes) -> Lanes:
    return where(awake(regret), minimum(maximum(regret, -HUGE_REGRET), HUGE_REGRET), 0.0)
