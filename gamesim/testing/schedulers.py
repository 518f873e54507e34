"""The checks of a pack scheduler."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gamesim.arrays import Array
from gamesim.contracts.scheduler import Scheduler
from gamesim.contracts.source import Reality
from gamesim.loop.schedule import Schedule
from gamesim.registry import Registry
from gamesim.testing.suite import (
    COPY_FIRST,
    USE_THE_SEED,
    InapplicableError,
    Suite,
    require_same,
    require_unchanged,
)
from gamesim.text import counted

LENGTHS = (100, 1, 2, 7, 1009, 70_001)
suite = Suite()


class _Diary(Reality):
    """Has a column of any name: numbers that never fall, or as many days from 1 January 1970."""

    def __init__(self, column: Array) -> None:
        self.rounds, self._column = len(column), column

    def column(self, name: str) -> NDArray[Any]:
        return self._column

    def dates(self, name: str, *, local: bool = False) -> NDArray[np.datetime64]:
        return self._column.astype("datetime64[D]").astype("datetime64[us]")


@dataclass(frozen=True)
class Cutting:
    scheduler: Scheduler
    rounds: int

    def column(self) -> Array:
        return np.random.default_rng(0).choice([0, 0, 1, 3], size=self.rounds).cumsum().astype(np.float64)

    def sizes(self, seed: int = 0, column: Array | None = None) -> Array:
        """As the game loop takes them, which refuses any that do not cover the rounds."""
        schedule = Schedule(self.scheduler, _Diary(self.column() if column is None else column), (seed,))
        return np.concatenate(list(schedule.blocks())).astype(np.float64)

    def __str__(self) -> str:
        return f"in a game of {counted(self.rounds, 'round')}"


def lengths(scheduler: Scheduler, registry: Registry) -> list[Cutting]:
    return [Cutting(scheduler, rounds) for rounds in LENGTHS]


@suite.check("inputs-unchanged", lengths, COPY_FIRST, basic=True)
def _inputs_unchanged(cutting: Cutting) -> None:
    """It does not write to the columns that it reads."""
    require_unchanged(cutting.sizes, column=cutting.column())


@suite.check(
    "covers-rounds",
    lengths,
    "Give whole sizes of 1 or more that reach `reality.rounds`. They may go past it: the last pack is cut short.",
    basic=True,
)
def _covers_rounds(cutting: Cutting) -> None:
    """Its packs cover every round once."""
    cutting.sizes()


@suite.check("same-seed", lengths, USE_THE_SEED.format(rng="the `rng` that `sizes` is given"))
def _same_seed(cutting: Cutting) -> None:
    """The same seed gives the same packs."""
    require_same(cutting.sizes(), cutting.sizes(), "The sizes from one seed", row="pack")


@suite.check("ignores-seed", lengths, "Remove `random = False`, or every repeat of a study will have the same packs.")
def _ignores_seed(cutting: Cutting) -> None:
    """With `random = False`, the seed changes nothing."""
    if cutting.scheduler.random:
        raise InapplicableError("it says that it is random")
    require_same(cutting.sizes(), cutting.sizes(seed=1), "The sizes from two seeds", row="pack")
