"""Rows that go back in time are never played as they stand."""

from datetime import datetime, timedelta

import pytest

from gamesim import InputError

DAYS = [datetime(2024, 1, 20) + timedelta(9 * step) for step in range(12)]
FORMS = [
    *((form, None) for form in ("%Y-%m-%d", "%Y%m%d", "%Y-%m", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y")),
    *((form, None) for form in ("%B %d, %Y", "%d/%m/%y %H:%M", "%Y-%m-%dT%H:%M+01:00")),
    *((form, form) for form in ("%d%m%Y", "%m.%Y", "excel", "unix")),
]


def spelled(day, form):
    numbers = {"excel": (day - datetime(1899, 12, 30)).days, "unix": (day - datetime(1970, 1, 1)).days * 86400}
    return numbers.get(form) or day.strftime(form)


def table(days, form="%Y-%m-%d"):
    return "day,y,a\n" + "".join(f'"{spelled(day, form)}",{day.toordinal()},1\n' for day in days)


@pytest.mark.parametrize(("form", "date_format"), FORMS)
def test_newest_first_in_one_of_several_files(read, tmp_path, form, date_format):
    keys = {"name": "2.csv", "path": "*.csv", "date_format": date_format}
    (tmp_path / "1.csv").write_text(table(DAYS[:6], form))
    assert read(table(DAYS[6:], form), **keys).rounds == 12
    with pytest.raises(InputError, match=r"2.csv run backwards.*`order_by: day`"):
        read(table(DAYS[:5:-1], form), **keys)
    assert (read(order_by="day", **keys).dates("day")[1:] >= read(order_by="day", **keys).dates("day")[:-1]).all()


@pytest.mark.parametrize(
    "text",
    [
        table([DAYS[1]] * 9 + [DAYS[0]] * 9),
        table(DAYS[::-1] * 2),
        table(DAYS[::-1]) + "Source: ERP 2024,,\n",
        table(DAYS[::-1]).replace('"2024-04-28"', ""),
        table([datetime(2024, 3, day) for day in (9, 8, 7)], "%d/%m/%Y"),
        table([datetime(2024, month, day) for month, day in [(3, 2), (3, 1), (2, 12), (2, 11)]], "%m/%d/%Y"),
        table([day + timedelta(hours=hour) for day in DAYS[::-1] for hour in range(3)], "%Y-%m-%d %H:%M"),
        table([datetime(year, 5, 30) for year in (1970, 1969, 1968, 1967)], "%d/%m/%y"),
    ],
    ids=["two days", "two series", "a footer", "a gap", "may be month-first", "may be day-first", "by day", "1969"],
)
def test_other_ways_of_being_newest_first(read, text):
    with pytest.raises(InputError, match="run backwards"):
        read(text, experts="a")


def test_newest_first_beside_a_file_with_no_dates(read, tmp_path):
    (tmp_path / "1.csv").write_text("y,a\n0.5,0.5\n")
    with pytest.raises(InputError, match=r"2.csv run backwards"):
        read(table(DAYS[::-1]), name="2.csv", path="*.csv")
    assert read(table(DAYS), name="2.csv", path="*.csv").rounds == 13


def test_files_in_the_wrong_order(read, tmp_path):
    (tmp_path / "january.csv").write_text(table(DAYS[:2]))
    with pytest.raises(InputError, match=r"the files go back.*`order_by: day`"):
        read(table(DAYS[2:5]), name="february.csv", path="*.csv")


@pytest.mark.parametrize(("form", "date_format"), FORMS)
def test_dates_in_use_must_be_in_order(read, form, date_format):
    data = read(table([DAYS[0], DAYS[8], DAYS[4], DAYS[11]], form), date_format=date_format)
    with pytest.raises(InputError, match=r"line 4.*goes back in time.*`order_by: day`"):
        data.column("day")
    with pytest.raises(InputError, match=r"line 4.*goes back in time"):
        read(date_format=date_format, where={"day": {"min": "2020-01-01"}})


def test_other_dates_may_be_in_any_order(read):
    text = "day,born,y\n2024-01-01,1990-01-01,1\n2024-01-02,1980-01-01,1\n2024-01-03,1970-01-01,1\n"
    assert read(text, where={"born": {"min": "1975-01"}}).rounds == 2


def test_falling_numbers_are_not_dates(read):
    data = read("id,y\n2024,45003\n2023,45002\n2022,45001\n", date_format="excel")
    assert data.column("id").tolist() == [2024, 2023, 2022]
