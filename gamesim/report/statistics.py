"""What the repeats of one forecaster at one point have in common."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from gamesim.guarantees.expectation import judged
from gamesim.results import Result


@dataclass(frozen=True, repr=False)
class StudyResult(Result):
    """One forecaster's game in a study. Its `settings` are the swept keys and the seed."""

    oracles: list[dict[str, Any]] = field(default_factory=list)
    """The `name` and the `loss` of each oracle on this game's rounds."""
    forecasts: list[dict[str, Any]] = field(default_factory=list)
    """With the first seed: the `round`, its `place` in the data and the `prediction`, wherever there is no outcome."""

    def summary(self) -> dict[str, Any]:
        extras = {"oracles": self.oracles, "forecasts": self.forecasts}
        return super().summary() | {key: value for key, value in extras.items() if value}

    @property
    def best_expert(self) -> str | None:
        """The one with the least loss. Sleepers' losses are not comparable, so then it is the one with most regret."""
        if self.missing:
            return max(self.regrets, key=self.regrets.__getitem__, default=None)
        return min(self.expert_losses, key=self.expert_losses.__getitem__, default=None)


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

    @cached_property
    def loss(self) -> Spread:
        return self.segment(None)

    def segment(self, name: str | None) -> Spread:
        """The loss in a segment, or in the whole game."""
        return Spread.of(result.score(name).loss for result in self.results)

    def scored(self, segment: str | None = None) -> float:
        """The mean number of scored rounds, to divide by: NaN if there are none."""
        return sum(result.score(segment).rounds for result in self.results) / len(self.results) or math.nan

    def mean_loss(self, segment: str | None = None) -> float:
        """The loss of an average scored round."""
        return (self.loss if segment is None else self.segment(segment)).mean / self.scored(segment)

    def judge_expectations(self) -> None:
        """Give each result the verdict of all the seeds together, on any bound in expectation."""
        for position in range(min(len(result.guarantees) for result in self.results)):
            verdicts = judged([result.guarantees[position] for result in self.results])
            for result, verdict in zip(self.results, verdicts, strict=True):
                result.guarantees[position] = verdict

    def summary(self) -> dict[str, Any]:
        return {
            "forecaster": self.forecaster,
            "settings": self.settings,
            "repeats": len(self.results),
            "loss": vars(self.loss),
            "segments": {name: vars(self.segment(name)) for name in self.first.segments},
        }
