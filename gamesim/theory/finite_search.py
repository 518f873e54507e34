"""The mixability constant of a game with finitely many predictions, by branch and bound.

Every prediction can serve as an expert, which leaves only the weights p to choose. The constant is above c exactly
when some p gives each prediction γ an outcome ω with g(ω) < λ(γ, ω)/c. That inequality is linear in p, so the search
branches on the ω for a γ, and drops a branch when no p meets its inequalities.
"""

import numpy as np
from scipy.optimize import nnls

from gamesim.arrays import Array
from gamesim.contracts.spaces import Classes
from gamesim.contracts.substitution.mixtures import mix, outcome_grid
from gamesim.theory.product import Product, Witness, tuples

MOST_BRANCHES = 40_000
RESOLUTION = 1e-6
"""A constant counts as exact once one that is larger by this share has been ruled out."""

Choices = tuple[tuple[int, int], ...]
"""Predictions γ, each with the outcome ω that a branch has chosen for it."""


def finite_witness(product: Product) -> tuple[Witness, bool]:
    """The best witness found, and whether every other has been ruled out."""
    matrix = _LossMatrix(product)
    best = matrix.witness(np.ones(len(matrix.losses)) / len(matrix.losses))
    branches: list[Choices] = [()]
    for _ in range(MOST_BRANCHES):
        if not branches or best.ratio == np.inf:
            return best, isinstance(product.game.outcome_space, Classes)
        choices, target = branches.pop(), max(best.ratio, 1) * (1 + RESOLUTION)
        if (weights := matrix.weights_beyond(target, choices)) is None:
            continue
        reached = matrix.ratios(weights)
        reply = int(reached.max(axis=1).argmin())
        if reached[reply].max() > max(best.ratio, 1) * (1 + RESOLUTION / 2):
            best = matrix.sharpen(weights)
            branches.append(choices)
        else:
            branches += [(*choices, (reply, int(outcome))) for outcome in reached[reply].argsort()]
    return best, False


class _LossMatrix:
    def __init__(self, product: Product) -> None:
        self.product = product
        self.predictions = tuples([np.arange(product.game.prediction_space.high + 1)] * product.size)
        self.outcomes = tuples([outcome_grid(product.game)] * product.size)
        self.losses = product.loss(self.predictions, self.outcomes)

    def ratios(self, weights: Array) -> Array:
        return self.product.ratios(self.losses, mix(np.log(weights)[:, None], self.losses, self.product.rate))

    def witness(self, weights: Array) -> Witness:
        reached, used = self.ratios(weights), weights > 0
        reply = reached.max(axis=1).argmin()
        ratio = float(reached[reply].max())
        worst = self.outcomes[reached[reply] >= ratio * (1 - RESOLUTION)]
        return Witness(ratio, weights[used], self.predictions[used], self.predictions[reply], worst)

    def sharpen(self, weights: Array) -> Witness:
        """The best weights that leave each prediction its worst outcome, by bisection on the constant."""
        choices, best = tuple(enumerate(self.ratios(weights).argmax(axis=1).tolist())), self.witness(weights)
        high = 2 * best.ratio
        while high > best.ratio * (1 + 1e-10):
            middle = (best.ratio + high) / 2
            found = self.weights_beyond(middle, choices)
            if found is not None and (witness := self.witness(found)).ratio >= middle:
                best = witness
            else:
                high = middle
        return best

    def weights_beyond(self, constant: float, choices: Choices) -> Array | None:
        """Weights with g(ω) < λ(γ, ω)/`constant` for each pair (γ, ω), if there are any."""
        count = len(self.losses)
        if not choices:
            return np.full(count, 1 / count)
        replies, outcomes = zip(*choices, strict=True)
        exponents = self.product.rate * (self.losses[replies, outcomes] / constant - self.losses[:, outcomes])
        # The inequalities are p · column > 0. Their solution of least norm comes from non-negative least squares.
        columns = np.expm1(np.minimum(np.fmax(exponents, -np.inf), 700))
        system = np.eye(count + 1, count + len(choices))
        system[:-1, count:], system[-1, count:] = columns / (np.abs(columns).max(axis=0) + 1e-300), 1
        multipliers, margin = nnls(system, np.eye(count + 1)[-1], maxiter=1000)
        weights = np.where(multipliers[:count] > 0, 0, np.maximum(system[:-1] @ multipliers, 0))
        return weights / weights.sum() if margin > 1e-11 and weights.any() else None
