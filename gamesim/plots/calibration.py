"""Whether probability forecasts can be taken at their word."""

from collections.abc import Sequence

import numpy as np

from gamesim.arrays import Array, IntArray
from gamesim.contracts.spaces import Classes, Simplex
from gamesim.errors import InputError
from gamesim.plots.figure import GREY, MOST_PANELS, Plot, colour, coloured_lines, own_style
from gamesim.plots.labels import result_labels
from gamesim.plots.rounds import sample_rounds
from gamesim.scored_game import ScoredGame

SKEPTIC_GUARANTEE = "calibration"
"""A guarantee of this name has a Skeptic of its own, who has gained half of the measured side minus the bound."""

_SIGMA = 0.1
_STEPS = 1000
"""Our Skeptic reads forecasts to three decimals, which makes its past a vector of fixed length."""
_Z = 1.96


def forecasts_probabilities(result: ScoredGame) -> bool:
    """Whether the predictions are vectors of probabilities, or numbers between the only two outcomes that occur."""
    space, outcomes = result.game.prediction_space, result.transcript.outcomes
    if isinstance(space, Classes) or result.unscored == result.rounds:
        return False
    ends = result.game.extreme_outcomes()[[0, -1]] if space.bounded else (0, 1)
    return isinstance(space, Simplex) or bool((np.isin(outcomes, ends) | np.isnan(outcomes)).all())


@own_style()
def reliability(results: Sequence[ScoredGame], rounds: tuple[int, int] | None = None) -> Plot:
    """`rounds` are the first and the last to take, counted from 1."""
    plot = Plot(
        "Reliability",
        "Forecasts in up to ten groups of about equal size, against how often the event happened, with 95% Wilson "
        "intervals. Calibrated forecasts lie on the diagonal.",
    )
    classes, rows = _classes(plot, results), slice(rounds[0] - 1, rounds[1]) if rounds else slice(None)
    names, class_names = result_labels(results), dict(enumerate(results[0].classes))
    if apart := len(classes) == 1 and len(results) <= MOST_PANELS:
        panels = [(name, classes[0], [number]) for number, name in enumerate(names)]
    else:
        panels = [(f"class {class_names.get(one, one)}", one, list(range(len(results)))) for one in classes]
    for axes, (_, one, numbers) in zip(plot.panels([title for title, *_ in panels], height=3.1), panels, strict=True):
        for number in numbers:
            forecast, frequency, ends = _groups(*(values[rows] for values in _event(results[number], one)))
            axes.vlines(forecast, *ends, color=colour(number), linewidth=0.9, alpha=0.45)
            axes.plot(forecast, frequency, "o-", color=colour(number), markersize=3.5, linewidth=1.1)
        limits = np.clip([*axes.get_xlim(), *axes.get_ylim()], 0, 1)
        span = (limits.min() - np.ptp(limits) / 40, limits.max() + np.ptp(limits) / 40)
        axes.plot(span, span, "--", color=GREY, linewidth=0.8, zorder=1)
        axes.set(xlim=span, ylim=span)
    if any(map(_has_skeptic, results)):
        plot.note("A calibration guarantee is about smooth groups: an adversary can still beat sharp ones like these.")
    return plot.labelled("forecast probability", "observed frequency", {} if apart else coloured_lines(names))


@own_style()
def skeptic(results: Sequence[ScoredGame]) -> Plot:
    plot = Plot(
        "Skeptic's capital",
        "Skeptic bets that a forecast errs as similar ones have erred before. Steady gains show miscalibration.",
    )
    classes, (axes,) = _classes(plot, results), plot.panels(height=2.6)
    for number, result in enumerate(results):
        if _has_skeptic(result):
            measured, bound = result.trace.guarantees[SKEPTIC_GUARANTEE]
            rounds, capital = np.append(0, result.trace.rounds), np.append(0.0, measured - bound) / 2
            plot.note("Where there is a calibration guarantee, the Skeptic is its own, and must never gain.")
        else:
            rounds = sample_rounds(result.rounds)
            capital = np.sum([skeptic_capital(*_event(result, one), rounds) for one in classes], axis=0)
            plot.note(
                f"Where there is no calibration guarantee, the Skeptic is K29's, with σ = {_SIGMA} and no objects."
            )
        plot.curve(axes, rounds, capital, colour(number))
    low, high = axes.get_ylim()
    axes.set_ylim(min(low, -0.5), max(high, 0.5))  # or rounding error would fill the panel
    plot.span_rounds(axes, max(result.rounds for result in results))
    return plot.labelled("round", "capital", coloured_lines(result_labels(results)))


