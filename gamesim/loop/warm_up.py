"""Experts that are fitted before the game learn only from the outcomes that have arrived when it starts."""

from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from gamesim.contracts.scheduler import Scheduler
from gamesim.contracts.source import Reality
from gamesim.errors import GamesimError, InputError, under
from gamesim.loop.delay import Delay
from gamesim.loop.schedule import Schedule

R = TypeVar("R", bound=Reality)


def fitted_on_arrived(
    reality: R, packs: Scheduler | ArrayLike | None, delay: Delay | ArrayLike | None, packs_seed: tuple[int, ...]
) -> R:
    """The Reality to play: this one, unless an outcome of its warm-up is late or lies in the game's first pack."""
    whole = reality.with_warm_up
    if whole is None:
        return reality
    first_predicted = warm_up = whole.rounds - reality.rounds
    # Packs that are only counted start with the game. Those that come from a column may have started before it.
    if isinstance(packs, Scheduler) and _reads_columns(packs, reality.rounds, packs_seed):
        with under("packs"):
            ends = np.concatenate([[0], *Schedule(packs, whole, packs_seed).blocks()]).cumsum()
        first_predicted = int(ends[ends <= warm_up].max())
    with under("delay"):
        if not isinstance(delay, Delay | None):
            raise InputError("the rows that train the fitted experts need lags too. Give them all in `{column: ...}`.")
        due = np.arange(warm_up) + (delay.lags(whole)[:warm_up] if delay else 0)
    with under("reality"):
        return reality.fitted_on(due < first_predicted)


def _reads_columns(scheduler: Scheduler, rounds: int, seed: tuple[int, ...]) -> bool:
    without_columns = Reality()
    without_columns.rounds = rounds
    try:
        Schedule(scheduler, without_columns, seed)
    except GamesimError:
        return True
    return False
