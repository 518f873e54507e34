"""The results of a whole scenario, as plain data."""

import itertools
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from gamesim.report.statistics import Repeats, StudyResult
from gamesim.scenario import Plan, Scenario


@dataclass(frozen=True)
class Comparison:
    forecaster: str
    settings: dict[str, Any]
    segment: str | None
    published: float
    ours: float
    """On the paper's scale, and averaged over any repeats."""


@dataclass(frozen=True, repr=False)
class StudyData:
    """The data of a `Study`, which is all that its tables, plots and page need."""

    plan: Plan
    results: list[StudyResult]
    """One for each point of the sweep, seed and forecaster, in that order."""
    provenance: dict[str, Any]
    """Versions, the first seed, and the SHA-256 of each data file and of each plugin that is not built in."""
    resumed: int = 0
    """How many runs were found finished in the output folder."""

    @property
    def name(self) -> str:
        return self.plan.name

    @property
    def scenario(self) -> Scenario:
        """Where a key is swept, this holds its first value."""
        return self.plan.scenario

    @property
    def swept(self) -> list[str]:
        """The keys of `settings`, other than the seed."""
        return self.plan.swept

    @cached_property
    def labels(self) -> list[str]:
        """The forecasters."""
        return list(dict.fromkeys(repeats.forecaster for repeats in self.repeats))

    @property
    def violated(self) -> bool:
        return any(result.violated for result in self.results)

    @cached_property
    def repeats(self) -> list[Repeats]:
        """The results of each point and forecaster, with statistics over the seeds."""
        groups, results = [], iter(self.results)
        for point in self.plan.points:
            labels = [forecaster.label for forecaster in point.scenario.forecasters]
            own = [next(results) for _ in range(len(labels) * len(self.plan.seeds))]
            groups += [Repeats(label, point.settings, own[at :: len(labels)]) for at, label in enumerate(labels)]
        return groups

    @cached_property
    def published(self) -> list[Comparison]:
        """Each published figure beside ours."""
        paper, comparisons = self.scenario.published, list[Comparison]()
        if paper is None:
            return comparisons
        for group, figure in itertools.product(self.repeats, paper.figures):
            value, segment = figure.value_for(group.forecaster, group.settings), figure.segment
            if value is not None and segment in (None, *group.first.segments):
                ours = paper.on_its_scale(group.segment(segment).mean, group.scored(segment))
                comparisons.append(Comparison(group.forecaster, group.settings, segment, value, ours))
        return comparisons

    @cached_property
    def remarks(self) -> list[str]:
        """Credit for the data, and rows that were dropped."""
        return list(dict.fromkeys(remark for repeats in self.repeats for remark in repeats.first.remarks))
