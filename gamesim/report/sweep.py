"""A metric against a swept key."""

import math
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from gamesim.contracts.game import Game
from gamesim.errors import InputError, did_you_mean
from gamesim.plots.figure import INK, MOST_LINES, MOST_PANELS, Plot, colour, coloured_lines, finite, own_style, plain
from gamesim.plots.labels import labels
from gamesim.report.statistics import Repeats
from gamesim.report.study_data import StudyData
from gamesim.text import brief, short_names

_MOST_TICKS = 12
_MOST_DOTS = 40

Line = dict[str, Repeats]
"""What is drawn at each value of the key, by the value's text."""


def telling_keys(study: StudyData) -> list[str]:
    """The keys to plot against: the best one if every point fits in one plot, or else the best few."""
    keys = [key for key in study.swept if len(_values(study, key)) > 1]
    keys.sort(key=lambda key: (not _numeric(_values(study, key)), -len(_values(study, key))))
    return keys[:1] if not keys or len(_lines(study, keys[0], apart=True)) <= MOST_LINES else keys[:3]


@own_style()
def sweep(study: StudyData, key: str | None = None) -> Plot:
    key = _full_key(study, key)
    name, values, (metric, convert) = short_names(study.swept)[key], _values(study, key), _metric(study)
    plot = Plot(f"Sweep of {name}", f"The {metric} against {key}.")
    lines = _fitting_lines(plot, study, key)
    segments = [None, *study.repeats[0].first.segments][:MOST_PANELS]
    titles = [segment or "all rounds" for segment in segments] if segments[1:] else [""]
    panels = plot.panels(titles, height=3.0 if _numeric(values) else 3.4, sharey=True)
    published = {(one.forecaster, brief(one.settings), one.segment): one.published for one in study.published}
    legend = coloured_lines(list(lines))
    for axes, segment in zip(panels, segments, strict=True):
        places = _set_axis(plot, axes, values)
        for number, line in enumerate(lines.values()):
            # Names have no order, so their dots stand side by side, with no line between them.
            shift = 0.0 if _numeric(values) else 0.4 * ((number + 0.5) / len(lines) - 0.5)
            groups = sorted(line.values(), key=lambda group: places[brief(group.settings[key])])
            x = [places[brief(group.settings[key])] + shift for group in groups]
            low, y, high = np.array([_scores(group, segment, convert) for group in groups]).T
            dots = "o" if len(x) <= _MOST_DOTS or not _numeric(values) else ""
            plot.curve(axes, x, y, colour(number), marker=dots, markersize=4, linestyle="-" * _numeric(values))
            if any(group.loss.varies for group in groups):
                axes.vlines(x, finite(low), finite(high), color=colour(number), linewidth=1, alpha=0.5)
                plot.note("Bars are 95% confidence intervals over the seeds.")
            theirs = [published.get((group.forecaster, brief(group.settings), segment), math.nan) for group in groups]
            if not np.isnan(theirs).all():
                (legend["published"],) = axes.plot(x, theirs, "o", color=INK, markersize=8, fillstyle="none", mew=0.7)
    return plot.labelled(name, metric, legend)


def _full_key(study: StudyData, key: str | None) -> str:
    if not study.swept:
        raise InputError("this study has no `sweep`, other than over seeds.")
    known = {short: full for full, short in short_names(study.swept).items()} | {full: full for full in study.swept}
    if key is not None and key not in known:
        raise InputError(f"{key!r} is not swept. {did_you_mean(key, known)}")
    return [*telling_keys(study), *study.swept][0] if key is None else known[key]


def _values(study: StudyData, key: str) -> dict[str, Any]:
    return {brief(point.settings[key]): point.settings[key] for point in study.plan.points}


def _numeric(values: dict[str, Any]) -> bool:
    return all(type(value) in (int, float) and abs(value) < 1e100 for value in values.values())


def _lines(study: StudyData, key: str, *, apart: bool) -> dict[str, Line]:
    """A line for each forecaster and, if `apart`, each setting of the other keys. If not, their best is taken."""
    lines: dict[tuple[str, str], Line] = defaultdict(dict)
    settings = {}
    for group in study.repeats:
        others = {other: value for other, value in group.settings.items() if apart and other != key}
        line, place = lines[group.forecaster, brief(others)], brief(group.settings[key])
        settings[group.forecaster, brief(others)] = others
        if place not in line or group.mean_loss() < line[place].mean_loss():
            line[place] = group
    names = labels([forecaster for forecaster, _ in lines], list(settings.values()))
    return dict(zip(names, lines.values(), strict=True))


def _fitting_lines(plot: Plot, study: StudyData, key: str) -> dict[str, Line]:
    lines = _lines(study, key, apart=True)
    if len(lines) > MOST_LINES and len(study.swept) > 1:
        lines = _lines(study, key, apart=False)
        plot.note("The other swept keys are set to whatever gave the least mean loss there.")
    if len(lines) > MOST_LINES:
        plot.note(f"These are the {MOST_LINES} best of {len(lines):,} forecasters.")
        best = sorted(lines, key=lambda name: min(group.mean_loss() for group in lines[name].values()))[:MOST_LINES]
        lines = {name: line for name, line in lines.items() if name in best}
    return lines


def _metric(study: StudyData) -> tuple[str, Callable[[Game, float, float], float]]:
    """The paper's measure if there is one, or else the game's: its name, and its value for a loss over some rounds."""
    if study.published and (paper := study.scenario.published):
        name = f"{paper.measure} loss" + (f" × {paper.scale:g}" if paper.scale != 1 else "")
        return name, lambda _, loss, rounds: paper.on_its_scale(loss, rounds)
    if len(names := {group.first.game.metric(1.0)[0] for group in study.repeats}) > 1:
        return "mean loss", lambda _, loss, rounds: loss / rounds
    return names.pop(), lambda game, loss, rounds: game.metric(loss / rounds)[1]


def _scores(group: Repeats, segment: str | None, convert: Callable[[Game, float, float], float]) -> list[float]:
    """The mean over the seeds, between the two ends of its interval."""
    if segment not in (None, *group.first.segments) or math.isnan(rounds := group.scored(segment)):
        return [math.nan] * 3
    spread = group.segment(segment)
    low, high = spread.interval or (spread.mean, spread.mean)
    low = max(low, min(spread.min, 0.0))  # an interval may reach below zero, where there is no RMSE
    return [convert(group.first.game, loss, rounds) for loss in (low, spread.mean, high)]


def _set_axis(plot: Plot, axes: Axes, values: dict[str, Any]) -> dict[str, float]:
    """Set the horizontal axis up, and say where each value stands on it."""
    if not _numeric(values):
        ticks = range(0, len(values), math.ceil(len(values) / _MOST_TICKS))
        names = list(values)[:: ticks.step]
        if len(names) * min(24, max(map(len, names))) * len(axes.figure.axes) > 100:
            axes.set_xticks(ticks, [plain(name, 20) for name in names], rotation=45, ha="right", rotation_mode="anchor")
        else:
            axes.set_xticks(ticks, [plain(name, 24, lines=3) for name in names])
        axes.set_xlim(-0.5, len(values) - 0.5)
        return {name: place for place, name in enumerate(values)}
    numbers = sorted(values.values())
    if numbers[0] > 0 and numbers[-1] >= 30 * numbers[0] and np.median(numbers) < numbers[-1] / 4:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:g}")
    elif all(isinstance(number, int) for number in numbers):
        plot.tick(axes.xaxis)
    return values
