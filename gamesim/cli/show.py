"""What `gamesim show` prints."""

import inspect

from gamesim.cli.common import console, say
from gamesim.contracts.plugin import KINDS, Plugin
from gamesim.errors import InputError, did_you_mean
from gamesim.registry import Registry
from gamesim.scenario import bundled_scenarios
from gamesim.scenario.describe import guarantees_of, parameters_of
from gamesim.text import printable


def print_named(name: str, registry: Registry) -> None:
    kind, _, bare = name.rpartition(":")
    found, scenarios = registry.named(bare, kind), bundled_scenarios()
    if bare in scenarios and kind in ("", "scenario"):
        # The text alone goes to standard output, so that `gamesim show ames > mine.yaml` starts a scenario.
        print(scenarios[bare].read_text(encoding="utf-8"), end="")
        for plugin in found:
            print(f"\n# There is also a {plugin.kind} of this name: gamesim show {plugin.kind}:{bare}")
        return
    if not found:
        hint = did_you_mean(bare, [*(one for each in KINDS for one in registry.plugins(each)), *scenarios])
        raise InputError(f"there is no {kind or 'plugin or bundled scenario'} named {bare!r}. {hint}")
    for plugin in found:
        _print_plugin(plugin, registry.origins[plugin])


def _print_plugin(plugin: type[Plugin], origin: str) -> None:
    from rich.padding import Padding
    from rich.text import Text

    def section(title: str, entries: list[tuple[str, str, str]]) -> None:
        if entries:
            say(f"\n{title}", "bold")
        for name, detail, text in entries:
            console().print(Padding.indent(Text.assemble((printable(name), "cyan"), printable(detail)), 2))
            if text:
                console().print(Padding.indent(printable(_reflow(text)), 6))

    say(f"{plugin.type}: a {plugin.kind} from {origin}\n", "bold")
    say(description := _reflow(plugin.__doc__ or ""))
    section("Parameters", [(one.name, f" ({one.values}; {one.default})", one.help) for one in parameters_of(plugin)])
    unsaid = [one for one in guarantees_of(plugin) if not (one.statement and one.statement in description)]
    cited = plugin.reference
    section("Guarantees", [(f"{one.name}: ", one.statement, one.reference.replace(cited, "")) for one in unsaid])
    section("Reference", [("", cited, "")] if cited else [])


def _reflow(docstring: str) -> str:
    """Join the lines of each paragraph for the terminal to wrap, but leave formulas, examples and lists alone."""
    paragraphs = inspect.cleandoc(docstring).strip().split("\n\n")
    return "\n\n".join(one if one.startswith((" ", "-", "`" * 3)) else " ".join(one.split()) for one in paragraphs)
