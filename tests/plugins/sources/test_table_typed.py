"""A cell that Excel or Parquet holds as a number or a date is never read again as text."""

import io
import zipfile
from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from gamesim import InputError

openpyxl = pytest.importorskip("openpyxl")
pytest.importorskip("pyarrow")


def workbook(*rows, edit=(b"", b"")):
    """`edit` is a replacement in its XML, for what other programs save and openpyxl cannot."""
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(written := io.BytesIO())
    with zipfile.ZipFile(written) as source, zipfile.ZipFile(edited := io.BytesIO(), "w") as target:
        for name in source.namelist():
            target.writestr(
                name, source.read(name).replace(b"<v></v>", b"<v/>").replace(b"<v />", b"<v/>").replace(*edit)
            )
    return {"content": edited.getvalue(), "name": "data.xlsx"}


def parquet(**columns):
    return {"content": pd.DataFrame(columns).to_parquet(), "name": "data.parquet"}


@pytest.mark.parametrize("keys", [{}, {"decimal": ","}])
def test_a_decimal_comma_is_for_text_alone(read, keys):
    data = read(**workbook(["y", "a"], [3.125, "0,25"], [12.345, 7.125], [5, "1.000,5"]), experts="a", **keys)
    assert data.table.outcomes.tolist() == [3.125, 12.345, 5]
    assert data.table.advice[:, 0].tolist() == [0.25, 7.125, 1000.5]
    data = read(**parquet(y=[Decimal("3.125"), None], a=["0,25", "2.000"], b=[1.125, 2.0]), experts="[ab]", **keys)
    assert_array_equal(data.table.outcomes, [3.125, np.nan])
    assert data.table.advice.tolist() == [[0.25, 1.125], [2000, 2]]


@pytest.mark.parametrize("date_format", ["%d/%m/%Y", "%Y-%d-%m", "excel"])
def test_a_date_format_is_for_text_alone(read, date_format):
    days = [datetime(2024, 1, 2), datetime(2024, 2, 1)]
    text = "45323" if date_format == "excel" else days[1].strftime(date_format)
    files = [
        workbook(["y", "t"], [1, days[0]], [2, text]),
        parquet(y=[1, 2], t=days),
        parquet(y=[1, 2], t=[day.date() for day in days]),
        parquet(y=[1, 2], t=pd.DatetimeIndex(days).tz_localize("Asia/Tokyo")),
    ]
    for file in files:
        assert read(**file, date_format=date_format, order_by="t").dates("t", local=True).tolist() == days


def test_a_month_that_became_a_number_is_refused(read):
    with pytest.raises(InputError, match="Save it as dates or text"):
        read(**workbook(["y", "t"], [1, 2024.09], [2, 2024.10]), order_by="t", date_format="%Y.%m")


def test_a_missing_number_is_found_in_single_precision(read):
    assert_array_equal(read(**parquet(y=np.float32([1, -99.9])), missing=-99.9).table.outcomes, [1, np.nan])


def test_an_empty_column_is_no_attribute(read):
    with pytest.raises(InputError, match="line 2: the attribute 'x' is missing"):
        read(**workbook(["x", "y"], [None, 1], [None, 0]), objects="x")


def test_a_typed_date_is_found_by_its_day(read):
    days = [datetime(2024, 1, 30), datetime(2024, 1, 31)]
    for file in workbook(["y", "t"], *enumerate(days)), parquet(y=[0, 1], t=days):
        assert read(**file, where={"t": date(2024, 1, 31)}).table.outcomes.tolist() == [1]


@pytest.mark.parametrize(("name", "save"), [("a.csv", "to_csv"), ("a.xlsx", "to_excel"), ("a.parquet", "to_parquet")])
def test_an_index_without_a_name_that_is_newest_first(read, tmp_path, name, save):
    frame = pd.DataFrame({"y": [3, 2, 1], "a": 0}, pd.date_range("2024-01-01", periods=3)[::-1])
    getattr(frame, save)(tmp_path / name)
    with pytest.raises(InputError, match=r'run backwards.*`order_by: ""`'):
        read(name=name, experts="*")
    data = read(name=name, experts="*", order_by="")
    assert (data.table.outcomes.tolist(), data.experts) == ([1, 2, 3], ("a",))


def test_typed_dates_that_are_newest_first(read):
    days = [date(2024, 1, day) for day in (3, 2, 1)]
    for file in workbook(["y", "t"], *enumerate(days)), parquet(y=[0, 1, 2], t=days):
        with pytest.raises(InputError, match="run backwards"):
            read(**file)


@pytest.mark.parametrize("saved", [b"<v/>", b"<v>0</v>"], ids=["openpyxl", "XlsxWriter"])
def test_a_formula_without_a_saved_value_is_refused_where_it_is_used(read, saved):
    file = workbook(["y", "a"], [1, 2], [3, "=A3*2"], ["Total", "=SUM(B2:B3)"], edit=(b"<v/>", saved))
    assert read(**file).rounds == 2
    for key in "experts", "objects", "order_by":
        with pytest.raises(InputError, match="column 'a': the formula in line 3 has no saved value"):
            read(**file, **{key: "a"})


@pytest.mark.parametrize("first", ["=A2*2", "north"])
def test_formulas_without_saved_values_are_no_labels(read, first):
    with pytest.raises(InputError, match=r"column 'x': the formula in line \d has no saved value"):
        read(**workbook(["y", "x"], [1, first], [3, "=A3*2"]), objects="x")


@pytest.mark.parametrize(
    ("edit", "advice"), [((b"<v/>", b"<v>6</v>"), 6), ((b'<c r="B2">', b'<c r="B2" t="str">'), np.nan)]
)
def test_a_formula_gives_its_saved_value_even_if_that_is_empty(read, edit, advice):
    assert_array_equal(read(**workbook(["y", "a"], [3, "=A2*2"], edit=edit), experts="a").table.advice, [[advice]])


@pytest.mark.parametrize("nested", [[None, [1, 2]], [{"a": 1}, {"a": 2}]])
def test_a_nested_column_matters_only_where_it_is_used(read, nested):
    file = parquet(y=[1, -9], tags=nested)
    assert_array_equal(read(**file, missing=-9).table.outcomes, [1, np.nan])
    with pytest.raises(InputError, match="'tags': its cells hold several values"):
        read(**file, objects="tags")
