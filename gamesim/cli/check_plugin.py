"""`gamesim check-plugin`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from gamesim.cli.common import JsonOption, PluginOption, console, load_registry, plugins_named, print_json
from gamesim.errors import InputError, did_you_mean
from gamesim.text import printable, prints_aside

if TYPE_CHECKING:
    from gamesim.contracts.plugin import Plugin
    from gamesim.registry import Registry
    from gamesim.testing import CheckResult

_STYLES = {"passed": "green", "failed": "bold red", "skipped": "dim"}


def check_plugin(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A plugin's name, or KIND:NAME.", show_default=False)],
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Check it with these parameters, in place of its examples."),
    ] = None,
    as_json: JsonOption = False,
    plugins: PluginOption = None,
) -> None:
    """Check that a plugin keeps the contract of its kind."""
    from gamesim import testing

    registry = load_registry(plugins)
    plugin = _find(name, registry)
    with prints_aside():
        results = testing.check_plugin(plugin.parse(_parameters(settings), registry) if settings else plugin, registry)
    if as_json:
        print_json({"kind": plugin.kind, "type": plugin.type, "checks": [vars(result) for result in results]})
    else:
        _print(f"The {plugin.kind} {plugin.type!r}", results)
    if any(result.status == "failed" for result in results):
        raise typer.Exit(1)


def _find(name: str, registry: "Registry") -> "type[Plugin]":
    kind, _, bare = name.rpartition(":")
    found = plugins_named(registry, bare, kind)
    if len(found) > 1:
        raise InputError(f"{bare!r} names several plugins. Write {' or '.join(f'{p.kind}:{bare}' for p in found)}.")
    if not found:
        hint = did_you_mean(bare, sorted(plugin.type for plugin in registry.origins))
        raise InputError(f"there is no {kind or 'plugin'} named {bare!r}. Install it, or add --plugin FILE.py. {hint}")
    return found[0]


def _parameters(settings: list[str]) -> dict[str, Any]:
    from gamesim.scenario import parse_setting
    from gamesim.scenario.keys import assign, resolve

    parameters: dict[str, Any] = {}
    for key, value in map(parse_setting, settings):
        for place in resolve(parameters, key):
            parameters = assign(parameters, place, value)
    return parameters


def _print(title: str, results: "list[CheckResult]") -> None:
    from rich.table import Table
    from rich.text import Text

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
