"""Only gamesim's own files are replaced, whatever writes to the folder."""

import json
import shutil
import sys
from pathlib import Path

import pytest

import gamesim
from gamesim.output.folder import OutputFolder
from gamesim.report import write_report

SMALL = {"reality": {"type": "iid", "rounds": 9, "experts": 1}, "forecasters": ["mean"]}
WRITERS = {
    "study": lambda out: gamesim.run(SMALL, out=out, overwrite=True),
    "report": lambda out: write_report(gamesim.run(SMALL), out),
    "search": lambda out: gamesim.verify(SMALL, out=out, effort=0.01),
}
TAKEN = [
    *(("study", name) for name in ("scenario.yaml", "predictions.csv", "predictions/point-7.csv", "figures/packs.svg")),
    *(("report", name) for name in ("report.html", "figures/regret.svg")),
    *(("search", name) for name in ("verification.json", "counterexample-2.yaml")),
]
USERS_OWN = ["figures/mine.svg", "predictions/point-1-notes.csv", "counterexample-1st.yaml", ".progress/runs-me.json"]
needs_links = pytest.mark.skipif(sys.platform == "win32", reason="links need privileges")


def contents(folder):
    files = {file.relative_to(folder).as_posix(): file for file in folder.rglob("*") if file.is_file()}
    return {name: file.read_bytes() for name, file in files.items() if ".gamesim/" not in name}


def put(folder, name):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text("mine")


def assert_refused(writer, folder, words):
    before = contents(folder.parent)
    with pytest.raises(gamesim.InputError, match=words):
        WRITERS[writer](folder)
    assert contents(folder.parent) == before


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


@pytest.fixture
def old(tmp_path):
    """A study and a search, as release 0.1.0 saved them."""
    return shutil.copytree(Path(__file__).parent / "release_0_1", tmp_path / "old")


@pytest.mark.parametrize("used_before", [False, True])
@pytest.mark.parametrize(("writer", "name"), TAKEN)
def test_a_users_file_under_one_of_the_names_is_refused(out, writer, name, used_before):
    if used_before:
        WRITERS[writer](out)
    put(out, name)
    assert_refused(writer, out, f"did not write .*{Path(name).name}")


def test_other_files_stay_and_earlier_plots_go(out):
    for name in USERS_OWN:
        put(out, name)
    for writer in WRITERS.values():
        gamesim.run(SMALL | {"sweep": {"delay": [0, 1]}}, out=out, overwrite=True)
        writer(out)
        assert (out / "figures" / "sweep.svg").exists() == (writer is WRITERS["search"])
    assert {name for name, content in contents(out).items() if content == b"mine"} == set(USERS_OWN)


def test_a_file_that_appears_during_the_work_is_not_replaced(out):
    with OutputFolder(out, {"": "a"}) as folder:
        put(out, "a")
        with pytest.raises(gamesim.InputError, match="did not write"):
            folder.write("a", "ours")
    assert contents(out) == {"a": b"mine"}


@needs_links
@pytest.mark.parametrize("name", ["figures", "predictions", ".progress", ".gamesim", "summary.json", "report.html"])
def test_nothing_is_written_or_removed_through_a_link(out, name):
    gamesim.run(SMALL | {"sweep": {"delay": [0, 1]}}, out=out)
    (out / name).symlink_to((out / name).rename(out.parent / "elsewhere"))
    assert_refused("study", out, name)
    assert (out / name).is_symlink()


@needs_links
def test_the_folder_itself_may_be_a_link(out):
    (out.parent / "link").symlink_to(out)
    WRITERS["study"](out.parent / "link")
    assert "summary.json" in contents(out)


def test_a_folder_is_locked_for_as_long_as_its_study_is_played(out):
    class Intruding(gamesim.Scheduler):
        random = True

        def sizes(self, reality, rng):
            if (out / "scenario.yaml").exists() and not refused:
                for writer in WRITERS:
                    assert_refused(writer, out, "another gamesim is writing")
                    refused.append(writer)
            return [reality.rounds]

    refused = []
    gamesim.run(SMALL | {"packs": Intruding(), "repeat": 2}, out=out, jobs=1)
    assert refused == list(WRITERS)
    WRITERS["study"](out)


def test_a_folder_of_release_0_1_resumes(old):
    manifest = old / ".progress" / "study.json"
    versions = gamesim.run(SMALL).provenance["versions"]  # other versions are another study, in any release
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"versions": versions}))
    stored = json.loads((old / "summary.json").read_text())["results"]
    study = gamesim.run(old / "scenario.yaml", settings={"sweep.delay": [0, 1]}, out=old)
    assert (study.resumed, study.summary()["results"]) == (2, stored)


def test_a_folder_of_release_0_1_is_overwritten_and_keeps_a_users_files(old):
    searched = "verification.json", "counterexample.yaml", "counterexample-2.yaml"
    for name in USERS_OWN:
        put(old, name)
    for writer in WRITERS.values():
        writer(old)
    assert {name for name in contents(old) if not name.startswith(".")} == {
        "tables/losses.csv",
        "tables/losses.tex",
        *USERS_OWN[:-1],
        *("summary.json", "scenario.yaml", "predictions.csv", "report.html", "figures/regret.svg"),
        *("verification.json", *(f"earlier-1/{name}" for name in searched)),
    }


@pytest.mark.parametrize(("writer", "name"), TAKEN)
def test_a_users_file_in_a_folder_of_release_0_1_is_refused(old, writer, name):
    put(old, name)
    assert_refused(writer, old, f"did not write .*{Path(name).name}")
