"""Reads and checks what a caller passes to `Live`, before any state changes."""

import math
import struct
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from gamesim.arrays import Array
from gamesim.contracts.forecaster import Forecaster
from gamesim.contracts.game import Game
from gamesim.contracts.setup import Setup
from gamesim.contracts.spaces import Classes, Interval
from gamesim.errors import InputError
from gamesim.inputs import are_row_numbers, column, converted, is_frame, is_pandas, shared_index
from gamesim.live.keys import Key, KeyHistory, are_dates
from gamesim.live.moves import rounds_of
from gamesim.loop import bounds, needs
from gamesim.loop.validator import Validator


class Announcement(NamedTuple):
    advice: Array
    objects: Array
    single: bool
    """Whether it was given as one round, and not as a pack."""
    clipped: int
    game: Game
    """The game, with as many classes as the advice has if this is the first."""
    classes: list[str]
    """The names of the classes, in the order of the first advice that had any."""
    labels: Any
    row_numbers: int
    """Above every row number that came with the rounds."""


class Reader:
    """`setup` has the experts whose advice the caller gives. `forecasters` are all that play, as experts too."""

    def __init__(self, forecasters: Sequence[Forecaster], setup: Setup) -> None:
        self._forecasters, self._setup = forecasters, setup
        self._plain = self._validator(setup, _place)
        self._takes_plain_rounds = len(forecasters) == 1 and not setup.attributes and not self._plain.all_awake
        self._asleep = dict.fromkeys(setup.experts, math.nan)
        scalars = setup.experts and not setup.game.prediction_space.shape
        self._row_format = struct.Struct(f"{len(setup.experts)}d") if scalars else None
        """Writes a list into an array in half the time that NumPy takes."""
        outcomes = setup.game.outcome_space
        finite = self._plain.binary or isinstance(outcomes, Classes)
        self._outcomes = frozenset(setup.game.extreme_outcomes().tolist()) if finite else None
        self._low, self._high = Interval(outcomes.low, outcomes.high).finite_ends

    def write_plain_round(self, advice: Any, table: Array, row: int) -> bool:
        """The commonest call, quickly: one round of advice that is in order as it stands. False for any other."""
        if not self._takes_plain_rounds:
            return False
        if (form := type(advice)) is dict:
            advice, form = [*(self._asleep | advice).values()], list
        if form is np.ndarray:
            if advice.shape != self._plain.advice_shape or advice.dtype.kind != "f":
                return False
            table[row] = advice
        elif form is list and self._row_format and advice and not hasattr(advice[0], "index"):
            try:  # pandas 2 would let a Series of one pass for a number here, and lose its label
                self._row_format.pack_into(table, row * self._row_format.size, *advice)  # type: ignore[arg-type, unused-ignore]
            except (struct.error, TypeError):
                return False
        else:
            return advice is None and not self._asleep
        return self._plain.is_inside(table[row])

    def is_plain_outcome(self, outcome: Any) -> bool:
        if not isinstance(outcome, (float, int)):
            return False
        return self._low <= outcome <= self._high if self._outcomes is None else outcome in self._outcomes

    def announcement(
        self, advice: Any, objects: Any, size: int | None, played: int, classes: list[str]
    ) -> Announcement:
        setup, classes, arguments = self._setup, classes.copy(), [advice, objects]
        given = [
            _read(advice, setup.experts, setup.game.prediction_space.shape, "advice", classes),
            _read(objects, setup.attributes, (), "objects", []),
        ]
        shapes = {(len(table), single) for table, single in filter(None, given)}
        if size is not None:
            shapes.add((size, False))
        (count, single), *others = shapes or {(1, True)}
        if others or count < 0:
            raise InputError("`advice`, `objects` and `size` must be for the same number of rounds.")
        labels = _labels(arguments, single)
        advice, objects = (np.empty((count, 0)) if read is None else read[0] for read in given)
        if advice.ndim == 3 and not played:
            setup = replace(setup, game=setup.game.with_classes(advice.shape[2]))
        validator = self._validator(setup, _place)
        advice, objects = validator.advice(advice, played), validator.objects(objects, played)
        for forecaster in self._forecasters:
            needs.check_pack(forecaster, count)
        return Announcement(advice, objects, single, validator.clipped, setup.game, classes, *labels)

    def outcomes(
        self, given: Any, key: Any, history: KeyHistory, pending: Mapping[Key, int]
    ) -> tuple[list[Key], Array]:
        """The waiting rounds that these outcomes are for, and the outcomes."""
        given = converted(given, "outcomes")
        if is_frame(given) and not is_pandas(given):
            given = column(given, "outcomes")
        outcomes = column(list(given.values()) if isinstance(given, Mapping) else given, "outcomes")
        if np.isnan(outcomes).any():
            raise InputError("one is missing. For a round that will never have one, call `discard`.", ("outcomes",))
        keys = history.settled_by(given, key, len(outcomes), pending)
        return keys, self._validator(self._setup, lambda row: f"round {keys[row]!r}").outcomes(outcomes, 0)

    def _validator(self, setup: Setup, place: Callable[[int], str]) -> Validator:
        return Validator(setup, place, bounds.needed_by(self._forecasters), self._forecasters)


def _labels(arguments: list[Any], single: bool) -> tuple[Any, int]:
    """The labels of the rounds, if any, and a number above all the row numbers that came with them."""
    index = None if single else shared_index(arguments)
    if index is not None:
        return index, len(index) if are_row_numbers(index) else 0
    # A row that was taken from a frame has its label for a name. Any Series has a name, so only a date is trusted.
    for rows in [[given] if single else given for given in arguments]:
        if isinstance(rows, list | tuple) and rows and all(is_pandas(row, "Series") for row in rows):
            if are_dates(names := [row.name for row in rows]):
                return names, 0
            return None, max((int(name) + 1 for name in names if isinstance(name, int | np.integer)), default=0)
    return None, 0


def _read(
    given: Any, names: tuple[str, ...], point: tuple[int, ...], what: str, classes: list[str]
) -> tuple[Array, bool] | None:
    if given is None and names:
        raise InputError(f"is needed, for {', '.join(names)}.", (what,))
    if given is not None and not names and what == "objects":
        raise InputError(
            "this game has none. Name their `attributes` when it begins. Outcomes go to `observe`.", (what,)
        )
    return None if given is None else rounds_of(given, names, point, what, classes)


def _place(row: int) -> str:
    return f"round {row + 1}"
