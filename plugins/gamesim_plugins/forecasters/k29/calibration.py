"""The guarantee of K29 and K29*: Skeptic, who bets S_n(p_n) on each outcome, never gains."""

from dataclasses import dataclass

import numpy as np

from gamesim import Array, Auditor, Game, Guarantee, Kernel, Played, Setup

OPENING = 64
"""For how many rounds the auditor's sums are compared with the literal ones, whose cost is quadratic."""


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

    It sums with the forecaster's code, in which a fault would mislead both alike. So each game's opening is also
    summed term by term, and a difference is an error.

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
        self._game, self._star, self._sigma = setup.game, guarantee.star, guarantee.sigma
        self._opening = np.zeros((0, 2 + len(setup.attributes)))
        """The rows (p_i, r_i, x_i) from round 1 on. They are not saved, so loading ends the comparison."""
        # As a share of that sum: S_n is evaluated twice, by the forecaster and here, with about 2 × TERMS roundings
        # each time. And p_n is a root only to within `resolution`, over which a term changes by less than 1 + 1/σ.
        self._error = resolution(setup.game) * (4 * TERMS + 1 + 1 / guarantee.sigma)

    def check(self, played: Played) -> None:
        forecasts = self._game.prediction_space.to_probability(played.predictions)
        outcomes = self._game.outcome_space.to_probability(played.outcomes)
        scored = ~np.isnan(outcomes)
        residuals = np.where(scored, outcomes - forecasts, 0.0)
        kernel = self.sums.kernel_for(played.objects)
        bets, diagonal = self.sums.follow(played.objects, forecasts, outcomes).T
        if played.progress.rounds[0] - 1 == len(self._opening) < OPENING:
            rows = slice(OPENING - len(self._opening))
            self._compare(kernel, forecasts[rows], residuals[rows], played.objects[rows], bets[rows], diagonal[rows])
        self.unit = self.unit or float(diagonal[np.argmax(diagonal > 0)])
        bets, diagonal = (np.where(scored, values, 0.0) / (self.unit or 1.0) for values in (bets, diagonal))

        bound = self.bound + np.cumsum((forecasts * (1 - forecasts) if self._star else residuals**2) * diagonal)
        gain = self.gain + np.cumsum(residuals * bets)
        lengths = np.sqrt(np.abs(diagonal))
        mass = self.mass + np.cumsum(lengths)
        tolerance = self.tolerance + np.cumsum(2 * self._error * np.abs(residuals) * lengths * mass)
        self.record(played.progress.rounds, bound + 2 * gain, bound, tolerance)
        self.gain, self.mass, self.tolerance = float(gain[-1]), float(mass[-1]), float(tolerance[-1])

    def check_state(self) -> None:
        from gamesim_plugins.forecasters.k29.sums import check_sums

        check_sums(self.sums)
        if not all(isinstance(total, float | int) for total in (self.unit, self.gain, self.tolerance, self.mass)):
            raise ValueError("Skeptic's `unit`, `gain`, `tolerance` and `mass` must be numbers")

    @np.errstate(all="ignore")  # values that are not finite are the verdict's business
    def _compare(
        self, kernel: Kernel, forecasts: Array, residuals: Array, objects: Array, bets: Array, diagonal: Array
    ) -> None:
        first = len(self._opening)
        self._opening = np.concatenate([self._opening, np.column_stack([forecasts, residuals, objects])])
        p, r, x = self._opening[:, :1], self._opening[:, 1:2], self._opening[:, 2:].copy()
        gram = np.asarray(kernel.gram(x, x[first:]))
        terms = r * gram * np.exp(-(((p - forecasts) / (2 * self._sigma)) ** 2))
        own = gram.diagonal(-first)
        literal = np.triu(terms, 1 - first).sum(axis=0) + self._star * own * (0.5 - forecasts)
        # This is how closely `check-plugin` requires a kernel's shortcuts to agree with `gram`.
        wrong = np.maximum(abs(bets - literal), abs(diagonal - own)) > 1e-9 * OPENING * abs(gram).max()
        if wrong.any():
            n = wrong.argmax()
            raise ArithmeticError(
                f"in round {first + n + 1}, S_n(p_n) and K(x_n, x_n) are {literal[n]} and {own[n]} term by term, but "
                f"{bets[n]} and {diagonal[n]} in K29's sums. Run `gamesim check-plugin` on the kernel: if it passes, "
                "the fault is in gamesim."
            )
