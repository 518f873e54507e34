import csv
import errno
import hashlib
import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import gamesim
from command_line import gamesim as command

pytestmark = pytest.mark.usefixtures("no_report")


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def columns(path):
    with path.open(newline="", encoding="utf-8") as file:
        return {name: cells for name, *cells in zip(*csv.reader(file), strict=True)}


@pytest.fixture
def finished(workshop):
    workshop.arguments += ["--out", workshop.out]
    assert command(*workshop.arguments).out == (workshop.out / "summary.json").read_text()
    workshop.forget()
    return workshop


def test_the_summary_says_what_the_numbers_came_from(finished):
    provenance = json.loads((finished.out / "summary.json").read_text())["provenance"]
    assert provenance["data"] == {"d.csv": hashlib.sha256(finished.data.read_bytes()).hexdigest()}
    assert list(provenance["plugins"]) == ["forecaster:gated"]
    assert (provenance["seed"], provenance["versions"]["numpy"]) == (0, np.__version__)


def test_the_saved_scenario_runs_again(finished):
    again = command("run", finished.out / "scenario.yaml", "--plugin", finished.plugin, "--json")
    assert again.out == (finished.out / "summary.json").read_text()


def test_a_finished_study_is_not_played_again_and_still_has_its_moves(finished):
    study = gamesim.run(finished.scenario, plugins=[finished.plugin], out=finished.out)
    assert (finished.players(), study.resumed) == ([], finished.runs)
    saved = columns(finished.out / "predictions" / "point-1.csv")
    assert list(saved) == ["round", "unshuffled round", "pack", "outcome", "bold", "gated"]
    assert list(map(float, saved["gated"])) == study.results[1].predictions.tolist()
    outcomes = columns(finished.data)["y"]
    assert saved["outcome"] == [outcomes[int(number) - 1] for number in saved["unshuffled round"]] != outcomes


def test_damaged_or_deleted_files_are_made_again(finished):
    before = {file: content for file, content in contents(finished.out).items() if file.parent.name[0] != "."}
    next(finished.out.glob(".progress/runs-*")).write_text('[{"point": 0, "se')
    (finished.out / "predictions" / "point-2.csv").unlink()
    assert command(*finished.arguments).status == 0
    assert before.items() <= contents(finished.out).items()


