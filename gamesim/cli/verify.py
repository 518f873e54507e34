"""What `gamesim verify` prints."""

from pathlib import Path

from gamesim.cli.common import console
from gamesim.cli.display import print_table
from gamesim.registry import Registry
from gamesim.report.text_table import Cells, TextTable, lay_out
from gamesim.search.findings import CAVEAT, Verification
from gamesim.search.saving import counterexample_name, rerun_command
from gamesim.text import printable


def print_verification(verification: Verification, out: Path | None, registry: Registry) -> None:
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


def _table(verification: Verification) -> TextTable:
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
            if finding.growing_at:
                growth = f"the share of the bound that is used was still growing at {finding.growing_at:,} rounds"
                cells["reason"] = f"{growth}, when the budget ended. A larger --effort plays on."
            rows.append(cells)
    if silent := dict.fromkeys(result.forecaster for result in verification.results if not result.findings):
        notes.append(f"No guarantee is declared by: {', '.join(silent)}. State your own under `claims`.")
    return lay_out(f"{verification.name}: {verification.games:,} games tried", rows, notes)
