"""The checks of a pack scheduler."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gamesim import Array, Reality, Registry, Scheduler
from gamesim.loop.schedule import Schedule
from gamesim.testing.suite import COPY_FIRST, USE_THE_SEED, InapplicableError, Suite, require_same, require_unchanged
from gamesim.text import counted

LENGTHS = (100, 1, 2, 7, 1009, 70_001)
suite = Suite()


class _OneColumn(Reality):
    """Has a column of any name: numbers that never fall, or as many days from 1 January 1970."""

    def __init__(self, column: Array) -> None:
        self.rounds, self._column = len(column), column

    def column(self, name: str) -> NDArray[Any]:
        return self._column

    def dates(self, name: str, *, local: bool = False) -> NDArray[np.datetime64]:
        return self._column.astype("datetime64[D]").astype("datetime64[us]")


def _columns(scheduler: Scheduler, registry: Registry) -> list[tuple[str, Scheduler, Array]]:
    steps = (np.random.default_rng(0).choice([0, 0, 1, 3], size=rounds) for rounds in LENGTHS)
    return [(f"in a game of {counted(len(one), 'round')}", scheduler, one.cumsum().astype(np.float64)) for one in steps]


def _sizes(scheduler: Scheduler, column: Array, seed: int = 0) -> Array:
    """As the game loop takes them, which refuses any that do not cover the rounds."""
    return np.concatenate(list(Schedule(scheduler, _OneColumn(column), (seed,)).blocks())).astype(np.float64)


@suite.check("inputs-unchanged", _columns, COPY_FIRST, basic=True)
def _inputs_unchanged(scheduler: Scheduler, column: Array) -> None:
    """It does not write to the columns that it reads."""
    require_unchanged(partial(_sizes, scheduler), column=column)


@suite.check(
    "covers-rounds",
    _columns,
    "Give whole sizes of 1 or more that reach `reality.rounds`. They may go past it: the last pack is cut short.",
    basic=True,
)
def _covers_rounds(scheduler: Scheduler, column: Array) -> None:
    """Its packs cover every round once."""
    _sizes(scheduler, column)


@suite.check("same-seed", _columns, USE_THE_SEED.format(rng="the `rng` that `sizes` is given"))
def _same_seed(scheduler: Scheduler, column: Array) -> None:
    """The same seed gives the same packs."""
    require_same(_sizes(scheduler, column), _sizes(scheduler, column), "The sizes from one seed", row="pack")


@suite.check("ignores-seed", _columns, "Remove `random = False`, or every repeat of a study will have the same packs.")
def _ignores_seed(scheduler: Scheduler, column: Array) -> None:
    """With `random = False`, the seed changes nothing."""
    if scheduler.random:
        raise InapplicableError("it says that it is random")
    require_same(_sizes(scheduler, column), _sizes(scheduler, column, seed=1), "The sizes from two seeds", row="pack")
