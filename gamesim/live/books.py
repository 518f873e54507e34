"""The rounds of a live game that have yet to be scored, and the score of those before them."""

import bisect
import itertools
from collections import OrderedDict
from collections.abc import Sequence
from typing import Any

import numpy as np

from gamesim.arrays import Array
from gamesim.contracts.forecaster import Setup
from gamesim.contracts.rounds import Stretch
from gamesim.guarantees.base import Guarantee
from gamesim.live.keys import Key
from gamesim.live.snapshot import restore, snapshot
from gamesim.loop.ledger import Ledger
from gamesim.loop.player import Player
from gamesim.loop.stage import usual_chunk

MOST_SPARE_ROWS = 1024


class Books:
    """A board with a row for each round from the oldest pack that is still waiting for an outcome.

    Packs are scored in the order of play, many at a time, so the verdicts are those that `play` would give.
    """

    def __init__(self, setup: Setup, player: Player, guarantees: Sequence[Guarantee]) -> None:
        self._setup, self._player, self._guarantees = setup, player, guarantees
        self._ledger = Ledger(setup, guarantees)
        self._sizes: list[int] = []
        self._waiting: list[int] = []
        self.pending: OrderedDict[Key, int] = OrderedDict()
        """The row of each round that waits for its outcome, oldest first."""
        self.scored = 0
        """How many rounds came before the board."""
        self.used = 0
        """How many rows are filled in."""
        self._lay_board({}, 0)

    def make_room(self, rows: int) -> None:
        if self.used + rows > self.room:
            self._score_what_is_settled(rows)

    def write(self, advice: Array, objects: Array) -> None:
        """Put a pack on the first free rows."""
        self.make_room(len(advice))
        rows = slice(self.used, self.used + len(advice))
        self.advice[rows], self.objects[rows] = advice, objects

    def add(self, keys: Sequence[Key]) -> None:
        """Take in the pack that has just been predicted on the first free rows."""
        pending, first = self.pending, self.used
        self._sizes.append(len(keys))
        self._waiting.append(len(pending))
        for key in keys:
            pending[key] = first
            first += 1
        self.used = first

    def ledger(self) -> Ledger:
        """The score of every outcome so far. A round that is still waiting counts as one without an outcome."""
        self._score_what_is_settled()
        if not self.used:
            return self._ledger
        ledger: Ledger = restore(Ledger(self._setup, self._guarantees), snapshot(self._ledger))
        self._enter(ledger, len(self._sizes), self.used)
        return ledger

    def saved(self) -> dict[str, Any]:
        self._score_what_is_settled()
        return {
            "ledger": snapshot(self._ledger),
            "table": {name: snapshot(column[: self.used]) for name, column in self._columns().items()},
            "packs": [[size, waiting] for size, waiting in zip(self._sizes, self._waiting, strict=True)],
            "pending": [[key, row] for key, row in self.pending.items()],
        }

    def load(self, saved: dict[str, Any]) -> None:
        restore(self._ledger, saved["ledger"])
        self._sizes, self._waiting = [size for size, _ in saved["packs"]], [waiting for _, waiting in saved["packs"]]
        self.pending.update(saved["pending"])
        self.scored, self.used = self._ledger.rounds, sum(self._sizes)
        self._lay_board({name: restore(None, column) for name, column in saved["table"].items()}, 0)

    def _score_what_is_settled(self, wanted: int = 0) -> None:
        ends = [0, *itertools.accumulate(self._sizes)]
        packs = bisect.bisect_right(ends, next(iter(self.pending.values()), self.used)) - 1
        rows = ends[packs]
        if rows:
            self._enter(self._ledger, packs, rows)
            del self._sizes[:packs], self._waiting[:packs]
            for key in self.pending:
                self.pending[key] -= rows
        if rows or wanted:
            kept = {name: column[rows : self.used] for name, column in self._columns().items()}
            self.scored, self.used = self.scored + rows, self.used - rows
            self._lay_board(kept, wanted)

    def _enter(self, ledger: Ledger, packs: int, rows: int) -> None:
        board = self.board
        pack = board.rows[:rows]
        stretch = Stretch(board.outcomes[:rows], pack.advice, pack.objects, np.array(self._sizes[:packs]))
        ledger.enter(stretch, board.predictions[:rows], np.array(self._waiting[:packs]))

    def _lay_board(self, kept: dict[str, Array], wanted: int) -> None:
        """New arrays, since a learner may still hold views of the old. They grow with the game, up to a point."""
        experts, attributes, shape = len(self._setup.experts), len(self._setup.attributes), self._player.shape
        spare = min(self.scored + self.used, MOST_SPARE_ROWS, usual_chunk(experts + attributes))
        self.room = room = 2 * self.used + wanted + spare
        self.advice, self.objects = np.empty((room, experts, *shape)), np.empty((room, attributes))
        self.outcomes = np.full(room, np.nan)
        self.board = self._player.board(self.advice, self.objects, self.outcomes)
        for name, column in kept.items():
            self._columns()[name][: len(column)] = column
        self.hands = self._player.hands(self.board)

    def _columns(self) -> dict[str, Array]:
        columns = {"advice": self.advice, "objects": self.objects, "outcomes": self.outcomes}
        return columns | {"predictions": self.board.predictions, "notes": self.board.rows.notes}
