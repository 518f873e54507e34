"""What the synthetic Realities share: a process makes rounds a block at a time, and experts advise on them."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from gamesim import Array, Classes, Game, InputError, Rounds, Source, Stream, numbered
from gamesim_plugins.sources.oblivious.experts import AdviceGenerator, SyntheticExperts
from gamesim_plugins.sources.oblivious.truth import class_count, class_names

BLOCK_VALUES = 1 << 17
"""About how many numbers a block holds: few enough to stay in the processor's cache."""

RoundCount = Annotated[int, Field(ge=1, le=10**12)]


class Draw(NamedTuple):
    truths: Array
    outcomes: Array
    objects: Array | None = None


Process = Callable[[int], Draw]
"""Makes the next so many rounds. It gives each kind of draw its own generator, so block sizes change nothing."""


class Synthetic(Source):
    """A Reality that invents its rounds."""

    examples = ({"rounds": 300}, {"rounds": 300, "experts": 3})

    rounds: RoundCount = 1000
    """How many rounds to play."""
    experts: SyntheticExperts = SyntheticExperts(count=0)
    """Synthetic experts: their number, or a mapping of `count`, `noise`, `bias`, `turns` and `missing`."""


class Oblivious(Synthetic):
    """A synthetic Reality that ignores the predictions."""

    @abstractmethod
    def process(self, game: Game, rng: np.random.Generator) -> Process:
        """A fresh process."""

    def fit(self, game: Game) -> Game:
        """The game with as many classes as these parameters have."""
        return game

    def attribute_count(self) -> int:
        return 0

    def open(self, game: Game, rng: np.random.Generator) -> "Generated":
        return Generated(self, self.fit(game), int(rng.integers(1 << 63)))


def with_classes(game: Game, count: int, key: str) -> Game:
    """The game for a parameter with an entry for each of `count` classes. An interval has room for any number."""
    if not isinstance(game.outcome_space, Classes):
        return game
    fitted = game.with_classes(count)
    if class_count(fitted) != count:
        raise InputError(f"has {count} entries. Give one for each of the {class_count(fitted)} outcomes.", (key,))
    return fitted


class Generated(Stream):
    """Rounds that are made when they are needed, and made again on every pass."""

    def __init__(self, source: Oblivious, game: Game, seed: int) -> None:
        self.source, self.game, self.seed = source, game, seed
        self.rounds = source.rounds
        self.experts = numbered("expert", source.experts.count)
        self.attributes = numbered("attribute", source.attribute_count())
        self.classes = class_names(game)

    def blocks(self) -> Iterator[Rounds]:
        for_process, for_experts = np.random.default_rng(self.seed).spawn(2)
        draw = self.source.process(self.game, for_process)
        experts = AdviceGenerator(self.source.experts, self.game, for_experts)
        width = (len(self.experts) + 1) * (class_count(self.game) - 1) + len(self.attributes)
        size = max(1, BLOCK_VALUES // width)
        for start in range(0, self.rounds, size):
            truths, outcomes, objects = draw(min(size, self.rounds - start))
            yield Rounds.of(outcomes, experts.advise(truths), objects)
