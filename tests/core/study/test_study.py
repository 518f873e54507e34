import json
import math
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import gamesim
from command_line import gamesim as command
from gamesim.report.statistics import Spread
from gamesim.report.tables import tables

RANDOM = {"reality": {"type": "iid", "rounds": 60, "experts": 3}, "packs": {"type": "random", "min": 1, "max": 6}}


def test_each_result_is_the_game_that_its_settings_describe():
    forecasters = [{"type": "aap-current", "eta": 1}, "bold"]
    sweep = {"reality.rounds": [30, 40], "packs.max": [2, 7], "forecasters.0.eta": [0.5, 2]}
    study = gamesim.run(RANDOM | {"forecasters": forecasters, "sweep": sweep, "shuffle": True, "seed": 5, "repeat": 2})
    assert len({result.loss for result in study.results}) == 8 * 2 + 4 * 2
    for result in study.results:
        scenario = RANDOM | {"forecasters": forecasters, "shuffle": True}
        (alone,) = [
            one
            for one in gamesim.run(scenario, settings=result.settings).results
            if one.forecaster == result.forecaster
        ]
        assert alone.summary() | {"settings": result.settings} == result.summary()


def test_a_study_of_one_game_equals_play():
    (result,) = gamesim.run(RANDOM | {"forecasters": ["bold"], "seed": 3}).results
    np.testing.assert_array_equal(result.predictions, gamesim.play("bold", **RANDOM, seed=3).predictions)


def test_shared_work_is_done_once():
    opened, caches = [], []

    class Counted(gamesim.Source):
        random = False

        def open(self, game, rng):
            opened.append(game)
            return gamesim.Data([0, 1, 1, 0], [[0.2], [0.4], [0.6], [0.8]])

    class Watcher(type(gamesim.Forecaster.parse("aap-current"))):
        def start(self, setup):
            caches.append(setup.cache)
            return super().start(setup)

    scenario = {"reality": Counted(), "packs": "fixed", "forecasters": [Watcher()], "shuffle": True, "repeat": 3}
    study = gamesim.run(scenario | {"sweep": {"packs.size": [1, 2], "forecasters.0.eta": [1, 2]}})
    assert (len(study.results), len(opened)) == (12, 1)
    assert len({id(cache) for cache in caches}) <= 2


def test_statistics_over_repeats():
    study = gamesim.run(RANDOM | {"forecasters": ["bold", "aap-current"], "repeat": 7, "segments": {"end": "31..60"}})
    losses = [result.loss for result in study.results if result.forecaster == "aap-current"]
    summary = study.summary()["statistics"][1]
    assert (summary["forecaster"], summary["repeats"]) == ("aap-current", 7)
    assert summary["loss"]["mean"] == pytest.approx(np.mean(losses))
    assert summary["loss"]["std"] == pytest.approx(np.std(losses, ddof=1))
    assert summary["loss"]["interval"] == pytest.approx(tuple(stats.ttest_1samp(losses, 0).confidence_interval()))
    frame = study.to_frame().query("forecaster == 'aap-current'")
    assert frame["loss"].tolist() == losses
    assert frame["seed"].tolist() == list(range(7))
    assert frame["segments.end.loss"].mean() == pytest.approx(summary["segments"]["end"]["mean"])


def test_two_claims_keep_their_own_verdicts():
    study = gamesim.run(RANDOM | {"forecasters": ["bold"], "claims": [{"b": 99}, {"a": 0.01, "b": 0}]})
    row = study.to_frame().iloc[0]
    assert (row["guarantees.claim #1.status"], row["guarantees.claim #2.status"]) == ("holds", "violated")


def test_spread_at_the_edges():
    assert Spread.of([0.1] * 3) == Spread(0.1, 0.0, (0.1, 0.1), 0.1, 0.1)
    assert Spread.of([2.0]) == Spread(2.0, None, None, 2.0, 2.0)
    assert Spread.of([math.inf, 1.0]) == Spread(math.inf, None, None, 1.0, math.inf)


def test_published_figures_meet_ours_on_the_papers_scale():
    scenario = {
        "reality": {"type": "recorded", "outcomes": [1, 1, 0, 0], "advice": [[0.5], [0.5], [0.5], [1]]},
        "forecasters": ["aa"],
        "segments": {"test": "3..4"},
        "sweep": {"forecasters.aa.eta": [0.5, 2]},
        "published": {
            "source": "Nowhere",
            "scale": 2,
            "figures": [{"segment": "test", "value": {"0.50": 1.2, "9": 0}}, {"at": {"eta": 2}, "value": 0.9}],
        },
    }
    study = gamesim.run(scenario)
    found = [(*one.settings.values(), one.segment, one.published, one.ours) for one in study.published]
    assert found == [(0.5, "test", 1.2, pytest.approx(1.25)), (2, None, 0.9, pytest.approx(0.875))]
    (table,) = [table for table in tables(study) if table.title == "Published figures"]
    assert table.columns == ["eta", "test paper", "test ours", "overall paper", "overall ours"]
    assert table.rows == [["0.5", "1.2", "1.25", "", ""], ["2", "", "", "0.9", "0.88"]]
    total = gamesim.run(scenario, settings={"published.measure": "total", "published.scale": 1, "segments": None})
    assert [one.ours for one in total.published] == [pytest.approx(1.75)]


