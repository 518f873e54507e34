"""Lists of forecasters: writing out `each`, and giving every entry a label of its own."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from gamesim.errors import InputError, under
from gamesim.scenario import limits
from gamesim.scenario.keys import as_mapping, label_of, plain
from gamesim.scenario.sweep import read_axes, vary
from gamesim.text import spelled


def written_out(written: Sequence[object], swept: Collection[str]) -> tuple[list[object], list[int]]:
    """One entry for each forecaster, and where it was written. No label mentions a parameter that is `swept`."""
    specs, origins = list[object](), list[int]()
    for position, spec in enumerate(written):
        with under(position, "each"):
            specs += _variants(spec)
        origins += [position] * (len(specs) - len(origins))
        if len(specs) > limits.POINTS:
            raise InputError(f"has more than the limit of {limits.POINTS:,} forecasters. Take fewer.")
    namesakes = defaultdict(list)
    for position, spec in enumerate(specs):
        if not as_mapping(spec).get("name") and "type" in as_mapping(spec):
            namesakes[label_of(spec)].append(position)
    for positions in [positions for positions in namesakes.values() if len(positions) > 1]:
        for position, ending in zip(positions, _tell_apart([specs[at] for at in positions], swept), strict=True):
            specs[position] = _named(specs[position], ending)
    return specs, origins


def _variants(spec: object) -> list[object]:
    if not (isinstance(spec, Mapping) and "each" in spec):
        return [spec]
    shared = {key: value for key, value in spec.items() if key != "each"}
    points = vary(shared, read_axes(shared, spec["each"]))
    return [_named(variant, _describe(settings)) for settings, variant in points]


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
    return spelled({key: value for key, value in settings.items() if key not in ("type", "name")}, "=", " ")


def _named(spec: object, ending: str) -> dict[str, Any]:
    return as_mapping(spec) | {"name": f"{label_of(spec)} {ending}".strip()}
