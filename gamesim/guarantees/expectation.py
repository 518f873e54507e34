"""Judges a bound in expectation over the games of many seeds."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gamesim.contracts.guarantee import Verdict

FEWEST_SEEDS = 30
"""With fewer, a mean is too far from normal for the error rate to mean much."""
ERROR_RATE = 0.01
NEEDS_SEEDS = f"a bound in expectation is judged by `gamesim run`, with a `repeat` of {FEWEST_SEEDS} or more"


def judged(verdicts: Sequence[Verdict]) -> Sequence[Verdict]:
    """One guarantee's verdict with each seed. If it is in expectation, all become the verdict of one test.

    The test is Student's, one-sided, for each expert. The experts share the error rate equally.
    """
    if len(verdicts) < FEWEST_SEEDS or not all(verdict.sides for verdict in verdicts):
        return verdicts
    from scipy.special import stdtrit

    seeds = len(verdicts)
    measured, bound, tolerance = np.array([np.broadcast_arrays(*one.sides or ()) for one in verdicts]).swapaxes(0, 1)
    with np.errstate(all="ignore"):
        slacks = np.where(np.isposinf(bound), np.inf, bound - measured)
        error, slack = np.nan_to_num(slacks.std(axis=0, ddof=1)) / math.sqrt(seeds), slacks.mean(axis=0)
        margin = stdtrit(seeds - 1, 1 - ERROR_RATE / len(slack)) * error + tolerance.mean(axis=0)
        shares = np.where(bound.mean(axis=0) > 0, measured.mean(axis=0) / bound.mean(axis=0), 0.0)
    whole = replace(
        verdicts[0],
        status="holds" if (slack >= -margin).all() else "violated",
        slack=float(slack.min()),
        used=float(np.fmax.reduce(shares, initial=0.0)),
        reason=f"in expectation: a t-test over {seeds:,} seeds, which rejects a true bound about {ERROR_RATE:.0%} "
        "of the time at most",
        sides=None,
    )
    return [whole] * seeds
