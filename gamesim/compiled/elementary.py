"""The exponential, the logarithm and the maximum, in forms that let a loop vectorise.

A loop that calls the C library's goes one expert at a time, and is several times slower. `exp` and `log` are within two
units in the last place of NumPy's, which are what Python itself calls.
"""

import math
from collections.abc import Callable
from typing import Any, cast

import numpy as np

from gamesim.compiled.compiling import compiled_as, inline

# ln 2 in two parts. The first has so few bits that its product with an exponent is exact.
LN2_HIGH = math.floor(math.log(2) * 2**32) / 2**32
LN2_LOW = 1.9082149292705877e-10
# Adding this rounds a double to an integer k, and leaves the exponent field of 2^k in the low bits.
ROUNDER = 1.5 * 2**52 + 1023
LOWEST, HIGHEST = -1023 * math.log(2), 1024 * math.log(2)
ROOT_HALF = int(np.float64(math.sqrt(0.5)).view(np.int64))


def _exp(x: float) -> float:
    """2^k e^r with |r| ≤ ln 2 / 2. At the two limits, the bits of 2^k spell 0 and infinity."""
    x = LOWEST if x < LOWEST else x
    x = HIGHEST if x > HIGHEST else x
    rounded = x * (1 / math.log(2)) + ROUNDER
    k = rounded - ROUNDER
    r = x - k * LN2_HIGH - k * LN2_LOW
    # Taylor's series in Estrin's order, whose chain of dependent steps is far shorter than Horner's.
    r2 = r * r
    r4 = r2 * r2
    first = (1 + r * (1 / 2)) + r2 * (1 / 6 + r * (1 / 24))
    second = (1 / 120 + r * (1 / 720)) + r2 * (1 / 5040 + r * (1 / 40320))
    third = (1 / 362880 + r * (1 / 3628800)) + r2 * (1 / 39916800 + r * (1 / 479001600)) + r4 * (1 / 6227020800)
    power: float = np.int64(np.float64(rounded).view(np.int64) << 52).view(np.float64)
    return power * (1 + r * (first + r4 * (second + r4 * third)))


def _log(x: float) -> float:
    """k ln 2 + 2 artanh((m − 1)/(m + 1)) for x = 2^k m with √½ ≤ m < √2."""
    subnormal = x < 2.0**-1022
    bits = np.float64(x * 2.0**54 if subnormal else x).view(np.int64)
    exponent = (bits - ROOT_HALF) >> 52
    f = np.int64(bits - (exponent << 52)).view(np.float64) - 1
    k = exponent - (54.0 if subnormal else 0.0)
    s = f / (f + 2)
    s2 = s * s
    s4 = s2 * s2
    s8 = s4 * s4
    first = (2 / 3 + s2 * (2 / 5)) + s4 * (2 / 7 + s2 * (2 / 9))
    second = (2 / 11 + s2 * (2 / 13)) + s4 * (2 / 15 + s2 * (2 / 17)) + s8 * (2 / 19 + s2 * (2 / 21))
    found: float = k * LN2_HIGH + (s * (s2 * (first + s8 * second) - f) + (k * LN2_LOW + f))
    found = found if x > 0 else -math.inf if x == 0 else math.nan
    return x if x == math.inf else found


# Neither may be reordered, which would undo the rounding that they rely on.
@compiled_as(lambda x: _exp, fastmath={"contract"})
def exp(x: float) -> float:
    """e^x."""
    return cast(float, np.exp(x))


@compiled_as(lambda x: _log, fastmath={"contract"})
def log(x: float) -> float:
    """ln x."""
    return cast(float, np.log(x))


@inline
def largest(term: Callable[[Any, int], float], arguments: Any, count: int) -> float:
    """The largest `term(arguments, n)` for n below `count`. None may be NaN.

    A maximum vectorises over integers and not over floats, and that pays only where there are many.
    """
    if count < 32:
        most = -math.inf
        for n in range(count):
            most = max(most, term(arguments, n))
        return most
    most_bits = _in_order(np.float64(-math.inf).view(np.int64))
    for n in range(count):
        most_bits = max(most_bits, _in_order(np.float64(term(arguments, n)).view(np.int64)))
    found: float = np.int64(_in_order(most_bits)).view(np.float64)
    return found


@inline
def _in_order(bits: Any) -> Any:
    """Turns a float's bits into an integer that is in the same order as the floats, and back."""
    return bits ^ ((bits >> 63) & (2**63 - 1))
