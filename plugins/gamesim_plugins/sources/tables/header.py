"""Finding the header among the first rows of a file, and the decimal mark in the rows below it."""

import fnmatch
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from gamesim import InputError
from gamesim_plugins.sources.tables.cells import Notation, possible_marks
from gamesim_plugins.sources.tables.keys import TableKeys
from gamesim_plugins.sources.tables.names import fold, fold_name, is_pattern, matching

SAMPLE = 100
"""The number of lines in which the header is looked for."""

Record = tuple[int, int, list[str]]
"""The first line of a row, its last line, and its fields."""


@dataclass(frozen=True)
class Header:
    separator: str
    names: list[str]
    """One for each field. A column without a name has an empty one."""
    start: int
    """The number of lines above the first row."""
    fit: tuple[int, ...]
    """Greater for a likelier header. It starts with the number of wanted columns that were found."""


def is_blank(fields: Sequence[str]) -> bool:
    return not any(map(str.strip, fields))


def find_header(file: str, samples: Mapping[str, Iterable[Record]], keys: TableKeys) -> Header:
    """The record that has most of the wanted columns and is as wide as those below it, or else the given `columns`.

    `samples` has the first records after `skip`, as each possible separator would cut them.
    """
    headers, wanted, names = [], [fold_name(name) for name in keys.mentioned()], keys.columns
    rows = {separator: [row for row in sample if not is_blank(row[2])] for separator, sample in samples.items()}
    for separator, records in rows.items():
        for index, (first, last, fields) in enumerate(records if names is None else records[:1]):
            regular = sum(len(below) - len(fields) in (0, 1) for _, _, below in records[index:])
            # Any text is one regular column under a separator that it lacks, and dates hold spaces.
            plausible = (len(fields) > 1 and separator != " ", regular, len(fields))
            if names is None:
                own = [field.strip() for field in fields]
                headers.append(Header(separator, own, last, (_found(wanted, own), *plausible)))
            else:
                numbered = [f"column_{number}" for number in range(len(names) + 1, len(fields) + 1)]
                fit = (len(fields) >= len(names), *plausible)
                headers.append(Header(separator, [*names, *numbered], first - 1, fit))
    if not headers:
        raise InputError(f"{file} is empty{' after the lines in `skip`' if keys.skip else ''}.")
    header = max(headers, key=lambda header: header.fit)
    # Without a header, nothing shows where a title ends, and it must not be played as an empty round.
    line, _, (title, *others) = rows[header.separator][0]
    if names is not None and len(header.names) > 2 and is_blank(others) and any(map(str.isalpha, title)):
        raise InputError(f"{file}, line {line} looks like a title. Pass over the lines above the rows with `skip`.")
    return header


def _found(wanted: Sequence[str], header: Sequence[str]) -> int:
    names = set(map(fold_name, filter(None, header)))
    return sum(name in names or (is_pattern(name) and bool(fnmatch.filter(names, name))) for name in wanted)


def find_notation(keys: TableKeys, names: list[str], rows: Iterable[Iterable[object]], usual: str = ".") -> Notation:
    """The notation that the text in the wanted columns proves, as 0,5 does and 1,234 does not."""
    if keys.decimal:
        return Notation(keys.decimal)
    used = {names.index(name) for pattern in keys.mentioned() for name in matching(pattern, names)}
    texts = {cell for row in rows for index, cell in enumerate(row) if index in used and isinstance(cell, str)}
    proved = {marks[0] for marks in map(possible_marks, map(fold, texts)) if len(marks) == 1}
    return Notation(proved.pop()) if len(proved) == 1 else Notation(usual, settled=False)
