"""The experts' weights against time."""

from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.patches import Patch

from gamesim.arrays import Array
from gamesim.errors import InputError
from gamesim.plots.figure import FAINT, MOST_PANELS, Plot, finite, own_style
from gamesim.plots.labels import result_labels
from gamesim.scored_game import ScoredGame
from gamesim.text import counted

_SHADES = (
    *("#5778a4", "#e49444", "#85b6b2", "#d1615d", "#6a9f58", "#e7ca60"),
    *("#a87c9f", "#f1a2a9", "#967662", "#a9c5e8", "#3f5f5c", "#b5cf8b"),
)
"""Softer than the forecasters' colours, and not to be taken for them."""


@own_style()
def weights(results: Sequence[ScoredGame]) -> Plot:
    if not (results := [result for result in results if result.weights][:MOST_PANELS]):
        raise InputError("there are no weights to plot: the forecaster does not weigh experts.")
    plot = Plot("Weights", "The weight that each expert would get in the next pack.")
    histories = [finite(result.trace.weights) for result in results if result.trace.weights is not None]
    named = _heaviest(results, [np.nan_to_num(np.abs(history)) for history in histories])
    legend: dict[str, Artist] = {expert: Patch(color=shade) for expert, shade in zip(named, _SHADES, strict=False)}
    for axes, result, history in zip(plot.panels(result_labels(results), height=2.7), results, histories, strict=True):
        experts, rounds = list(result.regrets), result.trace.rounds
        if len(rounds) == 1:
            rounds, history = np.append(0, rounds), np.repeat(history, 2, axis=0)
        shown = [experts.index(expert) for expert in named if expert in experts]
        colours = [_SHADES[named.index(experts[column])] for column in shown]
        others = np.delete(history, shown, axis=1)
        if (history >= 0).all() and np.allclose(history.sum(axis=1), 1):
            axes.stackplot(rounds, *history[:, shown].T, others.sum(axis=1), colors=[*colours, FAINT], linewidth=0)
            axes.set_ylim(0, 1)
        else:  # weights of either sign cannot be stacked
            if others.size:
                axes.fill_between(rounds, others.min(axis=1), others.max(axis=1), color=FAINT, linewidth=0)
            for column, own in zip(shown, colours, strict=True):
                axes.plot(rounds, history[:, column], color=own)
        plot.span_rounds(axes, result.rounds, first=rounds[0] if rounds[0] > result.rounds / 100 else 0)
    if unnamed := len({expert for result in results for expert in result.regrets}) - len(named):
        legend[counted(unnamed, "other expert")] = Patch(color=FAINT)
    return plot.labelled("round", "weight", legend)


def _heaviest(results: Sequence[ScoredGame], histories: Sequence[Array]) -> list[str]:
    """The experts who get a colour, in their own order. One who led for a short while counts too."""
    scores: dict[str, float] = {}
    for result, history in zip(results, histories, strict=True):
        for expert, score in zip(result.regrets, history.mean(axis=0) + history.max(axis=0), strict=True):
            scores[expert] = scores.get(expert, 0.0) + score
    chosen = sorted(scores, key=scores.__getitem__, reverse=True)[: len(_SHADES)]
    least = scores[chosen[0]] / 20 if len(scores) > len(chosen) else 0
    return [expert for expert in scores if expert in chosen and scores[expert] >= least]
