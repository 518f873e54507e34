"""The Aggregating Algorithm, and its three forms for packs.

All four give expert n the log-weight ln q_n − η L_n / K, and predict by the game's substitution at the rate η itself.
They differ only in K.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from gamesim import Array, Guarantee, InputError, IntArray, Learner, Needs, Progress, RegretBound, Setup, log_weights
from gamesim.compiled import (
    CompiledLearner,
    PerExpert,
    Round,
    inline,
    most_awake,
    scratch,
    substitute,
)
from gamesim_plugins.forecasters.shared import WithPrior, charge
from gamesim_plugins.forecasters.steps import Step

PACKS_PAPER = "Kalnishkan (2019), Aggregating Algorithm for prediction of packs"


class Substituting(WithPrior):
    """What the learners that predict by substitution share."""

    needs = Needs.EXPERTS | Needs.BOUNDS

    eta: float | None = Field(default=None, gt=0)
    """The learning rate. The default is the largest at which the game is mixable, or else 1 over its losses' range."""

    def rate(self, setup: Setup) -> float:
        return self.eta or setup.game.mixable_rate() or 1 / (setup.game.spread() or 1.0) or 1.0

    def terms(self, setup: Setup) -> dict[str, Any]:
        """What their bounds share: C on the expert's loss, (C/η) ln(1/q_n), and the conditions for both."""
        eta = self.rate(setup)
        constant = setup.game.mixability_constant(eta)
        return {
            "factor": constant or math.nan,
            "penalty": -np.log(setup.prior(self.prior)) * (constant or math.nan) / eta,
            "rounding": (constant or 1) / eta,
            "allows_sleepers": constant == 1,
            "excuse": None if constant else f"no constant C is known for the game {setup.game.type!r} at η = {eta:g}",
            "reference": self.reference,
        }

    def steps_with(self, setup: Setup, **rule: Any) -> list[Guarantee]:
        """The step of their proofs, under the same conditions as their bounds."""
        terms = self.terms(setup)
        rule |= {key: terms[key] for key in ("allows_sleepers", "excuse", "reference")}
        return [Step(prior=setup.prior(self.prior), eta=self.rate(setup), constant=terms["factor"], **rule)]


class Aggregating(Substituting):
    def _start(self, setup: Setup, divisor: int = 1, follows_packs: bool = False, averages: bool = False) -> Learner:
        log_prior, losses = np.log(setup.prior(self.prior)), np.zeros(len(setup.experts))
        state = State(self.rate(setup), follows_packs, averages, np.full(1, divisor), log_prior, losses)
        return CompiledLearner(state, setup, note_size=int(averages), only_substitutes=True)


class AA(Aggregating):
    """The Aggregating Algorithm: weights q_n exp(−η L_n).

    Guarantee, for packs of 1: Loss ≤ C L_n + (C/η) ln(1/q_n).
    """

    type = "aa"
    reference = "Vovk (1998), A game of prediction with expert advice"

    def start(self, setup: Setup) -> Learner:
        return self._start(setup)

    def guarantees(self, setup: Setup) -> list[Guarantee]:
        return [RegretBound(statement="Loss ≤ C L_n + (C/η) ln(1/q_n)", pack_limit=1, **self.terms(setup))]

    def proof_steps(self, setup: Setup) -> list[Guarantee]:
        return self.steps_with(setup, pack_limit=1)


class AAPMax(Aggregating):
    """AA for packs of a known largest size K: weights q_n exp(−η L_n / K).

    Guarantee: Loss ≤ C L_n + K (C/η) ln(1/q_n).
    """

    type = "aap-max"
    examples = ({}, {"max_pack": 7})
    reference = PACKS_PAPER

    max_pack: int | None = Field(default=None, ge=1, le=2**53)
    """K. The default is the largest pack of the game, where that is known beforehand."""

    def pack_limit(self) -> int | None:
        return self.max_pack

    def start(self, setup: Setup) -> Learner:
        return self._start(setup, divisor=self._largest(setup))

    def guarantees(self, setup: Setup) -> list[Guarantee]:
        largest, statement = self._largest(setup), "Loss ≤ C L_n + K (C/η) ln(1/q_n)"
        return [RegretBound(statement=statement, scale=largest, pack_limit=largest, **self.terms(setup))]

    def proof_steps(self, setup: Setup) -> list[Guarantee]:
        return self.steps_with(setup, divisor=self._largest(setup), pack_limit=self._largest(setup))

    def _largest(self, setup: Setup) -> int:
        if largest := self.max_pack or setup.largest_pack:
            return largest
        raise InputError("the largest pack is not known beforehand. Set it, or use 'aap-incremental'.", ("max_pack",))


