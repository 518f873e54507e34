"""From a plan to a study: check it, play what is left of it, and save."""

import functools
import itertools
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gamesim.errors import InputError, PluginError
from gamesim.output.folder import OutputFolder
from gamesim.registry import Extras, Registry
from gamesim.report.statistics import StudyResult
from gamesim.scenario import Plan, limits, load
from gamesim.study import workers
from gamesim.study.folder import NAMES, StudyFolder
from gamesim.study.preflight import CheckedPoint, preflight
from gamesim.study.provenance import provenance
from gamesim.study.records import RunRecord, from_record
from gamesim.study.runner import Runner, one_thread
from gamesim.study.study import Study

_SAVE_SECONDS = 0.25
"""Runs that are quicker than this are saved together."""
_WORKER_START_SECONDS = 3.0
"""What a new worker spends on imports, before it reads the data."""
_BATCH_ROUNDS = 200_000


def run(
    scenario: str | Path | Mapping[str, Any] | Plan,
    *,
    settings: Mapping[str, Any] | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    cluster: str | None = None,
    plugins: Extras = (),
    progress: Callable[[int, int], None] | None = None,
) -> Study:
    """Play a scenario: a path, the name of a bundled one, or a dict, which may hold plugin objects and classes.

    The options are those of `gamesim run`. `settings` maps dotted keys to values, as `--set` does, and `plugins` has
    the files or the classes of any plugins that the scenario names and that are not installed.
    `progress` hears how many rounds have been played, and how many there are in all.
    """
    plan = scenario if isinstance(scenario, Plan) else load(scenario, settings, Registry.including(plugins))
    if jobs is not None and not (isinstance(jobs, int) and jobs >= 1):
        raise InputError(f"should be a whole number, 1 or more, but is {jobs!r}.", ("jobs",))
    if jobs and cluster:
        raise InputError("--jobs and --cluster both choose the workers. Keep one of them.")
    runner = Runner(plan.registry, keeps=True)
    checked = preflight(plan, runner, with_predictions=out is not None)
    origin = provenance(plan, [point.hashes for point in checked])
    with ExitStack() as locked:
        folder = None
        if out is not None:
            output = locked.enter_context(OutputFolder(out, NAMES))
            folder = StudyFolder(output, plan, [point.game for point in checked], origin, overwrite=overwrite)
        coordinator = _Coordinator(plan, runner, checked, folder, progress)
        resumed = len(coordinator.runs)
        coordinator.play(jobs, cluster)
        study = Study(plan, list(coordinator.results()), origin, resumed)
        for repeats in study.repeats:
            repeats.judge_expectations()
        if folder:
            folder.finish(study)
    return study


