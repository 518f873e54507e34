"""The best sequence of experts with at most m switches, by dynamic programming."""

import numpy as np

from gamesim.arrays import Array, IntArray
from gamesim.compiled import jit
from gamesim.oracles.hindsight import Hindsight

CHECKPOINT_CELLS = 4_000_000


def best_sequence(past: Hindsight, switches: int) -> tuple[float, list[tuple[int, int]]]:
    """The least loss, and each row at which an expert takes over, with that expert.

    Back-pointers for every round would outgrow the memory. Instead the table is saved now and then, and the way back
    replays the stretch before each switch.
    """
    shape = min(switches, max(len(past) - 1, 0)) + 1, past.experts
    spacing = len(past) // min(max(CHECKPOINT_CELLS // (shape[0] * shape[1]), 1), 64 * shape[0]) + 1
    cost, since = np.zeros(shape), np.zeros(shape, dtype=np.int64)
    checkpoints = []
    for first in range(0, len(past), spacing):
        checkpoints.append((cost.copy(), since.copy()))
        _play(past, first, min(first + spacing, len(past)), cost, since)

    loss = float(cost[-1].min())
    used = int(np.argmax(cost.min(axis=1) == loss))
    turns = []
    while True:
        expert = int(cost[used].argmin())
        turns.append((row := int(since[used, expert]), expert))
        if not row:
            return loss, turns[::-1]
        saved_cost, saved_since = checkpoints[row // spacing]
        cost, since = saved_cost[:used].copy(), saved_since[:used].copy()
        _play(past, row - row % spacing, row, cost, since)
        used -= 1


def _play(past: Hindsight, first: int, end: int, cost: Array, since: IntArray) -> None:
    for rows, losses in past.losses(first, end):
        _advance(np.ascontiguousarray(losses, dtype=np.float64), rows.start, cost, since)


@jit
def _advance(losses: Array, first: int, cost: Array, since: IntArray) -> None:
    """`cost[k, n]` is the least loss with at most k switches that ends on expert n, who took over at `since[k, n]`."""
    for t in range(len(losses)):
        switched = np.inf
        for k in range(len(cost)):
            least = np.inf
            for n in range(cost.shape[1]):
                before = cost[k, n]
                least = min(least, before)
                since[k, n] = first + t if switched < before else since[k, n]
                cost[k, n] = min(switched, before) + losses[t, n]
            switched = least
