"""The conditions of `where`."""

import operator
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gamesim import InputError
from gamesim_plugins.sources.tables.cells import TRUTH, Notation, spellings
from gamesim_plugins.sources.tables.frame import Frame
from gamesim_plugins.sources.tables.keys import Limits
from gamesim_plugins.sources.tables.names import fold

COMPARISONS = {"min": operator.ge, "max": operator.le, "above": operator.gt, "below": operator.lt}


def meeting(frame: Frame, name: str, condition: Limits | Sequence[str], gaps_pass: bool) -> NDArray[np.bool_]:
    """Whether each row's value in a column meets the condition. A missing value does only with `gaps_pass`."""
    if not isinstance(condition, Limits):
        frame.not_missing(name, filter(None, condition))
        codes, texts = frame.labels(name)
        # YAML turns yes into true, which must still find yes.
        wanted = spellings(condition) | {word for word, truth in TRUTH.items() if str(bool(truth)) in condition}
        wanted |= {""} if gaps_pass else set()
        return np.array([text in wanted or frame.meaning(text) in wanted for text in texts])[codes]
    met = np.ones(len(frame), dtype=np.bool_)
    for key, limit in condition.spec().items():
        if limit is None:
            continue
        if (number := Notation().number(fold(limit))) is not None:
            numbers = frame.numbers(name, "For dates, write the limit as 2024-01-31 or 2024-01.")
            met &= COMPARISONS[key](numbers, number) | (np.isnan(numbers) & gaps_pass)
            continue
        try:
            date = np.datetime64(limit)
        except ValueError:
            raise InputError(f"{limit!r} is neither a number nor a date such as 2024-01-31.", (key,)) from None
        # A limit that is a day or a month covers the whole of it.
        met &= COMPARISONS[key](frame.dates(name).local.astype(date.dtype), date)
    return met
