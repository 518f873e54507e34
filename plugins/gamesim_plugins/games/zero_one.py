"""The simple prediction game."""

from typing import NamedTuple

from gamesim import Array, Classes
from gamesim.compiled import CompiledGame, exp, inline
from gamesim_plugins.games.absolute import constant


class ZeroOne(CompiledGame):
    """Count the mistakes, with predictions and outcomes in {0, 1}. C_η = η / ln(2/(1 + e^−η))."""

    type = "zero-one"
    reference = "Littlestone and Warmuth (1994), The weighted majority algorithm"

    @property
    def outcome_space(self) -> Classes:
        return Classes(2)

    @property
    def prediction_space(self) -> Classes:
        return Classes(2)

    def formulas(self) -> "Formulas":
        return Formulas()

    def mixability_constant(self, eta: float) -> float:
        return 2 * constant(eta)

    def spread(self, linearised: bool = False) -> float:
        return 1.0

    def metric(self, mean_loss: float) -> tuple[str, float]:
        return "error rate", mean_loss


class Formulas(NamedTuple):
    @inline
    def losses(self, advice: Array, outcome: float, losses: Array) -> None:
        for n in range(len(advice)):
            losses[n] = abs(advice[n] - outcome)

    @inline
    def substitute(self, eta: float, log_weights: Array, advice: Array, work: Array, prediction: Array) -> None:
        """The weighted majority, which is the outcome with the smaller g. A tie goes to 0."""
        for_zero = for_one = 0.0
        for n in range(len(advice)):
            weight = exp(log_weights[n])
            for_zero += weight if advice[n] == 0 else 0.0
            for_one += weight if advice[n] == 1 else 0.0
        # A tie must not be settled by the order in which the weights were added.
        prediction[0] = for_one > for_zero * (1 + 2e-15)
