"""The compiled driver: takes a learner through a list of moves. Stepping and replay run this same loop."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from gamesim.arrays import Array, IntArray
from gamesim.compiled.compiling import Routine, inline, jit
from gamesim.compiled.rounds import Round, awake, predict, update
from gamesim.compiled.state import view
from gamesim.contracts.rounds import ARRIVAL

# In `_play`, these stand for one kind of learner and game.
read_shared: Any = None
read_state: Any = None


class Shared(NamedTuple):
    """What all the copies of a learner's state have in common. In memory they follow it."""

    fallback: Array
    """The prediction for when nobody is awake: the centre of the game, or on an unbounded game the latest outcome."""
    unbounded: bool
    low: float
    high: float
    formulas: Any
    uses_advice: bool
    routed: bool
    """Whether a round's first note is the number of the copy that plays it."""
    advice: Array
    """Room for one round, with the classes as its first axis."""
    work: Array


@jit
def list_moves(first: int, sizes: IntArray, arrivals: IntArray, arrival_ends: IntArray, moves: IntArray) -> None:
    """Spell out an `Order`."""
    move = arrived = 0
    for pack in range(len(sizes)):
        for row in range(first, first + sizes[pack]):
            moves[move, 0], moves[move, 1] = row, sizes[pack]
            move += 1
        for position in range(arrived, arrival_ends[pack]):
            moves[move, 0], moves[move, 1] = arrivals[position], ARRIVAL
            move += 1
        first, arrived = first + sizes[pack], arrival_ends[pack]


@cache
def driver_for(read_shared: Any, read_state: Any) -> Routine:
    return Routine(_play, {}, read_shared=read_shared, read_state=read_state)


def _play(
    memory: Array,
    places: IntArray,
    advice: Array,
    objects: Array,
    outcomes: Array,
    predictions: Array,
    notes: Array,
    moves: IntArray,
    most_arrivals: int,
    only_row: int,
    only_size: int,
) -> int:
    """Returns how many moves it made, which is all of them unless `most_arrivals` cut it short.

    With no `moves` it makes the one move `only_row`, `only_size`, which spares a single round the making of an array.
    `places` has the sizes of `Shared` and of one state, where the state's places begin, and then both lists of places.
    """
    memory = view(memory, 0, memory.shape)
    shared, state_places = read_shared(memory, places[3:], 0), places[places[2] :]
    fallback, routed, rows = shared.fallback, int(shared.routed), len(advice)
    predictions, notes = view(predictions, 0, (rows, len(fallback))), view(notes, 0, notes.shape)
    advice, objects = view(advice, 0, advice.shape), view(objects, 0, objects.shape)
    loaded, sleepers, its_advice = -1, 0, _by_class(advice[0], shared.advice)
    copy, state = 0.0, read_state(memory, state_places, places[0])
    for move in range(max(len(moves), 1)):
        row, pack_size = (moves[move, 0], moves[move, 1]) if len(moves) else (only_row, only_size)
        outcome = outcomes[row]
        if row != loaded:
            loaded, sleepers, its_advice = row, 0, _by_class(advice[row], shared.advice)
            for n in range(len(its_advice)):
                sleepers += not awake(advice[row], n)
        if routed and notes[row, 0] != copy:
            copy = notes[row, 0]
            start = places[0] + places[1] * int(copy)
            if not places[0] <= start < len(memory):
                raise IndexError("the round's first note names no copy")
            state = read_state(memory, state_places, start)
        its_size, written = (1 if routed else pack_size), (predictions[row], notes[row, routed:])
        game = shared.low, shared.high, shared.formulas
        now = Round(its_advice, objects[row], sleepers, its_size, *written, *game, shared.work)
        plays = sleepers == 0 or sleepers < advice.shape[1] or not shared.uses_advice
        if pack_size != ARRIVAL:
            for k in range(len(fallback)):
                now.prediction[k] = fallback[k]
            if plays:
                predict(state, now)
            continue
        if not np.isnan(outcome):
            if plays:
                update(state, now, outcome)
            if shared.unbounded:
                fallback[0] = min(max(outcome, shared.low), shared.high)
        most_arrivals -= 1
        if not most_arrivals:
            return move + 1
    return len(moves)


@inline
def _by_class(advice: Array, copy: Array) -> Array:
    """Probability vectors are copied so that each class's lie side by side, which lets loops vectorise."""
    if advice.ndim == 1:
        return advice
    else:  # noqa: RET505 - numba drops the branch that does not apply
        for n in range(len(advice)):
            for k in range(len(copy)):
                copy[k, n] = advice[n, k]
        return copy.T
