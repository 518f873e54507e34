"""What `gamesim check-plugin` reads and prints."""

from typing import Any

from rich.table import Table
from rich.text import Text

from gamesim.cli.common import console
from gamesim.contracts.plugin import Plugin
from gamesim.errors import InputError, did_you_mean
from gamesim.registry import Registry
from gamesim.scenario import parse_setting
from gamesim.scenario.keys import assign, resolve
from gamesim.testing import CheckResult
from gamesim.text import printable

_STYLES = {"passed": "green", "failed": "bold red", "skipped": "dim"}


def find_plugin(name: str, registry: Registry) -> type[Plugin]:
    kind, _, bare = name.rpartition(":")
    found = registry.named(bare, kind)
    if len(found) > 1:
        raise InputError(f"{bare!r} names several plugins. Write {' or '.join(f'{p.kind}:{bare}' for p in found)}.")
    if not found:
        hint = did_you_mean(bare, sorted(plugin.type for plugin in registry.origins))
        raise InputError(f"there is no {kind or 'plugin'} named {bare!r}. Install it, or add --plugin FILE.py. {hint}")
    return found[0]


def parameters(settings: list[str]) -> dict[str, Any]:
    given: dict[str, Any] = {}
    for key, value in map(parse_setting, settings):
        for place in resolve(given, key):
            given = assign(given, place, value)
    return given


def print_checks(title: str, results: list[CheckResult]) -> None:
    terminal, grid = console(), Table.grid(padding=(0, 2))
    for result in results:
        detail = "" if result.status == "failed" else printable(result.detail)
        grid.add_row(Text(result.status, _STYLES[result.status]), Text(result.name), Text(detail))
    terminal.print(grid)
    for result in results:
        if result.status == "failed":
            terminal.print(Text(f"\n{result.name}", _STYLES["failed"]))
            terminal.print(printable(f"{result.detail}\nLikely fix: {result.fix}"), soft_wrap=True)
    statuses = [result.status for result in results]
    counts = ", ".join(f"{statuses.count(status)} {status}" for status in _STYLES if status in statuses)
    terminal.print(Text(printable(f"\n{title}: {counts}."), "bold"))
