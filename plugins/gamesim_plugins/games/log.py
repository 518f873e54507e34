"""The log-loss game."""

import math
import sys
from typing import NamedTuple

from gamesim import Array
from gamesim.compiled import exp, inline, log, mixed_loss
from gamesim_plugins.games.families import ProbabilityGame

SMALLEST_PROBABILITY = sys.float_info.min


class Log(ProbabilityGame):
    """Log loss −ln γ_ω for probabilities over classes. It is mixable for η ≤ 1, and a loss may be infinite."""

    type = "log"
    reference = "Vovk (2001), Competitive on-line statistics"

    def formulas(self) -> "Formulas":
        return Formulas()

    def metric(self, mean_loss: float) -> tuple[str, float]:
        return "log loss", mean_loss


class Formulas(NamedTuple):
    @inline
    def losses(self, advice: Array, outcome: float, losses: Array) -> None:
        is_class = 0 <= outcome < advice.shape[1]
        for n in range(len(advice)):
            losses[n] = advice[n, int(outcome)] if is_class else math.nan
        for n in range(len(advice)):
            losses[n] = 0.0 - log(losses[n])

    @inline
    def slope(self, prediction: Array, outcome: float, slopes: Array) -> None:
        for k in range(len(prediction)):
            slopes[k] = -1 / prediction[k] if k == outcome else 0.0

    @inline
    def substitute(self, eta: float, log_weights: Array, advice: Array, work: Array, prediction: Array) -> None:
        """γ_ω ∝ exp(−g(ω)), which at η = 1 is the weighted mean."""
        if eta != 1 or not weighted_sums(log_weights, advice, work, prediction):
            g, lowest = prediction, math.inf
            for k in range(len(g)):
                g[k] = mixed_loss(self, eta, log_weights, advice, float(k), work)
                lowest = g[k] if g[k] < lowest else lowest
            for k in range(len(g)):
                # A probability that underflowed to 0 would risk an infinite loss where the bound is finite.
                prediction[k] = max(math.exp(lowest - g[k]), SMALLEST_PROBABILITY) if g[k] < math.inf else 0.0
        mass = 0.0
        for k in range(len(prediction)):
            mass += prediction[k]
        for k in range(len(prediction)):
            prediction[k] /= mass


@inline
def weighted_sums(log_weights: Array, advice: Array, weights: Array, sums: Array) -> bool:
    """Σ w x for each class, with no logarithms. False if a sum is so small that underflow may have spoilt it."""
    sound = True
    for n in range(len(advice)):
        weights[n] = exp(log_weights[n])
    for k in range(len(sums)):
        total = 0.0
        for n in range(len(advice)):
            term = weights[n] * advice[n, k]
            total += term if term == term else 0.0
        sums[k] = total
        sound &= 1e-30 < total < 1e30
    return sound
