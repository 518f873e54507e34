"""From a scenario to the guarantees that it puts at stake, each of which gets a search."""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gamesim.arrays import IntArray
from gamesim.contracts.forecaster import Forecaster
from gamesim.contracts.guarantee import listed
from gamesim.contracts.setup import Setup
from gamesim.contracts.source import Data, Reality, finite_part
from gamesim.errors import InputError
from gamesim.files import output_folder
from gamesim.loop.claims import with_own_steps
from gamesim.loop.delay import Delay, whole_lags
from gamesim.registry import Extras, Registry
from gamesim.scenario import Plan, Scenario, load
from gamesim.search import saving
from gamesim.search.attacks import play_short_games
from gamesim.search.climbing import climb
from gamesim.search.counterexample import counterexample
from gamesim.search.findings import Finding, ForecasterFindings, Verification
from gamesim.search.long_games import play_long_games
from gamesim.search.priors import try_priors
from gamesim.search.shrinking import shrink
from gamesim.search.target import SCENARIO, Target
from gamesim.study.runner import Runner, one_thread

FULL_SEARCHES = 8
"""More guarantees than this share the effort of this many, so that a sweep is answered in about the same time."""
WHOLE_SEARCH = 0.5
"""Below this effort, only a share of the long games, and of those with other priors, are played."""
WIDE = (40, 256)
"""The further numbers of experts in long games."""
STEP_SHARE = 0.2
"""The part of the effort that a forecaster's own proof step gets. It has no slack, so a fault shows early."""
_GAME_KEYS = ("reality", "packs", "delay", "shuffle", "experts")

_Group = tuple[str, dict[str, Any], list[Target]]
"""A forecaster's label, the settings common to the points of a sweep that give it the same targets, and those."""


def verify(
    scenario: str | Path | Mapping[str, Any],
    *,
    settings: Mapping[str, Any] | None = None,
    out: str | Path | None = None,
    effort: float = 1.0,
    plugins: Extras = (),
) -> Verification:
    """Play a scenario, then search for a game that breaks each of its guarantees and claims.

    The arguments are those of `gamesim.run`, and `effort` scales the length of the search. The scenario's seed fixes
    the result. Finding nothing is evidence, not proof.
    """
    return verify_plan(load(scenario, settings, Registry.including(plugins)), out=out, effort=effort)


def search(target: Target, effort: float) -> Finding:
    """Every step of the search for one guarantee."""
    finding = target.finding
    effort *= STEP_SHARE if finding.own_step else 1
    if finding.reason is None and (counts := _accepted(target, {2, target.experts, max(target.experts, 8)})):
        play_short_games(target, counts, effort)
        climb(target, counts, effort)
        stride = math.ceil((WHOLE_SEARCH / max(effort, 0.01)) ** 2)
        if not target.broken:
            play_long_games(target, _accepted(target, {counts[0], target.experts, *WIDE}), effort, stride)
        if not target.broken:
            try_priors(target, stride)
        if target.smallest:
            shrink(target, target.smallest, effort)
    if not finding.games:
        cause = "its auditor recorded nothing in any" if finding.status == "not checked" else "it applied in none"
        return replace(finding, reason=finding.reason or f"{cause} of the games that the search could make")
    found = counterexample(target)
    return replace(finding, status="violated" if found else "holds", counterexample=found)


def _accepted(target: Target, expert_counts: set[int]) -> list[int]:
    """Those that can be played. A forecaster with a prior accepts only its own number."""

    def accepts(count: int) -> bool:
        space, outcome = target.game.prediction_space, finite_part(target.game.outcome_space).high
        data = Data([outcome], np.full((1, count, *space.shape), space.centre), np.ones((1, target.attributes)))
        return target.play(data, 1, 0, f"{count} experts who agree") is not None

    return list(filter(accepts, sorted(expert_counts) if target.experts else [0]))


def verify_plan(
    plan: Plan,
    *,
    out: str | Path | None = None,
    effort: float = 1.0,
    progress: Callable[[int, int], None] | None = None,
) -> Verification:
    """`progress` hears how many steps are done, and how many there are: first of the scenario, then of the search."""
    if not (isinstance(effort, int | float) and 0 < effort <= 10_000):
        raise InputError(f"should be a number above 0 and at most 10,000, but is {effort!r}.", ("effort",))
    runner, folder = Runner(plan.registry), None if out is None else output_folder(out)
    for point in plan.points:
        with plan.located(point.settings):
            runner.check(point)
    if folder:
        saving.require_writable(folder)
    report = progress or (lambda done, total: None)
    with one_thread():
        groups = _play_scenario(plan, runner, report)
        total = sum(len(targets) for _, _, targets in groups)
        bounds = sum(not target.finding.own_step for _, _, targets in groups for target in targets)
        results, done = [], 0
        for label, settings, targets in groups:
            findings = [search(target, effort * FULL_SEARCHES / max(bounds, FULL_SEARCHES)) for target in targets]
            results.append(ForecasterFindings(label, findings, settings | {"seed": plan.seeds[0]}))
            report(done := done + len(findings), total)
    verification = Verification(plan.name, results)
    if folder:
        saving.save(verification, folder, plan.registry)
    return verification


def _play_scenario(plan: Plan, runner: Runner, report: Callable[[int, int], None]) -> list[_Group]:
    groups: dict[str, _Group] = {}
    done, total = 0, len(plan.seeds) * sum(len(point.scenario.forecasters) for point in plan.points)
    for point in plan.points:
        scenario = point.scenario
        for forecaster, seed in itertools.product(scenario.forecasters, plan.seeds):
            with plan.located(point.settings):
                arena = runner.seeded(point, seed)
                claims = with_own_steps(scenario.claims, forecaster, arena.setup)
                result = arena.play(forecaster, keep=False, claims=claims)
            lags = _lags(scenario, arena.reality)
            if seed == plan.seeds[0]:
                targets = list(_targets(scenario, forecaster, arena.setup, plan.registry, result.missing > 0, lags))
                key = repr((forecaster, [vars(target) for target in targets]))
                label, settings, targets = groups.get(key, (forecaster.label, point.settings, targets))
                groups[key] = label, {k: v for k, v in settings.items() if point.settings[k] == v}, targets
            keys = {key: getattr(scenario, key) or None for key in _GAME_KEYS} | {"seed": seed}
            for target in targets:
                target.record(result, lags, SCENARIO, keys)
            report(done := done + 1, total)
    return list(groups.values())


def _targets(
    scenario: Scenario, forecaster: Forecaster, setup: Setup, registry: Registry, sleepers: bool, lags: IntArray | int
) -> Iterator[Target]:
    for guarantee in listed(forecaster.guarantees(setup)):
        yield Target(forecaster, guarantee, setup, scenario.seed, registry)
    for claim in with_own_steps(scenario.claims, forecaster, setup):
        # A formula states no conditions, so it is taken to be about games like the scenario's own.
        like: dict[str, Any] = {} if claim.of else {"pack_limit": setup.largest_pack or 1, "allows_sleepers": sleepers}
        for guarantee in claim.guarantees(forecaster, setup):
            target = Target(forecaster, replace(guarantee, **like), setup, scenario.seed, registry)
            target.claims, target.longest_delay = [claim], int(np.max(lags)) if like else target.longest_delay
            yield target


def _lags(scenario: Scenario, reality: Reality) -> IntArray | int:
    if isinstance(delay := scenario.delay, Delay):
        return delay.lags(reality) if delay.rounds is None else delay.rounds
    return whole_lags(delay, reality) if delay else 0
