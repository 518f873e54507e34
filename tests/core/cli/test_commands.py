import subprocess
import sys
from importlib.metadata import EntryPoint, entry_points, version

import jsonschema
import pytest

from command_line import gamesim
from gamesim import Registry
from gamesim.contracts.plugin import KINDS
from gamesim.scenario import bundled_scenarios, load
from gamesim.scenario.document import Document

PLUGIN = '''
import numpy as np
from gamesim import Forecaster, Learner, RegretBound

class Stubborn(Forecaster):
    """Always says [bold]zero[/bold]. Never learns."""
    type = "stubborn"
    reference = "Nobody, 2020"
    level: float = 0.0
    """What it says."""

    def start(self, setup):
        return Says(self.level)

    def guarantees(self, setup):
        return [RegretBound(name="wishful", statement="Loss ≤ L_n", penalty=np.zeros(len(setup.experts)))]

class Says(Learner):
    def __init__(self, level):
        self.level = level

    def predict(self, pack):
        return np.full(len(pack), self.level)

    def observe(self, pack, predictions, outcomes):
        pass
'''
NOISY_GAME = """
from gamesim import Classes, Game

class Noisy(Game):
    type = "noisy"
    outcome_space = prediction_space = Classes(2)

    def loss(self, predictions, outcomes):
        print("scoring")
        return 1.0 * (predictions != outcomes)
"""
SCENARIO = """\
reality: {type: recorded, outcomes: [0, 1, 1, 0, null], advice: [[0, 1], [1, 0.5], [1, 1.5], [0.5, 0], [0.25, 0.25]]}
forecasters: [aa]
"""


@pytest.fixture
def plugin(tmp_path):
    (path := tmp_path / "my plugin.py").write_text(PLUGIN, encoding="utf-8")
    return path


@pytest.fixture
def scenario(tmp_path):
    (path := tmp_path / "small.yaml").write_text(SCENARIO)
    return path


def test_help_and_version_import_nothing_heavy():
    for option, words in ("--help", "Usage: gamesim"), ("--version", f"gamesim {version('gamesim')}"):
        command = [sys.executable, "-X", "importtime", "-m", "gamesim", option]
        ended = subprocess.run(command, capture_output=True, text=True, check=True)
        assert words in ended.stdout
        assert not {line.split("|")[-1].strip() for line in ended.stderr.splitlines()} & {"numpy", "pydantic", "yaml"}


def test_the_tables_show_what_the_json_holds(scenario):
    options = ["--set", "oracles=uniform", "--set", "segments.start=1..2"]
    (result,) = gamesim("run", scenario, "--json", *options).json["results"]
    text = " ".join(gamesim("run", scenario, *options).out.split())
    assert f"aa {result['loss']:.6f} {(result['loss'] / 4) ** 0.5:.6f} {result['loss'] - 0.25:.6f}" in text
    assert "Best expert: expert_1, with loss 0.25" in text
    assert f"aa regret holds {result['guarantees'][0]['slack']:.4g}" in text
    assert f"aa {result['segments']['start']['loss']:.6f}" in text
    assert "uniform 0.375000" in text
    assert "aa round 5 0.250000" in text
    assert "clipped to the game: 1." in text
    assert result["forecasts"] == [{"round": 5, "place": "round 5", "prediction": pytest.approx(0.25)}]


def test_a_violation_ends_with_status_1(scenario, plugin):
    ended = gamesim("run", scenario, "--plugin", plugin, "--set", "forecasters=[aa, stubborn]")
    assert ended.status == 1
    assert "violated at round 2" in ended.out


def test_a_guarantee_that_does_not_apply_gives_its_reason(scenario):
    reason = gamesim("run", scenario, "--set", "packs=[2, 3]", "--json").json["results"][0]["guarantees"][0]["reason"]
    ended = gamesim("run", scenario, "--set", "packs=[2, 3]")
    assert ended.status == 0
    assert "not applicable [1]" in ended.out
    assert f"[1] {reason}" in " ".join(ended.out.split())


def test_an_infinite_loss_is_strict_json(scenario):
    options = ["--set", "game=log", "--set", "reality.advice=[[1], [1], [1], [1], [1]]", "--set", "repeat=2"]
    summary = gamesim("run", scenario, "--json", *options).json
    assert summary["results"][0]["loss"] == summary["statistics"][0]["loss"]["mean"] == "Infinity"
    assert " inf" in gamesim("run", scenario, *options).out


def test_users_names_stay_text(scenario):
    ended = gamesim("run", scenario, "--set", 'forecasters.0.name="[/b]:smile:\\e[2J"', "--set", 'name="[red]x"')
    assert ended.out.startswith("[red]x\n")
    assert "[/b]:smile:\\x1b[2J" in ended.out


def test_what_a_plugin_prints_stays_out_of_the_json(scenario, plugin):
    plugin.write_text(PLUGIN.replace("pass", "print('learning')") + "print('loaded')", encoding="utf-8")
    ended = gamesim("run", scenario, "--plugin", plugin, "--set", "forecasters=stubborn", "--json")
    assert ended.json["results"][0]["loss"] == 2
    assert ended.err.startswith("loaded\nlearning")


