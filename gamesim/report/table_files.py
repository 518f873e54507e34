"""A table as CSV and as LaTeX, in both of which a user's text stays text."""

import csv
import io
import re

from gamesim.report.text_table import Rounded, TextTable
from gamesim.text import printable, spreadsheet_text, without_folders

_IN_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    # In braces, these start no optional argument after a row's end, and join no neighbour in a ligature.
    | {sign: f"{{{sign}}}" for sign in "[]*'"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "`": r"\textasciigrave{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\texttt{\char34}"}
)
_IN_LATEX_NUMBERS = str.maketrans({",": "{,}", "%": r"\%", "±": r"\pm "})


def csv_text(table: TextTable) -> str:
    """Numbers have all their digits, and no sign of ± or %."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [cell.value if isinstance(cell, Rounded) else spreadsheet_text(_one_line(cell)) for cell in row]
        for row in (table.columns, *table.rows)
    )
    return text.getvalue()


def latex_text(table: TextTable) -> str:
    """A `tabular` that needs no package, with the title and the notes as comments."""
    head, *body = (" & ".join(map(_latex_cell, row)) + r" \\" for row in (table.columns, *table.rows))
    alignment = "".join("r" if numeric else "l" for numeric in table.numeric)
    comments = [f"% {_one_line(note)}" for note in (table.title, *table.notes)]
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\hline", head, r"\hline", *body, r"\hline", r"\end{tabular}"]
    return "\n".join([*comments, *lines, ""])


def _latex_cell(cell: str) -> str:
    if not isinstance(cell, Rounded):
        return re.sub("-(?=-)", "-{}", _one_line(cell).translate(_IN_LATEX))
    digits, _, exponent = cell.translate(_IN_LATEX_NUMBERS).replace("inf", r"\infty").partition("e")
    return rf"${digits} \cdot 10^{{{int(exponent)}}}$" if exponent else f"${digits}$"


def _one_line(text: str) -> str:
    return " ".join(printable(without_folders(text)).splitlines())
