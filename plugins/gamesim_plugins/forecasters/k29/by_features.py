"""S_n for a kernel with few features: one series for each feature, so that a round's cost does not grow."""

import numpy as np

from gamesim import Array, Kernel, Setup
from gamesim.compiled import aligned_zeros, inline, vectorising
from gamesim_plugins.forecasters.k29.root import RESOLUTION, move, solve
from gamesim_plugins.forecasters.k29.series import GROUP, TERMS, Fields, Formula, Series, expand, padded
from gamesim_plugins.forecasters.k29.sums import Block, Sums, check_array

_BLOCK = 4096
_ROUNDING = 16 * RESOLUTION
_ONE = np.ones(1)


class FeatureSums(Sums):
    """S_n(p) = Σ_f φ_f(x_n) S_f(p), where the series S_f weighs each past round by φ_f(x_i)."""

    def __init__(self, rule: Formula, kernel: Kernel, setup: Setup, features: int) -> None:
        super().__init__(rule, kernel, setup)
        self._count = features
        self._series: Array = np.zeros((features, TERMS, 0))
        """The coefficient of u^k in bin b of S_f is at [f, k, b]."""
        self._work: Array = np.zeros((TERMS, 0))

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
        return min(_BLOCK, 1 + 2**26 // (min(self.bins + _BLOCK, self._most_bins) * (self._count + 100)))

    def _play_block(self, objects: Array, block: Block) -> int:
        self._make_room(block[1][0])  # for the first pack alone, since spare room costs `_combine` time
        features = self._features(objects)
        self.bins, packs = _play(self._fields, self._series, self.centres, self.bins, features, self._work, block)
        return packs

    def _learn_block(self, objects: Array, forecasts: Array, outcomes: Array) -> None:
        self._make_room(len(objects))
        features = self._features(objects)
        self.bins = _learn(self._fields, self._series, self.centres, self.bins, features, forecasts, outcomes)

    def _make_room(self, rounds: int) -> None:
        super()._make_room(rounds)
        if self._work.shape[1] != self.centres.size:
            old, self._work = self._series, aligned_zeros(TERMS, self.centres.size)
            self._series = aligned_zeros(self._count, TERMS, self.centres.size)
            self._series[:, :, : old.shape[2]] = old

    def _features(self, objects: Array) -> Array:
        with np.errstate(over="ignore", invalid="ignore"):  # the forecast is then NaN, and the learner says why
            features = np.ascontiguousarray(self.kernel_for(objects).features(objects), dtype=np.float64)
        if features.shape != (len(objects), self._count):
            raise ValueError(f"the kernel's `features` have shape {features.shape}, not {len(objects), self._count}")
        return features


class ConstantSums(FeatureSums):
    """Without objects the next forecast is known once a round is learnt, so a round needs just one compiled call."""

    _next: float | None = None

    def forecast(self, objects: Array) -> Array:
        if self._next is None:
            return super().forecast(objects)
        forecasts = np.empty(len(objects))
        forecasts.fill(self._next)
        return forecasts

    def learn(self, objects: Array, forecasts: Array, outcomes: Array) -> None:
        if len(outcomes) > 16:
            super().learn(objects, forecasts, outcomes)
            return
        for n in range(len(outcomes)):
            if self.bins == self.centres.size:
                self._make_room(1)
            self.bins, self._next = _learn_and_solve(
                self._fields, self._series, self.centres, self.bins, forecasts.item(n), outcomes.item(n)
            )

    def _next_block(self) -> int:
        self._next = None  # the block will change the sums
        return super()._next_block()


@inline
def _combine(series: Array, used: int, phi: Array, values: Array, magnitudes: Array) -> None:
    """values = Σ_f φ_f series[f]. Each series is flattened here, so it starts with its bins' constant terms."""
    # Two features in each pass take half the time, and an odd one goes first.
    odd = len(phi) % 2
    for j in range(len(values)):
        values[j] = odd * phi[0] * series[0, j]
    for b in range(len(magnitudes)):
        magnitudes[b] = abs(values[b])
    for f in range(odd, len(phi), 2):
        this, that = phi[f], phi[f + 1]
        for j in range(len(values)):
            values[j] += this * series[f, j] + that * series[f + 1, j]
        for b in range(len(magnitudes)):
            magnitudes[b] += abs(this * series[f, b]) + abs(that * series[f + 1, b])
    # Where the kernel is 0 its features cancel only up to rounding, and the sign of what is left means nothing.
    for b in range(used):
        if abs(values[b]) <= magnitudes[b] * _ROUNDING:
            for j in range(b, len(values), len(magnitudes)):
                magnitude = 0.0
                for f in range(len(phi)):
                    magnitude += abs(phi[f] * series[f, j])
                values[j] = 0.0 if abs(values[j]) < magnitude * _ROUNDING else values[j]


@inline
def _add(
    rule: Formula, series: Array, centres: Array, used: int, phi: Array, forecast: float, outcome: float, work: Array
) -> int:
    """Learn one round, and return how many bins are then in use."""
    b = expand(rule, centres, used, forecast, outcome, work)
    for f in range(len(phi) if b >= 0 else 0):
        for k in range(TERMS):
            series[f, k, b] += phi[f] * work[k]
    return max(used, b + 1)


@vectorising
def _play(
    fields: Fields, series: Array, centres: Array, used: int, features: Array, work: Array, block: Block
) -> tuple[int, int]:
    """Play packs while there is room for their bins. Return how many bins are then in use, and how many packs."""
    outcomes, sizes, forecasts, bets = block
    rule, flat, polynomial, first = Formula(*fields), centres.ravel(), np.empty(TERMS), 0
    rows, values, magnitudes = series.reshape(len(series), -1), work.ravel(), np.empty(len(flat))
    constant = len(series) == 1 and (features == 1).all()  # as without objects, where combining would only copy
    coefficients = series[0] if constant else work
    for pack, size in enumerate(sizes):
        if len(flat) < min(used + size, 1 / rule.bin_width + 1):
            return used, pack
        for n in range(first, first + size):
            diagonal = 0.0
            for f in range(len(series)):
                diagonal += features[n, f] ** 2
            if not constant:
                _combine(rows, used, features[n], values, magnitudes)
            move(Series(rule, coefficients, flat, padded(used), diagonal), n, forecasts, bets)
        for n in range(first, first + size):
            used = _add(rule, series, flat, used, features[n], forecasts[n], outcomes[n], polynomial)
        first += size
    return used, len(sizes)


@vectorising
def _learn(
    fields: Fields, series: Array, centres: Array, used: int, features: Array, forecasts: Array, outcomes: Array
) -> int:
    rule, flat, polynomial = Formula(*fields), centres.ravel(), np.empty(TERMS)
    for n in range(len(outcomes)):
        used = _add(rule, series, flat, used, features[n], forecasts[n], outcomes[n], polynomial)
    return used


@vectorising
def _learn_and_solve(
    fields: Fields, series: Array, centres: Array, used: int, forecast: float, outcome: float
) -> tuple[int, float]:
    rule, flat = Formula(*fields), centres.ravel()
    used = _add(rule, series, flat, used, _ONE, forecast, outcome, np.empty(TERMS))
    return used, solve(Series(rule, series[0], flat, padded(used), 1.0))
