"""Playing runs in one process."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from gamesim.contracts.source import Reality, Stream
from gamesim.errors import InputError, PluginError, under
from gamesim.loop.arena import Arena
from gamesim.loop.claims import claimed
from gamesim.registry import Registry
from gamesim.results import Result
from gamesim.scenario import Point, Scenario
from gamesim.study.arenas import ARENA_KEYS, Arenas, transcript_bytes
from gamesim.study.predictions import predictions_csv
from gamesim.study.records import RunRecord, to_record

_KEPT_BYTES = 10**9
"""The most that the games which it keeps may come to. Any others are played again if they are asked for."""


def one_thread() -> Any:
    """A context in which BLAS has one thread. It rounds a sum differently when threads share it."""
    return threadpool_limits(1, "blas")


class Runner:
    def __init__(self, registry: Registry | None = None, *, keeps: bool = False) -> None:
        self.arena = Arenas(registry).of
        self._oracles: dict[tuple[str, int], list[dict[str, Any]]] = {}
        self._kept: dict[tuple[int, int, int, bool], Result] = {}
        """By point, seed, forecaster, and whether the trace is wanted."""
        self._room = _KEPT_BYTES if keeps else 0

    def check(self, point: Point) -> None:
        arena = self.arena(point)
        for position, forecaster in enumerate(point.scenario.forecasters):
            with _blaming_forecaster(position):
                arena.check(forecaster)
                claimed(point.scenario.claims, forecaster, arena.setup)
        for position, oracle in enumerate(point.scenario.oracles):
            with under("oracles", position):
                oracle.check(arena.game, len(arena.setup.experts), arena.reality.rounds)

    def run(
        self, point: Point, seed: int, *, with_predictions: bool, progress: Callable[[int], None] | None = None
    ) -> tuple[RunRecord, bytes | None]:
        """Play every forecaster. Predictions, as CSV, are made for the first seed alone."""
        arena, first = self.seeded(point, seed), seed == point.scenario.seed
        size, saving = transcript_bytes(arena.reality), first and with_predictions
        results, records = [], []
        for position in range(len(point.scenario.forecasters)):
            keep = first and size <= self._room
            needs_moves = keep or saving or bool(point.scenario.oracles)
            trace = keep and saving and not point.settings  # the report is sure to draw this game
            result = _play(arena, point.scenario, position, keep=needs_moves, trace=trace, progress=progress)
            if keep:
                self._kept[point.number, seed, position, False] = result
                self._kept[point.number, seed, position, trace] = result
                self._room -= size
            results.append(result)
            forecasts = _forecasts(result, arena.reality) if first and result.unscored else []
            oracles = self._score_oracles(point, seed, result, arena.reality) if point.scenario.oracles else []
            records.append(to_record(result) | {"oracles": oracles, "forecasts": forecasts})
        table = predictions_csv(results, arena.reality) if saving else None
        return RunRecord(point.number, seed, records), table

    def in_full(self, point: Point, seed: int, position: int, loss: float, *, trace: bool) -> Result:
        """A game that was played before, here or elsewhere, with its trace or else with its moves."""
        if kept := self._kept.get((point.number, seed, position, trace)):
            return kept
        with one_thread():
            result = _play(self.seeded(point, seed), point.scenario, position, keep=not trace, trace=trace)
        if not np.isclose(result.loss, loss, rtol=1e-9, atol=0, equal_nan=True):
            raise PluginError(
                f"{result.forecaster} lost {loss:g}, but {result.loss:g} when its game was played again. "
                "Either the data has changed, or a plugin is random without using the generator that it is given."
            )
        return result

    def seeded(self, point: Point, seed: int) -> Arena:
        arena = self.arena(point)
        return arena if seed == point.scenario.seed else arena.reseeded(seed)

    def _score_oracles(self, point: Point, seed: int, result: Result, reality: Reality) -> list[dict[str, Any]]:
        scenario = point.scenario
        random = scenario.reality.random or scenario.shuffle or scenario.experts
        key = (point.key(*ARENA_KEYS, "oracles") + repr(result.game), seed if random else 0)
        if key not in self._oracles or not isinstance(reality, Stream):
            self._oracles[key] = []
            for position, oracle in enumerate(scenario.oracles):
                with under("oracles", position):
                    self._oracles[key].append(result.oracle(oracle).summary())
        return self._oracles[key]


def _play(arena: Arena, scenario: Scenario, position: int, **options: Any) -> Result:
    with _blaming_forecaster(position):
        return arena.play(scenario.forecasters[position], claims=scenario.claims, **options)


@contextmanager
def _blaming_forecaster(position: int) -> Iterator[None]:
    """Point a mistake at one forecaster, unless it is about another part of the scenario."""
    try:
        yield
    except InputError as error:
        elsewhere = error.key and error.key[0] in (*ARENA_KEYS, "claims")
        raise (error if elsewhere else error.under("forecasters", position)) from None


def _forecasts(result: Result, reality: Reality) -> list[dict[str, Any]]:
    transcript = result.transcript
    rounds = np.flatnonzero(np.isnan(transcript.outcomes))
    rows = rounds if transcript.order is None else transcript.order[rounds]
    unscored = zip(rounds.tolist(), rows.tolist(), transcript.predictions[rounds].tolist(), strict=True)
    return [{"round": index + 1, "place": reality.place(row), "prediction": value} for index, row, value in unscored]
