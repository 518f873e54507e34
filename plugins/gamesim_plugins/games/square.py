"""The square-loss game."""

import math
from typing import NamedTuple

from gamesim import Array
from gamesim.compiled import exp, inline, mixed_loss
from gamesim_plugins.games.families import IntervalGame


class Square(IntervalGame):
    """Square loss (γ − ω)² on an interval [A, B]. It is mixable for η ≤ 2/(B − A)²."""

    type = "square"
    reference = "Vovk (2001), Competitive on-line statistics"

    def formulas(self) -> "Formulas":
        return Formulas(self.low, self.high)

    def mixable_rate(self) -> float | None:
        return 2 / self.width**2 if math.isfinite(self.width) else None

    def spread(self, linearised: bool = False) -> float:
        return self.width**2 * (2 if linearised else 1)

    def metric(self, mean_loss: float) -> tuple[str, float]:
        return "RMSE", math.sqrt(mean_loss)


class Formulas(NamedTuple):
    low: float
    high: float

    @inline
    def losses(self, advice: Array, outcome: float, losses: Array) -> None:
        for n in range(len(advice)):
            losses[n] = (advice[n] - outcome) * (advice[n] - outcome)

    @inline
    def slope(self, prediction: Array, outcome: float, slopes: Array) -> None:
        slopes[0] = 2 * (prediction[0] - outcome)

    @inline
    def substitute(self, eta: float, log_weights: Array, advice: Array, work: Array, prediction: Array) -> None:
        """γ = (A + B)/2 + (g(A) − g(B)) / (2(B − A))"""
        # exp(−η g) at each end, up to one factor. Where those are not tiny, one logarithm serves for both.
        at_low = at_high = 0.0
        for n in range(len(advice)):
            above, below = advice[n] - self.low, self.high - advice[n]
            low_term, high_term = exp(log_weights[n] - eta * above**2), exp(log_weights[n] - eta * below**2)
            at_low += low_term if low_term > 0 else 0.0
            at_high += high_term if high_term > 0 else 0.0
        if 1e-6 < at_low < 1e6 and 1e-6 < at_high < 1e6:
            difference = math.log(at_high / at_low) / eta
        else:
            difference = 0.0
            for end, sign in (self.low, 1.0), (self.high, -1.0):
                difference += sign * mixed_loss(self, eta, log_weights, advice, end, work)
        middle = (self.low + self.high) / 2
        prediction[0] = min(max(middle + difference * (0.5 / (self.high - self.low)), self.low), self.high)
