"""When outcomes arrive."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, model_validator

from gamesim.arrays import IntArray
from gamesim.contracts.plugin import Parameters
from gamesim.contracts.source import Reality
from gamesim.errors import InputError
from gamesim.inputs import numbers


class Delay(Parameters):
    """Late outcomes. An outcome never arrives before the end of its own pack, nor in the middle of a later one."""

    rounds: int | None = Field(default=None, ge=0, le=2**53)
    """A fixed lag: how many more rounds are predicted before an outcome arrives. `delay: 3` is short for this."""
    column: str | None = None
    """A column with each row's own lag, in rounds."""
    arrival: str | None = None
    """A column with the date on which each outcome arrives. Only rows with a later `date` may use it."""
    date: str | None = None
    """The column with the date on which each row is predicted."""

    @model_validator(mode="before")
    @classmethod
    def _take_a_number(cls, value: object) -> object:
        return value if isinstance(value, dict | Delay) else {"rounds": value}

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        given = {name for name, value in self if value is not None}
        if given not in ({"rounds"}, {"column"}, {"arrival", "date"}):
            raise ValueError("give a number of rounds, or `column`, or both `arrival` and `date`.")
        return self

    def lags(self, reality: Reality) -> IntArray:
        """Each round's lag, in rounds. A row with an empty cell is one whose outcome is still to come."""
        if self.rounds is not None:
            return np.broadcast_to(np.int64(self.rounds), reality.rounds)
        if self.column is not None:
            return whole_lags(reality.column(self.column), reality)
        assert self.date is not None
        assert self.arrival is not None
        dates, arrivals = reality.dates(self.date), reality.dates(self.arrival)
        out_of_order = np.isnat(dates) | np.append(False, dates[1:] < dates[:-1])
        _refuse(out_of_order, reality, f"{self.date!r} is empty or goes back in time. Set `order_by: {self.date}`.")
        _refuse(arrivals < dates, reality, f"the outcome arrives ({self.arrival!r}) before its row's {self.date!r}.")
        return np.searchsorted(dates, arrivals, side="right") - np.arange(1, reality.rounds + 1)


def shuffled_lags(delay: Delay | ArrayLike | None, lags: IntArray, order: IntArray, start: int) -> IntArray:
    """The lags of the rounds from `start` on, where those play the rows in `order`.

    A fixed lag counts rounds of play. A date does not move with its row. A row's own lag may have been counted in
    either order, so it ends at the later of the two places.
    """
    own: IntArray = lags[order]
    if isinstance(delay, Delay) and delay.rounds is not None:
        return own
    to_the_same_place = own + order - np.arange(start, start + len(order))
    return np.maximum(to_the_same_place, 0 if isinstance(delay, Delay) and delay.arrival else own)


def whole_lags(given: object, reality: Reality) -> IntArray:
    try:
        lags = numbers(given, "delay")
    except InputError as error:
        hint = "Lags count rounds. For dates, a scenario takes `{arrival: COLUMN, date: COLUMN}`."
        raise InputError(f"{error.message} {hint}") from None
    if lags.shape != (reality.rounds,):
        raise InputError(f"there are {lags.size} lags for {reality.rounds} rounds. Give one for each round.")
    lags = np.fmin(lags, reality.rounds)
    _refuse((lags < 0) | (lags != np.floor(lags)), reality, "a lag is a whole number of rounds, 0 or more.")
    return lags.astype(np.int64)


def _refuse(wrong: np.ndarray, reality: Reality, cause: str) -> None:
    if wrong.any():
        raise InputError(f"{reality.place(int(np.argmax(wrong)))}: {cause}")
