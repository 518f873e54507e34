"""Lets a compiled learner play a game that is written in NumPy."""

import itertools
import threading
from typing import Any

import numpy as np

from gamesim.arrays import Array
from gamesim.contracts.game import Game

IN_PLAY = threading.local()
"""Compiled code holds no Python objects, so the `formulas` of the learner that is running wait here."""


def call(name: str, arguments: tuple[Any, ...]) -> None:
    formulas = IN_PLAY.formulas
    getattr(formulas, name)(*arguments)
    IN_PLAY.formulas = formulas  # the game may have played games of its own


class NumpyFormulas:
    """A game's methods in the form of compiled formulas.

    One call of `Game.substitute` for many rounds is far quicker than a call for each. So with `postpones`, predictions
    are made only when a loss is asked of one, or on `catch_up`.
    """

    def __init__(self, game: Game, postpones: bool) -> None:
        self.game, self.postpones = game, postpones
        self.postponed: list[tuple[float, Array, Array, Array]] = []

    def losses(self, advice: Array, outcome: float, losses: Array) -> None:
        if len(advice) == 1:  # it may be the learner's own prediction
            self.catch_up()
        losses[:] = self.game.expert_losses(advice[None].copy(), np.array([outcome]))[0]

    def slope(self, prediction: Array, outcome: float, slopes: Array) -> None:
        self.catch_up()
        point = prediction.reshape(1, *self.game.prediction_space.shape).copy()
        slopes[:] = self.game.gradient(point, np.array([outcome])).ravel()

    def substitute(self, eta: float, log_weights: Array, advice: Array, work: Array, prediction: Array) -> None:
        self.postponed.append((eta, log_weights.copy(), advice.copy(), prediction))
        if not self.postpones:
            self.catch_up()

    def catch_up(self) -> None:
        postponed, self.postponed = self.postponed, []
        for eta, rounds in itertools.groupby(postponed, lambda call: call[0]):
            _, log_weights, advice, predictions = zip(*rounds, strict=True)
            made = self.game.substitute(np.array(log_weights), np.array(advice), eta)
            for prediction, value in zip(predictions, made, strict=True):
                prediction[:] = value
