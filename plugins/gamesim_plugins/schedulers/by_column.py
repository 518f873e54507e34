"""Packs that come from a column of the data."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from gamesim import InputError, IntArray, Reality, Scheduler, under

DATE_UNITS = {"day": "datetime64[D]", "month": "datetime64[M]", "year": "datetime64[Y]"}


class ByColumn(Scheduler):
    """A pack for each value of a column, or for each day, month or year of a column of dates.

    The rounds of a pack must be next to each other, and dates must be in order: sort a table with its `order_by`.
    """

    type = "by-column"
    examples = ({"column": "key"}, {"column": "date", "by": "month"})
    random = False

    column: str
    """The column that holds each round's key."""
    by: Literal["value", "day", "month", "year"] = "value"
    """What the rounds of a pack share: the value itself, or that part of a date."""

    def sizes(self, reality: Reality, rng: np.random.Generator) -> IntArray:
        with under("column"):
            keys = self._keys(reality)
        starts = np.append(0, np.flatnonzero(keys[1:] != keys[:-1]) + 1)
        self._check(keys[starts], starts, reality)
        return np.diff(starts, append=len(keys))

    def _keys(self, reality: Reality) -> NDArray[Any]:
        if self.by == "value":
            return reality.column(self.column)
        instants = reality.dates(self.column)
        if (earlier := instants[1:] < instants[:-1]).any():
            raise InputError(
                f"{reality.place(int(earlier.argmax()) + 1)}: {self.column!r} goes back in time, so forecasters would "
                f"learn from the future. Sort the table with `order_by: {self.column}`."
            )
        return reality.dates(self.column, local=True).astype(DATE_UNITS[self.by])

    def _check(self, keys: NDArray[Any], starts: IntArray, reality: Reality) -> None:
        """Every pack needs a key, and one of its own."""
        missing = keys == "" if keys.dtype.kind in "OUT" else keys != keys
        if missing.any():
            raise InputError(
                f"{reality.place(int(starts[missing.argmax()]))}: {self.column!r} is empty, so the row has no pack. "
                "Fill it in, or remove the row.",
                ("column",),
            )
        _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
        returning = np.flatnonzero(firsts[groups] != np.arange(len(keys)))
        if returning.size:
            pack = returning[0]
            key = f"{keys[pack]:.15g}" if keys.dtype.kind == "f" else str(keys[pack])
            raise InputError(
                f"{reality.place(int(starts[pack]))}: the pack key {key!r} comes back after its pack, which began at "
                f"{reality.place(int(starts[firsts[groups[pack]]]))}, has ended. Sort the table with "
                f"`order_by: {self.column}`, or use a column that is different for each pack.",
                ("column",),
            )
