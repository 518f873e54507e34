"""Any scikit-learn estimator as a forecaster."""

import math

import numpy as np
from pydantic import Field

from gamesim import Array, Forecaster, Learner, Needs, Pack, Setup, Stretch
from gamesim_plugins.estimators import Estimator, Model


class Sklearn(Forecaster, Estimator):
    """A scikit-learn estimator, fitted on the objects and outcomes of past rounds. It has no guarantee.

    Until its first fit it predicts the middle of the game. A classifier gives probabilities if it has them or is
    calibrated, and otherwise stakes everything on one class. For off-line use, make the training rounds one pack
    and the test rounds another.
    """

    type = "sklearn"
    needs = Needs.OBJECTS
    examples = ({"estimator": "Ridge"}, {"estimator": "GaussianNB"})

    warm_up: int = Field(20, ge=1)
    """The first fit comes when this many outcomes are known."""
    growth: float | None = Field(1.5, ge=1, le=1e9)
    """Fit again when the known outcomes have grown by this factor: 1 is after every pack, and null is never."""

    @property
    def label(self) -> str:
        return self.name or " ".join(filter(None, [self.calibration, self.estimator]))

    def requirements(self) -> Needs:
        return self.needs | Needs.BOUNDS if self.classifies() else self.needs

    def start(self, setup: Setup) -> Learner:
        self.build(setup.game)  # so that a wrong name or parameter is refused before the game
        return SklearnLearner(self, setup)


class SklearnLearner(Learner):
    saves_private = False

    def __init__(self, recipe: Sklearn, setup: Setup) -> None:
        self._recipe, self._game = recipe, setup.game
        self._nominal = [name in setup.nominal for name in setup.attributes]
        self._model: Model | None = None
        self.objects: list[Array] = []
        self.outcomes: list[Array] = []
        self.known = 0
        self.fitted_on = 0
        """The model is that of this many first outcomes, so a saved game can fit it again."""

    def predict(self, pack: Pack) -> Array:
        space = self._game.prediction_space
        if self.known >= self._next_fit():
            self.fitted_on, self._model = self.known, None
        if not self.fitted_on:
            return np.broadcast_to(space.centre, (len(pack), *space.shape)).copy()
        if self._model is None:
            objects, outcomes = (np.concatenate(past)[: self.fitted_on] for past in (self.objects, self.outcomes))
            self._model = Model(self._recipe, self._game, objects, outcomes, self._nominal)
        return self._model.predict(pack.objects).clip(space.low, space.high)

    def observe(self, pack: Pack, predictions: Array, outcomes: Array) -> None:
        self.objects.append(pack.objects.copy())
        self.outcomes.append(outcomes.copy())
        self.known += len(outcomes)

    def replay(self, stretch: Stretch) -> Array:
        """The packs between two fits are as one."""
        ends = np.cumsum(stretch.sizes)
        predictions = np.empty((len(stretch), *self._game.prediction_space.shape))
        start = 0
        while start < len(stretch):
            due = self._next_fit()
            due = due if due > self.known else self._fit_after(self.known)
            end = ends[np.searchsorted(ends, min(start + due - self.known, len(stretch)))]
            pack = Pack(stretch.advice[start:end], stretch.objects[start:end])
            predictions[start:end] = self.predict(pack)
            self.observe(pack, predictions[start:end], stretch.outcomes[start:end])
            start = end
        return predictions

    def _next_fit(self) -> float:
        return self._fit_after(self.fitted_on) if self.fitted_on else self._recipe.warm_up

    def _fit_after(self, known: int) -> float:
        growth = self._recipe.growth
        return math.inf if growth is None else max(known + 1, math.ceil(known * growth))
