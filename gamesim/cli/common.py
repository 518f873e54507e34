"""What the commands share: options, output, and the registry.

A command reports bad input by raising `GamesimError`, and a violation with `raise typer.Exit(1)`.
"""

import atexit
import gc
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gamesim.text import json_text, printable, prints_aside

if TYPE_CHECKING:
    from rich.console import Console

    from gamesim.contracts.plugin import Plugin
    from gamesim.registry import Registry
    from gamesim.scenario import Plan

ScenarioArgument = Annotated[
    str, typer.Argument(metavar="SCENARIO", help="A YAML file, or the name of a bundled scenario.", show_default=False)
]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a key of the scenario, such as reality.rounds=1000."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else.")]
OutOption = Annotated[Path | None, typer.Option("--out", metavar="DIR", help="Save the results in this folder.")]
PluginOption = Annotated[
    list[Path] | None,
    typer.Option("--plugin", metavar="FILE.py", help="Load the plugins in this file.", exists=True, dir_okay=False),
]


def console(*, stderr: bool = False) -> "Console":
    """A console that prints strings as they are, since they may hold users' names. Style with `rich.text.Text`."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def say(text: str, style: str = "") -> None:
    console().print(printable(text), style=style)


def print_json(data: object) -> None:
    print(json_text(data))


def complain(message: str, heading: str = "Error", style: str = "bold red") -> None:
    from rich.text import Text

    console(stderr=True).print(Text.assemble((f"{heading}: ", style), printable(message)), soft_wrap=True)


def load_registry(plugins: Iterable[Path] | None = None) -> "Registry":
    """The installed plugins and those of `--plugin`. Any that are broken are reported on standard error."""
    from gamesim.registry import Registry

    if not plugins:
        # Collecting numba's and pandas's objects at exit takes longer than a small study. A plugin file is no
        # imported module, so it needs that collection to close any files that it left open.
        atexit.register(gc.freeze)
    with prints_aside():
        registry = Registry.including(plugins or ())
    for problem in registry.problems:
        complain(problem, "Warning", "bold yellow")
    return registry


def plugins_named(registry: "Registry", name: str, kind: str) -> "list[type[Plugin]]":
    """The plugins that a command's KIND:NAME stands for. An empty kind is any."""
    return [plugin for plugin in registry.origins if plugin.type == name and kind in ("", plugin.kind)]


def load_plan(scenario: str, settings: Iterable[str] | None = None, plugins: Iterable[Path] | None = None) -> "Plan":
    """A command's SCENARIO, with its `--set` and `--plugin` options."""
    from gamesim.scenario import load, parse_setting

    return load(scenario, dict(map(parse_setting, settings or ())), load_registry(plugins))
