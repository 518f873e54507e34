"""The contract of a forecaster: parameters in `Forecaster`, state in `Learner`."""

import enum
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from gamesim.arrays import Array
from gamesim.contracts.guarantee import Guarantee
from gamesim.contracts.plugin import Plugin
from gamesim.contracts.rounds import Pack, Stretch
from gamesim.contracts.setup import Setup


class Needs(enum.Flag):
    """What a forecaster cannot do without. The loop refuses a game that lacks it, and says why."""

    NOTHING = 0
    EXPERTS = enum.auto()
    ALL_AWAKE = enum.auto()
    """No missing advice."""
    BOUNDS = enum.auto()
    """A bounded game."""
    BINARY = enum.auto()
    """Two outcomes only: the ends of the game's interval, or its two classes."""
    MIXTURES = enum.auto()
    """Predictions that can be averaged, which labels cannot."""
    NUMBERS = enum.auto()
    """Predictions that are single numbers, and not probability vectors."""
    OBJECTS = enum.auto()


class Learner(ABC):
    """A forecaster's state in one game. `predict` and `observe` are all that it must have.

    `gamesim.Live` saves its attributes, and any properties that have setters: numbers, text, arrays, random
    generators, containers of those, and objects that `start` makes.
    """

    saves_private: ClassVar[bool] = True
    """Set to False if the attributes with a leading underscore are only constants and caches, and need no saving."""
    note_size: int = 0
    """How many numbers `predict` writes to each row of `pack.notes`."""
    chunk: int | None = None
    """About how many rounds `replay` would like at a time, if fewer than the loop's choice."""

    @abstractmethod
    def predict(self, pack: Pack) -> Array:
        """A prediction for each round of the pack."""

    @abstractmethod
    def observe(self, pack: Pack, predictions: Array, outcomes: Array) -> None:
        """Learn from the rounds whose outcomes have just arrived. Unless outcomes are late, that is the last pack."""

    def forget(self, pack: Pack) -> None:  # noqa: B027
        """Hear that these rounds will never have an outcome."""

    def replay(self, stretch: Stretch) -> Array | None:
        """Optional, for speed: play many packs at once, exactly as stepping would. None leaves them to stepping."""
        return None

    def weights(self) -> Array | None:
        """Optional, for reports: the weight that each expert would get now if all were awake."""
        return None

    def make_canonical(self) -> None:  # noqa: B027
        """Optional, for `minimax`: drop from the state what no later prediction depends on, so more states merge."""


class Forecaster(Plugin):
    """A strategy for Forecaster or Learner."""

    kind = "forecaster"
    needs: ClassVar[Needs] = Needs.NOTHING

    name: str | None = None
    """The label in results. The default is the type."""

    @property
    def label(self) -> str:
        return self.name or self.type

    def requirements(self) -> Needs:
        """`needs`, for a forecaster whose needs depend on its parameters."""
        return self.needs

    def pack_limit(self) -> int | None:
        """The largest pack that it accepts, if it has a limit."""
        return None

    @abstractmethod
    def start(self, setup: Setup) -> Learner:
        """Fresh state. Raise `InputError` for a game that these parameters cannot play."""

    def guarantees(self, setup: Setup) -> Sequence[Guarantee]:
        """The theorems that cover exactly these parameters in this game."""
        return ()

    def proof_steps(self, setup: Setup) -> Sequence[Guarantee]:
        """The inequalities that their proofs use in each round. A plain run checks them only where they are claimed."""
        return ()
