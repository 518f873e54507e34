"""The contract of a loss game."""

import math
from abc import abstractmethod
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np

from gamesim.arrays import EPSILON, Array
from gamesim.contracts.plugin import Plugin
from gamesim.contracts.spaces import Classes, OutcomeSpace, PredictionSpace
from gamesim.contracts.substitution.numerical import best_predictions
from gamesim.errors import PluginError


class Game(Plugin):
    """Outcomes, predictions and a loss. Those three are required; the rest has numerical defaults."""

    kind = "game"
    convex: ClassVar[bool] = False
    """Whether the loss is convex in the prediction. Guarantees that need it are claimed only if this is set."""

    @property
    @abstractmethod
    def outcome_space(self) -> OutcomeSpace: ...

    @property
    @abstractmethod
    def prediction_space(self) -> PredictionSpace: ...

    def model_post_init(self, context: object, /) -> None:
        if not (isinstance(self.outcome_space, OutcomeSpace) and isinstance(self.prediction_space, PredictionSpace)):
            wanted = "an Interval or Classes, and `prediction_space` one of those or a Simplex"
            raise PluginError(
                f"The game {self.type!r} has a space of the wrong type: `outcome_space` must be {wanted}."
            )

    @abstractmethod
    def loss(self, predictions: Array, outcomes: Array) -> Array:
        """λ(γ, ω), broadcast as NumPy does. Probability vectors have one more axis, last, than their outcomes."""

    def with_classes(self, count: int) -> Self:
        """This game for data with `count` classes. A game that can take its size from the data overrides this."""
        return self

    def with_default_bounds(self, low: float, high: float) -> Self:
        """This game with these in place of any ends that the user left out, or this very object if there are none."""
        return self

    def expert_losses(self, advice: Array, outcomes: Array) -> Array:
        """The loss of each expert in each round: (rounds, experts), with NaN where the expert is asleep."""
        asleep = np.isnan(advice)
        if not asleep.any():
            return self.loss(advice, outcomes[:, None])
        losses = self.loss(np.where(asleep, self.prediction_space.centre, advice), outcomes[:, None])
        return np.where(asleep if asleep.ndim == 2 else asleep[..., 0], np.nan, losses)

    def mixable_rate(self) -> float | None:
        """The largest η that is known to have C_η = 1, if there is one."""
        return None

    def mixability_constant(self, eta: float) -> float | None:
        """A proved C_η that `substitute` attains, or None. No guarantee is claimed without one."""
        rate = self.mixable_rate()
        return 1.0 if rate is not None and eta <= rate * (1 + 4 * EPSILON) else None

    def substitute(self, log_weights: Array, advice: Array, eta: float) -> Array:
        """For each round, a prediction γ with λ(γ, ω) ≤ C_η g(ω) for every outcome ω.

        `log_weights` is (experts,) or (rounds, experts), and need not be normalised. Sleepers are left out of the
        mixture. Each round has an expert who is awake and has a finite log-weight.
        """
        return best_predictions(self, log_weights, advice, eta, self.mixability_constant(eta))

    def gradient(self, predictions: Array, outcomes: Array) -> Array:
        """The derivative of the loss in the prediction, in the shape of `predictions`."""
        space = self.prediction_space
        scale = space.high - space.low if space.bounded else np.abs(predictions) + np.abs(outcomes) + 1e-300
        # A loss may be steep near the edge, as log loss is, so the step shrinks there as far as rounding allows.
        edge = np.minimum(predictions - space.low, space.high - predictions)
        size = np.clip(1e-4 * edge, 1e-10 * scale, 1e-6 * scale)
        slopes = []
        for direction in np.eye(space.centre.size) if space.shape else [1.0]:
            step = size * direction
            above, below = np.minimum(predictions + step, space.high), np.maximum(predictions - step, space.low)
            run = (above - below).sum(axis=-1) if space.shape else above - below
            slopes.append((self.loss(above, outcomes) - self.loss(below, outcomes)) / run)
        return np.stack(slopes, axis=-1) if space.shape else slopes[0]

    def spread(self, linearised: bool = False) -> float:
        """The most that two predictions' losses can differ in one round, or infinity if that is not known.

        With `linearised`, the same for the loss's tangent at any third prediction. Learners' bounds scale with it.
        """
        return math.inf

    def metric(self, mean_loss: float) -> tuple[str, float]:
        """The customary score for a mean loss, and its name."""
        return "mean loss", mean_loss

    def extreme_outcomes(self) -> Array:
        """Every class, or the two ends of the interval."""
        space = self.outcome_space
        return np.arange(float(space.count)) if isinstance(space, Classes) else np.array([space.low, space.high])

    if TYPE_CHECKING:

        def __hash__(self) -> int: ...  # pydantic hashes frozen models, which mypy cannot see
