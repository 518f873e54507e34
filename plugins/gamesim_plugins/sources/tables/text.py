"""Reading delimited text into a sheet."""

import csv
import io
import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from gamesim import InputError, IntArray
from gamesim_plugins.sources.tables.cells import MISSING, TRUTH, Notation
from gamesim_plugins.sources.tables.header import SAMPLE, Header, Record, find_header, find_notation, is_blank
from gamesim_plugins.sources.tables.keys import TableKeys
from gamesim_plugins.sources.tables.names import fold
from gamesim_plugins.sources.tables.sheet import Sheet

ENCODINGS = ["utf-8", "utf-16", "cp1252"]
SEPARATORS = (",", ";", "\t", "|", " ")
EXACT_NUMBERS: dict[str, Any] = {"float_precision": "round_trip"} if re.match(r"2\.|3\.0", pd.__version__) else {}
"""Before 3.1, pandas can get the last digit of a number wrong unless it is asked not to."""


class DelimitedText:
    """One file. pandas reads the cells; the `csv` module counts fields and lines when it must."""

    def __init__(self, file: str, content: Path | bytes, keys: TableKeys) -> None:
        self.file, self.content, self.keys = file, content, keys
        # pandas reads a file on all cores, but only from its path.
        if keys.encoding or not all(block.isascii() and b"\0" not in block for block in self._blocks(0)):
            self.content = self._as_utf8()
        self.header = self._find_header()
        self._first_row_offset = sum(len(line.encode()) for line in islice(self._lines(), self.header.start))

    def sheet(self) -> Sheet:
        keys, names = self.keys, self.header.names
        names = names[: max(count for count, name in enumerate(names, 1) if name)]
        sample = (fields for _, _, fields in islice(self._records(), SAMPLE))
        notation = find_notation(keys, names, sample, usual="," if self.header.separator == ";" else ".")
        # pandas would blank these in every column, but a class may be called "none", or be the number 0.
        asked = [value for values in keys.where.values() if isinstance(values, tuple) for value in values]
        labels = {fold(label) for label in (*keys.classes, *asked, *TRUTH) if label}
        gaps = [gap for gap in (*MISSING, *keys.missing) if fold(gap) not in labels and Notation().number(gap) is None]
        return Sheet(
            self.file,
            names,
            self._cells(len(names), decimal=notation.decimal, na_values=gaps, **EXACT_NUMBERS),
            notation,
            line=lambda row: f"line {next(islice(self._records(), row, None))[0]}",
            verbatim=lambda position: self._parse(position + 1, usecols=[position], dtype=str)[position],
        ).without_totals()

    def _open(self, offset: int = 0) -> BinaryIO:
        stream = io.BytesIO(self.content) if isinstance(self.content, bytes) else self.content.open("rb")
        stream.seek(offset)
        return stream

    def _blocks(self, offset: int) -> Iterator[bytes]:
        """Whole lines, many at a time."""
        with self._open(offset) as stream:
            yield from iter(lambda: stream.read(1 << 18) + stream.readline(), b"")

    def _lines(self) -> Iterator[str]:
        with io.TextIOWrapper(self._open(), encoding="utf-8", newline="") as lines:
            yield from lines

    def _records(self) -> Iterator[Record]:
        return records(islice(self._lines(), self.header.start, None), self.header.separator, self.header.start)

    def _as_utf8(self) -> bytes:
        import charset_normalizer

        content, encoding = b"".join(self._blocks(0)), self.keys.encoding
        if encoding:
            try:
                return content.decode(encoding).removeprefix("\ufeff").encode()
            except (LookupError, UnicodeError) as error:
                raise InputError(f"{self.file} cannot be read ({error}). Correct `encoding`, or remove it.") from None
        # With one character to judge by, the library takes the first encoding that is valid, and never guesses.
        text = charset_normalizer.from_bytes(
            content, steps=1, chunk_size=1, threshold=np.inf, cp_isolation=ENCODINGS, preemptive_behaviour=False
        ).best()
        if text is None or "\0" in str(text):
            raise InputError(
                f"{self.file} is not text in {' or '.join(ENCODINGS)}, or holds NUL characters. "
                "Set `encoding`, or save it as CSV in UTF-8."
            )
        return str(text).encode()

    def _find_header(self) -> Header:
        skip, separators = self.keys.skip, self.keys.separator or SEPARATORS
        lines = list(islice(self._lines(), skip, skip + SAMPLE))
        header = find_header(self.file, {mark: records(lines, mark, skip) for mark in separators}, self.keys)
        # R starts each row with its name in quotes, and gives that column none. An extra comma may be a decimal one.
        row_name = r'"\d+"' if header.separator == "," else '"'
        body = [line for line in lines[header.start - skip :] if line.strip()]
        rows = [fields for _, _, fields in records(body, header.separator, 0)]
        if all(re.match(row_name, line) for line in body) and any(row[-1] for row in rows):
            return replace(header, names=[""] * (min(map(len, rows)) == len(header.names) + 1) + header.names)
        return header

    def _cells(self, width: int, **options: Any) -> pd.DataFrame:
        """The first `width` fields of each record that is not blank."""
        if not self._is_regular():
            rows = self._rows_with_content(width)
            return self._parse(width, usecols=range(width), **options).iloc[rows]
        cells = self._parse(len(self.header.names), **options).iloc[:, :width]
        gaps = cells[0].isna()
        if gaps.any() and cells[gaps].isna().all(axis=1).any():
            return cells.iloc[self._rows_with_content(width)]
        return cells

    def _is_regular(self) -> bool:
        """A quick proof that there are rows, and that each is one line with the header's number of fields."""
        separator, width, offset = self.header.separator, len(self.header.names), self._first_row_offset
        if separator == " " or not any(self._blocks(offset)):
            return False
        return all(_has_width(block, separator, width) for block in self._blocks(offset))

    def _rows_with_content(self, needed: int) -> IntArray:
        """The records that are not blank. pandas would pad a short one and cut a long one, shifting its values."""
        names = self.header.names
        rows = []
        for row, (line, last, fields) in enumerate(self._records()):
            if is_blank(fields):
                continue
            if last > line and self._swallows_rows(fields):
                raise InputError(
                    f"{self.file}, line {line}: a quote opens here, and takes in the rows up to line {last}. "
                    "Close it, or remove it."
                )
            if len(fields) < needed or not is_blank(fields[len(names) :]):
                raise InputError(
                    f"{self.file}, line {line}: the row has {len(fields)} field{'s' * (len(fields) != 1)}, but the "
                    f"table has {len(names)} columns. Give it a field for each column, with quotes around any that "
                    f"holds {self.header.separator!r}, or remove the line."
                    + " If the header lacks a name, replace it with `skip` and `columns`."
                    * (len(fields) > len(names))
                )
            rows.append(row)
        if not rows:
            raise InputError(f"{self.file} has a header but no rows.")
        return np.array(rows, dtype=np.int64)

    def _swallows_rows(self, fields: list[str]) -> bool:
        """Whether a quoted field holds a line that looks like a row, and not like the rest of a note."""
        lines = [line for field in fields for line in field.splitlines()[1:]]
        return any(line.count(self.header.separator) == len(self.header.names) - 1 > 0 for line in lines)

    def _parse(self, width: int, **options: Any) -> pd.DataFrame:
        """A row for each record, blank ones too, so that a row's index leads back to its line."""
        by_path = isinstance(self.content, Path) and self.header.start <= 1  # pandas counts records, not lines
        with (
            self._open(self._first_row_offset) as body,
            warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning),  # `Sheet` reads mixed columns
        ):
            cells: pd.DataFrame = pd.read_csv(
                str(self.content) if by_path else body,
                skiprows=self.header.start if by_path else 0,
                compression=None,
                sep=r"\s+" if self.header.separator == " " else self.header.separator,
                header=None,
                names=range(width),
                index_col=False,
                skip_blank_lines=False,
                skipinitialspace=True,
                keep_default_na=False,
                **options,
            )
        return cells


def records(lines: Iterable[str], separator: str, above: int) -> Iterator[Record]:
    """Each record, blank ones too, of lines that have so many others `above` them."""
    if separator == " ":
        lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    last = above
    for fields in reader:
        first, last = last + 1, above + reader.line_num
        yield first, last, fields


def _has_width(block: bytes, separator: str, width: int) -> bool:
    """Whether every line is a record of this many fields. It is many times quicker than going through `records`."""
    if b"\r" in block and block.count(b"\r") != block.count(b"\r\n"):
        return False
    block = block.removesuffix(b"\n")
    # With all else deleted, a plain line is its separators. Quotes with no separator between them change nothing.
    shapes = block.translate(None, bytes(range(256)).translate(None, f'{separator}"\n'.encode())).replace(b'""', b"")
    plain = separator.encode() * (width - 1)
    if shapes + b"\n" == (plain + b"\n") * (len(shapes) // width + 1):
        return True
    lines = zip(block.split(b"\n"), shapes.split(b"\n"), strict=True)
    others = [line.decode() for line, shape in lines if shape != plain]
    try:
        reader = csv.reader(others, delimiter=separator, skipinitialspace=True, strict=True)
        return list(map(len, reader)) == [width] * len(others)
    except csv.Error:
        return False
