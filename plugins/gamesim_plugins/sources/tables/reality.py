"""From a frame to the outcomes, advice and objects of a game."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gamesim import Array, Data, Game, InputError, IntArray, under
from gamesim_plugins.sources.table import Table
from gamesim_plugins.sources.tables.advice import read_advice
from gamesim_plugins.sources.tables.dates import Dates
from gamesim_plugins.sources.tables.files import read_files
from gamesim_plugins.sources.tables.frame import Frame
from gamesim_plugins.sources.tables.names import is_pattern, matching
from gamesim_plugins.sources.tables.objects import nominal_among, read_objects
from gamesim_plugins.sources.tables.rows import meeting, ordering, refuse_newest_first


class TableData(Data):
    """The Reality that a `Table` describes."""

    def __init__(self, keys: Table, game: Game) -> None:
        self._keys = keys
        with under("path"):
            sheets, self.hashes = read_files(keys)
        self._frame = frame = Frame(sheets, keys.date_format)
        self.remarks = tuple(remark for sheet in sheets for remark in sheet.remarks)
        self._choose_rows()
        with under("outcome"):
            self._outcome = frame.find(keys.outcome)
            outcomes = self._read_outcomes()
        with under("objects"):
            attributes = self._select(keys.objects)
            self.nominal = nominal_among(frame, attributes, keys.nominal)
            objects, incomplete = read_objects(frame, attributes, self.nominal, keys.drop_incomplete)
        with under("experts"):
            experts = self._expert_columns(attributes)
            self._remark_on_absent(name for columns in experts.values() for name in columns)
            advice = read_advice(frame, experts, keys, game)
        if keys.drop_incomplete:
            incomplete |= np.isnan(outcomes) | np.isnan(advice).reshape(len(advice), -1).any(axis=1)
            rows = np.flatnonzero(~incomplete)
            self._keep(rows, "with a missing value", "drop_incomplete")
            outcomes, advice, objects = outcomes[rows], advice[rows], objects[rows]
        elif experts and (end := _last_round(outcomes, advice)) < len(outcomes):
            self._keep(np.arange(end), "at the end, with neither outcome nor advice", "experts")
            outcomes, advice, objects = outcomes[:end], advice[:end], objects[:end]
        super().__init__(outcomes, advice, objects, experts=list(experts), attributes=attributes)
        self._remark_on_values()
        self.classes = keys.classes

    def column(self, name: str) -> NDArray[Any]:
        name = self._frame.find(name)
        if name in self.experts and not any(matching(name, [written]) for written in self._keys.experts):
            raise InputError(f"a pattern in `experts` takes {name!r} for an expert as well. Make it narrower.")
        if self._frame.is_numeric(name):
            return self._frame.numbers(name)
        codes, texts = self._frame.labels(name)
        return np.array(texts, dtype=object)[codes]

    def dates(self, name: str, *, local: bool = False) -> Dates:
        return self._frame.dates(self._frame.find(name), utc=not local)

    def place(self, row: int) -> str:
        return self._frame.place(row)

    def _keep(self, rows: IntArray, dropped_are: str, *key: str) -> None:
        count = len(self._frame)
        if not len(rows):
            raise InputError(f"no rows are left after dropping the {count:,} {dropped_are}.", key)
        if len(rows) < count:
            self.remarks += (f"Dropped {count - len(rows):,} of {count:,} rows {dropped_are}.",)
            self._frame.keep(rows)

    def _choose_rows(self) -> None:
        keys, frame = self._keys, self._frame
        if not len(frame):
            raise InputError(f"{frame.sheets[0].file} has no rows.", ("path",))
        for name, terms in keys.sums.items():
            with under("sums", name):
                frame.add_sum(name, terms)
        for name, condition in keys.where.items():
            with under("where", name):
                rows = meeting(frame, frame.find(name), condition)
            self._keep(rows, f"that fail the condition on {name!r}", "where", name)
        if keys.order_by:
            with under("order_by"):
                frame.keep(ordering(frame, [frame.find(name) for name in keys.order_by]))
        else:
            with under("path"):
                refuse_newest_first(frame)

    def _select(self, patterns: Sequence[str], taken: Sequence[str] = ()) -> list[str]:
        """The columns that these names and patterns stand for. A pattern passes over the outcome and those `taken`."""
        selected = []
        for pattern in patterns:
            found = self._frame.select(pattern)
            if is_pattern(pattern) and pattern not in found:
                found = [name for name in found if name not in (self._outcome, *taken)]
            if not found or self._outcome in found:
                raise InputError(
                    f"{pattern!r} stands only for the outcome, which nobody may see beforehand, or for columns that "
                    "have another use. Name other columns."
                )
            selected += found
        return list(dict.fromkeys(selected))

    def _read_outcomes(self) -> Array:
        if self._keys.classes:
            return self._frame.classes(self._outcome, self._keys.classes)
        hint = "Correct it, list it in `missing` if it stands for no value, or list all the labels in `classes`."
        return self._frame.numbers(self._outcome, hint) / self._keys.unit

    def _expert_columns(self, attributes: Sequence[str]) -> dict[str, list[str]]:
        keys = self._keys
        if isinstance(keys.experts, dict):
            return {
                expert: [self._select([self._frame.find(column)])[0] for column in columns]
                for expert, columns in keys.experts.items()
            }
        taken = [*attributes, *map(self._frame.find, keys.order_by)]
        return {name: [name] for name in self._select(keys.experts, taken)}

    def _remark_on_values(self) -> None:
        advice = self.table.advice
        if self._keys.unit != 1:
            self.remarks += (f"Outcomes, advice and predictions are in units of {self._keys.unit:,.12g}.",)
        for expert, name in enumerate(self.experts):
            if np.isnan(advice[0, expert]).all() and np.isnan(advice[:, expert]).all():
                self.remarks += (f"{name!r} has no values. If they are formulas, save the file from a spreadsheet.",)

    def _remark_on_absent(self, columns: Iterable[str]) -> None:
        for name in columns:
            if lacking := [sheet.file for sheet in self._frame.sheets if not matching(name, sheet.names)]:
                self.remarks += (f"The column {name!r} is not in {', '.join(lacking)}, so it is missing there.",)


def _last_round(outcomes: Array, advice: Array) -> int:
    """Where the table ends, before any footer such as "Source: ERP"."""
    end = len(outcomes)
    while end and np.isnan(outcomes[end - 1]) and np.isnan(advice[end - 1]).all():
        end -= 1
    return end
