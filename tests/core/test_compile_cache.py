"""Compiled code is kept on disk, and is never used once it is stale or damaged."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

MAIN = """
import helpers
from constants import SCALE
from gamesim.compiled import jit

@jit
def compute(x):
    return SCALE * helpers.shifted(x)

print(compute(1.0), sum(compute.dispatcher.stats.cache_hits.values()))
"""
HELPERS = "from gamesim.compiled import inline\n@inline\ndef shifted(x):\n    return x + {}\n"


def run(folder, *arguments):
    variables = {"NUMBA_CACHE_DIR": str(folder / "cache"), "NUMBA_DISABLE_JIT": "0", "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, *(arguments or ["main.py"])]
    return subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True, check=True).stdout


@pytest.fixture
def folder(tmp_path):
    for name, text in {"main": MAIN, "helpers": HELPERS.format(1), "constants": "SCALE = 3"}.items():
        (tmp_path / f"{name}.py").write_text(text)
    assert run(tmp_path).split() == [b"6.0", b"0"]
    return tmp_path


def test_a_change_in_any_other_file_compiles_again(folder):
    assert run(folder).split() == [b"6.0", b"1"]
    (folder / "helpers.py").write_text(HELPERS.format(2))
    assert run(folder).split() == [b"9.0", b"0"]
    (folder / "constants.py").write_text("SCALE = 4")
    assert run(folder).split() == [b"12.0", b"0"]


@pytest.mark.parametrize(
    ("suffix", "damage"),
    [
        ("nbi", lambda data: data[: len(data) // 2]),
        ("nbc", lambda data: b""),
        ("nbc", lambda data: data[:400] + bytes(400) + data[800:]),
    ],
    ids=["half an index", "no code", "zeros in the code"],
)
def test_a_damaged_file_is_rebuilt(folder, suffix, damage):
    (file,) = folder.rglob(f"*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    assert [run(folder).split() for _ in range(2)] == [[b"6.0", b"0"], [b"6.0", b"1"]]


def test_a_later_process_compiles_nothing_for_a_plugin_file(tmp_path):
    plugin = Path(__file__).parents[2] / "examples" / "hedge.py"
    script = f"import gamesim; print(gamesim.play('fast-hedge', [1], [[0, 1]], plugins={str(plugin)!r}).loss)"
    assert float(run(tmp_path, "-c", script)) == 0.25
    written = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.nb?")}
    assert float(run(tmp_path, "-c", script)) == 0.25
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.nb?")} == written != {}
