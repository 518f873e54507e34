"""K29 and its three relatives. Each forecasts a root of its own S_n(p).

Below, G(p, p_i) = exp(−(p − p_i)²/(4σ²)), K is the kernel on objects, and sums are over the past rounds i.
"""

import math
from collections.abc import Sequence
from typing import ClassVar

from pydantic import Field

from gamesim import Classes, Forecaster, Guarantee, Kernel, Learner, Needs, Setup
from gamesim_plugins.forecasters.k29.calibration import Calibration, resolution
from gamesim_plugins.kernels.constant import Constant

PAPER = "Vovk (2004), Experiments with the K29 algorithm"


class Defensive(Forecaster):
    """What the four share."""

    examples = ({}, {"kernel": "gaussian"}, {"kernel": "match"}, {"kernel": {"type": "polynomial", "degree": 2}})
    star: ClassVar[bool] = False
    """Whether S_n has the term ½ K(x_n, x_n)(1 − 2p)."""
    variant: ClassVar[bool] = False
    """Whether a past round is weighed by y_i − p, in place of y_i − p_i."""

    kernel: Kernel | None = None
    """The kernel on objects, such as {type: match, degree: 4}. Without one, objects are ignored."""
    prior: float = Field(0.5, ge=0, le=1)
    """The forecast while S_n is zero everywhere, as it is in the first round. The paper's tables need 0."""

    def requirements(self) -> Needs:
        return Needs.BINARY if isinstance(self._kernel(), Constant) else Needs.BINARY | Needs.OBJECTS

    def start(self, setup: Setup) -> Learner:
        from gamesim_plugins.forecasters.k29.learner import K29Learner
        from gamesim_plugins.forecasters.k29.series import formula

        return K29Learner(formula(self._sigma(), self.prior, self.star, self.variant), self._kernel(), setup)

    def _kernel(self) -> Kernel:
        return self.kernel or Constant()

    def _sigma(self) -> float:
        return math.inf  # G = 1


class Smoothed(Defensive):
    """One that weighs a past round by how close its forecast was."""

    sigma: float = Field(0.1, gt=0)
    """The accuracy aimed for: past forecasts within about 2σ of p count as close to it."""

    def _sigma(self) -> float:
        return self.sigma


class K29(Smoothed):
    """Defensive forecasting of binary outcomes: calibrated whatever Reality does.

    The forecast is a root of S_n(p) = Σ G(p, p_i) K(x_n, x_i)(y_i − p_i), with G(p, p_i) = exp(−(p − p_i)²/(4σ²)).
    In packs of 1, with r_i = y_i − p_i, it guarantees Σ r_i r_j G(p_i, p_j) K(x_i, x_j) ≤ Σ r_i² K(x_i, x_i).
    """

    type = "k29"
    reference = f"{PAPER}, section 1"

    def guarantees(self, setup: Setup) -> Sequence[Guarantee]:
        excuse = None
        if isinstance(setup.game.prediction_space, Classes):
            excuse = "predictions are labels, so the transcript does not hold the probabilities"
        elif resolution(setup.game) > 1e-6 * min(self.sigma, 1):
            excuse = "rounding the predictions is too coarse, at this sigma, for a check to mean anything"
        return [
            Calibration(
                statement=f"Σ r_i r_j K(z_i, z_j) ≤ Σ {'p_i (1 − p_i)' if self.star else 'r_i²'} K(z_i, z_i)",
                reference="Vovk, Takemura and Shafer (2004), Defensive forecasting" * (not self.star),
                excuse=excuse,
                sigma=self.sigma,
                kernel=self._kernel(),
                star=self.star,
            )
        ]


class K29Star(K29):
    """K29 with a bound that is known before the outcomes are.

    It adds ½ K(x_n, x_n)(1 − 2p) to the S_n(p) of `k29`, and the right side of its guarantee is
    Σ p_i (1 − p_i) K(x_i, x_i). That term makes its first forecast ½, whatever `prior` is.
    """

    type = "k29-star"
    reference = ""
    star = True


class K29Pure(Defensive):
    """K29 without its own past forecasts: the mean of the past outcomes, weighted by the kernel. It has no guarantee.

    The forecast is a root of S_n(p) = Σ K(x_n, x_i)(y_i − p).
    """

    type = "k29-pure"
    reference = f"{PAPER}, equation (4) and Table 4"
    variant = True


class K29Variant(Smoothed):
    """Halfway between `k29` and `k29-pure`. It has no guarantee.

    The forecast is a root of S_n(p) = Σ exp(−(p − p_i)²/(4σ²)) K(x_n, x_i)(y_i − p). This is the rule that gives the
    paper's Table 5. The rule that its text describes does not depend on p, and forecasts only 0 or 1.
    """

    type = "k29-variant"
    reference = f"{PAPER}, Table 5"
    variant = True
