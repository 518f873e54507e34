"""What the adversaries share: they choose the outcomes, and a stream supplies the rest of each round."""

from abc import abstractmethod
from typing import Annotated

import numpy as np
from pydantic import Field

from gamesim import Adversary, Game, Pack, Rounds, Stream, finite_part
from gamesim_plugins.sources.oblivious.logistic import Logistic
from gamesim_plugins.sources.oblivious.synthetic import Synthetic
from gamesim_plugins.sources.oblivious.truth import prediction_scale

Attributes = Annotated[int, Field(ge=0, le=100_000)]


class StreamAdversary(Adversary):
    """Announces the advice and objects of a stream."""

    def __init__(self, stream: Stream) -> None:
        self.rounds, self.experts, self.attributes = stream.rounds, stream.experts, stream.attributes
        self.nominal, self.classes = stream.nominal, stream.classes
        self.blocks = stream.blocks()
        self.block = next(self.blocks)
        self.announced, self.in_block = 0, len(self.block)

    def announce(self, size: int) -> Pack:
        start = self.announced
        if start + size > self.in_block:
            self._refill(size)
            start = 0
        self.announced = end = start + size
        return Pack(self.block.advice[start:end], self.block.objects[start:end])

    def _refill(self, size: int) -> None:
        parts = [self.block[self.announced :]]
        self.in_block = len(parts[0])
        while self.in_block < size:
            parts.append(next(self.blocks))
            self.in_block += len(parts[-1])
        self.block = Rounds.join(parts)


class TwoOutcomeAdversary(StreamAdversary):
    """An adversary whose outcomes are the game's lowest and highest."""

    def __init__(self, stream: Stream, game: Game) -> None:
        super().__init__(stream)
        window = finite_part(game.outcome_space)
        self.ends = np.array([window.low, window.high])
        # A game of single rounds spends most of its time making small arrays, so these two are made once.
        self.lowest, self.highest = self.ends[:1], self.ends[1:]
        scale = prediction_scale(game)
        self.floor, self.width = scale.low, scale.high - scale.low


class Adaptive(Synthetic):
    """An adversary that leaves the advice and the objects to chance."""

    attributes: Attributes = 0
    """How many attributes each object has. They are −1, 0 or 1 at random, and say nothing of the outcome."""

    @abstractmethod
    def adversary_on(self, stream: Stream, game: Game) -> Adversary:
        """A fresh adversary that announces this stream's advice and objects."""

    def open(self, game: Game, rng: np.random.Generator) -> Adversary:
        noise = Logistic(rounds=self.rounds, experts=self.experts, attributes=self.attributes, strength=0, values=3)
        return self.adversary_on(noise.open(game, rng), game)
