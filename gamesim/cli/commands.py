"""Every command and its options. Each imports what it needs only when it runs, so that help is quick.

A command reports bad input by raising `GamesimError`, and a violation with `raise typer.Exit(1)`.
"""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from gamesim.cli.common import complain, console, load_plan, load_registry, print_json
from gamesim.text import printable, prints_aside

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

ScenarioArgument = Annotated[
    str, Argument(metavar="SCENARIO", help="A YAML file, or the name of a bundled scenario.", show_default=False)
]
GameArgument = Annotated[str, Argument(metavar="GAME", help="A name, or a mapping such as '{type: square, high: 9}'.")]
SetOption = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a key of the scenario, such as reality.rounds=1000."),
]
JsonOption = Annotated[bool, Option("--json", help="Print JSON, and nothing else.")]
OutOption = Annotated[Path | None, Option("--out", metavar="DIR", help="Save the results in this folder.")]
PluginOption = Annotated[
    list[Path] | None,
    Option("--plugin", metavar="FILE.py", help="Load the plugins in this file.", exists=True, dir_okay=False),
]


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"gamesim {version('gamesim')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Play prediction games, and check their theorems on every run. Try: gamesim run ames"""


@app.command()
def run(
    scenario: ScenarioArgument,
    settings: SetOption = None,
    as_json: JsonOption = False,
    out: OutOption = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the study that --out holds.")] = False,
    jobs: Annotated[
        int | None, Option(metavar="N", min=1, help="Worker processes. By default they start only when they would pay.")
    ] = None,
    cluster: Annotated[str | None, Option(metavar="ADDRESS", help="Play on this Dask scheduler.")] = None,
    plugins: PluginOption = None,
) -> None:
    """Play a scenario and check every guarantee."""
    from gamesim.cli.display import print_study, progress_bar
    from gamesim.study import coordinator

    plan = load_plan(scenario, settings, plugins)
    try:
        with progress_bar(plan.name) as progress, prints_aside():
            study = coordinator.run(plan, out=out, overwrite=overwrite, jobs=jobs, cluster=cluster, progress=progress)
    except KeyboardInterrupt:
        complain("the same command carries on from here." if out else "nothing was saved.", "Stopped", "bold")
        raise typer.Exit(130) from None
    if as_json:
        print_json(study.summary())
    else:
        print_study(study)
        if out:
            console().print(f"Saved in {out}", soft_wrap=True)
    if study.violated:
        raise typer.Exit(1)


@app.command()
def verify(
    scenario: ScenarioArgument,
    settings: SetOption = None,
    as_json: JsonOption = False,
    out: OutOption = None,
    effort: Annotated[float, Option(metavar="X", help="Search X times as long as usual.")] = 1.0,
    plugins: PluginOption = None,
) -> None:
    """Play a scenario, then search for a game that breaks each of its guarantees and claims."""
    from gamesim.cli.display import progress_bar
    from gamesim.cli.verify import print_verification
    from gamesim.search.verifying import verify_plan

    plan = load_plan(scenario, settings, plugins)
    with progress_bar(plan.name) as progress, prints_aside():
        verification = verify_plan(plan, out=out, effort=effort, progress=progress)
    if as_json:
        print_json(verification.summary())
    else:
        print_verification(verification, out, plan.registry)
    if verification.violated:
        raise typer.Exit(1)


@app.command()
def mixability(
    game: GameArgument,
    eta: Annotated[float, Option("--eta", metavar="ETA", help="The learning rate.")],
    pack: Annotated[
        int | None, Option("--pack", metavar="K", help="Also solve K rounds played at once, at the rate ETA/K.")
    ] = None,
    as_json: JsonOption = False,
    plugins: PluginOption = None,
) -> None:
    """Compute a game's mixability constant from its definition, and find its largest mixable rate."""
    from gamesim.cli.mixability import print_mixability
    from gamesim.scenario.syntax import read_yaml
    from gamesim.theory import mixability

    spec = read_yaml(game.encode(errors="replace")).value
    with prints_aside():
        found = mixability.mixability(spec, eta, pack=pack, registry=load_registry(plugins))
    if as_json:
        print_json(found.summary())
    else:
        print_mixability(found)
    for refutation in found.refutations:
        complain(refutation, f"The game {printable(found.game.type)} is wrong")
    if found.refutations:
        raise typer.Exit(1)


