"""The table in one file, and its columns as numbers or labels."""

import contextlib
import re
import warnings
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from gamesim import Array, InputError, IntArray
from gamesim_plugins.sources.tables.cells import TRUTH, Notation
from gamesim_plugins.sources.tables.dates import ZONE, Dates, TypedDate
from gamesim_plugins.sources.tables.names import fold, matching

TOTALS = {"total", "totals", "total:", "grand total", "sum", "average", "mean"}


@dataclass
class Sheet:
    """The cells of one file, with the types that the file or pandas gave them."""

    file: str
    names: list[str]
    cells: pd.DataFrame
    notation: Notation
    line: Callable[[int], str]
    """Where the row with this label of the index is in the file, such as "line 7"."""
    verbatim: "Callable[[int], pd.Series[Any]] | None" = None
    """Reads the column at a position of a text file again, as it is written."""
    unreadable: dict[int, str] = field(default_factory=dict)
    """What is wrong with the columns at some positions. It matters only if they are used."""
    remarks: tuple[str, ...] = ()

    def without_totals(self) -> "Sheet":
        last = self.cells.iloc[-1].dropna() if len(self.cells) > 1 else pd.Series()
        if len(last) and fold(str(last.iloc[0])) in TOTALS and (self.cells[last.index[0]] == last.iloc[0]).sum() == 1:
            self.cells = self.cells.iloc[:-1]
            self.remarks = (f"The last row of {self.file} holds totals, and was dropped.",)
        return self

    def place(self, row: int) -> str:
        return f"{self.file}, {self.line(self.cells.index[row])}"

    def column(self, name: str, verbatim: bool = False) -> "pd.Series[Any]":
        """`verbatim` keeps the zeros of what pandas took for a number, such as the month 2024.10."""
        found = matching(name, self.names)
        if not found:
            raise InputError(
                f"{self.file} has no column {name!r}, which another file has. Add it, or leave the file out."
            )
        if len(found) > 1:
            raise InputError(
                f"{self.file} has {len(found)} columns named {name!r}. Rename one in the file, or pass over the "
                "header with `skip` and give your own names in `columns`."
            )
        position = self.names.index(found[0])
        if position in self.unreadable:
            raise InputError(f"{self.file}, column {name!r}: {self.unreadable[position]}")
        column = self.cells.iloc[:, position]
        if verbatim and self.verbatim and column.name == position:  # a sum is not in the file
            exact = pd.api.types.infer_dtype(column) in ("string", "integer")
            return column if exact else self.verbatim(position).loc[column.index]
        if verbatim and column.dtype.kind == "f" and (column % 1).any():
            raise InputError(f"{self.file} holds {name!r} as numbers, so 2024.10 is 2024.1. Save it as dates or text.")
        return column


@dataclass
class Column:
    """Some cells of one column of a sheet. The notation is for those that hold text, and for no others."""

    cells: "pd.Series[Any]"
    notation: Notation
    missing: Set[str | float]

    @property
    def is_numeric(self) -> bool:
        return self.cells.dtype.kind in "iuf"

    def texts(self) -> tuple[IntArray, list[str]]:
        """A code for each row, and the folded text of each code, which is empty for a missing value."""
        codes, values = pd.factorize(self.cells, use_na_sentinel=False)
        return codes, [self._text(value) for value in values.tolist()]

    def present(self) -> Iterator[str]:
        """The folded texts that are not missing. The first few come without a look at the rest."""
        for part in self.cells.iloc[:10], self.cells.iloc[10:]:
            yield from filter(None, map(self._text, part.unique().tolist()))

    def plain_dates(self, from_text: bool) -> Dates:
        """The quick way for typed or ISO dates without a time zone. Any other column is NaT."""
        dates = self.cells
        from_text = (
            from_text and dates.dtype.kind == "O" and not any(re.search(ZONE, str(one)) for one in dates.head(1))
        )
        if from_text and not dates.isin(["now", "today"]).any():  # pandas takes those for dates
            with contextlib.suppress(ValueError, TypeError), warnings.catch_warnings(action="ignore"):  # mixed zones
                dates = pd.to_datetime(dates, format="ISO8601", cache=False)
        plain = isinstance(dates.dtype, np.dtypes.DateTime64DType)
        return np.full(len(dates), dates.to_numpy() if plain else "NaT", "datetime64[us]")

    def numbers(self, unit: float) -> Array:
        """NaN is a missing value, and infinity any other cell without a number. Yes and no are 1 and 0 in any unit."""
        if self.is_numeric:
            numbers = self.cells.to_numpy(np.float64, na_value=np.nan)
            if gaps := [value for value in self.missing if isinstance(value, float)]:
                precision = np.float32 if str(self.cells.dtype).lower() == "float32" else np.float64
                numbers = np.where(np.isin(numbers, np.array(gaps, precision)), np.nan, numbers)
            return numbers if unit == 1 else numbers / unit
        codes, values = pd.factorize(self.cells, use_na_sentinel=False)
        texts = list(map(self._text, values.tolist()))
        labels = TRUTH | {"1": 1.0, "0": 0.0, "": np.nan}
        if labels.keys() >= set(texts) and TRUTH.keys() & set(texts):
            return np.array([labels[text] for text in texts])[codes]
        return np.array([self._number(*cell, unit) for cell in zip(values.tolist(), texts, strict=True)])[codes]

    def _number(self, value: Any, text: str, unit: float) -> float:
        number = float(value) if _is_number(value) else self.notation.number(text)
        if not text or number in self.missing:
            return np.nan
        # A percent sign and `unit: 100` say the same thing.
        return np.inf if number is None else number if unit == 100 and text.endswith("%") else number / unit

    def _text(self, value: Any) -> str:
        if isinstance(value, str):
            text = fold(value)
        elif pd.isna(value) or (_is_number(value) and value in self.missing):
            text = ""
        elif isinstance(value, float):  # pandas reads 7 as 7.0 in a column with gaps
            text = repr(value).removesuffix(".0").replace(".", self.notation.decimal)
        else:
            text = TypedDate(value) if isinstance(value, date) else fold(str(value))
        return "" if text in self.missing else text


def _is_number(value: object) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)
