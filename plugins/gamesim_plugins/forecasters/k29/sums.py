"""The past rounds of a game, kept so that S_n can be had for any new object."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gamesim import Array, IntArray, Kernel, Setup
from gamesim_plugins.forecasters.k29.series import GROUP, Formula

Block = tuple[Array, IntArray, Array, Array]
"""Whole packs: their outcomes, sizes, forecasts and bets. `move` fills in one of the last two."""
_NO_BETS: Array = np.empty((0, 2))


class Sums(ABC):
    """What the two ways of summing share. They take rounds in blocks, short enough for Ctrl-C to act between them.

    Forecasts and outcomes are probabilities, and a round whose outcome is NaN is not learnt.
    """

    def __init__(self, rule: Formula, kernel: Kernel, setup: Setup) -> None:
        self.example: Array = np.zeros(len(setup.attributes))
        """The first object that was not all zeros. It sets the kernel's scale."""
        self.bins = 0
        """How many bins are in use."""
        self.centres: Array = np.zeros((0, GROUP))
        self._fields, self._given, self._nominal = tuple(rule), kernel, nominal_columns(setup)
        self._attributes, self._most_bins = len(setup.attributes), most_bins(rule)
        self._adapted_to: Array | None = None

    @abstractmethod
    def _next_block(self) -> int:
        """Get ready for a block, and say how many rounds it may have."""

    @abstractmethod
    def _play_block(self, objects: Array, block: Block) -> int:
        """Forecast and learn its first pack, and perhaps the others in turn. Return how many."""

    @abstractmethod
    def _learn_block(self, objects: Array, forecasts: Array, outcomes: Array) -> None:
        """Add these rounds to the past."""

    def forecast(self, objects: Array) -> Array:
        """The root of S_n for each object, with the same past for all of them."""
        forecasts = np.empty(len(objects))
        for rows in self._blocks(len(objects)):
            size = rows.stop - rows.start
            self._play_block(objects[rows], (np.full(size, np.nan), np.array([size]), forecasts[rows], _NO_BETS))
        return forecasts

    def learn(self, objects: Array, forecasts: Array, outcomes: Array) -> None:
        for rows in self._blocks(len(objects)):
            # Copies, since numba compiles again for an array that is read-only or has gaps.
            self._learn_block(objects[rows], forecasts[rows].copy(), outcomes[rows].copy())

    def play(self, objects: Array, outcomes: Array, sizes: IntArray) -> Array:
        """Forecast each pack, and then learn it."""
        forecasts = np.empty(len(outcomes))
        self._play(objects, outcomes.copy(), sizes.copy(), forecasts, _NO_BETS)
        return forecasts

    def follow(self, objects: Array, forecasts: Array, outcomes: Array) -> Array:
        """The rows (S_n(p_n), K(x_n, x_n)) of a game that has been played, in packs of 1."""
        bets = np.empty((len(outcomes), 2))
        self._play(objects, outcomes.copy(), np.ones(len(outcomes), np.int64), forecasts.copy(), bets)
        return bets

    def kernel_for(self, objects: Array) -> Kernel:
        if not self.example.any() and objects.any():
            self.example = objects[objects.any(axis=1).argmax()].copy()
        if self._adapted_to is not self.example:
            self._adapted_to, self._kernel = self.example, self._given.adapted(self.example, self._nominal)
        return self._kernel

    def check_state(self) -> None:
        check_array("example", self.example, (self._attributes,))
        check_array("centres", self.centres, (math.ceil(np.size(self.centres) / GROUP), GROUP))
        check_count("bins", self.bins, 0, self.centres.size)
        places = self.centres.ravel()[: self.bins] / Formula(*self._fields).bin_width
        if len({place for place in places.tolist() if place % 1 == 0 and 0 <= place < self._most_bins}) < self.bins:
            raise ValueError("K29's `centres` must be distinct multiples of the bins' width, from 0 to 1")

    def _play(self, objects: Array, outcomes: Array, sizes: IntArray, forecasts: Array, bets: Array) -> None:
        ends, pack = np.cumsum(sizes), 0
        while pack < len(sizes):
            first, most = ends[pack] - sizes[pack], self._next_block()
            stop = max(int(ends.searchsorted(first + most, side="right")), pack + 1)
            rows = slice(first, ends[stop - 1])
            if sizes[pack] > most:
                forecasts[rows] = self.forecast(objects[rows])
                self.learn(objects[rows], forecasts[rows], outcomes[rows])
                pack += 1
            else:
                pack += self._play_block(objects[rows], (outcomes[rows], sizes[pack:stop], forecasts[rows], bets[rows]))

    def _blocks(self, rounds: int) -> Iterator[slice]:
        stop = 0
        while stop < rounds:
            yield slice(stop, stop := min(stop + self._next_block(), rounds))

    def _make_room(self, rounds: int) -> None:
        """Make room for the bins that this many more rounds may open."""
        if min(self.bins + rounds, self._most_bins) > self.centres.size:
            self.centres = lengthened(self.centres, math.ceil(min(1.1 * self.bins + rounds, self._most_bins) / GROUP))


def most_bins(rule: Formula) -> int:
    return math.ceil(1 / rule.bin_width) + 1


def nominal_columns(setup: Setup) -> list[int]:
    return [column for column, name in enumerate(setup.attributes) if name in setup.nominal]


def lengthened(array: NDArray[Any], rows: int) -> NDArray[Any]:
    """The array, followed by zeros."""
    longer = np.zeros((rows, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer


def check_sums(sums: object) -> None:
    """Compiled loops check no index, so this refuses any loaded state that would take one out of bounds."""
    if not isinstance(sums, Sums):
        raise ValueError("K29's `sums` are missing")
    sums.check_state()


def check_array(name: str, array: object, shape: tuple[int, ...], dtype: type = np.float64) -> None:
    if not (isinstance(array, np.ndarray) and array.shape == shape and array.dtype == dtype):
        raise ValueError(f"K29's `{name}` must be an array of {np.dtype(dtype)} with the shape {shape}")


def check_count(name: str, count: object, least: int, most: int) -> None:
    if type(count) is not int or not least <= count <= most:
        raise ValueError(f"K29's `{name}` must be a whole number from {least} to {most}")
