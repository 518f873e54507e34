"""Rows of values as a table of text."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from gamesim.text import brief, short_names

Cells = dict[str, Any]
"""One row's texts and floats by heading. It may also hold its point's `settings`, and a `reason` for its `status`."""


class Rounded(str):
    """A number as a table shows it. It keeps its `value` for the CSV file."""

    value: float

    @classmethod
    def of(cls, value: float, text: str) -> Self:
        rounded = cls(text)
        rounded.value = value
        return rounded


@dataclass(frozen=True)
class TextTable:
    """All of it is plain text, which may hold users' names. The column `status`, if any, has the verdicts."""

    title: str
    columns: list[str]
    rows: list[list[str]]
    notes: list[str]
    swept: int = 0
    """How many of the first columns hold the values of swept keys."""

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether it holds only numbers."""
        number = re.compile(r"([-±]?(\d[\d,.e+-]*%?|inf|nan|∞)|none)?")
        return [all(map(number.fullmatch, cells)) for cells in zip(*self.rows, strict=True)]


def lay_out(title: str, rows: Iterable[Cells], notes: Iterable[str] = ()) -> TextTable:
    """Lay rows out under the headings that any of them fills. Reasons become numbered footnotes."""
    reasons: dict[str, int] = {}
    # A long table is cut short, and must never lose a violation.
    rows = sorted(map(dict, rows), key=lambda row: not row.get("status", "").startswith("violated"))
    points: list[Mapping[str, Any]] = [row.pop("settings", {}) for row in rows]
    for row in rows:
        if reason := row.pop("reason", None):
            row["status"] += f" [{reasons.setdefault(reason, len(reasons) + 1)}]"
    swept = short_names(dict.fromkeys(key for point in points for key in point))
    columns = [(name, [_setting(point.get(key, "any")) for point in points]) for key, name in swept.items()]
    for heading in dict.fromkeys(heading for row in rows for heading in row):
        cells = [row.get(heading) for row in rows]
        if any(cell is not None for cell in cells):
            numbers = iter(number_texts([cell for cell in cells if isinstance(cell, float)]))
            columns.append((heading, [next(numbers) if isinstance(cell, float) else cell or "" for cell in cells]))
    texts = [list(row) for row in zip(*(cells for _, cells in columns), strict=True)]
    footnotes = [f"[{number}] {reason}" for reason, number in reasons.items()]
    return TextTable(title, [heading for heading, _ in columns], texts, [*footnotes, *notes], len(swept))


def _setting(value: Any) -> str:
    return Rounded.of(value, brief(value)) if type(value) in (int, float) else brief(value)


def number_texts(values: Sequence[float]) -> list[str]:
    """Six significant digits of the largest, with the points lined up unless that would hide a smaller one."""
    sizes = [abs(value) for value in values if 0 < abs(value) < math.inf] or [1.0]
    if not (max(sizes) < 1e12 and min(sizes) >= max(1e-5, max(sizes) / 1e4)):
        return [Rounded.of(value, f"{value:.6g}") for value in values]
    decimals = max(0, 5 - math.floor(math.log10(max(sizes))))
    return [Rounded.of(value, f"{value:,.{decimals}f}") for value in values]
