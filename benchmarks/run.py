"""Prints the table of docs/performance.md: `python benchmarks/run.py [replay] [k29] [stepping] [commands]`.

It takes about ten minutes, and needs river and comparecast (`k29_rows.py` says how to install that one),
the TIC data, and a quiet machine.
"""

import sys
from collections.abc import Iterator

import command_rows
import k29_rows
import replay_rows
import stepping_rows
from measuring import Row, generated, plain_aa, seconds


def k29() -> Iterator[Row]:
    sample = generated(20_000)
    return k29_rows.rows(seconds(lambda: plain_aa(*sample)) / 20_000)


GROUPS = {"replay": replay_rows.rows, "k29": k29, "stepping": stepping_rows.rows, "commands": command_rows.rows}


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def line(row: Row) -> str:
    """A target below 1 is a limit on cost, and is shown that way up."""
    ratio, target = row.baseline / row.ours, row.target
    if target is not None and target <= 1:
        measured, wanted = f"{1 / ratio:.2f} × its cost", f"≤ {1 / target:.3g}"
    else:
        measured, wanted = f"{figure(ratio)} × as fast", f"≥ {target:g}" if target else ""
    missed = " **missed**" if target and ratio < target else ""
    cells = (
        row.work,
        f"{figure(row.ours)} {row.unit}",
        f"{row.against}: {figure(row.baseline)}",
        measured,
        wanted + missed,
    )
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    print("| Work | gamesim | Baseline | Ratio | Target |\n|---|---|---|---|---|")
    for group in sys.argv[1:] or GROUPS:
        for measured_row in GROUPS[group]():
            print(line(measured_row), flush=True)
