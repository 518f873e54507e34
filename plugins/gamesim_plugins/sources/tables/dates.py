"""Reading dates. One reading must fit a whole column: a guess for each value would mix up days and months."""

import functools
import re
from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple, NoReturn, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gamesim_plugins.sources.tables.cells import possible_marks

Dates: TypeAlias = NDArray[np.datetime64]
Texts: TypeAlias = "pd.Series[str]"

TIME = r"\d\d?:\d\d(?::\d\d)?(?:[.,]\d+)?(?: ?[AP]\.?M\.?)?"
CLOCK = rf"^(?P<day>.*?)(?:[ T,]+(?P<time>{TIME}))?$"
ZONE = rf"({TIME}) ?(?:Z|UTC|GMT|(?:UTC|GMT)? ?[+-]\d\d?(?::?\d\d)?)$"
ZONE_IN_FORMAT = r" ?(?:UTC|GMT|%Z)? ?(?:%z|Z)?$"
AS_NUMBERS = {None: r"(1[89]|20)\d{6}", "excel": r"\d{5}([.,]\d*)?", "unix": r"\d{9,10}([.,]\d*)?"}
"""The numbers that look like dates under each `date_format`."""
# With every separator turned into a slash.
UNAMBIGUOUS = ["%Y/%m/%d", "%Y/%b/%d", "%m/%Y"] + [
    pattern.replace("%b", month)
    for pattern in ("%d/%b/%Y", "%d/%b/%y", "%b/%d/%Y", "%b/%Y", "%d%b%Y")
    for month in ("%b", "%B")
]
READINGS = {"day": ["%d/%m/%Y", "%d/%m/%y"], "month": ["%m/%d/%Y", "%m/%d/%y"], "year": ["%y/%m/%d"]}
WEEKDAY = r"^(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*[ ,.]+"


class TypedDate(str):
    """The ISO spelling of a cell that its file holds as a date. No `date_format` applies to it."""


class Reading(NamedTuple):
    """One way to read some texts as dates, with NaT where it does not fit."""

    local: Dates
    """The day and the clock as they are written."""
    utc: Dates


def looks_like_a_date(text: str, date_format: str | None) -> bool:
    if possible_marks(text):
        return re.fullmatch(AS_NUMBERS.get(date_format, r"[\d.]{5,}"), text) is not None
    return re.search(r"\d\W+\w+\W+\d|\d{4}" if date_format is None else r"\d", text) is not None


def read_dates(texts: list[str], date_format: str | None, refuse: Callable[[int, str], NoReturn]) -> Reading:
    """A date for each text, NaT for an empty one. `refuse` takes the position of a text and what is wrong with it."""
    rivals = readings(texts, date_format)
    dates, utc = rivals.pop("")
    for index in np.flatnonzero(np.isnat(dates)).tolist():
        if texts[index] and date_format:
            refuse(index, f"does not fit `date_format: {date_format}`. Correct one of them.")
        elif texts[index]:
            fix = 'a format such as "%d/%m/%Y", `excel` for day numbers or `unix` for seconds.'
            refuse(index, f"is not a date in a usual spelling. Correct it, or give `date_format`: {fix}")
    for kinds, rival in rivals.items():
        index = int(((rival.local != dates) & ~np.isnat(dates)).argmax())
        refuse(index, f"reads both {kinds}, as does the whole column. {_formats_for(texts[index], 'year' in kinds)}")
    # Two digits are read as 1969 to 2068. That is in doubt if another century for some would bring the years closer.
    years = np.unique(dates[~np.isnat(dates)].astype("datetime64[Y]")).astype(np.int64)
    if len(years) > 1 and np.diff(years).max() >= 100 - np.ptp(years):
        for index, text in enumerate(texts):
            short = "%y" in date_format if date_format else not re.search(r"\d{4}", text)
            if text and short and not isinstance(text, TypedDate):
                refuse(index, "has a two-digit year, and the column leaves its century in doubt. Write four digits.")
    return Reading(dates, utc)


