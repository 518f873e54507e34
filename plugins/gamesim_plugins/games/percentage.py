"""The percentage-error game."""

import math
import sys
from typing import NamedTuple, Self

import numpy as np
from pydantic import Field

from gamesim import Array, Interval
from gamesim.compiled import inline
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

    def formulas(self) -> "Formulas":
        return Formulas()

    def spread(self, linearised: bool = False) -> float:
        return self.width / self.low if self.low > 0 else math.inf

    def metric(self, mean_loss: float) -> tuple[str, float]:
        return "MAPE", mean_loss


class Formulas(NamedTuple):
    @inline
    def losses(self, advice: Array, outcome: float, losses: Array) -> None:
        for n in range(len(advice)):
            losses[n] = abs(advice[n] - outcome) / outcome

    @inline
    def slope(self, prediction: Array, outcome: float, slopes: Array) -> None:
        slopes[0] = np.sign(prediction[0] - outcome) / outcome
