"""The experts' columns as advice."""

from collections.abc import Mapping, Sequence

import numpy as np

from gamesim import Array, Classes, Game, InputError, Simplex
from gamesim_plugins.sources.tables.frame import Frame
from gamesim_plugins.sources.tables.keys import TableKeys


def read_advice(frame: Frame, experts: Mapping[str, Sequence[str]], keys: TableKeys, game: Game) -> Array:
    """`experts` gives each expert's column, or its column for each class."""
    names = [name for columns in experts.values() for name in columns]
    vectors = len(names) > len(experts)
    if isinstance(game.prediction_space, Classes) and not vectors:
        if keys.classes:
            return frame.matrix([frame.classes(name, keys.classes, optional=True) for name in names])
        for name in names:
            frame.not_missing(name, map(str, range(game.prediction_space.count)))
    hint = "Correct it, list it in `missing` if it stands for no value, or leave the column out of `experts`."
    unit = 1 if isinstance(game.prediction_space, Classes) else keys.unit
    advice = frame.matrix([frame.numbers(name, hint, optional=True, unit=unit) for name in names])
    if not vectors:
        return advice
    least = 1 if keys.advice == "odds" else 0
    if (impossible := advice < least).any():
        row, column = np.argwhere(impossible)[0]
        reason = f"is below {least}. Correct it, or list it in `missing` if it stands for no value."
        frame.refuse(row, names[column], reason)
    advice = (1 / advice if keys.advice == "odds" else advice).reshape(len(frame), len(experts), -1)
    return _for_game(_probabilities(frame, advice, list(experts), keys.advice != "predictions"), game)


def _probabilities(frame: Frame, weights: Array, experts: Sequence[str], normalise: bool) -> Array:
    totals = weights.sum(axis=-1, keepdims=True)
    wrong = totals == 0 if normalise else ~(Simplex(weights.shape[-1]).contains(weights)[..., None] | np.isnan(totals))
    if wrong.any():
        row, expert, _ = np.argwhere(wrong)[0]
        raise InputError(
            f"{frame.place(row)}: the probabilities of {experts[expert]!r} sum to {totals[row, expert, 0]:.9g}, not 1. "
            "Correct them, or set `advice: weights` if they were rounded or `advice: odds` for decimal odds."
        )
    # One missing class leaves no forecast, so the expert sleeps.
    return weights / totals if normalise else np.where(np.isnan(totals), np.nan, weights)


def _for_game(probabilities: Array, game: Game) -> Array:
    space, count = game.prediction_space, probabilities.shape[-1]
    if space.shape:
        return probabilities
    if count != 2 or not space.bounded:
        raise InputError(f"these experts give {count} probabilities each. Use `game: brier` or `game: log`.")
    second = probabilities[..., 1]
    return np.where(np.isnan(second), np.nan, space.from_probability(second))
