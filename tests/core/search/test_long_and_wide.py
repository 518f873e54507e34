"""Bounds that short games with few experts, equal weights and outcomes in order do not break."""

import numpy as np
import pytest

import gamesim
from command_line import gamesim as command
from gamesim import Forecaster, Learner, Needs, RegretBound
from reference import false_bounds
from reference.false_bounds import FALSE_BOUNDS

ORDINARY = {"reality": {"type": "bernoulli", "rounds": 30, "experts": 2}}
EFFORTS = dict.fromkeys(FALSE_BOUNDS, 0.3) | {"aa": 0.05, "in-order-bold": 0.02}


def replayed(folder, *plugins):
    [result] = gamesim.run(folder / "counterexample.yaml", plugins=plugins).results
    return result


@pytest.mark.parametrize("name", FALSE_BOUNDS)
def test_a_false_bound_falls_and_its_saved_game_breaks_it_again(name, tmp_path):
    plugin = false_bounds.__file__
    verification = gamesim.verify(ORDINARY | FALSE_BOUNDS[name], effort=EFFORTS[name], plugins=[plugin], out=tmp_path)
    [found] = verification.counterexamples
    assert found.verdict.name == ("claim" if "claims" in FALSE_BOUNDS[name] else "regret")
    assert found.verdict in replayed(tmp_path, plugin).guarantees
    assert (tmp_path / "counterexample.yaml").stat().st_size < 30_000


def test_it_plays_on_while_the_share_of_the_bound_grows():
    """The regret is T/2, so this takes about 90,000 rounds, and the first games have about 50,000 at most."""
    keys = {"forecasters": ["follow-the-leader"], "claims": ["regret <= 150 * sqrt(T)"]}
    [found] = gamesim.verify(ORDINARY | keys, effort=0.5).counterexamples
    assert found.verdict.round > 89_000


def test_it_says_when_the_budget_ends_first():
    arguments = ["--set", "forecasters=follow-the-leader", "--set", "packs=1", "--effort", "0.3"]
    ended = command("verify", "adversary-experts", *arguments, "--set", "claims=['regret <= 5000 * sqrt(T)']")
    assert ended.status == 0
    assert "still growing" in " ".join(ended.out.split())
    settled = command("verify", "adversary-experts", *arguments, "--set", "claims=['regret <= 2 * T']")
    assert "growing" not in settled.out


@pytest.mark.parametrize("forecaster", ["aa", "bold"])
def test_a_claim_meets_skewed_priors_only_if_it_mentions_them(forecaster, tmp_path):
    claims = ["regret <= log(N) / 2", "regret <= min(log(1 / q), 2 * log(N)) / 2"]
    verification = gamesim.verify(ORDINARY | {"forecasters": [forecaster], "claims": claims}, effort=0.2, out=tmp_path)
    assert [finding.status for finding in verification.findings] == ["holds", "holds", "violated"]
    [found] = verification.counterexamples
    assert "skewed prior" in found.scenario["description"]
    assert found.verdict in replayed(tmp_path).guarantees


class Overflowing(Learner):
    """Copies the first expert while objects are small."""

    def predict(self, pack):
        return np.where(np.abs(pack.objects).max(axis=1) > 5_000, 1.0, pack.advice[:, 0])

    def observe(self, pack, predictions, outcomes):
        pass


class SmallObjectsOnly(Forecaster):
    needs = Needs.OBJECTS

    def start(self, setup):
        return Overflowing()

    def guarantees(self, setup):
        return [RegretBound(penalty=np.where(np.arange(len(setup.experts)), np.inf, 0.0))]


def test_objects_come_at_many_scales():
    scenario = {"reality": {"type": "logistic", "rounds": 30, "experts": 2}, "forecasters": [SmallObjectsOnly]}
    [found] = gamesim.verify(scenario, effort=0.2).counterexamples
    assert np.abs(found.scenario["reality"]["objects"]).max() > 5_000


def test_a_scenario_lists_each_rounds_lag():
    moves = {"outcomes": [1, 0, 1, 1], "advice": [[0.2, 0.9]] * 4}
    scenario = {"reality": {"type": "recorded", **moves}, "forecasters": ["bold"]}
    [result] = gamesim.run(scenario | {"delay": [2, 0, 1, 0]}).results
    assert result.loss == gamesim.play("bold", *moves.values(), delay=[2, 0, 1, 0]).loss
    assert result.loss != gamesim.play("bold", *moves.values()).loss
    for lags, complaint in ([2, -1, 0, 0], "round 2: a lag is a whole number"), ([1], "1 lags for 4 rounds"):
        with pytest.raises(gamesim.InputError, match=complaint):
            gamesim.run(scenario | {"delay": lags})
