"""Bounds on the loss in terms of each expert's loss."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from gamesim.arrays import EPSILON, Array, IntArray, frozen
from gamesim.compiled import PerExpert, inline, jit
from gamesim.contracts.guarantee import Auditor, Guarantee, Played, Progress
from gamesim.contracts.setup import Setup
from gamesim.guarantees.rounding import ROUNDINGS_PER_PREDICTION, resolution

Term: TypeAlias = float | Callable[[Progress], ArrayLike]


@dataclass(frozen=True, kw_only=True)
class RegretBound(Guarantee):
    """Loss ≤ factor · L_n + scale · penalty_n + offset, for every expert n and after every pack.

    `factor`, `scale` and `offset` are numbers, or functions of `Progress`. An expert who is asleep is charged the
    forecaster's own loss, so with a factor of 1 this bounds the regret over the rounds in which it was awake.
    """

    name: str = "regret"
    factor: Term = 1.0
    penalty: float | Array = 0.0
    """One number, or one for each expert."""
    scale: Term = 1.0
    offset: Term = 0.0
    averaged: bool = False
    """Whether each loss is divided by the size of its pack."""
    rounding: float = 0.0
    """A size that the rounding error of a prediction's loss grows with, besides the bound: 1/η, after a logarithm."""

    def __post_init__(self) -> None:
        if callable(self.penalty):
            raise TypeError("`penalty` is fixed for the whole game. Put what changes in `scale` or `offset`.")

    def audit(self, setup: Setup) -> Auditor:
        return RegretAuditor(self, setup)


class RegretAuditor(Auditor):
    saves_private = False
    regrets: PerExpert
    charged: PerExpert

    def __init__(self, guarantee: RegretBound, setup: Setup) -> None:
        experts = len(setup.experts)
        self._guarantee = guarantee
        self._penalties = np.full(experts, guarantee.penalty, dtype=np.float64)
        largest_penalty = float(self._penalties.max(initial=0.0, where=np.isfinite(self._penalties)))
        self._resolution = resolution(setup.game) + max(guarantee.rounding, largest_penalty)
        self.regrets = np.zeros(experts)
        self.charged = np.zeros(experts)
        self.finite_loss = 0.0

    def check(self, played: Played) -> None:
        bound, rounds = self._guarantee, played.progress.rounds
        factors, scales, offsets = (
            _for_each_pack(term, played.progress) for term in (bound.factor, bound.scale, bound.offset)
        )
        sizes, ends = frozen(played.sizes, np.int64), frozen(rounds, np.int64)
        slacks, shares, bounds, last = found = np.zeros((4, len(self.regrets)))
        slacks[:] = math.inf
        broken, self.finite_loss = _scan(
            (self.regrets, self.charged, self.finite_loss),
            (played.losses, played.expert_losses, sizes, ends),
            (factors, scales, offsets, self._penalties, bound.averaged, self._resolution),
            found,
        )
        if broken < len(rounds) and self.broken_at is None:
            self.broken_at = int(rounds[broken])
        self.slack, self.used = float(slacks.min(initial=self.slack)), float(shares.max(initial=self.used))
        self.measured = math.nan  # if every expert's loss is infinite, there is no closest one to draw
        if (last < math.inf).any():
            self.bound = float(bounds[closest := np.nanargmin(last)])
            self.measured = self.bound - float(last[closest])


def _for_each_pack(term: Term, progress: Progress) -> Array:
    return frozen(term(progress) if callable(term) else term).ravel()


@inline
def regret_after(regret: float, own_loss: float, loss: float) -> float:
    """A regret after one more round. It stands if the expert is asleep, and two infinite losses are a draw."""
    moved = regret + (own_loss - loss)
    return moved if moved == moved else regret


@jit
def _scan(
    sums: tuple[Array, Array, float],
    moves: tuple[Array, Array, IntArray, IntArray],
    terms: tuple[Array, Array, Array, Array, bool, float],
    found: Array,
) -> tuple[int, float]:
    """Carry the sums through some packs. Returns the first pack that breaks the bound, and the new `finite_loss`.

    `found` gets each expert's least slack, the largest share of the bound, and the last bound and slack. The
    inequality is checked as regret − (factor − 1) · L_n ≤ scale · penalty + offset, since a regret stays small, and
    keeps its digits, where the two losses do not.
    """
    (regrets, charged, finite_loss), (own_losses, losses, sizes, rounds) = sums, moves
    factors, scales, offsets, penalties, averaged, resolution = terms
    slacks, shares, bounds, last = found[0], found[1], found[2], found[3]
    t, broken = 0, len(sizes)
    for p in range(len(sizes)):
        weight = 1 / sizes[p] if averaged else 1.0
        for _ in range(sizes[p]):
            own = weight * own_losses[t]
            finite_loss += abs(own) if abs(own) < math.inf else 0.0
            for n in range(len(regrets)):
                loss = weight * losses[t, n]
                # Nothing is promised against an expert whose loss is infinite.
                regrets[n] = -math.inf if loss == math.inf else regret_after(regrets[n], own, loss)
                charged[n] += loss if loss == loss else own
            t += 1
        factor, scale = factors[min(p, len(factors) - 1)], scales[min(p, len(scales) - 1)]
        offset, failures = offsets[min(p, len(offsets) - 1)], 0
        for n in range(len(regrets)):
            regret, bound = regrets[n], scale * penalties[n] + offset
            measured = regret - (factor - 1) * charged[n]
            measured = regret if (factor == 1) | (regret == -math.inf) else measured
            # Each round rounds the running sums once, and the prediction a few times.
            tolerance = rounds[p] * EPSILON * (finite_loss + ROUNDINGS_PER_PREDICTION * (abs(bound) + resolution))
            slack, share = bound - measured, measured / bound
            slacks[n] = slack if slack < slacks[n] else slacks[n]
            shares[n] = share if (bound > tolerance) & (share > shares[n]) else shares[n]
            bounds[n], last[n] = bound, slack
            failures += not ((-slack <= tolerance) | (bound == math.inf))
        broken = min(broken, p) if failures else broken
    return broken, finite_loss