@dataclass
class _Coordinator:
    plan: Plan
    runner: Runner
    checked: list[CheckedPoint]
    folder: StudyFolder | None
    progress: Callable[[int, int], None] | None

    def __post_init__(self) -> None:
        self.runs = {(run.point, run.seed): run for run in (self.folder.finished() if self.folder else ())}
        rounds, seeds = sum(point.rounds for point in self.checked), len(self.plan.seeds)
        if self.folder and not self.runs:
            self.folder.require_space(2 * rounds + 500 * len(self.checked) * seeds)
        self.played, self.total = sum(self.checked[point].rounds for point, _ in self.runs), rounds * seeds

    def play(self, jobs: int | None, cluster: str | None) -> None:
        if not cluster and (jobs in (None, 1) or len(self._left()) == 1):
            with one_thread():
                jobs = self._play_here(until_workers_pay=jobs is None)
        if not (left := self._left()):
            return
        jobs = min(jobs or 8, len(left))
        batches = list(self._batches(left, jobs))
        arrivals = workers.on_cluster(batches, cluster) if cluster else workers.on_this_machine(batches, jobs)
        for runs, predictions, failure in arrivals:
            if failure:
                arrivals.close()
                number, seed, kind, arguments = failure
                if kind is PluginError:  # code that was sent to a worker has lost its file and its lines
                    self._run(number, seed)
                with self._located(number, seed):
                    raise kind(*arguments)
            self._take(runs, predictions)
            self._advance(len(runs) * self.checked[runs[0].point].rounds)

    def results(self) -> Iterator[StudyResult]:
        for point, seed in itertools.product(self.plan.points, self.plan.seeds):
            for position, record in enumerate(self.runs[point.number, seed].records):
                in_full = functools.partial(self.runner.in_full, point, seed, position, record["loss"])
                yield from_record(record, self.checked[point.number].game, point.settings | {"seed": seed}, in_full)

    def _run(self, number: int, seed: int) -> tuple[RunRecord, bytes | None]:
        point, progress = self.plan.points[number], self.progress and self._advance
        with self._located(number, seed):
            return self.runner.run(point, seed, with_predictions=self.folder is not None, progress=progress)

    def _located(self, number: int, seed: int) -> AbstractContextManager[None]:
        settings = self.plan.points[number].settings
        return self.plan.located(settings if seed == self.plan.seeds[0] else settings | {"seed": seed})

    def _left(self) -> list[tuple[int, int]]:
        return [key for key in itertools.product(range(len(self.plan.points)), self.plan.seeds) if key not in self.runs]

    def _play_here(self, *, until_workers_pay: bool) -> int:
        """Play in this process. Returns how many workers should take over whatever is left."""
        left, unsaved, saved_at = self._left(), [], time.monotonic()
        warm_at = started = saved_at
        for count, (number, seed) in enumerate(left, 1):
            run, predictions = self._run(number, seed)
            unsaved.append(run)
            now = time.monotonic()
            warm_at = now if count == 1 else warm_at
            if predictions is None and now - saved_at < _SAVE_SECONDS and count < len(left):
                continue
            self._take(unsaved, predictions)
            unsaved, saved_at = [], now
            # The first run may have paid for compiling, so it sets the pace only if it was far too long for that.
            pace = (now - warm_at) / (count - 1) if count > 1 else max(0.0, now - started - 10)
            if until_workers_pay and (jobs := self._jobs_that_pay(pace, len(left) - count)) > 1:
                return jobs
        return 1

    def _jobs_that_pay(self, seconds_a_run: float, runs: int) -> int:
        if seconds_a_run * runs < 2 * _WORKER_START_SECONDS:
            return 1
        from joblib import cpu_count

        fit = limits.MEMORY_BYTES // (4 * max(point.transcript_bytes for point in self.checked))
        jobs: int = max(1, min(cpu_count(only_physical_cores=True), runs, fit))
        saving = seconds_a_run * runs * (1 - 1 / jobs)
        return jobs if saving > 2 * _WORKER_START_SECONDS and workers.can_send(self.plan.points) else 1

    def _batches(self, left: list[tuple[int, int]], jobs: int) -> Iterator[workers.Batch]:
        """Batches large enough to be worth sending, and small enough to keep all busy and lose little in a crash."""
        study = uuid.uuid4().hex
        for number, keys in itertools.groupby(left, lambda key: key[0]):
            seeds = [seed for _, seed in keys]
            size = max(1, min(_BATCH_ROUNDS // self.checked[number].rounds, len(left) // (16 * jobs)))
            for start in range(0, len(seeds), size):
                point, some = self.plan.points[number], seeds[start : start + size]
                yield workers.Batch(study, point, some, self.folder is not None, self.checked[number].hashes)

    def _take(self, runs: list[RunRecord], predictions: bytes | None) -> None:
        """Any predictions are those of the last run's point."""
        if self.folder:
            self.folder.save(runs, predictions)
        self.runs |= {(run.point, run.seed): run for run in runs}

    def _advance(self, rounds: int) -> None:
        self.played += rounds
        if self.progress:
            self.progress(self.played, self.total)