class AAPIncremental(Aggregating):
    """AA for packs of any size: weights q_n exp(−η L_n / K), with K the largest pack so far, this one included.

    When K grows, all past losses are divided by the new K. Guarantee: Loss ≤ C L_n + K (C/η) ln(1/q_n).
    """

    type = "aap-incremental"
    reference = PACKS_PAPER

    def start(self, setup: Setup) -> Learner:
        return self._start(setup, follows_packs=True)

    def guarantees(self, setup: Setup) -> list[Guarantee]:
        statement = "Loss ≤ C L_n + K_max (C/η) ln(1/q_n)"
        return [RegretBound(statement=statement, scale=largest_pack, **self.terms(setup))]

    def proof_steps(self, setup: Setup) -> list[Guarantee]:
        return self.steps_with(setup, divisor=None)


class AAPCurrent(Aggregating):
    """AA for packs of any size, with each loss divided by the size of its own pack.

    Guarantees: the bound of `aa` on those averaged losses, and Loss ≤ (K_max/K_min) C L_n + K_max (C/η) ln(1/q_n).
    """

    type = "aap-current"
    reference = PACKS_PAPER

    def start(self, setup: Setup) -> Learner:
        return self._start(setup, averages=True)

    def guarantees(self, setup: Setup) -> list[Guarantee]:
        terms = self.terms(setup)
        statement = "Loss ≤ C L_n + (C/η) ln(1/q_n), on losses averaged within packs"
        averaged = RegretBound(name="average regret", statement=statement, averaged=True, **terms)
        constant = terms.pop("factor")
        plain = RegretBound(
            statement="Loss ≤ (K_max/K_min) C L_n + K_max (C/η) ln(1/q_n)",
            factor=lambda progress: constant * progress.largest_pack / progress.smallest_pack,
            scale=largest_pack,
            **terms,
        )
        return [averaged, plain]

    def proof_steps(self, setup: Setup) -> list[Guarantee]:
        return self.steps_with(setup, averaged=True)


def largest_pack(progress: Progress) -> IntArray:
    return progress.largest_pack


class State(NamedTuple):
    eta: float
    follows_packs: bool
    """Whether K is the largest pack so far."""
    averages: bool
    """Whether each loss is divided by the size of its own pack."""
    divisor: Array
    """K"""
    log_prior: PerExpert
    """ln q_n"""
    losses: PerExpert
    """L_n"""

    @inline
    def predict(self, now: Round) -> None:
        if self.follows_packs:
            self.divisor[0] = max(self.divisor[0], now.pack_size)
        if self.averages:
            now.notes[0] = 1 / now.pack_size
        # Losses are taken relative to the leader's, which keeps their digits. If all are infinite, the prior stands.
        leader, rate, logs = most_awake(self.losses, now.advice, -1.0), self.eta / self.divisor[0], scratch(now)
        for n in range(len(logs)):
            behind = self.losses[n] - leader
            logs[n] = self.log_prior[n] - rate * (behind if leader < math.inf else 0.0)
        substitute(now, self.eta, logs)

    @inline
    def update(self, now: Round, outcome: float) -> None:
        charge(self.losses, now, outcome, now.notes[0] if self.averages else 1.0)

    def make_canonical(self) -> None:
        self.losses[:] -= self.losses.min()

    def weights(self) -> Array:
        return np.exp(log_weights(np.exp(self.log_prior), self.losses, self.eta / self.divisor[0]))
