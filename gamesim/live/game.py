"""`gamesim.Live`."""

import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from gamesim.arrays import Array
from gamesim.contracts.forecaster import Forecaster, Setup
from gamesim.contracts.game import Game
from gamesim.contracts.source import numbered
from gamesim.contracts.spaces import Interval
from gamesim.errors import InputError, blame, under
from gamesim.guarantees.base import Verdict
from gamesim.guarantees.regret import Claim
from gamesim.live import saved
from gamesim.live.books import Books
from gamesim.live.keys import Key, KeyHistory, read_keys, waiting_keys
from gamesim.live.reader import Reader
from gamesim.live.snapshot import restore, snapshot
from gamesim.loop import bounds, needs
from gamesim.loop.player import Player
from gamesim.loop.seeds import FORECASTER, checked_seed
from gamesim.playing import Spec
from gamesim.registry import Extras, Registry


class Live:
    """A forecaster in production. It makes the same predictions as `gamesim.play` does on the same rounds.

    Name every expert who will ever take part: one who has yet to join, or has left, is simply given no advice.
    `experts` and `attributes` (the columns of objects) are lists of names, or how many there are.
    A call that is refused with `InputError` changes nothing. One thread at a time may use a `Live`.
    """

    def __init__(
        self,
        forecaster: Spec,
        game: Spec = "square",
        experts: Iterable[str] | int = (),
        *,
        attributes: Iterable[str] | int = (),
        seed: int = 0,
        claims: Sequence[Claim | Mapping[str, Any]] = (),
        plugins: Extras = (),
    ) -> None:
        registry = Registry.including(plugins)
        self.forecaster = Forecaster.parse(forecaster, registry)
        self.experts, self.attributes = _names(experts, "expert"), _names(attributes, "attribute")
        self.seed = checked_seed(seed)
        self.clipped = 0
        """How many values of advice were moved into the game's interval."""
        self._history = KeyHistory()
        self._classes: list[str] = []
        self._files: dict[str, str] = {}
        with under("claims"):
            self._claims = [Claim.parse(claim) for claim in claims]
        with under("game"):
            game = Game.parse(game, registry)
        self._begin(game if bounds.needed_by([self.forecaster]) else bounds.opened(game))

    def predict(self, advice: Any = None, objects: Any = None, *, key: Any = None, size: int | None = None) -> Any:
        """Predict one round, or a pack, which then waits for its outcomes.

        One round's `advice` is a list in the order of `experts`, or a mapping or Series by name. A pack is a list of
        lists, a mapping of columns, or a data frame. An expert who is left out, None or NaN is asleep. `objects` take
        the same forms; with neither, `size` asks for a pack. `key` names the round for `observe`, or is a list that
        names each round of a pack. The default is a frame's index, or else the round's number, from 1.
        """
        books, count, single, clipped = self._books, 1, True, 0
        if books.used == books.room:
            books.make_room(1)
        plain = objects is None and size is None and self._reader.write_plain_round(advice, books.advice, books.used)
        played, named = books.scored + books.used, None
        if not plain:
            read = self._reader.announcement(advice, objects, size, played, self._classes)
            count, single, clipped = len(read.advice), read.single, read.clipped
            named = self._history.new_keys(key, read.labels, count, books.pending)
        elif key is not None:
            named = self._history.new_keys(key, None, 1, books.pending)
        keys = named or range(played + 1, played + count + 1)
        if books.pending and (taken := [name for name in keys if name in books.pending]):
            raise InputError(f"the round {taken[0]!r} is already waiting for its outcome.", ("key",))
        if not plain:
            if read.game is not self.game:
                self._begin(read.game)
            if not count:
                return np.empty((0, *self._player.shape))
            books, self._classes = self._books, read.classes
            books.write(read.advice, read.objects)
            if not named:
                self._history.add_unkept(read.row_numbers)
        first, end, predictions = books.used, books.used + count, books.board.predictions
        try:
            books.hands.predict(first, end)
        except Exception as error:
            raise blame(self._player.title, f"in round {played + 1}", error) from error
        if not (single and self._low <= (predicted := predictions.item(first)) <= self._high):
            made = predictions[first:end]
            if count > 1 or math.isnan(made.item(0)) or not self._reader.is_inside(made):
                made[:] = self._player.checked(made, books.advice[first:end], played)
            predicted = _copied(made[0] if single else made)
        books.add(keys)
        if named:
            self._history.add(named, played + count)
        self.clipped += clipped
        return predicted

    def preview(self, advice: Any = None, objects: Any = None, *, size: int | None = None) -> Any:
        """What `predict` would say, without changing any state."""
        advice, objects, single, _, game, *_ = self._reader.announcement(
            advice, objects, size, self.rounds, self._classes
        )
        twin = Live(self.forecaster, game, self.experts, attributes=self.attributes, seed=self.seed)
        if self.rounds:
            restore(twin._player.learner, snapshot(self._player.learner, path="learner"), "learner")
        predictions = twin.predict(advice, objects if self.attributes else None)
        return _copied(predictions[0]) if single else predictions

    def observe(self, outcomes: Any, *, key: Any = None) -> None:
        """Give the outcome of one round, or a list of them: for the oldest rounds that wait, or for those of `key`.

        The labels of a mapping or a Series are keys.
        """
        books = self._books
        name: Any = next(iter(books.pending), None) if key is None else key
        if not (type(name) in (int, str) and name in books.pending and self._reader.is_plain_outcome(outcomes)):
            self._settle(*self._reader.outcomes(outcomes, key, self._history, books.pending))
            return
        row = books.pending.pop(name)
        books.outcomes[row] = outcomes
        try:
            books.hands.observe(row, row + 1)
        except Exception as error:
            raise blame(self._player.title, f"on the outcome of round {name!r}", error) from error

    def discard(self, key: Any) -> None:
        """Stop waiting for a round, or a list of them. It is never scored or learned from."""
        keys = read_keys(key)
        waiting_keys(keys, len(keys), self._books.pending)
        self._settle(keys, np.full(len(keys), np.nan))
        self._history.discard(keys)

    @property
    def rounds(self) -> int:
        """How many rounds have been predicted."""
        return self._books.scored + self._books.used

    @property
    def pending(self) -> dict[Key, Any]:
        """The prediction of each round that waits for its outcome, oldest first."""
        return {key: _copied(self._books.board.predictions[row]) for key, row in self._books.pending.items()}

    @property
    def weights(self) -> dict[str, float] | None:
        """The weight that each expert would get now if all were awake, where the learner has weights."""
        weights = self._player.weights()
        return None if weights is None else dict(zip(self.experts, weights.tolist(), strict=True))

    @property
    def loss(self) -> float:
        return self._books.ledger().loss

    @property
    def expert_losses(self) -> dict[str, float]:
        """Each expert's loss over the rounds in which it was awake."""
        return dict(zip(self.experts, self._books.ledger().expert_losses.tolist(), strict=True))

    @property
    def guarantees(self) -> list[Verdict]:
        return self._books.ledger().verdicts()

    def save(self, path: str | Path) -> None:
        """Write the whole game as JSON. The file is replaced in one step, or not at all.

        A file that has changed since this object loaded or saved it is refused, as is one that is not a saved game.
        A longer game that this object never loaded is kept, as `NAME.earlier-1`.
        """
        content = self._content()
        self._twin(content, self.forecaster, self.game)  # never replace a file with one that cannot be loaded
        saved.write(path, content, self._files)

    @classmethod
    def load(cls, path: str | Path, plugins: Extras = ()) -> "Live":
        """Carry on a saved game. `plugins` are the files or classes of any plugins that are not installed."""
        content, files = saved.read(path)
        registry = Registry.including(plugins)
        live = cls._twin(
            content, Forecaster.parse(content["forecaster"], registry), Game.parse(content["game"], registry)
        )
        live._files = files
        return live

    def __reduce__(self) -> tuple[Any, ...]:
        # Compiled learners hold addresses, so a copy is made as a loaded game is.
        return self._twin, (self._content(), self.forecaster, self.game), {"_files": self._files.copy()}

    def __repr__(self) -> str:
        return f"<Live {self.forecaster.label}: {self.rounds} rounds predicted, {len(self._books.pending)} waiting>"

    def _begin(self, game: Game) -> None:
        setup = Setup(game, self.experts, self.attributes, seed=(self.seed, FORECASTER))
        needs.check_setup(self.forecaster, setup, None)
        self._player = Player(self.forecaster, setup)
        self.game = game
        claimed = [claim.guarantee(setup) for claim in self._claims]
        self._books = Books(setup, self._player, [*self._player.guarantees, *claimed])
        self._reader = Reader(self.forecaster, setup)
        # A number between these needs no further check as a prediction.
        space = game.prediction_space
        self._low, self._high = space.finite_ends if isinstance(space, Interval) else (math.inf, -math.inf)

    def _settle(self, keys: list[Key], outcomes: Array) -> None:
        books = self._books
        rows = np.array([books.pending.pop(key) for key in keys], dtype=np.int64)
        books.outcomes[rows] = outcomes
        try:
            self._player.deliver(books.board, rows)
        except Exception as error:
            raise blame(self._player.title, f"on the outcome of round {keys[0]!r}", error) from error

    def _content(self) -> dict[str, Any]:
        return {
            "forecaster": self.forecaster.spec(),
            "game": self.game.spec(),
            "experts": self.experts,
            "attributes": self.attributes,
            "seed": self.seed,
            "claims": [claim.spec() for claim in self._claims],
            "clipped": self.clipped,
            "rounds": self.rounds,
            "keys": self._history.saved(),
            "classes": self._classes,
            "learner": snapshot(self._player.learner, path="learner"),
            **self._books.saved(),
        }

    @classmethod
    def _twin(cls, content: dict[str, Any], forecaster: Forecaster, game: Game) -> "Live":
        live = cls(
            forecaster, game, content["experts"], **{key: content[key] for key in ("attributes", "seed", "claims")}
        )
        live.clipped, live._classes = content["clipped"], content["classes"]
        live._history = KeyHistory.loaded(content["keys"])
        restore(live._player.learner, content["learner"], "learner")
        live._books.load(content)
        return live


def _names(given: Iterable[str] | int, stem: str) -> tuple[str, ...]:
    if isinstance(given, int | np.integer):
        return numbered(stem, int(given))
    names = tuple(map(str, given)) if isinstance(given, Iterable) and not isinstance(given, str) else None
    if names is None or len(set(names)) < len(names):
        raise InputError("must be a list of different names, or how many there are.", (f"{stem}s",))
    return names


def _copied(predictions: Any) -> Any:
    return predictions.copy() if predictions.ndim else float(predictions)
