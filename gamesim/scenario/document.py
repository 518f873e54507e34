"""A scenario as it was written, which traces a mistake back to a line of the file, a key of the sweep or a `--set`."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gamesim.errors import InputError, KeyPath
from gamesim.scenario import limits
from gamesim.scenario.bundled import find_scenario
from gamesim.scenario.syntax import Node, YamlError, read_yaml
from gamesim.text import brief


class ScenarioError(InputError):
    """A mistake whose message already says where it is."""

    def __str__(self) -> str:
        return self.message


class Document:
    def __init__(self, scenario: str | Path | Mapping[str, Any]) -> None:
        self.path: Path | None
        self.path, self.root = (None, Node(dict(scenario), 1)) if isinstance(scenario, Mapping) else _read(scenario)
        self.folder = (self.path.parent if self.path else Path()).absolute()
        """Where relative paths start."""
        self.options: dict[KeyPath, str] = {}
        """The key of the `--set` that changed each place."""
        self.swept: dict[KeyPath, str] = {}
        """The key of the sweep that changes each place."""
        self.written_at: dict[KeyPath, KeyPath] = {}
        """Where each forecaster was written, before `each` moved it along its list."""

    @contextmanager
    def located(self, settings: Mapping[str, Any] | None = None) -> Iterator[None]:
        """Give the file and the line to any `InputError` whose key starts at the top of the scenario.

        The message names the `settings`, where a mistake shows only at one point of the sweep.
        """
        try:
            yield
        except ScenarioError:
            raise
        except InputError as error:
            key = (*self.written_at.get(error.key[:2], error.key[:2]), *error.key[2:])
            if name := _cause(error.key, self.swept, written=self._find(key)[1]):
                key, settings = ("sweep", name), {}
            (line, written), dotted = self._find(key), ".".join(map(str, key))
            where = [f"{self.path}, line {line}" if self.path else "", dotted]
            if name := _cause(key, self.options, written=written):
                where = [f"--set {name}", dotted if dotted.count(".") > name.count(".") else ""]
            point = ", ".join(f"{name} = {brief(value)}" for name, value in (settings or {}).items())
            message = ": ".join(filter(None, [*where, error.message])) + (point and f" (At {point}.)")
            raise ScenarioError(message, key) from None

    def _find(self, key: KeyPath) -> tuple[int, bool]:
        """The line of as much of `key` as was written, and whether that is all of it."""
        node = self.root
        for part in key:
            if part in node.parts:
                node = node.parts[part]
            elif part != 0 or isinstance(node.value, list):  # one entry alone may stand in place of a list
                return node.line, self.path is None
        return node.line, True


def _cause(key: KeyPath, changes: Mapping[KeyPath, str], *, written: bool) -> str | None:
    """The last change that holds this key, or that made it on the way to a deeper place."""
    for place, name in reversed(list(changes.items())):
        if key[: len(place)] == place or (not written and place[: len(key)] == key):
            return name
    return None


def _read(scenario: object) -> tuple[Path, Node]:
    if not isinstance(scenario, str | Path):
        raise InputError(f"a scenario is a path, a name or a dict, not {type(scenario).__name__}.")
    try:
        with (path := find_scenario(scenario)).open("rb") as file:
            text = file.read(limits.FILE_BYTES + 1)
        if len(text) > limits.FILE_BYTES:
            size = f"{limits.FILE_BYTES >> 20} MiB"
            raise InputError(f"{path} is above the limit of {size} for a scenario. Data goes in a `table` source.")
        if not isinstance((root := read_yaml(text)).value, dict):
            example = "such as `reality: bernoulli` and `forecasters: [k29]`, each on its own line"
            raise YamlError(f"a scenario is a mapping of keys, {example}.", root.line)
    except OSError as error:
        raise InputError(f"cannot read the scenario {scenario}: {error.strerror}.") from None
    except YamlError as error:
        raise ScenarioError(f"{path}, line {error.line}: {error.message}") from None
    return path, root
