"""Regret against time, and how close each guarantee came to its bound."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from gamesim.arrays import Array, IntArray
from gamesim.contracts.guarantee import Verdict
from gamesim.errors import InputError
from gamesim.plots.figure import FAINT, GREY, MOST_PANELS, Plot, colour, coloured_lines, finite, own_style
from gamesim.plots.labels import result_labels
from gamesim.scored_game import ScoredGame

_MOST_EXPERTS = 100
_ALARM = "#cf222e"


@own_style()
def regret(results: Sequence[ScoredGame]) -> Plot:
    if not all(result.regrets for result in results):
        raise InputError("regret is measured against experts, and this game has none.")
    plot = Plot("Regret", "Each forecaster's loss minus that of the expert who is best so far.")
    if any(result.missing for result in results):
        plot.caption = "Each forecaster's largest regret against any expert, over the rounds in which it was awake."
    (axes,) = plot.panels()
    legend, regrets, bounds = coloured_lines(result_labels(results)), [], []
    for number, result in enumerate(results):
        rounds = np.append(0, result.trace.rounds)
        regrets.append(np.append(0.0, result.trace.regrets.max(axis=1)))
        plot.curve(axes, rounds, regrets[-1], colour(number), zorder=3)
        bounds += _draw_bounds(plot, axes, result, number, len(results), legend)
    axes.axhline(0, color=GREY, linewidth=0.6)
    if bounds:
        _fit_both(plot, axes, _size(regrets), _size(bounds))
    if len(results) == 1 and len(results[0].regrets) > 1:
        legend["against each expert"] = _each_expert(axes, results[0])
    plot.span_rounds(axes, max(result.rounds for result in results))
    return plot.labelled("round", "regret", legend)


@own_style()
def growth(groups: Sequence[Sequence[ScoredGame]]) -> Plot:
    """Each group has one forecaster's games with several seeds. The bound is that of the first."""
    plot = Plot("Growth of regret", "The largest regret on logarithmic axes, where √T has the slope ½.")
    (axes,) = plot.panels()
    legend, curves = coloured_lines(result_labels([group[0] for group in groups])), []
    for number, group in enumerate(groups):
        first, shade = group[0], colour(number)
        regrets = finite([_largest_regrets(result, first.trace.rounds) for result in group])
        low, median, high = np.quantile(regrets, [0.05, 0.5, 0.95], axis=0)
        axes.plot(first.trace.rounds, np.where(median > 0, median, np.nan), color=shade, zorder=3)
        if not (median > 0).all():
            plot.note("A line is left out where the regret is infinite or not above 0.")
        if len(group) > 1:
            axes.fill_between(first.trace.rounds, low, high, color=shade, alpha=0.15, linewidth=0)
            plot.note(f"A line is the median over {len(group):,} seeds, and its band holds the middle 90% of them.")
        curves += [median, *_draw_bounds(plot, axes, first, number, len(groups), legend)]
    heights = finite(np.concatenate(curves))
    if not (heights := heights[heights > 0]).size:
        raise InputError("no regret is above 0, which logarithmic axes need. Use `plot_regret`.")
    axes.set_ylim(max(heights.min(), heights.max() / 1e6) / 2, 2 * max(heights.max(), axes.dataLim.ymax))
    axes.set_xlim(min(group[0].trace.rounds[0] for group in groups), max(2, groups[0][0].rounds))
    axes.set(xscale="log", yscale="log")
    return plot.labelled("round", "regret", legend)


def _largest_regrets(result: ScoredGame, rounds: IntArray) -> Array:
    """After each of these rounds. A transcript is much quicker to make than a trace, and is not kept."""
    if not result.regrets or result.load_transcript is None:
        raise InputError("regret is measured against experts, and this game has none.")
    moves = result.load_transcript()
    known = ~np.isnan(moves.outcomes)
    excess = np.zeros(moves.advice.shape[:2])
    excess[known] = moves.losses[known, None] - result.game.expert_losses(moves.advice[known], moves.outcomes[known])
    return np.asarray(np.nancumsum(excess, axis=0)[rounds - 1].max(axis=1))


def _draw_bounds(
    plot: Plot, axes: Axes, result: ScoredGame, number: int, count: int, legend: dict[str, Artist]
) -> list[Array]:
    """Draw those that bound the regret of the forecaster `number` of `count`, and return them."""
    bounds = []
    for verdict in _applicable(result):
        if _bounds_regret(result, verdict):
            bounds.append(result.trace.guarantees[verdict.name][1])
            line = np.append(0, result.trace.rounds), finite(np.append(bounds[-1][0], bounds[-1]))
            # Forecasters often share a bound, so their dashes take turns.
            axes.plot(*line, color=colour(number), linestyle=(3 * number, (3, 3 * max(count - 1, 1))))
            axes.plot(*line, color=FAINT, zorder=1)
            legend["bound"] = Line2D([], [], color=GREY, linestyle="--")
            _mark_violation(plot, axes, verdict)
    return bounds