def skeptic_capital(forecasts: Array, happened: Array, rounds: IntArray) -> Array:
    """Σ_n r_n Σ_{i<n} G(p_n, p_i) r_i after each of `rounds`, which start at 0, with r the forecast's error."""
    errors = np.nan_to_num(happened - forecasts)
    cells = np.repeat(np.arange(1, len(rounds)), np.diff(rounds)) * (_STEPS + 1) + np.rint(forecasts * _STEPS)
    by_cell = np.bincount(cells.astype(np.int64), errors, len(rounds) * (_STEPS + 1))
    totals = by_cell.reshape(len(rounds), -1).cumsum(axis=0)
    grid = np.linspace(0, 1, _STEPS + 1)
    kernel = np.exp(-(np.subtract.outer(grid, grid) ** 2) / (4 * _SIGMA**2))
    squares = np.append(0.0, np.cumsum(errors**2))[rounds]
    capital: Array = (((totals @ kernel) * totals).sum(axis=1) - squares) / 2
    return capital


def _has_skeptic(result: ScoredGame) -> bool:
    return any(one.name == SKEPTIC_GUARANTEE and one.checked for one in result.guarantees)


def _classes(plot: Plot, results: Sequence[ScoredGame]) -> list[int]:
    """The classes whose probabilities are plotted. Of two, one says it all."""
    if not all(map(forecasts_probabilities, results)):
        raise InputError("this plot is for forecasts of probabilities, and this game's predictions are not those.")
    if len(shapes := {result.game.prediction_space.shape or (2,) for result in results}) > 1:
        raise InputError("these games have different numbers of classes. Plot them one at a time.")
    if (count := shapes.pop()[0]) == 2:
        return [1]
    if count > MOST_PANELS:
        plot.note(f"These are the {MOST_PANELS} commonest of {count:,} classes.")
    outcomes = results[0].transcript.outcomes
    frequencies = np.bincount(outcomes[~np.isnan(outcomes)].astype(np.int64), minlength=count)
    return sorted(np.argsort(-frequencies, kind="stable")[:MOST_PANELS].tolist())


def _event(result: ScoredGame, one: int) -> tuple[Array, Array]:
    """For each round, the probability given to a class, and whether it came: 1, 0, or NaN where that is not known."""
    game, predictions, outcomes = result.game, result.predictions, result.transcript.outcomes
    if not game.prediction_space.bounded:
        return predictions.clip(0, 1), outcomes
    if predictions.ndim == 1:
        return game.prediction_space.to_probability(predictions).clip(0, 1), game.outcome_space.to_probability(outcomes)
    return predictions[:, one].clip(0, 1), np.where(np.isnan(outcomes), np.nan, outcomes == one)


def _groups(forecasts: Array, happened: Array) -> tuple[Array, Array, Array]:
    """The mean forecast of each group, its frequency, and the ends of that interval. Equal forecasts stay together."""
    known = ~np.isnan(happened)
    ranks = np.argsort(forecasts[known])
    forecasts, happened = forecasts[known][ranks], happened[known][ranks]
    count = min(10, -(-len(forecasts) // 30))
    edges = forecasts[len(forecasts) * np.arange(count) // max(count, 1)]
    starts = np.unique(np.searchsorted(forecasts, edges))
    sizes = np.diff(np.append(starts, len(forecasts)))
    forecast, frequency = (np.add.reduceat(values, starts) / sizes for values in (forecasts, happened))
    reach = _Z * np.sqrt(frequency * (1 - frequency) / sizes + (_Z / sizes) ** 2 / 4)
    return forecast, frequency, (frequency + _Z**2 / sizes / 2 + np.outer([-1, 1], reach)) / (1 + _Z**2 / sizes)
