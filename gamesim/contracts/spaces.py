"""Where outcomes and predictions live."""

import math
import sys
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from gamesim.arrays import Array

SUM_TOLERANCE = 1e-6
"""How far from 1 probabilities may sum. It admits single precision, and nothing that was rounded for print."""
LARGEST_NUMBER = 1e40
"""No number in a game is larger. A regret grows as the square of the data, and learners add up its own square."""


@dataclass(frozen=True)
class Interval:
    """The real numbers from `low` to `high`. Either end may be infinite."""

    low: float = 0.0
    high: float = 1.0
    shape: ClassVar[tuple[int, ...]] = ()
    """The shape of one point."""

    @property
    def bounded(self) -> bool:
        return math.isfinite(self.high - self.low)

    @property
    def finite_ends(self) -> tuple[float, float]:
        """The lowest and the highest point that belong to it."""
        return max(self.low, -LARGEST_NUMBER), min(self.high, LARGEST_NUMBER)

    @property
    def centre(self) -> Array:
        """What to predict with nothing to go on."""
        return np.array((self.low + self.high) / 2 if self.bounded else min(max(0.0, self.low), self.high))

    def contains(self, points: Array) -> NDArray[np.bool_]:
        low, high = self.finite_ends
        return (points >= low) & (points <= high)

    def from_probability(self, probability: Array) -> Array:
        """The predictions that give this probability to the highest outcome, and the rest to the lowest."""
        return np.minimum(self.low + (self.high - self.low) * probability, self.high)

    def to_probability(self, points: Array) -> Array:
        return (points - self.low) / (self.high - self.low)

    def __str__(self) -> str:
        return f"(0, {self.high:g}]" if self.low == sys.float_info.min else f"[{self.low:g}, {self.high:g}]"


@dataclass(frozen=True)
class Classes:
    """The labels 0, 1, ..., `count` − 1, held as floats."""

    count: int = 2
    low: ClassVar[float] = 0.0
    shape: ClassVar[tuple[int, ...]] = ()
    bounded: ClassVar[bool] = True

    @property
    def high(self) -> float:
        return self.count - 1.0

    @property
    def centre(self) -> Array:
        return np.array(0.0)

    def contains(self, points: Array) -> NDArray[np.bool_]:
        inside: NDArray[np.bool_] = (points >= 0) & (points < self.count) & (points == np.floor(points))
        return inside

    def from_probability(self, probability: Array) -> Array:
        return np.where(probability > 0.5, self.high, 0.0)

    def to_probability(self, points: Array) -> Array:
        return points / self.high

    def __str__(self) -> str:
        return "{0, 1}" if self.count == 2 else f"{{0, ..., {self.count - 1}}}"


@dataclass(frozen=True)
class Simplex:
    """Probability vectors over `count` classes, along the last axis."""

    count: int = 2
    low: ClassVar[float] = 0.0
    high: ClassVar[float] = 1.0
    bounded: ClassVar[bool] = True

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.count,)

    @property
    def centre(self) -> Array:
        return np.full(self.count, 1 / self.count)

    def contains(self, points: Array) -> NDArray[np.bool_]:
        ones = np.ones(self.count)
        inside: NDArray[np.bool_] = np.abs(points @ ones - 1) <= SUM_TOLERANCE
        negative = points < 0
        return inside & ~negative.any(axis=-1) if negative.any() else inside

    def from_probability(self, probability: Array) -> Array:
        points = np.zeros((*np.shape(probability), self.count))
        points[..., 0], points[..., -1] = 1 - probability, probability
        return points

    def to_probability(self, points: Array) -> Array:
        return points[..., -1]

    def __str__(self) -> str:
        return f"the probability vectors over {self.count} classes"


OutcomeSpace = Interval | Classes
PredictionSpace = Interval | Classes | Simplex
