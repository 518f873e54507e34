"""Long and wide games, which are played again at a greater length while they use more and more of the bound."""

import math
from dataclasses import dataclass, replace

import numpy as np

from gamesim.contracts.source import Adversary
from gamesim.errors import InputError
from gamesim.scenario import limits
from gamesim.search.attacks import Attack, Plan, pairings
from gamesim.search.target import Target

LONG = 100_000
"""The rounds of each attack's longest first game, at an effort of 1, where a round is cheap enough."""
FIRST_COST = 2e7
"""What that game may cost. With more experts, packs or late outcomes, it has an eighth of its rounds and cost."""
FEWEST = 1_500
"""Its rounds, however much they cost."""
FURTHER_COST = 2e9
"""What all the longer games may cost."""
FACTOR = 4
"""How many times longer each game of an attack is than the one before."""
LEAST_GROWTH = 1e-4
"""A share of the bound that grows by less than this part of itself has settled."""


@dataclass
class _Series:
    """One attack's games, which differ only in length."""

    attack: Attack
    plan: Plan
    round_cost: float
    used: float = 0.0
    rounds_needed: float = math.inf
    """When the bound would break, if the share that is used went on growing by the same factor."""

    def lengthen(self, target: Target) -> None:
        self.plan = replace(self.plan, rounds=FACTOR * self.plan.rounds)
        verdict = target.verdict(self.attack.play(target, self.plan, keep=False))
        before, self.used, self.rounds_needed = self.used, (verdict and verdict.used) or 0.0, math.inf
        if 0 < before * (1 + LEAST_GROWTH) < self.used < 1:
            steps = min(math.log(self.used) / math.log(before / self.used), 100)
            self.rounds_needed = self.plan.rounds * FACTOR**steps

    @property
    def growing(self) -> bool:
        return self.rounds_needed <= limits.ROUNDS

    @property
    def next_cost(self) -> float:
        return FACTOR * self.plan.rounds * self.round_cost


def play_long_games(target: Target, expert_counts: list[int], effort: float, stride: int) -> None:
    """It stops at the first violation. Objects are left out, since kernels take quadratic time."""
    started = []
    for attack, plan in pairings(target, _plans(target, expert_counts), stride):
        try:
            reality = attack.source(target, plan).open(target.game, np.random.default_rng(0))
        except InputError:
            continue
        cost = target.cost(plan.experts, adaptive=isinstance(reality, Adversary))
        rounds = effort * plan.rounds / LONG * min(max(FEWEST, FIRST_COST / cost), LONG)
        started.append(_Series(attack, replace(plan, rounds=math.ceil(rounds / FACTOR**2)), cost))
    for series in started * 2:
        if not target.broken:
            series.lengthen(target)
    budget = 0.0
    # Either order alone can spend everything on games that only ever approach the bound.
    for order in (lambda one: -one.used), (lambda one: one.rounds_needed * one.round_cost):
        budget += effort * FURTHER_COST / stride / 2
        while not target.broken and (growing := [one for one in started if one.growing and one.next_cost <= budget]):
            series = min(growing, key=order)
            budget -= series.next_cost
            series.lengthen(target)
    closest = max(started, key=lambda one: one.used, default=None)
    if closest and closest.growing and not target.broken:
        target.finding.growing_at = closest.plan.rounds


def _plans(target: Target, expert_counts: list[int]) -> list[Plan]:
    """Each has the most rounds that its first game may have."""
    fewest, shorter = expert_counts[0], LONG // 8
    plans = [Plan(fewest, LONG), *(Plan(experts, shorter) for experts in expert_counts[1:])]
    if (size := target.largest_pack or 4) > 1:
        plans.append(Plan(fewest, shorter, packs=size))
    if target.longest_delay:
        plans.append(Plan(fewest, shorter, lags=target.longest_delay))
    return plans
