"""What the commands share: output, and the registry."""

import atexit
import gc
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from gamesim.text import json_text, printable, prints_aside

if TYPE_CHECKING:
    from rich.console import Console

    from gamesim.registry import Registry
    from gamesim.scenario import Plan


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


def load_plan(scenario: str, settings: Iterable[str] | None = None, plugins: Iterable[Path] | None = None) -> "Plan":
    """A command's SCENARIO, with its `--set` and `--plugin` options."""
    from gamesim.scenario import load, parse_setting

    return load(scenario, dict(map(parse_setting, settings or ())), load_registry(plugins))
