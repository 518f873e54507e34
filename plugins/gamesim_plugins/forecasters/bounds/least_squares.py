"""The bound of ridge regression, against every vector of weights."""

import math
from dataclasses import dataclass, replace

import numpy as np

from gamesim import Array, Auditor, Guarantee, IntArray, Played, Setup
from gamesim.compiled import frozen, inline, vectorising
from gamesim_plugins.forecasters.bounds.potential import mixing_regret
from gamesim_plugins.forecasters.bounds.regrets import EPSILON, ROUNDINGS, check_sums


@dataclass(frozen=True, kw_only=True)
class LeastSquaresBound(Guarantee):
    """Σ (ŷ − y)² − min_w (L_w + λ‖w − q‖²) ≤ E² ln det(I + Σ x xᵀ/λ), and what a grid or copies add to that."""

    name: str = "regret"
    pack_limit: int | None = 1
    allows_sleepers: bool = True
    prior: Array
    penalty: float
    members: int = 1
    """With more than one, `penalty` is the least of a grid, and is relative to the first advice."""
    largest_offset: float

    def audit(self, setup: Setup) -> Auditor:
        return LeastSquaresAuditor(self, setup)

    def for_copies(self) -> Guarantee:
        unknown = "each copy takes its λ from its own first round, and the transcript does not say which that was"
        return replace(self, excuse=unknown) if self.members > 1 else self


class LeastSquaresAuditor(Auditor):
    saves_private = False

    def __init__(self, guarantee: LeastSquaresBound, setup: Setup) -> None:
        self._guarantee, self._space = guarantee, setup.game.prediction_space
        self.factor = np.zeros((len(setup.experts), len(setup.experts) + 1))
        """The triangular factor of the rows (x, y − q·x), after the rows of √λ I."""
        self.totals = np.zeros(7)
        """As `_follow` names them."""

    def check(self, played: Played) -> None:
        bound, copies, found = self._guarantee, played.progress.most_waiting, np.empty((len(played), 7))
        moves = frozen(played.advice), frozen(played.predictions), frozen(played.outcomes)
        terms = bound.penalty, bound.members > 1, float(bound.largest_offset), self._space.high - self._space.low
        _follow(self.factor, self.totals, bound.prior, moves, copies.repeat(played.sizes), terms, found)
        excess, log_det, largest_error, distance, squares, largest, error = found[played.sizes.cumsum() - 1].T
        bounds = copies * largest_error**2 * log_det + (copies - 1) * distance
        if bound.members > 1:
            bounds += mixing_regret(bound.members, squares, largest)
        self.record(played.progress.rounds, excess, bounds, error)

    def check_state(self) -> None:
        experts = len(self._guarantee.prior)
        check_sums(self.totals, 7)
        check_sums(self.factor, experts, experts + 1)


@vectorising
def _follow(
    factor: Array,
    totals: Array,
    prior: Array,
    moves: tuple[Array, Array, Array],
    copies: IntArray,
    terms: tuple[float, bool, float, float],
    found: Array,
) -> None:
    """Write the totals after each round: the measured side, ln det, E, λ‖w − q‖², Σ H_t², max H_t and the rounding."""
    (advice, predictions, outcomes), (penalty, tuned, largest_offset, width), last = moves, terms, len(prior)
    excess, log_det, largest_error, distance, squares, largest, rounding = totals
    row = np.zeros(last + 32)
    for t in range(len(outcomes)):
        awake = total = 0.0
        for n in range(last):
            awake += advice[t, n] == advice[t, n]
            total += advice[t, n] if advice[t, n] == advice[t, n] else 0.0
        if awake and not math.isnan(outcomes[t]):
            centre = size = spread = fitted = 0.0
            for n in range(last):
                row[n] = x = advice[t, n] if advice[t, n] == advice[t, n] else total / awake
                centre, size, spread = centre + prior[n] * x, size + x * x, spread + (x - outcomes[t]) ** 2
                fitted += factor[n, last] ** 2
            counted = min(max(size, spread / largest_offset**2), largest_offset**2 * spread or size)
            scale = counted / last if tuned else 1.0
            for n in range(last if factor[0, 0] == 0 else 0):
                factor[n, n] = math.sqrt(penalty * scale)
            row[last], error = outcomes[t] - centre, abs(predictions[t] - outcomes[t])
            shrink = _rotate_in(factor, row) if size else 1.0
            excess, log_det = excess + (error**2 - row[last] ** 2), log_det - 2 * math.log(shrink)
            largest_error = max(largest_error, min(abs(row[last]) / shrink, width) if tuned else error)
            span = 2 * error * min(2 * math.sqrt(max(1 - shrink**2, 0.0) * fitted) / shrink, width) if tuned else 0.0
            squares, largest = squares + span**2, max(largest, span)
            moved = EPSILON * (ROUNDINGS + last) * (math.sqrt(size) + abs(outcomes[t]) + error)
            rounding += moved * (2 * error + 2 * abs(row[last]) + moved) + EPSILON * abs(excess)
        if copies[t] > 1:
            distance = penalty * _squared_solution(factor, row)
        found[t] = totals[:] = excess, log_det, largest_error, distance, squares, largest, rounding


@inline
def _rotate_in(factor: Array, row: Array) -> float:
    """Take a row into the factor, and leave its residual last. Returns 1/√(1 + h)."""
    shrink = 1.0
    for i in range(len(factor)):
        length = math.sqrt(factor[i, i] ** 2 + row[i] ** 2)
        cosine, sine = factor[i, i] / length, row[i] / length
        shrink *= cosine
        for j in range(i, len(factor) + 1):
            factor[i, j], row[j] = cosine * factor[i, j] + sine * row[j], cosine * row[j] - sine * factor[i, j]
    return shrink


@inline
def _squared_solution(factor: Array, solution: Array) -> float:
    """‖w − q‖², for the best w."""
    last, total = len(factor), 0.0
    for i in range(last - 1, -1, -1):
        rest = factor[i, last]
        for j in range(i + 1, last):
            rest -= factor[i, j] * solution[j]
        solution[i] = rest / factor[i, i] if rest else 0.0
        total += solution[i] ** 2
    return total
