"""Checks Reality's moves against the game, and puts them in the form that plugins are promised."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gamesim.arrays import EPSILON, Array
from gamesim.compiled.compiling import Routine
from gamesim.contracts.forecaster import Forecaster, Needs
from gamesim.contracts.rounds import Rounds
from gamesim.contracts.setup import Setup
from gamesim.contracts.spaces import LARGEST_NUMBER, Classes, Interval, Simplex
from gamesim.errors import InputError
from gamesim.loop import bounds, needs

_TOO_LARGE = "is too large to compute with. Correct it, or leave it out"


class Validator:
    """`place` turns a round, counted from 0, into the words by which the user can find it.

    `bounded_for` is the label of a forecaster that needs bounds. The moves must also meet the needs of `forecasters`.
    """

    def __init__(
        self,
        setup: Setup,
        place: Callable[[int], str],
        bounded_for: str | None = None,
        forecasters: Sequence[Forecaster] = (),
    ) -> None:
        self.setup, self.place, self._bounded_for = setup, place, bounded_for
        self.clipped = 0
        """How many values of advice it has moved into the game's interval."""
        self.all_awake = [each for each in forecasters if Needs.ALL_AWAKE in each.requirements()]
        self.binary = [each for each in forecasters if Needs.BINARY in each.requirements()]
        self.space = setup.game.prediction_space
        self.advice_shape = (len(setup.experts), *self.space.shape)
        self._labels = isinstance(self.space, Classes)
        self.width = math.prod(self.space.shape)
        self.low, self.high = map(float, Interval(self.space.low, self.space.high).finite_ends)

    def screen(self, table: Rounds) -> None:
        """Raise now what would be raised in the course of a game on this table."""
        if not len(table.outcomes) == len(table.advice) == len(table.objects):
            what, wrong = ("advice", table.advice) if len(table.advice) != len(table) else ("objects", table.objects)
            found = f"there are {len(table)} outcomes, but {len(wrong)} rows of {what}. Give a row for each round"
            raise InputError(found + (": transpose it." if wrong.shape[1:2] == (len(table),) else "."))
        self.outcomes(table.outcomes, 0)
        self.objects(table.objects, 0)
        # Advice of the wrong kind shows at once, so a second pass over all of it would cost more than it finds.
        self.advice(table.advice[: len(table) if self.all_awake else 256], 0)

    def outcomes(self, outcomes: Array, start: int) -> Array:
        game = self.setup.game
        space = game.outcome_space
        outcomes = np.asarray(outcomes, dtype=np.float64)
        inside = space.contains(outcomes)
        if not inside.all() and (wrong := ~inside & ~np.isnan(outcomes)).any():
            row = int(np.argmax(wrong))
            found = f"the outcome {outcomes[row]:.12g} "
            if abs(outcomes[row]) > LARGEST_NUMBER:
                found += _TOO_LARGE
            else:
                found += f"is outside {space}, the outcomes of the game {game.type!r}"
                if getattr(game, "low", None) == space.low or outcomes[row] > getattr(game, "high", math.inf):
                    found += f". {bounds.remedy(game, self._bounded_for)}"
            raise InputError(f"{self.place(start + row)}: {found}.", ("game",))
        for forecaster in self.binary:
            needs.check_binary(forecaster, self.setup, outcomes, lambda row: self.place(start + row))
        return outcomes

    def objects(self, objects: Array, start: int) -> Array:
        if objects.shape[1:] != (len(self.setup.attributes),):
            raise InputError(f"objects have the shape {objects.shape}, not (rounds, {len(self.setup.attributes)}).")
        if objects.size and not np.isfinite(objects).all():
            row, column = np.argwhere(~np.isfinite(objects))[0]
            name = self.setup.attributes[column]
            raise InputError(f"{self.place(start + row)}: the attribute {name!r} is missing or infinite.", ("reality",))
        return objects

    def advice(self, advice: Array, start: int) -> Array:
        """The advice inside the prediction space."""
        if advice.shape[1:] != self.advice_shape:
            advice = self._reshaped(advice, start)
        advice = np.ascontiguousarray(advice, dtype=np.float64)
        for forecaster in self.all_awake:
            needs.check_awake(forecaster, self.setup, advice, lambda row: self.place(start + row))
        if self.is_inside(advice):
            return advice
        if isinstance(self.space, Simplex):
            return self._probabilities(advice, start)
        if isinstance(self.space, Classes):
            self._refuse(~self.space.contains(advice) & ~np.isnan(advice), advice, start, f"is outside {self.space}")
        clipped = advice.clip(self.space.low, self.space.high)
        lowest, highest = bounds.advice_limits(self.setup.game)
        far = f"is far outside {self.space}. {bounds.remedy(self.setup.game, self._bounded_for)}"
        self._refuse((advice < lowest) | (advice > highest), advice, start, far, "game")
        if (self.low, self.high) != (self.space.low, self.space.high):
            self._refuse((clipped < self.low) | (clipped > self.high), advice, start, _TOO_LARGE)
        self.clipped += int(_suspects.unchecked(advice.ravel(), self.low, self.high, 1))
        return clipped

    def is_inside(self, advice: Array) -> bool:
        """A quick test that contiguous doubles in the shape of advice need neither changing nor refusing."""
        if self._labels:
            return bool((self.space.contains(advice) | np.isnan(advice)).all())
        return not _suspects.unchecked(advice if advice.ndim == 1 else advice.ravel(), self.low, self.high, self.width)

    def _reshaped(self, advice: Array, start: int) -> Array:
        if not self.setup.experts and advice.shape[1:2] == (0,):
            return np.empty((len(advice), *self.advice_shape))
        if self.space == Simplex(2) and advice.shape[1:] == self.advice_shape[:1]:
            self._refuse((advice < 0) | (advice > 1), advice, start, "is not a probability")
            return self.space.from_probability(advice)
        given = f"{advice.shape[2]} numbers" if advice.ndim == 3 else "one number"
        if advice.ndim in (2, 3) and advice.shape[1] == len(self.setup.experts):
            wanted = f"the predictions of the game {self.setup.game.type!r} are in {self.space}"
            fix = "Give each expert a number for each class" if advice.ndim == 2 else "Choose a game to fit"
            raise InputError(f"each expert gives {given} a round, but {wanted}. {fix}.", ("game",))
        raise InputError(f"advice has the shape {advice.shape}, not (rounds, *{self.advice_shape}).")

    def _probabilities(self, advice: Array, start: int) -> Array:
        absent = np.isnan(advice)
        self._refuse(absent.any(axis=-1) & ~absent.all(axis=-1), advice, start, "is only partly there")
        cause = "is not a probability vector: the numbers must be at least 0 and sum to 1"
        self._refuse(~self.space.contains(advice) & ~absent[..., 0], advice, start, cause)
        # The bounds hold to the last digit only if the probabilities sum to 1 to the last digit.
        sums = advice.sum(axis=-1, keepdims=True)
        return np.minimum(np.where(np.abs(sums - 1) > 2 * EPSILON, advice / sums, advice), 1.0)

    def _refuse(self, wrong: Any, advice: Array, start: int, cause: str, key: str = "reality") -> None:
        if wrong.any():
            row, expert = np.argwhere(wrong)[0]
            whose = f"the advice {advice[row, expert].tolist()} of {self.setup.experts[expert]!r}"
            raise InputError(f"{self.place(start + int(row))}: {whose} {cause}.", (key,))


def _count_suspects(advice: Array, low: float, high: float, classes: int) -> int:
    suspects = 0
    for n in range(len(advice)):
        suspects += (advice[n] < low) | (advice[n] > high)
    for vector in range(len(advice) // classes if classes > 1 else 0):
        mass, absent = 0.0, 0
        for k in range(classes):
            probability = advice[vector * classes + k]
            mass, absent = mass + probability, absent + (probability != probability)
        suspects += (abs(mass - 1) > 2 * EPSILON) | ((absent > 0) & (absent < classes))
    return suspects


_suspects = Routine(_count_suspects, {})
