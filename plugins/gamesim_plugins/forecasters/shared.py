"""What the learners that combine experts share: some parameters, and some steps of their rules."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from gamesim import Array, Forecaster, Needs
from gamesim.compiled import HUGE_REGRET, Round, expert_losses, inline, largest, own_loss

UNBOUNDED = "the losses of this game have no bound, which on an interval takes `low` and `high`"


class WithPrior(Forecaster):
    prior: tuple[float, ...] | None = None
    """A positive weight for each expert, in their order. The default is equal weights."""


class Averaging(Forecaster):
    """A learner that predicts a weighted mean of the advice, and learns from each expert's regret r_n."""

    needs = Needs.EXPERTS | Needs.MIXTURES

    gradient: bool = True
    """The gradient trick: r_n = λ′(ŷ, y)(ŷ − x_n), which competes with mixtures. Else r_n = λ(ŷ, y) − λ(x_n, y)."""


def weights_by(weigh: Callable[[Any, Array, Array], Array], state: Any, experts: int) -> Array:
    """What `weigh(state, advice, weights)` gives if all are awake, normalised. All zeros stand for equal weights."""
    weights = weigh(state, np.zeros(experts), np.zeros(experts))
    return weights / weights.sum() if weights.any() else np.full(experts, 1 / experts)


@inline
def charge(totals: Array, now: Round, outcome: float, share: float) -> None:
    """Add a share of each expert's loss to its total. A sleeper is charged the learner's own, if that is finite."""
    losses = expert_losses(now, outcome)
    own = own_loss(now, outcome) if now.sleepers else 0.0
    own = own if own < math.inf else 0.0
    for n in range(len(totals)):
        totals[n] += share * (losses[n] if losses[n] == losses[n] else own)


@inline
def largest_square(regrets: Array) -> float:
    """Of the regrets that are really finite."""
    return largest(_finite_size, regrets, len(regrets)) ** 2


@inline
def _finite_size(regrets: Array, n: int) -> float:
    size: float = abs(regrets[n])
    return size if size < HUGE_REGRET else 0.0
