"""What one game leaves behind, with its plots and oracles. Each of those is imported only when it is asked for."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from gamesim import plots
from gamesim.errors import InputError
from gamesim.scored_game import Score, ScoredGame, Trace, Transcript

if TYPE_CHECKING:
    from gamesim.oracles import Oracle, OracleResult
    from gamesim.plots.figure import Plot

__all__ = ["Plots", "Result", "Score", "Trace", "Transcript"]


class Plots:
    """Each plot is a matplotlib figure, which a notebook shows and `savefig` saves. `others` are drawn in it too."""

    def _games(self) -> Sequence[ScoredGame]:
        raise NotImplementedError

    def _with(self, others: Sequence["Plots"]) -> list[ScoredGame]:
        if strangers := [other for other in others if not isinstance(other, Plots)]:
            raise InputError(f"a plot takes other results, one to an argument, and not {type(strangers[0]).__name__}.")
        return [game for each in (self, *others) for game in each._games()]

    def plot_regret(self, *others: "Plots") -> "Plot":
        """Regret against time, under its bound."""
        return plots.bounds.regret(self._with(others))

    def plot_guarantees(self, *others: "Plots") -> "Plot":
        """Both sides of each guarantee against time."""
        return plots.bounds.guarantees(self._with(others))

    def plot_weights(self, *others: "Plots") -> "Plot":
        """The experts' weights against time."""
        return plots.weights.weights(self._with(others))

    def plot_differences(self, *others: "Plots") -> "Plot":
        """Each forecaster's cumulative loss minus the first one's."""
        return plots.rounds.differences([self._with(others)])

    def plot_packs(self, *others: "Plots") -> "Plot":
        """The sizes of the packs."""
        return plots.rounds.packs(self._with(others))

    def plot_reliability(self, *others: "Plots") -> "Plot":
        """Forecast probabilities against observed frequencies."""
        return plots.calibration.reliability(self._with(others))

    def plot_skeptic(self, *others: "Plots") -> "Plot":
        """What a Skeptic gains by betting against the forecast probabilities."""
        return plots.calibration.skeptic(self._with(others))


class Result(ScoredGame, Plots):
    """One forecaster's game."""

    def _games(self) -> Sequence[ScoredGame]:
        return [self]

    def oracle(self, spec: "str | Mapping[str, Any] | Oracle") -> "OracleResult":
        """What hindsight could have done: `best-expert`, `uniform`, `convex`, `linear` or `{"switches": m}`."""
        from gamesim.oracles import Oracle

        return Oracle.parse(spec).evaluate(self.game, self.transcript, tuple(self.expert_losses))
