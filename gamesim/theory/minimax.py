"""The exact value of a short game, beside a forecaster's exact worst case and its declared bound."""

import math
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from gamesim.contracts.forecaster import Forecaster
from gamesim.contracts.guarantee import Verdict
from gamesim.contracts.source import Data
from gamesim.contracts.spaces import Classes
from gamesim.errors import InputError, PluginError, blaming, under
from gamesim.loop import bounds
from gamesim.loop.arena import Arena
from gamesim.output.folder import OutputFolder
from gamesim.registry import Registry
from gamesim.scenario import yaml_text
from gamesim.text import json_text
from gamesim.theory.game_value import game_value
from gamesim.theory.mixability import require_bounded
from gamesim.theory.short_game import ShortGame
from gamesim.theory.worst_case import worst_game

_NAMES = {"": r"minimax\.json|worst-game\.yaml"}


@dataclass(frozen=True)
class Minimax:
    """Regrets against the best expert after the last round, for advice on a grid and outcomes at the two ends."""

    solved: ShortGame
    value: float
    """What the best forecaster can guarantee."""
    forecaster: str | None = None
    worst_case: float | None = None
    """What this forecaster can guarantee."""
    bound: float | None = None
    """The most that its guarantee `regret` or `tracking` allows in the worst game, if it has one that applies."""
    guarantees: list[Verdict] = field(default_factory=list)
    """Its verdicts in the worst game."""
    scenario: dict[str, Any] | None = field(default=None, repr=False)
    """The worst game, as plain data that `gamesim.run` takes."""

    def summary(self) -> dict[str, Any]:
        """What `gamesim minimax --json` prints."""
        found = {name: value for name, value in vars(self).items() if name != "solved"}
        return {"format": 1, **self.solved.spec(), **found, "guarantees": [one.summary() for one in self.guarantees]}


def minimax(
    game: object,
    rounds: int,
    *,
    experts: int = 2,
    grid: int = 2,
    pack: int = 1,
    forecaster: object = None,
    out: str | Path | None = None,
    registry: Registry | None = None,
) -> Minimax:
    """Solve a game in packs of `pack`, in which advice takes `grid` evenly spaced values and outcomes are the two ends.

    With a deterministic `forecaster`, also find the game in which its regret is largest. The folder `out` gets the
    figures as `minimax.json`, and that game as `worst-game.yaml`.
    """
    short = ShortGame.parse({"game": game, "rounds": rounds, "experts": experts, "grid": grid, "pack": pack}, registry)
    with under("forecaster"):
        parsed = None if forecaster is None else Forecaster.parse(forecaster, registry)
    with nullcontext() if out is None else OutputFolder(out, _NAMES) as output:
        with blaming(f"The game {short.game.type}", "in the search for its value"), np.errstate(all="ignore"):
            _refuse_what_has_no_value(short)
            short = short.model_copy(update={"game": bounds.fixed(short.game)})
            found = Minimax(short, game_value(short))
            if parsed:
                found = _with_worst_case(short, found.value, parsed, registry or Registry.installed())
        if output:
            for earlier in output.own_files():
                earlier.unlink()
            output.write("minimax.json", json_text(found.summary()) + "\n")
            if found.scenario:
                output.write("worst-game.yaml", yaml_text(found.scenario))
    return found


def _refuse_what_has_no_value(short: ShortGame) -> None:
    require_bounded(game := short.game)
    if len(game.extreme_outcomes()) > 2 or game.prediction_space.centre.size > 2:
        raise InputError("Reality chooses between two outcomes, and this game has more classes. Take 2.", ("game",))
    if isinstance(space := game.prediction_space, Classes) and (short.grid, space.count) != (2, 2):
        raise InputError("where predictions are labels, there must be 2 of them and a grid of 2.", ("grid",))
    if short.rounds % short.pack:
        raise InputError(f"{short.rounds} rounds do not make whole packs of {short.pack}.", ("rounds",))


def _with_worst_case(short: ShortGame, value: float, forecaster: Forecaster, registry: Registry) -> Minimax:
    regret, moves = worst_game(short, forecaster, registry)
    arena = Arena(Data(moves.outcomes, moves.advice), short.game, packs=short.pack, registry=registry)
    result = arena.play(forecaster, trace=True)
    replayed = result.loss - min(result.expert_losses.values())
    if not math.isclose(regret, replayed, rel_tol=1e-9, abs_tol=1e-9 * short.unit):
        raise PluginError(
            f"The forecaster {forecaster.label!r} had the regret {regret:.10g} in the search, and {replayed:.10g} when "
            "that game was played again. It must be deterministic and keep all its state in the learner's attributes, "
            "and any `make_canonical` must change no prediction."
        )
    sides = result.trace.guarantees.get("regret") or result.trace.guarantees.get("tracking")
    bound = float(replayed + sides[1][-1] - sides[0][-1]) if sides else math.nan
    recording = next(filter(None, (source.recording(moves) for source in registry.plugins("source").values())))
    scenario = {
        "description": f"The worst game for {forecaster.label} with advice on a grid of {short.grid}.",
        "game": short.game.spec(),
        "forecasters": [forecaster.spec()],
        "packs": short.pack,
        "reality": recording.spec(),
    }
    declared = None if math.isnan(bound) else bound
    return Minimax(short, value, forecaster.label, replayed, declared, result.guarantees, scenario)
