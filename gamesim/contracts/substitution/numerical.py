"""A substitution for any game, found numerically from its loss."""

import numpy as np

from gamesim.arrays import Array
from gamesim.contracts.spaces import Classes, Interval
from gamesim.contracts.substitution.minimax import minimax
from gamesim.contracts.substitution.mixtures import GRID, LossGame, LossLimits, Mixtures, outcome_grid
from gamesim.errors import InputError

MOST_KINKS = 32
BLOCK_CELLS = 200_000
"""How many losses to work on at once: enough to hide NumPy's overhead, and few enough to stay in the cache."""


def best_predictions(game: LossGame, log_weights: Array, advice: Array, eta: float, constant: float | None) -> Array:
    """For each round, the γ that minimises the largest λ(γ, ω) − C g(ω), where C is `constant`.

    Without a constant it minimises the largest λ(γ, ω)/g(ω), which is then at most C_η, whatever that is.
    """
    space = game.outcome_space
    if not space.bounded:
        raise InputError(f"a substitution needs bounded outcomes, and {game.type} has {space}. Set `low` and `high`.")
    rounds, experts = advice.shape[:2]
    outcomes = space.count if isinstance(space, Classes) else len(GRID) + min(experts, MOST_KINKS)
    block = max(1, BLOCK_CELLS // (outcomes * max(advice[:1].size, 8)))
    predictions = np.empty((rounds, *game.prediction_space.shape))
    with np.errstate(all="ignore"):
        for first in range(0, rounds, block):
            rows = slice(first, first + block)
            weights = log_weights if log_weights.ndim == 1 else log_weights[rows]
            mixtures = Mixtures.of(game, weights, advice[rows], eta, constant)
            predictions[rows] = _solve(mixtures, candidate_outcomes(mixtures))
    return predictions


def candidate_outcomes(mixtures: Mixtures) -> Array:
    """(rounds, outcomes): every class, or a grid followed by the experts' advice, where a loss tends to have kinks."""
    space, advice = mixtures.game.outcome_space, mixtures.advice
    grid = outcome_grid(mixtures.game)[None].repeat(advice.shape[1], axis=0)
    if isinstance(space, Classes) or advice.ndim > 2:
        return grid
    if len(advice) > MOST_KINKS:
        advice = _quantiles(advice, np.exp(mixtures.log_weights))
    return np.concatenate([grid, np.minimum(np.maximum(advice.T, space.low), space.high)], axis=1)


def _quantiles(advice: Array, weights: Array) -> Array:
    """Weighted quantiles, which take in every heavy expert and keep the cost linear in the number of experts."""
    order = advice.argsort(axis=0)
    below = np.take_along_axis(weights, order, axis=0).cumsum(axis=0)
    levels = (np.arange(MOST_KINKS) + 1 / np.e) / MOST_KINKS  # an irrational offset never ties with equal weights
    ranks = (below < levels[:, None, None]).sum(axis=1)
    return np.take_along_axis(advice, np.take_along_axis(order, ranks, axis=0), axis=0)


def _solve(mixtures: Mixtures, outcomes: Array, retries: int = 20) -> Array:
    """Solve at these outcomes. Where a guarantee is at stake, add any other outcome that fails, and solve again."""
    limits = mixtures.limits(outcomes)
    predictions = minimax(mixtures, limits)
    space = mixtures.game.outcome_space
    if retries and mixtures.constant is not None and isinstance(space, Interval):
        missed = _missed_outcomes(mixtures, limits, predictions, space)
        if len(rows := np.flatnonzero(~np.isnan(missed))):
            predictions[rows] = _solve(mixtures[rows], np.column_stack([outcomes[rows], missed[rows]]), retries - 1)
    return predictions


def _missed_outcomes(mixtures: Mixtures, limits: LossLimits, predictions: Array, space: Interval) -> Array:
    """For each round, an outcome between grid points at which the prediction breaks the inequality, or else NaN."""
    excess = limits.excess(predictions[None])[0]
    tolerated = np.maximum(excess.max(axis=1), 0) + limits.rounding()
    left, middle, right = (excess[:, shift : shift + len(GRID) - 2] for shift in range(3))
    # A smooth peak rises above its grid points by an eighth of the second difference, and a kink by less than all.
    concavity = 2 * middle - left - right
    peak = np.maximum(np.maximum(left, right), middle) + concavity
    rows, cells = np.nonzero((concavity > 4 * limits.rounding()[:, None]) & (peak > tolerated[:, None]))
    missed = np.full(len(predictions), np.nan)
    if not len(rows):
        return missed
    peaked, each = mixtures[rows], np.arange(len(rows))
    centres, reach = limits.outcomes[rows, cells + 1], (space.high - space.low) * GRID[1]
    for _ in range(16):
        outcomes = np.clip(centres[:, None] + reach * (2 * GRID - 1), space.low, space.high)
        excess = peaked.limits(outcomes).excess(predictions[None, rows])[0]
        centres, reach = outcomes[each, excess.argmax(axis=1)], reach * 2 * GRID[1]
    heights = excess.max(axis=1)
    order = heights.argsort()
    order = order[heights[order] > tolerated[rows[order]]]
    missed[rows[order]] = centres[order]  # the highest of a round's peaks is written last
    return missed
