"""S_n for any kernel, from its values on each pair of a past and a new object."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from gamesim import Array, IntArray, Kernel, Setup
from gamesim.compiled import aligned_zeros, jit, vectorising
from gamesim_plugins.forecasters.k29.history import History
from gamesim_plugins.forecasters.k29.root import move
from gamesim_plugins.forecasters.k29.series import TERMS, Fields, Formula, Series, expand, padded
from gamesim_plugins.forecasters.k29.sums import Block, Sums, lengthened

_BLOCK = 256
_TILE_BYTES = 2**19
"""How many of the kernel's values to ask for at once: few enough to stay in the processor's cache."""
_ROWS = 8
"""How many past rounds of one bin are added in one pass over its sums."""
_MOST_SHARED = 2**27
"""How many of a kernel's codes may be kept between the games of a study."""


class GramSums(Sums):
    """S_n(p) = Σ_i K(x_n, x_i) S_i(p), where S_i is the series of one row of the history.

    In a block, `sums[b, k, n]` is the coefficient of u^k in bin b for round n. Its terms are always added in the order
    of i, so a forecast has the same bits however the game is cut into blocks.
    """

    def __init__(self, rule: Formula, kernel: Kernel, setup: Setup) -> None:
        super().__init__(rule, kernel, setup)
        self.history = History(kernel.compact(np.zeros((0, len(setup.attributes)))))
        self._cache = setup.cache

    def check_state(self) -> None:
        super().check_state()
        if not isinstance(self.history, History):
            raise ValueError("K29's `history` is missing")
        self.history.check_shapes(self._attributes, self.bins)

    def _next_block(self) -> int:
        # A block stops where a merge is due, so that merges fall on the same rounds as in stepping.
        self.history.merge_if_due()
        # Each round of a block holds a polynomial for every bin, and meets every attribute of the others.
        most = _BLOCK if self.bins <= 512 and self._attributes <= 4096 else 8
        return min(most, self.history.merge_at - len(self.history))

    def _play_block(self, objects: Array, block: Block) -> int:
        self._make_room(len(objects))
        kernel, compact = self.kernel_for(objects), self.history.admit(self._given.compact(objects))
        sums = aligned_zeros(padded(min(self.bins + len(objects), self.centres.size)), TERMS, len(objects))
        with np.errstate(over="ignore", invalid="ignore"):  # the forecast is then NaN, and the learner says why
            self._add_history(sums, kernel, compact)
            gram = _table(kernel.gram, compact, compact, np.float64)
        _play(self._fields, self.centres, self.bins, sums, gram, block)
        outcomes, sizes, forecasts, _ = block
        self._learn_block(objects, forecasts, outcomes)
        return len(sizes)

    def _learn_block(self, objects: Array, forecasts: Array, outcomes: Array) -> None:
        if (known := ~np.isnan(forecasts + outcomes)).any():
            self._make_room(len(objects))
            compact = self.history.admit(self._given.compact(objects[known]))
            bins, polynomials = np.empty(len(compact), np.int64), np.empty((len(compact), TERMS))
            moves = forecasts[known], outcomes[known]
            self.bins = _learn(self._fields, self.centres, self.bins, *moves, bins, polynomials)
            self.history.append(compact, bins, polynomials)

    def _add_history(self, sums: Array, kernel: Kernel, objects: NDArray[Any]) -> None:
        history, shared, weights = self.history, None, aligned_zeros(_ROWS, len(objects))
        levels = kernel.levels(self._attributes) if len(objects) >= 64 else None
        if levels is not None:  # there is a level for every byte, so that no code is out of range
            levels, shared = lengthened(np.asarray(levels, np.float64), 256), self._shared_codes(objects)
        method, dtype = (kernel.gram, "float64") if levels is None else (kernel.codes, "uint8")
        height = _TILE_BYTES // np.dtype(dtype).itemsize // max(len(objects), 16)
        for first in range(0, len(history), height):
            rows = slice(first, first + height)
            if shared and first in shared:
                tile = shared[first].copy()  # memory is slow to read out of order, and the copy is in cache
            else:
                tile = _table(method, history.objects[rows], objects, dtype)
                if shared is not None:
                    shared[first] = tile
            _add_tile(sums, tile, levels, history.polynomials[rows], history.bins[rows], weights)
            del tile  # so that the next one takes its place in the processor's cache

    def _shared_codes(self, objects: NDArray[Any]) -> dict[int, Array] | None:
        """Where to keep each tile of codes, if other games have met these objects after the same past."""
        key = GramSums, type(self._given), self.history.digest(objects)
        visits = self._cache[key, "visits"] = self._cache.get((key, "visits"), 0) + 1
        # Two visits may be one game's learner and auditor, and a single game is not worth the memory.
        if visits > 2 and key not in self._cache and self._cache.get(GramSums, 0) < _MOST_SHARED:
            self._cache[GramSums] = self._cache.get(GramSums, 0) + len(self.history) * len(objects)
            self._cache[key] = {}
        return self._cache.get(key)


