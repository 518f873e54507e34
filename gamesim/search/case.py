"""A whole game as plain data, which the search invents, cuts down and saves."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from gamesim.arrays import IntArray
from gamesim.contracts.rounds import Stretch


@dataclass(frozen=True)
class Case(Stretch):
    """Every move of Reality. Each outcome arrives `delay` rounds late."""

    delay: int = 0

    @staticmethod
    def played(moves: Stretch, delay: int) -> "Case":
        return Case(moves.outcomes, moves.advice, moves.objects, moves.sizes, delay)

    @property
    def experts(self) -> int:
        return int(self.advice.shape[1])

    @property
    def size(self) -> tuple[int, ...]:
        """Of two counterexamples, the one with less of this is the easier to read."""
        return len(self) * (1 + self.experts), len(self.sizes), self.delay

    def pack_numbers(self) -> IntArray:
        """The pack of each round, counted from 0."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    def only(self, kept: NDArray[np.bool_]) -> "Case":
        """The game without the other rounds. A pack that loses all of its rounds goes too."""
        sizes = np.bincount(self.pack_numbers()[kept])
        outcomes, advice, objects = self.outcomes[kept], self.advice[kept], self.objects[kept]
        return replace(self, outcomes=outcomes, advice=advice, objects=objects, sizes=sizes[sizes > 0])
