"""What Python callers pass: arrays, lists, mappings, records and data frames. Labels are never silently dropped."""

import itertools
import sys
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np

from gamesim.arrays import Array
from gamesim.errors import InputError


class Columns(dict[str, Any]):
    """A data frame of any library but pandas, as an array for each column."""


def is_pandas(value: object, *kinds: str) -> bool:
    pandas = sys.modules.get("pandas")
    return bool(pandas) and any(isinstance(value, getattr(pandas, kind)) for kind in kinds or ("Series", "DataFrame"))


def is_frame(value: object) -> bool:
    return isinstance(value, Columns) or is_pandas(value, "DataFrame")


def are_row_numbers(labels: Iterable[Any]) -> bool:
    """Whether these are 0, 1, and so on, which pandas supplies where nobody gave labels."""
    return all(isinstance(label, int | np.integer) and label == row for row, label in enumerate(labels))


def converted(value: Any, what: str) -> Any:
    """Another library's frame as `Columns`, and its series as an array. Anything else stays as it is."""
    if isinstance(value, np.ndarray) and value.dtype.names:
        return Columns({name: value[name] for name in value.dtype.names})
    is_arrow = hasattr(type(value), "__arrow_c_stream__")
    if not (is_arrow or hasattr(type(value), "columns")) or is_pandas(value):
        return value
    import narwhals.stable.v2 as narwhals

    def array(series: Any) -> Any:
        if series.dtype.is_numeric() or series.dtype == narwhals.Boolean:
            return series.cast(narwhals.Float64).to_numpy()
        if series.dtype.is_temporal():
            return series.to_numpy()
        return np.array(series.to_list(), dtype=np.float64 if series.dtype.is_nested() else object)

    try:
        found = narwhals.from_native(value, allow_series=True, pass_through=True)
        if isinstance(found, narwhals.LazyFrame):
            found = found.collect()
        elif not isinstance(found, narwhals.DataFrame | narwhals.Series):
            found = narwhals.from_arrow(value, backend="pyarrow")
        if found.implementation.is_pandas_like():
            return found.to_pandas()
        if isinstance(found, narwhals.Series):
            return array(found)
        return Columns({series.name: array(series) for series in found.iter_columns()})
    except (TypeError, ValueError) as error:
        raise InputError(f"cannot be read as a data frame: {error}", (what,)) from None


def record(value: Any, names: Collection[str] = ()) -> Mapping[Any, Any] | None:
    """Values by name, from a mapping, a named tuple or a Series. Row numbers count only if they are among `names`."""
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return dict(zip(value._fields, value, strict=True))
    if isinstance(value, Mapping) or (
        is_pandas(value, "Series") and ("0" in names or not are_row_numbers(value.index))
    ):
        by_name: Mapping[Any, Any] = value
        return by_name
    return None


def has_records(rows: Any, names: Collection[str] = ()) -> bool:
    """Whether this is a list in which some row has names."""
    if not isinstance(rows, list | tuple) or set(map(type, rows)) <= {list, tuple, np.ndarray, float, int}:
        return False
    return any(record(row, names) is not None for row in rows)


def numbers(values: Any, what: str) -> Array:
    """Doubles, with NaN for whatever is missing."""
    values = converted(values, what)
    if isinstance(values, Columns):
        return _side_by_side([_doubles(one, what, f"the column {name!r}") for name, one in values.items()], what)
    return _doubles(values, what)


def column(values: Any, what: str) -> Array:
    """One number for each round."""
    array = np.array(numbers(values, what), ndmin=1, copy=None)
    if array.shape[1:] not in ((), (1,)):
        raise InputError(f"must be one number for each round, but has the shape {array.shape}.", (what,))
    return array.reshape(len(array))


def named_columns(
    values: Any, what: str, classes: list[str], known: Collection[str] = ()
) -> tuple[Array, tuple[str, ...] | None]:
    """A row for each round, and the columns' names if they have any. `known` are the names that are expected.

    Probabilities that are labelled are put in the order of `classes`, which the first of them fill in if it is empty.
    """
    values = converted(values, what)
    if has_records(values, known):
        values = _by_column(values, what, classes)
    if isinstance(values, Mapping) and not is_frame(values):
        shared_index([values])
        array = _side_by_side([_by_class(one, what, classes) for one in values.values()], what)
    else:
        array = numbers(values, what)
    names = _distinct(values, what) if isinstance(values, Mapping) or is_frame(values) else None
    if array.ndim == 0:
        raise InputError("must have a row for each round.", (what,))
    return array[:, None] if array.ndim == 1 else array, names


def coded(objects: Any) -> tuple[Any, frozenset[str]]:
    """A frame with a number for each label in its columns of text or categories, and those columns' names."""
    objects = converted(objects, "objects")
    if not is_frame(objects):
        return objects, frozenset()
    import pandas as pd

    _distinct(objects, "objects")
    nominal = [name for name in objects if objects[name].dtype.kind in "OUS"]
    objects = Columns(objects) if isinstance(objects, Columns) else objects.copy()
    for name in nominal:
        objects[name] = pd.factorize(objects[name], use_na_sentinel=False)[0]
    return objects, frozenset(map(str, nominal))


