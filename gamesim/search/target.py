"""One guarantee under search: the games that it covers, and how it has fared in those that were played."""

import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from gamesim.arrays import IntArray
from gamesim.compiled import CompiledGame, CompiledLearner
from gamesim.compiled.state import fields_of
from gamesim.contracts.forecaster import Forecaster, Needs
from gamesim.contracts.guarantee import Guarantee, Verdict
from gamesim.contracts.setup import Setup
from gamesim.contracts.source import Data, Source, Stream, numbered
from gamesim.errors import InputError, PluginError, blaming
from gamesim.guarantees.expectation import NEEDS_SEEDS
from gamesim.loop import bounds
from gamesim.loop.arena import Arena
from gamesim.loop.claims import Claim
from gamesim.registry import Registry
from gamesim.results import Result
from gamesim.search.case import Case, game_keys
from gamesim.search.findings import Finding

SCENARIO = "the scenario"
LARGEST_PACK = 10_000
LONGEST_DELAY = 12
MOST_RECORDED = 250_000
"""The most numbers in a counterexample that is written out, which is within the limits on a scenario."""
ROUND_COST, NUMBER_COST, ADVERSARY_COST, PYTHON_COST = 100, 10, 10_000, 40_000
"""About how many nanoseconds a round takes; and how many more for each number, an adversary, and uncompiled code."""


@dataclass(frozen=True)
class Violation:
    """A game in which the guarantee broke, as its moves."""

    case: Case
    verdict: Verdict
    found_by: str


@dataclass(frozen=True)
class Encounter:
    """A game in which the guarantee broke, as the scenario keys that play it again."""

    keys: dict[str, object]
    experts: int
    verdict: Verdict
    found_by: str


class Target:
    """Plays the games of a search, which keep to the conditions of the theorem and to what the forecaster accepts."""

    def __init__(self, forecaster: Forecaster, guarantee: Guarantee, setup: Setup, seed: int, registry: Registry):
        self.forecaster, self.game, self.seed, self.registry = forecaster, bounds.fixed(setup.game), seed, registry
        self.experts, self.attributes = len(setup.experts), len(setup.attributes)
        limits = [limit for limit in (guarantee.pack_limit, forecaster.pack_limit()) if limit]
        self.largest_pack = min(*limits, LARGEST_PACK) if limits else None
        self.longest_delay = LONGEST_DELAY if guarantee.allows_late else 0
        self.sleepers = guarantee.allows_sleepers and Needs.ALL_AWAKE not in forecaster.requirements()
        self.claims: list[Claim] = []
        """The claim that it stands for, if the forecaster does not declare it."""
        excuse = NEEDS_SEEDS if getattr(guarantee, "expectation", False) else guarantee.excuse
        self.finding = Finding(guarantee.name, "not applicable", guarantee.statement, reason=excuse)
        self.skewed = False
        """Whether the search has given the forecaster a prior."""
        self.smallest: Violation | None = None
        self.earliest: Encounter | None = None
        """The violation that came in the earliest round, for when no short recording shows one."""

    @property
    def broken(self) -> bool:
        return bool(self.smallest or self.earliest)

    def cost(self, experts: int, *, adaptive: bool = False) -> float:
        """Of one round. Budgets rest on this estimate and never on a clock, so that the seed fixes the search."""
        cost = ROUND_COST + NUMBER_COST * self.width(experts) + ADVERSARY_COST * adaptive
        if not isinstance(self.game, CompiledGame):  # its substitution is quick only for many rounds at once
            return cost + PYTHON_COST * (6 if adaptive else 1)
        names = numbered("expert", experts), numbered("attribute", self.attributes)
        with suppress(InputError), blaming(f"The forecaster {self.forecaster.label!r}", "to start"):
            learner = self.forecaster.start(Setup(self.game, *names, largest_pack=1))
            if isinstance(learner, CompiledLearner):
                return cost + NUMBER_COST * sum(map(np.size, fields_of(learner.initial)))
        return cost + PYTHON_COST

    def width(self, experts: int) -> int:
        """How many numbers a round holds."""
        return (1 + experts) * math.prod(self.game.prediction_space.shape) + self.attributes

    def fitted(self, sizes: IntArray, experts: int, values: float) -> IntArray:
        """These packs, cut down to hold about this many numbers. Five packs, or as many as there are, always stay."""
        room = max(5, int(values / self.width(experts)))
        sizes = np.minimum(sizes, room // 5)
        return sizes[: np.searchsorted(np.cumsum(sizes), room, side="right")]

    def play(
        self, reality: Source | Stream, packs: IntArray | int, lags: IntArray | int, finder: str, *, keep: bool = True
    ) -> Result | None:
        """None if the forecaster or the Reality refuses this game."""
        try:
            arena = Arena(reality, self.game, **game_keys(packs, lags), seed=self.seed, registry=self.registry)
            return arena.play(self.forecaster, claims=self.claims, keep=keep)
        except InputError:
            return None
        except PluginError as error:
            raise PluginError(f"{error}\nThat was in a game of the search, against {finder}.") from None

    def try_case(self, case: Case, finder: str) -> Verdict | None:
        """Play a case, and keep it if it is the smallest violation so far. None if the guarantee did not apply."""
        data = Data(case.outcomes, case.advice, case.objects)
        verdict = self.verdict(self.play(data, case.sizes, case.lags, finder))
        if verdict and verdict.status == "violated" and (not self.smallest or case.size <= self.smallest.case.size):
            self.smallest = Violation(case, verdict, finder)
        return verdict

    def record(self, result: Result | None, lags: IntArray | int, finder: str, keys: dict[str, object]) -> None:
        """Count a game that has been played. A violation is checked again on a recording, which shrinking needs."""
        self.finding.count(verdict := self.verdict(result), finder)
        if not (result and verdict and verdict.round):
            return
        if not self.earliest or verdict.round < (self.earliest.verdict.round or 0):
            self.earliest = Encounter(keys, len(result.expert_losses), verdict, finder)
        width = self.width(len(result.expert_losses))
        if verdict.round * width <= MOST_RECORDED and result.rounds * width <= 100 * MOST_RECORDED:
            case = Case.played(result.transcript, lags)
            self.try_case(case.only(np.arange(len(case)) < verdict.round), finder)

    def verdict(self, result: Result | None) -> Verdict | None:
        verdicts = result.guarantees if result else ()
        own = [one for one in verdicts if one.name == self.finding.name]
        if any(one.status == "not checked" for one in own):
            self.finding.status = "not checked"  # unless some other game checks it
        return next((one for one in own if one.checked), None)
