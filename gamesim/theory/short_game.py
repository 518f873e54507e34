"""A game with few enough moves for Reality that all of them can be listed."""

from functools import cached_property

import numpy as np
from pydantic import Field

from gamesim.arrays import Array
from gamesim.contracts.game import Game
from gamesim.contracts.plugin import Parameters
from gamesim.errors import InputError
from gamesim.theory.product import tuples

LOSS_RESOLUTION = 2.0**-40
"""Experts' losses count as equal within this share of the largest in one round, which is above their rounding error."""


class ShortGame(Parameters):
    """Each expert's advice takes `grid` evenly spaced values, and each outcome is one of the two ends."""

    game: Game
    rounds: int = Field(ge=1, le=10_000)
    experts: int = Field(ge=1, le=32)
    grid: int = Field(ge=2, le=10_000)
    pack: int = Field(ge=1)

    @property
    def moves(self) -> int:
        """How many ways Reality has to play one pack."""
        return int((2 * self.grid**self.experts) ** self.pack)

    @cached_property
    def advice(self) -> Array:
        """(choices, rounds of a pack, experts), with one more axis for probabilities."""
        shares = tuples([np.linspace(0, 1, self.grid)] * (self.pack * self.experts))
        return self.game.prediction_space.from_probability(shares.reshape(-1, self.pack, self.experts))

    @cached_property
    def outcomes(self) -> Array:
        """(choices, rounds of a pack)"""
        return tuples([self.game.extreme_outcomes()] * self.pack)

    def losses(self, predictions: Array) -> Array:
        """(choices of predictions, choices of outcomes): the loss of a whole pack."""
        summed: Array = self.game.loss(predictions[:, None], self.outcomes[None]).sum(axis=2)
        return summed

    @cached_property
    def expert_losses(self) -> Array:
        """(choices of advice, choices of outcomes, experts)"""
        return np.stack([self.losses(self.advice[:, :, n]) for n in range(self.experts)], axis=-1)

    @cached_property
    def unit(self) -> float:
        """The size of one pack's losses."""
        return float(np.abs(self.expert_losses[np.isfinite(self.expert_losses)]).max(initial=0.0)) or 1.0

    def after(self, gaps: Array) -> tuple[Array, Array]:
        """From how far each expert is behind the leader: the same after each move, and how much the least loss rose.

        A move that leaves no expert with a finite loss has an infinite rise.
        """
        totals = gaps[..., None, None, :] + self.expert_losses
        rise = totals.min(axis=-1, keepdims=True)
        return np.where(rise < np.inf, totals - rise, 0.0), rise[..., 0]

    def rounded(self, gaps: Array) -> Array:
        return np.rint(gaps / (LOSS_RESOLUTION * self.unit))


def require_small(size: int, limit: int, what: str) -> None:
    if size > limit:
        cause = f"this game is too large: it would take more than {limit:,} {what}"
        raise InputError(f"{cause}. Take fewer rounds or experts, a coarser grid or smaller packs.")
