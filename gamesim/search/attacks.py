"""Playing every source that offers itself for the search, whoever wrote it."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from gamesim.arrays import IntArray
from gamesim.contracts.source import Source
from gamesim.errors import InputError
from gamesim.search.case import Case
from gamesim.search.target import Target

PACKS = 100
"""The length of most games, at an effort of 1."""
LONG = 15
"""How many times longer one game of each attack is, for bounds that give way slowly."""
ALL_PLANS = 0.3
"""Below this effort, the attacks share the plans out instead of each playing all of them."""
MOST_VALUES = 250_000
"""Roughly how many numbers one game may hold."""


def attack(target: Target, expert_counts: list[int], effort: float) -> None:
    rng, sources = np.random.default_rng(target.seed), target.registry.plugins("source").values()
    plans = list(_plans(target, expert_counts, effort))
    stride = min(math.ceil(ALL_PLANS / effort), len(plans))
    attacks = [(plugin, parameters) for plugin in sources for parameters in plugin.attacks]
    for number, (plugin, parameters) in enumerate(attacks):
        for experts, sizes, delay in plans[number % stride :: stride]:
            rounds = int(sizes.sum())
            try:
                source = _sized(plugin, parameters, target, rounds, experts)
            except InputError:
                continue
            packs = None if len(sizes) == rounds else sizes  # single rounds suit a source of any length
            result = target.play(source, packs, delay, plugin.type)
            target.record(result, delay, plugin.type, {"reality": source, "packs": packs, "delay": delay or None})
            if result and result.expert_losses and target.sleepers and experts == expert_counts[0]:
                case = _with_sleepers(Case.played(result.transcript, delay), rng)
                target.finding.count(target.try_case(case, plugin.type), plugin.type)


def _with_sleepers(case: Case, rng: np.random.Generator) -> Case:
    """The same game, but one expert joins late, another leaves early, or both."""
    advice, (joiner, leaver) = case.advice.copy(), rng.integers(case.experts, size=2)
    advice[: rng.integers(len(case)), joiner] = np.nan
    advice[rng.integers(2 * len(case)) :, leaver] = np.nan
    return replace(case, advice=advice)


def _plans(target: Target, expert_counts: list[int], effort: float) -> Iterator[tuple[int, IntArray, int]]:
    """The number of experts, the pack sizes and the delay of each game that an attack plays."""
    packs = max(10, round(PACKS * effort))
    largest = target.largest_pack or 20
    schedules = [np.full(packs, size) for size in sorted({1, min(4, largest), largest})]
    if largest > 1:
        rng = np.random.default_rng(target.seed)
        schedules += [rng.integers(1, largest + 1, packs), np.resize([1] * 9 + [largest], packs)]
    plans = [(experts, sizes, 0) for experts in expert_counts for sizes in schedules]
    if not target.attributes:  # kernels take quadratic time
        plans.append((expert_counts[0], np.ones(LONG * packs, np.int64), 0))
    if target.longest_delay:
        plans += [(expert_counts[0], sizes, target.longest_delay) for sizes in (schedules[0], schedules[-1])]
    for experts, sizes, delay in plans:
        yield experts, target.fitted(sizes, experts, min(effort, 20) * MOST_VALUES), delay


def _sized(plugin: type[Source], parameters: Mapping[str, Any], target: Target, rounds: int, experts: int) -> Source:
    given = parameters.get("experts")
    advisers = {**given, "count": experts} if isinstance(given, Mapping) else experts
    sizes = {"rounds": rounds, "experts": advisers, "attributes": target.attributes}
    taken = {key: size for key, size in sizes.items() if key in plugin.model_fields}
    return plugin.parse({**parameters, **taken}, target.registry)
