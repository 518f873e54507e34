"""The games and the random moves that checks are played with."""

import inspect
import math
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import numpy as np

from gamesim import Array, Classes, Game, InputError, Plugin, Registry, Simplex, finite_part
from gamesim.contracts.spaces import PredictionSpace
from gamesim.loop import bounds
from gamesim.scenario.keys import as_mapping, plain
from gamesim.text import brief

PluginT = TypeVar("PluginT", bound=Plugin)


def examples_of(plugin: type[PluginT], registry: Registry) -> list[PluginT]:
    """The plugin with each of its `examples`."""
    try:
        file = inspect.getfile(plugin)
    except (TypeError, OSError):  # it comes from --plugin, whose origin is the file, or from a notebook
        file = registry.origins[plugin]
    return [plugin.parse(example, registry, Path(file).parent) for example in plugin.examples or [{}]]


def games_for(plugin: Plugin, registry: Registry) -> list[Game]:
    """The built-in games, and those that come with the plugin. Another package's broken game is not its fault."""
    origins = {"gamesim", registry.origins.get(type(plugin))}
    games = []
    for kind in registry.plugins("game").values():
        if registry.origins[kind] in origins:
            with suppress(InputError):
                games += [form for game in examples_of(kind, registry) for form in forms_of(game)]
    return sorted(games, key=lambda game: (not game.mixable_rate(), bool(game.prediction_space.shape)))


def forms_of(game: Game) -> list[Game]:
    """A game, and the same with three classes or without bounds, where it can be had."""
    game = bounds.fixed(game)
    forms = [game, game.with_classes(3), *moved(game, -math.inf, math.inf)]
    return [form for position, form in enumerate(forms) if form not in forms[:position]]


def moved(game: Game, low: float, high: float) -> list[Game]:
    """The game on another interval, if it has `low` and `high` and takes these."""
    try:
        return [changed(game, low=low, high=high)]
    except InputError:
        return []


def changed(plugin: PluginT, **parameters: object) -> PluginT:
    return plugin.parse({key: value for key, value in as_mapping(plugin).items() if key != "type"} | parameters)


def draw(space: PredictionSpace, shape: tuple[int, ...], rng: np.random.Generator, extreme: float = 0.0) -> Array:
    """Random points. About the share `extreme` of them are ends of an interval, or vectors that are sure of a class."""
    if isinstance(space, Classes):
        return rng.integers(space.count, size=shape).astype(np.float64)
    at_end = rng.random(shape) < extreme
    if isinstance(space, Simplex):
        sure = np.eye(space.count)[rng.integers(space.count, size=shape)]
        return np.where(at_end[..., None], sure, rng.dirichlet(np.ones(space.count), size=shape))
    shares = rng.uniform(0.02, 0.98, size=shape)
    return finite_part(space).from_probability(np.where(at_end & space.bounded, shares.round(), shares))


def title_of(plugin: Plugin) -> str:
    """Its name, with the parameters that were set."""
    return brief(plain(as_mapping(plugin)))
