"""The forecast: the root of S_n at which bisection of [0, 1] ends."""

import math

from gamesim import Array
from gamesim.compiled import inline
from gamesim_plugins.forecasters.k29.series import Series, bet, norm_bound

RESOLUTION = 2.0**-53


@inline
def move(series: Series, n: int, forecasts: Array, bets: Array) -> None:
    """Forecaster's move p_n in round n or, if there is room for `bets`, Skeptic's: S_n(p_n), with K(x_n, x_n)."""
    if len(bets):
        bets[n, 0], bets[n, 1] = bet(series, forecasts[n]), series.diagonal
    else:
        forecasts[n] = solve(series)


@inline
def solve(series: Series) -> float:
    """Bisect, going right where S_n > 0 and left otherwise. NaN if the kernel's values were not finite."""
    rule, norm = series.rule, norm_bound(series)
    if not norm + abs(series.diagonal) < math.inf:  # `isfinite` is x − x, which reordering would make 0
        return math.nan
    if norm == 0:
        return 0.5 if rule.star and series.diagonal > 0 else rule.prior

    low, high, at_low, at_high = 0.0, 1.0, math.nan, math.nan
    while high - low > RESOLUTION:
        half = (high - low) / 2
        # S_n(0) and S_n(1) serve only the proof below, which needs a short interval.
        if half < min(rule.sigma, 1.0) / 2:
            at_low = bet(series, low) if math.isnan(at_low) else at_low
            at_high = bet(series, high) if math.isnan(at_high) else at_high
        at_middle = bet(series, low + half)
        # S_n is monotone if the parabola through the three points is steeper than S_n can stray from it, given that
        # |S_n‴| ≤ √120 norm / (2σ)³. Bisection then has only one place to end, and secants get there sooner.
        least_rise = abs(at_high - at_low) / 2 - abs(at_high - 2 * at_middle + at_low)
        monotone = least_rise > norm * (math.sqrt(120) / 2 * (half / (2 * rule.sigma)) ** 3 + 64 * RESOLUTION)
        if at_middle > 0:
            low, at_low = low + half, at_middle
        else:
            high, at_high = low + half, at_middle
        if monotone:
            return 0.0 if at_low <= 0 else 1.0 if at_high > 0 else _only_root(series, low, at_low, high, at_high)
    return 0.0 if low == 0 else high


@inline
def _only_root(series: Series, low: float, at_low: float, high: float, at_high: float) -> float:
    older, at_older, newer, at_newer = low, at_low, high, at_high
    while high - low > RESOLUTION:
        p = newer - at_newer / (at_newer - at_older) * (newer - older)
        # What is left of S_n at the secant's root is ½ S_n″ (p − older)(p − newer).
        if low <= p <= high and abs((p - older) * (p - newer)) <= RESOLUTION * min(series.rule.sigma, 1.0) ** 2:
            return p
        if not low < p < high:
            p = (low + high) / 2
        older, at_older, newer, at_newer = newer, at_newer, p, bet(series, p)
        low, high = (p, high) if at_newer > 0 else (low, p)
    return high
