"""What `gamesim list` prints."""

import re
from collections.abc import Mapping

from gamesim.cli.common import console, say
from gamesim.contracts.plugin import KINDS
from gamesim.errors import InputError, did_you_mean
from gamesim.registry import Registry
from gamesim.text import printable


def kinds_named(kind: str | None) -> list[str]:
    kinds = [*KINDS, "scenario"]
    if kind is not None and kind.removesuffix("s") not in kinds:
        raise InputError(f"there is no kind {kind!r}. {did_you_mean(kind, kinds)}")
    return [kind.removesuffix("s")] if kind else kinds


def summaries(kind: str, registry: Registry) -> dict[str, str]:
    texts = _descriptions() if kind == "scenario" else {n: p.__doc__ for n, p in registry.plugins(kind).items()}
    return {name: _first_sentence(text or "") for name, text in texts.items()}


def _descriptions() -> dict[str, str | None]:
    from gamesim.scenario import bundled_scenarios, document

    return {name: document.Document(path).root.value.get("description") for name, path in bundled_scenarios().items()}


def _first_sentence(text: str) -> str:
    paragraph = " ".join(text.strip().split("\n\n")[0].split())
    return re.split(r"(?<=\.) (?=[A-Z`])", paragraph)[0]


def print_listing(listed: Mapping[str, Mapping[str, str]]) -> None:
    from rich.table import Column, Table

    width = max((len(name) for of_kind in listed.values() for name in of_kind), default=0)
    for kind, of_kind in listed.items():
        grid = Table.grid(Column(style="cyan", min_width=width, no_wrap=True), Column(overflow="fold"), padding=(0, 2))
        for name, summary in of_kind.items():
            grid.add_row(printable(name), printable(summary))
        say(f"{kind.capitalize()}s", "bold")
        console().print(grid, "")
    say("`gamesim show NAME` says more about any of these.")
