"""The rows of several sheets as one table, which remembers where each row came from."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NoReturn

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gamesim import Array, InputError, IntArray, did_you_mean
from gamesim_plugins.sources.tables.cells import MISSING, possible_marks, spellings
from gamesim_plugins.sources.tables.dates import Reading, read_dates
from gamesim_plugins.sources.tables.keys import TableKeys
from gamesim_plugins.sources.tables.names import fold, fold_name, matching
from gamesim_plugins.sources.tables.sheet import Column, Sheet


class Frame:
    """Rows are dropped and sorted with `keep`. The other methods look only at those that are left."""

    all_optional = False
    """Whether any column is simply missing throughout the files that lack it."""

    def __init__(self, sheets: Sequence[Sheet], keys: TableKeys) -> None:
        self.sheets, self.date_format = sheets, keys.date_format
        self.names = list(sheets[0].names)
        for sheet in sheets[1:]:
            known = set(map(fold_name, self.names))
            self.names += [name for name in sheet.names if fold_name(name) not in known]
        self._starts = np.cumsum([0, *(len(sheet.cells) for sheet in sheets)])
        self._kept: IntArray = np.arange(self._starts[-1])
        self._order: IntArray | None = None
        self._missing = spellings([*MISSING, *keys.missing])
        self._missing_in: dict[str, set[str | float]] = {}
        self._dates: dict[str, Reading] = {}

    def __len__(self) -> int:
        return len(self._kept)

    def keep(self, rows: IntArray) -> None:
        """Keep these rows, in this order."""
        chosen = self._kept[rows if self._order is None else self._order[rows]]
        kept = np.zeros(self._starts[-1], dtype=np.bool_)
        kept[chosen] = True
        self._kept = np.flatnonzero(kept)
        self._order = None if np.array_equal(chosen, self._kept) else (np.cumsum(kept) - 1)[chosen]
        self._dates = {name: Reading(local[rows], utc[rows]) for name, (local, utc) in self._dates.items()}

    def spans(self) -> list[tuple[int, int]]:
        """Where each sheet's rows start and end, before any sorting."""
        return list(pairwise(np.searchsorted(self._kept, self._starts).tolist()))

    def not_missing(self, name: str, values: Iterable[str]) -> None:
        """These are values of this column, whatever they mean in the others."""
        self._missing_in[name] = self._missing_in.get(name, self._missing) - spellings(values)

    def add_sum(self, name: str, terms: Sequence[str]) -> None:
        if matching(name, self.names):
            raise InputError(f"there is already a column {name!r}. Choose another name.")
        total = np.sum([self.numbers(term) for term in terms], axis=0)
        for sheet, (start, end) in zip(self.sheets, self.spans(), strict=True):
            sheet.cells.insert(len(sheet.names), name, total[start:end])
            sheet.names.append(name)
        self.names.append(name)
        self._missing_in[name] = set()

    def find(self, name: str) -> str:
        """The table's own spelling of one column."""
        first, *others = self.select(name)
        if any(fold_name(other) != fold_name(first) for other in others):
            raise InputError(f"{name!r} stands for several columns, such as {first!r} and {others[0]!r}. Name one.")
        return name if others else first  # a sheet refuses two columns of one name

    def select(self, pattern: str) -> list[str]:
        if found := matching(pattern, self.names):
            return found
        hint = did_you_mean(pattern, filter(None, self.names))
        if any(map(possible_marks, self.names)):
            hint += " If the file has no header, name its columns in `columns`."
        raise InputError(f"{self.sheets[0].file} has no column {pattern!r}. {hint}")

    def place(self, row: int) -> str:
        sheet, own_row = self._locate(row)
        return sheet.place(own_row)

    def cell(self, row: int, name: str) -> str:
        sheet, own_row = self._locate(row)
        return str(sheet.column(name).iloc[own_row])

    def refuse(self, row: int, name: str, reason: str) -> NoReturn:
        raise InputError(f"{self.place(row)}, column {name!r}: {self.cell(row, name)[:60]!r} {reason}")

    def numbers(self, name: str, hint: str = "", optional: bool = False, unit: float = 1) -> Array:
        """An `optional` column is missing throughout the files that lack it."""
        numbers = self._joined([column.numbers(unit) for column in self._columns(name, optional)])
        if (wrong := np.isinf(numbers)).any():
            text = fold(self.cell(row := int(wrong.argmax()), name))
            reason = f"is text, not a number. {hint or 'Correct it, or list it in `missing` if it means no value.'}"
            if possible_marks(text):
                reason = 'depends on which mark is the decimal one. Set `decimal: "."` or `decimal: ","`.'
            self.refuse(row, name, "is not a finite number. Correct it." if text.lstrip("-") == "inf" else reason)
        return numbers

    def classes(self, name: str, classes: Sequence[str], optional: bool = False) -> Array:
        """The position of each row's label among the classes, or NaN."""
        self.not_missing(name, classes)
        codes, texts = self.labels(name, optional)
        positions = {key: float(position) for position, label in enumerate(classes) for key in spellings([label])}
        positions[""] = np.nan
        numbers = np.array([positions.get(text, positions.get(self.meaning(text), np.inf)) for text in texts])[codes]
        if (wrong := np.isinf(numbers)).any():
            reason = f"is not one of the classes {', '.join(classes)}. Correct it, or add it to `classes`."
            self.refuse(int(wrong.argmax()), name, reason)
        return numbers

    def labels(self, name: str, optional: bool = False, verbatim: bool = False) -> tuple[IntArray, list[str]]:
        """A code for each row, numbered by first appearance, and each code's folded text: empty if missing."""
        known: dict[str, int] = {}
        parts = [
            np.array([known.setdefault(text, len(known)) for text in texts], dtype=np.int64)[codes]
            for codes, texts in map(Column.texts, self._columns(name, optional, verbatim))
        ]
        codes, firsts = pd.factorize(self._joined(parts))
        texts = list(known)
        return codes, [texts[first] for first in firsts]

    def date_texts(self, name: str) -> tuple[IntArray, list[str]]:
        return self.labels(name, verbatim=self.date_format is None or "." in self.date_format)

    def meaning(self, text: str) -> str | float:
        """A label as a scenario writes it: 2,50 is the number 2.5, and a date has no midnight."""
        numbers = (sheet.notation.number(text) for sheet in self.sheets)
        return next((number for number in numbers if number is not None), text.removesuffix(" 00:00:00"))

    def present(self, name: str) -> Iterator[str]:
        return (text for column in self._columns(name) for text in column.present())

    def is_numeric(self, name: str, test: Callable[[Iterator[bool]], bool] = all) -> bool:
        """Whether all, or any, of the values that are there are numbers."""
        typed = all(column.is_numeric for column in self._columns(name))
        return typed or not any(self.present(name)) or test(bool(possible_marks(text)) for text in self.present(name))

    def dates(self, name: str) -> Reading:
        if name not in self._dates:
            local = utc = self._joined([column.plain_dates(not self.date_format) for column in self._columns(name)])
            if np.isnat(local).any():
                codes, texts = self.date_texts(name)

                def refuse(code: int, reason: str) -> NoReturn:
                    self.refuse(int((codes == code).argmax()), name, reason)

                local, utc = (dates[codes] for dates in read_dates(texts, self.date_format, refuse))
            self._dates[name] = Reading(local, utc)
        return self._dates[name]

    def matrix(self, columns: Sequence[Array]) -> Array:
        """`np.column_stack`, in blocks that stay in the processor's cache."""
        matrix = np.empty((len(self), len(columns)))
        for start in range(0, len(self), 4096):
            matrix[start : start + 4096] = np.array([column[start : start + 4096] for column in columns]).T
        return matrix

    def _columns(self, name: str, optional: bool = False, verbatim: bool = False) -> Iterator[Column]:
        """The kept rows of each sheet, in the order of the file."""
        for sheet, first, (start, end) in zip(self.sheets, self._starts, self.spans(), strict=False):
            absent = (optional or self.all_optional) and not matching(name, sheet.names)
            cells = pd.Series(np.nan, sheet.cells.index) if absent else sheet.column(name, verbatim)
            kept = cells if end - start == len(cells) else cells.iloc[self._kept[start:end] - first]
            yield Column(kept, sheet.notation, self._missing_in.get(name, self._missing))

    def _joined(self, parts: Sequence[NDArray[Any]]) -> NDArray[Any]:
        values = parts[0] if len(parts) == 1 else np.concatenate(parts)
        return values if self._order is None else values[self._order]

    def _locate(self, row: int) -> tuple[Sheet, int]:
        position = self._kept[row if self._order is None else self._order[row]]
        index = int(np.searchsorted(self._starts, position, side="right")) - 1
        return self.sheets[index], int(position - self._starts[index])
