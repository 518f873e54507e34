"""The Brier game."""

import math
from typing import NamedTuple

from gamesim import Array
from gamesim.compiled import inline, mixed_loss
from gamesim_plugins.games.families import ProbabilityGame


class Brier(ProbabilityGame):
    """Brier loss Σ_o (γ_o − 1[o = ω])² for probabilities over classes. It is mixable for η ≤ 1."""

    type = "brier"
    reference = "Vovk and Zhdanov (2009), Prediction with expert advice for the Brier game"

    def formulas(self) -> "Formulas":
        return Formulas()

    def spread(self, linearised: bool = False) -> float:
        return 4.0 if linearised else 2.0

    def metric(self, mean_loss: float) -> tuple[str, float]:
        return "Brier score", mean_loss


class Formulas(NamedTuple):
    @inline
    def losses(self, advice: Array, outcome: float, losses: Array) -> None:
        for k in range(advice.shape[1]):
            for n in range(len(advice)):
                error = advice[n, k] - (k == outcome)
                losses[n] = error * error + (losses[n] if k else 0.0)

    @inline
    def slope(self, prediction: Array, outcome: float, slopes: Array) -> None:
        for k in range(len(prediction)):
            slopes[k] = 2 * (prediction[k] - (k == outcome))

    @inline
    def substitute(self, eta: float, log_weights: Array, advice: Array, work: Array, prediction: Array) -> None:
        """γ_ω = (s − g(ω))⁺/2, where s makes them sum to 1."""
        g = prediction
        for k in range(len(g)):
            g[k] = mixed_loss(self, eta, log_weights, advice, float(k), work)
        # Solve for s as if every class below it took part. That can only lower s, so repeat until it settles.
        s = math.inf
        while True:
            taking_part, their_sum = 0, 0.0
            for k in range(len(g)):
                if g[k] < s:
                    taking_part, their_sum = taking_part + 1, their_sum + g[k]
            if not (2 + their_sum) / taking_part < s:
                break
            s = (2 + their_sum) / taking_part
        for k in range(len(g)):
            prediction[k] = min(max(s - g[k], 0.0) / 2, 1.0)
