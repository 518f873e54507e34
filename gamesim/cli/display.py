"""A study on the terminal: its progress, and then its tables."""

import itertools
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal

from rich.cells import cell_len
from rich.table import Table
from rich.text import Text

from gamesim.cli.common import console, say
from gamesim.report import captions
from gamesim.report.study_data import StudyData
from gamesim.report.tables import tables
from gamesim.report.text_table import TextTable
from gamesim.text import printable

MOST_ROWS = 200
_GAP = 2
_LONG_TEXT = 20
"""A text that is wider than this may take several lines."""
_STATUS_STYLES = {"holds": "green", "violated": "bold red", "not checked": "yellow", "not applicable": "dim"}


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None] | None]:
    """A function of the rounds played and the rounds in all. The bar appears on a terminal, after the first second."""
    terminal = console(stderr=True)
    if not terminal.is_terminal:
        yield None
        return
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    bar = Progress(*columns, console=terminal, transient=True, redirect_stdout=False)
    task = bar.add_task(printable(title), total=None)
    starter = threading.Timer(1.0, bar.start)
    starter.start()
    try:
        yield lambda done, total: bar.update(task, completed=done, total=total)
    finally:
        starter.cancel()
        starter.join()
        bar.stop()


def print_study(study: StudyData) -> None:
    say(study.name, "bold")
    say("\n".join(captions.overview(study)))
    for table in tables(study):
        say("")
        print_table(table)
    if remarks := captions.remarks(study):
        say("\n".join(["", *remarks]), "dim")


def print_table(table: TextTable) -> None:
    """A number is never broken or cut, which rich's own widths do not promise."""
    say(table.title, "bold")
    if table.rows:
        headings, *rows = ([printable(cell) for cell in row] for row in [table.columns, *table.rows[:MOST_ROWS]])
        for first in 0, table.swept:  # if need be, the swept keys give up their columns, and head each group of rows
            numeric = table.numeric[first:]
            widths = _widths([row[first:] for row in [headings, *rows]], numeric)
            if _total(widths) <= console().width:
                break
        _print_rows([headings[first:]], headings[first:], widths, numeric)
        console().print("─" * _total(widths), soft_wrap=True)
        for point, group in itertools.groupby(rows, lambda row: row[:first]):
            if point:
                say(", ".join(map("{} = {}".format, headings, point)), "cyan")
            _print_rows([row[first:] for row in group], headings[first:], widths, numeric)
    if len(table.rows) > MOST_ROWS:
        say(f"{len(table.rows) - MOST_ROWS:,} more rows are left out. --json and --out give them all.")
    for note in table.notes:
        say(note)


def _widths(rows: list[list[str]], numeric: list[bool]) -> list[int]:
    """Everything on one line if that fits. Otherwise headings break between words, and then long texts break."""
    columns, room = list(zip(*rows, strict=True)), console().width
    if _total(whole := [max(map(cell_len, column)) for column in columns]) <= room:
        return whole
    wanted = [max(map(cell_len, [*heading.split(), *cells])) for heading, *cells in columns]
    widths = [width if number else min(width, _LONG_TEXT) for width, number in zip(wanted, numeric, strict=True)]
    for position, width in enumerate(wanted):
        widths[position] += max(0, min(width - widths[position], room - _total(widths)))
    return widths


def _total(widths: list[int]) -> int:
    return sum(widths) + _GAP * (len(widths) - 1)


def _print_rows(rows: list[list[str]], headings: list[str], widths: list[int], numeric: list[bool]) -> None:
    grid = Table.grid(padding=(0, _GAP))
    grid.width = _total(widths)
    edge: Literal["top", "bottom"] = "bottom" if rows == [headings] else "top"
    for width, number in zip(widths, numeric, strict=True):
        grid.add_column(justify="right" if number else "left", width=width, overflow="fold", vertical=edge)
    for row in rows:
        grid.add_row(*map(_styled, headings, row))
    console().print(grid, crop=False)


def _styled(heading: str, cell: str) -> Text:
    styles = [style for start, style in _STATUS_STYLES.items() if heading == "status" and cell.startswith(start)]
    return Text(cell, *styles)
