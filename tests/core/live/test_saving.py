"""What `Live.save` may replace, and what it keeps."""

import copy
import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from gamesim import InputError, Live


@pytest.fixture
def path(tmp_path):
    played(2).save(tmp_path / "state.json")
    return tmp_path / "state.json"


def played(rounds):
    live = Live("mlpol", experts=2)
    live.predict([[1, 2]] * rounds)
    return live


@pytest.mark.skipif(sys.platform == "win32", reason="modes and links are POSIX's")
def test_the_mode_and_a_link_stay(path, monkeypatch):
    monkeypatch.setenv("HOME", str(path.parent))
    path.chmod(0o640)
    path.with_name("link.json").symlink_to(path)
    live = Live.load("~/state.json")
    live.predict([1, 2])
    live.save("~/link.json")
    assert (Live.load(path).rounds, path.stat().st_mode & 0o777) == (3, 0o640)
    assert path.with_name("link.json").is_symlink()


def test_of_several_writers_at_once_only_one_succeeds(path):
    games, together = [Live.load(path) for _ in range(4)], threading.Barrier(4)

    def carry_on(number):
        games[number].predict([1, 2], key=f"writer {number}")
        together.wait()
        games[number].save(path)

    with ThreadPoolExecutor(4) as pool:
        errors = [future.exception() for future in [pool.submit(carry_on, number) for number in range(4)]]
    assert sum("has changed since" in str(error) for error in errors) == 3
    assert f"writer {errors.index(None)}" in Live.load(path).pending


def test_a_copy_knows_that_the_file_has_changed(path):
    live = Live.load(path)
    twin = copy.deepcopy(live)
    for _ in range(2):
        live.predict([1, 2])
        live.save(path)
    with pytest.raises(InputError, match="has changed since"):
        twin.save(path)


@pytest.mark.parametrize("text", ["day,load\n", '{"mine": 1}'])
def test_a_file_that_is_not_a_saved_game_is_left_alone(text, path):
    loaded = Live.load(path)
    path.write_text(text)
    for live in loaded, played(3):
        with pytest.raises(InputError, match="is not a saved game"):
            live.save(path)
    assert path.read_text() == text


def test_a_new_game_keeps_a_longer_one_that_it_replaces(path):
    for rounds in 2, 1, 1, 0:
        played(rounds).save(path)
    kept = {file.name: Live.load(file).rounds for file in path.parent.glob("state*")}
    assert kept == {"state.json": 0, "state.json.earlier-1": 2, "state.json.earlier-2": 1}


def test_long_integers_survive_a_tool_that_reads_doubles(path):
    live, keys = Live("mlpol", experts=2, seed=2**60 + 1), [2**53 + 1, -(2**62) - 1]
    live.predict([[1, 2]] * 2, key=keys)
    live.save(path)
    path.write_text(json.dumps(json.loads(path.read_text(), parse_int=lambda text: int(float(text)))))
    loaded = Live.load(path)
    assert (list(loaded.pending), loaded.seed) == (keys, live.seed)
