"""What is learnt about a study before any game is played: that it can be played, and how large it is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from gamesim.contracts.game import Game
from gamesim.errors import InputError
from gamesim.scenario import Plan, Point, limits
from gamesim.study.arenas import transcript_bytes
from gamesim.study.runner import Runner

_HOLDERS = "Take fewer rounds, or smaller packs, or do without --out, `oracles` and `experts`, which hold every round."
_RESULT_BYTES, _EXPERT_BYTES = 10_000, 700
"""The memory of one result, and what each expert adds to it, while the summary is being written."""
_LONG_GAME = 10**7


@dataclass(frozen=True)
class CheckedPoint:
    game: Game
    """As the data has shaped it."""
    rounds: int
    """In one run, over all its forecasters."""
    hashes: dict[str, str]
    transcript_bytes: int


def preflight(plan: Plan, runner: Runner, *, with_predictions: bool) -> list[CheckedPoint]:
    lengths = [getattr(point.scenario.reality, "rounds", None) for point in plan.points]
    if any(isinstance(rounds, int) and rounds > _LONG_GAME for rounds in lengths):
        # Finding the largest pack takes a pass over the game, so whatever is refused without packs is refused first.
        unpacked = [replace(one, scenario=one.scenario.model_copy(update={"packs": None})) for one in plan.points]
        _check_points(plan, unpacked, Runner(plan.registry), with_predictions)
    return _check_points(plan, plan.points, runner, with_predictions)


def _check_points(plan: Plan, points: Sequence[Point], runner: Runner, with_predictions: bool) -> list[CheckedPoint]:
    checked, played, results, held = [], 0, 0, 0
    for point in points:
        with plan.located(point.settings if point.number else None):
            arena, count = runner.arena(point), len(point.scenario.forecasters)
            rounds, size = arena.reality.rounds, transcript_bytes(arena.reality)
            results += count * len(plan.seeds) * (_RESULT_BYTES + _EXPERT_BYTES * len(arena.setup.experts))
            whole_games = size * count if with_predictions or point.scenario.oracles else 0
            one_pack = size * (arena.setup.largest_pack or 1) // rounds
            held = max(held, whole_games + one_pack + 16 * rounds * len(point.scenario.experts))
            played += rounds * count * len(plan.seeds)
            _check_size(played, results, held)
            runner.check(point)
        checked.append(CheckedPoint(arena.game, rounds * count, dict(arena.reality.hashes), size))
    return checked


def _check_size(rounds: int, results: int, transcripts: int) -> None:
    if rounds > limits.ROUNDS:
        raise InputError(f"this study has more than the limit of {limits.ROUNDS:,} rounds. Take fewer.", ("reality",))
    if (size := results + transcripts) > limits.MEMORY_BYTES:
        need = f"this study would need at least {size / 1e9:,.1f} GB, and the limit is {limits.MEMORY_BYTES / 1e9:g} GB"
        if results > transcripts:
            raise InputError(f"{need}. Take fewer repeats or points.", ("repeat",))
        raise InputError(f"{need}. {_HOLDERS}", ("reality",))
