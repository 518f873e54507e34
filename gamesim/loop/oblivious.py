"""An oblivious Reality's rounds, cut into chunks of whole packs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from gamesim.arrays import Array, IntArray, frozen
from gamesim.contracts.rounds import Rounds, Stretch
from gamesim.contracts.source import Stream
from gamesim.errors import PluginError, blaming
from gamesim.loop.delay import Delay, shuffled_lags
from gamesim.loop.player import Player
from gamesim.loop.schedule import Schedule, usual_chunk
from gamesim.loop.validator import Validator

Chunks: TypeAlias = Iterator[tuple[Stretch, IntArray | None, IntArray | None]]
"""Whole packs, with any lags and, where packs are shuffled, the rows of the data that the rounds come from."""


@dataclass(frozen=True)
class ObliviousGame:
    """Gives the same checked rounds to every forecaster."""

    stream: Stream
    title: str
    """How errors name the stream."""
    validator: Validator
    """For when the rounds are read with no forecaster in play."""
    schedule: Schedule
    delay: Delay | ArrayLike | None
    lags: IntArray | None
    shuffle_seed: tuple[int, ...] | None
    """With this, the rounds of each pack come in a random order."""
    start_experts: Callable[[], list[Player]]
    """Starts the forecasters that serve as experts."""

    def chunks(self, rounds: int, validator: Validator) -> Chunks:
        """About this many rounds at a time."""
        own = self._own_chunks(rounds, validator)
        return own if self._experts_advice is None else _with_advice(own, self._experts_advice)

    @cached_property
    def whole(self) -> tuple[Stretch, IntArray | None]:
        """All the rounds, and their rows if they are shuffled: one copy for all the transcripts."""
        stretches, _, rows = zip(*self.chunks(self.stream.rounds, self.validator), strict=True)
        return joined(stretches), np.concatenate(rows) if self.shuffle_seed else None

    @cached_property
    def _experts_advice(self) -> Array | None:
        """Nothing that a forecaster does can change what its experts say, so they play once for all of them."""
        columns = []
        for expert in self.start_experts():
            chunks = self._own_chunks(expert.learner.chunk or usual_chunk(expert.setup), self.validator)
            columns.append(np.concatenate([expert.play(stretch, lags)[0] for stretch, lags, _ in chunks]))
        return np.stack(columns, axis=1) if columns else None

    def _own_chunks(self, size: int, validator: Validator) -> Chunks:
        shuffler = np.random.default_rng(self.shuffle_seed) if self.shuffle_seed else None
        reader, start = _Reader(self.stream, self.title), 0
        for sizes in self.schedule.chunks(size):
            rounds = reader.take(int(sizes.sum()), start)
            advice = validator.advice(rounds.advice, start)
            moves = validator.outcomes(rounds.outcomes, start), advice, validator.objects(rounds.objects, start)
            lags, rows = None if self.lags is None else self.lags[start : start + len(rounds)], None
            if shuffler:
                within = np.argsort(np.repeat(np.arange(len(sizes)), sizes) + shuffler.random(len(rounds)))
                moves, rows = (moves[0][within], advice.take(within, axis=0), moves[2][within]), start + within
                lags = None if self.lags is None else shuffled_lags(self.delay, self.lags, rows, start)
            yield Stretch(frozen(moves[0]), frozen(moves[1]), frozen(moves[2]), sizes), lags, rows
            start += len(rounds)


def _with_advice(chunks: Chunks, more: Array) -> Chunks:
    for stretch, lags, rows in chunks:
        advice, more = np.concatenate([stretch.advice, more[: len(stretch)]], axis=1), more[len(stretch) :]
        yield replace(stretch, advice=frozen(advice)), lags, rows


def joined(stretches: Sequence[Stretch]) -> Stretch:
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
