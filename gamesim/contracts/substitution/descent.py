"""A general solver, for the minimax problems that have no quicker method."""

from collections.abc import Callable

import numpy as np

from gamesim.arrays import Array
from gamesim.contracts.spaces import Interval, Simplex

HUGE = 1e6
"""What stands in for an infinite value, which the solver cannot take."""


def to_unit(space: Interval | Simplex, predictions: Array) -> Array:
    return space.to_probability(predictions) if isinstance(space, Interval) else predictions


def from_unit(space: Interval | Simplex, point: Array) -> Array:
    """Predictions from coordinates in [0, 1], so that a solver needs no constraint but a box."""
    inside = np.fmin(np.fmax(point, 0.0), 1.0)
    if isinstance(space, Interval):
        return space.from_probability(inside)
    total = inside.sum(axis=-1, keepdims=True)
    return np.asarray(np.divide(inside, total, out=np.full(inside.shape, 1 / space.count), where=total > 0))


def descend(space: Interval | Simplex, values: Callable[[Array], Array], start: Array) -> tuple[Array, Array]:
    """Lower the largest of `values`, which maps a stack of arrays like `start` to a row of numbers for each.

    Returns predictions that are no worse than `start`, and the Lagrange multiplier of each value.
    """
    from scipy.optimize import minimize

    def at(points: Array) -> Array:
        found = values(from_unit(space, points.reshape(-1, *start.shape)))
        return np.clip(found.reshape(len(found), -1), -HUGE, HUGE)

    def slopes(point: Array) -> Array:
        steps = 1e-6 * np.eye(start.size)
        above, below = np.minimum(point[:-1] + steps, 1), np.maximum(point[:-1] - steps, 0)
        rise = (at(above) - at(below)).T / (above - below).diagonal()
        return np.column_stack([-rise, np.ones(len(rise))])

    first, level = to_unit(space, start).ravel(), np.eye(start.size + 1)[-1]
    found = minimize(  # type: ignore[call-overload]
        lambda point: (point[-1], level),
        np.append(first, at(first).max()),
        jac=True,
        method="SLSQP",
        bounds=[(0, 1)] * start.size + [(None, None)],
        constraints={"type": "ineq", "fun": lambda point: point[-1] - at(point[:-1])[0], "jac": slopes},
        options={"ftol": 1e-14, "maxiter": 40},
    )
    improved = at(found.x[:-1]).max() < at(first).max()
    return from_unit(space, found.x[:-1].reshape(start.shape)) if improved else start, found.multipliers
