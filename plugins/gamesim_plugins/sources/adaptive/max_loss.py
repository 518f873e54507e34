"""The adversary that makes each round as costly as it can."""

import numpy as np
from pydantic import Field

from gamesim import Adversary, Array, Classes, Game, Interval, Pack, Stream, finite_part
from gamesim_plugins.sources.adaptive.base import Adaptive, StreamAdversary
from gamesim_plugins.sources.adaptive.contrarian import FarEnd, LeastLikely


class MaxLoss(Adaptive):
    """Plays the outcome at which the forecaster's prediction loses most, and the lowest such outcome in a tie."""

    type = "max-loss"
    attacks = ({}, {"experts": {"noise": 50}}, {"experts": {"noise": 0.5, "bias": 2}})

    points: int = Field(2, ge=2, le=10_000)
    """How many evenly spaced outcomes of an interval it compares. The ends do for a loss convex in the outcome."""

    def adversary_on(self, stream: Stream, game: Game) -> Adversary:
        space = game.outcome_space
        if isinstance(space, Classes):
            outcomes = np.arange(float(space.count))
        else:
            outcomes = finite_part(space).from_probability(np.linspace(0, 1, self.points))
        if _least_likely_costs_most(game, outcomes):
            return LeastLikely(stream)
        turning_point = _turning_point(game, outcomes) if len(outcomes) == 2 else None
        return Costliest(stream, game, outcomes) if turning_point is None else FarEnd(stream, game, turning_point)


class Costliest(StreamAdversary):
    def __init__(self, stream: Stream, game: Game, outcomes: Array) -> None:
        super().__init__(stream)
        self.game, self.outcomes = game, outcomes

    def respond(self, pack: Pack, predictions: Array) -> Array:
        outcomes: Array = self.outcomes[self.game.loss(predictions[:, None], self.outcomes).argmax(1)]
        return outcomes


def _least_likely_costs_most(game: Game, outcomes: Array) -> bool:
    """Whether that is so for a thousand probability vectors, as it is under `brier` and `log`. It saves the losses."""
    if not (game.prediction_space.shape and isinstance(game.outcome_space, Classes) and len(outcomes) <= 50):
        return False
    points = np.random.default_rng(0).dirichlet(np.ones(len(outcomes)), 1000)
    return np.array_equal(game.loss(points[:, None], outcomes).argmax(1), points.argmin(1))


def _turning_point(game: Game, ends: Array) -> float | None:
    """The prediction below which the highest outcome costs more, if a fine grid shows just one. It saves the losses."""
    space = game.prediction_space
    if not isinstance(space, Interval) or not space.bounded:
        return None
    low, high = space.low, space.high
    for _ in range(7):  # each pass narrows the bracket 1024 times
        grid = np.linspace(low, high, 1025)
        losses = game.loss(grid[:, None], ends)
        below = losses[:, 1] > losses[:, 0]
        turn = int(below.sum())
        if not 0 < turn < len(grid) or not below[:turn].all():
            return None if (low, high) == (space.low, space.high) else float(low + high) / 2
        low, high = grid[turn - 1], grid[turn]
    return float(high)