@pytest.mark.parametrize(
    ("file", "addition", "words"),
    [
        ("scenario", "seed: 5\n", "the scenario differs in seed"),
        ("data", "1,1,1\n", "the data has changed in d.csv"),
        ("plugin", "CHANGED = True\n", "the code has changed in forecaster:gated"),
    ],
)
def test_a_change_is_noticed_and_nothing_is_lost(finished, file, addition, words):
    (finished.out / "predictions" / "notes.txt").write_text("mine")
    before = contents(finished.out)
    with getattr(finished, file).open("a") as changed:
        changed.write(addition)
    ended = command(*finished.arguments)
    assert (ended.status, contents(finished.out)) == (2, before)
    assert words in ended.err
    assert command(*finished.arguments, "--overwrite").status == 0
    assert len(finished.players()) == finished.runs
    assert (finished.out / "predictions" / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("edit", ["LEVEL = 0.75", "def level(): return LEVEL / 2"])
def test_an_edit_to_another_cell_of_a_notebook_is_noticed(tmp_path, edit):
    notebook = {"__name__": "notebook", "gamesim": gamesim}
    cell = """
class Mine(gamesim.Forecaster):
    def start(self, setup):
        return gamesim.Forecaster.parse({"type": "constant", "value": level()}).start(setup)
"""
    for code in "LEVEL = 0.5", "def level(): return LEVEL", cell:
        exec(code, notebook)
    scenario = {"reality": {"type": "recorded", "outcomes": [1]}, "forecasters": [notebook["Mine"]]}
    gamesim.run(scenario, out=tmp_path)
    assert gamesim.run(scenario, out=tmp_path).resumed == 1
    exec(edit, notebook)
    with pytest.raises(gamesim.InputError, match="the code has changed in forecaster:Mine"):
        gamesim.run(scenario, out=tmp_path)


def test_an_emptied_folder_takes_another_study(finished):
    shutil.rmtree(finished.out / "predictions")
    for name in "summary.json", "scenario.yaml":
        (finished.out / name).unlink()
    assert command(*finished.arguments, "--set", "shuffle=false").status == 0
    assert len(finished.players()) == finished.runs


def test_leaving_the_bounds_out_is_a_change_only_if_it_makes_another_game(tmp_path):
    bounded = {"type": "square", "low": 0, "high": 1}
    scenario = {"reality": {"type": "recorded", "outcomes": [0.5], "advice": [[0.2]]}, "game": bounded}
    for forecaster in "aa", "mean":
        gamesim.run(scenario | {"forecasters": forecaster}, out=tmp_path / forecaster)
    assert gamesim.run(scenario | {"forecasters": "aa", "game": "square"}, out=tmp_path / "aa").resumed == 1
    with pytest.raises(gamesim.InputError, match="the scenario differs in game"):
        gamesim.run(scenario | {"forecasters": "mean", "game": "square"}, out=tmp_path / "mean")


def test_a_comment_in_the_scenario_is_no_change(finished):
    finished.scenario.write_text(f"# A comment.\nseed: 0\n{finished.scenario.read_text()}")
    assert (command(*finished.arguments).status, finished.players()) == (0, [])


@pytest.mark.parametrize("options", [[], ["--overwrite"]])
def test_other_work_is_never_overwritten(workshop, options):
    workshop.out.mkdir()
    (workshop.out / "summary.json").write_text("mine")
    ended = command(*workshop.arguments, "--out", workshop.out, *options)
    assert (ended.status, contents(workshop.out)) == (2, {workshop.out / "summary.json": b"mine"})


@pytest.mark.parametrize("name", ["d.csv", "d.csv/out"])
def test_a_folder_that_cannot_be_written_is_refused_before_the_work(workshop, name):
    ended = command(*workshop.arguments, "--out", workshop.folder / name)
    assert (ended.status, workshop.players()) == (2, [])
    assert str(workshop.folder / name) in ended.err


def test_a_disk_with_no_room_is_refused_before_the_work(workshop, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda path: SimpleNamespace(free=100))
    ended = command(*workshop.arguments, "--out", workshop.out)
    assert (ended.status, workshop.players()) == (2, [])
    assert "MB free" in ended.err


def test_a_disk_that_fills_up_leaves_no_half_file_and_the_study_resumes(workshop, monkeypatch):
    def write_half(path, content):
        if not content.startswith(b"round,"):
            return write(path, content)
        write(path, content[:10])
        raise OSError(errno.ENOSPC, "No space left on device")

    write = Path.write_bytes
    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", write_half)
        ended = command(*workshop.arguments, "--out", workshop.out)
    assert ended.status == 2
    assert "point-1.csv: No space left on device" in ended.err
    assert {file.name for file in contents(workshop.out)} == {"study.json", "scenario.yaml", "written", "lock"}
    assert command(*workshop.arguments, "--out", workshop.out).status == 0


def test_predictions_are_safe_in_a_spreadsheet_and_include_rounds_with_no_outcome(tmp_path):
    reality = {"type": "recorded", "outcomes": [1, None], "advice": [[0.5], [0.25]]}
    forecasters = [{"type": "aa", "name": name} for name in ("=1+1", "outcome", 'a,"b"\rc')]
    gamesim.run({"reality": reality, "forecasters": forecasters}, out=tmp_path)
    saved = columns(tmp_path / "predictions.csv")
    assert list(saved) == ["round", "pack", "outcome", "'=1+1", "outcome: prediction", 'a,"b"\rc']
    assert saved["outcome"] == ["1.0", ""]
    assert float(saved["'=1+1"][1]) == pytest.approx(0.25)


def test_probability_vectors_have_a_column_for_each_class(tmp_path):
    reality = {"type": "recorded", "outcomes": [2], "advice": [[[0.5, 0.25, 0.25]]]}
    gamesim.run({"game": "log", "reality": reality, "forecasters": ["aa"]}, out=tmp_path)
    saved = columns(tmp_path / "predictions.csv")
    assert [float(saved[f"aa: P({one})"][0]) for one in range(3)] == pytest.approx([0.5, 0.25, 0.25])


def test_an_adaptive_game_replays_from_its_predictions_file(tmp_path):
    scenario = {"reality": {"type": "max-regret", "rounds": 40}, "packs": {"type": "fixed", "size": 3}}
    (played,) = gamesim.run(scenario | {"forecasters": ["bold"]}, out=tmp_path).results
    table = {"path": tmp_path / "predictions.csv", "outcome": "bold: outcome", "experts": ["bold: expert*"]}
    scenario = {"reality": {"type": "table", **table}, "packs": {"type": "by-column", "column": "bold: pack"}}
    (replayed,) = gamesim.run(scenario | {"forecasters": ["bold"]}).results
    np.testing.assert_allclose(replayed.predictions, played.predictions, rtol=1e-12)
