"""The tables of a study as CSV and LaTeX."""

import csv
import math

import pytest

import gamesim
from gamesim import InputError
from gamesim.report.table_files import csv_text, latex_text
from gamesim.report.text_table import lay_out

SCENARIO = {"reality": {"type": "iid", "rounds": 40, "experts": 3}, "forecasters": ["aa", "follow-the-leader"]}


def rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def test_out_saves_each_table_with_all_its_digits(tmp_path):
    study = gamesim.run(SCENARIO | {"repeat": 3}, out=tmp_path, jobs=1)
    names = {file.name for file in (tmp_path / "tables").iterdir()}
    assert names == {"losses.csv", "losses.tex", "guarantees.csv", "guarantees.tex"}
    for row, group in zip(rows(tmp_path / "tables/losses.csv"), study.repeats, strict=True):
        assert (float(row["mean loss"]), float(row["std"])) == (group.loss.mean, group.loss.std)
    used = max(result.guarantees[0].used for result in study.repeats[0].results)
    assert float(rows(tmp_path / "tables/guarantees.csv")[0]["used"]) == used
    assert (tmp_path / "figures/growth.svg").exists()


def test_only_its_own_tables_are_replaced(tmp_path):
    gamesim.run(SCENARIO | {"oracles": ["uniform"]}, out=tmp_path)
    (mine := tmp_path / "tables/mine.tex").write_text("mine")
    assert (tmp_path / "tables/oracles.tex").exists()
    gamesim.report.write_report(gamesim.run(SCENARIO), tmp_path)
    assert not (tmp_path / "tables/oracles.tex").exists()
    (edited := tmp_path / "tables/losses.tex").write_text("edited")
    with pytest.raises(InputError, match=r"losses\.tex"):
        gamesim.run(SCENARIO, out=tmp_path, overwrite=True)
    assert (mine.read_text(), edited.read_text()) == ("mine", "edited")


def test_a_spreadsheet_gets_names_as_text_and_numbers_as_numbers():
    table = lay_out(
        "", [{"settings": {"shift": -2}, "=who": name, "loss": -1234.5} for name in ("-1+2", " @x", "1,000")]
    )
    assert list(csv.reader(csv_text(table).splitlines())) == [
        ["shift", "'=who", "loss"],
        *(["-2", name, "-1234.5"] for name in ("'-1+2", "' @x", "1,000")),
    ]


@pytest.mark.parametrize(
    ("cell", "written"),
    [
        (r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("a_b & 5% #1 $", r"a\_b \& 5\% \#1 \$"),
        ("[2em]*", "{[}2em{]}{*}"),
        ("^^5c~", r"\textasciicircum{}\textasciicircum{}5c\textasciitilde{}"),
        ("a---b<\n\nc", r"a-{}-{}-b\textless{}  c"),
        (-1234.5, "$-1{,}234.50$"),
        (2.5e-9, r"$2.5 \cdot 10^{-9}$"),
        (math.inf, r"$\infty$"),
    ],
)
def test_latex_gets_names_as_text_and_numbers_as_formulas(cell, written):
    lines = latex_text(lay_out("Title", [{"x": cell}], ["a note\n\\bye"])).splitlines()
    assert lines[:2] == ["% Title", r"% a note \bye"]
    assert lines[-3] == rf"{written} \\"
