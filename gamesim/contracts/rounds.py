"""Rounds as they pass between Reality, the game loop and a forecaster.

Arrays hold float64 and have one row for each round. `advice` is (rounds, experts), with a last axis of classes where
predictions are probability vectors, and NaN where an expert is asleep. `objects` is (rounds, attributes). A game
without experts or without objects has zero columns of them. A plugin reads these arrays and never writes to them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gamesim.arrays import Array, IntArray

NO_NOTES: Array = np.empty((0, 0))
ARRIVAL = 0
"""A move is a row, and then the size of the pack in which that round is predicted, or this if its outcome arrives."""


class Pack:
    """What a forecaster may see before it predicts: some rounds without their outcomes.

    `notes` is the exception to read-only: a learner with a `note_size` writes there while it predicts, and finds the
    same rows there when the outcomes arrive, however late that is.
    """

    __slots__ = ("advice", "notes", "objects")

    def __init__(self, advice: Array, objects: Array, notes: Array = NO_NOTES) -> None:
        self.advice = advice
        self.objects = objects
        self.notes = notes

    def __len__(self) -> int:
        return len(self.advice)

    def __getitem__(self, rows: slice | IntArray) -> "Pack":
        return Pack(self.advice[rows], self.objects[rows], self.notes[rows] if self.notes.size else NO_NOTES)


@dataclass(frozen=True)
class Rounds:
    """Consecutive rounds with their outcomes. An outcome that is not known is NaN."""

    outcomes: Array
    advice: Array
    objects: Array

    @staticmethod
    def of(outcomes: Array, advice: Array | None = None, objects: Array | None = None) -> "Rounds":
        none = np.empty((len(outcomes), 0))
        return Rounds(outcomes, none if advice is None else advice, none if objects is None else objects)

    @staticmethod
    def join(parts: Sequence["Rounds"]) -> "Rounds":
        if len(parts) == 1:
            return parts[0]
        return Rounds(
            np.concatenate([part.outcomes for part in parts]),
            np.concatenate([part.advice for part in parts]),
            np.concatenate([part.objects for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.outcomes)

    def __getitem__(self, rows: slice | IntArray) -> "Rounds":
        return Rounds(self.outcomes[rows], self.advice[rows], self.objects[rows])


@dataclass(frozen=True)
class Stretch(Rounds):
    """Whole packs, one after another."""

    sizes: IntArray


class Order(NamedTuple):
    """The order of some moves, for either driver. Rounds are given as rows of a table.

    Packs of these `sizes` are predicted one after another, from the row `first` on. After pack `p`, the outcomes of the
    rows `arrivals[arrival_ends[p - 1] : arrival_ends[p]]` arrive. One that arrives as NaN will never be known.
    """

    first: int
    sizes: IntArray
    arrivals: IntArray
    arrival_ends: IntArray

    @staticmethod
    def of_pack(first: int, size: int) -> "Order":
        return Order(first, np.array([size]), np.empty(0, dtype=np.int64), np.array([0]))

    @staticmethod
    def of_arrivals(rows: IntArray) -> "Order":
        return Order(0, np.array([0]), rows, np.array([len(rows)]))
