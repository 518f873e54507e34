"""The quantile game."""

from typing import NamedTuple

from pydantic import Field

from gamesim import Array
from gamesim.compiled import inline
from gamesim_plugins.games.families import IntervalGame


class Pinball(IntervalGame):
    """Pinball loss for the quantile τ: τ(ω − γ) for a prediction that is too low, (1 − τ)(γ − ω) for one too high."""

    type = "pinball"
    reference = "Koenker and Bassett (1978), Regression quantiles"

    tau: float = Field(default=0.5, gt=0, lt=1)
    """The quantile."""

    def formulas(self) -> "Formulas":
        return Formulas(self.tau)

    def spread(self, linearised: bool = False) -> float:
        return max(self.tau, 1 - self.tau) * self.width

    def metric(self, mean_loss: float) -> tuple[str, float]:
        return "pinball loss", mean_loss


class Formulas(NamedTuple):
    tau: float

    @inline
    def losses(self, advice: Array, outcome: float, losses: Array) -> None:
        for n in range(len(advice)):
            losses[n] = (1 - self.tau if advice[n] > outcome else self.tau) * abs(advice[n] - outcome)

    @inline
    def slope(self, prediction: Array, outcome: float, slopes: Array) -> None:
        slopes[0] = (outcome < prediction[0]) - self.tau
