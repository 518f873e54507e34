"""An adversary who strikes now and then."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from gamesim import Adversary, Array, Game, InputError, Pack, Source, Stream, under
from gamesim_plugins.sources.adaptive.base import StreamAdversary
from gamesim_plugins.sources.oblivious.experts import Probability


class Mixture(Source):
    """Each pack goes to an adversary with probability `share`, and otherwise to an oblivious source.

    The source sets the number of rounds. The adversary's packs keep the source's advice and objects, unless it has
    its own. It sees only the packs that it plays.
    """

    type = "mixture"
    examples = ({"adversary": "contrarian", "source": {"type": "iid", "rounds": 300, "experts": 3}},)

    adversary: Source
    """Any adaptive source."""
    source: Source
    """Any oblivious source."""
    share: Probability = 0.5
    """The probability that the adversary plays a pack."""

    def open(self, game: Game, rng: np.random.Generator) -> Adversary:
        for_source, for_adversary, for_coins = rng.spawn(3)
        with under("source"):
            stream = self.source.open(game, for_source)
        if not isinstance(stream, Stream):
            raise InputError(f"{self.source.type} is adaptive. Name an oblivious source, such as iid.", ("source",))
        first = next(stream.blocks())
        if np.isnan(first.outcomes).any():
            place = stream.place(int(np.isnan(first.outcomes).argmax()))
            raise InputError(f"{place} has no outcome, and a mixture needs one for every round.", ("source",))
        if classes := stream.class_count:
            game = game.with_classes(classes)
        source = self.adversary
        if "rounds" in dict(source):
            source = source.parse({**dict(source), "rounds": stream.rounds})
        with under("adversary"):
            adversary = source.open(game, for_adversary)
        if not isinstance(adversary, Adversary):
            raise InputError(f"{source.type} is oblivious. Name an adversary, such as contrarian.", ("adversary",))
        for key in ("experts", "attributes"):
            own, shared = len(getattr(adversary, key)), len(getattr(stream, key))
            if own not in (0, shared):
                raise InputError(f"has {own} {key}, but the source has {shared}. Give both as many.", ("adversary",))
        return TakingTurns(stream, adversary, self.share, for_coins)


class TakingTurns(StreamAdversary):
    def __init__(self, stream: Stream, adversary: Adversary, share: float, rng: np.random.Generator) -> None:
        super().__init__(stream)
        self.stream, self.remarks, self.hashes = stream, stream.remarks, stream.hashes
        self.adversary, self.rounds_left = adversary, adversary.rounds
        self.share, self.rng = share, rng
        self.attacking, self.with_warm_up = False, stream.with_warm_up

    def fitted_on(self, arrived: NDArray[np.bool_]) -> Self:
        return type(self)(self.stream.fitted_on(arrived), self.adversary, self.share, self.rng)

    def announce(self, size: int) -> Pack:
        self.attacking = self.rng.random() < self.share and self.rounds_left > 0
        if not self.attacking:
            return super().announce(size)
        own = self.adversary.announce(min(size, self.rounds_left))
        self.rounds_left -= len(own)
        other = super().announce(len(own))
        return Pack(own.advice if own.advice.size else other.advice, own.objects if own.objects.size else other.objects)

    def respond(self, pack: Pack, predictions: Array) -> Array:
        if self.attacking:
            return self.adversary.respond(pack, predictions)
        return self.block.outcomes[self.announced - len(predictions) : self.announced]

    def column(self, name: str) -> NDArray[Any]:
        return self.stream.column(name)

    def dates(self, name: str, *, local: bool = False) -> NDArray[np.datetime64]:
        return self.stream.dates(name, local=local)

    def place(self, row: int) -> str:
        return self.stream.place(row)
