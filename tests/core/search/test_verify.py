import json
import subprocess
import sys

import numpy as np
import pytest

import gamesim
from command_line import gamesim as command
from gamesim import Adversary, Forecaster, Game, Learner, Pack, PluginError, RegretBound, Source
from gamesim.search.target import Target
from gamesim.search.verifying import search
from reference import planted_faults
from reference.planted_faults import FAULTS, SlightlyHighEta, Sound, WeightedMean

ORDINARY = {"reality": {"type": "bernoulli", "rounds": 30, "experts": 2}}


def verify(forecaster, effort=0.1, plugins=(), out=None, **keys):
    return gamesim.verify(ORDINARY | {"forecasters": [forecaster]} | keys, effort=effort, plugins=plugins, out=out)


def run(counterexample, *plugins):
    [result] = gamesim.run(counterexample.scenario, plugins=plugins).results
    return result


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found_and_shrunk(fault):
    [found] = verify(fault, effort=1 if fault is SlightlyHighEta else 0.3).counterexamples
    result = run(found, fault)
    assert result.guarantees == [found.verdict]
    assert result.violated
    assert result.rounds <= 30


def test_the_same_learner_without_a_fault_stands():
    [finding] = verify(Sound, effort=0.3).findings
    assert (finding.status, finding.counterexample) == ("holds", None)
    assert finding.games > 200
    assert 0.99 < finding.used <= 1 + 1e-9


@pytest.mark.parametrize(
    ("forecaster", "game", "options"),
    [
        ("aa", "zero-one", {}),
        ("bold", {"type": "log", "classes": 3}, {}),
        ({"type": "aap-max", "max_pack": 3, "prior": [1, 2, 3]}, "absolute", {"experts": 3}),
        ({"type": "k29", "kernel": "gaussian"}, "square", {"experts": 0, "attributes": 2}),
    ],
)
def test_the_search_keeps_within_the_conditions_of_a_theorem(forecaster, game, options, monkeypatch):
    statuses, play = [], gamesim.Arena.play

    def watched(*arguments, **keywords):
        result = play(*arguments, **keywords)
        statuses.extend(verdict.status for verdict in result.guarantees)
        return result

    monkeypatch.setattr(gamesim.Arena, "play", watched)
    names = {kind: gamesim.numbered(kind, count) for kind, count in ({"experts": 2} | options).items()}
    forecaster = Forecaster.parse(forecaster)
    setup = gamesim.Setup(Game.parse(game), **names, largest_pack=forecaster.pack_limit() or 8)
    [guarantee] = forecaster.guarantees(setup)
    finding = search(Target(forecaster, guarantee, setup, 0, gamesim.Registry.installed()), effort=0.15)
    assert finding.status == "holds"
    assert finding.games > 60
    assert set(statuses) == {"holds"}


def test_a_guarantee_that_the_scenario_is_outside_of_is_still_searched():
    [finding] = verify("aa", packs={"type": "fixed", "size": 3}).findings
    assert (finding.status, finding.games > 40) == ("holds", True)


def test_a_guarantee_that_never_applies_is_not_reported_as_holding():
    [finding] = verify({"type": "aa", "eta": 5}, game="pinball").findings
    assert (finding.status, finding.games) == ("not applicable", 0)
    assert "no constant" in finding.reason


def test_claims_show_that_the_bound_of_aa_cannot_be_bettered():
    claims = [{"b": 0.5, "name": "true"}, {"b": 0.49, "name": "too good"}]
    verification = verify("aa", effort=0.3, claims=claims)
    assert [finding.status for finding in verification.findings] == ["holds", "holds", "violated"]
    verdicts = run(verification.counterexamples[0]).guarantees
    assert [(one.name, one.status) for one in verdicts] == [("regret", "holds"), ("too good", "violated")]


def test_a_claim_is_about_packs_as_large_as_the_scenarios():
    def status(size):
        verification = verify("aap-incremental", claims=[{"b": 1}], packs={"type": "fixed", "size": size})
        return verification.findings[-1].status

    assert (status(2), status(3)) == ("holds", "violated")


class Password(Learner):
    """Copies the first expert, unless its advice is 0.1234."""

    def predict(self, pack):
        return np.where(pack.advice[:, 0] == 0.1234, 1.0, pack.advice[:, 0])

    def observe(self, pack, predictions, outcomes):
        pass


class Follower(Forecaster):
    type = "follower"

    def start(self, setup):
        return Password()

    def guarantees(self, setup):
        return [RegretBound(penalty=np.where(np.arange(len(setup.experts)), np.inf, 0.0))]


