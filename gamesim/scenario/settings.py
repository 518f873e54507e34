"""`--set`: changing a scenario as it was written."""

import os
from collections.abc import Mapping
from glob import glob
from pathlib import Path
from typing import Any

from gamesim.errors import InputError, KeyPath
from gamesim.scenario.document import ScenarioError
from gamesim.scenario.keys import any_within, as_mapping, assign, resolve
from gamesim.scenario.model import DEFAULT_GAME, LISTS
from gamesim.scenario.syntax import YamlError, read_yaml


def parse_setting(text: str) -> tuple[str, Any]:
    """The key and the value of `--set KEY=VALUE`."""
    key, equals, value = text.partition("=")
    if not (key.strip() and equals):
        raise InputError(f"--set {text}: write KEY=VALUE, such as --set seed=1.")
    try:
        return key.strip(), read_yaml(value.encode(errors="surrogateescape")).value
    except YamlError as error:
        raise InputError(f"--set {key}: {error.message}") from None


def apply_settings(written: dict[str, Any], settings: Mapping[str, Any]) -> tuple[dict[str, Any], dict[KeyPath, str]]:
    """The changed scenario, and which setting changed each place."""
    if not isinstance(settings, Mapping):
        raise InputError('should map dotted keys to values, such as {"seed": 1}.', ("settings",))
    written, changed = _tidy(written), {}
    for key, given in settings.items():
        try:
            places = resolve(written, key)
            pinned = _swept_at(written, places)
        except InputError as error:
            raise ScenarioError(f"--set {key}: {error.message}") from None
        value = _from_here(key, given)
        for place, new in [(place, value) for place in places] + [(("sweep", swept), [value]) for swept in pinned]:
            written = _tidy(assign(written, place, new))
            changed[place] = key
    return written, changed


def _from_here(key: str, value: Any) -> Any:
    """A `path` that is typed on a command line is looked for in the working folder, before the scenario's."""
    if isinstance(value, Mapping):
        return {inner: _from_here(str(inner), item) for inner, item in value.items()}
    if isinstance(value, list):
        return [_from_here(key, item) for item in value]
    is_path = key.rpartition(".")[2] == "path" and isinstance(value, str | Path)
    return os.path.abspath(value) if is_path and (os.path.exists(value) or glob(str(value))) else value


def _tidy(written: dict[str, Any]) -> dict[str, Any]:
    """A key with nothing after it is left out, and one entry alone is a list of one."""
    given = {"game": DEFAULT_GAME} | {key: value for key, value in written.items() if value is not None}
    return given | {key: [given[key]] for key in LISTS if not isinstance(given.get(key, []), list | tuple)}


def _swept_at(written: dict[str, Any], places: list[KeyPath]) -> list[str]:
    """The keys of the sweep that a setting at these places pins to one value. Otherwise the sweep would undo it."""
    pinned = []
    for key in as_mapping(written.get("sweep")):
        try:
            swept = resolve(written, str(key))
        except InputError:
            continue  # reported when the sweep is read
        if set(swept) <= set(places):
            pinned.append(key)
        elif any_within(places, swept):
            raise InputError(f"the sweep would overwrite this. Change its values, with --set 'sweep.{key}=[...]'.")
    return pinned
