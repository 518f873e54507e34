import pytest

from gamesim.scenario import yaml_text

PLUGIN = '''
import os, time
from pathlib import Path
import numpy as np
from gamesim import Forecaster, Learner

class Gated(Forecaster):
    """Guesses at random, and notes each game that it plays. After `until` games it waits for the file `open`."""
    type = "gated"
    folder: str
    until: int = 10**9

    def start(self, setup):
        return Guesses(Path(self.folder), self.until, setup.rng)

class Guesses(Learner):
    def __init__(self, folder, until, rng):
        self.folder, self.until, self.rng, self.fresh = folder, until, rng, True

    def predict(self, pack):
        if self.fresh:
            self.fresh = False
            with (self.folder / "games").open("a") as games:
                print(os.getpid(), file=games)
            while len((self.folder / "games").read_text().split()) > self.until and not (self.folder / "open").exists():
                time.sleep(0.02)
        return self.rng.random(len(pack))

    def observe(self, pack, predictions, outcomes):
        pass
'''


class Workshop:
    """A study on a table, with a plugin file that shows which process played each game and can hold them up."""

    runs = 12

    def __init__(self, folder):
        self.folder = folder
        self.plugin, self.data, self.scenario, self.out = (folder / name for name in ("g.py", "d.csv", "s.yaml", "out"))
        self.plugin.write_text(PLUGIN)
        self.data.write_text("y,a,b\n" + "".join(f"{n * 7 % 11 / 10},{n % 3 / 2},{n % 5 / 4}\n" for n in range(40)))
        scenario = {
            "reality": {"type": "table", "path": "d.csv", "outcome": "y", "experts": ["a", "b"]},
            "packs": {"type": "random", "min": 1},
            "shuffle": True,
            "forecasters": ["bold", {"type": "gated", "folder": str(folder)}],
            "oracles": ["uniform"],
            "segments": {"late": [21, 40]},
            "sweep": {"packs.max": [2, 5, 9]},
            "repeat": 4,
        }
        self.scenario.write_text(yaml_text(scenario))
        self.arguments = ["run", str(self.scenario), "--plugin", str(self.plugin), "--json"]

    def players(self):
        """The process of each game so far."""
        games = self.folder / "games"
        return [int(pid) for pid in games.read_text().split()] if games.exists() else []

    def forget(self):
        (self.folder / "games").unlink()

    def open_gate(self):
        (self.folder / "open").touch()


@pytest.fixture
def workshop(tmp_path):
    return Workshop(tmp_path)


@pytest.fixture
def no_report(monkeypatch):
    """Drawing takes seconds, and plays games again, which these tests count."""
    monkeypatch.setattr("gamesim.report.page.save_report", lambda study, folder: None)
