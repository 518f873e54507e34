"""The compiled loops behind the built-in kernels. A pair's value never depends on the other rows.

The loops fill arrays and return none: Ctrl-C while numba hands back an array becomes a SystemError.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gamesim import Array
from gamesim.compiled import aligned_zeros, jit, vectorising

_STEP = 8
"""How many attributes are compared in one pass over the counts."""


def matches(left: NDArray[Any], right: NDArray[Any]) -> NDArray[Any]:
    """The number of equal attributes of each pair of rows, in the smallest type that holds it."""
    counts = aligned_zeros(len(left), len(right), dtype=np.min_scalar_type(left.shape[1]))
    if len(right) < 32:
        _count_by_pair(np.ascontiguousarray(left), np.ascontiguousarray(right), counts)
    else:
        columns = aligned_zeros(*right.T.shape, dtype=right.dtype)
        columns[:] = right.T
        _count_by_column(np.ascontiguousarray(left), columns, counts)
    return counts


@vectorising
def _count_by_pair(left: NDArray[Any], right: NDArray[Any], counts: NDArray[Any]) -> None:
    for i in range(len(left)):
        for j in range(len(right)):
            count = 0
            for attribute in range(left.shape[1]):
                count += left[i, attribute] == right[j, attribute]
            counts[i, j] = count


@vectorising
def _count_by_column(left: NDArray[Any], columns: NDArray[Any], counts: NDArray[Any]) -> None:
    """The same with j innermost, so that one instruction compares many pairs."""
    steps, rounds = len(columns) // _STEP, columns.shape[1]
    for i in range(len(left)):
        for step in range(steps):
            x, others = left[i, step * _STEP :], columns[step * _STEP :]
            for j in range(rounds):
                count = counts[i, j]
                for attribute in range(_STEP):
                    count += x[attribute] == others[attribute, j]
                counts[i, j] = count
        for attribute in range(steps * _STEP, len(columns)):
            value = left[i, attribute]
            for j in range(rounds):
                counts[i, j] += value == columns[attribute, j]


def sums(left: Array, right: Array, unit: float, distances: bool) -> Array:
    """x · x′, or ‖x − x′‖² if `distances`, for each pair of rows, with every attribute times `unit`."""
    values = np.zeros((len(left), len(right)))
    _add_terms(left.copy(), right.T.copy(), unit, distances, values)
    return values


@jit  # reordering the products could make them overflow
def _add_terms(left: Array, columns: Array, unit: float, distances: bool, values: Array) -> None:
    for i in range(len(left)):
        for attribute in range(len(columns)):
            x = left[i, attribute]
            for j in range(columns.shape[1]):
                other = columns[attribute, j]
                values[i, j] += ((x - other) * unit) ** 2 if distances else (x * unit) * (other * unit)


def powers(values: NDArray[Any], unit: float, degree: int) -> Array:
    """(unit × values)^degree."""
    raised = np.empty(values.shape)
    _raise(values.ravel(), unit, degree, raised.ravel())
    return raised


@jit
def _raise(values: NDArray[Any], unit: float, degree: int, raised: Array) -> None:
    for j in range(len(values)):
        power, square = 1.0, values[j] * unit
        for bit in range(4):  # a fixed number of squarings lets the loop around them be vectorised
            power, square = power * square if degree >> bit & 1 else power, square * square
        raised[j] = power
    for j in range(len(values) if degree >= 16 else 0):
        raised[j] *= (values[j] * unit) ** (degree - degree % 16)
