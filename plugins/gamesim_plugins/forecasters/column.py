"""Another program's predictions, played as a forecaster."""

from gamesim import Array, Classes, Forecaster, InputError, Learner, Needs, Pack, Setup, did_you_mean


class Column(Forecaster):
    """Predictions that were made elsewhere, read from the objects, so that they can be scored and held to claims.

    gamesim cannot tell whether they were made without the outcome.
    """

    type = "column"
    needs = Needs.OBJECTS
    examples = ({"column": "attribute_1", "clip": True},)

    column: str | tuple[str, ...]
    """Its name among the `objects`, or a name for each class. With two classes, the second's probability is enough."""
    clip: bool = False
    """Move a number that is outside the game to the nearest one inside. Otherwise it is an error."""

    def start(self, setup: Setup) -> Learner:
        names, space = [self.column] if isinstance(self.column, str) else self.column, setup.game.prediction_space
        for name in names:
            if name not in setup.attributes:
                raise InputError(f"{name!r} is not in `objects`. {did_you_mean(name, setup.attributes)}", ("column",))
            if name in setup.nominal:
                raise InputError(f"{name!r} holds labels, and predictions are numbers.", ("column",))
        if len(names) != space.centre.size and (len(names), space.shape) != (1, (2,)):
            raise InputError(f"a prediction has {space.centre.size} numbers here. Name a column for each.", ("column",))
        return Reader([setup.attributes.index(name) for name in names], self.clip, setup)


class Reader(Learner):
    saves_private = False

    def __init__(self, positions: list[int], clip: bool, setup: Setup) -> None:
        self._positions, self._clip, self._space = positions, clip, setup.game.prediction_space

    def predict(self, pack: Pack) -> Array:
        values, space = pack.objects[:, self._positions], self._space
        if self._clip:
            values = (values.round() if isinstance(space, Classes) else values).clip(space.low, space.high)
        if len(self._positions) > 1:
            return values
        return space.from_probability(values[:, 0]) if space.shape else values[:, 0]

    def observe(self, pack: Pack, predictions: Array, outcomes: Array) -> None:
        pass
