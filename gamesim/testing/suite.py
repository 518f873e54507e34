"""What a check is made of: some trials, one thing to try on each, and the likely fix."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from gamesim import Array, InputError, Registry

Trials = Callable[[Any, Registry], Iterable[tuple[Any, ...]]]
"""Makes trials for a plugin. Each is the end of the sentence "That was ...", followed by a check's arguments."""
Attempt = Callable[..., None]

TOLERANCE = 1e-9
"""How far apart, for their size, two routes to one number may end. Rounding stays far below this in short games."""
COPY_FIRST = "Arrays are shared with other players. Copy one before changing it: write `x = x - 1`, not `x -= 1`."
USE_THE_SEED = "Draw random numbers only from {rng}, and keep no state on a class or in a module."


class FailedError(Exception):
    """The plugin does not meet a requirement."""


class InapplicableError(Exception):
    """A trial can show nothing about this plugin."""


@dataclass(frozen=True)
class Requirement:
    name: str
    promise: str
    trials: Trials
    attempt: Attempt
    fix: str
    basic: bool = False
    """Whether later checks mean nothing until this one passes. A plugin that refuses all its trials fails it."""


class Suite(list[Requirement]):
    """What is checked of one kind of plugin, in order."""

    def check(self, name: str, trials: Trials, fix: str, *, basic: bool = False) -> Callable[[Attempt], Attempt]:
        """Add the decorated function, whose docstring is the promise that it checks."""

        def add(attempt: Attempt) -> Attempt:
            self.append(Requirement(name, attempt.__doc__ or "", trials, attempt, fix, basic))
            return attempt

        return add


def is_refused(action: Callable[[], object]) -> bool:
    try:
        action()
    except Exception as error:  # a crash is no refusal: it is for a check to report
        return isinstance(error, InputError)
    return False


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise FailedError(otherwise)


def require_same(first: Array, second: Array, what: str, tolerance: float = 0.0, row: str = "round") -> None:
    """`what` names the two sides. `tolerance` is relative to their largest finite value."""
    require(np.shape(first) == np.shape(second), f"{what} differ in shape: {np.shape(first)}, {np.shape(second)}.")
    scale = np.max(np.abs(first), where=np.isfinite(first), initial=0.0)
    apart = np.argwhere(~np.isclose(first, second, rtol=0, atol=tolerance * scale, equal_nan=True))
    if len(apart):
        at = tuple(apart[0])
        raise FailedError(f"{what} differ in {row} {at[0] + 1}: {first[at]} and {second[at]}.")


def require_unchanged(action: Callable[..., object], **arrays: Array) -> None:
    """Call `action` with copies of the arrays that it is able to write to, and see that it does not."""
    copies = {name: array.copy() for name, array in arrays.items()}
    try:
        action(**copies)
    except Exception as error:
        raise InapplicableError("it did not get that far") from error  # the next check reports it properly
    finally:
        written = [name for name in arrays if arrays[name].tobytes() != copies[name].tobytes()]
        require(not written, f"It wrote to the {' and the '.join(written)} that it was given.")
