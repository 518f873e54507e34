"""ML-Poly: polynomial weights with a learning rate for each expert."""

from typing import NamedTuple

import numpy as np

from gamesim import Array, Guarantee, Learner, Setup
from gamesim.compiled import (
    CompiledLearner,
    PerExpert,
    Round,
    average,
    inline,
    regrets,
    scratch,
)
from gamesim_plugins.forecasters.bounds.potential import PotentialBound
from gamesim_plugins.forecasters.shared import Averaging, weights_by


class MLpol(Averaging):
    """Weights R_n⁺/(B + V_n), where R_n sums the regrets r_n, V_n sums their squares, and B is the largest r² so far.

    It has nothing to tune, and the scale of the data does not matter: a good first choice.
    Guarantee, in a convex game: R_n ≤ √((B + V_n) Φ), where Φ sums r_m²/(B + V_m) over the rounds and the experts m.
    """

    type = "mlpol"
    reference = "Gaillard, Stoltz and van Erven (2014), A second-order bound with excess losses"

    def start(self, setup: Setup) -> Learner:
        return CompiledLearner(State.fresh(len(setup.experts), self.gradient), setup)

    def guarantees(self, setup: Setup) -> list[Guarantee]:
        bound = PotentialBound(gradient=self.gradient, experts=len(setup.experts), reference=self.reference)
        return [bound] if setup.game.convex else []


class State(NamedTuple):
    gradient: bool
    regrets: PerExpert
    """R_n"""
    squares: PerExpert
    """V_n"""
    largest_square: Array
    """B"""

    @staticmethod
    def fresh(experts: int, gradient: bool) -> "State":
        return State(gradient, np.zeros(experts), np.zeros(experts), np.zeros(1))

    @inline
    def predict(self, now: Round) -> None:
        average(now, weigh(self, now.advice, scratch(now)))

    @inline
    def update(self, now: Round, outcome: float) -> None:
        r, largest = regrets(now, outcome, self.gradient), self.largest_square[0]
        for n in range(len(r)):
            self.regrets[n] += r[n]
            self.squares[n] += r[n] * r[n]
            largest = max(largest, r[n] * r[n])
        self.largest_square[0] = largest

    def weights(self) -> Array:
        return weights_by(weigh, self, len(self.regrets))


@inline
def weigh(state: State, advice: Array, weights: Array) -> Array:
    largest = state.largest_square[0] or 1.0  # regrets can be so small that their squares are 0
    for n in range(len(weights)):
        weights[n] = max(state.regrets[n], 0.0) / (largest + state.squares[n])
    return weights
