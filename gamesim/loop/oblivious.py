"""An oblivious Reality's rounds, cut into chunks of whole packs."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gamesim.arrays import Array, IntArray
from gamesim.contracts.rounds import Rounds, Stretch
from gamesim.contracts.source import Stream
from gamesim.errors import PluginError, blaming
from gamesim.loop.delay import Delay, shuffled_lags
from gamesim.loop.intake import frozen
from gamesim.loop.stage import Stage


class Chunk(NamedTuple):
    stretch: Stretch
    lags: IntArray | None
    clipped: int
    order: IntArray | None
    """Where packs are shuffled, the row of the data that each round comes from."""


class Feed:
    """Gives the same checked rounds to every forecaster. With a `shuffle_seed`, each pack's are in a random order."""

    def __init__(
        self,
        stream: Stream,
        stage: Stage,
        chunk: int,
        shuffle_seed: tuple[int, ...] | None,
        delay: Delay | ArrayLike | None,
    ) -> None:
        self._delay = delay
        self._stream, self._stage, self._chunk, self._shuffle_seed = stream, stage, chunk, shuffle_seed

    def chunks(self, rounds: int) -> Iterator[Chunk]:
        own = self._own_chunks(rounds)
        return own if self._panel_advice is None else _with_advice(own, self._panel_advice)

    @cached_property
    def whole(self) -> tuple[Stretch, IntArray | None]:
        """All the rounds, and their order if they are shuffled: one copy for all the transcripts."""
        chunks = list(self.chunks(self._stream.rounds))
        orders = [chunk.order for chunk in chunks if chunk.order is not None]
        return joined([chunk.stretch for chunk in chunks]), np.concatenate(orders) if orders else None

    @cached_property
    def _panel_advice(self) -> Array | None:
        """The panel plays once, for all the forecasters."""
        columns = [
            np.concatenate([expert.play(*own[:2])[0] for own in self._own_chunks(expert.learner.chunk or self._chunk)])
            for expert in self._stage.seat_panel()
        ]
        return np.stack(columns, axis=1) if columns else None

    def _own_chunks(self, size: int) -> Iterator[Chunk]:
        intake, lags = self._stage.intake, self._stage.lags
        shuffler = np.random.default_rng(self._shuffle_seed) if self._shuffle_seed else None
        reader, start = _Reader(self._stream, self._stage.title), 0
        for sizes in self._stage.schedule.chunks(size):
            rounds = reader.take(int(sizes.sum()), start)
            advice, clipped = intake.advice(rounds.advice, start)
            outcomes, objects = intake.outcomes(rounds.outcomes, start), intake.objects(rounds.objects, start)
            own_lags, order = None if lags is None else lags[start : start + len(rounds)], None
            if shuffler:
                within = np.argsort(np.repeat(np.arange(len(sizes)), sizes) + shuffler.random(len(rounds)))
                outcomes, advice, objects = (frozen(move.take(within, axis=0)) for move in (outcomes, advice, objects))
                order = start + within
                own_lags = None if lags is None else shuffled_lags(self._delay, lags, order, start)
            yield Chunk(Stretch(outcomes, advice, objects, sizes), own_lags, clipped, order)
            start += len(rounds)


def _with_advice(chunks: Iterator[Chunk], more: Array) -> Iterator[Chunk]:
    for chunk in chunks:
        stretch = chunk.stretch
        advice, more = np.concatenate([stretch.advice, more[: len(stretch)]], axis=1), more[len(stretch) :]
        yield chunk._replace(stretch=replace(stretch, advice=frozen(advice)))


def joined(stretches: list[Stretch]) -> Stretch:
    rounds = Rounds.join(stretches)
    return Stretch(rounds.outcomes, rounds.advice, rounds.objects, np.concatenate([part.sizes for part in stretches]))


class _Reader:
    def __init__(self, stream: Stream, title: str) -> None:
        self._stream, self._title = stream, title
        self._blocks: Iterator[Rounds] | None = None
        self._rest = Rounds.of(np.empty(0))

    def take(self, count: int, start: int) -> Rounds:
        parts: list[Rounds] = []
        while count:
            if not len(self._rest):
                self._rest = self._next_block(start + sum(map(len, parts)))
            parts.append(self._rest[:count])
            self._rest, count = self._rest[count:], count - len(parts[-1])
        return Rounds.join(parts)

    def _next_block(self, start: int) -> Rounds:
        with blaming(self._title, f"in round {start + 1}"):
            self._blocks = self._blocks or iter(self._stream.blocks())
            block = next(self._blocks, None)
        if block is None:
            raise PluginError(f"{self._title} promised {self._stream.rounds} rounds, but gave {start}.")
        if not (isinstance(block, Rounds) and block.outcomes.shape == (len(block.advice),) == (len(block.objects),)):
            raise PluginError(f"{self._title} must give `Rounds` whose arrays have one row for each round.")
        return block