@own_style()
def guarantees(results: Sequence[ScoredGame], chosen: Sequence[tuple[int, Verdict]] | None = None) -> Plot:
    """`chosen` has the position of a result and one of its verdicts for each panel. The default is all that apply."""
    if chosen is None:
        chosen = [(number, verdict) for number, result in enumerate(results) for verdict in _applicable(result)]
    if not chosen:
        raise InputError("no guarantee applies to this game.")
    plot = Plot("Bounds", "A guarantee holds while its measured side stays at or under its bound.")
    if len(chosen) > MOST_PANELS:
        plot.note(f"These are the {MOST_PANELS} of {len(chosen)} that came closest to breaking.")
        chosen = sorted(chosen, key=lambda one: _looseness(one[1]))[:MOST_PANELS]
    names = result_labels(results)
    panels = plot.panels([f"{names[number]}: {verdict.name}" for number, verdict in chosen], height=2.6)
    for axes, (number, verdict) in zip(panels, chosen, strict=True):
        trace = results[number].trace
        measured, bound = trace.guarantees[verdict.name]
        marker = "o" if len(trace.rounds) == 1 else ""
        plot.curve(axes, trace.rounds, measured, colour(number), marker=marker, clip_on=False)
        (dashes,) = axes.plot(trace.rounds, finite(bound), "--", color=GREY, marker=marker, clip_on=False)
        _mark_violation(plot, axes, verdict)
        plot.span_rounds(axes, results[number].rounds)
    return plot.labelled("round", "measured side", {"bound": dashes})


def beyond_regret(results: Sequence[ScoredGame]) -> list[tuple[int, Verdict]]:
    """Of the guarantees that `regret` cannot draw, those that broke, and each forecaster's tightest."""
    return [
        (number, verdict)
        for number, result in enumerate(results)
        for rank, verdict in enumerate(sorted(_applicable(result), key=_looseness))
        if (rank == 0 or verdict.status == "violated") and not _bounds_regret(result, verdict)
    ]


def _looseness(verdict: Verdict) -> tuple[bool, float]:
    return verdict.status != "violated", -(verdict.used or 0)


def _applicable(result: ScoredGame) -> list[Verdict]:
    return [verdict for verdict in result.guarantees if verdict.checked]


def _bounds_regret(result: ScoredGame, verdict: Verdict) -> bool:
    """Whether the measured side is the largest regret. It is not with a factor on L_n, averages or an uneven prior."""
    trace = result.trace
    measured, bound = trace.guarantees[verdict.name]
    checked = ~np.isnan(bound)
    rounding = 1e-9 * _size([trace.loss, bound])
    largest = trace.regrets.max(axis=1, initial=-np.inf)
    return bool(result.regrets) and np.allclose(measured[checked], largest[checked], atol=rounding)


def _size(curves: Sequence[Array]) -> float:
    return float(np.fmax.reduce(np.abs(finite(np.concatenate(curves))), initial=0.0))


def _fit_both(plot: Plot, axes: Axes, regrets: float, bounds: float) -> None:
    """A loose bound would flatten the regret."""
    if 0 < 8 * regrets < bounds < 1e9 * regrets:
        linear = 10.0 ** math.floor(math.log10(regrets))
        axes.set_yscale("symlog", linthresh=linear, linscale=1)
        axes.yaxis.set_major_formatter(lambda value, _: f"{value:g}".replace("-", "−"))
        axes.autoscale_view()
        plot.note(f"The scale is linear within ±{linear:g}, and logarithmic beyond.")


def _each_expert(axes: Axes, result: ScoredGame) -> Artist:
    """The lines of poor experts leave by the bottom, so that they do not set the scale."""
    trace, (low, high) = result.trace, axes.get_ylim()
    closest = np.argsort(-trace.regrets[-1])[:_MOST_EXPERTS]
    regrets = np.vstack([np.zeros(len(closest)), finite(trace.regrets[:, closest])])
    lines = [np.column_stack([np.append(0, trace.rounds), column]) for column in regrets.T]
    floor = np.fmin.reduce(regrets, axis=None)
    axes.set_ylim(min(low, max(floor, low - (high - low) / 2 if axes.get_yscale() == "linear" else 2 * low)), high)
    return axes.add_collection(LineCollection(lines, colors=FAINT, linewidths=0.7), autolim=False)


def _mark_violation(plot: Plot, axes: Axes, verdict: Verdict) -> None:
    if verdict.round is not None:
        axes.axvline(verdict.round, color=_ALARM, linewidth=1, linestyle=":")
        plot.note("A red dotted line marks the round at which a bound broke.")