def readings(texts: list[str], date_format: str | None) -> dict[str, Reading]:
    """The reading that fits most of the texts, under "", and any that fits as well, under the two that it confuses."""
    given = pd.Series(texts, dtype="str").str.upper()
    local = given.str.replace(ZONE, r"\1", regex=True)
    if date_format:
        found = {"": _with_format(local, date_format)}
        typed = np.array([isinstance(text, TypedDate) for text in texts])
        found[""][typed] = _parse(local[typed], "ISO8601")
    else:
        found = {"": (iso := _parse(local, "ISO8601"))}
        if (rest := np.isnat(iso) & (local != "").to_numpy()).any():
            for kinds, dates in _spelled(local[rest]).items():
                found[kinds] = iso.copy()
                found[kinds][rest] = dates
    offsets = np.zeros(len(texts), "timedelta64[m]")
    if not given.equals(local):
        zones = (text[len(clock) :] for text, clock in zip(given.tolist(), local.tolist(), strict=True))
        offsets += np.fromiter(map(_minutes_east, zones), np.int64)
    return {kinds: Reading(dates, dates - offsets) for kinds, dates in found.items()}


@functools.cache
def _minutes_east(zone: str) -> int:
    """Libraries follow POSIX, where UTC+01:00 is west of Greenwich. People mean east."""
    offset = re.search(r"([+-])(\d\d?):?(\d\d)?$", zone)
    return int(offset[1] + "1") * (60 * int(offset[2]) + int(offset[3] or 0)) if offset else 0


def _parse(texts: Texts, pattern: str) -> Dates:
    dates = pd.to_datetime(texts, format=pattern, errors="coerce", utc=True)
    return dates.dt.tz_localize(None).to_numpy("datetime64[us]", copy=True)


def _with_format(texts: Texts, date_format: str) -> Dates:
    if date_format not in ("excel", "unix"):
        try:
            # A spreadsheet saves 01122005 as 1122005, which would then read as the 11th of February.
            width = len(datetime(2000, 10, 10).strftime(date_format))
            padded = texts.mask(texts.str.isdigit(), texts.str.zfill(width))
            return _first_fit(padded, [re.sub(ZONE_IN_FORMAT, "", date_format).removesuffix("."), date_format])
        except (ValueError, re.error):  # not a format at all, so it fits no date
            return np.full(len(texts), "NaT", "datetime64[us]")
    origin, seconds_each = ("1899-12-30", 86400) if date_format == "excel" else ("1970-01-01", 1)
    seconds = pd.to_numeric(texts.str.replace(",", "."), errors="coerce").to_numpy(np.float64) * seconds_each
    milliseconds = np.where(np.abs(seconds) < 2e11, np.round(seconds * 1000), np.nan)
    dates: Dates = np.datetime64(origin, "us") + milliseconds.astype("timedelta64[ms]")
    return dates


def _spelled(texts: Texts) -> dict[str, Dates]:
    parts = texts.str.replace(WEEKDAY, "", regex=True).str.extract(CLOCK)
    codes, days = pd.factorize(parts["day"])
    slashed = (
        pd.Series(days)
        .str.replace(r"(\d)(?:ST|ND|RD|TH)\b", r"\1", regex=True)
        .str.replace(r"[-./, ]+", "/", regex=True)
    )
    day, month, year = (_first_fit(slashed, [*UNAMBIGUOUS, *patterns]) for patterns in READINGS.values())
    best, other = sorted([day, month], key=lambda dates: np.isnat(dates).sum())
    read = ~np.isnat(best)
    found = {"": best}
    for kinds, rival in {"day-first and month-first": other, "year-first and year-last": year}.items():
        differs = not np.isnat(rival[read]).any() and (rival != best)[read].any()
        # 24/01/13 also reads year-first. That is rare, so it is a rival only if it brings the dates closer together.
        if differs and (rival is other or np.ptp(rival[read]) < np.ptp(best[read])):
            found[kinds] = rival
    clock = _parse("1970-01-01 " + parts["time"].fillna("00:00"), "mixed") - np.datetime64("1970-01-01")
    return {kinds: dates[codes] + clock for kinds, dates in found.items()}


def _first_fit(texts: Texts, patterns: list[str]) -> Dates:
    dates = np.full(len(texts), "NaT", "datetime64[us]")
    for pattern in patterns:
        if (rest := np.isnat(dates)).any():
            dates[rest] = _parse(texts[rest], pattern)
    return dates


def _formats_for(text: str, year_first: bool) -> str:
    mark = next((character for character in text if not character.isalnum()), "/")
    year = "%Y" if re.search(r"\d{4}", text) else "%y"
    clock = ["", " %H:%M", " %H:%M:%S"][min(text.count(":"), 2)]
    orders = [("%d", "%m", year), ("%m", "%d", year)] + [("%y", "%m", "%d")] * year_first
    return "Set " + " or ".join(f'`date_format: "{mark.join(order)}{clock}"`' for order in orders) + "."