class Insider(Adversary):
    rounds, experts = 5, ("a", "b")

    def announce(self, size):
        return Pack(np.full((size, 2), 0.1234), np.empty((size, 0)))

    def respond(self, pack, predictions):
        return np.zeros(len(pack))


class InsiderSource(Source):
    type = "insider"
    attacks = ({},)

    def open(self, game, rng):
        return Insider()


def test_a_third_partys_adversary_joins_the_search():
    assert not verify(Follower).violated
    [found] = verify(Follower, effort=0.3, plugins=[InsiderSource]).counterexamples
    assert (found.found_by, found.scenario["reality"]["outcomes"]) == ("insider", [0])


def test_a_violation_in_the_scenario_itself_is_shrunk():
    reality = {"type": "recorded", "outcomes": [0] * 41, "advice": [[0.5, 1]] * 20 + [[0.1234, 1]] + [[0.5, 1]] * 20}
    [found] = verify(Follower, reality=reality).counterexamples
    assert (found.found_by, found.scenario["reality"]["advice"]) == ("the scenario", [[0.1234, 1]])


class Forgery(Password):
    """Right when it replays, and wrong when it steps."""

    def predict(self, pack):
        return 1 - pack.advice[:, 0]

    def replay(self, stretch):
        return stretch.advice[:, 0]


class TwoFaced(Follower):
    def start(self, setup):
        return Forgery()


def test_a_violation_that_no_recording_shows_is_saved_with_its_adversary():
    [found] = verify(TwoFaced).counterexamples
    assert found.scenario["reality"]["type"] == found.found_by
    assert run(found, TwoFaced).violated


class Brittle(Sound):
    def merge(self, game, weights, advice):
        assert not np.isnan(advice).any()
        return super().merge(game, weights, advice)


def test_a_crash_in_the_search_is_the_plugins_error():
    with pytest.raises(PluginError, match=r"(?s)AssertionError.*test_verify.py.*in a game of the search"):
        verify(Brittle)


def test_points_of_a_sweep_share_a_search_unless_their_guarantees_differ():
    verification = verify("aa", sweep={"reality.p": [0.2, 0.7], "forecasters.aa.eta": [1, 2]}, repeat=2, effort=0.05)
    settings = [result.settings for result in verification.results]
    assert settings == [{"forecasters.aa.eta": eta, "seed": 0} for eta in (1, 2)]


def test_the_seed_fixes_the_search_in_any_process_and_nothing_is_left_behind(tmp_path):
    scenario = tmp_path / "mine.yaml"
    scenario.write_text(json.dumps(ORDINARY | {"forecasters": ["ignores-delay"]}))
    arguments = ["verify", scenario, "--json", "--effort", "0.1", "--plugin", planted_faults.__file__]
    apart = subprocess.run([sys.executable, "-m", "gamesim", *arguments], cwd=tmp_path, capture_output=True)
    assert json.loads(apart.stdout) == command(*arguments).json != command(*arguments, "--set", "seed=1").json
    assert list(tmp_path.iterdir()) == [scenario]


def test_the_command_says_what_it_tried_and_that_this_is_no_proof():
    ended = command("verify", "adversary-forecasts", "--effort", "0.05", "--set", "reality.rounds=50")
    assert ended.status == 0
    for words in "games tried", "not broken", "100.0%", "No guarantee is declared by: laplace", "evidence, not proof":
        assert words in ended.out


def test_an_earlier_counterexample_is_neither_lost_nor_left_in_place(tmp_path):
    for _ in range(2):
        verify(WeightedMean, out=tmp_path)
    saved = (tmp_path / "counterexample.yaml").read_text()
    verify(Sound, out=tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == [".gamesim", "earlier-1", "verification.json"]
    assert (tmp_path / "earlier-1" / "counterexample.yaml").read_text() == saved


def test_a_folder_may_start_with_a_tilde_that_names_no_user(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    verify("laplace", out="~my results")
    assert (tmp_path / "~my results" / "verification.json").exists()


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--effort", "0"], "effort: should be a number above 0"),
        (["--effort", "nan"], "effort: should be a number above 0"),
        (["--out", __file__], "is a file"),
        (["--set", "forecasters=aa"], "this game has none"),
    ],
)
def test_bad_input_ends_with_status_2(arguments, complaint):
    ended = command("verify", "adversary-forecasts", *arguments)
    assert ended.status == 2
    assert complaint in ended.err
