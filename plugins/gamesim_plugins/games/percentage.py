"""The percentage-error game."""

import math
import sys
from typing import Self

from pydantic import Field

from gamesim import Interval
from gamesim.compiled import GameCode, Numbers, Routines, Row, compiled
from gamesim_plugins.games.families import End, IntervalGame


class Percentage(IntervalGame):
    """Relative error |γ − ω|/ω, for outcomes above 0."""

    type = "percentage"

    low: End = 0.0
    """The lowest prediction. Outcomes are above 0 whatever this is."""
    high: End = Field(default=math.inf, gt=0)
    """The highest outcome and prediction."""

    @property
    def outcome_space(self) -> Interval:
        return Interval(max(self.low, sys.float_info.min), self.high)

    def with_default_bounds(self, low: float, high: float) -> Self:
        return self  # its defaults already admit every outcome

    def routines(self) -> Routines:
        return Routines(losses, slope)

    def spread(self, linearised: bool = False) -> float:
        return self.width / self.low if self.low > 0 else math.inf

    def metric(self, mean_loss: float) -> tuple[str, float]:
        return "MAPE", mean_loss


@compiled
def losses(game: GameCode, advice: Row, outcome: float, out: Row) -> None:
    for n in range(len(advice)):
        out[n] = abs(advice[n] - outcome) / outcome


@compiled
def slope(game: GameCode, prediction: Numbers, outcome: float, out: Numbers) -> None:
    out[0] = ((prediction[0] > outcome) - (prediction[0] < outcome)) / outcome
