"""The games that Hypothesis draws.

A game is a few phases of equal packs, which may come round again, so that a few dozen choices describe hundreds of
rounds and changing one of them makes a difference to hill climbing. Every choice is a whole number below 100:
Hypothesis mixes larger numbers from any loaded module into its draws, and then a seed would not fix the search.
"""

import functools

import numpy as np
from hypothesis import strategies as st

from gamesim.arrays import Array, IntArray
from gamesim.contracts.forecaster import Needs
from gamesim.contracts.source import finite_part
from gamesim.contracts.spaces import Classes, PredictionSpace, Simplex
from gamesim.search.case import Case
from gamesim.search.target import Target

_COUNTS = (1, 2, 3, 4, 6, 9, 14, 20, 40)
_CYCLES = st.sampled_from([1, 2, 5, 20])
_MOST_PACKS = 150
_MOST_VALUES = 150_000
_ENDS = st.sampled_from([0.0, 1.0])
_SHARES = _ENDS | st.integers(0, 20).map(lambda step: step / 20)
_ATTRIBUTES = st.lists(st.integers(-2, 2), min_size=1, max_size=3)
_SCALES = st.just(0.5) | st.integers(-6, 6).map(lambda power: 10.0**power)

DrawnRound = tuple[Array, tuple[Array, ...], Array]
"""The outcome, the advice of each group of experts, and values that repeat along the object."""
Phase = tuple[int, int, list[DrawnRound]]
"""How many packs, their size, and the rounds that repeat within each."""


def cases(target: Target, expert_counts: list[int]) -> st.SearchStrategy[Case]:
    phases = functools.cache(functools.partial(_phases, target))  # building a strategy takes longer than playing a game
    lags = st.lists(
        st.integers(0, min(target.longest_delay, 99)), min_size=1, max_size=3 if target.longest_delay else 1
    )

    @st.composite
    def case(draw: st.DrawFn) -> Case:
        groups = _groups(draw, draw(st.sampled_from(expert_counts)))
        drawn = draw(phases(len(set(groups)), target.sleepers and draw(st.booleans())))
        return _written_out(target, drawn * draw(_CYCLES), groups, draw(lags))

    return case()


def _phases(target: Target, groups: int, sleepers: bool) -> st.SearchStrategy[list[Phase]]:
    game = target.game
    outcomes = _points(game.outcome_space, _ENDS if Needs.BINARY in target.forecaster.requirements() else _SHARES)
    advice = _points(game.prediction_space if game.prediction_space.bounded else game.outcome_space, _SHARES)
    if sleepers:
        advice |= st.just(np.full(game.prediction_space.shape, np.nan))
    values = st.builds(np.multiply, _ATTRIBUTES, _SCALES) if target.attributes else st.just(np.zeros(1))
    largest = target.largest_pack or _COUNTS[-1]
    sizes = st.sampled_from([*(size for size in _COUNTS if size < largest), largest])
    rounds = st.lists(st.tuples(outcomes, st.tuples(*[advice] * groups), values), min_size=1, max_size=min(3, largest))
    return st.lists(st.tuples(st.sampled_from(_COUNTS), sizes, rounds), min_size=1, max_size=4)


def _written_out(target: Target, phases: list[Phase], groups: IntArray, lags: list[int]) -> Case:
    rounds: list[DrawnRound] = []
    packs: list[IntArray] = []
    for repeats, size, pattern in phases:
        if len(packs) < _MOST_PACKS:
            packs += [len(rounds) + np.arange(size) % len(pattern)] * repeats
            rounds += pattern
    sizes = target.fitted(np.array([len(pack) for pack in packs[:_MOST_PACKS]]), len(groups), _MOST_VALUES)
    order = np.concatenate([pack[:size] for pack, size in zip(packs, sizes, strict=False)])
    outcomes, advice, values = zip(*rounds, strict=True)
    shape = (len(rounds), len(set(groups)), *target.game.prediction_space.shape)
    objects = np.array([np.resize(some, target.attributes) for some in values])
    moves = np.array(outcomes)[order], np.reshape(advice, shape)[:, groups][order], objects[order]
    return Case(*moves, sizes, np.resize(lags, len(order)))


def _groups(draw: st.DrawFn, experts: int) -> IntArray:
    """For each expert, whose advice it gives: beyond three, one stands alone and the others form two groups."""
    if experts <= 3:
        return np.arange(experts)
    alone, split = (draw(st.integers(0, 99)) * count // 100 for count in (experts, experts - 2))
    return np.insert(np.where(np.arange(experts - 1) <= split, 1, 2), alone, 0)


def _points(space: PredictionSpace, shares: st.SearchStrategy[float]) -> st.SearchStrategy[Array]:
    if isinstance(space, Classes):
        return _labels(space.count).map(np.float64).map(np.array)
    if isinstance(space, Simplex) and space.count > 2:
        steps = st.lists(st.tuples(_labels(space.count), shares), min_size=1, max_size=3)
        return steps.map(functools.partial(_towards_corners, space.centre))
    scale = space if space.bounded else finite_part(space)
    return shares.map(lambda share: scale.from_probability(np.array(share)))


def _labels(count: int) -> st.SearchStrategy[int]:
    steps = min(count, 100) - 1
    return st.integers(0, steps).map(lambda step: step * (count - 1) // max(steps, 1))


def _towards_corners(point: Array, steps: list[tuple[int, float]]) -> Array:
    for label, stays in steps:
        point = stays * point + (1 - stays) * (np.arange(len(point)) == label)
    return point
