"""Weighted experts, their generalised prediction, and how far a prediction is from meeting it."""

from dataclasses import dataclass
from typing import ClassVar, Protocol

import numpy as np
from numpy.typing import NDArray

from gamesim.arrays import Array, IntArray
from gamesim.contracts.spaces import Classes, OutcomeSpace, PredictionSpace

Rows = IntArray | NDArray[np.bool_] | slice

GRID = np.linspace(0.0, 1.0, 17)


class LossGame(Protocol):
    """The part of a `Game` that the solver reads."""

    type: ClassVar[str]
    convex: ClassVar[bool]

    @property
    def outcome_space(self) -> OutcomeSpace: ...
    @property
    def prediction_space(self) -> PredictionSpace: ...
    def loss(self, predictions: Array, outcomes: Array) -> Array: ...
    def extreme_outcomes(self) -> Array: ...


def outcome_grid(game: LossGame) -> Array:
    """Every class, or evenly spaced outcomes from one end of the interval to the other."""
    space = game.outcome_space
    return game.extreme_outcomes() if isinstance(space, Classes) else space.from_probability(GRID)


def mix(log_weights: Array, losses: Array, eta: float) -> Array:
    """−(1/η) ln Σ p exp(−η λ) over the first axis, for normalised weights.

    A ratio λ/g needs g to full relative precision however small it is, which log-sum-exp alone does not give.
    """
    exponents = losses * -eta
    shortfall = np.einsum("n...,n...->...", np.exp(log_weights), np.expm1(exponents))
    mixed: Array = np.log1p(shortfall)
    if (large := ~(shortfall > -0.75)).any():
        terms = (exponents + log_weights)[:, large]
        top = np.maximum(terms.max(axis=0), -1e300)
        mixed[large] = top + np.log(np.exp(terms - top).sum(axis=0))
    return mixed / -eta


@dataclass(frozen=True)
class Mixtures:
    """Weighted experts for each of some rounds. Arrays are (experts, rounds), and hold no NaN."""

    game: LossGame
    log_weights: Array
    advice: Array
    eta: float
    constant: float | None
    """The C of λ ≤ C g, or None to make it as small as each round allows."""

    @staticmethod
    def of(game: LossGame, log_weights: Array, advice: Array, eta: float, constant: float | None) -> "Mixtures":
        """From the arguments of `Game.substitute`. An expert without weight repeats the heaviest one's advice."""
        asleep = np.isnan(advice if advice.ndim == 2 else advice[..., 0])
        weights = np.where(asleep, -np.inf, log_weights)
        weights -= weights.max(axis=1, keepdims=True)
        weights -= np.log(np.exp(weights).sum(axis=1, keepdims=True))
        if (idle := weights == -np.inf).any():
            heaviest = advice[np.arange(len(advice)), weights.argmax(axis=1), None]
            advice = np.where(idle if advice.ndim == 2 else idle[..., None], heaviest, advice)
        return Mixtures(game, weights.T.copy(), advice.swapaxes(0, 1).copy(), eta, constant)

    def __getitem__(self, rows: Rows) -> "Mixtures":
        return Mixtures(self.game, self.log_weights[:, rows], self.advice[:, rows], self.eta, self.constant)

    def mean(self) -> Array:
        mean: Array = np.einsum("nr,nr...->r...", np.exp(self.log_weights), self.advice)
        return mean

    def limits(self, outcomes: Array) -> "LossLimits":
        """What a prediction must achieve at `outcomes`, which is (rounds, outcomes)."""
        losses = self.game.loss(self.advice[:, :, None], outcomes[None])
        generalised = mix(self.log_weights[:, :, None], losses, self.eta)
        if self.constant is None:
            return LossLimits(self.game, outcomes, np.maximum(generalised, 1e-290), relative=True)
        return LossLimits(self.game, outcomes, self.constant * generalised, relative=False)


@dataclass(frozen=True)
class LossLimits:
    """The loss that is allowed in each round at each of its outcomes. Arrays are (rounds, outcomes)."""

    game: LossGame
    outcomes: Array
    allowed: Array
    relative: bool

    def __getitem__(self, rows: Rows) -> "LossLimits":
        return LossLimits(self.game, self.outcomes[rows], self.allowed[rows], self.relative)

    def excess(self, predictions: Array) -> Array:
        """How far each loss is above what is allowed: (tries, rounds, outcomes) for (tries, rounds) predictions."""
        losses = self.game.loss(predictions[:, :, None], self.outcomes[None])
        excess = losses / self.allowed - 1 if self.relative else losses - self.allowed
        # NaN comes from an infinite loss where an infinite loss is allowed.
        return np.fmax(excess, -np.inf, out=excess)

    def worst(self, predictions: Array) -> Array:
        """The largest excess of each round's one prediction."""
        worst: Array = self.excess(predictions[None])[0].max(axis=1)
        return worst

    def rounding(self) -> Array:
        """For each round, an excess that rounding alone explains."""
        if self.relative:
            return np.full(len(self.allowed), 1e-14)
        largest: Array = self.allowed.max(axis=1, where=self.allowed < np.inf, initial=0.0)
        return 1e-15 * largest
