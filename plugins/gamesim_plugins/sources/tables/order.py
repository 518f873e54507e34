"""The order of a frame's rows. Rows that go back in time would let a forecaster learn from the future."""

import contextlib
import copy
from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gamesim import InputError, IntArray
from gamesim_plugins.sources.tables.dates import Dates, looks_like_a_date, readings
from gamesim_plugins.sources.tables.frame import Frame

SAMPLED_ROWS = 50


def ordering(frame: Frame, names: Sequence[str]) -> IntArray:
    """The rows in a stable order."""
    return np.lexsort([_sort_key(frame, name) for name in reversed(names)])


def refuse_going_back(frame: Frame, name: str) -> None:
    """For a column that is in use, and may hold dates."""
    earlier = [dates[1:] < np.fmax.accumulate(dates)[:-1] for dates in _possible_dates(frame, name)]
    if earlier and all(rows.any() for rows in earlier):
        reason = f"goes back in time, so forecasters would learn from the future. Set `order_by: {name}`."
        frame.refuse(int(earlier[0].argmax()) + 1, name, reason)


def refuse_newest_first(frame: Frame, names: Sequence[str], in_use: Sequence[str]) -> None:
    """Judges each file, and then the files together, by a sample of their rows.

    Rows may have several dates, such as a date of birth, so one column that runs forwards excuses the others.
    """
    picks = [np.unique(np.linspace(a, b - 1, min(b - a, SAMPLED_ROWS), dtype=np.int64)) for a, b in frame.spans()]
    sample = copy.copy(frame)
    sample.all_optional = True
    sample.keep(np.concatenate(picks))
    columns = [(name, dates) for name in names for dates in _possible_dates(sample, name)]
    unordered: set[str] = set()
    parts = [*zip((sheet.file for sheet in frame.sheets), sample.spans(), strict=True), ("", (0, len(sample)))]
    for file, (start, end) in parts:
        steps = [(name, *_steps(dates[start:end])) for name, dates in columns]
        forwards = {name for name, on, back in steps if on and not back}
        for name, on, back in [] if forwards else steps:
            # Newest first for each of several series still goes forwards now and then.
            if back > 4 * on or (back and not file and name not in unordered):
                subject = f"the rows of {file} run backwards" if file else "the files go back"
                key = name or '""'
                raise InputError(f"{subject} in time, by {name!r}. Play them forwards with `order_by: {key}`.")
        unordered |= {name for name, _, _ in steps} - {name for name, _, back in steps if not back}
    for name in in_use:
        if name in names and not forwards - {name}:
            refuse_going_back(frame, name)


def _steps(dates: Dates) -> tuple[int, int]:
    """How often the days, or within one day the times, go forwards and back. Two-digit years may jump a century."""
    dates = dates[~np.isnat(dates)]
    days = np.diff(dates.astype("datetime64[D]")).astype(np.int64)
    steps = days[np.abs(days) < 90 * 365] if days.any() else np.diff(dates).astype(np.int64)
    return int((steps > 0).sum()), int((steps < 0).sum())


def _possible_dates(frame: Frame, name: str) -> list[Dates]:
    """Each reading that fits most of a column, in UTC. There is none unless the column looks like dates."""
    with contextlib.suppress(InputError):  # a column that cannot be used at all
        if any(looks_like_a_date(text, frame.date_format) for text in islice(frame.present(name), 3)):
            with contextlib.suppress(InputError):
                return [frame.dates(name).utc]
            return _mostly_fitting(frame, name, frame.date_format, None)
    return []


def _mostly_fitting(frame: Frame, name: str, *date_formats: str | None) -> list[Dates]:
    """The readings that fit most of a column, so that one wrong date does not turn the others into numbers."""
    codes, texts = frame.date_texts(name)
    found = [reading.utc for form in date_formats for reading in readings(texts, form).values()]
    return [dates[codes] for dates in found if np.isnat(dates).mean() < 0.5]


def _sort_key(frame: Frame, name: str) -> NDArray[Any]:
    key: NDArray[Any]
    frame.not_missing(name, ["0"])
    # A `date_format` may describe what looks like a number, such as 31012024.
    patterned = "%" in (frame.date_format or "")
    if not frame.is_numeric(name) or (patterned and _mostly_fitting(frame, name, frame.date_format)):
        key = frame.dates(name).utc
    elif _reads_as_months(key := frame.numbers(name)):
        frame.refuse(0, name, 'reads both as a number and as a month. If it is a month, set `date_format: "%m.%Y"`.')
    if (missing := key != key).any():
        raise InputError(
            f"{frame.place(int(missing.argmax()))}: {name!r} is empty, so the row has no place in the order. "
            "Fill it in, or remove the row."
        )
    return key


def _reads_as_months(numbers: NDArray[Any]) -> bool:
    """Whether they could be 12.2024 and 01.2025, which are in another order as numbers."""
    if not 1 <= numbers.min() <= numbers.max() < 13:
        return False
    years = numbers % 1 * 10_000
    return bool((np.abs(years - years.round()) < 1e-6).all() and 1900 <= years.min() < years.max() - 0.5 <= 2100)
