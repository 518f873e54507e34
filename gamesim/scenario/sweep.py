"""The values that a key runs through, and the points that several such keys make."""

import itertools
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from pydantic import Field

from gamesim.contracts.plugin import Parameters
from gamesim.errors import InputError, KeyPath, under
from gamesim.loop.segments import WHOLE_RANGE
from gamesim.scenario import limits
from gamesim.scenario.keys import any_within, assign, plain, resolve
from gamesim.text import brief


class Range(Parameters):
    """Evenly spaced numbers, with both ends included."""

    first: float = Field(alias="from")
    """The first value."""
    to: float
    """The last value."""
    step: float | None = Field(None, gt=0)
    """The gap between values. The default is 1."""
    count: int | None = Field(None, ge=2)
    """How many values, in place of `step`."""
    log: bool = False
    """With `count`: keep the ratio of neighbours constant, not their difference."""

    def values(self, limit: int) -> list[float]:
        if self.to < self.first:
            raise InputError("is below `from`. Swap the two.", ("to",))
        if self.count and self.step:
            raise InputError("give `step` or `count`, not both.", ("step",))
        if self.log and not (self.count and self.first > 0):
            raise InputError("needs `count`, and a `from` above 0.", ("log",))
        # In decimals, 0.1 + 2 × 0.1 is the 0.3 that the user means.
        first, last, step = (Decimal(str(number)) for number in (self.first, self.to, self.step or 1))
        count = self.count or int((last - first) / step) + 1
        _check_count(count, limit)
        if self.log:
            numbers = [first * (last / first) ** (Decimal(index) / (count - 1)) for index in range(count)]
        else:
            step = (last - first) / (count - 1) if self.count else step
            numbers = [first + index * step for index in range(count)]
        values = [float(number) for number in numbers]
        return [int(value) for value in values] if all(v.is_integer() and abs(v) < 2**53 for v in values) else values


@dataclass(frozen=True)
class Axis:
    """One key of a sweep."""

    key: str
    places: list[KeyPath]
    values: list[Any]


def read_axes(target: object, sweep: object) -> list[Axis]:
    """The axes of `sweep`, whose keys name places in `target`."""
    if not isinstance(sweep, Mapping):
        raise InputError("should give each key its values, such as `{forecasters.0.eta: [0.5, 1, 2]}`.")
    if len(sweep) > limits.SWEPT_KEYS:
        raise InputError(f"has more than the limit of {limits.SWEPT_KEYS} keys. Take fewer.")
    axes: list[Axis] = []
    for key, values in sweep.items():
        limit = limits.RESULTS if key == "seed" else limits.POINTS
        with under(str(key)):
            axis = Axis(str(key), resolve(target, str(key)), _values(values, limit))
            _check_apart(axis, axes)
        axes.append(axis)
        _check_count(count_points(axes), limits.POINTS)
    return axes


def count_points(axes: Sequence[Axis]) -> int:
    return math.prod(len(axis.values) for axis in axes if axis.key != "seed")


def vary(target: Any, axes: Sequence[Axis]) -> Iterator[tuple[dict[str, Any], Any]]:
    """The settings of each point, with `target` changed to match. The last axis changes fastest."""
    for values in itertools.product(*(axis.values for axis in axes)):
        changed = target
        for axis, value in zip(axes, values, strict=True):
            for place in axis.places:
                changed = assign(changed, place, value)
        yield {axis.key: plain(value) for axis, value in zip(axes, values, strict=True)}, changed


def _values(written: Any, limit: int) -> list[Any]:
    if isinstance(written, Mapping):
        return Range.parse(written).values(limit)
    if isinstance(written, str) and (ends := re.match(WHOLE_RANGE, written)):
        written = range(int(ends[1]), int(ends[2]) + 1)
    elif hasattr(written, "tolist"):
        written = written.tolist()
    if not (isinstance(written, list | tuple | range) and written):
        raise InputError("should be a list such as [1, 2, 5], a range such as 1..10, or {from: 0, to: 1, step: 0.1}.")
    _check_count(len(written), limit)
    seen = set()
    for position, value in enumerate(written):
        if (text := brief(plain(value))) in seen:
            raise InputError(f"{text} is in the list twice. Keep one.", (position,))
        seen.add(text)
    return list(written)


def _check_count(count: int, limit: int) -> None:
    if count > limit:
        raise InputError(f"this gives {Decimal(count):,.9g} points, and the limit is {limit:,}. Take fewer values.")


def _check_apart(axis: Axis, others: Sequence[Axis]) -> None:
    if not axis.key:
        raise InputError("a key is empty. Name what changes, such as `forecasters.0.eta`.")
    for other in others:
        if any_within(axis.places, other.places) or any_within(other.places, axis.places):
            raise InputError(f"overlaps {other.key!r}. Keep one of them, and list its values in full.")
