"""The exponential and the logarithm, in forms that let a loop vectorise.

A loop that calls the C library's goes one expert at a time, and is several times slower. These are within two units
in the last place of NumPy's, which are what Python itself calls.
"""

import math

import numpy as np

from gamesim.compiled.compiling import inline

# ln 2 in two parts. The first has so few bits that its product with an exponent is exact.
LN2_HIGH = math.floor(math.log(2) * 2**32) / 2**32
LN2_LOW = 1.9082149292705877e-10
# Adding this rounds a double to an integer k, and leaves the exponent field of 2^k in the low bits.
ROUNDER = 1.5 * 2**52 + 1023
LOWEST, HIGHEST = -1023 * math.log(2), 1024 * math.log(2)
ROOT_HALF = int(np.float64(math.sqrt(0.5)).view(np.int64))


def exp(x: float) -> float:
    """e^x. It is 0 below about 1e-308."""
    return float(np.exp(x))


def log(x: float) -> float:
    """ln x."""
    return float(np.log(x))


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


# Reordering would undo the rounding that both rely on.
inline(exp, _exp, fastmath={"contract"})
inline(log, _log, fastmath={"contract"})
