"""The bound of ML-Poly, from its potential Σ (R_n⁺)²/D_n."""

import math
import sys
from dataclasses import dataclass

import numpy as np

from gamesim import Array, Auditor, Guarantee, IntArray, Played, Setup
from gamesim.compiled import HUGE_REGRET, PerExpert, frozen, vectorising
from gamesim_plugins.forecasters.bounds.observed import ObservedBound, Totals
from gamesim_plugins.forecasters.bounds.regrets import EPSILON, Moves, check_sums, measure, moves_of

TINY = sys.float_info.min
"""The least square of a regret that keeps its digits."""


def mixing_regret(experts: int, squares: Array, largest: Array, first_square: Array | float = TINY) -> Array:
    """The most that `mlpol` can regret with packs of 1, given only Σ S_t², max S_t and a floor under its first B."""
    most = squares + largest**2
    return np.asarray(np.sqrt(experts * most * (1 + 3.1 * (np.log(most + first_square) - np.log(first_square)))))


@dataclass(frozen=True, kw_only=True)
class PotentialBound(Guarantee):
    name: str = "regret"
    statement: str = "regret ≤ R_n ≤ √(D_n Φ), where D_n = B + V_n and Φ sums Σ_m r_m²/D_m over the past"
    allows_sleepers: bool = True
    gradient: bool
    experts: int

    def audit(self, setup: Setup) -> Auditor:
        return PotentialAuditor(self.gradient, setup)

    def for_copies(self) -> Guarantee:
        """Each copy has its own D_n, and the transcript does not say which copy played a round."""

        def formula(so_far: Totals) -> Array:
            first_square = np.maximum(so_far.least**2 / 4, TINY)
            return mixing_regret(self.experts, so_far.squares, so_far.largest, first_square)

        statement = "regret ≤ R_n ≤ √(N D (1 + 3.1 ln(1 + 4D/min S_t²))), where D = Σ S_t² + max S_t²"
        return ObservedBound(statement=statement, formula=formula, gradient=self.gradient).for_copies()


class PotentialAuditor(Auditor):
    saves_private = False
    regrets: PerExpert
    squares: PerExpert

    def __init__(self, gradient: bool, setup: Setup) -> None:
        self._gradient, self._game = gradient, setup.game
        self.regrets, self.squares = np.zeros((2, len(setup.experts)))
        self.totals = np.zeros(3)
        """B, Φ, and the rounding error of the regrets."""

    def check(self, played: Played) -> None:
        state = self.regrets, self.squares, self.totals, float(self.slack), float(self.used)
        found = _follow(state, moves_of(played, self._game), frozen(played.progress.rounds, np.int64), self._gradient)
        self.slack, self.used, self.measured, self.bound, broken_at = found
        self.broken_at = self.broken_at or broken_at or None

    def check_state(self) -> None:
        check_sums(self.totals, 3)


@vectorising
def _follow(
    state: tuple[Array, Array, Array, float, float], moves: Moves, rounds: IntArray, gradient: bool
) -> tuple[float, float, float, float, int]:
    """Returns the new `slack`, `used`, `measured` and `bound`, and the first round that broke the bound, or 0."""
    (saved_regrets, saved_squares, totals, slack, used), sizes, t, broken_at = state, moves.sizes, 0, 0
    experts, largest, potential, error = len(saved_regrets), totals[0], totals[1], totals[2]
    work = np.zeros((5, experts + 32 + -experts % 8))  # rows that lie close together would keep a loop from vectorising
    regrets, squares, r, earlier, earlier_squares = work[0], work[1], work[2, :experts], work[3], work[4]
    measured = bound = 0.0
    for n in range(experts):
        regrets[n], squares[n] = saved_regrets[n], saved_squares[n]
    for p in range(len(sizes)):
        before, growth, close = largest, 0.0, 0
        for k in range(sizes[p]):
            for n in range(experts if k else 0):
                earlier[n], earlier_squares[n] = earlier[n] + r[n], earlier_squares[n] + r[n] * r[n]
            error, larger = error + measure(moves, t + k, gradient, r), 0
            for n in range(experts):
                larger += r[n] * r[n] > largest
            for n in range(experts if larger else 0):
                largest = max(largest, r[n] * r[n])
        t, floor, stretch = t + sizes[p], (before or largest) + TINY, 1 / (used + TINY)
        for n in range(experts):
            of_pack, new_squares = earlier[n] + r[n], squares[n] + (earlier_squares[n] + r[n] * r[n])
            divisor, regret = floor + (squares[n] if before else new_squares), regrets[n] + of_pack
            growth += of_pack * of_pack / divisor
            regrets[n], squares[n] = regret, new_squares
            # Roots are slow, so they are taken only if the bound before this pack would give a new `slack` or `used`.
            near, far, limit = regret + slack, regret * stretch, 0.999999 * potential * divisor
            close += (near * abs(near) >= limit) | (far * abs(far) >= limit)
        for n in range(experts if sizes[p] > 1 else 0):
            earlier[n] = earlier_squares[n] = 0.0
        potential, least = potential + min(growth, experts * sizes[p]), math.inf
        for n in range(experts if close or p == len(sizes) - 1 else 0):
            limit = math.sqrt((largest + squares[n] + TINY) * potential) if largest < HUGE_REGRET**2 else math.inf
            room, tolerance = limit - regrets[n], error + rounds[p] * (EPSILON * limit + math.sqrt(TINY))
            slack, used = min(slack, room), max(used, regrets[n] / limit if limit > tolerance else 0.0)
            broken_at = broken_at or (0 if room >= -tolerance else rounds[p])
            if room <= least:
                least, measured, bound = room, regrets[n], limit
    for n in range(experts):
        saved_regrets[n], saved_squares[n] = regrets[n], squares[n]
    totals[:] = largest, potential, error
    return slack, used, measured, bound, broken_at
