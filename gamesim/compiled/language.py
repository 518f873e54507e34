"""The vocabulary of compiled routines.

A round's work is a few passes over a dozen experts, which is too short for a compiler to vectorise by itself. So a
routine handles the experts in blocks of eight, and `row[n]` is block n. The last block is padded with experts who are
always asleep, which leaves no loop with a remainder.

These names mean something only inside a routine; `lowering` tells numba what. Nothing checks an index.
"""

from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias, TypeVar

import numpy as np

from gamesim.arrays import Array
from gamesim.compiled.elementary import exp as exp
from gamesim.compiled.elementary import log as log

LANES = 8

Lanes: TypeAlias = Any
"""Eight floats, or eight truth values, with the usual operators. A plain number stands for eight of itself."""


class ViewClass(type):
    """Lets numba tell the classes below from any other."""


class View(metaclass=ViewClass):
    """An address and a length, with no ownership."""

    if TYPE_CHECKING:

        def __len__(self) -> int: ...
        def __getitem__(self, index: int | tuple[int, int]) -> Any: ...
        def __setitem__(self, index: int | tuple[int, int], value: Any) -> None: ...


class Numbers(View):
    """Floats. From Python, pass a C-contiguous float64 array of any shape."""


class Integers(View):
    """From Python, pass a C-contiguous int64 array."""


class Row(View):
    """A float for each expert, indexed by block. Advice over classes is indexed `[block, class]`."""


class Layout(View):
    """Named fields in one flat array. Subclasses list them as annotations.

    A `float` or a `Row` is state, and is saved. An `int` is a constant of this process, such as an address. One field
    may be `Numbers`, of any length, given as an array or as a list of layouts. Fields start at zero.
    """

    fields: ClassVar[dict[str, type]]
    offsets: ClassVar[dict[str, tuple[int, int]]]
    """How many scalars and how many rows lie before each field. The scalars are padded to whole blocks."""
    head: ClassVar[tuple[int, int]]
    """The same for the field of `Numbers`, which goes last."""

    def __init_subclass__(cls) -> None:
        cls.fields = dict(cls.__annotations__)
        scalars = [name for name, kind in cls.fields.items() if kind in (float, int)]
        rows = [name for name, kind in cls.fields.items() if kind is Row]
        cls.head = padded(len(scalars)), len(rows)
        cls.offsets = dict.fromkeys(cls.fields, cls.head)
        cls.offsets |= {name: (number, 0) for number, name in enumerate(scalars)}
        cls.offsets |= {name: (cls.head[0], number) for number, name in enumerate(rows)}

    def __init__(self, experts: int = 0, /, **values: Any) -> None:
        row = padded(experts)
        parts = [head := np.zeros(self.head[0] + self.head[1] * row)]
        integers, end = head.view(np.int64), len(head)
        self.saved: dict[str, slice] = {}
        for name, kind in self.fields.items():
            (scalars, rows), value = self.offsets[name], values.get(name, 0)
            start = scalars + rows * row
            if kind is int:
                integers[start] = value
            elif kind is not Numbers:
                self.saved[name] = span = slice(start, start + (experts if kind is Row else 1))
                head[span] = value
            elif isinstance(value, list):
                for number, inner in enumerate(value):
                    for field, span in inner.saved.items():
                        self.saved[f"{name}.{number}.{field}"] = slice(end + span.start, end + span.stop)
                    parts.append(inner.flat)
                    end += len(inner.flat)
            else:
                parts.append(value.ravel())
                end += value.size
                self.saved[name] = slice(start, end)
        self.flat: Array = np.concatenate([*parts, np.zeros(-end % LANES)]) if len(parts) > 1 else head


def padded(count: int) -> int:
    return count + -count % LANES


AnyView = TypeVar("AnyView", bound=View)


def _compiled_only() -> Any:
    raise TypeError("this function can be called only from a compiled routine")


def lanes(value: float) -> Lanes:
    """Eight of a number: how a running sum or maximum starts."""
    return _compiled_only()


def where(condition: Lanes, then: Lanes, otherwise: Lanes) -> Lanes:
    return _compiled_only()


def awake(advice: Lanes) -> Lanes:
    """True where the value is not NaN."""
    return _compiled_only()


def maximum(value: Lanes, floor: Lanes) -> Lanes:
    """The larger of the two, and `floor` where `value` is NaN."""
    return _compiled_only()


def minimum(value: Lanes, ceiling: Lanes) -> Lanes:
    """The smaller of the two, and `ceiling` where `value` is NaN."""
    return _compiled_only()


def sqrt(value: Lanes) -> Lanes:
    return _compiled_only()


def total(value: Lanes) -> float:
    """The sum of the eight floats, or how many of the eight truth values are true."""
    return float(_compiled_only())


def largest(value: Lanes) -> float:
    return float(_compiled_only())


def smallest(value: Lanes) -> float:
    return float(_compiled_only())


def blocks_for(experts: int) -> int:
    """How many blocks hold this many experts."""
    return int(_compiled_only())


def load(numbers: Numbers, start: int, count: int) -> Lanes:
    """Up to eight numbers from `start` on, padded with NaN if `count` is less."""
    return _compiled_only()


def gather(numbers: Numbers, start: int, count: int, step: int) -> Lanes:
    """The same for numbers that lie `step` apart. `count` is at least 1."""
    return _compiled_only()


def store(numbers: Numbers, start: int, count: int, value: Lanes) -> None:
    """Write at most `count` of the eight numbers from `start` on."""
    _compiled_only()


def scratch(blocks: int, classes: int) -> Row:
    """An uninitialised row on the stack, until the calling function returns. Never call it in a loop."""
    row: Row = _compiled_only()
    return row


def view(kind: type[AnyView], source: View, start: int, length: int) -> AnyView:
    """The memory of `source` from its float number `start` on. The length of a row or a layout is in blocks."""
    seen: AnyView = _compiled_only()
    return seen


def call(address: int, *arguments: object) -> None:
    """Run the routine at an address. Nothing checks the arguments against it."""
    _compiled_only()
