"""Reads what a caller passes to `Live`: one round or a pack, by position or by name."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gamesim.arrays import Array
from gamesim.errors import InputError, did_you_mean
from gamesim.inputs import converted, has_records, is_frame, named_columns, numbers, record


def rounds_of(
    given: Any, names: tuple[str, ...], point: tuple[int, ...], what: str, classes: list[str]
) -> tuple[Array, bool]:
    """(rounds, names, ...) in the order of `names`, and whether it was a single round. A name left out gets NaN.

    `point` is the shape of one value, and `classes` is as for `named_columns`.
    """
    given = converted(given, what)
    values = None if is_frame(given) else record(given, names)
    if values is not None and all(np.ndim(value) <= len(point) for _, value in values.items()):
        if not len(values):
            return np.full((1, len(names), *point), np.nan), True
        return rounds_of([values], names, point, what, classes)[0], True
    if has_records(given, names) or isinstance(given, Mapping) or is_frame(given):
        table, columns = named_columns(given, what, classes, names)
        return _arranged(table, columns or (), names, point, what), False
    table = numbers(given, what)
    if table.shape == (0,) and names:
        return np.empty((0, len(names), *point)), False
    single = table.ndim <= 1 + len(point)
    table = table[None] if single else table
    if table.shape[1:2] != (len(names),):
        count = table.shape[1] if table.ndim > 1 else 1
        raise InputError(f"has {count} values for a round, but there are {len(names)}: {', '.join(names)}.", (what,))
    return table, single


def _arranged(
    table: Array, columns: tuple[str, ...], names: tuple[str, ...], point: tuple[int, ...], what: str
) -> Array:
    position = {name: number for number, name in enumerate(names)}
    for column in columns:
        if column not in position:
            raise InputError(f"{column!r} was not named when the game began. {did_you_mean(column, names)}", (what,))
    if table.ndim == 2 and np.isnan(table).all():
        table = np.full((*table.shape, *point), np.nan)
    arranged = np.full((len(table), len(names), *table.shape[2:]), np.nan)
    arranged[:, [position[column] for column in columns]] = table
    return arranged
