"""S_n for a kernel with few features: one series for each feature, so that a round's cost does not grow."""

import math

import numpy as np

from gamesim import Array, IntArray, Kernel, Setup
from gamesim.compiled import inline, jit
from gamesim_plugins.forecasters.k29.root import RESOLUTION, move, solve
from gamesim_plugins.forecasters.k29.series import GROUP, TERMS, Fields, Formula, Series, expand, find_bin, padded
from gamesim_plugins.forecasters.k29.sums import Sums, check_array
from gamesim_plugins.kernels.pairs import aligned_zeros

_BLOCK = 4096
_ONE = np.ones(1)


class FeatureSums(Sums):
    """S_n(p) = Σ_f φ_f(x_n) S_f(p), where the series S_f weighs each past round by φ_f(x_i)."""

    def __init__(self, rule: Formula, kernel: Kernel, setup: Setup, features: int) -> None:
        super().__init__(rule, kernel, setup)
        self._count = features
        self._series: Array = np.zeros((features, TERMS, 0))
        """The coefficient of u^k in bin b of S_f is at [f, k, b]."""

    @property
    def coefficients(self) -> Array:
        """The series as `Live` saves them: at [b // GROUP, k, f, b % GROUP]."""
        return self._series.reshape(self._count, TERMS, self._series.shape[2] // GROUP, GROUP).swapaxes(0, 2)

    @coefficients.setter
    def coefficients(self, saved: Array) -> None:
        groups = np.size(saved) // (TERMS * self._count * GROUP)
        check_array("coefficients", saved, (groups, TERMS, self._count, GROUP))
        self._series = saved.swapaxes(0, 2).reshape(self._count, TERMS, groups * GROUP).copy()

    def check_state(self) -> None:
        super().check_state()
        check_array("coefficients", self._series, (self._count, TERMS, self.centres.size))

    def _next_block(self) -> int:
        # For each bin, a round takes a step for each feature and at most about 100 steps to find its root.
        steps = min(self.bins + _BLOCK, self._most_bins) * (self._count + 100)
        return min(_BLOCK, 1 + 2**26 // steps)

    def _play_block(self, objects: Array, outcomes: Array, sizes: IntArray, forecasts: Array, bets: Array) -> None:
        self._make_room(len(objects))
        past = self._fields, self._series, self.centres, self.bins
        self.bins = _play(*past, self._features(objects), outcomes, sizes, forecasts, bets)

    def _learn_block(self, objects: Array, forecasts: Array, outcomes: Array) -> None:
        self._make_room(len(objects))
        past = self._fields, self._series, self.centres, self.bins
        self.bins = _learn(*past, self._features(objects), forecasts, outcomes)

    def _make_room(self, rounds: int) -> None:
        super()._make_room(rounds)
        if (old := self._series).shape[2] < self.centres.size:
            self._series = aligned_zeros(self._count, TERMS, self.centres.size)
            self._series[:, :, : old.shape[2]] = old

    def _features(self, objects: Array) -> Array:
        with np.errstate(over="ignore", invalid="ignore"):  # the forecast is then NaN, and the learner says why
            features = np.ascontiguousarray(self.kernel_for(objects).features(objects), dtype=np.float64)
        if features.shape != (len(objects), self._count):
            raise ValueError(f"the kernel's `features` have shape {features.shape}, not {len(objects), self._count}")
        return features


class ConstantSums(FeatureSums):
    """Without objects a round takes less time than making its arrays would, so this passes numbers."""

    def forecast(self, objects: Array) -> Array:
        forecasts = np.empty(len(objects))
        forecasts.fill(_root(self._fields, self._series, self.centres, self.bins))
        return forecasts

    def learn(self, objects: Array, forecasts: Array, outcomes: Array) -> None:
        if len(outcomes) == 1 and self.bins < self.centres.size:
            self.bins = _learn_one(
                self._fields, self._series, self.centres, self.bins, forecasts.item(), outcomes.item()
            )
        else:
            super().learn(objects, forecasts, outcomes)


@inline
def _combine(series: Array, bins: int, phi: Array, values: Array, magnitudes: Array) -> float:
    """Write the coefficients of Σ_f φ_f S_f to `values`, and return K(x_n, x_n)."""
    diagonal = 0.0
    for k in range(TERMS):
        for b in range(bins):
            values[k, b] = magnitudes[k, b] = 0.0
    for f in range(len(phi)):
        weight = phi[f]
        diagonal += weight * weight
        for k in range(TERMS):
            for b in range(bins):
                term = weight * series[f, k, b]
                values[k, b] += term
                magnitudes[k, b] += abs(term)
    for k in range(TERMS):
        for b in range(bins):
            # Where the kernel is 0 its features cancel only up to rounding, and the sign of the rest means nothing.
            values[k, b] = 0.0 if abs(values[k, b]) < magnitudes[k, b] * (16 * RESOLUTION) else values[k, b]
    return diagonal


@inline
def _add(
    rule: Formula, series: Array, centres: Array, used: int, phi: Array, forecast: float, outcome: float, work: Array
) -> int:
    """Learn one round, and return how many bins are then in use."""
    if math.isnan(forecast + outcome):
        return used
    b = find_bin(rule, centres, used, forecast)
    expand(rule, centres[b], forecast, outcome, work)
    for f in range(len(phi)):
        for k in range(TERMS):
            series[f, k, b] += phi[f] * work[k]
    return max(used, b + 1)


@jit
def _play(
    fields: Fields,
    series: Array,
    centres: Array,
    used: int,
    features: Array,
    outcomes: Array,
    sizes: IntArray,
    forecasts: Array,
    bets: Array,
) -> int:
    rule, flat, first = Formula(*fields), centres.ravel(), 0
    values, magnitudes, polynomial = np.empty_like(series[0]), np.empty_like(series[0]), np.empty(TERMS)
    for size in sizes:
        for n in range(first, first + size):
            if len(series) == 1 and features[n, 0] == 1:  # as without objects, where combining would only copy
                move(Series(rule, series[0], flat, padded(used), 1.0), n, forecasts, bets)
            else:
                diagonal = _combine(series, padded(used), features[n], values, magnitudes)
                move(Series(rule, values, flat, padded(used), diagonal), n, forecasts, bets)
        for n in range(first, first + size):
            used = _add(rule, series, flat, used, features[n], forecasts[n], outcomes[n], polynomial)
        first += size
    return used


@jit
def _learn(
    fields: Fields, series: Array, centres: Array, used: int, features: Array, forecasts: Array, outcomes: Array
) -> int:
    rule, flat, polynomial = Formula(*fields), centres.ravel(), np.empty(TERMS)
    for n in range(len(outcomes)):
        used = _add(rule, series, flat, used, features[n], forecasts[n], outcomes[n], polynomial)
    return used


@jit
def _root(fields: Fields, series: Array, centres: Array, used: int) -> float:
    return solve(Series(Formula(*fields), series[0], centres.ravel(), padded(used), 1.0))


@jit
def _learn_one(fields: Fields, series: Array, centres: Array, used: int, forecast: float, outcome: float) -> int:
    return _add(Formula(*fields), series, centres.ravel(), used, _ONE, forecast, outcome, np.empty(TERMS))
