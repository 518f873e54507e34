"""The adversary that chooses advice, pack sizes and outcomes to maximise regret."""

import functools

import numpy as np
from pydantic import Field

from gamesim import Adversary, Array, Game, Pack, Source, finite_part, numbered
from gamesim_plugins.sources.adaptive.base import Attributes
from gamesim_plugins.sources.oblivious.synthetic import RoundCount
from gamesim_plugins.sources.oblivious.truth import class_names, predictions_at

HUGE = 1e100
"""Stands for an infinite loss of an expert, so that differences of losses stay numbers."""


class MaxRegret(Source):
    """Drives up the regret against the best expert, by its choice of advice, pack sizes and outcomes.

    The last expert leans to the highest outcome and the others to the lowest. Outcomes favour whichever side leads,
    so the forecaster pays for its doubt, unless taking the lead back costs it more than it saves: then they swing to
    and fro. Single rounds come first, to win the forecaster over, and then packs as large as the scheduler offers.
    """

    type = "max-regret"
    random = False
    attacks = ({}, {"gap": 1, "bait": 0}, {"gap": 1}, {"gap": 0.6, "bait": 0.25}, {"gap": 0.05, "bait": 0})

    rounds: RoundCount = 1000
    """How many rounds to play."""
    experts: int = Field(2, ge=2, le=100_000)
    """How many experts advise."""
    attributes: Attributes = 0
    """How many attributes each object has. All of them are 1."""
    gap: float = Field(0.2, gt=0, le=1)
    """How far apart the two sides are, as a share of the interval. Bounds for mixable games are tight at small gaps."""
    bait: float = Field(0.5, ge=0)
    """How many single rounds come first, as a share of the pack that is offered."""

    def open(self, game: Game, rng: np.random.Generator) -> Adversary:
        return TwoSides(self, game)


class TwoSides(Adversary):
    """Side 0 of the experts is right when the outcome is the lowest, and side 1 when it is the highest."""

    def __init__(self, source: MaxRegret, game: Game) -> None:
        self.rounds, self.classes = source.rounds, class_names(game)
        self.experts, self.attributes = numbered("expert", source.experts), numbered("attribute", source.attributes)
        self.game, self.bait = game, source.bait
        window = finite_part(game.outcome_space)
        self.ends = np.array([window.low, window.high])
        sides = predictions_at(game, 0.5 + np.array([-0.5, 0.5]) * source.gap)
        self.advice = sides[[0] * (source.experts - 1) + [1]]
        losses = np.minimum(game.loss(sides[:, None], self.ends), HUGE)
        self.right, self.wrong = losses.diagonal().tolist(), losses[::-1].diagonal().tolist()
        """For each outcome, the loss of the side that it favours and of the other."""
        self.played = 0
        self.leader, self.lead = 1, 0.0
        self.price = 0.0
        """The regret for each unit of lead, when the lead last grew."""
        # Packs repeat, and so do predictions once the game has settled.
        self.moves = functools.lru_cache(64)(self._moves)
        self.costs = functools.lru_cache(64)(self._costs)

    def announce(self, size: int) -> Pack:
        return self.moves(1 if self.played < self.bait * size else size)[0]

    def respond(self, pack: Pack, predictions: Array) -> Array:
        size, costs = len(predictions), self.costs(predictions.tobytes())
        leader, other, lead = self.leader, 1 - self.leader, self.lead
        gained, lost = size * (self.wrong[leader] - self.right[leader]), size * (self.wrong[other] - self.right[other])
        pressing = costs[leader] - size * self.right[leader]
        swinging = costs[other] - size * self.wrong[other] + (lost - lead if lost > lead else 0.0)
        lead_after_swing = abs(lead - lost)
        # A swing that shortens the lead is worth its own regret, plus what winning that lead again will bring.
        to_beat = pressing if lead_after_swing >= lead else self.price * (lead_after_swing - lead)
        if swinging > to_beat + 1e-9 * costs[other] or costs[other] > HUGE:
            outcome, self.lead = other, lead_after_swing
            if lost > lead:
                self.leader, self.price = other, (costs[other] - size * self.right[other]) / lost
        else:
            outcome, self.lead = leader, lead + gained
            self.price = pressing / gained if gained > 0 else 0.0
        self.played += size
        return self.moves(size)[1][outcome]

    def _moves(self, size: int) -> tuple[Pack, list[Array]]:
        """A pack of this size, and its outcomes if they favour each side."""
        pack = Pack(np.repeat(self.advice[None], size, axis=0), np.ones((size, len(self.attributes))))
        return pack, [np.full(size, end) for end in self.ends]

    def _costs(self, predictions: bytes) -> list[float]:
        """The forecaster's loss over the pack, for each outcome."""
        points = np.frombuffer(predictions).reshape(-1, 1, *self.advice.shape[1:])
        losses = self.game.loss(points, self.ends)
        costs: list[float] = (losses[0] if len(losses) == 1 else losses.sum(axis=0)).tolist()
        return costs
