"""The attributes' columns as objects."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gamesim import Array, InputError
from gamesim_plugins.sources.tables.frame import Frame
from gamesim_plugins.sources.tables.names import matching


def nominal_among(frame: Frame, attributes: Sequence[str], patterns: Sequence[str]) -> frozenset[str]:
    """The attributes that are declared nominal, and those that hold no number."""
    declared = set()
    for pattern in patterns:
        if not (found := matching(pattern, attributes)):
            raise InputError(f"`nominal` has {pattern!r}, which is not one of the objects. Add it here.")
        declared.update(found)
    return frozenset(name for name in attributes if name in declared or not frame.is_numeric(name, any))


def read_objects(
    frame: Frame, attributes: Sequence[str], nominal: frozenset[str], gaps_allowed: bool
) -> tuple[Array, NDArray[np.bool_]]:
    """The objects, and whether each row lacks an attribute. A missing label has a code, as any other label does."""
    columns, incomplete = [], np.zeros(len(frame), dtype=np.bool_)
    for name in attributes:
        if name in nominal:
            codes, texts = frame.labels(name)
            columns.append(codes.astype(np.float64))
            missing = np.array([not text for text in texts])[codes]
        else:
            columns.append(frame.numbers(name, "Correct it, or list the column in `nominal` if it holds labels."))
            missing = np.isnan(columns[-1])
            if missing.any() and not gaps_allowed:
                raise InputError(
                    f"{frame.place(int(missing.argmax()))}: the attribute {name!r} is missing. "
                    "Fill it in, or set `drop_incomplete: true`."
                )
        incomplete |= missing
    return frame.matrix(columns), incomplete
