"""`gamesim verify`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gamesim.cli.common import (
    JsonOption,
    OutOption,
    PluginOption,
    ScenarioArgument,
    SetOption,
    console,
    load_plan,
    print_json,
)
from gamesim.text import printable, prints_aside

if TYPE_CHECKING:
    from gamesim.registry import Registry
    from gamesim.report.text_table import TextTable
    from gamesim.search.findings import Verification


def verify(
    scenario: ScenarioArgument,
    settings: SetOption = None,
    as_json: JsonOption = False,
    out: OutOption = None,
    effort: Annotated[float, typer.Option(metavar="X", help="Search X times as long as usual.")] = 1.0,
    plugins: PluginOption = None,
) -> None:
    """Play a scenario, then search for a game that breaks each of its guarantees and claims."""
    from gamesim.cli.display import progress_bar
    from gamesim.search.verifying import verify_plan

    plan = load_plan(scenario, settings, plugins)
    with progress_bar(plan.name) as progress, prints_aside():
        verification = verify_plan(plan, out=out, effort=effort, progress=progress)
    if as_json:
        print_json(verification.summary())
    else:
        _print(verification, out, plan.registry)
    if verification.violated:
        raise typer.Exit(1)


def _print(verification: "Verification", out: Path | None, registry: "Registry") -> None:
    from gamesim.cli.display import print_table
    from gamesim.search.findings import CAVEAT
    from gamesim.search.saving import counterexample_name, rerun_command

    print_table(_table(verification))
    lines = []
    for position, found in enumerate(verification.counterexamples):
        lines += ["", found.scenario["description"]]
        if found.verdict.statement:
            lines.append(f"  {found.verdict.statement}")
        if out:
            lines.append(f"  {rerun_command(out / counterexample_name(position), registry)}")
    if verification.violated and not out:
        lines += ["", "Add --out DIR to save each counterexample as a scenario."]
    if any(finding.status == "holds" for finding in verification.findings):
        lines += ["", CAVEAT]
    for line in lines:
        console().print(printable(line), soft_wrap=True)


def _table(verification: "Verification") -> "TextTable":
    from gamesim.report.text_table import Cells, lay_out

    rows, notes = [], []
    for result in verification.results:
        for finding in result.findings:
            cells: Cells = {
                "settings": {key: value for key, value in result.settings.items() if key != "seed"},
                "forecaster": result.forecaster,
                "guarantee": finding.name,
                "status": "not broken" if finding.status == "holds" else finding.status,
                "reason": finding.reason,
                "games": f"{finding.games:,}",
                "bound used": None if finding.used is None else f"{finding.used:,.1%}".replace("inf%", "∞"),
                "by": finding.used_by,
            }
            rows.append(cells)
    if silent := dict.fromkeys(result.forecaster for result in verification.results if not result.findings):
        notes.append(f"No guarantee is declared by: {', '.join(silent)}. State your own under `claims`.")
    return lay_out(f"{verification.name}: {verification.games:,} games tried", rows, notes)
