"""Kernels that treat objects as points. A label counts as its one-hot vector, never as the number that codes it."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import combinations_with_replacement
from typing import Self

import numpy as np
from pydantic import Field, PrivateAttr

from gamesim import Array, IntArray, Kernel
from gamesim_plugins.kernels import pairs

MOST_FEATURES = 256


class Geometric(Kernel):
    """What the kernels on points share."""

    _nominal: list[int] = PrivateAttr(default_factory=list)

    def adapted(self, example: Array, nominal: Sequence[int]) -> Self:
        kernel = self.model_copy()
        kernel._nominal = list(nominal)
        return kernel

    def _numbers(self, objects: Array) -> Array:
        return np.delete(objects, self._nominal, axis=1) if self._nominal else objects

    def _equal_labels(self, left: Array, right: Array) -> Array:
        return pairs.matches(left[:, self._nominal], right[:, self._nominal]).astype(np.float64)


class Polynomial(Geometric):
    """K(x, x′) = (x · x′ / scale²)^degree. For lower-order terms too, add an attribute that is always 1."""

    type = "polynomial"
    reference = "Vovk (2004), Experiments with the K29 algorithm, equation (3)"

    degree: int = Field(1, ge=1, le=200)
    """The degree of the polynomials that the forecasts are calibrated against."""
    scale: float | None = Field(None, gt=0)
    """Changes no forecast, and only prevents overflow. The default is about the length of the first object."""

    def adapted(self, example: Array, nominal: Sequence[int]) -> Self:
        kernel = super().adapted(example, nominal)
        length = math.hypot(*kernel._numbers(example[None])[0], math.sqrt(len(nominal)))
        # A power of 2 rounds nothing.
        return kernel.model_copy(update={"scale": self.scale or math.ldexp(0.5, math.frexp(length)[1])})

    def gram(self, left: Array, right: Array) -> Array:
        scale = self.scale or 1.0
        products = pairs.sums(self._numbers(left), self._numbers(right), 1 / scale, distances=False)
        if self._nominal:
            products += self._equal_labels(left, right) / scale / scale
        return pairs.powers(products, 1.0, self.degree)

    def features(self, objects: Array) -> Array | None:
        if self._nominal or math.comb(objects.shape[1] + self.degree - 1, self.degree) > MOST_FEATURES:
            return None
        features, factors = _monomials(objects.shape[1], self.degree)
        points = objects / (self.scale or 1.0)
        for factor in factors:
            features = features * points.take(factor, axis=1)
        return features


@cache
def _monomials(attributes: int, degree: int) -> tuple[Array, IntArray]:
    """The square root of each monomial's coefficient in (x · x′)^degree, and a column of its factors."""
    monomials = list(combinations_with_replacement(range(attributes), degree))
    counts = [math.factorial(degree) / math.prod(map(math.factorial, Counter(each).values())) for each in monomials]
    return np.sqrt(counts), np.array(monomials).T


class Gaussian(Geometric):
    """K(x, x′) = exp(−‖x − x′‖² / (2 width²))."""

    type = "gaussian"

    width: float = Field(1.0, gt=0)
    """The distance, in the objects' own units, over which objects count as alike."""

    def gram(self, left: Array, right: Array) -> Array:
        exponents = pairs.sums(self._numbers(left), self._numbers(right), 1 / self.width, distances=True)
        if self._nominal:
            exponents += 2 * (len(self._nominal) - self._equal_labels(left, right)) / self.width / self.width
        exponents *= -0.5
        return np.exp(exponents, out=exponents)
