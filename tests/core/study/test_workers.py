"""The same numbers with one job, with two, on Dask, and after being killed."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import gamesim
from command_line import gamesim as command
from gamesim.study import workers

pytestmark = pytest.mark.usefixtures("no_report")
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
SMALL = {"reality": {"type": "iid", "rounds": 30, "experts": 2}, "forecasters": ["aa"], "repeat": 4}


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def files(folder):
    return {file.name: file.read_bytes() for file in [folder / "summary.json", *folder.glob("predictions/*")]}


@pytest.fixture
def alone(workshop):
    """What one job writes."""
    assert command(*workshop.arguments, "--jobs", 1, "--out", workshop.folder / "alone").status == 0
    assert workshop.players() == [os.getpid()] * workshop.runs
    workshop.forget()
    return files(workshop.folder / "alone")


def test_two_jobs_write_the_same_files(workshop, alone):
    assert command(*workshop.arguments, "--jobs", 2, "--out", workshop.out).status == 0
    assert len(alone) == 4
    assert files(workshop.out) == alone
    assert len(workshop.players()) == workshop.runs
    assert os.getpid() not in workshop.players()


def test_a_small_study_starts_no_workers(workshop):
    command(*workshop.arguments)
    assert set(workshop.players()) == {os.getpid()}


def test_workers_take_over_when_they_would_pay(workshop, alone, monkeypatch):
    monkeypatch.setattr("gamesim.study.coordinator._WORKER_START_SECONDS", 0)
    monkeypatch.setattr("gamesim.study.coordinator._SAVE_SECONDS", 0)
    monkeypatch.setattr("joblib.cpu_count", lambda **options: 2)
    command(*workshop.arguments, "--out", workshop.out)
    assert workshop.players()[0] == os.getpid() != workshop.players()[-1]
    assert files(workshop.out) == alone


def test_a_result_from_a_worker_has_its_moves():
    here, there = (gamesim.run(SMALL, jobs=jobs).results[-1] for jobs in (1, 2))
    np.testing.assert_array_equal(there.predictions, here.predictions)
    assert there.transcript.losses.sum() == pytest.approx(there.loss)
    assert there.trace.loss[-1] == pytest.approx(there.loss)


def notebook_forecaster(fails=False):
    """Classes that no worker can import, as a notebook's are."""

    class Says(gamesim.Learner):
        def __init__(self, level):
            self.level = level

        def predict(self, pack):
            return np.full(len(pack), self.level / (not fails))

        def observe(self, pack, predictions, outcomes):
            pass

    class Mine(gamesim.Forecaster):
        type = "mine"
        level: float = 0.0

        def start(self, setup):
            return Says(self.level)

    return Mine


def test_objects_and_classes_reach_workers():
    mine = notebook_forecaster()
    forecasters = [mine, mine(level=0.5, name="object"), {"type": "mine", "level": 0.25, "name": "named"}]
    scenario = {"reality": {"type": "recorded", "outcomes": [1]}, "forecasters": forecasters}
    study = gamesim.run(scenario | {"sweep": {"forecasters.object.level": [0.5, 1]}}, plugins=[mine], jobs=2)
    assert [result.loss for result in study.results] == [1, 0.25, 0.5625, 1, 0, 0.5625]


def test_a_failure_on_a_worker_names_the_plugin_and_its_line():
    with pytest.raises(gamesim.PluginError, match=r"(?s)mine.*ZeroDivisionError.*not fails"):
        gamesim.run(SMALL | {"forecasters": [notebook_forecaster(fails=True)]}, jobs=2)


def test_a_plugins_own_kind_of_input_error_comes_back_from_a_worker():
    class RangeError(gamesim.InputError):
        def __init__(self):
            super().__init__("is too low here.", ("level",))

    class Fussy(gamesim.Scheduler):
        random = True

        def sizes(self, reality, rng):
            if os.getpid() != coordinator:
                raise RangeError
            return [reality.rounds]

    coordinator = os.getpid()
    with pytest.raises(gamesim.InputError, match=r"^packs\.level: is too low here\."):
        gamesim.run(SMALL | {"packs": Fussy()}, jobs=2)


