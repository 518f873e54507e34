"""The largest regret that Reality can force on a deterministic forecaster, by playing every move in every position.

A position is the learner's state with how far each expert is behind the leader. Of the games that reach one position,
only that with the largest regret is played on.
"""

import itertools
import json
from typing import Any, NamedTuple, NoReturn

import numpy as np

from gamesim.arrays import Array
from gamesim.compiled.learner import CompiledLearner
from gamesim.compiled.state import fields_of
from gamesim.contracts.forecaster import Forecaster
from gamesim.contracts.rounds import Rounds
from gamesim.contracts.setup import Setup
from gamesim.contracts.source import numbered
from gamesim.errors import InputError, blaming
from gamesim.live.snapshot import Loader, snapshot
from gamesim.loop import needs
from gamesim.loop.player import Player
from gamesim.registry import Registry
from gamesim.theory.short_game import ShortGame, require_small

ROUNDED_BITS = 8
"""Numbers in two states count as equal if they differ only in this many last bits, which is 6e-14 of their size."""


class _Position(NamedTuple):
    regret: float
    gaps: Array
    state: Any
    moves: tuple[Any, ...]
    """The moves before the last pack in this same form, and then that pack's choices of advice and of outcomes."""


class _SetupWithoutChance(Setup):
    @property
    def rng(self) -> NoReturn:
        raise InputError("this forecaster uses `setup.rng`. Only a deterministic one has an exact worst case.")


def worst_game(short: ShortGame, forecaster: Forecaster, registry: Registry | None) -> tuple[float, Rounds]:
    """The largest regret after the last round, and a game that has it."""
    setup = _SetupWithoutChance(short.game, numbered("expert", short.experts), largest_pack=short.pack)
    needs.check_setup(forecaster, setup, registry)
    player = Player(forecaster, setup)
    player.pending.make_room(short.pack)
    learner = player.learner
    states = _CompiledStates(learner, short.pack) if type(learner) is CompiledLearner else _States(forecaster, player)
    positions, work = [_Position(0.0, np.zeros(short.experts), states.save()[1], ())], 0
    for left in reversed(range(short.rounds // short.pack)):
        player.pending.start = short.rounds - (left + 1) * short.pack
        work += len(positions) * short.moves
        require_small(work + left * short.moves, states.most_moves, what := "moves to find the worst case")
        reached: dict[bytes, _Position] = {}
        for position in positions:
            for key, child in _children(short, player, states, position, last=not left):
                if key not in reached or child.regret > reached[key].regret:
                    reached[key] = child
            require_small(work + left * len(reached) * short.moves, states.most_moves, what)
        positions = list(reached.values())
    worst = max(positions, key=lambda position: position.regret)
    moves, choices = worst.moves, []
    while moves:
        moves, *choice = moves
        choices.append(choice)
    said, happened = np.array(choices[::-1]).T
    outcomes = short.outcomes[happened].ravel()
    return worst.regret, Rounds(outcomes, np.concatenate(short.advice[said]), np.empty((len(outcomes), 0)))


def _children(
    short: ShortGame, player: Player, states: "_States | _CompiledStates", position: _Position, last: bool
) -> list[tuple[bytes, _Position]]:
    """The position after each move that leaves some expert a finite loss, with a key that equal positions share."""
    pending, size = player.pending, short.pack
    gaps, rise = short.after(position.gaps)
    predictions, saved = np.zeros_like(short.advice[:, :, 0]), {}
    for move in itertools.product(*map(range, rise.shape)):
        if rise[move] < np.inf:
            states.load(position.state)
            pending.used, pending.advice[:size], pending.outcomes[:size] = 0, short.advice[move[0]], np.nan
            player.predict(size)
            predictions[move[0]], pending.outcomes[:size] = pending.predictions[:size], short.outcomes[move[1]]
            if size > 1:
                player.deliver(np.arange(size))
            else:
                player.observe(0)
            saved[move] = (b"", None) if last else states.save()
    regrets, rounded = position.regret + short.losses(predictions) - rise, short.rounded(gaps)
    return [
        (rounded[move].tobytes() + key, _Position(regrets.item(move), gaps[move], state, (position.moves, *move)))
        for move, (key, state) in saved.items()
    ]


def _key(numbers: Array) -> bytes:
    """Each number is rounded for its own size, since a tiny weight can grow large again."""
    return ((numbers + 0.0).view(np.int64) + (1 << ROUNDED_BITS - 1) >> ROUNDED_BITS).tobytes()


class _States:
    """Saves any learner's state as `Live` does, and loads it into a fresh learner."""

    most_moves = 300_000

    def __init__(self, forecaster: Forecaster, player: Player) -> None:
        self._forecaster, self._player = forecaster, player

    def save(self) -> tuple[bytes, Any]:
        player, numbers = self._player, list[str]()
        with blaming(player.title, "to give its state"):
            player.learner.make_canonical()
            state = snapshot(player.learner, player.setup.experts)
        outline = json.loads(json.dumps(state), parse_float=numbers.append)
        return repr(outline).encode() + _key(np.array(numbers, dtype=np.float64)), state

    def load(self, state: Any) -> None:
        player = self._player
        with blaming(player.title, "to take up an earlier state"):
            player.learner = self._forecaster.start(player.setup)
            Loader().load(player.learner, state, player.setup.experts, "state")


class _CompiledStates:
    """The same for a compiled learner, whose declared fields can simply be copied."""

    most_moves = 2_000_000

    def __init__(self, learner: CompiledLearner, pack: int) -> None:
        learner.make_copies(pack if learner.router else 1)
        self._learner, self._states = learner, [learner.state(copy) for copy in range(learner.copies)]
        self._fields = [field.reshape(-1) for field in fields_of(tuple(self._states)) if field.ndim]
        self._fields.append(learner.fallback)
        ends = np.cumsum([0, *map(len, self._fields)]).tolist()
        self._parts = list(itertools.starmap(slice, itertools.pairwise(ends)))

    def save(self) -> tuple[bytes, Any]:
        if self._learner.copies > len(self._states):
            raise InputError("this forecaster has more copies than a pack has rounds, which the search cannot follow.")
        if hasattr(self._states[0], "make_canonical"):
            for state in self._states:
                state.make_canonical()
        numbers, router = np.concatenate(self._fields), self._learner.router and snapshot(self._learner.router, ())
        return repr(router).encode() + _key(numbers), (numbers, router)

    def load(self, state: Any) -> None:
        numbers, router = state
        for field, part in zip(self._fields, self._parts, strict=True):
            field[:] = numbers[part]
        if router:
            Loader().load(self._learner.router, router, (), "router")
