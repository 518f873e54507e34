"""The sizes of a game's packs, checked, and handed out a chunk at a time."""

import itertools
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from gamesim.arrays import IntArray, frozen
from gamesim.contracts.scheduler import Scheduler
from gamesim.contracts.setup import Setup
from gamesim.contracts.source import Reality
from gamesim.errors import InputError, PluginError, blaming

BLOCK = 1 << 16
MOST_ROUNDS_IN_CHUNK = 16_384
MOST_NUMBERS_IN_CHUNK = 1 << 18
"""Few enough for a chunk to stay in the processor's cache between playing and scoring."""


def usual_chunk(setup: Setup) -> int:
    """How many rounds to play and score at a time."""
    numbers = len(setup.experts) * setup.game.prediction_space.centre.size + len(setup.attributes)
    return max(1, min(MOST_ROUNDS_IN_CHUNK, MOST_NUMBERS_IN_CHUNK // max(numbers, 1)))


class Schedule:
    """No list of all the sizes is made unless the scheduler makes one, so a game may be of any length."""

    def __init__(self, packs: Scheduler | ArrayLike | None, reality: Reality, seed: tuple[int, ...]) -> None:
        self.scheduler = packs if isinstance(packs, Scheduler) else None
        self.reality, self.seed = reality, seed
        self._known: list[IntArray] | None = None
        self._size = 1
        if isinstance(packs, int | np.integer):
            if packs < 1:
                raise InputError(f"a pack has at least 1 round, not {packs}.")
            self._size = min(int(packs), reality.rounds)
        elif packs is not None and not isinstance(packs, Scheduler):
            self._known = [_given_sizes(packs, reality.rounds)]
        self.largest = max(int(block.max()) for block in self.blocks()) if self.scheduler or self._known else self._size

    def blocks(self) -> Iterator[IntArray]:
        """Arrays of sizes that add up to the number of rounds."""
        if self._known:
            yield from self._known
        elif self.scheduler:
            with blaming(f"The scheduler {self.scheduler.type!r}", "to cut the packs"):
                yield from self._scheduled(self.scheduler)
        else:
            whole, rest = divmod(self.reality.rounds, self._size)
            equal = frozen(np.full(min(BLOCK, whole), self._size), np.int64)
            for left in range(whole, 0, -BLOCK):
                yield np.append(equal[:left], rest) if rest and left <= BLOCK else equal[:left]

    def chunks(self, rounds: int) -> Iterator[IntArray]:
        """Runs of packs that each end with the pack that takes them to this many rounds."""
        for block in self.blocks():
            start = 0
            while start < len(block):
                candidates = block[start : start + rounds]
                count = rounds if self.largest == 1 else _packs_to_reach(candidates, rounds)
                yield candidates[:count]
                start += count

    def _scheduled(self, scheduler: Scheduler) -> Iterator[IntArray]:
        offered = scheduler.sizes(self.reality, np.random.default_rng(self.seed))
        left = self.reality.rounds
        for block in [offered] if isinstance(offered, np.ndarray) else _batched(offered):
            if block.ndim != 1 or (len(block) and (block.dtype.kind not in "iu" or block.min() < 1)):
                raise PluginError(f"The scheduler {scheduler.type!r} must give whole sizes of 1 or more.")
            block = np.minimum(block, left, dtype=np.int64, casting="unsafe")
            if (covered := int(block.sum())) >= left:
                block = block[: _packs_to_reach(block, left)]
                block[-1] -= block.sum() - left
                if isinstance(offered, np.ndarray):
                    self._known = [frozen(block, np.int64)]
                yield frozen(block, np.int64)
                return
            if covered:
                yield frozen(block, np.int64)
            left -= covered
        raise PluginError(f"The packs of the scheduler {scheduler.type!r} end {left} rounds before the game does.")


def _packs_to_reach(sizes: IntArray, rounds: int) -> int:
    return min(int(sizes.cumsum().searchsorted(rounds)) + 1, len(sizes))


def _batched(offered: Iterable[int | IntArray]) -> Iterator[IntArray]:
    for arrays, items in itertools.groupby(offered, lambda item: isinstance(item, np.ndarray)):
        if arrays:
            yield from map(np.asarray, items)
        else:
            while batch := list(itertools.islice(items, 1024)):
                yield np.array(batch)


def _given_sizes(packs: ArrayLike, rounds: int) -> IntArray:
    sizes = np.asarray(packs)
    whole = sizes.dtype.kind in "iu" or (sizes.dtype.kind == "f" and (sizes == np.floor(sizes)).all())
    if sizes.ndim != 1 or not whole or (sizes < 0).any():
        raise InputError("pack sizes are a list of whole numbers, none below 0.")
    if (total := sizes.sum(dtype=np.float64)) != rounds:  # a sum of integers could overflow
        raise InputError(f"the pack sizes add up to {total:.0f}, but there are {rounds} rounds.")
    # An empty pack is no move at all.
    return frozen(sizes if sizes.all() else sizes[sizes > 0], np.int64)
