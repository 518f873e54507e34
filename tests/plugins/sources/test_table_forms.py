"""One table, saved in the ways that people save it, always reads the same."""

import bz2
import gzip
import io
import lzma
import sys
import unicodedata
import zipfile

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from gamesim import InputError

CLEAN = """\
day,town,y,model_a,modèle_b
2024-01-13,Zürich,1,1234.5,-0.25
2024-01-14,Bern,0,,0.5
2024-02-03,Zürich,1,2.125,7
"""
KEYS = {"experts": ["model_a", "modèle_*"], "objects": ["town"], "order_by": "day"}
ROWS = [line.split(",") for line in CLEAN.splitlines()]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def joined(rows, separator=","):
    return "".join(separator.join(row) + "\n" for row in rows)


def with_outcomes(yes, no):
    return CLEAN.replace(",1,", f",{yes},").replace(",0,", f",{no},")


def zipped(content):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("data.csv", content)
        archive.writestr("__MACOSX/._data.csv", "")
    return buffer.getvalue()


def assert_is_the_table(data):
    assert_array_equal(data.table.outcomes, [1, 0, 1])
    assert_array_equal(data.table.advice, [[1234.5, -0.25], [np.nan, 0.5], [2.125, 7]])
    assert_array_equal(data.table.objects, [[0], [1], [0]])
    assert_array_equal(data.dates("day"), np.array(["2024-01-13", "2024-01-14", "2024-02-03"], "datetime64[us]"))


FORMS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "semicolons": CLEAN.replace(",", ";"),
    "aligned": joined([[f"{cell or 'NA':>12}" for cell in row] for row in ROWS], " "),
    "spaces and tabs": joined([[cell or "NA" for cell in row] for row in ROWS], " \t").replace(" \t", " ", 6),
    "decimal commas": GERMAN,
    "decimal commas and tabs": GERMAN.replace(";", "\t"),
    "decimal commas in quotes": joined([[f'"{cell.replace(".", ",")}"' for cell in row] for row in ROWS]),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "thousands points": GERMAN.replace("1234", "1.234"),
    "thousands spaces": GERMAN.replace("1234", "1\u00a0234"),
    "exponent": CLEAN.replace("1234.5", "1.2345E+03"),
    "minus sign": CLEAN.replace("-0.25", "−0.25"),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows-1252": GERMAN.replace("\n", "\r\n").encode("cp1252"),
    "separate accents": unicodedata.normalize("NFD", CLEAN),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "title": "Forecasts of y, by day\n\n" + CLEAN,
    "padded title": "Forecasts,,,,\nOutcome,y,,,\n,,,,\n" + CLEAN,
    "separator line": "sep=;\n" + GERMAN,
    "comments": "# day town y\n# exported today\n" + CLEAN,
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n  \n"),
    "rows of separators": CLEAN.replace("\n", "\n,,,,\n"),
    "last row of separators": CLEAN + ",,,,",
    "totals": CLEAN + "Total,,2,1236.625,7.25\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separator in the header": CLEAN.replace("\n", ",\n", 1),
    "trailing separators in the rows": CLEAN.replace("\n", ",,\n").replace(",,\n", "\n", 1),
    "leading separators": joined([["", *row] for row in ROWS]),
    "spaces": CLEAN.replace(",", " , "),
    "row names from R": joined([ROWS[0], *([f'"{number}"', *row] for number, row in enumerate(ROWS[1:], 7))], "\t"),
    "words for row names from R": joined([ROWS[0], *([f'"on {row[0]}"', *row] for row in ROWS[1:])], ";"),
    "quotes": joined([[f'"{cell}"' for cell in row] for row in ROWS], ", "),
    "capitals": CLEAN.upper(),
    "one label in capitals": CLEAN.replace("Zürich", "ZÜRICH", 1),
    "one label with a full stop": CLEAN.replace("Zürich", "Zürich.", 1),
    "names as words": CLEAN.replace("model_a", "Model A"),
    "columns reversed": joined([row[::-1] for row in ROWS]),
    "rows reversed": joined([ROWS[0], *ROWS[:0:-1]]),
    "a note with a comma and a line break": joined([[*row, '"a, ""b""\nc"'] for row in ROWS]),
    **{
        f"{yes}/{no}": with_outcomes(yes, no)
        for yes, no in [("yes", "No"), ("TRUE", "false"), ("Y", "N"), ("1.0", "0")]
    },
    **{
        f"missing as {gap}": CLEAN.replace(",,", f",{gap},") for gap in ["NA", "n/a", " nan ", "NULL", "#N/A", "-", "?"]
    },
}


@pytest.mark.parametrize("form", FORMS)
def test_text(read, form):
    assert_is_the_table(read(FORMS[form], **KEYS))


@pytest.mark.parametrize(
    ("suffix", "pack"), [("gz", gzip.compress), ("BZ2", bz2.compress), ("xz", lzma.compress), ("zip", zipped)]
)
def test_compressed(read, suffix, pack):
    assert_is_the_table(read(pack(GERMAN.encode("cp1252")), name=f"data.csv.{suffix}", **KEYS))


def test_other_encodings_are_named(read):
    assert read("y,модель\n1,0\n".encode("cp1251"), encoding="cp1251", experts="модель").experts == ("модель",)


@pytest.mark.parametrize(
    ("saved", "named"),
    [("utf-8-sig", "utf-8-sig"), ("utf-8-sig", "UTF8"), ("utf-8", "utf-8-sig"), ("utf-16", "utf-16-le")],
)
def test_a_byte_order_mark_is_no_part_of_a_name(read, saved, named):
    assert_is_the_table(read(CLEAN.encode(saved), encoding=named, **KEYS))


def test_decimal_settles_what_the_file_does_not(read):
    assert read('y,a\n"1,234",1\n', decimal=".").table.outcomes == [1234]
    assert read('y,a\n"1,234",1\n', decimal=",").table.outcomes == [1.234]
    assert read("y;a\n1,234;1\n").table.outcomes == [1.234]


@pytest.fixture
def frame():
    return pd.read_csv(io.StringIO(CLEAN), parse_dates=["day"]).astype({"y": bool, "town": "category"})


def test_parquet(read, frame):
    pytest.importorskip("pyarrow")
    data = read(frame.set_index("day").to_parquet(), name="data.parquet", **KEYS)
    assert_is_the_table(data)
    assert data.place(1) == "data.parquet, row 2"


@pytest.mark.parametrize(("name", "package"), [("data.parquet", "pyarrow"), ("data.xlsx", "openpyxl")])
def test_a_missing_package_is_named(read, monkeypatch, name, package):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(InputError, match=f"`pip install {package}`"):
        read(b"", name=name)


def test_excel(read, frame, tmp_path):
    pytest.importorskip("openpyxl")

    def save(**sheets):
        with pd.ExcelWriter(tmp_path / "data.xlsx") as book:
            for name, cells in sheets.items():
                cells.to_excel(book, sheet_name=name, index=False, startrow=2, startcol=1)

    save(notes=pd.DataFrame({"about": ["this"]}), empty=pd.DataFrame(), new=frame)
    assert_is_the_table(read(name="data.xlsx", **KEYS))
    save(old=frame.assign(model_a="#DIV/0!"), new=frame)
    assert_is_the_table(read(name="data.xlsx", sheet="new", **KEYS))
    with pytest.raises(InputError, match="Choose one with `sheet`"):
        read(name="data.xlsx", **KEYS)
    with pytest.raises(InputError, match="sheet 'old', line 4, column 'model_a': '#DIV/0!'"):
        read(name="data.xlsx", sheet="old", **KEYS)
