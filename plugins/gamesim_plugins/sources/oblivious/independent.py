"""Outcomes that are drawn independently from one distribution."""

from typing import Annotated, Self

import numpy as np
from pydantic import AfterValidator, Field, model_validator

from gamesim import Array, Classes, Game, InputError, Simplex, finite_part
from gamesim_plugins.sources.oblivious.experts import Probability
from gamesim_plugins.sources.oblivious.synthetic import Draw, Oblivious, Process, with_classes
from gamesim_plugins.sources.oblivious.truth import between_ends, class_count, draw_outcomes


def _sums_to_one(probabilities: tuple[float, ...]) -> tuple[float, ...]:
    if not Simplex(len(probabilities)).contains(np.array(probabilities)):
        raise ValueError(f"probabilities must sum to 1, but these sum to {sum(probabilities):.8g}.")
    return probabilities


Distribution = Annotated[tuple[Probability, ...], Field(min_length=2), AfterValidator(_sums_to_one)]


def _repeating(truth: Array, game: Game, spread: float, rng: np.random.Generator) -> Process:
    def draw(rounds: int) -> Draw:
        truths = np.broadcast_to(truth, (rounds, len(truth)))
        return Draw(truths, draw_outcomes(game, truths, spread, rng))

    return draw


class Bernoulli(Oblivious):
    """Tosses of a coin: the game's highest outcome with probability `p`, and otherwise its lowest."""

    type = "bernoulli"

    p: Probability = 0.5
    """The probability of the highest outcome."""

    def process(self, game: Game, rng: np.random.Generator) -> Process:
        return _repeating(between_ends(np.array(self.p), class_count(game)), game, 1, rng)


class Independent(Oblivious):
    """Independent draws: classes with given probabilities, or real numbers from a beta distribution.

    By default every class, or every point of the game's interval, is equally likely.
    """

    type = "iid"

    probabilities: Distribution | None = None
    """The probability of each class, in a game with classes."""
    mean: float | None = None
    """The mean, in a game with real outcomes."""
    spread: Probability = 1 / 3
    """The variance of real outcomes, as a share of the most that their mean allows. 1 gives the two ends only."""

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if self.probabilities and self.mean is not None:
            raise ValueError("give `probabilities` for classes or `mean` for real outcomes, not both.")
        return self

    def fit(self, game: Game) -> Game:
        fitted = with_classes(game, len(self.probabilities), "probabilities") if self.probabilities else game
        self._truth(fitted)  # refuses parameters of the wrong kind before the game starts
        return fitted

    def process(self, game: Game, rng: np.random.Generator) -> Process:
        return _repeating(self._truth(game), game, self.spread, rng)

    def _truth(self, game: Game) -> Array:
        space = game.outcome_space
        if isinstance(space, Classes):
            if self.mean is not None:
                raise InputError("this game's outcomes are classes. Give their `probabilities`.", ("mean",))
            return np.array(self.probabilities or Simplex(space.count).centre)
        if self.probabilities:
            raise InputError("this game's outcomes are real numbers. Give their `mean`.", ("probabilities",))
        window = finite_part(space)
        mean = window.centre if self.mean is None else np.array(self.mean)
        if not window.contains(mean):
            raise InputError(f"must lie in {window}, where the outcomes are drawn.", ("mean",))
        return between_ends(window.to_probability(mean), 2)
