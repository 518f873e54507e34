"""Online gradient descent on the simplex of weights."""

import math
from typing import NamedTuple

import numpy as np

from gamesim import Array, Guarantee, Learner, Needs, Setup
from gamesim.compiled import CompiledLearner, PerExpert, Round, average, finite, inline, regrets, slope
from gamesim_plugins.forecasters.bounds.observed import ObservedBound
from gamesim_plugins.forecasters.shared import WithPrior


class OGD(WithPrior):
    """Steps the weights by r/(B √t), and projects them on the simplex.

    Here r_n = λ′(ŷ, y)(ŷ − x_n), which is 0 for a sleeper, and B is the largest norm of r so far.
    Guarantee, in a convex game where at most K rounds wait for their outcomes at once: regret ≤ 2 K B √T.
    """

    type = "ogd"
    reference = "Zinkevich (2003), Online convex programming and generalized infinitesimal gradient ascent"
    needs = Needs.EXPERTS | Needs.MIXTURES

    opera: bool = False
    """Take B from the norms of λ′(ŷ, y) x, as opera does. The further the data is from 0, the slower it then learns."""

    def start(self, setup: Setup) -> Learner:
        return CompiledLearner(State(self.opera, np.zeros(1), np.zeros(1), setup.prior(self.prior)), setup)

    def guarantees(self, setup: Setup) -> list[Guarantee]:
        bound = ObservedBound(
            statement="regret ≤ R_n ≤ 2 K B √T",
            reference=self.reference,
            formula=lambda so_far: 2 * so_far.waiting * so_far.largest * np.sqrt(so_far.rounds),
            gradient=True,
            size="uncentred norm" if self.opera else "norm",
            allows_late=True,
        )
        return [bound] if setup.game.convex else []


class State(NamedTuple):
    opera: bool
    rounds: Array
    largest_norm: Array
    weights: PerExpert

    @inline
    def predict(self, now: Round) -> None:
        average(now, self.weights)

    @inline
    def update(self, now: Round, outcome: float) -> None:
        r, shift, squares = regrets(now, outcome, True), 0.0, 0.0
        if self.opera:  # λ′ x_n = λ′ ŷ − r_n, and the projection undoes any shift of all the weights
            slopes = slope(now, outcome)
            for k in range(len(slopes)):
                shift += finite(slopes[k] * now.prediction[k])
        for n in range(len(r)):
            squares += (r[n] - shift) ** 2
        self.rounds[0] += 1
        self.largest_norm[0] = max(self.largest_norm[0], math.sqrt(squares))
        if self.largest_norm[0] > 0:
            step = 1 / (self.largest_norm[0] * math.sqrt(self.rounds[0]))
            for n in range(len(r)):
                self.weights[n] += step * r[n]
            project(self.weights)


@inline
def project(weights: Array) -> None:
    """Onto the simplex, by Michelot's method: raise the cut until those above it sum to 1 after it is taken off."""
    cut = -math.inf
    while True:
        above, their_sum = 0, 0.0
        for n in range(len(weights)):
            above += weights[n] > cut
            their_sum += weights[n] if weights[n] > cut else 0.0
        higher = (their_sum - 1) / above
        if not higher > cut:
            break
        cut = higher
    for n in range(len(weights)):
        weights[n] = max(weights[n] - cut, 0.0)
