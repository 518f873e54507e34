"""What the text of one cell means."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

from gamesim_plugins.sources.tables.names import fold

MISSING = (
    "",
    "NA",
    "N/A",
    "#N/A",
    "n.a.",
    "NaN",
    "NaT",
    "<NA>",
    "null",
    "None",
    "missing",
    "-",
    "--",
    "–",
    "—",
    "?",
    ".",
)
TRUTH = dict.fromkeys(["yes", "y", "true", "t"], 1.0) | dict.fromkeys(["no", "n", "false", "f"], 0.0)
OTHER_MARK = {".": ",", ",": "."}
PLAIN = {mark: re.compile(rf"[+-]?(\d+[{mark}]?\d*|[{mark}]\d+)(e[+-]?\d+)?", re.ASCII) for mark in OTHER_MARK}
GROUPED = {
    mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}([{other} '’])\d{{3}}(\1\d{{3}})*([{mark}]\d*)?", re.ASCII)
    for mark, other in OTHER_MARK.items()
}


@dataclass(frozen=True)
class Notation:
    """How a file writes its numbers."""

    decimal: str = "."
    settled: bool = True
    """False if the decimal mark is only the usual one, so that 1,234 could be either of two numbers."""

    def number(self, text: str) -> float | None:
        """The finite number that folded text spells, if it spells exactly one."""
        percentage = text.endswith("%")
        text = text.replace("−", "-").removesuffix("%").rstrip()
        if grouped := GROUPED[self.decimal].fullmatch(text):
            if grouped[1] in OTHER_MARK and not (self.settled or grouped[2] or grouped[3]):
                return None
            text = text.replace(grouped[1], "")
        elif not PLAIN[self.decimal].fullmatch(text):
            return None
        number = float(text.replace(",", ".")) / (100 if percentage else 1)
        return number if math.isfinite(number) else None


def possible_marks(text: str) -> list[str]:
    """The decimal marks with which folded text is a number."""
    return [mark for mark in OTHER_MARK if Notation(mark).number(text) is not None]


def spellings(values: Iterable[str]) -> set[str | float]:
    """Values from a scenario as folded text, and as numbers too, so that 2.50 is 2.5."""
    texts = set(map(fold, values))
    return {*texts, *(number for number in map(Notation().number, texts) if number is not None)}
