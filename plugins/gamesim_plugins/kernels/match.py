"""The kernel for objects that consist of labels."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from gamesim import Array, Kernel
from gamesim_plugins.kernels import pairs


class Match(Kernel):
    """K(x, x′) = (the number of equal attributes)^degree, times a constant that keeps it near 1."""

    type = "match"
    reference = "Vovk (2004), Experiments with the K29 algorithm, section 2"

    degree: int = Field(1, ge=1, le=200)
    """The higher it is, the more the closest objects count."""

    def gram(self, left: Array, right: Array) -> Array:
        return self._of(self.codes(left, right), left.shape[1])

    def levels(self, attributes: int) -> Array | None:
        return self._of(np.arange(attributes + 1, dtype=np.uint8), attributes) if attributes < 256 else None

    def codes(self, left: Array, right: Array) -> NDArray[Any]:
        return pairs.matches(left, right)

    def compact(self, objects: Array) -> NDArray[Any]:
        with np.errstate(invalid="ignore"):
            small = objects.astype(np.uint8)
        return small if (small == objects).all() else objects

    def _of(self, matches: NDArray[Any], attributes: int) -> Array:
        # Scaling by a power of 2 rounds nothing, so weights that should cancel still do.
        return pairs.powers(matches, 2.0 ** -round(math.log2(attributes or 1)), self.degree)
