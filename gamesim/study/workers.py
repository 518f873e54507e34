"""Playing batches in other processes: joblib's on this machine, or a Dask cluster's."""

import functools
import os
import pickle
import signal
import sys
import threading
import time
import warnings
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any

from gamesim.errors import GamesimError, InputError, PluginError
from gamesim.scenario import Point
from gamesim.study.records import RunRecord
from gamesim.study.runner import Runner, one_thread
from gamesim.text import prints_aside


@functools.cache
def _version() -> str:
    return version("gamesim")


@dataclass(frozen=True)
class Batch:
    """Some seeds of one point, with all that a process needs to play them."""

    study: str
    """Tells a worker whether the data that it holds is still this study's."""
    point: Point
    seeds: Sequence[int]
    with_predictions: bool
    hashes: Mapping[str, str]
    version: str = field(default_factory=_version)


Failure = tuple[int, int, type[GamesimError], tuple[Any, ...]]
"""A point, a seed, and the class and arguments of the error there. Dask cannot carry every exception as it is."""
Finished = tuple[list[RunRecord], bytes | None, Failure | None]
"""A batch's runs, and its predictions as CSV if they include the first seed, or else what stopped it."""
_PLAYING = threading.Lock()
"""The threads of a Dask worker share its data and caches, so they take turns."""


def can_send(points: Sequence[Point]) -> bool:
    try:
        return bool(_pickled(points))
    except InputError:
        return False


def _pickled(batch: object) -> bytes:
    """By value, so that plugins from files and notebooks need nothing installed on the worker."""
    import cloudpickle

    try:
        return bytes(cloudpickle.dumps(batch))
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        raise InputError(f"a plugin cannot be sent to workers: {error}. Run with --jobs 1.") from None


def play_batch(pickled: bytes) -> Finished:
    batch: Batch = pickle.loads(pickled)
    played = []
    with _PLAYING, prints_aside():
        runner = _runner_of(batch.study)
        try:
            _check_same_inputs(batch, runner)
            with one_thread():
                for seed in batch.seeds:
                    played.append(runner.run(batch.point, seed, with_predictions=batch.with_predictions))
        except GamesimError as error:
            return [], None, (batch.point.number, batch.seeds[len(played)], *_plain_error(error))
    return [run for run, _ in played], played[0][1], None


def _plain_error(error: GamesimError) -> tuple[type[GamesimError], tuple[Any, ...]]:
    if isinstance(error, InputError):
        return InputError, (error.message, error.key)
    return PluginError if isinstance(error, PluginError) else GamesimError, (str(error),)


def _check_same_inputs(batch: Batch, runner: Runner) -> None:
    if (here := _version()) != batch.version:
        raise GamesimError(f"a worker has gamesim {here}, not {batch.version}. Install the same one everywhere.")
    for name, digest in runner.arena(batch.point).reality.hashes.items():
        if batch.hashes.get(name) != digest:
            raise InputError(f"a worker read another version of {name}. Give all the same file.", ("reality",))


@functools.lru_cache(maxsize=1)
def _runner_of(study: str) -> Runner:
    return Runner()


def _end_with(parent: int) -> None:
    """Stop this worker if its parent is killed, and leave Ctrl-C to the parent."""

    def watch() -> None:
        while sys.platform == "win32" or os.getppid() == parent:  # on Windows a launcher may stand between
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def on_this_machine(batches: Sequence[Batch], jobs: int) -> Generator[Finished, None, None]:
    from concurrent.futures import BrokenExecutor

    from joblib import Parallel, delayed

    pickled = [_pickled(batch) for batch in batches]
    orphans = {"initializer": _end_with, "initargs": (os.getpid(),)}
    parallel = Parallel(jobs, backend="loky", batch_size=1, return_as="generator_unordered", **orphans)
    arrivals = parallel(delayed(play_batch)(one) for one in pickled)
    try:
        for finished in arrivals:  # noqa: UP028 (`yield from` would close `arrivals` before the warning is off)
            yield finished
    except BrokenExecutor:
        raise GamesimError("a worker process died, perhaps for lack of memory. Try fewer --jobs.") from None
    finally:
        with warnings.catch_warnings(action="ignore"):  # after Ctrl-C, joblib warns of the results that go unused
            arrivals.close()


def on_cluster(batches: Sequence[Batch], address: str) -> Generator[Finished, None, None]:
    try:
        import distributed
    except ImportError:
        raise InputError('--cluster needs Dask. Install it with: pip install "dask[distributed]"') from None
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}. Give it as tcp://HOST:PORT.") from None
    with client:
        futures = client.map(play_batch, [_pickled(batch) for batch in batches], pure=False)
        arrivals = distributed.as_completed(futures, loop=client.loop)
        del futures  # the cluster frees each result once it has been taken
        for future in arrivals:
            try:
                yield future.result()
            except Exception as error:
                raise GamesimError(f"the cluster could not finish: {type(error).__name__}: {error}") from None
