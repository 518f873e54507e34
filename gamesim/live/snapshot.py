"""A learner's or an auditor's state as plain data, and back into a fresh object of the same making.

A compiled learner gives its declared fields, and any other object its attributes. Loading creates numbers, text, arrays
and containers, and nothing else: every other object must already be there, put there by `start`. So a saved file can
never run code.
"""

import inspect
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from gamesim.arrays import Array
from gamesim.compiled import CompiledLearner, PerExpert, Stacked, member
from gamesim.compiled.state import fields_of
from gamesim.contracts.guarantee import Guarantee
from gamesim.contracts.plugin import Parameters
from gamesim.contracts.setup import Setup
from gamesim.contracts.spaces import Classes, Interval, Simplex
from gamesim.errors import PluginError

Names = tuple[str, ...]
_CONTAINERS = {"tuple": tuple, "set": set, "frozenset": frozenset}


def snapshot(value: Any, experts: Names, private: bool = False, path: str = "state") -> Any:
    """`private` says whether attributes with a leading underscore count. An object's `saves_private` overrides it."""

    def each(items: Any) -> list[Any]:
        return [snapshot(item, experts, private, f"{path}[{number}]") for number, item in enumerate(items)]

    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biufU":
        array = {"array": value.ravel().tolist(), "dtype": value.dtype.str, "shape": list(value.shape)}
        return array | {"scalar": True} if isinstance(value, np.generic) else array
    if isinstance(value, float):
        return value if np.isfinite(value) else {"float": str(value)}
    if value is None or isinstance(value, int | str):
        return value
    if isinstance(value, list):
        return each(value)
    if isinstance(value, deque):
        return {"deque": each(value), "maxlen": value.maxlen}
    if isinstance(value, dict):
        return {"keys": each(value), "values": each(value.values())}
    for name, kind in _CONTAINERS.items():
        if isinstance(value, kind):
            return {name: each(value)}
    if isinstance(value, np.random.Generator):
        return {"generator": snapshot(value.bit_generator.state, experts)}
    if isinstance(value, Setup):
        return {"attributes": [["rng", snapshot(value.rng, experts)]] if "rng" in vars(value) else []}
    if isinstance(value, CompiledLearner):
        states = [_declared(value.state(copy), value.experts) for copy in range(max(value.copies, 1))]
        return {"states": states, "fallback": value.fallback.tolist(), "router": snapshot(value.router, experts)}
    if _is_constant(value):
        return {"constant": True}
    private = getattr(value, "saves_private", private)
    if not (hasattr(value, "__dict__") or hasattr(value, "__slots__")) or isinstance(value, np.ndarray):
        raise PluginError(f"{path} is a {type(value).__name__}, which cannot be saved. Keep numbers, text and arrays.")
    attributes = []
    for name in [name for name in _attributes(value) if private or not name.startswith("_")]:
        item, per_expert = getattr(value, name), name in annotated(value, PerExpert)
        item = by_name(item, experts) if per_expert else snapshot(item, experts, private, f"{path}.{name}")
        attributes.append([name, item])
    return {"attributes": attributes}


def by_name(values: Array, experts: Names) -> Any:
    """A mapping from each expert to its value, or a plain list if these are not the game's experts."""
    return dict(zip(experts, values.tolist(), strict=True)) if len(values) == len(experts) > 0 else values.tolist()


def filled(array: Array, data: Any, experts: Names, path: str) -> None:
    """Write into `array` what `by_name` or `tolist` made of one with the same shape."""
    if isinstance(data, dict):
        if data.keys() != set(experts):
            raise ValueError(f"{path} is not for the experts of this game")
        data = [data[name] for name in experts]
    values = np.array(data, dtype=np.float64)
    if values.shape != array.shape and (values.size or array.size):
        raise ValueError(f"{path} has the shape {values.shape}, and not {array.shape}")
    array[...] = values.reshape(array.shape)


