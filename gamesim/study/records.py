"""A study's results as the plain data that comes from workers and from a saved folder."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

from gamesim.contracts.game import Game
from gamesim.contracts.guarantee import Verdict
from gamesim.report.statistics import StudyResult
from gamesim.results import Result, Score

_NOT_DATA = {"game", "settings", "kept_predictions", "load_transcript", "load_trace"}
_RECORDED = [one.name for one in fields(Result) if one.name not in _NOT_DATA]


@dataclass(frozen=True)
class RunRecord:
    """The games of every forecaster at one point with one seed: the unit that is sent to a worker, and saved."""

    point: int
    seed: int
    records: list[dict[str, Any]]


def to_record(result: Result) -> dict[str, Any]:
    return {name: getattr(result, name) for name in _RECORDED} | {
        "guarantees": [vars(verdict) for verdict in result.guarantees],
        "segments": {name: vars(score) for name, score in result.segments.items()},
    }


def from_record(
    record: dict[str, Any], game: Game, settings: dict[str, Any], in_full: Callable[..., Result]
) -> StudyResult:
    """`in_full` gives the same game with its moves, and is called only if someone asks for them."""
    rebuilt: dict[str, Any] = {
        "guarantees": [Verdict(**verdict) for verdict in record["guarantees"]],
        "segments": {name: Score(**score) for name, score in record["segments"].items()},
        "remarks": tuple(record["remarks"]),
    }
    return StudyResult(
        **record | rebuilt,
        game=game,
        settings=settings,
        load_transcript=lambda: in_full(trace=False).transcript,
        load_trace=lambda: in_full(trace=True).trace,
    )
