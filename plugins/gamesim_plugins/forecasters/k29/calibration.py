"""The guarantee of K29 and K29*: Skeptic, who bets S_n(p_n) on each outcome, never gains."""

from dataclasses import dataclass

import numpy as np

from gamesim import Auditor, Game, Guarantee, Kernel, Played, Setup


def resolution(game: Game) -> float:
    """How closely a probability can be read back from this game's predictions."""
    space = game.prediction_space
    return float(np.finfo(np.float64).eps) * max(abs(space.low), abs(space.high)) / (space.high - space.low)


@dataclass(frozen=True, kw_only=True)
class Calibration(Guarantee):
    """Σ r_i r_j K(z_i, z_j) ≤ Σ r_i² K(z_i, z_i), or ≤ Σ p_i (1 − p_i) K(z_i, z_i) if `star`."""

    name: str = "calibration"
    pack_limit: int | None = 1
    allows_sleepers: bool = True
    sigma: float
    kernel: Kernel
    star: bool

    def audit(self, setup: Setup) -> Auditor:
        return Skeptic(self, setup)


class Skeptic(Auditor):
    """Works out its own bets from the transcript. Each round adds 2 r_n S_n(p_n) more to the left side than the right.

    A kernel's scale is arbitrary, so both sides are in units of the first K(x_n, x_n) that is not 0.
    """

    saves_private = False

    def __init__(self, guarantee: Calibration, setup: Setup) -> None:
        from gamesim_plugins.forecasters.k29.learner import empty_sums
        from gamesim_plugins.forecasters.k29.series import TERMS, formula

        self.sums = empty_sums(formula(guarantee.sigma, star=guarantee.star), guarantee.kernel, setup)
        self.unit = 0.0
        self.gain = 0.0
        self.tolerance = 0.0
        self.mass = 0.0
        """Σ √K(x_i, x_i). Times √K(x_n, x_n), it is at least the sum of the sizes of the terms of S_n."""
        self._game, self._star = setup.game, guarantee.star
        # As a share of that sum: S_n is evaluated twice, by the forecaster and here, with about 2 × TERMS roundings
        # each time. And p_n is a root only to within `resolution`, over which a term changes by less than 1 + 1/σ.
        self._error = resolution(setup.game) * (4 * TERMS + 1 + 1 / guarantee.sigma)

    def check(self, played: Played) -> None:
        forecasts = self._game.prediction_space.to_probability(played.predictions)
        outcomes = self._game.outcome_space.to_probability(played.outcomes)
        bets, diagonal = self.sums.follow(played.objects, forecasts, outcomes).T
        self.unit = self.unit or float(diagonal[np.argmax(diagonal > 0)])
        scored = ~np.isnan(outcomes)
        residuals = np.where(scored, outcomes - forecasts, 0.0)
        bets, diagonal = (np.where(scored, values, 0.0) / (self.unit or 1.0) for values in (bets, diagonal))

        bound = self.bound + np.cumsum((forecasts * (1 - forecasts) if self._star else residuals**2) * diagonal)
        gain = self.gain + np.cumsum(residuals * bets)
        lengths = np.sqrt(np.abs(diagonal))
        mass = self.mass + np.cumsum(lengths)
        tolerance = self.tolerance + np.cumsum(2 * self._error * np.abs(residuals) * lengths * mass)
        self.record(played.progress.rounds, bound + 2 * gain, bound, tolerance)
        self.gain, self.mass, self.tolerance = float(gain[-1]), float(mass[-1]), float(tolerance[-1])
