"""Declared state: a named tuple of numbers, arrays of floats, and other such tuples.

Several learners of one kind are run as one by stacking their states, so that every field gains a first axis.
"""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Annotated, Any, TypeAlias, TypeVar, cast

import numpy as np

from gamesim.arrays import Array, IntArray
from gamesim.compiled.compiling import compiled_as, inline

State = TypeVar("State", bound=tuple[Any, ...])

LINE = 8
"""The numbers in a cache line."""

PerExpert: TypeAlias = Annotated[Array, "per expert"]
"""A field with a number for each expert. `Live` saves those by name."""
Stacked: TypeAlias = Annotated[Any, "stacked"]
"""A field that holds the stacked states of learners with the same experts."""


def map_fields(change: Callable[..., Any], *states: Any) -> Any:
    """The state whose every number or array is `change` of the corresponding ones."""
    if not isinstance(states[0], tuple):
        return change(*states)
    return type(states[0])(*[map_fields(change, *fields) for fields in zip(*states, strict=True)])


def fields_of(state: Any) -> list[Any]:
    """Its numbers and arrays, at any depth."""
    return [part for field in state for part in fields_of(field)] if isinstance(state, tuple) else [state]


def stack(states: Sequence[State]) -> State:
    """States of one class and shape, as one."""
    return cast(State, map_fields(lambda *fields: np.array(fields, dtype=np.float64), *states))


def _compile_member(stacked: Any, number: Any) -> Callable[..., Any]:
    def source(kind: Any, path: str) -> str:
        if not hasattr(kind, "instance_class"):
            return f"{path}[number]"
        return f"type({path})({', '.join(source(part, f'{path}[{n}]') for n, part in enumerate(kind))})"

    return _function("stacked, number", source(stacked, "stacked"))


@compiled_as(_compile_member)
def member(stacked: State, number: int) -> State:
    """One state of a stack. Its arrays are views, so what it learns is kept in the stack."""
    return cast(State, map_fields(lambda field: field[number], stacked))


def _compile_view(array: Any, start: Any, shape: Any) -> Callable[..., Any]:
    from numba import carray, njit

    pointer = _pointer()

    def compiled(array: Array, start: int, shape: tuple[int, ...]) -> Any:
        found = carray(pointer(array[start:].ctypes), shape)
        return found  # noqa: RET504 - it has a name so that it can be given a type

    if array.mutable:
        return compiled
    read_only = njit(compiled, locals={"found": array.copy(ndim=len(shape))}, forceinline=True)
    return lambda array, start, shape: read_only(array, start, shape)


@cache
def _pointer() -> Any:
    from numba import njit

    return njit("CPointer(float64)(CPointer(float64))", forceinline=True)(lambda pointer: pointer)


@compiled_as(_compile_view)
def view(array: Array, start: int, shape: tuple[int, ...]) -> Array:
    """A contiguous array from the row `start` on, in this shape, for as long as somebody else holds the array.

    numba counts the references to any other view, which would make a round ten times slower.
    """
    return array[start:].reshape(-1)[: math.prod(shape)].reshape(shape)


def flatten(state: Any) -> tuple[Array, IntArray, Callable[[Array, IntArray, int], Any]]:
    """A state's numbers in one array, since each argument of a call into compiled code takes time.

    Also returns `places`, with each field's start and shape, and `read(memory, places, start)`. That gives the state
    whose numbers lie in `memory` from `start` on, in compiled code or in Python.
    """
    places: list[int] = []
    starts, size = [], 0
    for field in (fields := fields_of(state)):
        shape = getattr(field, "shape", ())
        size += -size % LINE if shape else 0
        starts.append(size)
        places += [size, *shape]
        size += math.prod(shape)
    memory = np.zeros(size + -size % LINE)
    for start, field in zip(starts, fields, strict=True):
        if isinstance(field, np.ndarray):
            memory[start : start + field.size] = field.ravel()
        else:
            memory[start] = field
    return memory, np.array(places, dtype=np.int64), _reader(_outline(state))


def _outline(state: Any) -> Any:
    """What its type in compiled code depends on: the classes, and how many axes each field has."""
    return (type(state), *map(_outline, state)) if isinstance(state, tuple) else getattr(state, "ndim", 0)


@cache
def _reader(outline: Any) -> Callable[[Array, IntArray, int], Any]:
    classes: dict[str, Any] = {}
    places: Iterator[str] = (f"places[{number}]" for number in itertools.count())

    def source(part: Any) -> str:
        if isinstance(part, tuple):
            classes[name := f"class_{len(classes)}"] = part[0]
            return f"{name}({', '.join(map(source, part[1:]))})"
        start, shape = next(places), "".join(f"{next(places)}, " for _ in range(part))
        return f"view(memory, start + {start}, ({shape}))" if part else f"memory[start + {start}]"

    return inline(_function("memory, places, start", source(outline), view=view, **classes))


def _function(arguments: str, expression: str, **names: Any) -> Callable[..., Any]:
    """numba cannot build a tuple in a loop, so the call of its constructor is written out."""
    return cast(Callable[..., Any], eval(f"lambda {arguments}: {expression}", {"__name__": __name__, **names}))
