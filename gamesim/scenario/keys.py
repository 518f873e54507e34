"""Dotted keys, such as `forecasters.k29.kernel.degree`, as `--set`, `sweep` and `each` use them."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from gamesim.contracts.plugin import Parameters, Plugin
from gamesim.errors import InputError, KeyPath, did_you_mean
from gamesim.scenario import limits

_TOLD_APART = re.compile(r" (#\d+|\S+=.*)$")
"""The ending that `written_out` gives to entries that share a label."""


def as_mapping(value: object) -> dict[str, Any]:
    """A plugin as `type` and parameters, whichever way it was given."""
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Parameters):
        fields = type(value).model_fields
        given = {fields[name].alias or name: item for name, item in value if name in value.model_fields_set}
        return {"type": type(value), **given} if isinstance(value, Plugin) else given
    return {"type": value} if isinstance(value, str | type) else {}


def type_of(entry: object) -> str:
    given = as_mapping(entry).get("type", "")
    return (getattr(given, "type", "") or given.__name__) if isinstance(given, type) else str(given)


def label_of(entry: object) -> str:
    return str(as_mapping(entry).get("name") or type_of(entry))


def resolve(value: object, key: str) -> list[KeyPath]:
    """Every place in `value` that a dotted key names. A list's items go by position, label, type or `*`."""
    if not key:
        return [()]
    if key.count(".") >= limits.DEPTH:
        raise InputError(f"this key goes more than {limits.DEPTH} levels deep.")
    head, _, rest = key.partition(".")
    if not isinstance(value, list | tuple):
        if head in ("sweep", "each") and rest:  # their own keys hold dots
            return [(head, rest)]
        return [(head, *tail) for tail in resolve(as_mapping(value).get(head), rest)]
    labels = [label_of(item) for item in value]
    if head.isdecimal() and len(head) < 10 and int(head) < len(value):
        chosen = [int(head)]
    else:
        head = max((label for label in labels if f"{key}.".startswith(f"{label}.")), key=len, default=head)
        rest = key[len(head) + 1 :]
        chosen = [at for at, label in enumerate(labels) if head in (label, _TOLD_APART.sub("", label), "*")]
        chosen = chosen or [at for at, item in enumerate(value) if head == type_of(item)]
    if not chosen:
        hint = did_you_mean(head, [*filter(None, labels), "*"])
        raise InputError(f"the list has no item {head!r}. Give an item's label, or its position from 0. {hint}")
    return [(position, *tail) for position in chosen for tail in resolve(value[position], rest)]


def assign(value: Any, place: KeyPath, new: object) -> Any:
    """A copy of `value` with `new` at a place that `resolve` found."""
    if not place:
        return new
    head, rest = place[0], place[1:]
    if isinstance(head, int):
        return [*value[:head], assign(value[head], rest, new), *value[head + 1 :]]
    mapping = as_mapping(value)
    return mapping | {head: assign(mapping.get(head), rest, new)}


def any_within(places: Sequence[KeyPath], others: Sequence[KeyPath]) -> bool:
    """Whether any of these places is one of the others, or a part of one."""
    outer = set(others)
    return any(place[:length] in outer for place in places for length in range(len(place) + 1))


def ends_with(key: str, ending: str) -> bool:
    """By whole parts: `kernel.degree` ends with `degree`, and not with `gree`."""
    return f".{key}".endswith(f".{ending}")


def plain(value: object) -> Any:
    """A value from a Python caller as data that JSON can hold."""
    if isinstance(value, Parameters):
        return value.spec()
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, type):
        return type_of(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    return value if isinstance(value, str | int | float | None) else str(value)
