"""S_n(p) = Σ w_i exp(−(p − p_i)²/(4σ²)) as a few polynomials, in place of one term for each round.

Past forecasts are sorted into narrow bins. With u = (p − c)/(2σ) and v = (p_i − c)/(2σ) for the bin's centre c,

    exp(−(u − v)²) = exp(−u²) exp(−v²) Σ_k (2uv)^k / k!,

so a bin's rounds add up to exp(−u²) times one polynomial in u. The bins are so narrow that |2uv| ≤ 0.8 for every p,
and then TERMS terms give each round's share to its own rounding error, however small that share is. The sign of S_n
is therefore as reliable as that of the direct sum. Only bins in use are kept: as σ shrinks, this becomes that sum.

`Live` saves these polynomials, so TERMS, GROUP and the width of a bin are part of its file format.
"""

import math
from typing import NamedTuple

import numpy as np

from gamesim import Array
from gamesim.compiled import exp, inline

TERMS = 16
GROUP = 8
"""Loops take bins in whole groups, which fill the processor's vectors. Bins not in use yet have zero coefficients."""
FLAT = 2.0**30
"""From this σ on, the Gaussian is 1 on all of [0, 1] in floating point."""

# The norm of u^k exp(−u²) in the Gaussian kernel's Hilbert space.
_NORMS = np.sqrt([math.factorial(k) / 2**k for k in range(TERMS)])

Fields = tuple[float, ...]
"""A `Formula` as Python hands it to compiled code: a named tuple would cost microseconds in each call."""


class Formula(NamedTuple):
    """Which S_n to solve."""

    sigma: float
    bin_width: float
    prior: float
    star: float
    """1 to add ½ K(x_n, x_n)(1 − 2p), and 0 not to."""
    variant: float
    """1 to weigh a past round by y_i − p, and 0 for y_i − p_i."""


def formula(sigma: float, prior: float = 0.5, star: bool = False, variant: bool = False) -> Formula:
    sigma = min(max(sigma, 1e-100), FLAT)  # a smaller σ would overflow u², and separate no more forecasts
    bin_width = 2.0 ** min(math.floor(math.log2(3.2 * sigma**2)), 2)
    return Formula(float(sigma), bin_width, float(prior), float(star), float(variant))


class Series(NamedTuple):
    """S_n for one object."""

    rule: Formula
    coefficients: Array
    """That of u^k in bin b is at [k, b]."""
    centres: Array
    bins: int
    """How many bins to add up: those in use, `padded`."""
    diagonal: float
    """K(x_n, x_n)."""


@inline
def padded(bins: int) -> int:
    return (bins + GROUP - 1) // GROUP * GROUP


@inline
def expand(rule: Formula, centres: Array, used: int, forecast: float, outcome: float, polynomial: Array) -> int:
    """Write the polynomial that a round adds to its bin, before the kernel on objects weighs it, and return that bin.

    If it is `used`, the bin is new, and its centre has been filled in. A round with no outcome gives −1.
    """
    if math.isnan(forecast + outcome):
        return -1
    forecast = min(max(forecast, 0.0), 1.0)  # a saved one may have been edited, and only these bins have room
    centre, b = np.rint(forecast / rule.bin_width) * rule.bin_width, 0
    while b < used and centres[b] != centre:
        b += 1
    centres[b] = centre
    v = (forecast - centre) / (2 * rule.sigma) if rule.sigma < FLAT else 0.0
    # y_i − p = (y_i − c) − 2σu
    level, slope = (outcome - centre, -2 * rule.sigma) if rule.variant else (outcome - forecast, 0.0)
    term, previous = math.exp(-v * v), 0.0
    for k in range(TERMS):
        polynomial[k] = level * term + slope * previous
        term, previous = term * (v * (2 / (k + 1))), term
    return b


@inline
def norm_bound(series: Series) -> float:
    """At least the norm of the sum of Gaussians in their Hilbert space, and 0 only if that sum is 0 everywhere."""
    norm = 0.0
    for b in range(series.bins):
        norm += _bin_norm(series, b)
    return norm


@inline
def bet(series: Series, p: float) -> float:
    """S_n(p). Where it is too small for a float, the result is the smallest float of its sign."""
    value = _gaussians(series, p, 0.0)
    if abs(value) < 1e-280:
        nearest = math.inf
        for b in range(series.bins):
            u = (p - series.centres[b]) * (0.5 / series.rule.sigma)
            nearest = min(u * u, nearest) if _bin_norm(series, b) > 0 else nearest
        shifted = _gaussians(series, p, nearest)
        value = np.sign(shifted) * max(abs(shifted) * math.exp(-nearest), 5e-324)
    return value + series.rule.star * series.diagonal * (0.5 - p)


@inline
def _gaussians(series: Series, p: float, shift: float) -> float:
    """The sum of Gaussians at p, times exp(shift)."""
    value = 0.0
    for b in range(series.bins):
        u = (p - series.centres[b]) * (0.5 / series.rule.sigma)
        square, even, odd = u * u, 0.0, 0.0
        for k in range(TERMS - 2, -1, -2):  # Horner's rule, in two chains that run side by side
            even = even * square + series.coefficients[k, b]
            odd = odd * square + series.coefficients[k + 1, b]
        value += (even + odd * u) * exp(shift - square if shift < square else 0.0)
    return value


@inline
def _bin_norm(series: Series, b: int) -> float:
    norm = 0.0
    for k in range(TERMS):
        norm += abs(series.coefficients[k, b]) * _NORMS[k]
    return norm
