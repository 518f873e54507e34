"""Synthetic experts: each reports the truth about a round, with an error of its own."""

from typing import Annotated

import numpy as np
from pydantic import Field, model_validator

from gamesim import Array, Game, Parameters
from gamesim_plugins.sources.oblivious.truth import class_count, predictions_at, predictions_for

Probability = Annotated[float, Field(ge=0, le=1)]
LogOdds = Annotated[float, Field(ge=0, le=50)]


class SyntheticExperts(Parameters):
    """Experts who add an error to the true log-odds. That of the k-th best of N is k/N times the worst one's."""

    count: int = Field(ge=0, le=100_000)
    """How many there are. `experts: 5` is short for `experts: {count: 5}`."""
    noise: LogOdds = 1.0
    """The standard deviation of the worst expert's error."""
    bias: LogOdds = 0.0
    """The mean of the worst expert's error. Experts lean towards the classes, or the ends of the interval, in turn."""
    turns: int | None = Field(None, ge=1)
    """After every so many rounds the best expert becomes the worst, and the rest move up. By default none moves."""
    missing: Probability = 0.0
    """The probability that an expert gives no advice in a round."""

    @model_validator(mode="before")
    @classmethod
    def _count_alone(cls, spec: object) -> object:
        return {"count": spec} if isinstance(spec, int | np.integer) else spec


class AdviceGenerator:
    """The synthetic experts of one game."""

    def __init__(self, experts: SyntheticExperts, game: Game, rng: np.random.Generator) -> None:
        self.experts, self.game = experts, game
        self.errors, self.absences = rng.spawn(2)
        self.rounds = 0
        classes = class_count(game)
        self.leanings = experts.bias * (np.arange(experts.count)[:, None] % classes == np.arange(classes))

    def advise(self, truths: Array) -> Array:
        """Advice for the next rounds."""
        if not self.experts.count:
            return np.empty((len(truths), 0))
        scales = self._scales(len(truths))
        advice = self._two_classes(truths, scales) if truths.shape[1] == 2 else self._many_classes(truths, scales)
        if self.experts.missing:
            advice[self.absences.random(advice.shape[:2]) < self.experts.missing] = np.nan
        return advice

    def _scales(self, rounds: int) -> Array:
        count, turns = self.experts.count, self.experts.turns
        ranks = np.arange(count)
        if turns:
            ranks = (ranks - np.arange(self.rounds, self.rounds + rounds)[:, None] // turns) % count
        self.rounds += rounds
        return (ranks + 1) / count

    def _two_classes(self, truths: Array, scales: Array) -> Array:
        # One log-odds describes two classes, which makes this several times quicker than the general case.
        odds = self.errors.standard_normal((len(truths), self.experts.count))
        odds *= self.experts.noise
        odds += self.leanings[:, 1] - self.leanings[:, 0]
        odds *= scales
        np.exp(odds, out=odds)
        odds *= truths[:, 1:]
        odds /= odds + truths[:, :1]
        return predictions_at(self.game, odds)

    def _many_classes(self, truths: Array, scales: Array) -> Array:
        # Log-odds are the difference of two scores, so each score gets half of the variance.
        weights = self.errors.standard_normal((len(truths), *self.leanings.shape))
        weights *= self.experts.noise / np.sqrt(2)
        weights += self.leanings
        weights *= scales[..., None]
        np.exp(weights, out=weights)  # the limits on `noise` and `bias` keep this far from overflow
        weights *= truths[:, None]
        weights /= np.einsum("rnc->rn", weights)[..., None]
        return predictions_for(self.game, weights)
