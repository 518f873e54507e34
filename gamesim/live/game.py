"""`gamesim.Live`."""

import itertools
from collections import OrderedDict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gamesim.arrays import Array
from gamesim.contracts.forecaster import Forecaster
from gamesim.contracts.game import Game
from gamesim.contracts.guarantee import Verdict
from gamesim.contracts.setup import Setup
from gamesim.contracts.source import numbered
from gamesim.errors import GamesimError, InputError, under
from gamesim.live import format_1, players, saved
from gamesim.live.keys import Key, KeyHistory, read_keys, waiting_keys
from gamesim.live.reader import Reader
from gamesim.live.score import RunningScore
from gamesim.live.snapshot import Loader
from gamesim.loop import bounds, needs
from gamesim.loop.claims import Claim, ClaimSpec, cited, claimed, read_claims
from gamesim.loop.player import Player, expert_players, with_experts
from gamesim.loop.scorer import Scorer
from gamesim.loop.seeds import FORECASTER, checked_seed
from gamesim.playing import Spec, is_spec
from gamesim.registry import Extras, Registry


class Live:
    """A forecaster in production. It makes the same predictions as `gamesim.play` does on the same rounds.

    Name every expert who will ever take part: one who has yet to join, or has left, is simply given no advice.
    `experts` and `attributes` (the columns of objects) are lists of names, or how many there are. An entry of
    `experts` that is a mapping or a plugin is a forecaster, whose predictions join the advice.

    A call whose input is refused changes nothing. After one that fails half way, as on Ctrl-C, every call is refused.
    One thread at a time may use a `Live`.
    """

    _reader: Reader
    _score: RunningScore

    def __init__(
        self,
        forecaster: Spec,
        game: Spec = "square",
        experts: Iterable[Spec] | int = (),
        *,
        attributes: Iterable[str] | int = (),
        seed: int = 0,
        claims: Sequence[ClaimSpec] = (),
        plugins: Extras = (),
    ) -> None:
        registry = Registry.including(plugins)
        self.forecaster = Forecaster.parse(forecaster, registry)
        with under("experts"):
            self._own_experts, self._expert_forecasters = _experts(experts, registry)
        with under("attributes"):
            self.attributes = _names(attributes, "attribute")
        self.seed = checked_seed(seed)
        self.clipped = 0
        """How many values of advice were moved into the game's interval."""
        self._waiting: OrderedDict[Key, int] = OrderedDict()
        """The number, from 0, of each round that waits for its outcome, oldest first."""
        self._history = KeyHistory()
        self._classes: list[str] = []
        self._files: dict[str, str] = {}
        with under("claims"):
            self._claims = read_claims(claims, registry)
        with under("game"):
            self._given_game = game = Game.parse(game, registry)
        bounded = bounds.needed_by([self.forecaster, *self._expert_forecasters, *cited(self._claims)])
        self._begin(game if bounded else bounds.opened(game))

    def predict(self, advice: Any = None, objects: Any = None, *, key: Any = None, size: int | None = None) -> Any:
        """Predict one round, or a pack, which then waits for its outcomes.

        One round's `advice` is a list in the order of `experts`, or a mapping or Series by name. A pack is a list of
        lists, a mapping of columns, or a data frame. An expert who is left out, None or NaN is asleep. `objects` take
        the same forms; with neither, `size` asks for a pack. `key` names the round for `observe`, or is a list that
        names each round of a pack. The default is a frame's index, or else the round's number, from 1.
        """
        rounds, waiting, count, single = self._usable().pending, self._waiting, 1, True
        if rounds.used == rounds.room:
            self._make_room(1)
        plain = objects is None and size is None and self._reader.write_plain_round(advice, rounds.advice, rounds.used)
        played, named = rounds.start + rounds.used, None
        if not plain:
            read = self._reader.announcement(advice, objects, size, played, self._classes)
            count, single = len(read.advice), read.single
            named = self._history.new_keys(key, read.labels, count, waiting)
        elif key is not None:
            named = self._history.new_keys(key, None, 1, waiting)
        keys = named or range(played + 1, played + count + 1)
        if waiting and (taken := [name for name in keys if name in waiting]):
            raise InputError(f"the round {taken[0]!r} is already waiting for its outcome.", ("key",))
        if not plain:
            if read.game is not self.game:
                self._given_game = read.game
                self._begin(read.game)
            if not count:
                return np.empty((0, *self.game.prediction_space.shape))
            self._make_room(count)
            rounds = self._player.pending
            rounds.write(read.advice, read.objects)

        self._half_updated, first = True, rounds.used
        self._player.predict(count)
        self._score.packs += count, len(waiting)
        for name in keys:
            waiting[name] = played
            played += 1
        if named:
            self._history.add(named, played)
        if not plain:
            self._classes, self.clipped = read.classes, self.clipped + read.clipped
            self._history.add_unkept(0 if named else read.row_numbers)
        self._half_updated = False
        return _copied(rounds.predictions, first) if single else rounds.predictions[first : first + count].copy()

    def preview(self, advice: Any = None, objects: Any = None, *, size: int | None = None) -> Any:
        """What `predict` would say, without changing any state."""
        read = self._reader.announcement(advice, objects, size, self.rounds, self._classes)
        twin = self._start(read.game)
        if self.rounds:
            players.load_learners(twin, players.saved(self._usable(), self.rounds), Loader())
        twin.pending.write(read.advice, read.objects)
        if len(read.advice):
            twin.predict(len(read.advice))
        return _copied(twin.pending.predictions, 0) if read.single else twin.pending.predictions[: len(read.advice)]

    def observe(self, outcomes: Any, *, key: Any = None) -> None:
        """Give the outcome of one round, or a list of them: for the oldest rounds that wait, or for those of `key`.

        The labels of a mapping or a Series are keys.
        """
        player, waiting = self._usable(), self._waiting
        name: Any = next(iter(waiting), None) if key is None else key
        if not (type(name) in (int, str) and name in waiting and self._reader.is_plain_outcome(outcomes)):
            self._settle(*self._reader.outcomes(outcomes, key, self._history, waiting))
            return
        self._half_updated = True
        row = waiting.pop(name) - player.pending.start
        player.pending.outcomes[row] = outcomes
        player.observe(row)
        self._half_updated = False

    def discard(self, key: Any) -> None:
        """Stop waiting for a round, or a list of them. It is never scored or learned from."""
        keys = read_keys(key)
        self._settle(waiting_keys(keys, len(keys), self._waiting), np.full(len(keys), np.nan))

    @property
    def rounds(self) -> int:
        """How many rounds have been predicted."""
        return self._player.pending.rounds

    @property
    def pending(self) -> dict[Key, Any]:
        """The prediction of each round that waits for its outcome, oldest first."""
        rounds = self._usable().pending
        return {key: _copied(rounds.predictions, number - rounds.start) for key, number in self._waiting.items()}

    @property
    def weights(self) -> dict[str, float] | None:
        """The weight that each expert would get now if all were awake, where the learner has weights."""
        weights = self._usable().weights()
        return None if weights is None else dict(zip(self.experts, weights.tolist(), strict=True))

    @property
    def loss(self) -> float:
        return self._scorer().loss

    @property
    def expert_losses(self) -> dict[str, float]:
        """Each expert's loss over the rounds in which it was awake."""
        return dict(zip(self.experts, self._scorer().expert_losses.tolist(), strict=True))

    @property
    def guarantees(self) -> list[Verdict]:
        return self._scorer().verdicts()

    def save(self, path: str | Path) -> None:
        """Write the whole game as JSON. The file is replaced in one step, or not at all.

        A file that has changed since this object loaded or saved it is refused, as is one that is not a saved game.
        A longer game that this object never loaded is kept, as `NAME.earlier-1`.
        """
        content = self._content()
        self._loaded(content, *self._plugins())  # never replace a file with one that cannot be loaded
        saved.write(path, content, self._files)

    @classmethod
    def load(cls, path: str | Path, plugins: Extras = ()) -> "Live":
        """Carry on a saved game. `plugins` are the files or classes of any plugins that are not installed."""
        content, files = saved.read(path)
        registry = Registry.including(plugins)
        try:
            plugins_in_play = (
                Forecaster.parse(content["forecaster"], registry),
                Game.parse(content["game"], registry),
                [Forecaster.parse(spec, registry) for spec in content["expert_forecasters"]],
                read_claims(content["claims"], registry),
            )
            trial = cls._loaded(content, *plugins_in_play)
            players.try_notes(trial._player, np.array([*trial._waiting.values()], dtype=np.int64))
        except GamesimError:
            raise
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            raise InputError(
                f"{path} does not hold a game that can go on: {error!r}. Restore it from a copy."
            ) from None
        live = cls._loaded(content, *plugins_in_play)
        live._files = files
        return live

    def __reduce__(self) -> tuple[Any, ...]:
        # The tables of rounds and the learner's state are views of larger arrays, which a plain copy would part.
        return self._loaded, (self._content(), *self._plugins()), {"_files": self._files.copy()}

    def __repr__(self) -> str:
        return f"<Live {self.forecaster.label}: {self.rounds} rounds predicted, {len(self._waiting)} waiting>"

    def _start(self, game: Game) -> Player:
        own_setup = Setup(game, self._own_experts, self.attributes, seed=(self.seed, FORECASTER))
        setup = with_experts(own_setup, self._expert_forecasters)
        for number, expert in enumerate(self._expert_forecasters):
            with under("experts", number):
                needs.check_setup(expert, own_setup, None)
        needs.check_setup(self.forecaster, setup, None)
        return Player(self.forecaster, setup, expert_players(self._expert_forecasters, own_setup, self.seed))

    def _begin(self, game: Game) -> None:
        self._player = player = self._start(game)
        self.game, self.experts, self._half_updated = game, player.setup.experts, False
        self._score = RunningScore(
            player, [*player.guarantees(self._given_game), *claimed(self._claims, self.forecaster, player.setup)]
        )
        own_setup = replace(player.setup, experts=self._own_experts)
        self._reader = Reader([self.forecaster, *self._expert_forecasters], own_setup)

    def _usable(self) -> Player:
        if self._half_updated:
            raise GamesimError("an earlier call failed half way, so this game cannot go on. Load the last saved one.")
        return self._player

    def _make_room(self, count: int) -> None:
        rounds = self._player.pending
        if rounds.used + count > rounds.room:
            self._score_settled(count)

    def _score_settled(self, room: int = 0) -> None:
        rounds, self._half_updated = self._usable().pending, True
        self._score.catch_up(next(iter(self._waiting.values()), rounds.rounds))
        rounds.make_room(room)
        self._half_updated = False

    def _scorer(self) -> Scorer:
        self._score_settled()
        return self._score.now()

    def _settle(self, keys: list[Key], outcomes: Array) -> None:
        rounds, self._half_updated = self._usable().pending, True
        rows = np.array([self._waiting.pop(key) for key in keys], dtype=np.int64) - rounds.start
        rounds.outcomes[rows] = outcomes
        self._player.deliver(rows)
        self._history.discard(key for key, outcome in zip(keys, outcomes, strict=True) if np.isnan(outcome))
        self._half_updated = False

    def _plugins(self) -> tuple[Forecaster, Game, list[Forecaster], Sequence[Claim]]:
        return self.forecaster, self._given_game, self._expert_forecasters, self._claims

    def _content(self) -> dict[str, Any]:
        self._score_settled()
        return {
            "forecaster": self.forecaster.spec(),
            "game": self._given_game.spec(),
            "experts": self._own_experts,
            "expert_forecasters": [expert.spec() for expert in self._expert_forecasters],
            "attributes": self.attributes,
            "seed": self.seed,
            "claims": [claim.spec() for claim in self._claims],
            "clipped": self.clipped,
            "rounds": self.rounds,
            "keys": self._history.saved(),
            "classes": self._classes,
            "waiting": [[key, number] for key, number in self._waiting.items()],
            "score": self._score.saved(),
            "player": players.saved(self._player, self._player.pending.needed_from),
        }

    @classmethod
    def _loaded(
        cls,
        content: dict[str, Any],
        forecaster: Forecaster,
        game: Game,
        experts: list[Forecaster],
        claims: Sequence[Claim],
    ) -> "Live":
        settings = {key: content[key] for key in ("attributes", "seed")}
        live = cls(forecaster, game, [*map(str, content["experts"]), *experts], claims=claims, **settings)
        live.clipped, live._classes = int(content["clipped"]), list(map(str, content["classes"]))
        live._history = KeyHistory.loaded(content["keys"])
        loader = format_1.Loader() if content.get("migrated") else Loader()
        scored = live._score.load(content["score"], loader)
        players.load_learners(live._player, content["player"], loader)
        players.load_rounds(live._player, content["player"], scored, sum(live._score.packs[::2]))
        live._waiting.update((read_keys(key)[0], int(number)) for key, number in content["waiting"])
        numbers = [scored - 1, *live._waiting.values(), live.rounds]
        if any(earlier >= later for earlier, later in itertools.pairwise(numbers)):
            raise ValueError("the waiting rounds are not rounds of its table")
        return live


def _experts(given: Iterable[Spec] | int, registry: Registry) -> tuple[tuple[str, ...], list[Forecaster]]:
    """The names, and the forecasters. Text is always a name."""
    if isinstance(given, str) or not isinstance(given, Iterable):
        return _names(given, "expert"), []
    names, forecasters = [], []
    for expert in given:
        if is_spec(expert) and not isinstance(expert, str):
            forecasters.append(Forecaster.parse(expert, registry))
        else:
            names.append(str(expert))
    return _names(names, "expert"), forecasters


def _names(given: Iterable[str] | int, stem: str) -> tuple[str, ...]:
    if isinstance(given, int | np.integer):
        return numbered(stem, int(given))
    names = tuple(map(str, given)) if isinstance(given, Iterable) and not isinstance(given, str) else None
    if names is None or len(set(names)) < len(names):
        raise InputError("must be a list of different names, or how many there are.")
    return names


def _copied(predictions: Array, row: int) -> Any:
    return predictions.item(row) if predictions.ndim == 1 else predictions[row].copy()
