"""Outcomes that depend on the last outcome."""

from bisect import bisect_right
from itertools import accumulate
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from gamesim import Classes, Game, InputError, finite_part
from gamesim_plugins.sources.oblivious.experts import Probability
from gamesim_plugins.sources.oblivious.independent import Distribution
from gamesim_plugins.sources.oblivious.synthetic import Draw, Oblivious, Process, with_classes
from gamesim_plugins.sources.oblivious.truth import between_ends, class_count


class Markov(Oblivious):
    """A Markov chain. Its states are the game's classes, or evenly spaced points of its interval, ends included."""

    type = "markov"

    stay: Probability = 0.9
    """The probability that an outcome repeats the last, unless `transitions` are given. The others share the rest."""
    transitions: tuple[Distribution, ...] | None = Field(None, min_length=2)
    """Row i has the probability of each state after state i. The state before the first round is drawn uniformly."""

    @model_validator(mode="after")
    def _square(self) -> Self:
        if self.transitions and {len(row) for row in self.transitions} != {len(self.transitions)}:
            count = len(self.transitions)
            raise InputError(f"has {count} rows, so each row needs {count} probabilities.", ("transitions",))
        return self

    def fit(self, game: Game) -> Game:
        return with_classes(game, len(self.transitions), "transitions") if self.transitions else game

    def process(self, game: Game, rng: np.random.Generator) -> Process:
        count = len(self.transitions) if self.transitions else class_count(game)
        matrix = np.array(self.transitions or np.where(np.eye(count), self.stay, (1 - self.stay) / (count - 1)))
        if isinstance(game.outcome_space, Classes):
            truths, outcomes = matrix, np.arange(float(count))
        else:
            places = np.linspace(0, 1, count)
            truths = between_ends(np.minimum(matrix @ places, 1), 2)
            outcomes = finite_part(game.outcome_space).from_probability(places)
        thresholds = np.cumsum(matrix[:, :-1], axis=1).tolist()
        state = int(rng.integers(count))

        def step(last: int, chance: float) -> int:
            return bisect_right(thresholds[last], chance)

        def draw(rounds: int) -> Draw:
            nonlocal state
            states = accumulate(rng.random(rounds).tolist(), step, initial=state)
            path = np.fromiter(states, np.int64, rounds + 1)
            state = int(path[-1])
            return Draw(truths[path[:-1]], outcomes[path[1:]])

        return draw
