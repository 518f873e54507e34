"""Refuses a game that a forecaster cannot play, and names the forecasters that can."""

from collections.abc import Callable

import numpy as np

from gamesim.arrays import Array
from gamesim.contracts.forecaster import Forecaster, Needs
from gamesim.contracts.setup import Setup
from gamesim.contracts.spaces import Classes
from gamesim.errors import InputError
from gamesim.loop import bounds
from gamesim.registry import Registry

MOST_EXPERTS = 20_000
"""A round of the slowest learner then takes about a second, and Ctrl-C is seen only between rounds."""


def check_setup(forecaster: Forecaster, setup: Setup, registry: Registry | None) -> None:
    """Refuse what shows before the first round."""
    needs, game, label = forecaster.requirements(), setup.game, repr(forecaster.label)
    if len(setup.experts) > MOST_EXPERTS:
        raise InputError(f"there are {len(setup.experts):,} experts, and the limit is {MOST_EXPERTS:,}.")
    if Needs.EXPERTS in needs and not setup.experts:
        raise InputError(f"{label} combines experts' advice, and this game has none. Add `experts`.")
    if Needs.OBJECTS in needs and not setup.attributes:
        raise InputError(f"{label} learns from objects, and this game has none. Add `objects`.")
    if Needs.MIXTURES in needs and isinstance(game.prediction_space, Classes):
        cause = f"{label} averages predictions, and those of the game {game.type!r} are labels."
        raise InputError(cause + _those_without(Needs.MIXTURES, needs, registry))
    if Needs.NUMBERS in needs and game.prediction_space.shape:
        cause = f"{label} predicts numbers, and the game {game.type!r} takes probabilities for each class."
        raise InputError(cause + _those_without(Needs.NUMBERS, needs, registry))
    if bounds.needed_by([forecaster]) and not (game.prediction_space.bounded and game.outcome_space.bounded):
        cause = f"{label} needs a bounded game. {bounds.HOW_TO_SET}."
        raise InputError(cause + _those_without(Needs.BOUNDS | Needs.BINARY, needs, registry))
    if Needs.BINARY in needs and len(game.extreme_outcomes()) > 2:
        raise InputError(f"{label} forecasts binary outcomes, and this game's are {game.outcome_space}.")
    check_pack(forecaster, setup.largest_pack or 0)


def check_pack(forecaster: Forecaster, size: int) -> None:
    limit = forecaster.pack_limit()
    if limit is not None and size > limit:
        raise InputError(f"{forecaster.label!r} takes packs of up to {limit} rounds, and the largest here has {size}.")


def check_awake(forecaster: Forecaster, setup: Setup, advice: Array, place: Callable[[int], str]) -> None:
    """For a forecaster that needs `ALL_AWAKE`. `place` finds a row of the advice."""
    if (missing := np.isnan(advice)).any():
        row, expert = np.argwhere(missing)[0][:2]
        found = f"{place(int(row))}: the advice of {setup.experts[expert]!r} is missing"
        others = _those_without(Needs.ALL_AWAKE, forecaster.requirements(), None)
        raise InputError(f"{found}, which {forecaster.label!r} cannot handle.{others}")


def check_binary(forecaster: Forecaster, setup: Setup, outcomes: Array, place: Callable[[int], str]) -> None:
    space = setup.game.outcome_space
    if (between := (outcomes > space.low) & (outcomes < space.high)).any():
        row, wanted = int(np.argmax(between)), f"binary outcomes, {space.low:g} or {space.high:g}"
        raise InputError(f"{place(row)}: the outcome is {outcomes[row]:g}, and {forecaster.label!r} needs {wanted}.")


def _those_without(need: Needs, needs: Needs, registry: Registry | None) -> str:
    plugins = (registry or Registry.installed()).plugins("forecaster").items()
    names = [
        name
        for name, plugin in plugins
        if issubclass(plugin, Forecaster) and not plugin.needs & need and not (plugin.needs ^ needs) & Needs.EXPERTS
    ]
    return f" These forecasters do not need that, alone or as a `base`: {', '.join(names)}." if names else ""
