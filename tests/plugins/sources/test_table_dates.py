from datetime import datetime

import numpy as np
import pytest

from gamesim import InputError

MOMENTS = [datetime(2005, 8, 13, 15, 30), datetime(2005, 9, 1, 9, 5), datetime(2006, 5, 2, 0, 0)]


def table(*dates):
    return "y,row,t\n" + "".join(f'{row},{row},"{date}"\n' for row, date in enumerate(dates))


@pytest.mark.parametrize("clock", ["", " %H:%M", " %H:%M:%S", " %I:%M %p"])
@pytest.mark.parametrize(
    "day",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d/%m/%y", "%m-%d-%y"),
        *("%d %b %Y", "%d-%b-%y", "%B %d, %Y", "%a, %d %B %Y"),
    ],
)
def test_usual_spellings(read, day, clock):
    dates = read(table(*(moment.strftime(day + clock) for moment in MOMENTS))).dates("t")
    assert dates.tolist() == [moment if clock else moment.replace(hour=0, minute=0) for moment in MOMENTS]


@pytest.mark.parametrize(
    ("written", "date_format", "meant"),
    [
        (["20050813", "20050901"], None, ["2005-08-13", "2005-09-01"]),
        (["2005-08", "Sep 2005", "10/2005"], None, ["2005-08", "2005-09", "2005-10"]),
        (["13/08/05", "1/9/2005", "2005-09-02", ""], None, ["2005-08-13", "2005-09-01", "2005-09-02", "NaT"]),
        (["31/12/99", "13/01/00"], None, ["1999-12-31", "2000-01-13"]),
        (["13/01/1890", "13/01/2005"], None, ["1890-01-13", "2005-01-13"]),
        (["1st Sep 2005"], None, ["2005-09-01"]),
        (["01/01/2005", "02/02/2005"], None, ["2005-01-01", "2005-02-02"]),
        (["01/02/2005"], "%m/%d/%Y", ["2005-01-02"]),
        (["01022005", "13022005"], "%d%m%Y", ["2005-02-01", "2005-02-13"]),
        (["01112005", "1122005"], "%d%m%Y", ["2005-11-01", "2005-12-01"]),
        (["2005.01", "2005.10"], "%Y.%m", ["2005-01", "2005-10"]),
        (["38577", "38577.5"], "excel", ["2005-08-13", "2005-08-13T12"]),
        (["1123891200"], "unix", ["2005-08-13"]),
    ],
)
def test_other_spellings(read, written, date_format, meant):
    dates = read(table(*written), date_format=date_format).dates("t")
    np.testing.assert_array_equal(dates, np.array(meant, "datetime64[us]"))


def test_the_order_honours_time_zones_and_days_are_as_written(read):
    data = read(table("2024-10-27T02:10:00+01:00", "2024-10-27T02:50:00+02:00", "2024-10-27T00:10+0200"), order_by="t")
    assert data.table.outcomes.tolist() == [2, 1, 0]
    assert set(data.dates("t", local=True).astype("datetime64[D]").astype(str)) == {"2024-10-27"}


@pytest.mark.parametrize(
    ("zone", "code", "hour_in_utc"), [(" +0200", " %z", 7), ("Z", "Z", 9), (" UTC+02:00", " %Z%z", 7)]
)
def test_a_format_with_a_time_zone(read, zone, code, hour_in_utc):
    data = read(table(f"01/02/2005 09:00{zone}"), date_format=f"%d/%m/%Y %H:%M{code}")
    assert data.dates("t", local=True).tolist() == [datetime(2005, 2, 1, 9)]
    assert data.dates("t").tolist() == [datetime(2005, 2, 1, hour_in_utc)]


@pytest.mark.parametrize("day", ["2005-08-13", "13/08/2005", "Aug 13, 2005"])
@pytest.mark.parametrize(
    ("zone", "utc"),
    [("UTC+01:00", "08:00"), ("GMT+0530", "03:30"), ("UTC-3", "12:00"), ("UTC +2", "07:00"), ("-01", "10:00")],
)
def test_a_positive_offset_is_east_of_greenwich(read, day, zone, utc):
    data = read(table(f"{day} 09:00 {zone}", f"{day} 23:00"))
    assert data.dates("t").tolist() == [datetime.fromisoformat(f"2005-08-13 {clock}") for clock in (utc, "23:00")]
    assert data.dates("t", local=True)[0] == datetime(2005, 8, 13, 9)


def test_digits_that_are_dates_sort_as_dates(read):
    assert read(table("13022005", "14012005"), order_by="t", date_format="%d%m%Y").table.outcomes.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("written", "date_format", "message"),
    [
        (["01/01/2005", "01/02/2005"], None, 'line 3.*day-first and month-first.*`date_format: "%d/%m/%Y"`'),
        (["24/01/13", "24/01/28"], None, 'year-first.*"%y/%m/%d"'),
        (["13/01/2005", "14/01/2005", "01/15/2005"], None, "line 4.*not a date"),
        (["2005-02-28", "2005-02-30"], None, "line 3.*not a date"),
        (["2005-02-28", "today"], None, "line 3.*not a date"),
        (["38577"], None, "`excel`"),
        (["2005-08-13"], "%d/%m/%y", "does not fit"),
        (["2005-08-13"], "%Q", "does not fit"),
        (["1e300"], "unix", "does not fit"),
        (["30/12/68", "30/12/69", "30/12/70"], None, "line 2.*two-digit year"),
        (["13 Jan 55", "13 Jan 85", "13 Jan 15"], None, "two-digit year"),
        (["680101", "690101"], "%y%m%d", "two-digit year"),
        (["13/01/2005 09:00 EST"], None, "not a date"),
    ],
)
def test_refusals(read, written, date_format, message):
    with pytest.raises(InputError, match=message):
        read(table(*written), date_format=date_format, order_by="row").dates("t")
