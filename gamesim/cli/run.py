"""`gamesim run`."""

from typing import Annotated

import typer

from gamesim.cli.common import (
    JsonOption,
    OutOption,
    PluginOption,
    ScenarioArgument,
    SetOption,
    complain,
    console,
    load_plan,
    print_json,
)
from gamesim.text import prints_aside


def run(
    scenario: ScenarioArgument,
    settings: SetOption = None,
    as_json: JsonOption = False,
    out: OutOption = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the study that --out holds.")] = False,
    jobs: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Worker processes. By default they start only when they would pay."),
    ] = None,
    cluster: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Play on this Dask scheduler.")] = None,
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