def test_what_a_plugin_prints_stays_out_of_the_json_of_a_search(scenario, plugin):
    plugin.write_text(PLUGIN.replace("pass", "print('learning')"), encoding="utf-8")
    ended = gamesim("verify", scenario, "--plugin", plugin, "--set", "forecasters=stubborn", "--effort", 0.05, "--json")
    assert (ended.json["violated"], ended.err.startswith("learning")) == (True, True)


def test_what_a_game_prints_stays_out_of_the_json_of_its_mixability(plugin):
    plugin.write_text(NOISY_GAME)
    ended = gamesim("mixability", "noisy", "--eta", 1, "--plugin", plugin, "--json")
    assert (ended.json["status"], ended.err.startswith("scoring")) == ("exact", True)


def test_a_lone_guarantee_is_a_list_of_one_to_every_command(scenario, plugin):
    lone = PLUGIN.replace("[RegretBound", "RegretBound").replace(")))]", ")))")
    any_game = lone.replace("Says(self.level)", "Says(setup.game.prediction_space.centre)")
    plugin.write_text(
        any_game.replace("full(len(pack), self.level)", "array([self.level] * len(pack))"), encoding="utf-8"
    )
    assert "wishful: Loss ≤ L_n" in gamesim("show", "stubborn", "--plugin", plugin).out
    ended = gamesim("verify", scenario, "--plugin", plugin, "--set", "forecasters=stubborn", "--effort", 0.05)
    assert (ended.status, "stubborn breaks its bound 'wishful'" in ended.out) == (1, True)
    checks = gamesim("check-plugin", "stubborn", "--plugin", plugin, "--json").json["checks"]
    failures = {check["name"]: check["detail"] for check in checks if check["status"] == "failed"}
    assert all("this is false: Loss ≤ L_n" in failures[name] for name in ("guarantees", "short-search"))


def test_a_broken_installed_plugin_is_named_and_stops_nothing(scenario, plugin, monkeypatch):
    points = [*entry_points(group="gamesim"), EntryPoint("rusty", "no_such_module", "gamesim")]
    monkeypatch.setattr("gamesim.registry.entry_points", lambda group: points)
    ended = gamesim("run", scenario, "--plugin", plugin, "--json")
    assert (ended.status, len(ended.json["results"])) == (0, 1)
    assert "rusty could not be loaded" in ended.err


def test_list(plugin):
    listed = gamesim("list", "--json", "--plugin", plugin).json
    assert list(listed) == [*KINDS, "scenario"]
    assert listed["forecaster"]["stubborn"] == "Always says [bold]zero[/bold]."
    assert all(summary for summaries in listed.values() for summary in summaries.values())
    assert "zero-one" in gamesim("list", "games").out
    assert "aap-max" not in gamesim("list", "game").out
    assert "Did you mean 'kernel'?" in gamesim("list", "kernal").err


def test_show(plugin):
    shown = gamesim("show", "stubborn", "--plugin", plugin).out
    for words in "[bold]zero[/bold]", "level (number; default 0)", "What it says.", "Loss ≤ L_n", "Nobody, 2020":
        assert words in shown
    assert gamesim("show", "ames").out.startswith(bundled_scenarios()["ames"].read_text(encoding="utf-8"))
    assert gamesim("show", "source:ames").out.startswith("ames: a source")
    assert "Did you mean 'aap-max'?" in gamesim("show", "aap-mx").err


@pytest.mark.parametrize("kind", KINDS)
def test_show_names_every_parameter_of_every_plugin(kind):
    for name, plugin in Registry.installed().plugins(kind).items():
        shown = gamesim("show", f"{kind}:{name}").out
        assert all(f"  {field.alias or key} (" in shown for key, field in plugin.model_fields.items())


@pytest.fixture(scope="module")
def validator():
    schema = gamesim("schema").json
    jsonschema.Draft202012Validator.check_schema(schema)
    return jsonschema.Draft202012Validator(schema)


@pytest.mark.parametrize("name", bundled_scenarios())
def test_the_schema_accepts_a_bundled_scenario_as_written_and_filled_in(validator, name):
    validator.validate(Document(name).root.value)
    validator.validate(load(name).spec())


@pytest.mark.parametrize(
    "wrong",
    [
        {"sed": 1},
        {"forecasters": ["stubborn"]},
        {"forecasters": [{"type": "aa", "eta": -1}]},
        {"forecasters": [{"type": "aa", "sigma": 1}]},
        {"forecasters": [{"type": "k29", "kernel": {"type": "match", "degre": 2}}]},
        {"reality": "table"},
        {"sweep": {"seed": 3}},
    ],
)
def test_the_schema_refuses_mistakes(validator, wrong):
    good = {"reality": "ames", "forecasters": [{"type": "aa", "each": {"eta": "1..2"}}], "delay": 3, "packs": [1, 2]}
    assert validator.is_valid(good)
    assert not validator.is_valid(good | wrong)


def test_the_schema_covers_plugin_files(plugin):
    jsonschema.validate({"reality": "ames", "forecasters": ["stubborn"]}, gamesim("schema", "--plugin", plugin).json)
