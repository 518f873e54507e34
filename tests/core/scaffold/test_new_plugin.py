"""`.ci/scaffolds` does the same with a real install, and with ruff and mypy."""

import runpy
import sys
import tomllib
from pathlib import Path
from unittest import mock

import pytest

from command_line import gamesim
from gamesim import Registry
from gamesim.contracts.plugin import KINDS


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def install(monkeypatch):
    """What an editable install amounts to: the package on the path, and its entry point."""

    def link(folder):
        project = tomllib.loads((folder / "pyproject.toml").read_text())["project"]
        ((name, module),) = project["entry-points"]["gamesim"].items()
        (info := folder / "src" / f"{module}-1.dist-info").mkdir()
        (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[gamesim]\n{name} = {module}\n")
        monkeypatch.syspath_prepend(folder.resolve() / "src")
        monkeypatch.setattr(Registry, "installed", mock.Mock(return_value=Registry()))
        modules.append(module)

    modules = []
    yield link
    for module in modules:
        del sys.modules[module]


@pytest.mark.parametrize(("kind", "name"), list(zip(KINDS, ["my-own-2", "null", "json", "x", "a" * 40], strict=True)))
def test_the_package_works_as_it_comes(kind, name, install):
    ended = gamesim("new-plugin", kind, name)
    assert (ended.status, f"pip install -e ./{name}" in ended.out) == (0, True)
    install(Path(name))
    assert name in gamesim("list", kind, "--json").json[kind]
    assert gamesim("run", f"{name}/scenario.yaml").status == 0
    assert gamesim("check-plugin", name).status == 0
    (tests,) = Path(name).glob("tests/test_*.py")
    runpy.run_path(str(tests))["test_scenario_is_played_and_breaks_no_guarantee"]()


def test_pip_is_never_asked_for_gamesim():
    gamesim("new-plugin", "game", "mine")
    settings = tomllib.loads(Path("mine/pyproject.toml").read_text())
    project = settings["project"]
    wanted = [settings["build-system"]["requires"], project["dependencies"], project["optional-dependencies"]]
    assert "gamesim" not in str(wanted)


@pytest.mark.parametrize("name", ["", "Mine", "my_own", "2nd", "a--b", "a-", "../up", "a/b", "é", "a\n", "a" * 41])
def test_a_bad_name_is_refused(name):
    ended = gamesim("new-plugin", "game", name)
    assert (ended.status, "cannot name a plugin" in ended.err, list(Path().iterdir())) == (2, True, [])


@pytest.mark.parametrize(
    ("kind", "name", "words"),
    [
        ("forcaster", "mine", "Did you mean 'forecaster'?"),
        ("game", "square", "taken by a game from gamesim"),
        ("game", "aa", "taken by a forecaster"),
        ("game", "plugins", "would hide the installed module gamesim_plugins"),
    ],
)
def test_a_wrong_kind_or_a_taken_name_is_refused(kind, name, words):
    ended = gamesim("new-plugin", kind, name)
    assert (ended.status, words in ended.err, list(Path().iterdir())) == (2, True, [])


def test_nothing_is_overwritten():
    gamesim("new-plugin", "game", "mine")
    Path("mine/README.md").write_text("my notes")
    ended = gamesim("new-plugin", "kernel", "mine")
    assert (ended.status, "already exists" in ended.err) == (2, True)
    assert Path("mine/README.md").read_text() == "my notes"


@pytest.mark.parametrize("make", [Path.touch, Path.mkdir, lambda path: path.symlink_to("nowhere")])
def test_a_file_an_empty_folder_or_a_link_of_that_name_is_left_alone(make):
    make(path := Path("mine"))
    before = path.lstat().st_ino
    ended = gamesim("new-plugin", "game", "mine")
    assert (ended.status, "already exists" in ended.err) == (2, True)
    assert (path.lstat().st_ino, list(Path().rglob("*"))) == (before, [path])


def test_a_full_disk_leaves_nothing_behind():
    with mock.patch.object(Path, "write_text", side_effect=[1, OSError(28, "No space left on device")]):
        ended = gamesim("new-plugin", "game", "mine")
    assert (ended.status, "No space left" in ended.err, list(Path().iterdir())) == (2, True, [])
