"""The histogram of losses over seeds."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from gamesim.arrays import Array
from gamesim.errors import InputError
from gamesim.plots.figure import MOST_LINES, Plot, colour, finite, own_style
from gamesim.plots.labels import describe
from gamesim.report.statistics import Repeats, Spread
from gamesim.report.study_data import StudyData
from gamesim.scenario import Point
from gamesim.text import spelled


def width(group: Repeats) -> float:
    """The range of the finite losses, or 0 if they do not vary."""
    losses = _losses(group)
    return float(np.ptp(losses)) if len(losses) and Spread.of(losses).varies else 0.0


@own_style()
def repeats(study: StudyData, points: Sequence[Point]) -> Plot:
    if len(study.plan.seeds) < 2:
        raise InputError("a histogram needs repeats. Set `repeat` in the scenario.")
    plot = Plot("Losses over repeats", f"The total loss with each of {len(study.plan.seeds):,} seeds.")
    if len(points) < len(study.plan.points):
        plot.note(f"Shown for {spelled(points[0].settings)}.")
    legend: dict[str, Artist] = {}
    for axes, point in zip(plot.panels(describe([point.settings for point in points])), points, strict=True):
        groups = [group for group in study.repeats if group.settings is point.settings]
        if len(groups) > MOST_LINES:
            plot.note(f"These are the first {MOST_LINES} of {len(groups):,} forecasters.")
        legend |= _histograms(plot, axes, groups[:MOST_LINES], _unshuffled(study, point))
        plot.tick(axes.xaxis, counts=False)
        plot.tick(axes.yaxis)
    return plot.labelled("loss", "seeds", legend)


def _histograms(
    plot: Plot, axes: Axes, groups: Sequence[Repeats], unshuffled: Mapping[str, float]
) -> dict[str, Artist]:
    """Returns the entries of the legend."""
    bar = max(map(width, groups)) / min(60, 5 + math.isqrt(len(groups[0].results)))
    legend: dict[str, Artist] = {}
    for number, group in enumerate(groups):
        name, shade, losses = group.forecaster, colour(number), _losses(group)
        if infinite := len(group.results) - len(losses):
            plot.note(f"{name} had an infinite loss with {infinite:,} of them.")
        if not len(losses):
            continue
        if width(group) <= 2 * bar:
            legend[name] = axes.axvline(losses.mean(), color=shade, linewidth=2, zorder=3)
            plot.note("A solid line is a forecaster whose loss hardly varies, or not at all.")
            continue
        # Bars of one width keep the heights comparable, however far apart the forecasters are.
        edges = losses.min() + bar * np.arange(math.floor(width(group) / bar) + 2)
        counts, _ = np.histogram(losses, edges)
        legend[name] = axes.stairs(counts, edges, fill=True, color=shade, alpha=0.35, linewidth=0)
        legend[f"{name}, mean"] = axes.axvline(losses.mean(), color=shade, linestyle="--", zorder=4)
        if math.isfinite(unshuffled.get(name, math.nan)):
            legend[f"{name}, unshuffled"] = axes.axvline(unshuffled[name], color=shade, linestyle=":", linewidth=2)
    return legend


def _losses(group: Repeats) -> Array:
    losses = finite([result.loss for result in group.results])
    return losses[~np.isnan(losses)]


def _unshuffled(study: StudyData, point: Point) -> dict[str, float]:
    """The first seed's losses in the original order, if the study shuffles data that no seed changes."""
    scenario = point.scenario
    if not scenario.shuffle or scenario.reality.random:
        return {}
    arena = scenario.model_copy(update={"shuffle": False}).arena(study.plan.registry)
    return {one.label: arena.play(one, keep=False).loss for one in scenario.forecasters[:MOST_LINES]}
