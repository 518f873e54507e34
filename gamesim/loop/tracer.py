"""Samples a game as it is played, for plots."""

from typing import Any

import numpy as np

from gamesim.arrays import Array
from gamesim.loop.player import Player
from gamesim.loop.scorer import Scorer
from gamesim.results import Trace

TRACE_SAMPLES = 400


class Tracer:
    def __init__(self, scorer: Scorer, player: Player, rounds: int) -> None:
        self._scorer, self._player, self._rounds = scorer, player, rounds
        self._samples: list[tuple[Any, ...]] = []
        self.spacing = -(-rounds // TRACE_SAMPLES)

    def sample(self) -> None:
        """Call after each chunk has been scored. It takes a sample when one is due."""
        scorer = self._scorer
        last = self._samples[-1][0] if self._samples else 0
        if scorer.rounds // self.spacing > last // self.spacing or scorer.rounds == self._rounds:
            weights = self._player.weights()
            self._samples.append((scorer.rounds, scorer.loss, scorer.regrets.copy(), weights, scorer.readings()))

    def trace(self) -> Trace:
        rounds, losses, regrets, weights, readings = zip(*self._samples, strict=True)
        sides: dict[str, Array] = {name: np.array([reading[name] for reading in readings]) for name in readings[0]}
        return Trace(
            np.array(rounds),
            np.array(losses),
            np.array(regrets),
            None if weights[0] is None else np.array(weights),
            {name: (both[:, 0], both[:, 1]) for name, both in sides.items()},
        )
