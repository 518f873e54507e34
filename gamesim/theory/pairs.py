"""The largest rate at which a game is mixable, from pairs of experts.

A game is η-mixable when the vectors exp(−η λ(γ, ·)) bound a convex set, and midpoints are enough to test that.
"""

import itertools

import numpy as np

from gamesim.arrays import Array
from gamesim.contracts.game import Game
from gamesim.contracts.spaces import Classes, Interval
from gamesim.contracts.substitution.mixtures import Mixtures
from gamesim.contracts.substitution.numerical import best_predictions, candidate_outcomes
from gamesim.theory.product import Product, typical_loss

CURVE_POINTS = 2**16 + 1


def loss_curve(game: Game) -> tuple[Array, Array]:
    """Closely spaced predictions from end to end, and the loss of each at the lowest and the highest outcome."""
    predictions = game.prediction_space.from_probability(np.linspace(0, 1, CURVE_POINTS))
    return predictions, game.loss(predictions[:, None], game.extreme_outcomes()[None, [0, -1]])


@np.errstate(all="ignore")
def flattest_pairs(game: Game) -> Array:
    """(pairs, 2): at each distance, the experts between whom the curve of losses stops being mixable first.

    Where the curve has the slope −s and its two losses differ by d, it is η-mixable if ln s + η d does not rise.
    """
    predictions, losses = loss_curve(game)
    order = np.lexsort(losses.T[::-1])
    order = order[losses[order, 1] < np.minimum.accumulate(np.append(np.inf, losses[order[:-1], 1]))]  # none is beaten
    (x, y), pairs = losses[order].T, []
    for step in 2 ** np.arange((len(order) - 1).bit_length() - 1):
        log_slopes = np.log((y[:-step] - y[step:]) / (x[step:] - x[:-step]))
        rates = (log_slopes[:-step] - log_slopes[step:]) / ((x - y)[2 * step :] - (x - y)[: -2 * step])
        first = np.where(np.isfinite(rates), rates, np.inf).argmin()
        pairs.append(order[[first, first + 2 * step]])
    return predictions[np.array(pairs, dtype=np.int64).reshape(-1, 2)]


def pairs_of_experts(game: Game) -> Array:
    """(pairs, 2): far apart and close together, since a smooth loss first stops being mixable between neighbours."""
    space = game.prediction_space
    if isinstance(space, Classes):
        return np.array(list(itertools.combinations(range(space.count), 2)), dtype=float)
    if isinstance(space, Interval):
        ends, points = np.array([space.low, space.high]), space.from_probability(np.linspace(0, 1, 129))
    else:
        ends, shares = np.eye(space.count), np.linspace(0, 1, 9)[1:-1, None]
        edges = [shares * one + (1 - shares) * other for one, other in itertools.combinations(ends, 2)]
        points = np.concatenate([ends, *edges, np.random.default_rng(0).dirichlet(np.ones(space.count), 30)])
    pairs = [(point, point + reach * (end - point)) for reach in (1, 0.1, 0.002) for end in ends for point in points]
    distinct = np.array([pair for pair in pairs if np.any(pair[0] != pair[1])]).clip(space.low, space.high)
    return np.concatenate([distinct, flattest_pairs(game)])


def least_ratios(game: Game, weights: Array, advice: Array, eta: float) -> Array:
    """For each row of experts, the least over γ of the largest λ(γ, ω)/g(ω)."""
    mixtures = Mixtures.of(game, np.log(weights), advice, eta, None)
    limits = mixtures.limits(candidate_outcomes(mixtures))
    losses = game.loss(best_predictions(game, np.log(weights), advice, eta, None)[:, None], limits.outcomes)
    least: Array = Product(game, 1, eta).ratios(losses, limits.allowed).max(axis=1)
    return least


def largest_mixable_rate(game: Game) -> float | None:
    """The least η at which some pair cannot be mixed: an upper bound. None if that is so for every η."""
    space, pairs = game.prediction_space, pairs_of_experts(game)
    rounding = 1e-11 * max(1, space.high / (space.high - space.low), -space.low / (space.high - space.low))

    def unmixable(pairs: Array, eta: float) -> Array:
        return pairs[least_ratios(game, np.full(pairs.shape[:2], 0.5), pairs, eta) > 1 + rounding]

    low, high = 1e-4 / typical_loss(game), 1e4 / typical_loss(game)
    if len(unmixable(pairs, low)):
        return None
    if not len(pairs := unmixable(pairs, high)):
        return np.inf
    while high > low * (1 + 1e-6):
        middle = float(np.sqrt(low) * np.sqrt(high))
        if len(failed := unmixable(pairs, middle)):
            high, pairs = middle, failed  # the other pairs can be mixed at every lower rate too
        else:
            low = middle
    return high
