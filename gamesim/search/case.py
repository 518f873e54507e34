"""A whole game as plain data, which the search invents, cuts down and saves."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gamesim.arrays import IntArray
from gamesim.contracts.rounds import Stretch
from gamesim.loop.delay import Delay


@dataclass(frozen=True)
class Case(Stretch):
    """Every move of Reality. Each outcome arrives as many rounds late as its entry in `lags` says."""

    lags: IntArray

    @staticmethod
    def played(moves: Stretch, lags: IntArray | int) -> "Case":
        return Case(moves.outcomes, moves.advice, moves.objects, moves.sizes, np.resize(lags, len(moves)))

    @property
    def experts(self) -> int:
        return int(self.advice.shape[1])

    @property
    def size(self) -> tuple[int, ...]:
        """Of two counterexamples, the one with less of this is the easier to read."""
        return len(self) * (1 + self.experts), len(self.sizes), int(self.lags.sum())

    def pack_numbers(self) -> IntArray:
        """The pack of each round, counted from 0."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    def only(self, kept: NDArray[np.bool_]) -> "Case":
        """The game without the other rounds. A pack that loses all of its rounds goes too."""
        sizes = np.bincount(self.pack_numbers()[kept])
        return Case(self.outcomes[kept], self.advice[kept], self.objects[kept], sizes[sizes > 0], self.lags[kept])


def game_keys(packs: IntArray | int, lags: IntArray | int) -> dict[str, Any]:
    """The `packs` and `delay` of a scenario: one number where all are equal, and None for the default."""
    size, lag = (int(np.max(each)) if np.ptp(each) == 0 else None for each in (packs, lags))
    return {
        "packs": packs if size is None else size if size > 1 else None,
        "delay": lags if lag is None else Delay(rounds=lag) if lag else None,
    }
