"""Which games of a study are worth drawing, and which plots have something to say about them."""

from collections.abc import Iterator

import numpy as np

from gamesim.plots import bounds, calibration, rounds, weights
from gamesim.plots.figure import MOST_LINES, Plot
from gamesim.report import repeats, sweep
from gamesim.report.study_data import StudyData
from gamesim.scored_game import ScoredGame
from gamesim.text import spelled

_MOST_POINTS = 4
_FEWEST_REPEATS = 10
_FEWEST_FORECASTS = 30
_BAND_SEEDS, _MOST_BAND_LOSSES = 20, 50_000_000
"""A band plays its games again, so a report limits the seeds, and the experts' losses in all of those games."""


class Selection:
    """The games of one point with one seed: the first that broke a guarantee, or else those of the least mean loss."""

    def __init__(self, study: StudyData) -> None:
        broken = next((result for result in study.results if result.violated), None)
        chosen = broken or min(study.repeats, key=lambda group: np.nan_to_num(group.mean_loss(), nan=np.inf)).first
        settings, self.seed = {key: chosen.settings[key] for key in study.swept}, chosen.settings["seed"]
        self.point = next(point for point in study.plan.points if point.settings == settings)
        self.results = [result for result in study.results if result.settings == chosen.settings]
        where = spelled(chosen.settings if len(study.plan.seeds) > 1 else settings)
        why = ", where a guarantee broke" if broken else ", the point with the least mean loss" if study.swept else ""
        self.caption = f"Shown for {where}{why}." if where else ""
        if (count := len(self.results)) > MOST_LINES:
            fewer = f"Of {count:,} forecasters, these {MOST_LINES} broke a guarantee or else lost least."
            kept = set(map(id, sorted(self.results, key=lambda one: (not one.violated, one.loss))[:MOST_LINES]))
            self.results = [result for result in self.results if id(result) in kept]
            self.caption = f"{self.caption} {fewer}".strip()
        self.points, self.panels = [self.point], [self.results]
        """For plots with a panel for each point: all the points, if they are few and have the same few forecasters."""
        labels = {tuple(one.label for one in point.scenario.forecasters) for point in study.plan.points}
        if len(study.plan.points) <= _MOST_POINTS and len(labels) == 1 and 2 <= count <= MOST_LINES:
            seeded = [result for result in study.results if result.settings["seed"] == self.seed]
            self.points = study.plan.points
            self.panels = [seeded[start : start + count] for start in range(0, len(seeded), count)]


def over_seeds(study: StudyData, chosen: Selection) -> list[list[ScoredGame]]:
    """Each chosen game, and then the same forecaster's games at that point with the other seeds."""
    groups = {group.forecaster: group.results for group in study.repeats if group.settings is chosen.point.settings}
    return [[one, *(other for other in groups[one.forecaster] if other is not one)] for one in chosen.results]


def choose(study: StudyData) -> Iterator[tuple[str, Plot]]:
    """The plots of a report, the most telling first, each with the name of its file."""
    chosen = Selection(study)
    points, across = chosen.points, [result for panel in chosen.panels for result in panel]
    seed = f"Shown for seed = {chosen.seed}." if len(study.plan.seeds) > 1 else ""
    histogram = len(study.plan.seeds) >= _FEWEST_REPEATS and any(map(repeats.width, study.repeats))
    if histogram and study.scenario.shuffle:  # shuffling is done for the sake of this plot
        yield "repeats", repeats.repeats(study, points)
    if len(points) > 1:  # a few points side by side say more than a sweep of so few
        yield "differences", rounds.differences(chosen.panels).note(seed)
    for number, key in enumerate(sweep.telling_keys(study) if len(points) != 2 else [], 1):
        yield "sweep" if number == 1 else f"sweep-{number}", sweep.sweep(study, key)
    if histogram and not study.scenario.shuffle:
        yield "repeats", repeats.repeats(study, points)
    for name, plot in _of_one_point(chosen):
        yield name, plot.note(chosen.caption)
    banded = [group[:_BAND_SEEDS] for group in over_seeds(study, chosen)]
    losses = sum(one.rounds * len(one.regrets) for group in banded for one in group)
    if seed and 0 < losses <= _MOST_BAND_LOSSES and any(map(_regret_grew, banded)):
        yield "growth", bounds.growth(banded).note(chosen.caption.replace("Shown", "Any bound is shown", 1))
    # The last pack does not count as uneven, since it holds whatever is left.
    if any(2 < one.packs < one.rounds and np.ptp(one.transcript.sizes[:-1]) for one in across):
        yield "packs", rounds.packs(across).note(seed if len(points) > 1 else chosen.caption)


def _of_one_point(chosen: Selection) -> Iterator[tuple[str, Plot]]:
    results, experts = chosen.results, len(chosen.results[0].regrets)
    others, probabilities = bounds.beyond_regret(results), all(map(_worth_calibrating, results))
    if experts:
        yield "regret", bounds.regret(results)
    # Within a pack Skeptic would know outcomes that the forecaster does not.
    elif probabilities and all(result.packs == result.rounds for result in results):
        yield "skeptic", calibration.skeptic(results)
        others = [(number, verdict) for number, verdict in others if verdict.name != calibration.SKEPTIC_GUARANTEE]
    if len(chosen.points) == 1 and len(results) > 1:
        yield "differences", rounds.differences([results])
    if experts > 1 and any(result.weights for result in results):
        yield "weights", weights.weights(results)
    if probabilities:
        segment, ends = next(reversed(chosen.point.scenario.segments.items()), ("", None))
        plot = calibration.reliability(results, ends)
        yield "reliability", plot.note(f"Only the segment {segment} is counted.") if ends else plot
    if others:
        yield "guarantees", bounds.guarantees(results, others)


def _regret_grew(results: list[ScoredGame]) -> bool:
    return results[0].packs > 1 and 0 < float(np.median([max(one.regrets.values()) for one in results])) < np.inf


def _worth_calibrating(result: ScoredGame) -> bool:
    if result.score().rounds < _FEWEST_FORECASTS or not calibration.forecasts_probabilities(result):
        return False
    return bool(np.nanmin(result.transcript.outcomes) < np.nanmax(result.transcript.outcomes))
