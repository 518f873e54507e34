"""The past rounds, for a kernel that has to meet each of their objects."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gamesim import Array, IntArray
from gamesim_plugins.forecasters.k29.series import TERMS
from gamesim_plugins.forecasters.k29.sums import check_array, check_count, lengthened


class History:
    """A row for each round that has an outcome, in order of arrival: its object, its bin and its polynomial.

    Where objects recur, the rows with the same object and bin are added up now and then, and the table stops growing.
    """

    def __init__(self, objects: NDArray[Any]) -> None:
        self.objects = objects
        self.bins: IntArray = np.zeros(0, np.int64)
        self.polynomials: Array = np.zeros((0, TERMS))
        self.merge_at = 1024
        """At how many rows to look for recurring objects next."""
        self._whole: list[NDArray[Any]] = []
        self._shown: IntArray | None = None

    def __len__(self) -> int:
        return len(self.bins)

    def admit(self, objects: NDArray[Any]) -> NDArray[Any]:
        """Make room for these objects, and return them in the table's type."""
        count, dtype = len(self), np.result_type(self.objects, objects)
        # The public arrays are the used part of longer ones, unless they have just been merged or loaded.
        if self._shown is not self.bins or dtype != self.objects.dtype or count + len(objects) > len(self._whole[0]):
            columns = self.objects.astype(dtype), self.bins, self.polynomials
            self._whole = [lengthened(column, 2 * count + len(objects)) for column in columns]
            self._digest = _digest(0, columns[0])
            self._show(count)
        return objects.astype(dtype, order="C")

    def append(self, objects: NDArray[Any], bins: IntArray, polynomials: Array) -> None:
        """Add rows for objects that have been admitted."""
        for column, rows in zip(self._whole, (objects, bins, polynomials), strict=True):
            column[len(self) : len(self) + len(bins)] = rows
        self._digest = self.digest(objects)
        self._show(len(self) + len(bins))

    def digest(self, objects: NDArray[Any]) -> int:
        """A name, within this process, for the table's objects followed by these."""
        return _digest(self._digest, objects)

    def merge_if_due(self) -> None:
        if len(self) < self.merge_at:
            return
        # Equal objects have equal projections, which is a quick way to see that most objects are new.
        projections = np.einsum("ij,j", self.objects, np.sin(np.arange(self.objects.shape[1]) + 1))
        if len(np.unique(projections)) <= len(self) // 4:
            keys = np.column_stack([self.bins, self.objects])
            order = np.lexsort(keys.T)
            starts = np.flatnonzero(np.r_[True, (keys[order[1:]] != keys[order[:-1]]).any(axis=1)])
            self.objects, self.bins = self.objects[order[starts]], self.bins[order[starts]]
            self.polynomials = np.add.reduceat(self.polynomials[order], starts)
        self.merge_at = len(self) + max(len(self), 1024)

    def check_shapes(self, attributes: int, used: int) -> None:
        rows = np.size(self.bins)
        check_array("history.bins", self.bins, (rows,), np.int64)
        check_array("history.polynomials", self.polynomials, (rows, TERMS))
        check_count("history.merge_at", self.merge_at, 1, 2 * rows + 1024)
        if np.shape(self.objects) != (rows, attributes) or not np.can_cast(getattr(self.objects, "dtype", str), float):
            raise ValueError(f"K29's `history.objects` must be an array of numbers with the shape {rows, attributes}")
        if not ((self.bins >= 0) & (self.bins < used)).all():
            raise ValueError(f"K29's `history.bins` must be among the {used} bins in use")

    def _show(self, count: int) -> None:
        self.objects, self.bins, self.polynomials = (column[:count] for column in self._whole)
        self._shown = self.bins


def _digest(before: int, objects: NDArray[Any]) -> int:
    return hash((before, objects.dtype.char, objects.shape, objects.tobytes()))
