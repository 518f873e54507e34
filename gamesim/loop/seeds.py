"""One seed fixes everything. Each party draws from a stream of its own, so that none disturbs another."""

import numpy as np

from gamesim.errors import InputError

REALITY, PACKS, SHUFFLE, FORECASTER, EXPERTS = range(5)


def checked_seed(seed: object) -> int:
    if isinstance(seed, bool) or not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError(f"should be a whole number, 0 or more, but is {seed!r}.", ("seed",))
    return int(seed)
