"""The absolute-loss game."""

import math
from typing import NamedTuple

import numpy as np

from gamesim import Array
from gamesim.compiled import inline, mixed_loss
from gamesim_plugins.games.families import IntervalGame


class Absolute(IntervalGame):
    """Absolute loss |γ − ω| on an interval. It is not mixable: on [0, 1], C_η = η / (2 ln(2/(1 + e^−η)))."""

    type = "absolute"
    reference = "Haussler, Kivinen and Warmuth (1998), Sequential prediction of individual sequences"

    def formulas(self) -> "Formulas":
        return Formulas(self.low, self.high)

    def mixability_constant(self, eta: float) -> float | None:
        return constant(eta * self.width) if math.isfinite(self.width) else None

    def spread(self, linearised: bool = False) -> float:
        return self.width

    def metric(self, mean_loss: float) -> tuple[str, float]:
        return "MAE", mean_loss


@inline
def constant(eta: float) -> float:
    """C_η on [0, 1], in a form that keeps its digits at small η."""
    return -eta / (2 * math.log1p(math.expm1(-eta) / 2))


class Formulas(NamedTuple):
    low: float
    high: float

    @inline
    def losses(self, advice: Array, outcome: float, losses: Array) -> None:
        for n in range(len(advice)):
            losses[n] = abs(advice[n] - outcome)

    @inline
    def slope(self, prediction: Array, outcome: float, slopes: Array) -> None:
        slopes[0] = np.sign(prediction[0] - outcome)

    @inline
    def substitute(self, eta: float, log_weights: Array, advice: Array, work: Array, prediction: Array) -> None:
        """The midpoint of ∩_ω [ω − C g(ω), ω + C g(ω)].

        The two ends are not enough. With the experts' own predictions they are, since g is concave between those.
        """
        c, experts = constant(eta * (self.high - self.low)), len(advice)
        mass = 0.0
        for n in range(experts):
            mass += math.exp(log_weights[n]) if advice[n] == advice[n] else 0.0
        lowest, highest = -math.inf, math.inf
        for i in range(experts + 2):
            outcome = advice[i] if i < experts else self.low if i == experts else self.high
            if not math.isnan(outcome):
                reach = c * (mixed_loss(self, eta, log_weights, advice, outcome, work) + math.log(mass) / eta)
                lowest, highest = max(lowest, outcome - reach), min(highest, outcome + reach)
        prediction[0] = min(max((lowest + highest) / 2, self.low), self.high)
