"""The rounds that one forecaster still needs, and when their outcomes are due."""

from collections.abc import Callable

import numpy as np

from gamesim.arrays import Array, IntArray, frozen
from gamesim.contracts.rounds import NO_NOTES, Order, Pack, Stretch
from gamesim.contracts.setup import Setup
from gamesim.loop.schedule import usual_chunk

NOBODY_WAITING: IntArray = np.empty(0, dtype=np.int64)
MOST_SPARE_ROWS = 4096


class PendingRounds:
    """A table with a row for each round from `start` on, counting from 0. Its first `used` rows are predicted.

    Every move is written here, so that neither side can change it afterwards. When the table is full, the rounds that
    are still needed move to new arrays, since a learner or the scorer may hold views of the old.
    """

    def __init__(self, setup: Setup, note_size: int) -> None:
        point = setup.game.prediction_space.shape
        self._shapes = (len(setup.experts), *point), (len(setup.attributes),), (), point, (note_size,)
        self._most_spare = min(MOST_SPARE_ROWS, usual_chunk(setup))
        self.start = self.used = 0
        self.needed_from = 0
        """The rounds before this one may be dropped, unless `order` has left them waiting."""
        self._waiting = self._due = NOBODY_WAITING
        self._on_time = Order(-1, NOBODY_WAITING, NOBODY_WAITING, NOBODY_WAITING)
        """The latest order with no lags. With packs of one size, the next is the same."""
        self._hold([np.empty((0, *shape)) for shape in self._shapes])

    @property
    def rounds(self) -> int:
        """How many rounds have been predicted."""
        return self.start + self.used

    def make_room(self, rows: int) -> None:
        """Make sure that this many rows are free."""
        if self.used + rows > self.room:
            kept = slice(self._first_needed() - self.start, self.used)
            self.start, self.used = self.start + kept.start, self.used - kept.start
            room = 2 * self.used + rows + min(self.rounds, self._most_spare)
            old_arrays = self._arrays
            self._hold([np.zeros((room, *shape)) for shape in self._shapes])
            self.outcomes[:] = np.nan
            for new, old in zip(self._arrays, old_arrays, strict=True):
                new[: self.used] = old[kept]

    def write(self, advice: Array, objects: Array) -> slice:
        """Put the next rounds on the first free rows. Any experts that `advice` lacks are the last."""
        self.make_room(len(advice))
        rows = slice(self.used, self.used + len(advice))
        self.advice[rows, : advice.shape[1]], self.objects[rows] = advice, objects
        return rows

    def write_stretch(self, stretch: Stretch) -> slice:
        """The same with their outcomes. They never change, so if no earlier round is needed they are not copied."""
        if self._first_needed() < self.rounds:
            rows = self.write(stretch.advice, stretch.objects)
            self.outcomes[rows] = stretch.outcomes
            return rows
        self.start, self.used = self.rounds, 0
        own = [np.zeros((len(stretch), *shape)) for shape in self._shapes[3:]]
        self._hold([stretch.advice, stretch.objects, stretch.outcomes, *own])
        return slice(0, len(stretch))

    def pack(self, rows: slice | IntArray) -> Pack:
        """What a learner may see of some rows."""
        advice, objects, _, _, notes = self.columns
        return Pack(advice[rows], objects[rows], notes[rows] if notes.size else NO_NOTES)

    def stretch(self, first: int, sizes: IntArray) -> tuple[Stretch, Array]:
        """Some packs from the round `first` on, and their predictions."""
        rows = slice(first - self.start, first - self.start + int(sizes.sum()))
        advice, objects, outcomes, predictions, _ = (column[rows] for column in self.columns)
        return Stretch(outcomes, advice, objects, sizes), predictions

    def order(self, first: int, sizes: IntArray, lags: IntArray | None) -> tuple[Order, IntArray]:
        """The order of moves for the packs from the row `first` on, and how many rounds wait as each is announced.

        An outcome arrives at the end of the first pack that reaches its own round plus its lag.
        """
        if lags is None and self._on_time.first == first and np.array_equal(self._on_time.sizes, sizes):
            return self._on_time, NOBODY_WAITING
        ends = sizes.cumsum()
        rounds, packs, offset = int(ends[-1]), len(sizes), self.start + first
        if lags is None:
            self._on_time = Order(first, sizes.copy(), np.arange(first, first + rounds), ends)
            return self._on_time, NOBODY_WAITING
        carried, fresh = len(self._waiting), np.arange(offset, offset + rounds)
        waiting, due = np.concatenate([self._waiting, fresh]), np.concatenate([self._due, fresh + lags])
        pack_of_round = np.repeat(np.arange(packs + 1), np.append(sizes, 1))
        arrival_pack = pack_of_round[np.minimum(due - offset, rounds)]
        arrival_ends = np.bincount(arrival_pack, minlength=packs)[:packs].cumsum()
        arriving, staying = np.split(np.argsort(arrival_pack, kind="stable"), arrival_ends[-1:])
        self._waiting, self._due = waiting[staying], due[staying]
        order = Order(first, sizes, waiting[arriving] - self.start, arrival_ends)
        return order, carried + np.append(0, (ends - arrival_ends)[:-1])

    def oldest_waiting(self) -> int:
        """Of the rounds that `order` has left waiting, or the next round if there are none."""
        return int(self._waiting[0]) if len(self._waiting) else self.rounds

    def _first_needed(self) -> int:
        return min(self.needed_from, self.oldest_waiting())

    def _hold(self, arrays: list[Array]) -> None:
        self._arrays, self.room = arrays, len(arrays[0])
        self.advice, self.objects, self.outcomes, self.predictions, self.notes = arrays
        self.read_only_outcomes, self.read_only_predictions = frozen(self.outcomes), frozen(self.predictions)
        self.columns = frozen(self.advice), frozen(self.objects), self.read_only_outcomes, self.predictions, self.notes
        """What a learner is given: the same arrays, with Reality's moves read-only."""
        self.stepper: Callable[[int, int], object] | None = None
        """What a compiled learner has prepared for single moves on these arrays."""
