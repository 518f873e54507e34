"""Cutting a counterexample down, whoever found it, until a person can follow it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from gamesim.arrays import Array, IntArray
from gamesim.contracts.source import finite_part
from gamesim.contracts.spaces import PredictionSpace
from gamesim.search.case import Case
from gamesim.search.target import NUMBER_COST, Target, Violation

GAMES = 1000
"""The most games that shrinking plays, at an effort of 1 or less."""
COST = 3e9
"""And the most that those games cost in all."""


def shrink(target: Target, violation: Violation, effort: float) -> None:
    """Try smaller and plainer games, and start again from each that still breaks the guarantee."""
    shrinker, game = _Shrinker(target, violation, max(effort, 1)), target.game
    before = None
    while before is not shrinker.case:
        before = shrinker.case
        shrinker.drop(lambda case: np.arange(case.experts), _with_experts)
        shrinker.drop(Case.pack_numbers, Case.only)
        shrinker.drop(lambda case: np.arange(len(case)), Case.only)
        case = shrinker.case
        shrinker.simplify("lags", [case.lags * 0, case.lags // 2, np.maximum(case.lags - 1, 0)])
        shrinker.simplify("objects", [np.ones_like(case.objects)])
        shrinker.simplify("advice", _roundings(case.advice, game.prediction_space))
        shrinker.simplify("outcomes", _roundings(case.outcomes, game.outcome_space))


class _Shrinker:
    def __init__(self, target: Target, violation: Violation, effort: float) -> None:
        self.target, self.case, self.finder = target, violation.case, violation.found_by
        self.games_left, self.cost_left = GAMES * effort, COST * effort

    def accepts(self, case: Case) -> bool:
        self.games_left -= 1
        self.cost_left -= len(case.sizes) * self.target.cost(case.experts) + NUMBER_COST * case.size[0]
        verdict = self.target.try_case(case, self.finder)
        if broken := bool(verdict and verdict.status == "violated"):
            self.case = case
        return broken

    @property
    def spent(self) -> bool:
        return self.games_left <= 0 or self.cost_left <= 0

    def drop(self, number: Callable[[Case], IntArray], keep: Callable[[Case, np.ndarray], Case | None]) -> None:
        """Remove stretches of experts, packs or rounds: halves first, then quarters, and so on."""
        width = (int(number(self.case).max(initial=0)) + 1) // 2
        while width:
            start = 0
            while start <= (numbers := number(self.case)).max(initial=0) and not self.spent:
                kept = (numbers < start) | (numbers >= start + width)
                smaller = keep(self.case, kept) if kept.any() else None
                if smaller is None or not self.accepts(smaller):
                    start += width
            width //= 2

    def simplify(self, key: str, candidates: Iterable[Any]) -> None:
        """Take the first of these values, the plainest first, that still breaks the guarantee."""
        for value in candidates:
            unchanged = np.allclose(value, getattr(self.case, key), rtol=1e-12, atol=0, equal_nan=True)
            if self.spent or unchanged or self.accepts(replace(self.case, **{key: value})):
                return


def _roundings(values: Array, space: PredictionSpace) -> Iterator[Array]:
    window = finite_part(space)
    for steps in 1, 2, 10, 100, 10_000:
        yield window.from_probability(np.round(window.to_probability(values) * steps) / steps)


def _with_experts(case: Case, kept: np.ndarray) -> Case | None:
    """With one expert, ln N is 0 and almost any fault shows at once, in a game that says little about its cause."""
    return replace(case, advice=case.advice[:, kept]) if kept.sum() >= 2 else None
