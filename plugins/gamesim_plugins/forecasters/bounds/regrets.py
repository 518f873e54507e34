"""Each round's regrets r_n, worked out from the transcript. A fault in the learners' code cannot reach them."""

import sys
from typing import NamedTuple

import numpy as np

from gamesim import Array, Game, IntArray, Played
from gamesim.compiled import HUGE_REGRET, entry, finite, frozen, inline, view

EPSILON = sys.float_info.epsilon
ROUNDINGS = 16
"""The steps of a weighted mean that round off, besides one for each expert."""


class Moves(NamedTuple):
    advice: Array
    predictions: Array
    slopes: Array
    losses: Array
    expert_losses: Array
    sizes: IntArray


def slopes_at(predictions: Array, played: Played, game: Game) -> Array:
    """A row for each round, which is 0 if the round has no outcome."""
    unknown = np.isnan(played.outcomes)
    if not unknown.any():
        return game.gradient(predictions, played.outcomes).reshape(len(played), -1)
    slopes = game.gradient(predictions, np.where(unknown, game.outcome_space.centre, played.outcomes))
    return np.where(unknown[:, None], 0.0, slopes.reshape(len(played), -1))


def moves_of(played: Played, game: Game) -> Moves:
    slopes = slopes_at(played.predictions, played, game)
    columns = played.advice, played.predictions.reshape(slopes.shape), slopes, played.losses, played.expert_losses
    return Moves._make([*map(frozen, columns), frozen(played.sizes, np.int64)])


@inline
def measure(moves: Moves, t: int, gradient: bool, r: Array) -> float:
    """Write the r_n of round t. Returns how far the rounding of the prediction can have moved them."""
    advice, size, moderate = view(moves.advice, t, moves.advice.shape[1:]), abs(moves.losses[t]), gradient
    for k in range(moves.slopes.shape[1]):
        predicted, slope = moves.predictions[t, k], moves.slopes[t, k]
        size, moderate = size + abs(slope * predicted), moderate & (slope * slope < HUGE_REGRET)
        for n in range(len(r)):
            x, so_far = entry(advice, n, k), r[n] if k else 0.0
            regret = so_far + slope * (predicted - x) if gradient else moves.losses[t] - moves.expert_losses[t, n]
            r[n] = regret if abs(predicted - x) > 4 * EPSILON * abs(x) else so_far
    for n in range(0 if moderate else len(r)):
        r[n] = finite(r[n])
    return EPSILON * (ROUNDINGS + len(r)) * finite(size)


def check_sums(sums: Array, *shape: int) -> None:
    if not (isinstance(sums, np.ndarray) and sums.shape == shape and sums.dtype == np.float64):
        raise ValueError(f"an auditor's sums must be numbers in the shape {shape}")