def test_a_worker_that_reads_other_data_stops_the_study(workshop, monkeypatch):
    def change_the_data(batches, jobs):
        workshop.data.write_text(workshop.data.read_text() + "1,1,1\n")
        return original(batches, jobs)

    original = workers.on_this_machine
    monkeypatch.setattr(workers, "on_this_machine", change_the_data)
    assert "another version of d.csv" in command(*workshop.arguments, "--jobs", 2).err


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(("sent", "status", "jobs"), [("SIGKILL", -9, 1), ("SIGINT", 130, 1), ("SIGKILL", -9, 2)])
def test_a_killed_study_plays_only_what_is_left(workshop, alone, sent, status, jobs):
    arguments = [*workshop.arguments, "--out", str(workshop.out), "--set", "forecasters.gated.until=5"]
    start = "import signal, gamesim.cli; signal.signal(signal.SIGINT, signal.default_int_handler); gamesim.cli.main()"
    with subprocess.Popen(
        [sys.executable, "-c", start, *arguments, f"--jobs={jobs}"], stdout=subprocess.PIPE
    ) as process:
        try:
            wait_until(lambda: len(workshop.players()) >= 5 + jobs and any(workshop.out.glob(".progress/runs-*")))
            process.send_signal(getattr(signal, sent))
            process.communicate(timeout=60)  # which also waits for the workers, since they hold the pipe
            assert process.returncode == status
        finally:
            process.kill()
    assert not (workshop.out / "summary.json").exists()
    workshop.forget()
    workshop.open_gate()
    assert command(*arguments).status == 0
    assert len(workshop.players()) in ([workshop.runs - 5] if jobs == 1 else range(workshop.runs - 5, workshop.runs))
    assert files(workshop.out) == alone


@pytest.fixture
def cluster(tmp_path):
    """The address of a real scheduler, and the processes of its two workers."""
    distributed = pytest.importorskip("distributed")
    processes, contact = [], tmp_path / "scheduler.json"

    def start(*arguments):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        processes.append(subprocess.Popen([sys.executable, "-m", "dask", *arguments, *LOOPBACK], cwd=tmp_path, **quiet))

    try:
        start("scheduler", "--port", "0", "--scheduler-file", str(contact))
        wait_until(lambda: contact.exists() and contact.read_text().endswith("}"))
        address = json.loads(contact.read_text())["address"]
        assert address.startswith("tcp://127.0.0.1:")
        for _ in range(2):
            start("worker", address, "--no-nanny", "--nthreads", "1", "--local-directory", str(tmp_path))
        with distributed.Client(address) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_that_loses_a_worker_writes_the_same_files(workshop, alone, cluster):
    address, (doomed, survivor) = cluster

    def kill_one_mid_game():
        try:
            wait_until(lambda: set(workshop.players()[4:]) == {doomed.pid, survivor.pid})
            doomed.kill()
        finally:
            workshop.open_gate()

    with ThreadPoolExecutor() as pool:
        killing = pool.submit(kill_one_mid_game)
        options = ["--cluster", address, "--out", workshop.out, "--set", "forecasters.gated.until=4"]
        ended = command(*workshop.arguments, *options)
        killing.result()
    assert (ended.status, ended.err) == (0, "")
    assert len(workshop.players()) > workshop.runs
    assert files(workshop.out) == alone


def test_bad_input_on_a_cluster_is_an_input_error_with_its_place(cluster):
    class Fussy(notebook_forecaster()):
        def start(self, setup):
            if os.getpid() != coordinator:
                raise gamesim.InputError("is too low here.", ("level",))
            return super().start(setup)

    coordinator = os.getpid()
    with pytest.raises(gamesim.InputError, match=r"^forecasters\.0\.level: is too low here\."):
        gamesim.run(SMALL | {"forecasters": [Fussy()]}, cluster=cluster[0])


def test_a_cluster_without_dask_names_the_package(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(gamesim.InputError, match=r'pip install "dask\[distributed\]"'):
        next(workers.on_cluster([], "unused"))
