"""The product game G^K, and the least constant that one mixture of experts needs in it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from gamesim.arrays import Array
from gamesim.contracts.game import Game
from gamesim.contracts.substitution.mixtures import mix, outcome_grid


@dataclass(frozen=True)
class Witness:
    """Weighted experts against whom no prediction keeps λ(γ, ω)/g(ω) below `ratio` at every outcome.

    Each expert's advice, the prediction and each outcome have one entry for every round of the pack.
    """

    ratio: float
    weights: Array
    experts: Array
    prediction: Array
    """The best reply."""
    outcomes: Array
    """The outcomes at which the best reply reaches `ratio`."""

    def summary(self) -> dict[str, Any]:
        return {name: np.asarray(value).tolist() for name, value in vars(self).items()}


@dataclass(frozen=True)
class Product:
    """`size` rounds of a game played at once, with the summed loss, at the rate η/`size`."""

    game: Game
    size: int
    eta: float

    @property
    def rate(self) -> float:
        return self.eta / self.size

    def loss(self, predictions: Array, outcomes: Array) -> Array:
        """(predictions, outcomes), for a stack of tuples of each."""
        summed: Array = np.einsum("pok->po", self.game.loss(predictions[:, None], outcomes[None]))
        return summed

    def generalised(self, weights: Array, experts: Array, outcomes: Array) -> Array:
        return mix(np.log(weights)[:, None], self.loss(experts, outcomes), self.rate)

    def ratios(self, losses: Array, generalised: Array) -> Array:
        """λ/g, and 0 where g is infinite. g is raised a little, so that rounding near 0/0 cannot inflate a constant."""
        return np.fmax(losses / (generalised + 1e-14 * self._unit), 0.0)

    @cached_property
    def _unit(self) -> float:
        return typical_loss(self.game)


def tuples(choices: list[Array]) -> Array:
    """Every way to take one value from each list, as rows."""
    return np.stack(np.meshgrid(*choices, indexing="ij"), axis=-1).reshape(-1, len(choices))


def typical_loss(game: Game) -> float:
    """The unit in which losses count as large or small."""
    losses = game.loss(game.prediction_space.centre[None], outcome_grid(game))
    positive = losses[(losses > 0) & (losses < np.inf)]
    return float(np.median(positive)) if len(positive) else 1.0
