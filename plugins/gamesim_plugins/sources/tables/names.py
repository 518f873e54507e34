"""When two column names, or two labels, are the same."""

import functools
import re
import unicodedata
from collections.abc import Iterable
from fnmatch import fnmatchcase


def fold(text: str) -> str:
    """Without the differences that people do not mean: case, spacing, a full stop after a word, an accent's form."""
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return text[:-1] if text.endswith(".") and text[-2:-1].isalpha() else text


@functools.lru_cache(maxsize=1 << 14)
def fold_name(name: str) -> str:
    """The same for column names, where "Model A" is also `model_a`."""
    return fold(name).replace(" ", "_")


def is_pattern(name: str) -> bool:
    return re.search(r"[*?[]", name) is not None


def matching(pattern: str, names: Iterable[str]) -> list[str]:
    """The names that a name or pattern stands for, by the strictest reading that finds any. Only "" finds ""."""
    names = [name for name in names if name or not pattern]
    folded = fold_name(pattern)
    return (
        [name for name in names if name == pattern]
        or [name for name in names if fold_name(name) == folded]
        or [name for name in names if is_pattern(pattern) and fnmatchcase(fold_name(name), folded)]
    )
