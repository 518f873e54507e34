"""The two array types that cross every interface."""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Array: TypeAlias = NDArray[np.float64]
IntArray: TypeAlias = NDArray[np.int64]

EPSILON = float(np.finfo(np.float64).eps)
MOST_BYTES = 8 * 10**9
"""The memory that a study or a learner may be estimated to need."""


def frozen(array: ArrayLike, dtype: type = np.float64) -> NDArray[Any]:
    """A C-contiguous view that no plugin can write to."""
    view: NDArray[Any] = np.ascontiguousarray(array, dtype=dtype).view()
    view.flags.writeable = False
    return view


def aligned_zeros(*shape: int, dtype: DTypeLike = np.float64) -> NDArray[Any]:
    """Zeros that start on a cache line. K29's inner loops take twice as long on vectors that straddle two lines."""
    if shape[-1] < 8:
        return np.zeros(shape, dtype)
    size = math.prod(shape) * np.dtype(dtype).itemsize
    spare = np.zeros(size + 64, np.uint8)
    start = -spare.ctypes.data % 64
    return spare[start : start + size].view(dtype).reshape(shape)
