"""What a compiled learner sees of one round, and the steps that recur in learners' rules."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from gamesim.arrays import EPSILON, Array
from gamesim.compiled import numpy_games
from gamesim.compiled.compiling import compiled_as, inline
from gamesim.compiled.elementary import exp, largest
from gamesim.compiled.state import view
from gamesim.contracts.spaces import LARGEST_NUMBER

HUGE_REGRET = 1e100
"""Stands for an infinite regret, as log loss can give. Its square is still finite."""
FORMULAS = "losses", "slope", "substitute"
OWN, WEIGHTS, LOSSES, REGRETS = WORK_ROWS = range(4)


class Round(NamedTuple):
    """One round. Its arrays are lent for one call of `predict` or `update`."""

    advice: Array
    """(experts,), or (experts, classes). NaN is a sleeper."""
    objects: Array
    sleepers: int
    """How many experts are asleep."""
    pack_size: int
    """In `predict`, how many rounds the pack has."""
    prediction: Array
    """(1,), or (classes,). `predict` writes it."""
    notes: Array
    """What `predict` writes here is still here when the outcome arrives."""
    low: float
    high: float
    """The ends of the game's predictions."""
    formulas: Any
    """What `CompiledGame.formulas` gave. The game is asked in Python for any formula that is not there."""
    work: Array
    """Room for the functions below."""


@inline
def inner_round(now: Round, advice: Array, sleepers: int, prediction: Array) -> Round:
    """This round as it is for a learner that runs inside another, and keeps no notes."""
    rest = now.pack_size, prediction, now.notes[:0], now.low, now.high, now.formulas, now.work
    return Round(advice, now.objects, sleepers, *rest)


@compiled_as(lambda state, now: state.instance_class.predict)
def predict(state: Any, now: Round) -> None:
    """`state.predict(now)`, since compiled code cannot call a method."""
    state.predict(now)


@compiled_as(lambda state, now, outcome: state.instance_class.update)
def update(state: Any, now: Round, outcome: float) -> None:
    """`state.update(now, outcome)`"""
    state.update(now, outcome)


@inline
def entry(advice: Array, n: int, k: int) -> float:
    """Expert n's advice for class k. Advice that is one number has only the class 0."""
    found: float = advice[n] if advice.ndim == 1 else advice[n, k]
    return found


@inline
def width(advice: Array) -> int:
    """How many numbers each expert gives."""
    return 1 if advice.ndim == 1 else advice.shape[1]


@inline
def awake(advice: Array, n: int) -> bool:
    return not math.isnan(entry(advice, n, 0))


@inline
def most_awake(values: Array, advice: Array, sign: float = 1.0) -> float:
    """The largest value of an expert who is awake or, with a `sign` of −1, the least."""
    return sign * largest(_if_awake, (values, advice, sign), len(values))


@inline
def _if_awake(arguments: tuple[Array, Array, float], n: int) -> float:
    values, advice, sign = arguments
    value: float = sign * values[n]
    return value if awake(advice, n) else -math.inf


@inline
def exponentiate(values: Array, rate: float, factors: Array, advice: Array, weights: Array) -> tuple[float, float]:
    """Write factor_n · exp(rate · (value_n − top)) for each expert who is awake, and 0 for the others.

    Returns top, which is their largest value and keeps the weights in range, and the sum of the weights.
    """
    top, mass = most_awake(values, advice), 0.0
    for n in range(len(weights)):
        weight = factors[n] * exp(rate * (values[n] - top)) + 0 * entry(advice, n, 0)
        weights[n] = weight = weight if weight > 0 else 0.0
        mass += weight
    return top, mass


@inline
def scratch(now: Round) -> Array:
    """Room for a number for each expert, which no other function here writes to."""
    return now.work[WEIGHTS, : len(now.advice)]


