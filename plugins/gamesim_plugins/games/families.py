"""The two shapes of game: real numbers from an interval, and probabilities for classes."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from gamesim import Classes, InputError, Interval, Simplex
from gamesim.compiled import CompiledGame

End = Annotated[float, Field(allow_inf_nan=True)]
ENDS = ("low", "high")


class IntervalGame(CompiledGame):
    convex = True

    low: End = 0.0
    """The lowest outcome and prediction. Left out, it is -.inf on your own data, unless a forecaster needs bounds."""
    high: End = 1.0
    """The highest outcome and prediction. Left out, it is .inf on your own data, unless a forecaster needs bounds."""

    @model_validator(mode="before")
    @classmethod
    def _open_a_crossed_default(cls, values: object) -> object:
        """An end whose default would cross the end that is given has no limit."""
        if not isinstance(values, Mapping):
            return values
        given = dict(values)
        if isinstance(low := given.get("low"), Real) and float(low) >= cls.model_fields["high"].default:
            given.setdefault("high", math.inf)
        if isinstance(high := given.get("high"), Real) and float(high) <= cls.model_fields["low"].default:
            given.setdefault("low", -math.inf)
        return given

    @model_validator(mode="after")
    def _ends_are_in_order(self) -> Self:
        if not self.low < self.high:
            raise InputError(f"low ({self.low:g}) must be below high ({self.high:g}).", ("low",))
        return self

    def with_default_bounds(self, low: float, high: float) -> Self:
        ends = {end: value for end, value in zip(ENDS, (low, high), strict=True) if end not in self.model_fields_set}
        return self.parse(dict(self) | ends) if ends else self

    def spec(self) -> dict[str, Any]:
        """An end that was left out stays out, since giving it would mean something else."""
        left_out = set(ENDS) - self.model_fields_set
        return {key: value for key, value in super().spec().items() if key not in left_out}

    @property
    def width(self) -> float:
        return self.high - self.low

    @property
    def outcome_space(self) -> Interval:
        return Interval(self.low, self.high)

    @property
    def prediction_space(self) -> Interval:
        return Interval(self.low, self.high)


class ProbabilityGame(CompiledGame):
    convex = True

    classes: int | None = Field(default=None, ge=2, le=1000)
    """How many classes there are. The default is to take it from the data."""

    def with_classes(self, count: int) -> Self:
        return self if self.classes else self.parse(dict(self) | {"classes": max(count, 2)})

    @property
    def outcome_space(self) -> Classes:
        return Classes(self.classes or 2)

    @property
    def prediction_space(self) -> Simplex:
        return Simplex(self.classes or 2)

    def mixable_rate(self) -> float:
        return 1.0
