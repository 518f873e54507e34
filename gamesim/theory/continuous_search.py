"""A lower bound on the mixability constant of a game with a continuum of predictions.

From several starts, the experts and their weights climb the ratio that the best reply to them must concede.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from gamesim.arrays import Array
from gamesim.contracts.spaces import Classes, Interval, Simplex
from gamesim.contracts.substitution.descent import descend, from_unit, to_unit
from gamesim.contracts.substitution.mixtures import outcome_grid
from gamesim.contracts.substitution.numerical import best_predictions
from gamesim.theory.pairs import least_ratios, pairs_of_experts
from gamesim.theory.product import Product, Witness, tuples

CLIMBS = 4
LIGHTEST = -12.0
"""The least log-weight that a climb gives an expert."""


def continuous_witness(product: Product, space: Interval | Simplex, single: Witness | None = None) -> Witness:
    """The best witness found. A search of a product starts from random packs, and from `single` in every round."""
    rng = np.random.default_rng(0)
    if single is None:
        search, starts = _Search(product, space, outcome_grid(product.game)), _starts(product, space, rng)
    else:
        hardest = single.outcomes[[0, -1]]
        search = _Search(product, space, np.union1d(product.game.extreme_outcomes(), hardest))
        starts = [(single.weights, np.repeat(single.experts, product.size, axis=1))]
        count = max(3, len(single.weights))
        starts += [(np.ones(count) / count, _random(space, rng, (count, product.size))) for _ in range(CLIMBS)]
    found = [search.reply(np.ones(1), starts[0][1][:1])[0], *(search.climb(*start) for start in starts)]
    # Of those that tie, the first is the simplest.
    highest = max(witness.ratio for witness in found)
    return next(witness for witness in found if witness.ratio >= highest * (1 - 1e-9))


def _random(space: Interval | Simplex, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
    """Predictions of which a good share lie on the boundary, as the worst experts often do."""
    return from_unit(space, rng.uniform(-0.5, 1.5, (*shape, *space.shape)))


def _starts(product: Product, space: Interval | Simplex, rng: np.random.Generator) -> list[tuple[Array, Array]]:
    """Starts for a single round: the best of many pairs, of many random mixtures, and of the corners of a simplex."""
    count = space.count if isinstance(space, Simplex) else 2 if product.game.convex else 3
    pairs = pairs_of_experts(product.game)
    pools = [(np.full(pairs.shape[:2], 0.5), pairs)]
    pools += [(rng.dirichlet(np.ones(count), 100), _random(space, rng, (100, count))) for _ in range(CLIMBS - 1)]
    if isinstance(space, Simplex):
        pools += [(np.full((1, size), 1 / size), np.eye(count)[None, :size]) for size in range(2, count + 1)]
    scores = [least_ratios(product.game, weights, advice, product.eta) for weights, advice in pools]
    order = sorted(range(len(pools)), key=lambda pool: -round(scores[pool].max(), 9))[:CLIMBS]
    return [(pools[i][0][scores[i].argmax()], pools[i][1][scores[i].argmax(), :, None]) for i in sorted(order)]


@dataclass(frozen=True)
class _Search:
    product: Product
    space: Interval | Simplex
    grid: Array
    """The outcomes that each round may have. On an interval, the experts' advice in that round is added."""

    def outcomes(self, experts: Array) -> Array:
        space = self.product.game.outcome_space
        if isinstance(space, Classes) or experts.ndim > 2:
            return tuples([self.grid] * self.product.size)
        return tuples([np.append(self.grid, advice) for advice in experts.T.clip(space.low, space.high)])

    def reply(self, weights: Array, experts: Array) -> tuple[Witness, Array]:
        """Minimise the largest ratio over all of Γ^K. Also returns how much each outcome holds the minimum up."""
        product, outcomes = self.product, self.outcomes(experts)
        generalised = product.generalised(weights, experts, outcomes)

        def ratios_of(predictions: Array) -> Array:
            return product.ratios(product.loss(predictions, outcomes), generalised)

        # A solver that stalls would overstate the ratio, so it starts from the best of some good replies.
        one_by_one = best_predictions(product.game, np.log(weights), experts.swapaxes(0, 1), product.eta, None)
        starts = np.concatenate([one_by_one[None], experts])
        if not product.game.convex:
            starts = np.concatenate([starts, _random(self.space, np.random.default_rng(0), (200, product.size))])
        prediction, multipliers = descend(self.space, ratios_of, starts[ratios_of(starts).max(axis=1).argmin()])
        reached = ratios_of(prediction[None])[0]
        binding = np.unique(outcomes[reached >= reached.max() * (1 - 1e-6)], axis=0)
        return Witness(float(reached.max()), weights, experts, prediction, binding), multipliers

    def climb(self, weights: Array, experts: Array) -> Witness:
        count, seen = len(weights), []

        def unpack(point: Array) -> tuple[Array, Array]:
            shares = np.exp(point[:count])
            return shares / shares.sum(), from_unit(self.space, point[count:].reshape(experts.shape))

        def drop_and_slopes(point: Array) -> tuple[float, Array]:
            witness, multipliers = self.reply(*unpack(point))
            seen.append(witness)
            active = multipliers > 1e-9

            # By the envelope theorem, the reply and the multipliers can be held still while the experts move.
            def held(point: Array) -> float:
                weights, experts = unpack(point)
                outcomes = self.outcomes(experts)[active]
                losses = self.product.loss(witness.prediction[None], outcomes)[0]
                generalised = self.product.generalised(weights, experts, outcomes)
                return float(multipliers[active] @ self.product.ratios(losses, generalised))

            steps = np.where(point > 0.5, -1e-7, 1e-7)
            slopes = (np.array([held(moved) for moved in point + np.diag(steps)]) - held(point)) / steps
            return -witness.ratio, -np.nan_to_num(slopes, posinf=0, neginf=0)

        start = np.append(np.log(weights), to_unit(self.space, experts))
        bounds = [(LIGHTEST, 0.0)] * count + [(0.0, 1.0)] * experts.size
        minimize(drop_and_slopes, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxfun": 40, "maxls": 8})
        return max(seen, key=lambda witness: witness.ratio)