@inline
def average(now: Round, weights: Array) -> None:
    """Predict the weighted mean of the experts who are awake. If they have no weight, they count alike."""
    advice = now.advice
    for k in range(width(advice)):
        total = mass = 0.0
        for n in range(len(advice)):
            x, weight = entry(advice, n, k), weights[n]
            # Two choices on one condition would become a branch, and the loop would not vectorise.
            total += weight * x if weight * x == weight * x else 0.0
            mass += weight if x == x else 0.0
        if not mass > 0:
            total, mass = 0.0, len(advice) - now.sleepers
            for n in range(len(advice)):
                total += entry(advice, n, k) if awake(advice, n) else 0.0
        now.prediction[k] = min(max(total / mass, now.low), now.high)


def _formula(name: str) -> Callable[..., None]:
    """The game's compiled formula of this name, or else a call back to its method in Python."""

    def choose(formulas: Any, *arguments: Any) -> Callable[..., None]:
        if not hasattr(formulas.instance_class, name):
            from gamesim.compiled.callback import call_back

            return lambda formulas, *arguments: call_back(name, arguments)
        formula: Callable[..., None] = getattr(formulas.instance_class, name)
        return formula

    @compiled_as(choose)
    def call(formulas: Any, *arguments: Any) -> None:
        if hasattr(formulas, name):
            getattr(formulas, name)(*arguments)
        else:
            numpy_games.call(name, arguments)

    return call


call_losses, call_slope, call_substitute = map(_formula, FORMULAS)


@inline
def expert_losses(now: Round, outcome: float) -> Array:
    """Each expert's loss, and NaN for a sleeper."""
    losses = now.work[LOSSES, : len(now.advice)]
    call_losses(now.formulas, now.advice, outcome, losses)
    return losses


@inline
def own_loss(now: Round, outcome: float) -> float:
    call_losses(now.formulas, _as_advice(now.prediction, now.advice), outcome, now.work[OWN, :1])
    loss: float = now.work[OWN, 0]
    return loss


@inline
def _as_advice(prediction: Array, like: Array) -> Array:
    return prediction if like.ndim == 1 else view(prediction, 0, (1, len(prediction)))


@inline
def slope(now: Round, outcome: float) -> Array:
    """λ′ at the prediction, in its shape."""
    slopes = now.work[OWN, : len(now.prediction)]
    call_slope(now.formulas, now.prediction, outcome, slopes)
    return slopes


@inline
def substitute(now: Round, eta: float, log_weights: Array) -> None:
    """Predict as the Aggregating Algorithm does. The log-weights of those who are awake should reach about 0."""
    call_substitute(now.formulas, eta, log_weights, now.advice, now.work[LOSSES, : len(now.advice)], now.prediction)


@inline
def regrets(now: Round, outcome: float, gradient: bool) -> Array:
    """r_n = λ′(ŷ, y)(ŷ − x_n) or, without `gradient`, λ(ŷ, y) − λ(x_n, y).

    It is 0 for a sleeper, where two infinite losses meet, and for advice that the learner followed: a rule that is
    free of scale would take the rounding error of a mean for a real regret.
    """
    advice, r = now.advice, now.work[REGRETS, : len(now.advice)]
    slopes, extreme = slope(now, outcome) if gradient else now.prediction, not gradient
    for k in range(width(advice)):
        predicted, rise = now.prediction[k], slopes[k]
        extreme |= not abs(rise) < HUGE_REGRET / LARGEST_NUMBER / 2
        for n in range(len(r)):
            x, so_far = entry(advice, n, k), r[n] if k else 0.0
            term = rise * (predicted - x) if gradient else 1.0
            r[n] = so_far + term if abs(predicted - x) > 4 * EPSILON * abs(x) else so_far
    if extreme:
        own, losses = (0.0, r) if gradient else (own_loss(now, outcome), expert_losses(now, outcome))
        for n in range(len(r)):
            regret = finite(r[n] if gradient else own - losses[n])
            r[n] = regret if r[n] else 0.0
    return r


@inline
def finite(regret: float) -> float:
    """The nearest number whose square is finite, and 0 for NaN."""
    regret = regret if regret == regret else 0.0
    regret = regret if regret > -HUGE_REGRET else -HUGE_REGRET
    return regret if regret < HUGE_REGRET else HUGE_REGRET
