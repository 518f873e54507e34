"""Plots of the rounds themselves: who gained on whom, and how the rounds came in packs."""

from collections.abc import Sequence

import numpy as np

from gamesim.arrays import Array, IntArray
from gamesim.errors import InputError
from gamesim.plots.figure import GREY, MOST_PANELS, Plot, colour, coloured_lines, own_style
from gamesim.plots.labels import describe, result_labels
from gamesim.scored_game import ScoredGame

_SAMPLES = 600
_MOST_BARS = 120


def sample_rounds(rounds: int) -> IntArray:
    """Evenly spread counts of rounds, from 0 to all of them."""
    return np.unique(np.linspace(0, rounds, _SAMPLES + 1).round().astype(np.int64))


@own_style()
def differences(panels: Sequence[Sequence[ScoredGame]]) -> Plot:
    """Each panel has the same forecasters, and the first of them is the baseline."""
    if len(panels[0]) < 2:
        raise InputError("a difference needs two results. Give another, as in `result.plot_differences(other)`.")
    names = result_labels(panels[0])
    plot = Plot("Differences in loss", f"Cumulative loss minus that of {names[0]}. Below zero is better.")
    titles = describe([panel[0].settings for panel in panels])
    for axes, (baseline, *others) in zip(plot.panels(titles, sharey=True), panels, strict=True):
        if any(other.rounds != baseline.rounds for other in others):
            raise InputError("these games have different numbers of rounds, so their losses cannot be compared.")
        rounds = sample_rounds(baseline.rounds)
        origin = _loss_after(baseline, rounds)
        axes.axhline(0, color=colour(0), linewidth=1)
        for number, other in enumerate(others, 1):
            loss = _loss_after(other, rounds)
            plot.curve(axes, rounds, loss - origin, colour(number))
            if (np.isinf(loss) & np.isinf(origin)).any():
                plot.note("A line ends where both losses are infinite.")
            if not np.array_equal(other.transcript.outcomes, baseline.transcript.outcomes, equal_nan=True):
                plot.note("The forecasters did not meet the same outcomes.")
        plot.span_rounds(axes, baseline.rounds)
    return plot.labelled("round", "difference in loss", coloured_lines(names))


@own_style()
def packs(results: Sequence[ScoredGame]) -> Plot:
    """One panel for each distinct sequence of packs."""
    distinct = list({result.transcript.sizes.tobytes(): result for result in reversed(results)}.values())[::-1]
    distinct = distinct[:MOST_PANELS]
    in_order = max(result.packs for result in distinct) <= _MOST_BARS
    plot = Plot("Pack sizes", "The rounds in each pack." if in_order else "How many packs there are of each size.")
    titles = describe([result.settings for result in distinct])
    if len(set(titles)) < len(titles):
        titles = result_labels(distinct)
    for axes, result in zip(plot.panels(titles, height=2.0, sharex=True), distinct, strict=True):
        sizes = result.transcript.sizes
        if in_order:
            axes.bar(np.arange(1, len(sizes) + 1), sizes, color=GREY)
        else:
            width = int(sizes.max() - sizes.min()) // _MOST_BARS + 1
            counts = np.bincount((sizes - sizes.min()) // width)
            axes.bar(sizes.min() + width * np.arange(len(counts)) + (width - 1) / 2, counts, 0.8 * width, color=GREY)
        plot.tick(axes.yaxis)
        plot.tick(axes.xaxis)
    return plot.labelled("pack", "rounds", {}) if in_order else plot.labelled("rounds in a pack", "packs", {})


def _loss_after(result: ScoredGame, rounds: IntArray) -> Array:
    return np.append(0.0, np.cumsum(result.transcript.losses))[rounds]
