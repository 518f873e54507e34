"""The interval of a game whose `low` or `high` was left out."""

import math
from pathlib import Path

import numpy as np
import pytest

import gamesim
from gamesim import InputError, Interval, Live
from made_up import UNIT

LINE = Interval(-math.inf, math.inf)
FAR = r"the advice 90.0 of '\w+' is far outside \[0, 1\]. That is the default, since 'aa' needs bounds"


def scenario(forecasters, advice=1.5, **keys):
    reality = {"type": "recorded", "outcomes": [1, 0], "advice": [[advice], [advice]]}
    return {"reality": reality, "forecasters": forecasters, **keys}


@pytest.mark.parametrize("game", ["square", "absolute", "pinball"])
def test_own_data_is_not_clipped(game):
    assert gamesim.play("mlpol", [23000], [[23000, -1000]], game=game).predictions == [11000]
    assert Live("mlpol", game, 2).predict([23000, -1000]) == 11000


@pytest.mark.parametrize(
    ("forecaster", "ends", "space"),
    [
        ("mean", {"low": 0}, Interval(0, math.inf)),
        ("mean", {"low": 5}, Interval(5, math.inf)),
        ("mean", {"high": 9}, Interval(-math.inf, 9)),
        ("mean", {"high": -5}, Interval(-math.inf, -5)),
        ("aa", {"high": 9}, Interval(0, 9)),
        ({"type": "bold", "base": "mlpol"}, {}, LINE),
        ("bold", {}, Interval(0, 1)),
    ],
)
def test_each_end_is_chosen_apart(forecaster, ends, space, tmp_path):
    game = {"type": "square", **ends}
    assert gamesim.play(forecaster, [np.nan], [[0.5]], game=game).game.prediction_space == space
    Live(forecaster, game, 1).save(tmp_path / "state.json")
    assert Live.load(tmp_path / "state.json").game.prediction_space == space


def test_advice_on_another_scale_is_refused_where_the_default_is_needed(tmp_path):
    with pytest.raises(InputError, match=f"round 2: {FAR}"):
        gamesim.play("aa", [1, 0], [[0.5], [90]])
    with pytest.raises(InputError, match=FAR):
        gamesim.run(scenario(["mean", "aa"], 90))
    live = Live("aa", experts=1)
    for _ in range(2):
        live.save(tmp_path / "state.json")
        live = Live.load(tmp_path / "state.json")
        with pytest.raises(InputError, match=FAR):
            live.predict([90])
        assert live.predict([2]) == 1


def test_ends_that_were_given_clip_any_advice():
    assert gamesim.play("aa", [1], [[90]], game=UNIT).predictions == [1]
    assert gamesim.play("aa", [1], [[90]], game={"type": "square", "high": 1}).predictions == [1]
    earlier = Live.load(Path(__file__).parent / "live/format-1/mean.json")
    assert earlier.predict([90] * 3, [0, 0]) == 1


@pytest.mark.parametrize(
    ("keys", "losses"),
    [
        (scenario(["mean"]), [2.5]),
        (scenario(["mean", "aa"]), [1, 1]),
        (scenario(["mean"], experts=["laplace"]), [0.25**2 + (5 / 6) ** 2]),
        (scenario(["mean"], sweep={"forecasters.0.type": ["mean", "aa"]}), [2.5, 1]),
    ],
)
def test_a_run_shares_one_interval_which_its_saved_scenario_keeps(keys, losses):
    study = gamesim.run(keys)
    for played in study, gamesim.run(study.plan.spec()):
        assert [result.loss for result in played.results] == pytest.approx(losses)


def test_an_arena_gives_bounds_to_those_that_need_them():
    arena = gamesim.Arena(gamesim.Data([1], [[1.5]]), gamesim.Game.parse("square"))
    for seed in range(2):
        results = [arena.reseeded(seed).play(gamesim.Forecaster.parse(name)) for name in ("aa", "mean")]
        assert [(result.loss, result.settings["seed"]) for result in results] == [(0, seed), (0.25, seed)]


@pytest.mark.parametrize("reality", ["iid", "contrarian"])
def test_generated_realities_keep_the_unit_interval(reality):
    assert gamesim.play("constant", reality={"type": reality, "rounds": 3}).game.prediction_space == Interval(0, 1)


@pytest.mark.parametrize("forecaster", [{"type": "ewa", "eta": 1}, "adahedge"])
def test_a_guarantee_uses_the_declared_bounds_or_else_the_ranges_that_occurred(forecaster):
    (verdict,) = gamesim.play(forecaster, [1, 0], [[0, 2]] * 2).guarantees
    assert (verdict.status, "S_t" in verdict.statement) == ("holds", True)
    (verdict,) = gamesim.play(forecaster, [1, 0], [[0, 1]] * 2, game=UNIT).guarantees
    assert (verdict.status, "S_t" in verdict.statement) == ("holds", False)


def test_a_counterexample_states_the_bounds_that_it_was_found_with():
    keys = {
        "reality": {"type": "iid", "rounds": 5, "experts": 2},
        "forecasters": ["mean"],
        "claims": [{"a": 1, "b": 1}],
    }
    (found,) = gamesim.verify(keys, effort=0.05).counterexamples
    assert found.scenario["game"] == UNIT
    assert gamesim.run(found.scenario).results[0].violated


def test_probabilities_on_the_whole_line_still_have_a_reliability_plot():
    result = gamesim.play("mean", [0, 1] * 500, [[0.25], [0.75]] * 500)
    assert result.game.prediction_space == LINE
    lines = result.plot_reliability().axes[0].lines
    assert [[0.25, 0], [0.75, 1]] in [line.get_xydata().tolist() for line in lines]


class OnlyWithBounds(gamesim.Forecaster):
    """The mean, which claims a regret of at most `limit` on a bounded game."""

    limit: float

    def start(self, setup):
        return gamesim.Forecaster.parse("mean").start(setup)

    def guarantees(self, setup):
        excuse = None if setup.game.prediction_space.bounded else "no bounds"
        return [gamesim.RegretBound(penalty=self.limit, excuse=excuse)]


def test_a_guarantee_that_needs_the_default_bounds_is_checked_while_moves_keep_to_them(tmp_path):
    def verdict(limit, advice, **options):
        return gamesim.play(OnlyWithBounds(limit=limit), [1, 1], advice, **options).guarantees[0]

    inside, outside = [[0, 1], [0, 1]], [[0, 1], [0, 3]]
    assert (verdict(0.5, inside).status, verdict(0.4, inside).status) == ("holds", "violated")
    assert "round 2 is outside [0, 1]" in verdict(0.4, outside).reason
    assert verdict(0.4, inside, game={"type": "square", "low": -np.inf, "high": np.inf}).reason == "no bounds"
    gamesim.Live(OnlyWithBounds(limit=0.4), experts=2).save(tmp_path / "state.json")
    live = gamesim.Live.load(tmp_path / "state.json", plugins=OnlyWithBounds)
    for advice in outside:
        live.predict(advice)
        live.observe(1)
    assert live.guarantees == [verdict(0.4, outside)]
