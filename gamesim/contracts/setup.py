"""What forecasters and auditors are told about a game before it begins."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from gamesim.arrays import Array
from gamesim.contracts.game import Game
from gamesim.errors import InputError


@dataclass(frozen=True)
class Setup:
    """What is known before the first round."""

    game: Game
    experts: tuple[str, ...] = ()
    attributes: tuple[str, ...] = ()
    """The names of the columns of `objects`."""
    nominal: frozenset[str] = frozenset()
    """The attributes whose numbers are only codes for labels."""
    largest_pack: int | None = None
    """No pack is larger than this. None where that is not known beforehand."""
    seed: tuple[int, ...] = (0,)
    cache: dict[Any, Any] = field(default_factory=dict, compare=False, repr=False)
    """Shared by the games that one process plays on the same data. Key it by content: rounds may be shuffled."""

    @cached_property
    def rng(self) -> np.random.Generator:
        """The forecaster's only source of randomness."""
        return np.random.default_rng(self.seed)

    def prior(self, weights: Sequence[float] | None = None) -> Array:
        """A `prior` parameter as a probability for each expert: uniform by default, else checked and normalised."""
        count = len(self.experts)
        if weights is None:
            return np.full(count, 1 / max(count, 1))
        if len(weights) != count:
            raise InputError(f"has {len(weights)} weights, but there are {count} experts. Give one each.", ("prior",))
        prior = np.array(weights, dtype=np.float64)
        if not (prior > 0).all():
            raise InputError("every weight must be above 0. To give an expert none, leave it out.", ("prior",))
        prior /= prior.max()
        prior /= prior.sum()
        return prior
