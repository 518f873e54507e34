"""`gamesim list`."""

import re
from collections.abc import Mapping
from typing import Annotated

import typer

from gamesim.cli.common import JsonOption, PluginOption, console, load_registry, print_json, say
from gamesim.errors import InputError, did_you_mean
from gamesim.text import printable


def list_everything(
    kind: Annotated[
        str | None, typer.Argument(metavar="[KIND]", help="forecaster, game, source, scheduler, kernel or scenario.")
    ] = None,
    as_json: JsonOption = False,
    plugins: PluginOption = None,
) -> None:
    """List the plugins and the bundled scenarios."""
    from gamesim.contracts.plugin import KINDS

    kinds = [*KINDS, "scenario"]
    if kind is not None:
        if kind.removesuffix("s") not in kinds:
            raise InputError(f"there is no kind {kind!r}. {did_you_mean(kind, kinds)}")
        kinds = [kind.removesuffix("s")]
    registry = load_registry(plugins)
    listed = {}
    for one in kinds:
        texts = _descriptions() if one == "scenario" else {n: p.__doc__ for n, p in registry.plugins(one).items()}
        listed[one] = {name: _first_sentence(text or "") for name, text in texts.items()}
    if as_json:
        print_json(listed)
    else:
        _print(listed)


def _descriptions() -> dict[str, str | None]:
    from gamesim.scenario import bundled_scenarios, document

    return {name: document.Document(path).root.value.get("description") for name, path in bundled_scenarios().items()}


def _first_sentence(text: str) -> str:
    paragraph = " ".join(text.strip().split("\n\n")[0].split())
    return re.split(r"(?<=\.) (?=[A-Z`])", paragraph)[0]


def _print(listed: Mapping[str, Mapping[str, str]]) -> None:
    from rich.table import Column, Table

    width = max((len(name) for summaries in listed.values() for name in summaries), default=0)
    for kind, summaries in listed.items():
        grid = Table.grid(Column(style="cyan", min_width=width, no_wrap=True), Column(overflow="fold"), padding=(0, 2))
        for name, summary in summaries.items():
            grid.add_row(printable(name), printable(summary))
        say(f"{kind.capitalize()}s", "bold")
        console().print(grid, "")
    say("`gamesim show NAME` says more about any of these.")
