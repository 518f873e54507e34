"""What the repeats of one forecaster at one point have in common."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from gamesim.study.records import StudyResult


@dataclass(frozen=True)
class Spread:
    """A quantity over repeats. One repeat, or an infinite value, leaves the spread and the interval as None."""

    mean: float
    std: float | None
    """The sample standard deviation."""
    interval: tuple[float, float] | None
    """Student's 95% confidence interval for the mean."""
    min: float
    max: float

    @property
    def varies(self) -> bool:
        """Shuffling changes the last digits of any sum, and that does not count."""
        return self.std is not None and self.max - self.min > 1e-12 * abs(self.mean)

    @staticmethod
    def of(values: Iterable[float]) -> "Spread":
        sample = np.fromiter(values, np.float64)
        with np.errstate(invalid="ignore", over="ignore"):
            # Measured from the first value, equal values have exactly their own mean and no spread.
            origin = sample[0] if np.isfinite(sample[0]) else 0.0
            mean = float(origin + (sample - origin).mean())
            std = float((sample - origin).std(ddof=1)) if len(sample) > 1 else math.nan
        if not math.isfinite(std):
            return Spread(mean, None, None, float(sample.min()), float(sample.max()))
        from scipy.special import stdtrit

        half = float(stdtrit(len(sample) - 1, 0.975)) * std / math.sqrt(len(sample))
        return Spread(mean, std, (mean - half, mean + half), float(sample.min()), float(sample.max()))


@dataclass(frozen=True)
class Repeats:
    """One forecaster at one point of the sweep: a result for each seed."""

    forecaster: str
    settings: dict[str, Any]
    """The swept keys and their values."""
    results: list[StudyResult]

    @property
    def first(self) -> StudyResult:
        return self.results[0]

    @property
    def loss(self) -> Spread:
        return Spread.of(result.loss for result in self.results)

    def segment(self, name: str) -> Spread:
        return Spread.of(result.segments[name].loss for result in self.results)

    def mean_loss(self, segment: str | None = None) -> float:
        """The loss of an average scored round, in the whole game or in a segment."""
        if segment is None:
            return _per_round([(result.loss, result.rounds - result.unscored) for result in self.results])
        return _per_round([(one.segments[segment].loss, one.segments[segment].rounds) for one in self.results])

    def summary(self) -> dict[str, Any]:
        return {
            "forecaster": self.forecaster,
            "settings": self.settings,
            "repeats": len(self.results),
            "loss": vars(self.loss),
            "segments": {name: vars(self.segment(name)) for name in self.first.segments},
        }


def _per_round(scores: list[tuple[float, int]]) -> float:
    rounds = sum(count for _, count in scores)
    return sum(loss for loss, _ in scores) / rounds if rounds else math.nan
