"""The checks of a kernel."""

import numpy as np

from gamesim import Array, Kernel, Registry
from gamesim.testing.suite import COPY_FIRST, TOLERANCE, Suite, require, require_same, require_unchanged

COUNT = 40
suite = Suite()


def _objects(kernel: Kernel, registry: Registry) -> list[tuple[str, Kernel, Array, tuple[int, ...]]]:
    """Objects, and which of their attributes are labels."""
    rng = np.random.default_rng(0)
    points, labels = rng.normal(size=(COUNT, 3)), rng.integers(3, size=(COUNT, 4)).astype(np.float64)
    points[7], points[8], labels[0] = 0.0, points[9], 1.0
    return [
        ("on points in three dimensions, one of which is 0", kernel, points, ()),
        ("on numbers from 0 to 1", kernel, rng.uniform(size=(COUNT, 1)), ()),
        ("on objects with two numbers and two labels", kernel, labels, (1, 3)),
    ]


def _adapted(kernel: Kernel, rows: Array, nominal: tuple[int, ...]) -> tuple[Kernel, Array]:
    """The kernel as a game would use it, and its Gram matrix."""
    kernel = kernel.adapted(rows[0].copy(), nominal)
    return kernel, kernel.gram(rows, rows)


@suite.check("inputs-unchanged", _objects, COPY_FIRST, basic=True)
def _inputs_unchanged(given: Kernel, rows: Array, nominal: tuple[int, ...]) -> None:
    """It does not write to the objects."""

    def use(objects: Array) -> None:
        kernel = given.adapted(objects[0], nominal)
        kernel.gram(objects, objects[::-1])
        kernel.features(objects)
        kernel.compact(objects)

    require_unchanged(use, objects=rows)


@suite.check(
    "valid-gram",
    _objects,
    "Return the shape (len(left), len(right)), with each value from its own two rows alone. Raise `InputError` for "
    "objects on which it is not defined.",
    basic=True,
)
def _valid_gram(given: Kernel, rows: Array, nominal: tuple[int, ...]) -> None:
    """Each pair of objects has one finite value, whatever other objects come with them."""
    kernel, whole = _adapted(given, rows, nominal)
    require(np.shape(whole) == (COUNT, COUNT), f"{COUNT} × {COUNT} objects gave the shape {np.shape(whole)}.")
    require(np.isfinite(whole).all(), "Some values are NaN or infinite.")
    for left, right in (slice(5), slice(10, 30)), (slice(1), slice(1)):
        part = kernel.gram(rows[left], rows[right])
        require_same(whole[left, right], part, "The values among all the objects and among a few", TOLERANCE, "row")


@suite.check("symmetric", _objects, "Treat `left` and `right` alike.")
def _symmetric(given: Kernel, rows: Array, nominal: tuple[int, ...]) -> None:
    """K(x, x′) = K(x′, x)."""
    _, gram = _adapted(given, rows, nominal)
    require_same(gram, gram.T, "The Gram matrix and its transpose", TOLERANCE, "row")


@suite.check(
    "positive-semi-definite",
    _objects,
    "Not every similarity is a kernel. Sums and products of kernels are, and so is φ(x) · φ(x′) for any φ.",
)
def _positive_semi_definite(given: Kernel, rows: Array, nominal: tuple[int, ...]) -> None:
    """No Gram matrix has a negative eigenvalue."""
    least, *_, most = np.linalg.eigvalsh(_adapted(given, rows, nominal)[1])
    require(least >= -TOLERANCE * most, f"The eigenvalues of its Gram matrix run from {least:g} to {most:g}.")


@suite.check("shortcuts", _objects, "Make the optional method agree with `gram`, or remove it: it is only for speed.")
def _shortcuts(given: Kernel, rows: Array, nominal: tuple[int, ...]) -> None:
    """`features`, `compact`, and `levels` with `codes` agree with `gram`."""
    kernel, whole = _adapted(given, rows, nominal)
    routes = {"`compact`": kernel.gram(kernel.compact(rows), rows)}
    if (levels := kernel.levels(rows.shape[1])) is not None:
        routes["`levels` and `codes`"] = levels[kernel.codes(rows, rows)]
    if (features := kernel.features(rows)) is not None:
        routes["`features`"] = features @ features.T
    for route, gram in routes.items():
        require_same(whole, gram, f"The values from `gram` and from {route}", TOLERANCE, "row")
