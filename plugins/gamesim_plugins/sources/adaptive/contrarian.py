"""The adversary that contradicts every forecast."""

import numpy as np

from gamesim import Adversary, Array, Game, Pack, Stream
from gamesim_plugins.sources.adaptive.base import Adaptive, StreamAdversary, TwoOutcomeAdversary


class Contrarian(Adaptive):
    """The outcome is 1 exactly when the forecast is below ½.

    On another interval it is the far end from the prediction. Among classes it is the first of the least likely.
    """

    type = "contrarian"
    attacks = ({},)

    def adversary_on(self, stream: Stream, game: Game) -> Adversary:
        return LeastLikely(stream) if game.prediction_space.shape else FarEnd(stream, game)


class FarEnd(TwoOutcomeAdversary):
    """Plays the highest outcome when the prediction is below a turning point, and otherwise the lowest."""

    def __init__(self, stream: Stream, game: Game, turning_point: float | None = None) -> None:
        super().__init__(stream, game)
        self.turning_point = self.floor + self.width / 2 if turning_point is None else turning_point

    def respond(self, pack: Pack, predictions: Array) -> Array:
        if len(predictions) == 1:
            return self.highest if predictions.item() < self.turning_point else self.lowest
        return np.where(predictions < self.turning_point, self.highest, self.lowest)


class LeastLikely(StreamAdversary):
    def __init__(self, stream: Stream) -> None:
        super().__init__(stream)
        self.labels = np.arange(float(len(self.classes)))

    def respond(self, pack: Pack, predictions: Array) -> Array:
        outcomes: Array = self.labels[predictions.argmin(1)]
        return outcomes
