"""What every guarantee has: a statement, conditions, and an auditor that sees only the transcript."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np

from gamesim.arrays import Array, IntArray
from gamesim.contracts.rounds import Stretch
from gamesim.contracts.setup import Setup
from gamesim.contracts.spaces import Interval


@dataclass(frozen=True)
class Progress:
    """How far the game has come, with one entry for each pack of a `Played`. Each counts that pack in."""

    rounds: IntArray
    largest_pack: IntArray
    smallest_pack: IntArray
    most_waiting: IntArray
    """The most rounds that have waited for their outcomes at once. With no late outcomes, the largest pack."""


@dataclass(frozen=True)
class Played(Stretch):
    """The next packs of the transcript. A round whose outcome is NaN has a loss of 0, and every expert asleep."""

    predictions: Array
    losses: Array
    expert_losses: Array
    """(rounds, experts), with NaN where an expert is asleep."""
    progress: Progress
    lags: IntArray | None = None
    """With a `delay`: each outcome arrived after the pack that holds the round this many rounds on."""


@dataclass(frozen=True)
class Verdict:
    """How one guarantee fared in one game."""

    name: str
    status: Literal["holds", "violated", "not applicable", "not checked"]
    slack: float | None = None
    """The smallest value of bound minus measured side, over all packs and experts."""
    used: float | None = None
    """The largest share of the bound that was used up. Above 1 is a violation."""
    round: int | None = None
    """The round, counted from 1, that ended the first pack after which it was broken."""
    reason: str | None = None
    """Why it is not applicable or not checked, or how to read the status."""
    statement: str = ""
    sides: list[list[float]] | None = None
    """Of a bound in expectation that is yet to be judged: `Auditor.sides`."""

    @property
    def checked(self) -> bool:
        return self.status in ("holds", "violated")

    def summary(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if value is not None or key == "slack"}


class Auditor(ABC):
    """Checks one guarantee through one game. `gamesim.Live` saves its attributes as it saves a learner's."""

    saves_private: ClassVar[bool] = True
    slack: float = math.inf
    used: float = 0.0
    broken_at: int | None = None
    measured: float = 0.0
    """The measured side after the latest pack, for plots."""
    bound: float = 0.0
    """What `measured` must not exceed after the latest pack."""
    sides: list[list[float]] | None = None
    """Only for a bound in expectation: each expert's measured side, bound and tolerance after the latest pack."""

    @abstractmethod
    def check(self, played: Played) -> None:
        """Check after each of these packs. Most auditors work out the two sides and call `record`."""

    def record(self, rounds: IntArray, measured: Array, bound: Array, tolerance: Array | float) -> None:
        """Take in both sides at the ends of some packs. `tolerance` is their rounding error. NaN is a violation.

        The sides may have a second axis, such as one for the experts.
        """
        measured, bound = np.broadcast_arrays(measured, bound)
        if not measured.size:
            return
        with np.errstate(invalid="ignore", divide="ignore"):
            slack = np.where(np.isposinf(bound), np.inf, bound - measured)
            shares = np.where((bound > tolerance) & (bound < np.inf), measured / bound, 0.0)
        broken = np.nonzero(~(slack >= -tolerance) | np.isneginf(slack))[0]
        if len(broken) and self.broken_at is None:
            self.broken_at = int(rounds[broken[0]])
        self.slack = float(np.min(slack, initial=self.slack))
        self.used = float(np.fmax.reduce(shares, axis=None, initial=self.used))
        closest = np.argmin(slack[-1])
        self.measured, self.bound = float(measured[-1].flat[closest]), float(bound[-1].flat[closest])


@dataclass(frozen=True, kw_only=True)
class Guarantee(ABC):
    """A bound that a forecaster declares, and the conditions of its theorem."""

    name: str
    statement: str = ""
    reference: str = ""
    pack_limit: int | None = None
    """It applies while no pack is larger than this."""
    allows_late: bool = False
    """Whether it survives late outcomes."""
    needs_lags: bool = False
    """Whether its auditor then needs `Played.lags`, which a live game does not have."""
    allows_sleepers: bool = False
    """Whether it survives missing advice."""
    within: Interval | None = None
    """It applies while all advice, predictions and outcomes lie in this interval."""
    excuse: str | None = None
    """Why it does not apply to this game at all, where that is known beforehand."""
    caveat: str | None = None
    """What a reader must be told along with a violation."""

    @abstractmethod
    def audit(self, setup: Setup) -> Auditor:
        """A fresh auditor."""


def listed(declared: Guarantee | Iterable[Guarantee] | None) -> list[Guarantee]:
    """What `Forecaster.guarantees` returned. A lone guarantee is a list of one."""
    guarantees = [declared] if isinstance(declared, Guarantee) else list(declared or ())
    if not all(isinstance(guarantee, Guarantee) for guarantee in guarantees):
        raise TypeError(f"`guarantees` must return a list of gamesim.Guarantee, not {declared!r:.80}.")
    return guarantees
