"""The keys by which a caller of `Live` names rounds, and which rounds an outcome's labels stand for."""

import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, TypeAlias

import numpy as np

from gamesim.errors import InputError
from gamesim.inputs import are_row_numbers, is_pandas

Key: TypeAlias = int | str
TIMES_KEPT = 5_000
"""How many keys that hold a time are remembered, at least. Any time before those is refused."""

_MISSING = frozenset({"nan", "NaT", "<NA>"})
_TIME = re.compile(r"(?<!\d)[12]\d{3}-[01]\d-[0-3]\d(?:[ T][\d:.]+)?")
_OTHER_DATE = re.compile(r"(19|20)\d\d([01]\d[0-3]\d|-[01]\d|-?[QW]\d\d?|([/.]\d\d?){2})|(\d\d?[-/.]){2}(19|20)\d\d")
"""A whole key that is a day or longer, so that few enough occur to keep them all."""


@dataclass
class KeyHistory:
    """What has to be known about earlier keys, besides which rounds wait."""

    dates: dict[Key, str] = field(default_factory=dict)
    """The keys that are or hold a date, of rounds that wait or have been settled, each with its time if any."""
    earliest: str = ""
    """Keys with a time before this have been dropped from `dates`."""
    numbered_from: int = 1
    """A whole number from here on is a round's own number, and not a caller's label."""
    unkept_below: int = 0
    """Row numbers below this came with advice, but could not serve as its keys."""
    _most_dates: int = 2 * TIMES_KEPT

    def new_keys(self, key: Any, index: Any, count: int, pending: Mapping[Key, int]) -> list[Key] | None:
        """The keys for rounds that are about to be predicted, or None for their numbers. It changes nothing."""
        if key is None and (index is None or (pending and are_row_numbers(index))):
            return None  # each frame may be numbered afresh, so its row numbers cannot tell it from one that waits
        keys = read_keys(index if key is None else key, count)
        for name in keys:
            if name in self.dates and name not in pending:
                raise InputError(f"the round {name!r} is settled. Predicting it again would learn it twice.", ("key",))
            # Most keys begin with a later day, and need no search.
            if self.earliest and not self.earliest < str(name)[:10] < "3" and "" < _time_in(name) < self.earliest:
                raise InputError(f"the round {name!r} is before {self.earliest}, so it may be settled.", ("key",))
        return keys

    def add(self, keys: Iterable[Key], played: int) -> None:
        """Note the keys that a caller gave, after `played` rounds in all."""
        if played >= self.numbered_from:
            self.numbered_from = played + 1
        for key in keys:
            if isinstance(key, str) and (time := _TIME.search(key)):
                self.dates[key] = time[0]
                continue
            if isinstance(key, int) and key >= self.numbered_from:
                self.numbered_from = key + 1
            if is_date(key):
                self.dates[key] = ""
        if len(self.dates) > self._most_dates:
            self.earliest = max(self.earliest, sorted(self.dates.values())[-TIMES_KEPT])
            self.dates = {key: time for key, time in self.dates.items() if not "" < time < self.earliest}
            self._most_dates = len(self.dates) + TIMES_KEPT

    def add_unkept(self, row_numbers: int) -> None:
        self.unkept_below = max(self.unkept_below, row_numbers)

    def discard(self, keys: Iterable[Key]) -> None:
        """Nothing was learned from these rounds, so they may be predicted again."""
        for key in keys:
            self.dates.pop(key, None)

    def settled_by(self, outcomes: Any, key: Any, count: int, pending: Mapping[Key, int]) -> list[Key]:
        """The waiting rounds that these outcomes are for."""
        if not (is_pandas(outcomes) or isinstance(outcomes, Mapping)):
            return waiting_keys(key, count, pending)
        labels = read_keys(outcomes.index if is_pandas(outcomes) else list(outcomes))
        unlabelled = is_pandas(outcomes) and are_row_numbers(labels)
        if key is not None and set(key := read_keys(key, count)) != set(labels):
            if not unlabelled:
                raise InputError("differs from the outcomes' own labels. Give only one of the two.", ("key",))
            return waiting_keys(key, count, pending)
        if key is None and unlabelled and all(map(self._is_number, itertools.islice(pending, count))):
            return waiting_keys(None, count, pending)  # neither side has labels
        keys = waiting_keys(labels, count, pending)
        if key is None and is_pandas(outcomes) and any(self._is_number(one, self.unkept_below) for one in keys):
            cause = "their index may number the rows of a frame or the rounds of the game. Say which rounds with `key`."
            raise InputError(cause, ("outcomes",))
        return keys

    def saved(self) -> dict[str, Any]:
        numbers = {"numbered_from": self.numbered_from, "unkept_below": self.unkept_below}
        return {"dates": list(self.dates), "earliest": self.earliest, **numbers}

    @classmethod
    def loaded(cls, saved: Mapping[str, Any]) -> "KeyHistory":
        dates = {key: _time_in(key) for key in saved["dates"]}
        return cls(dates, saved["earliest"], saved["numbered_from"], saved["unkept_below"])

    def _is_number(self, key: Key, below: float = float("inf")) -> bool:
        return isinstance(key, int) and self.numbered_from <= key < below


def read_keys(given: Any, count: int | None = None) -> list[Key]:
    if type(given) in (str, int) and count in (1, None):
        return [given]
    if hasattr(given, "to_pylist"):  # Arrow's arrays yield wrappers
        given = given.to_pylist()
    listed = [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
    keys, count = list(map(_key, listed)), len(listed) if count is None else count
    if any(one is None for one in listed) or _MISSING.intersection(keys) or not len(keys) == len(set(keys)) == count:
        cause = f"give a different key, other than None, for each of the {count} rounds. An index serves as the keys."
        raise InputError(cause, ("key",))
    return keys


def waiting_keys(given: Any, count: int, pending: Mapping[Key, int]) -> list[Key]:
    """The keys that are given, or else the oldest."""
    keys = list(itertools.islice(pending, count)) if given is None else read_keys(given, count)
    if len(keys) < count:
        raise InputError(f"there are {count} outcomes, but {len(keys)} rounds are waiting. Call `predict` first.")
    for key in keys:
        if key not in pending:
            some = ", ".join(map(repr, itertools.islice(pending, 5))) or "none"
            raise InputError(f"no round {key!r} is waiting for its outcome. The oldest that are: {some}.", ("key",))
    return keys


def are_dates(labels: Sequence[Any]) -> bool:
    return all(is_date(_key(label)) for label in labels)


def is_date(key: Key) -> bool:
    if isinstance(key, int):
        return 19_000_000 < key < 21_000_000 and bool(_OTHER_DATE.fullmatch(str(key)))
    return bool(_TIME.search(key) or _OTHER_DATE.fullmatch(key))


def _time_in(key: Key) -> str:
    found = _TIME.search(str(key))
    return found[0] if found else ""


def _key(given: Any) -> Key:
    """Whole numbers stay as they are. Anything else is known by its text, which for a date is as in 2024-01-31."""
    if isinstance(given, int | np.integer):
        return int(given)
    if isinstance(given, tuple):
        return str(tuple(map(_key, given)))
    if isinstance(given, np.datetime64):
        given = given.astype("datetime64[us]").item()
    return str(given).removesuffix(" 00:00:00") if isinstance(given, datetime) else str(given)
