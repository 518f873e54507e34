"""The classical hard sequences for experts, one after another."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from pydantic import Field

from gamesim import Game, Rounds, Source, Stream, finite_part, numbered
from gamesim_plugins.sources.oblivious.synthetic import BLOCK_VALUES, RoundCount
from gamesim_plugins.sources.oblivious.truth import class_count, class_names, predictions_at


class Phases(Source):
    """Plays hard sequences in turn. Each expert leans to the lowest or the highest outcome, and one of those happens.

    In a `swing`, half of the experts oppose the others and the lead changes with every move; the last of three or more
    stays in the middle. In `coins`, every move is a fair toss. In a `run`, one expert is right and all the others are
    wrong: the last in the first run, and the one before it in the next.
    """

    type = "phases"
    examples = ({"rounds": 300, "experts": 3},)
    attacks = (
        {},
        {"gap": 0.2},
        {"phases": [["coins", 7], ["run", 1]]},
        {"phases": [["coins", 1]], "gap": 0.2},
        {"phases": [["run", 1], ["run", 2], ["run", 4]], "gap": 0.5},
    )

    rounds: RoundCount = 1000
    """How many rounds to play."""
    experts: int = Field(2, ge=0, le=100_000)
    """How many experts advise."""
    phases: tuple[tuple[Literal["swing", "coins", "run"], RoundCount], ...] = Field(
        (("swing", 7), ("run", 1)), min_length=1
    )
    """Each phase, and its length relative to the others."""
    gap: float = Field(1.0, gt=0, le=1)
    """How far apart the two sides are, as a share of the interval."""
    rounds_per_move: RoundCount = 1
    """How many rounds repeat each move. A pack, or a delay, of this length hides the move until it is over."""

    def open(self, game: Game, rng: np.random.Generator) -> Stream:
        return PhaseStream(self, game, int(rng.integers(1 << 63)))


class PhaseStream(Stream):
    def __init__(self, source: Phases, game: Game, seed: int) -> None:
        self.source, self.game, self.seed = source, game, seed
        self.rounds, self.experts, self.classes = source.rounds, numbered("expert", source.experts), class_names(game)

    def blocks(self) -> Iterator[Rounds]:
        source, ends, repeats = self.source, finite_part(self.game.outcome_space), self.source.rounds_per_move
        size = max(1, BLOCK_VALUES // ((source.experts + 1) * class_count(self.game)))
        start = 0
        for moves in self._moves(size):
            outcomes = np.where(moves[:, 0] > 0, ends.high, ends.low)
            advice = predictions_at(self.game, 0.5 + moves[:, 1:] * (source.gap / 2))
            count = min(len(moves) * repeats, self.rounds - start)
            for first in range(0, count, size):
                rows = np.arange(first, min(first + size, count)) // repeats
                yield Rounds.of(outcomes[rows], advice[rows])
            start += count

    def _moves(self, size: int) -> Iterator[np.ndarray]:
        """Up to `size` moves at a time. Each has the outcome and then the advice, from −1 (lowest) to 1 (highest)."""
        rng, experts = np.random.default_rng(self.seed), self.source.experts
        kinds, lengths = zip(*self.source.phases, strict=True)
        total = -(-self.rounds // self.source.rounds_per_move)
        counts = np.diff(np.round(np.cumsum([0, *lengths]) / sum(lengths) * total)).astype(int)
        for number, (kind, count) in enumerate(zip(kinds, counts, strict=True)):
            for first in range(0, count, size):
                steps = np.arange(first, min(first + size, count))
                moves = np.ones((len(steps), 1 + experts))
                if kind == "coins":
                    moves[rng.random(moves.shape) < 0.5] = -1
                elif kind == "run":
                    moves[:, 1:] = np.roll(np.where(np.arange(experts), -1, 1), -1 - kinds[:number].count("run"))
                else:
                    moves[steps % 2 == 1, 0], moves[:, 1::2] = -1, -1
                    moves[steps == 0, 1:] /= 2  # after half a step the sides are never level
                    moves[:, -1] *= experts < 3
                yield moves