@app.command()
def minimax(
    game: GameArgument,
    rounds: Annotated[int, Option(metavar="T", help="The length of the game.")],
    experts: Annotated[int, Option(metavar="N", help="How many experts there are.")] = 2,
    grid: Annotated[int, Option(metavar="M", help="Advice takes this many evenly spaced values.")] = 2,
    pack: Annotated[int, Option(metavar="K", help="The size of every pack.")] = 1,
    forecaster: Annotated[str | None, Option(metavar="SPEC", help="Also find this forecaster's worst case.")] = None,
    as_json: JsonOption = False,
    out: OutOption = None,
    plugins: PluginOption = None,
) -> None:
    """Compute the exact value of a short game, and a forecaster's exact worst case in it."""
    from gamesim.cli.minimax import print_minimax
    from gamesim.scenario.syntax import read_yaml
    from gamesim.theory.minimax import minimax

    spec, who = (read_yaml(text.encode(errors="replace")).value if text else None for text in (game, forecaster))
    registry = load_registry(plugins)
    with prints_aside():
        found = minimax(spec, rounds, experts=experts, grid=grid, pack=pack, forecaster=who, out=out, registry=registry)
    if as_json:
        print_json(found.summary())
    else:
        print_minimax(found)
        if out:
            console().print(f"Saved in {out}", soft_wrap=True)
    if any(verdict.status == "violated" for verdict in found.guarantees):
        raise typer.Exit(1)


@app.command("list")
def list_everything(
    kind: Annotated[
        str | None, Argument(metavar="[KIND]", help="forecaster, game, source, scheduler, kernel or scenario.")
    ] = None,
    as_json: JsonOption = False,
    plugins: PluginOption = None,
) -> None:
    """List the plugins and the bundled scenarios."""
    from gamesim.cli.listing import kinds_named, print_listing, summaries

    kinds, registry = kinds_named(kind), load_registry(plugins)
    listed = {one: summaries(one, registry) for one in kinds}
    if as_json:
        print_json(listed)
    else:
        print_listing(listed)


@app.command()
def show(
    name: Annotated[str, Argument(metavar="NAME", help="A plugin or a bundled scenario.", show_default=False)],
    plugins: PluginOption = None,
) -> None:
    """Show a plugin's parameters, guarantees and reference, or a scenario's text."""
    from gamesim.cli.show import print_named

    print_named(name, load_registry(plugins))


@app.command()
def schema(plugins: PluginOption = None) -> None:
    """Print the JSON Schema of a scenario, with every installed plugin, for editors."""
    from gamesim.scenario.schema import scenario_schema

    print_json(scenario_schema(load_registry(plugins)))


@app.command()
def new_plugin(
    kind: Annotated[
        str, Argument(metavar="KIND", help="forecaster, game, source, scheduler or kernel.", show_default=False)
    ],
    name: Annotated[str, Argument(metavar="NAME", help="The name that scenarios will use.", show_default=False)],
) -> None:
    """Write the package ./NAME, with a working plugin, a scenario and a test."""
    from gamesim.scaffold import write_package

    files = write_package(kind, name, Path(), load_registry())
    steps = [f"python -m pip install -e ./{name}", f"gamesim run {name}/scenario.yaml", f"gamesim check-plugin {name}"]
    print("Wrote:", *files, sep="\n  ")
    print("Next, in the environment that has gamesim:", *steps, sep="\n  ")


@app.command()
def check_plugin(
    name: Annotated[str, Argument(metavar="NAME", help="A plugin's name, or KIND:NAME.", show_default=False)],
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Check it with these parameters, in place of its examples."),
    ] = None,
    as_json: JsonOption = False,
    plugins: PluginOption = None,
) -> None:
    """Check that a plugin keeps the contract of its kind."""
    from gamesim import testing
    from gamesim.cli.check_plugin import find_plugin, parameters, print_checks

    registry = load_registry(plugins)
    plugin = find_plugin(name, registry)
    with prints_aside():
        results = testing.check_plugin(plugin.parse(parameters(settings), registry) if settings else plugin, registry)
    if as_json:
        print_json({"kind": plugin.kind, "type": plugin.type, "checks": [vars(result) for result in results]})
    else:
        print_checks(f"The {plugin.kind} {plugin.type!r}", results)
    if any(result.status == "failed" for result in results):
        raise typer.Exit(1)
