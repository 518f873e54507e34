"""Reading Parquet and Excel, whose cells say whether they are numbers, dates or text."""

import io
import warnings
import zipfile
from collections.abc import Hashable
from typing import Any

import pandas as pd

from gamesim import InputError, did_you_mean
from gamesim_plugins.sources.tables.header import SAMPLE, Header, find_header, find_notation
from gamesim_plugins.sources.tables.keys import TableKeys
from gamesim_plugins.sources.tables.sheet import Sheet

UNSAVED = "=unsaved formula"
"""Stands for a formula that the program which wrote the workbook left for a spreadsheet to work out."""


def read_parquet(file: str, content: bytes, keys: TableKeys) -> Sheet:
    cells = pd.read_parquet(io.BytesIO(content), engine="pyarrow")
    levels = [level or "" for level in cells.index.names]
    only_counts = cells.index.dtype.kind == "i" and not any(levels)
    cells = cells.reset_index(drop=only_counts, names=levels, allow_duplicates=True)
    names = [str(name).strip() for name in cells.columns]
    notation = find_notation(keys, names, cells.head(SAMPLE).itertuples(index=False))
    sheet = Sheet(file, names, cells, notation, lambda row: f"row {row + 1}")
    for position, (_, column) in enumerate(cells.items()):
        if column.dtype == object and not all(isinstance(cell, Hashable) for cell in column.dropna().head(1)):
            sheet.unreadable[position] = "its cells hold several values each. Give each value a column of its own."
    return sheet


def read_excel(file: str, content: bytes, keys: TableKeys) -> Sheet:
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions that openpyxl leaves out
        worksheets = {name: cells for name, cells in _worksheets(file, content, keys.sheet).items() if not cells.empty}
    if not worksheets:
        raise InputError(f"{file} is empty.")
    headers = {name: _header(f"{file}, sheet {name!r}", cells, keys) for name, cells in worksheets.items()}
    best = max(header.fit[0] for header in headers.values())
    name, *rivals = [name for name, header in headers.items() if header.fit[0] == best]
    if rivals and best:
        raise InputError(f"{file} has these columns on the sheets {[name, *rivals]}. Choose one with `sheet`.")
    names = headers[name].names
    cells = worksheets[name].loc[headers[name].start :].reindex(columns=range(len(names))).infer_objects()
    notation = find_notation(keys, names, cells.itertuples(index=False))
    sheet = Sheet(f"{file}, sheet {name!r}", names, cells, notation, lambda row: f"line {row + 1}").without_totals()
    for position, (_, column) in enumerate(sheet.cells.items()):
        if len(rows := column.index[column == UNSAVED]):
            sheet.unreadable[position] = (
                f"the formula in line {rows[0] + 1} has no saved value. Open the file in a spreadsheet, and save it."
            )
    return sheet


def _header(file: str, cells: pd.DataFrame, keys: TableKeys) -> Header:
    rows = cells.loc[keys.skip :].head(SAMPLE).itertuples()
    records = [(row + 1, row + 1, ["" if pd.isna(cell) else str(cell) for cell in fields]) for row, *fields in rows]
    return find_header(file, {",": records}, keys)


def _worksheets(file: str, content: bytes, wanted: str | None) -> dict[str, pd.DataFrame]:
    """The rows of each sheet that are not blank, labelled by their place in it."""
    import openpyxl

    def rows(worksheet: Any) -> Any:
        worksheet.reset_dimensions()  # some programs state them wrongly, which would cut rows off
        return worksheet.rows

    book = openpyxl.load_workbook(io.BytesIO(content), read_only=True)
    if wanted is not None and wanted not in book.sheetnames:
        raise InputError(f"{file} has no sheet {wanted!r}. {did_you_mean(wanted, book.sheetnames)}")
    # XlsxWriter, which pandas uses, saves 0 for every formula and asks for them to be worked out on opening.
    stale = b'fullCalcOnLoad="1"' in zipfile.ZipFile(io.BytesIO(content)).read("xl/workbook.xml")
    worksheets = {}
    for worksheet in (worksheet for worksheet in book.worksheets if wanted in (None, worksheet.title)):
        written = saved = list(rows(worksheet))
        if any(cell.data_type == "f" for row in written for cell in row):
            saved = rows(openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)[worksheet.title])
        values = [[_value(*cell, stale) for cell in zip(*row, strict=True)] for row in zip(written, saved, strict=True)]
        worksheets[worksheet.title] = pd.DataFrame(values, dtype=object).dropna(how="all")
    return worksheets


def _value(written: Any, saved: Any, stale: bool) -> object:
    if written.data_type == "f" and saved.data_type == "n" and (saved.value is None or (stale and saved.value == 0)):
        return UNSAVED
    return (saved.value.strip() or None) if isinstance(saved.value, str) else saved.value
