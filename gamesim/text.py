"""Writing values as text that its reader cannot take for anything else."""

import json
import math
import re
import sys
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager, redirect_stdout

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_ROOT = r"""(?:(?<![^\s'"`(\[{=,])|file://)(?:/|[A-Za-z]:[\\/]|\\\\)"""
"""The start of an absolute path on any system, where a word may start."""
_FOLDER = r"(?:[^\s/\\.]+ ){0,5}[^\s/\\=]+[/\\]"


def without_folders(text: str) -> str:
    """Text with each absolute path in it cut to `…/NAME`."""
    return re.sub(f"{_ROOT}(?:{_FOLDER})+", "…/", text)


def printable(text: str) -> str:
    """Text with its control characters spelled out, so that a name cannot give a terminal orders."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def prints_aside() -> AbstractContextManager[object]:
    """Send what plugins print to standard error, since standard output may have to hold JSON alone."""
    return redirect_stdout(sys.stderr)


def spreadsheet_text(text: str) -> str:
    """A CSV cell that a spreadsheet shows as text and never runs as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def brief(value: object) -> str:
    """A scenario's value in a few words: `0.5`, `[1, 2]`, `fixed(size=3)`."""
    if isinstance(value, Mapping):
        inside = ", ".join(f"{key}={brief(item)}" for key, item in value.items() if key != "type" and item is not None)
        return f"{value.get('type', '')}({inside})" if inside else str(value.get("type", ""))
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(brief, value))}]"
    if value is None or isinstance(value, bool):
        return json.dumps(value)
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def short_names(keys: Collection[str], separator: str = ".") -> dict[str, str]:
    """For each dotted key, its shortest ending that no other key has."""

    def endings(key: str) -> list[str]:
        parts = key.split(separator)
        found = [separator.join(parts[start:]) for start in reversed(range(len(parts)))]
        return [ending for ending in found if not re.match(r"\d+(\.|$)", ending) or separator != "."]  # not a position

    uses = Counter(ending for key in keys for ending in endings(key))
    return {key: next((ending for ending in endings(key) if uses[ending] == 1), key) for key in keys}


def spelled(settings: Mapping[str, object], equals: str = " = ", comma: str = ", ") -> str:
    """`degree = 3, seed = 1`."""
    return comma.join(f"{name}{equals}{brief(settings[key])}" for key, name in short_names(settings).items())


def counted(number: int, noun: str) -> str:
    """`1 round`, `2,500 rounds`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def first_few(items: Sequence[str]) -> str:
    """`a, b, c and 4 more`."""
    return ", ".join(items[:3]) + (f" and {len(items) - 3:,} more" if len(items) > 3 else "")


def json_text(data: object) -> str:
    """Strict JSON. It has no infinite numbers, so those are the strings "Infinity", "-Infinity" and "NaN"."""
    return json.dumps(_strict(data), indent=1, allow_nan=False)


def _strict(value: object) -> object:
    if isinstance(value, float):
        return value if math.isfinite(value) else json.dumps(value)
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    return value
