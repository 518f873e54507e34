"""Experts that are fitted on the first rounds of a table."""

from itertools import chain, islice, repeat
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from gamesim import Array, Data, Game, InputError, IntArray, Parameters, Rounds, Scheduler, under
from gamesim_plugins.estimators import Estimator, Model
from gamesim_plugins.schedulers.sizes import Size


class ExpertModel(Estimator):
    """An estimator that gives one expert for each slice."""

    name: str | None = None
    """The experts are called `name_01`, `name_02` and so on. The default is the estimator's name."""

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, spec: object) -> object:
        return {"estimator": spec} if isinstance(spec, str) else spec


class Fitted(Parameters):
    """Each model is trained on each slice of a warm-up period, which is then left out of the game.

    Where an object has a label that a slice lacks, the expert uses the same model of the numeric attributes alone.
    """

    models: tuple[ExpertModel, ...] = Field(min_length=1)
    """Names of scikit-learn estimators, or mappings of `estimator`, `parameters`, `calibration` and `name`."""
    slices: Scheduler | Annotated[tuple[Size, ...], Field(min_length=1)] | Size
    """How the rows are cut into slices, written as `packs` is: a scheduler, a list of sizes, or one size for all."""
    count: int | None = Field(None, ge=1, le=10_000)
    """The number of slices in the warm-up. The default is 1, or all of a list of sizes."""

    def slice_ends(self, data: Data) -> IntArray:
        count = self.count or (len(self.slices) if isinstance(self.slices, tuple) else 1)
        with under("slices"):
            if isinstance(self.slices, Scheduler):
                batches = self.slices.sizes(data, np.random.default_rng(0))
            else:
                batches = repeat(self.slices) if isinstance(self.slices, int) else self.slices
            ends = np.cumsum(list(islice(chain.from_iterable(map(np.atleast_1d, batches)), count)))
        if ends[-1] >= data.rounds:
            raise InputError(
                f"the warm-up takes all {data.rounds:,} rows, and leaves none to play. Shorten it.", ("count",)
            )
        if len(ends) < count:
            raise InputError(f"is {count}, but `slices` lists only {len(ends)}. List more.", ("count",))
        return ends

    def names(self, count: int) -> list[str]:
        suffixes = [f"_{number:02}" for number in range(1, count + 1)] if count > 1 else [""]
        return [(model.name or model.estimator) + suffix for model in self.models for suffix in suffixes]


class FittedData(Data):
    """The rounds of a table that follow its warm-up, with the fitted experts after the table's own."""

    def __init__(self, fitted: Fitted, whole: Data, game: Game, arrived: NDArray[np.bool_] | None = None) -> None:
        self._fitted, self._whole, self._game = fitted, whole, game
        self.with_warm_up, self.nominal, self.classes, self.hashes = whole, whole.nominal, whole.classes, whole.hashes
        ends = fitted.slice_ends(whole)
        self._start = start = int(ends[-1])
        self._arrived = np.ones(start, dtype=np.bool_) if arrived is None else arrived
        experts = [*whole.experts, *fitted.names(len(ends))]
        if len(set(experts)) < len(experts):
            raise InputError("two experts would have the same name. Give each model its own `name`.", ("models",))
        played, advice = whole.table[start:], self._advise(ends)
        advice = np.concatenate([played.advice, advice], axis=1) if whole.experts else advice
        super().__init__(played.outcomes, advice, played.objects, experts=experts, attributes=whole.attributes)
        self.remarks = (*whole.remarks, f"Dropped {start:,} of {whole.rounds:,} rows that trained the fitted experts.")
        if late := np.count_nonzero(~self._arrived):
            self.remarks += (f"The outcomes of {late:,} of those come after the game starts, and were not used.",)

    def fitted_on(self, arrived: NDArray[np.bool_]) -> Self:
        if np.array_equal(arrived, self._arrived):
            return self
        with under("fitted"):
            return type(self)(self._fitted, self._whole, self._game, arrived)

    def column(self, name: str) -> NDArray[Any]:
        return self._whole.column(name)[self._start :]

    def dates(self, name: str, *, local: bool = False) -> NDArray[np.datetime64]:
        return self._whole.dates(name, local=local)[self._start :]

    def place(self, row: int) -> str:
        return self._whole.place(self._start + row)

    def _advise(self, ends: IntArray) -> Array:
        whole, game = self._whole, self._game
        known = np.flatnonzero(self._arrived & ~np.isnan(whole.table.outcomes[: self._start]))
        slices = [whole.table[rows] for rows in np.split(known, known.searchsorted(ends[:-1]))]
        for number, rounds in enumerate(slices, 1):
            if not len(rounds):
                raise InputError(
                    f"slice {number} has no outcomes to learn from: they are missing, or `packs` or `delay` holds them "
                    "back until the game has started. Use larger slices.",
                    ("slices",),
                )
        if game.prediction_space.shape:
            game = game.with_classes(_class_count(whole))
        objects, copies = _distinct(whole.table.objects[self._start :])
        nominal = np.array([name in whole.nominal for name in whole.attributes])
        advice = []
        for index, model in enumerate(self._fitted.models):
            with under("models", index):
                advice += [_advice(model, game, rounds, nominal, objects) for rounds in slices]
        return np.stack(advice, axis=1)[copies]


def _class_count(data: Data) -> int:
    given = data.class_count
    if not given and np.nanmax(data.table.outcomes) > 1:
        raise InputError("the outcome has more than two values. List them in the table's `classes`.")
    return given or 2


def _distinct(objects: Array) -> tuple[Array, IntArray]:
    """The distinct objects, which are few when attributes are nominal, and which of them each round has."""
    import pandas as pd

    groups = pd.DataFrame(objects).groupby(list(range(objects.shape[1])), sort=False)
    copies = np.asarray(groups.ngroup(), dtype=np.int64)
    distinct = np.empty((copies.max() + 1, objects.shape[1]))
    distinct[copies] = objects
    return distinct, copies


def _advice(recipe: Estimator, game: Game, known: Rounds, nominal: NDArray[np.bool_], objects: Array) -> Array:
    model = Model(recipe, game, known.objects, known.outcomes, nominal.tolist())
    advice = model.predict(objects)
    if (strange := ~model.knows(objects)).any():
        numeric = ~nominal
        fallback = Model(recipe, game, known.objects[:, numeric], known.outcomes, nominal[numeric].tolist())
        advice[strange] = fallback.predict(objects[strange][:, numeric])
    return advice