def test_results_of_many_repeats_stay_light():
    scenario = {"reality": {"type": "iid", "rounds": 5000, "experts": 3}, "forecasters": ["aa"]}
    gamesim.run(scenario)
    tracemalloc.start()
    study = gamesim.run(scenario | {"repeat": 200}, jobs=1)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held / len(study.results) < 10_000  # one game's predictions alone take 40,000 bytes


def test_a_game_that_comes_out_differently_the_second_time_is_an_error():
    class Restless(gamesim.Source):
        def open(self, game, rng):
            return gamesim.Data([next(outcomes)], [[0.0]])

    outcomes = iter(np.linspace(0, 1, 20))
    study = gamesim.run({"reality": Restless(), "forecasters": ["aa"], "repeat": 2})
    with pytest.raises(gamesim.PluginError, match="played again"):
        _ = study.results[1].predictions


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ({"reality": {"type": "bernoulli", "rounds": 10**11}, "forecasters": ["k29"], "repeat": 11}, "rounds"),
        ({"reality": {"type": "iid", "rounds": 10**9, "experts": 3}, "oracles": ["uniform"]}, "limit is 8 GB"),
        ({"reality": {"type": "iid", "rounds": 10**9}, "experts": ["laplace"]}, "limit is 8 GB"),
        ({"reality": {"type": "iid", "rounds": 10**9, "experts": 3}, "packs": [10**9]}, "limit is 8 GB"),
        ({"reality": {"type": "iid", "rounds": 2, "experts": 1000}, "repeat": 100_000}, "limit is 8 GB"),
    ],
)
def test_a_study_that_could_not_finish_is_refused(more, words):
    with pytest.raises(gamesim.InputError, match=words):
        gamesim.run({"forecasters": ["aa"]} | more)


@pytest.mark.parametrize(
    "more", [{"oracles": ["uniform"]}, {"repeat": 101}, {"forecasters": [{"type": "aa", "prior": [1]}]}]
)
def test_a_long_game_is_refused_before_its_packs_are_cut(more):
    class Unwanted(gamesim.Scheduler):
        def sizes(self, reality, rng):
            raise AssertionError("the packs were cut")

    scenario = {"reality": {"type": "iid", "rounds": 10**10, "experts": 3}, "packs": Unwanted(), "forecasters": ["aa"]}
    with pytest.raises(gamesim.InputError, match=r"limit|3 experts"):
        gamesim.run(scenario | more)


def test_a_loss_that_no_seed_changes_has_no_interval():
    reality = {"type": "recorded", "outcomes": [0.1, 0.7, 0.3] * 9, "advice": [[0.2, 0.9], [0.6, 0.1], [0.3, 0.4]] * 9}
    scenario = {"reality": reality, "packs": 9, "shuffle": True, "repeat": 5}
    losses = tables(gamesim.run(scenario | {"forecasters": ["mean", "bold"]}))[0]
    steady, varying = (row[losses.columns.index("95% CI")] for row in losses.rows)
    assert (steady, varying[0]) == ("", "±")
    assert "same with every seed" in losses.notes[0]
    assert "95% CI" not in tables(gamesim.run(scenario | {"forecasters": ["mean"]}))[0].columns


def assert_still_holds(stored, current):
    """Everything in `stored` is in `current`, which may have more keys."""
    if isinstance(stored, dict):
        for key, value in stored.items():
            assert_still_holds(value, current[key])
    elif isinstance(stored, list):
        for one, other in zip(stored, current, strict=True):
            assert_still_holds(one, other)
    else:
        assert current == (pytest.approx(stored, rel=1e-9, abs=1e-12) if isinstance(stored, float) else stored)


def test_format_1_is_kept():
    folder = Path(__file__).parent / "format_1"
    stored = json.loads((folder / "summary.json").read_text())
    current = command("run", folder / "scenario.yaml", "--json").json
    for result in stored["results"]:
        for verdict in result["guarantees"]:
            for wording in {"statement", "reason"} & verdict.keys():
                del verdict[wording]
    assert stored["provenance"].pop("versions").keys() <= current["provenance"]["versions"].keys()
    assert_still_holds(stored, current)