def _table(method: Callable[[Array, Array], ArrayLike], left: Array, right: Array, dtype: DTypeLike) -> NDArray[Any]:
    table = np.ascontiguousarray(method(left, right), dtype)
    if table.shape != (len(left), len(right)):
        raise ValueError(f"the kernel's `{method.__name__}` has shape {table.shape}, not {len(left), len(right)}")
    return table


@partial(jit, fastmath={"contract"})  # no reordering
def _add_tile(
    sums: Array, tile: NDArray[Any], levels: Array | None, polynomials: Array, bins: IntArray, weights: Array
) -> None:
    """sums[bins[i], k, n] += K(x_i, x_n) polynomials[i, k]. The tile holds K or, if there are `levels`, its codes."""
    rounds = tile.shape[1]
    if rounds < 8:  # too few to fill a vector, as in stepping
        for i in range(len(bins)):
            for n in range(rounds):
                weight = tile[i, n] if levels is None else levels[tile[i, n]]
                for k in range(TERMS):
                    sums[bins[i], k, n] += weight * polynomials[i, k]
        return
    # A chain through the rows of each bin, in their order, which ends at −1.
    firsts, following = np.full(len(sums), -1), np.empty(len(bins), np.int64)
    for i in range(len(bins) - 1, -1, -1):
        following[i], firsts[bins[i]] = firsts[bins[i]], i
    terms = np.empty((_ROWS, TERMS))
    for b, i in enumerate(firsts):
        while i >= 0:
            for j in range(_ROWS):
                for n in range(rounds if i >= 0 else 0):
                    weights[j, n] = tile[i, n] if levels is None else levels[tile[i, n]]
                for k in range(TERMS):
                    terms[j, k] = polynomials[i, k] if i >= 0 else 0.0
                i = following[i] if i >= 0 else i
            for k in range(TERMS):  # most of the time goes here
                for n in range(rounds):
                    total = sums[b, k, n]
                    for j in range(_ROWS):
                        total += weights[j, n] * terms[j, k]
                    sums[b, k, n] = total


@vectorising
def _learn(
    fields: Fields, centres: Array, used: int, forecasts: Array, outcomes: Array, bins: IntArray, polynomials: Array
) -> int:
    """Fill in the bins and polynomials of these rounds, and return how many bins are then in use."""
    rule, flat = Formula(*fields), centres.ravel()
    for i in range(len(outcomes)):
        bins[i] = expand(rule, flat, used, forecasts[i], outcomes[i], polynomials[i])
        used = max(used, int(bins[i]) + 1)
    return used


@vectorising
def _play(fields: Fields, centres: Array, used: int, sums: Array, gram: Array, block: Block) -> None:
    """Make the moves of a block whose `sums` already hold the rounds before it. `gram` is among its own objects."""
    outcomes, sizes, forecasts, bets = block
    rule, flat, first = Formula(*fields), centres.ravel(), 0
    coefficients, polynomial = np.zeros((TERMS, len(sums))), np.empty(TERMS)
    for stop in np.cumsum(sizes):
        for n in range(first, stop):
            for b in range(used):
                for k in range(TERMS):
                    coefficients[k, b] = sums[b, k, n]
            move(Series(rule, coefficients, flat, padded(used), gram[n, n]), n, forecasts, bets)
        for i in range(first, stop):
            b = expand(rule, flat, used, forecasts[i], outcomes[i], polynomial)
            used = max(used, b + 1)
            for k in range(TERMS if b >= 0 else 0):
                later, weights, coefficient = sums[b, k, stop:], gram[i, stop:], polynomial[k]
                for n in range(len(later)):
                    later[n] += weights[n] * coefficient
        first = int(stop)
