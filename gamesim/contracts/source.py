"""The contract of a data source, and the two kinds of Reality that it can open."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gamesim.arrays import EPSILON, Array
from gamesim.contracts.game import Game
from gamesim.contracts.plugin import Plugin
from gamesim.contracts.rounds import Pack, Rounds
from gamesim.contracts.spaces import Interval, OutcomeSpace, PredictionSpace
from gamesim.errors import InputError
from gamesim.inputs import numbers


class Reality:
    """What any Reality makes known before the game."""

    rounds: int
    experts: tuple[str, ...] = ()
    attributes: tuple[str, ...] = ()
    """The names of the columns of `objects`."""
    nominal: frozenset[str] = frozenset()
    """The attributes whose numbers are only codes for labels."""
    classes: tuple[str, ...] = ()
    """The names of the outcomes 0, 1, ..., where they are classes."""
    remarks: tuple[str, ...] = ()
    """Sentences to show beside the results: credit, terms, rows that were dropped."""
    hashes: Mapping[str, str] = MappingProxyType({})
    """The SHA-256 of each file that was read, by name."""
    with_warm_up: "Reality | None" = None
    """Where advice is fitted on rounds before the game: those rounds, followed by the game's own. See `fitted_on`."""

    @cached_property
    def cache(self) -> dict[Any, Any]:
        """What becomes `Setup.cache` in every game on this Reality."""
        return {}

    @property
    def class_count(self) -> int:
        """How many classes the game should have, or 0 where the Reality does not say."""
        return len(self.classes)

    def column(self, name: str) -> NDArray[Any]:
        """One value for each round, for packs and delays. Raises `InputError` if there is no such column."""
        raise InputError(f"this Reality has no column {name!r}. Columns come from tables.")

    def dates(self, name: str, *, local: bool = False) -> NDArray[np.datetime64]:
        """A column read as instants in UTC or, with `local`, as the clock times that are written there."""
        return self.column(name).astype("datetime64[us]")

    def place(self, row: int) -> str:
        """Where the user finds a round, counted from 0, for error messages."""
        return f"round {row + 1}"

    def fitted_on(self, arrived: NDArray[np.bool_]) -> Self:
        """This Reality, with advice that is fitted only on these rounds of the warm-up."""
        raise NotImplementedError


class Stream(Reality, ABC):
    """An oblivious Reality: every move is fixed beforehand."""

    @abstractmethod
    def blocks(self) -> Iterator[Rounds]:
        """All the rounds in order, in blocks of any size. Every call gives the same rounds."""


class Data(Stream):
    """An oblivious Reality that is held in memory."""

    def __init__(
        self,
        outcomes: ArrayLike,
        advice: ArrayLike | None = None,
        objects: ArrayLike | None = None,
        *,
        experts: Sequence[str] | None = None,
        attributes: Sequence[str] | None = None,
    ) -> None:
        arrays = [None if given is None else numbers(given, "data") for given in (advice, objects)]
        self.table = Rounds.of(numbers(outcomes, "outcomes"), *arrays)
        self.rounds = len(self.table)
        self.experts = tuple(experts or numbered("expert", self.table.advice.shape[1]))
        self.attributes = tuple(attributes or numbered("attribute", self.table.objects.shape[1]))

    @property
    def class_count(self) -> int:
        return self.table.advice.shape[2] if self.table.advice.ndim == 3 else len(self.classes)

    def blocks(self) -> Iterator[Rounds]:
        yield self.table


class Adversary(Reality, ABC):
    """An adaptive Reality, for one game: it sees the predictions before it chooses the outcomes."""

    def announce(self, size: int) -> Pack:
        """The next pack, of `size` rounds or, if it prefers, fewer. The default has no advice and no objects."""
        nothing = np.empty((size, 0))
        return Pack(nothing, nothing)

    @abstractmethod
    def respond(self, pack: Pack, predictions: Array) -> Array:
        """The outcomes of the pack that it announced last."""


class Source(Plugin):
    """A strategy for Reality."""

    kind = "source"
    random: ClassVar[bool] = True
    """Set to False if the seed changes nothing, and a study opens the source once for all its seeds."""
    attacks: ClassVar[Sequence[Mapping[str, Any]]] = ()
    """The parameters with which `gamesim verify` plays this source: `[{}]` for one game with the defaults.

    The search adds `rounds`, the numbers of `experts` and `attributes`, and `rounds_per_move` (how many rounds are
    predicted before an outcome shows), where the source has those parameters. If `experts` is given here as a mapping,
    the number goes in as its `count`.
    """

    @abstractmethod
    def open(self, game: Game, rng: np.random.Generator) -> Stream | Adversary:
        """A fresh Reality. Raise `InputError` for a game that it cannot play."""

    @classmethod
    def recording(cls, rounds: Rounds) -> "Source | None":
        """Optional: a source whose parameters spell out these rounds. Counterexamples are saved through it."""
        return None


def finite_part(space: OutcomeSpace | PredictionSpace) -> Interval:
    """Where invented moves lie: from end to end of a bounded space, else as near to [0, 1] as the space allows."""
    low = space.low if space.bounded else min(max(0.0, space.low), space.high - 1)
    high = space.high if space.bounded else low + 1
    # A space that only just leaves 0 out does so because the loss blows up there.
    return Interval(high / 10 if 0 < low < EPSILON * high else low, high)


def numbered(stem: str, count: int) -> tuple[str, ...]:
    return tuple(f"{stem}_{number}" for number in range(1, count + 1))
