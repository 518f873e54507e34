"""scikit-learn's estimators as predictors in a game, for fitted experts and the `sklearn` forecaster."""

import functools
import importlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, JsonValue

from gamesim import Array, Classes, Game, InputError, IntArray, Parameters, did_you_mean

FOLDS = 5
MOST_CELLS = 500_000_000
"""The largest training matrix, which takes 4 GB."""


class Estimator(Parameters):
    """A regressor or classifier of scikit-learn. Nominal attributes reach it as one column for each label."""

    estimator: str
    """Its class name, such as `LinearRegression` or `RandomForestClassifier`."""
    parameters: dict[str, JsonValue] = Field(default_factory=dict)
    """Its own parameters. `random_state` is 0 unless you set it."""
    calibration: Literal["sigmoid", "isotonic"] | None = None
    """Turn a classifier's scores into probabilities, by a map that is fitted with 5-fold cross-validation."""

    def classifies(self) -> bool:
        """False for a name that does not exist, which `build` refuses."""
        from sklearn.base import ClassifierMixin

        try:
            return issubclass(_estimator_class(self.estimator), ClassifierMixin)
        except InputError:
            return False

    def build(self, game: Game) -> Any:
        """The estimator, not yet fitted. Raises `InputError` if it does not exist or cannot play this game."""
        kind = _estimator_class(self.estimator)
        with _explained(self.estimator):
            estimator = kind()
        known = estimator.get_params()
        for key in self.parameters:
            if key not in known:
                raise InputError(
                    f"{self.estimator} has no parameter {key!r}. {did_you_mean(key, known)}", ("parameters", key)
                )
        estimator.set_params(**({"random_state": 0} if "random_state" in known else {}) | self.parameters)
        if not self.classifies():
            if self.calibration:
                raise InputError(
                    f"is for classifiers, and {self.estimator} is a regressor. Remove it.", ("calibration",)
                )
            if isinstance(game.outcome_space, Classes) and game.outcome_space.count > 2:
                raise InputError(
                    f"{self.estimator} cannot predict more than two classes. Use a classifier.", ("estimator",)
                )
        elif not game.outcome_space.bounded:
            raise InputError(
                f"{self.estimator} predicts classes, and this game has none. Use a regressor.", ("estimator",)
            )
        elif self.calibration:
            from sklearn.calibration import CalibratedClassifierCV

            return CalibratedClassifierCV(estimator, method=self.calibration, cv=FOLDS, ensemble=False)
        return estimator


class Model:
    """An estimator that has been fitted. It gives labels that it has not seen no column."""

    def __init__(self, recipe: Estimator, game: Game, objects: Array, outcomes: Array, nominal: Sequence[bool]) -> None:
        from sklearn.dummy import DummyClassifier, DummyRegressor

        self._game, self._name = game, recipe.estimator
        self._nominal = np.array(nominal, dtype=np.bool_)
        self._labels = {int(column): np.unique(objects[:, column]) for column in np.flatnonzero(self._nominal)}
        self._width = int((~self._nominal).sum()) + sum(map(len, self._labels.values()))
        if self._width * len(objects) > MOST_CELLS:
            raise InputError(
                f"{len(objects):,} rounds with {self._width:,} attributes and labels are too many to fit "
                f"{self._name} on. Leave out the nominal attribute that has most labels."
            )
        estimator = recipe.build(game)
        self._classifies = recipe.classifies()
        targets: Array | IntArray = outcomes
        if self._classifies:
            targets = self._as_classes(outcomes)
            counts = np.unique(targets, return_counts=True)[1]
            if not self._width or len(counts) < 2 or (recipe.calibration and counts.min() < FOLDS):
                estimator = DummyClassifier()  # too little to learn from, but for the frequencies of the classes
        elif not self._width:
            estimator = DummyRegressor()
        with _explained(self._name):
            self._estimator = estimator.fit(self._encode(objects), targets)

    def knows(self, objects: Array) -> NDArray[np.bool_]:
        """Whether all of each object's labels were seen in training."""
        known = np.ones(len(objects), dtype=np.bool_)
        for column, labels in self._labels.items():
            known &= np.isin(objects[:, column], labels)
        return known

    def predict(self, objects: Array) -> Array:
        """A regressor's predictions may lie outside an interval game."""
        step = max(1, 4_000_000 // max(self._width, 1))
        with _explained(self._name):
            blocks = [
                self._predict(self._encode(objects[start : start + step])) for start in range(0, len(objects), step)
            ]
        return np.concatenate([np.empty((0, *self._game.prediction_space.shape)), *blocks])

    def _as_classes(self, outcomes: Array) -> IntArray:
        classes = self._game.extreme_outcomes()
        if not (valid := np.isin(outcomes, classes)).all():
            raise InputError(
                f"{self._name} predicts classes, but the outcome {outcomes[valid.argmin()]:g} is not one of "
                f"{', '.join(f'{label:g}' for label in classes)}. Use a regressor.",
                ("estimator",),
            )
        return np.searchsorted(classes, outcomes)

    def _encode(self, objects: Array) -> Array:
        indicators = [objects[:, [column]] == labels for column, labels in self._labels.items()]
        return np.hstack([objects[:, ~self._nominal], *indicators])

    def _predict(self, features: Array) -> Array:
        space, estimator = self._game.prediction_space, self._estimator
        if not self._classifies:
            values: Array = np.ravel(estimator.predict(features))
            return (
                space.from_probability(values.clip(0, 1)) if isinstance(self._game.outcome_space, Classes) else values
            )
        probabilities: Array = np.zeros((len(features), len(self._game.extreme_outcomes())))
        if hasattr(estimator, "predict_proba"):
            probabilities[:, estimator.classes_] = estimator.predict_proba(features)
        else:
            probabilities[np.arange(len(features)), estimator.predict(features)] = 1
        if isinstance(space, Classes):
            return np.asarray(probabilities.argmax(axis=1), dtype=np.float64)
        return probabilities if space.shape else space.from_probability(probabilities[:, 1])


@functools.cache
def _estimator_class(name: str) -> Any:
    from sklearn.base import ClassifierMixin, RegressorMixin

    # Listing every estimator imports the whole of scikit-learn, so the usual homes are tried first.
    for module in ("linear_model", "tree"):
        found = getattr(importlib.import_module(f"sklearn.{module}"), name, None)
        if isinstance(found, type) and issubclass(found, ClassifierMixin | RegressorMixin):
            return found
    from sklearn.utils import all_estimators

    listed = dict(all_estimators(type_filter=["classifier", "regressor"]))
    if name not in listed:
        raise InputError(
            f"scikit-learn has no classifier or regressor {name!r}. {did_you_mean(name, listed)}", ("estimator",)
        )
    return listed[name]


@contextmanager
def _explained(name: str) -> Iterator[None]:
    """scikit-learn refuses parameters and data with these exceptions, and with messages that say why."""
    try:
        yield
    except (ValueError, TypeError) as error:
        raise InputError(f"{name} cannot be used like this: {error}", ("estimator",)) from None
