"""Schedulers that need nothing from the data but the number of rounds."""

from collections.abc import Iterator
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from gamesim import InputError, IntArray, Parameters, Reality, Scheduler

BATCH = 1 << 14
"""Sizes are handed over this many at a time, so that memory does not grow with the rounds."""

Size = Annotated[int, Field(ge=1, le=10**12)]


def _repeated(size: int, times: int) -> Iterator[IntArray]:
    for done in range(0, times, BATCH):
        yield np.full(min(BATCH, times - done), size, dtype=np.int64)


class Single(Scheduler):
    """Packs of size 1: the classical protocol, in which each outcome is known before the next round."""

    type = "single"
    random = False

    def sizes(self, reality: Reality, rng: np.random.Generator) -> Iterator[IntArray]:
        return _repeated(1, reality.rounds)


class Fixed(Scheduler):
    """Packs of one size. The last one holds what is left."""

    type = "fixed"
    examples = ({"size": 3},)
    random = False

    size: Size
    """The number of rounds in a pack."""

    def sizes(self, reality: Reality, rng: np.random.Generator) -> Iterator[IntArray]:
        # An adaptive Reality may announce less than it is offered, so it can need a pack for every round.
        return _repeated(self.size, reality.rounds)


class Random(Scheduler):
    """Packs whose sizes are drawn independently and uniformly. The last one holds what is left."""

    type = "random"
    examples = ({"max": 5},)

    min: Size = 1
    """The smallest size."""
    max: Size
    """The largest size."""
    seed: int | None = Field(None, ge=0)
    """Draw the same sizes whatever the scenario's seed."""

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.max < self.min:
            raise InputError(f"is {self.max}, which is below `min` ({self.min}). Swap them.", ("max",))
        return self

    def sizes(self, reality: Reality, rng: np.random.Generator) -> Iterator[IntArray]:
        rng = rng if self.seed is None else np.random.default_rng(self.seed)
        for _ in range(0, reality.rounds, BATCH):
            yield rng.integers(self.min, self.max, size=BATCH, endpoint=True)


class EqualPacks(Parameters):
    """Several packs of one size."""

    size: Size
    """The number of rounds in each pack."""
    times: Size = 1
    """The number of packs."""


class Explicit(Scheduler):
    """Packs of the sizes that you list, which must add up to the number of rounds.

    `{type: explicit, sizes: [{size: 1, times: 5822}, 4000]}` learns from 5,822 rounds one by one, and then predicts
    4,000 rounds without seeing any of their outcomes.
    """

    type = "explicit"
    examples = ({"sizes": [{"size": 1, "times": 60}, 40]},)
    random = False

    sizes_: tuple[Size | EqualPacks, ...] = Field(alias="sizes", min_length=1)
    """Each item is a size, or `{size: ..., times: ...}` for several packs of that size."""

    def sizes(self, reality: Reality, rng: np.random.Generator) -> Iterator[IntArray]:
        runs = [(item.size, item.times) if isinstance(item, EqualPacks) else (item, 1) for item in self.sizes_]
        if (total := sum(size * times for size, times in runs)) != reality.rounds:
            raise InputError(
                f"the packs hold {total:,} rounds, but there are {reality.rounds:,}. Make them agree.", ("sizes",)
            )
        sizes, times = np.array(runs, dtype=np.int64).T
        ends = np.cumsum(times)
        batches = (np.arange(first, min(first + BATCH, ends[-1])) for first in range(0, ends[-1], BATCH))
        return (sizes[np.searchsorted(ends, packs, side="right")] for packs in batches)
