"""Playing every source that offers itself for the search, whoever wrote it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gamesim.arrays import IntArray
from gamesim.contracts.source import Source
from gamesim.errors import InputError
from gamesim.results import Result
from gamesim.search.case import Case, game_keys
from gamesim.search.target import Target

PACKS = 100
"""The length of most short games, at an effort of 1."""
ALL_PLANS = 0.3
"""Below this effort, the attacks share the plans out instead of each playing all of them."""
MOST_VALUES = 250_000
"""Roughly how many numbers one short game may hold."""
MOST_LAGS = 100_000
"""The most rounds with a lag of their own, since a counterexample lists those."""


@dataclass(frozen=True)
class Plan:
    """All that the search fixes about an attack's game."""

    experts: int
    rounds: int
    packs: IntArray | int = 1
    lags: IntArray | int = 0
    attributes: int = 0


@dataclass(frozen=True)
class Attack:
    """A source, with one entry of its `attacks`."""

    plugin: type[Source]
    parameters: Mapping[str, Any]

    def source(self, target: Target, plan: Plan) -> Source:
        given = self.parameters.get("experts")
        sizes = {
            "rounds": plan.rounds,
            "experts": {**given, "count": plan.experts} if isinstance(given, Mapping) else plan.experts,
            "attributes": plan.attributes,
            "rounds_per_move": int(np.min(plan.packs) + np.min(plan.lags)),
        }
        taken = {key: size for key, size in sizes.items() if key in self.plugin.model_fields}
        return self.plugin.parse({**self.parameters, **taken}, target.registry)

    def play(self, target: Target, plan: Plan, *, keep: bool = True) -> Result | None:
        try:
            source = self.source(target, plan)
        except InputError:
            return None
        result = target.play(source, plan.packs, plan.lags, source.type, keep=keep)
        target.record(result, plan.lags, source.type, {"reality": source, **game_keys(plan.packs, plan.lags)})
        return result


def pairings(target: Target, plans: Sequence[Plan], stride: int) -> Iterator[tuple[Attack, Plan]]:
    """Each attack with one plan in `stride`. The next attack starts one plan later."""
    sources = target.registry.plugins("source").values()
    attacks = [Attack(plugin, parameters) for plugin in sources for parameters in plugin.attacks]
    return ((one, plan) for number, one in enumerate(attacks) for plan in plans[number % stride :: stride])


def play_short_games(target: Target, expert_counts: list[int], effort: float) -> None:
    rng, plans = np.random.default_rng(target.seed), list(_plans(target, expert_counts, effort))
    for attack, plan in pairings(target, plans, min(math.ceil(ALL_PLANS / effort), len(plans))):
        result = attack.play(target, plan)
        if result and result.expert_losses and target.sleepers and plan.experts == expert_counts[0]:
            case, finder = _with_sleepers(Case.played(result.transcript, plan.lags), rng), attack.plugin.type
            target.finding.count(target.try_case(case, finder), finder)


def _with_sleepers(case: Case, rng: np.random.Generator) -> Case:
    """The same game, but one expert joins late, another leaves early, or both."""
    advice, (joiner, leaver) = case.advice.copy(), rng.integers(case.experts, size=2)
    advice[: rng.integers(len(case)), joiner] = np.nan
    advice[rng.integers(2 * len(case)) :, leaver] = np.nan
    return replace(case, advice=advice)


def _plans(target: Target, expert_counts: list[int], effort: float) -> Iterator[Plan]:
    packs, rng = max(10, round(PACKS * effort)), np.random.default_rng(target.seed)
    largest = target.largest_pack or 20
    schedules = [np.full(packs, size) for size in sorted({1, min(4, largest), largest})]
    if largest > 1:
        schedules += [rng.integers(1, largest + 1, packs), np.resize([1] * 9 + [largest], packs)]

    def plan(experts: int, sizes: IntArray, lag: int = 0) -> Plan:
        sizes = target.fitted(sizes, experts, min(effort, 20) * MOST_VALUES)
        return Plan(experts, int(sizes.sum()), sizes, lag, target.attributes)

    yield from (plan(experts, sizes) for experts in expert_counts for sizes in schedules)
    if longest := target.longest_delay:
        yield from (plan(expert_counts[0], sizes, longest) for sizes in (schedules[0], schedules[-1]))
        for lag in sorted({min(2, longest), longest}):  # outcomes overtake one another
            single = plan(expert_counts[0], np.ones(min(3 * packs, MOST_LAGS), np.int64))
            yield replace(single, lags=rng.integers(lag + 1, size=single.rounds))
