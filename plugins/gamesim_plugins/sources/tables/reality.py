"""From a frame to the outcomes, advice and objects of a game."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gamesim import Array, Classes, Data, Game, InputError, IntArray, under
from gamesim_plugins.sources.tables.advice import read_advice
from gamesim_plugins.sources.tables.cells import TRUTH
from gamesim_plugins.sources.tables.conditions import meeting
from gamesim_plugins.sources.tables.dates import Dates
from gamesim_plugins.sources.tables.files import read_files
from gamesim_plugins.sources.tables.frame import Frame
from gamesim_plugins.sources.tables.keys import Limits, TableKeys
from gamesim_plugins.sources.tables.names import is_pattern, matching
from gamesim_plugins.sources.tables.objects import nominal_among, read_objects
from gamesim_plugins.sources.tables.order import ordering, refuse_going_back, refuse_newest_first


class TableData(Data):
    """The Reality that the keys of a `table` describe, before any experts are fitted."""

    def __init__(self, keys: TableKeys, game: Game) -> None:
        self._keys = keys
        with under("path"):
            sheets, self.hashes = read_files(keys)
        self._frame = frame = Frame(sheets, keys)
        self.remarks = tuple(remark for sheet in sheets for remark in sheet.remarks)
        if not len(frame):
            raise InputError(f"{sheets[0].file} has no rows.", ("path",))
        self._add_sums()
        with under("outcome"):
            self._outcome = frame.find(keys.outcome)
        labels = self._outcome_labels(game)
        frame.not_missing(self._outcome, [*labels, *TRUTH])
        self._choose_rows()
        with under("outcome"):
            outcomes = self._read_outcomes(bool(labels))
        with under("objects"):
            attributes = self._select(keys.objects)
            self.nominal = nominal_among(frame, attributes, keys.nominal)
            objects, incomplete = read_objects(frame, attributes, self.nominal, keys.drop_incomplete)
        with under("experts"):
            experts = self._expert_columns(attributes)
            advising = [name for columns in experts.values() for name in columns]
            advice = read_advice(frame, experts, keys, game)
        if keys.drop_incomplete:
            incomplete |= np.isnan(outcomes) | np.isnan(advice).reshape(len(advice), -1).any(axis=1)
            rows = np.flatnonzero(~incomplete)
            self._keep(rows, "with a missing value", "drop_incomplete")
            outcomes, advice, objects = outcomes[rows], advice[rows], objects[rows]
        elif experts and (end := _last_round(outcomes, advice)) < len(outcomes):
            self._keep(np.arange(end), "at the end, with neither outcome nor advice", "experts")
            outcomes, advice, objects = outcomes[:end], advice[:end], objects[:end]
        if not keys.order_by:
            others = [name for name in frame.names if name not in {self._outcome, *advising, *keys.sums}]
            limited = [frame.find(name) for name, condition in keys.where.items() if isinstance(condition, Limits)]
            with under("path"):
                refuse_newest_first(frame, others, limited)
        super().__init__(outcomes, advice, objects, experts=list(experts), attributes=attributes)
        self._add_remarks(advising)
        self.classes = keys.classes

    def column(self, name: str) -> NDArray[Any]:
        name = self._known_beforehand(name)
        if name in self.experts and not any(matching(name, [written]) for written in self._keys.experts):
            raise InputError(f"a pattern in `experts` takes {name!r} for an expert as well. Make it narrower.")
        refuse_going_back(self._frame, name)
        self._frame.not_missing(name, ["0"])  # a lag, or the number of a pack
        if self._frame.is_numeric(name):
            return self._frame.numbers(name)
        codes, texts = self._frame.labels(name)
        return np.array(texts, dtype=object)[codes]

    def dates(self, name: str, *, local: bool = False) -> Dates:
        reading = self._frame.dates(self._known_beforehand(name))
        return (reading.local if local else reading.utc).copy()

    def place(self, row: int) -> str:
        return self._frame.place(row)

    def _keep(self, rows: IntArray, dropped_are: str, *key: str) -> None:
        count = len(self._frame)
        if not len(rows):
            raise InputError(f"no rows are left after dropping the {count:,} {dropped_are}.", key)
        if len(rows) < count:
            self.remarks += (f"Dropped {count - len(rows):,} of {count:,} rows {dropped_are}.",)
            self._frame.keep(rows)

    def _add_sums(self) -> None:
        self._terms: dict[str, list[str]] = {}
        for name, terms in self._keys.sums.items():
            with under("sums", name):
                self._terms[name] = [self._frame.find(term) for term in terms]
                self._frame.add_sum(name, self._terms[name])

    def _origins(self, name: str) -> set[tuple[str, str]]:
        """The files' own columns that this one is made of. Two names may stand for one column in some file."""
        if name in self._terms:
            return {origin for term in self._terms[name] for origin in self._origins(term)}
        return {(sheet.file, own) for sheet in self._frame.sheets for own in matching(name, sheet.names)}

    def _shows_outcome(self, name: str) -> bool:
        return not self._origins(name).isdisjoint(self._origins(self._outcome))

    def _known_beforehand(self, name: str) -> str:
        if self._shows_outcome(found := self._frame.find(name)):
            how = "is the outcome" if found == self._outcome else "shares a column with the outcome"
            raise InputError(f"{name!r} {how}, which nobody may see beforehand. Name another column.")
        return found

    def _choose_rows(self) -> None:
        keys, frame = self._keys, self._frame
        for name, condition in keys.where.items():
            with under("where", name):
                column = frame.find(name)
                rows = np.flatnonzero(meeting(frame, column, condition, gaps_pass=self._shows_outcome(column)))
            self._keep(rows, f"that fail the condition on {name!r}", "where", name)
        if keys.order_by:
            with under("order_by"):
                frame.keep(ordering(frame, [self._known_beforehand(name) for name in keys.order_by]))

    def _select(self, patterns: Sequence[str], taken: Sequence[str] = ()) -> list[str]:
        """The columns that these names and patterns stand for. A pattern passes over the outcome and those `taken`."""
        selected = []
        for pattern in patterns:
            found = self._frame.select(pattern)
            if not is_pattern(pattern) or pattern in found:
                selected.append(self._known_beforehand(pattern))
            elif free := [name for name in found if name not in taken and not self._shows_outcome(name)]:
                selected += free
            else:
                raise InputError(f"{pattern!r} stands only for the outcome, or for columns that have another use.")
        return list(dict.fromkeys(selected))

    def _outcome_labels(self, game: Game) -> Sequence[str]:
        """None, unless the keys or the game say that outcomes are classes."""
        experts, space = self._keys.experts, game.outcome_space
        count = max(map(len, experts.values()), default=0) if isinstance(experts, dict) else 0
        count = max(count, space.count if isinstance(space, Classes) else 0)
        return self._keys.classes or [str(label) for label in range(count) if count > 1]

    def _read_outcomes(self, are_labels: bool) -> Array:
        keys, frame = self._keys, self._frame
        if keys.classes:
            return frame.classes(self._outcome, keys.classes)
        hint = "Correct it, list it in `missing` if it stands for no value, or list all the labels in `classes`."
        outcomes = frame.numbers(self._outcome, hint, unit=1 if are_labels else keys.unit)
        if keys.unit != 1 or keys.missing:
            frame.not_missing(self._outcome, ["0", "1"])
            written = frame.numbers(self._outcome)
            known = ~np.isnan(written)
            if set(pd.unique(written[known])) == {0, 1} and (outcomes != written)[known].any():
                raise InputError(
                    f"{self._outcome!r} holds only 0 and 1, which `unit` or `missing` would change. If they are "
                    "labels, set `classes: [0, 1]`."
                )
        return outcomes

    def _expert_columns(self, attributes: Sequence[str]) -> dict[str, list[str]]:
        keys = self._keys
        if isinstance(keys.experts, dict):
            return {expert: list(map(self._known_beforehand, columns)) for expert, columns in keys.experts.items()}
        taken = [*attributes, *map(self._frame.find, keys.order_by)]
        return {name: [name] for name in self._select(keys.experts, taken)}

    def _add_remarks(self, advising: Sequence[str]) -> None:
        for name in advising:
            if lacking := [sheet.file for sheet in self._frame.sheets if not matching(name, sheet.names)]:
                self.remarks += (f"The column {name!r} is not in {', '.join(lacking)}, so it is missing there.",)
        if self._keys.unit != 1:
            self.remarks += (f"Numeric outcomes, advice and predictions are in units of {self._keys.unit:,.12g}.",)
        for name, advice in zip(self.experts, self.table.advice.swapaxes(0, 1), strict=True):
            if np.isnan(advice[0]).all() and np.isnan(advice).all():
                self.remarks += (f"{name!r} has no values.",)


def _last_round(outcomes: Array, advice: Array) -> int:
    """Where the table ends, before any footer such as "Source: ERP"."""
    end = len(outcomes)
    while end and np.isnan(outcomes[end - 1]) and np.isnan(advice[end - 1]).all():
        end -= 1
    return end