class Loader:
    """Undoes `snapshot`. What does not fit the fresh object raises `ValueError`."""

    def load(self, fresh: Any, data: Any, experts: Names, path: str) -> None:
        if self.restored(fresh, data, experts, path) is not fresh:
            raise ValueError(f"{path} is not an object")

    def checks(self, saved: list[Any], guarantees: Sequence[Guarantee]) -> list[Any]:
        """For each guarantee, its saved check or None."""
        namesakes: dict[str, list[Any]] = defaultdict(list)
        for check in saved:
            namesakes[check["name"]].append(check)
        return [namesakes[one.name].pop(0) if namesakes[one.name] else None for one in guarantees]

    def restored(self, fresh: Any, data: Any, experts: Names, path: str, private: bool = False) -> Any:
        """The value that `data` describes, made in `fresh` itself where that is an object."""

        def part(fresh: Any, item: Any, name: object = "") -> Any:
            return self.restored(fresh, item, experts, f"{path}[{name!r}]", private)

        def each(items: list[Any]) -> list[Any]:
            known = list(fresh) if isinstance(fresh, list | tuple | deque) else []
            return [part(known[n] if n < len(known) else None, item, n) for n, item in enumerate(items)]

        if isinstance(fresh, CompiledLearner):
            return self.compiled(fresh, data, path)
        if isinstance(data, list):
            return each(data)
        if not isinstance(data, dict):
            return data
        if "array" in data:
            if np.dtype(data["dtype"]).kind not in "biufU":
                raise ValueError(f"{path} is not an array of numbers or text")
            array = np.array(data["array"], dtype=data["dtype"]).reshape(data["shape"])
            return array[()] if data.get("scalar") else array
        if "float" in data:
            return float(data["float"])
        if "deque" in data:
            return deque(each(data["deque"]), data["maxlen"])
        if "keys" in data:
            mapping = fresh.copy() if isinstance(fresh, dict) else {}  # a copy keeps a defaultdict's default
            pairs = zip([part(None, key) for key in data["keys"]], data["values"], strict=True)
            items = {key: part(mapping.get(key), item, key) for key, item in pairs}
            mapping.clear()
            mapping.update(items)
            return mapping
        for name, kind in _CONTAINERS.items():
            if name in data:
                return getattr(fresh, "_make", kind)(each(data[name]))
        if "generator" in data:
            generator = fresh if isinstance(fresh, np.random.Generator) else np.random.default_rng(0)
            generator.bit_generator.state = part(None, data["generator"])
            return generator
        if fresh is None:
            raise PluginError(f"{path} is an object that `start` does not make, so it cannot be loaded. Make it there.")
        if not _is_constant(fresh):
            self.set_attributes(fresh, data["attributes"], experts, path, getattr(fresh, "saves_private", private))
        return fresh

    def set_attributes(self, fresh: Any, attributes: list[Any], experts: Names, path: str, private: bool) -> None:
        for name, item in attributes:
            if not _may_load(fresh, name, private):
                raise ValueError(f"{path} has no field {name!r}")
            current = getattr(fresh, name, None)
            if name in annotated(fresh, PerExpert):
                filled(getattr(fresh, name), item, experts, f"{path}.{name}")
                continue
            value = self.restored(current, item, experts, f"{path}.{name}", private)
            if value is not current or not hasattr(fresh, name):
                object.__setattr__(fresh, name, value)
        if hasattr(fresh, "check_state"):
            fresh.check_state()

    def compiled(self, fresh: CompiledLearner, data: dict[str, Any], path: str) -> CompiledLearner:
        if not data["states"] or (len(data["states"]) > 1 and not fresh.router):
            raise ValueError(f"{path} has {len(data['states'])} states")
        fresh.make_copies(len(data["states"]))
        for copy, state in enumerate(data["states"]):
            _fill_declared(fresh.state(copy), state, fresh.experts, path)
        filled(fresh.fallback, data["fallback"], (), f"{path}.fallback")
        if fresh.router:
            self.load(fresh.router, data["router"], (), f"{path}.router")
        return fresh


def members_of(stacked: Any) -> list[Any]:
    return [member(stacked, number) for number in range(len(fields_of(stacked)[0]))]


def _declared(state: Any, experts: Names) -> dict[str, Any]:
    """Its arrays. Its plain numbers are fixed by the forecaster's parameters."""
    fields: dict[str, Any] = {}
    for name, field in state._asdict().items():
        if name in annotated(state, Stacked):
            fields[name] = [_declared(one, experts) for one in members_of(field)]
        elif isinstance(field, tuple):
            fields[name] = _declared(field, ())
        elif field.ndim:
            fields[name] = by_name(field, experts if name in annotated(state, PerExpert) else ())
    return fields


def _fill_declared(state: Any, data: dict[str, Any], experts: Names, path: str) -> None:
    fields = {name: field for name, field in state._asdict().items() if isinstance(field, tuple) or field.ndim}
    if data.keys() != fields.keys():
        raise ValueError(f"{path} has the fields {list(data)}, and not {list(fields)}")
    for name, field in fields.items():
        if name in annotated(state, Stacked):
            for one, its_data in zip(members_of(field), data[name], strict=True):
                _fill_declared(one, its_data, experts, f"{path}.{name}")
        elif isinstance(field, tuple):
            _fill_declared(field, data[name], (), f"{path}.{name}")
        else:
            filled(field, data[name], experts, f"{path}.{name}")


def annotated(value: Any, annotation: object) -> frozenset[str]:
    """The fields that its class declares with this annotation."""
    return _annotated(value.__class__, annotation)


@cache
def _annotated(kind: type, annotation: object) -> frozenset[str]:
    return frozenset(name for name, given in inspect.get_annotations(kind).items() if given == annotation)


def _is_constant(value: object) -> bool:
    return isinstance(value, Parameters | Interval | Classes | Simplex | type | np.ufunc) or inspect.isroutine(value)


def _may_load(fresh: object, name: str, private: bool) -> bool:
    """Whether `snapshot` could have saved this attribute. A learner may keep `weights` in place of that method."""
    if isinstance(fresh, Setup):
        return name == "rng"
    is_method = inspect.isfunction(getattr(type(fresh), name, None)) and name not in ("weights", *_attributes(fresh))
    return not (name.startswith("__") or (name.startswith("_") and not private) or is_method)


def _attributes(value: object) -> Iterator[str]:
    """Properties with setters come first, since setting one may make room for the rest."""
    kinds = type(value).__mro__
    yield from (name for kind in kinds for name, it in vars(kind).items() if isinstance(it, property) and it.fset)
    yield from (name for kind in kinds for name in vars(kind).get("__slots__", ()) if hasattr(value, name))
    yield from getattr(value, "__dict__", ())
