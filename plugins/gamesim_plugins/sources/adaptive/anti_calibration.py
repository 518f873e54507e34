"""The adversary that attacks calibration."""

import numpy as np
from pydantic import Field

from gamesim import Adversary, Array, Game, Pack, Stream
from gamesim_plugins.sources.adaptive.base import Adaptive, TwoOutcomeAdversary


class AntiCalibration(Adaptive):
    """Plays whichever of the lowest and the highest outcome makes the forecasts of the highest worse calibrated.

    Each residual y − p is shared between the two knots around p, and the outcome maximises the sum of the squares of
    the knots' totals. Sharp bins would be no test: `contrarian` defeats every deterministic forecaster on those.
    """

    type = "anti-calibration"
    attacks = ({}, {"knots": 2})

    knots: int = Field(11, ge=2, le=100_000)
    """How many evenly spaced knots cover [0, 1]."""

    def adversary_on(self, stream: Stream, game: Game) -> Adversary:
        return Miscalibrator(stream, game, self.knots)


class Miscalibrator(TwoOutcomeAdversary):
    def __init__(self, stream: Stream, game: Game, knots: int) -> None:
        super().__init__(stream, game)
        self.gaps = knots - 1
        self.totals = [0.0] * (knots + 1)  # the spare one takes the share of 0 that p = 1 passes to its right

    def respond(self, pack: Pack, predictions: Array) -> Array:
        if len(predictions) == 1:
            return self.highest if self._rises(predictions.item(-1)) else self.lowest
        last = predictions.reshape(len(predictions), -1)[:, -1]
        return self.ends[[self._rises(prediction) for prediction in last.tolist()]]

    def _rises(self, prediction: float) -> int:
        forecast = (prediction - self.floor) / self.width
        if not 0 <= forecast <= 1:  # an unbounded game
            forecast = float(np.clip(forecast, 0, 1))
        knot = int(forecast * self.gaps)
        right = forecast * self.gaps - knot
        left, totals = 1 - right, self.totals
        advantage = 2 * (left * totals[knot] + right * totals[knot + 1]) + (1 - 2 * forecast) * (left**2 + right**2)
        outcome = 1 if advantage > 0 else 0
        totals[knot] += left * (outcome - forecast)
        totals[knot + 1] += right * (outcome - forecast)
        return outcome
