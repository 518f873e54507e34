"""Online ridge regression on the advice."""

import math
from typing import NamedTuple

import numpy as np
from pydantic import Field

from gamesim import Array, Game, Guarantee, InputError, Learner, Needs, Setup, finite_part
from gamesim.compiled import PerExpert, Round, awake, inline, scratch
from gamesim_plugins.forecasters.bounds.least_squares import LeastSquaresBound
from gamesim_plugins.forecasters.shared import WithPrior
from gamesim_plugins.forecasters.tuning import tuned

RELATIVE_PENALTIES = (1e-8, 1e-6, 1e-4, 1e-3, 1e-2, 1e-1, 1.0, 100.0)
MOST_EXPERTS = 2000
"""Its memory and its time for a round both grow with the square of the number of experts."""
LARGEST_OFFSET = 100
"""The first advice counts as within this factor of its errors, or every λ of the grid would be too large or small."""


class Ridge(WithPrior):
    """Predicts w·x, with w = (λI + Σ x xᵀ)⁻¹(λ q + Σ y x) over past rounds. The weights may be negative.

    It plays square loss, and clips to the game's interval. A sleeper's advice is taken to be the mean of the others'.
    Guarantee, for packs of 1: Loss ≤ min_w (L_w + λ‖w − q‖²) + E² ln det(I + Σ x xᵀ/λ), where E is its largest error.
    Self-tuned, it has that for its least λ, plus the bound of `mlpol` against the grid.
    """

    type = "ridge"
    reference = "Azoury and Warmuth (2001), Relative loss bounds for on-line density estimation"
    needs = Needs.EXPERTS | Needs.MIXTURES | Needs.NUMBERS

    penalty: float | None = Field(default=None, gt=0, alias="lambda")
    """How strongly the weights are held to the prior. The default is to aggregate over a grid, relative to the data."""

    any_loss: bool = False
    """Play games other than square loss too. It still fits by least squares, and so aims at the mean."""

    def start(self, setup: Setup) -> Learner:
        experts, prior = len(setup.experts), setup.prior(self.prior)
        if experts > MOST_EXPERTS:
            raise InputError(
                f"{self.label!r} takes up to {MOST_EXPERTS} experts, and there are {experts}. Try 'mlpol'."
            )
        if not (self.any_loss or _is_square_loss(setup.game)):
            cause = f"{self.label!r} fits by least squares, which does not minimise the loss of {setup.game.type!r}."
            raise InputError(f"{cause} Choose the game 'square', or a forecaster such as 'mlpol'.")
        factor = np.zeros((experts, experts + 1))
        penalties = [self.penalty] if self.penalty else RELATIVE_PENALTIES
        return tuned([State(penalty, not self.penalty, prior, prior, factor) for penalty in penalties], setup)

    def guarantees(self, setup: Setup) -> list[Guarantee]:
        game, outcomes = setup.game, setup.game.extreme_outcomes()
        # Clipping brings a prediction nearer only to an outcome that could itself be predicted.
        if not (game.prediction_space.low <= min(outcomes) and max(outcomes) <= game.prediction_space.high):
            return []
        bound = LeastSquaresBound(
            statement="Loss ≤ min_w (L_w + λ‖w − q‖²) + E² ln det(I + Σ x xᵀ/λ)"
            + ("" if self.penalty else " + the bound of mlpol against the grid"),
            reference=self.reference,
            prior=setup.prior(self.prior),
            penalty=self.penalty or min(RELATIVE_PENALTIES),
            members=1 if self.penalty else len(RELATIVE_PENALTIES),
            largest_offset=LARGEST_OFFSET,
        )
        return [bound] if _is_square_loss(game) else []


def _is_square_loss(game: Game) -> bool:
    """Up to a factor, and as far as a few points show, so that a plugin's own square loss counts."""
    window = finite_part(game.outcome_space)
    predictions, outcomes = (
        window.from_probability(np.array([[0.1], [0.45], [0.8]])),
        np.array([window.low, window.high]),
    )
    ratios = game.loss(predictions, outcomes) / (predictions - outcomes) ** 2
    return bool(np.allclose(ratios / ratios.max(), 1))


class State(NamedTuple):
    penalty: float
    relative: bool
    """Whether λ is multiplied by the mean square of the first advice, which makes it free of the data's scale."""
    prior: PerExpert
    weights: PerExpert
    factor: Array
    """[R | z], with R triangular, RᵀR = λI + Σ x xᵀ and R (w − q) = z. An inverse would lose twice the digits."""

    @inline
    def predict(self, now: Round) -> None:
        now.prediction[0] = min(max(dot(self.weights, filled_in(now)), now.low), now.high)

    @inline
    def update(self, now: Round, outcome: float) -> None:
        x, factor, last = filled_in(now), self.factor, len(self.prior)
        residual = outcome - dot(self.prior, x)
        if factor[0, 0] == 0:
            size, error = dot(x, x) / last, 0.0
            for n in range(last):
                error += (x[n] - outcome) ** 2 / last
            if size == 0:
                return
            size = min(max(size, error / LARGEST_OFFSET**2), LARGEST_OFFSET**2 * error or size)
            for n in range(last):
                factor[n, n] = math.sqrt(self.penalty * (size if self.relative else 1.0))
        for i in range(last):  # Givens rotations take the new row into the factor
            length = math.sqrt(factor[i, i] ** 2 + x[i] ** 2)
            cosine, sine, row, rest = factor[i, i] / length, x[i] / length, factor[i, i:], x[i:]
            for j in range(len(rest)):
                row[j], rest[j] = cosine * row[j] + sine * rest[j], cosine * rest[j] - sine * row[j]
            row[-1], residual = cosine * row[-1] + sine * residual, cosine * residual - sine * row[-1]
        for i in range(last - 1, -1, -1):  # back substitution, with w − q kept in x
            x[i] = (factor[i, last] - dot(x[i + 1 :], factor[i, i + 1 :])) / factor[i, i]
            self.weights[i] = self.prior[i] + x[i]


@inline
def filled_in(now: Round) -> Array:
    x, total = scratch(now), 0.0
    for n in range(len(x)):
        total += now.advice[n] if awake(now.advice, n) else 0.0
    for n in range(len(x)):
        x[n] = now.advice[n] if awake(now.advice, n) else total / (len(x) - now.sleepers)
    return x


@inline
def dot(left: Array, right: Array) -> float:
    total = 0.0
    for n in range(len(left)):
        total += left[n] * right[n]
    return total