def shared_index(arguments: Iterable[Any]) -> Any:
    """The rows' labels, if they have any. Rows are matched by position, which is right only if their labels agree."""
    flat = (one for given in arguments for one in (given.values() if isinstance(given, Mapping) else [given]))
    first, *others = [given.index for given in flat if is_pandas(given)] or [None]
    if not all(index.equals(first) for index in others):
        raise InputError("the pandas arguments have different indexes. Align them, or pass `.to_numpy()`.")
    return first


def _doubles(values: Any, what: str, subject: str = "it") -> Array:
    try:
        if isinstance(values, np.ma.MaskedArray):
            return np.where(np.ma.getmaskarray(values), np.nan, _doubles(values.filled(0), what, subject))
        if isinstance(values, list | tuple) and _hides_masks_or_labels(values):
            if any(is_frame(converted(one, what)) or record(one) is not None for one in values):
                raise ValueError("the labels inside this list would be lost. Give a mapping from names to its parts")
            values = [numbers(one, what) for one in values]
        table: Any = values if is_pandas(values) else np.asarray(values)
        kinds = table.dtypes.items() if is_pandas(table, "DataFrame") else [(None, table.dtype)]
        for name, kind in kinds:
            if kind.kind in "mMc":  # NumPy would take a date for a count of microseconds
                raise ValueError(f"{subject if name is None else f'the column {name!r}'} holds {kind}")
        if is_pandas(table):
            doubles: Array = table.to_numpy(dtype=np.float64, na_value=np.nan)
            return doubles
        if table.dtype.kind == "O" and "pandas" in sys.modules:
            table = np.where(sys.modules["pandas"].isna(table), np.nan, table)
        return np.asarray(table, dtype=np.float64)
    except InputError:
        raise
    except (TypeError, ValueError) as error:
        hint = " Number any classes from 0." if what == "outcomes" else ""
        raise InputError(f"must be numbers, with as many in each row: {error}.{hint}", (what,)) from None


def _hides_masks_or_labels(items: Collection[Any]) -> bool:
    """Whether nested lists hold something that NumPy would strip. For speed, the innermost are passed over."""
    others = set(map(type, items)) - {list, tuple, str}
    if any(
        issubclass(kind, np.ma.MaskedArray) or hasattr(kind, "index") or hasattr(kind, "columns") for kind in others
    ):
        return True
    first = next(iter(items), None)
    nested = np.iterable(first) and not isinstance(first, str) and np.iterable(next(iter(first), None))
    rows = (item for item in items if isinstance(item, list | tuple))
    return nested and _hides_masks_or_labels(list(itertools.chain.from_iterable(rows)))


def _distinct(labelled: Any, what: str) -> tuple[str, ...]:
    names = tuple(map(str, labelled.keys()))
    if len(set(names)) < len(names):
        raise InputError(f"two columns are named {max(names, key=names.count)!r}. Rename one.", (what,))
    return names


def _by_class(values: Any, what: str, classes: list[str]) -> Array:
    """One expert's column. A frame or a list of records has a label for each class."""
    values = converted(values, what)
    if not (is_frame(values) or has_records(values)):
        return numbers(values, what)
    table, names = named_columns(values, what, [])
    if names is None or len(names) == 1:
        return table[:, 0]
    numbered = [str(number) for number in range(len(names))]
    if set(names) == set(numbered):
        return table[:, [names.index(name) for name in numbered]]
    classes[:] = classes or names
    if set(names) != set(classes):
        raise InputError(f"the classes {', '.join(names)} differ from the first: {', '.join(classes)}.", (what,))
    return table[:, [names.index(name) for name in classes]]


def _by_column(rows: Iterable[Any], what: str, classes: list[str]) -> dict[str, Array]:
    records: list[Any] = [row if is_pandas(row, "Series") else record(row) for row in rows]
    if any(row is None for row in records):
        raise InputError("some rows have names and some do not. Give all in one form.", (what,))
    named = [dict(zip(_distinct(row, what), (value for _, value in row.items()), strict=True)) for row in records]
    names = dict.fromkeys(name for row in named for name in row)

    def cell(value: Any) -> Array:
        value = converted(value, what)
        if is_frame(value):
            return _by_class(value, what, classes)
        return _doubles(value, what)[None] if record(value) is None else _by_class([value], what, classes)

    def stacked(values: list[Any]) -> Array:
        if set(map(type, values)) <= {float, int, type(None)}:
            return _doubles(values, what)
        return _side_by_side(list(map(cell, values)), what)[0]  # type: ignore[no-any-return]

    return {name: stacked([row.get(name) for row in named]) for name in names}


def _side_by_side(columns: list[Array], what: str) -> Array:
    """A column that is a lone NaN is missing throughout."""
    shape = max((one.shape for one in columns), key=len, default=())
    filled = [
        np.full(shape, np.nan) if one.size == 1 and one.ndim < len(shape) and np.isnan(one) else one for one in columns
    ]
    if not shape or any(one.shape != shape for one in filled):
        raise InputError("every column must have a value for each round.", (what,))
    return np.stack(filled, axis=1)
