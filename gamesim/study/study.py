"""The results of a whole scenario."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from gamesim import plots, report
from gamesim.report.statistics import StudyResult
from gamesim.report.study_data import StudyData
from gamesim.results import Plots
from gamesim.text import brief

if TYPE_CHECKING:
    import pandas as pd

    from gamesim.plots.figure import Plot

FORMAT = 1


class Study(StudyData, Plots):
    """A plot against time shows one point and one seed, as in the report. For another, plot its `results`."""

    def summary(self) -> dict[str, Any]:
        """What `--json` prints and `summary.json` holds."""
        repeated = self.repeats if len(self.plan.seeds) > 1 else []
        optional = {
            "statistics": [repeats.summary() for repeats in repeated],
            "published": [vars(comparison) for comparison in self.published],
        }
        return {
            "format": FORMAT,
            "name": self.name,
            "results": [result.summary() for result in self.results],
            **{key: value for key, value in optional.items() if value},
            "remarks": self.remarks,
            "provenance": self.provenance,
        }

    def to_frame(self) -> "pd.DataFrame":
        """One row for each result."""
        import pandas as pd

        return pd.DataFrame([_row(result) for result in self.results])

    def plot_differences(self, *others: Plots) -> "Plot":
        """Each forecaster's cumulative loss minus the first one's, with a panel for each point of a small sweep."""
        if others:
            return super().plot_differences(*others)
        return plots.rounds.differences(report.selection.Selection(self).panels)

    def plot_growth(self) -> "Plot":
        """Regret against time on logarithmic axes, with a band over all the seeds, under its bound."""
        return plots.bounds.growth(report.selection.over_seeds(self, report.selection.Selection(self)))

    def plot_sweep(self, key: str | None = None) -> "Plot":
        """The game's metric against a swept key. The end of the key is enough."""
        return report.sweep.sweep(self, key)

    def plot_repeats(self) -> "Plot":
        """The histogram of each forecaster's loss over the seeds."""
        return report.repeats.repeats(self, report.selection.Selection(self).points)

    def _games(self) -> Sequence[StudyResult]:
        return report.selection.Selection(self).results

    def __repr__(self) -> str:
        return f"<Study {self.name}: {len(self.results):,} results{', VIOLATED' if self.violated else ''}>"


def _row(result: StudyResult) -> dict[str, Any]:
    row: dict[str, Any] = {"forecaster": result.forecaster}
    for key, value in result.settings.items():
        row[f"sweep.{key}" if key == "packs" else key] = brief(value) if isinstance(value, dict | list) else value
    row |= {"rounds": result.rounds, "packs": result.packs, "loss": result.loss}
    row["mean_loss"] = result.loss / (result.score().rounds or math.nan)
    if expert := result.best_expert:
        row |= {"best_expert": expert, "regret": result.regrets[expert]}
    for name, score in result.segments.items():
        row |= {f"segments.{name}.rounds": score.rounds, f"segments.{name}.loss": score.loss}
    for verdict in result.guarantees:
        row |= {f"guarantees.{verdict.name}.status": verdict.status, f"guarantees.{verdict.name}.slack": verdict.slack}
    return row | {f"oracles.{oracle['name']}.loss": oracle["loss"] for oracle in result.oracles}
