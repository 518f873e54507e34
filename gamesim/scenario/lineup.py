"""Lists of forecasters: writing out `each`, and giving every entry a label of its own."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from gamesim.errors import InputError, under
from gamesim.scenario import limits
from gamesim.scenario.keys import as_mapping, label_of, plain
from gamesim.scenario.sweep import read_axes, vary
from gamesim.text import brief, short_names


@dataclass(frozen=True)
class Entry:
    spec: Any
    written_at: int
    """Its position in the list as it was written."""


def line_up(written: Sequence[object], swept: Collection[str] = ()) -> list[Entry]:
    """One entry for each forecaster. A parameter named in `swept` will change, so no label mentions it."""
    entries = []
    for position, spec in enumerate(written):
        with under(position, "each"):
            entries += [Entry(variant, position) for variant in _variants(spec)]
        if len(entries) > limits.POINTS:
            raise InputError(f"has more than the limit of {limits.POINTS:,} forecasters. Take fewer.")
    namesakes = defaultdict(list)
    for position, entry in enumerate(entries):
        if not as_mapping(entry.spec).get("name") and "type" in as_mapping(entry.spec):
            namesakes[label_of(entry.spec)].append(position)
    for label, positions in namesakes.items():
        if len(positions) > 1:
            endings = _tell_apart([entries[position].spec for position in positions], swept)
            for position, ending in zip(positions, endings, strict=True):
                entries[position] = replace(entries[position], spec=_named(entries[position].spec, label, ending))
    return entries


def _variants(spec: object) -> list[object]:
    if not (isinstance(spec, Mapping) and "each" in spec):
        return [spec]
    shared = {key: value for key, value in spec.items() if key != "each"}
    points = vary(shared, read_axes(shared, spec["each"]))
    return [_named(variant, label_of(variant), _describe(settings)) for settings, variant in points]


def _tell_apart(specs: Sequence[object], swept: Collection[str]) -> list[str]:
    """For each spec, the parameters in which it differs from the others or, failing that, a number."""
    flat = [_flatten(plain(as_mapping(spec))) for spec in specs]
    fixed = [{key: value for key, value in one.items() if key.split(".")[-1] not in swept} for one in flat]
    common = {key for key, value in fixed[0].items() if all(other.get(key) == value for other in fixed)}
    endings = [_describe({key: value for key, value in one.items() if key not in common}) for one in fixed]
    if len(set(endings)) == len(endings) and max(map(len, endings)) <= 40:
        return endings
    return [f"#{number}" for number in range(1, len(specs) + 1)]


def _flatten(mapping: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in mapping.items():
        name = f"{prefix}{key}".removesuffix(".type")
        flat |= _flatten(value, f"{name}.") if isinstance(value, Mapping) else {name: value}
    return flat


def _describe(settings: Mapping[str, object]) -> str:
    names = short_names([key for key in settings if key not in ("type", "name")])
    return " ".join(f"{name}={brief(settings[key])}" for key, name in names.items())


def _named(spec: object, label: str, ending: str) -> dict[str, Any]:
    return as_mapping(spec) | {"name": f"{label} {ending}".strip()}
