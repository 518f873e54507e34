import copy
import datetime
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gamesim
from gamesim import InputError, Live, PluginError
from made_up import UNIT, moves, pack_sizes

ROUNDS = 24
SPECIAL = {
    "aap-max": {"max_pack": 4},
    "column": {"column": "attribute_1"},
    "sklearn": {"estimator": "LinearRegression"},
    "k29": {"kernel": "gaussian"},
    "k29-pure": {"kernel": {"type": "polynomial", "degree": 2}},
}
FORECASTERS = [{"type": name, **SPECIAL.get(name, {})} for name in gamesim.Registry.installed().plugins("forecaster")]
FORECASTERS += [{"type": "bold", "base": base} for base in ("ewa", "k29", "bold")]
every_forecaster = pytest.mark.parametrize(
    "forecaster", FORECASTERS, ids=lambda spec: "-".join(map(str, spec.values()))
)


def game_of(seed, late):
    rng = np.random.default_rng(seed)
    outcomes, advice = moves("square", ROUNDS, missing=0.15, seed=seed)
    lags = rng.integers(5, size=ROUNDS) * late
    return outcomes.round(), advice, rng.random((ROUNDS, 2)), pack_sizes(ROUNDS, 4, seed), lags


def carry_on(live, game, first_pack=0, last_pack=None):
    outcomes, advice, objects, sizes, lags = game
    predictions, ends = [], sizes.cumsum()
    for start, end in list(zip(ends - sizes, ends, strict=True))[first_pack:last_pack]:
        predictions.extend(live.predict(advice[start:end], objects[start:end]))
        due = [key for key in live.pending if key - 1 + lags[key - 1] < end]
        live.observe(outcomes[np.array(due, dtype=int) - 1], key=due)
    return predictions


def fresh(forecaster, game="square"):
    return Live(forecaster, game, experts=3, attributes=2)


@every_forecaster
@pytest.mark.parametrize("late", [False, True])
def test_live_equals_play(forecaster, late):
    outcomes, advice, objects, sizes, lags = game = game_of(0, late)
    result = gamesim.play(forecaster, outcomes, advice, objects=objects, packs=sizes, delay=lags if late else None)
    live = fresh(forecaster)
    np.testing.assert_array_equal(carry_on(live, game), result.predictions)
    assert live.weights == result.weights
    for key in live.pending:
        live.observe(outcomes[key - 1], key=key)
    assert (live.loss, live.guarantees) == (result.loss, result.guarantees)


@pytest.mark.parametrize("name", ["aa", "bold", "mlpol"])
@pytest.mark.parametrize("form", [list, np.array, lambda row: dict(zip("cba", row[::-1], strict=True))])
def test_single_rounds_equal_play(name, form):
    outcomes, advice = moves("square", 600, missing=0.1)
    advice[5, 0] = 1.5
    result, live, predictions = gamesim.play(name, outcomes, advice, game=UNIT), Live(name, UNIT, list("abc")), []
    for outcome, row in zip(outcomes.tolist(), advice.tolist(), strict=True):
        predictions.append(live.predict(form(row)))
        live.observe(outcome)
    assert predictions == result.predictions.tolist()
    assert (live.loss, live.guarantees, live.clipped) == (result.loss, result.guarantees, 1)


@every_forecaster
@settings(max_examples=5)
@given(st.integers(0, 99), st.booleans(), st.integers(0, 10))
def test_saving_and_loading_at_any_round_changes_nothing(forecaster, tmp_path, seed, late, pause):
    game, path = game_of(seed, late), tmp_path / "state.json"
    straight, paused = fresh(forecaster), fresh(forecaster)
    expected, before = carry_on(straight, game), carry_on(paused, game, 0, pause)
    paused.save(path)
    loaded = Live.load(path)
    assert loaded.pending == paused.pending
    assert before + carry_on(loaded, game, pause) == expected
    assert loaded.loss == straight.loss
    assert [each.status for each in loaded.guarantees] == [each.status for each in straight.guarantees]


def state_of(live, tmp_path):
    live.save(tmp_path / "state.json")
    return (tmp_path / "state.json").read_text()


@every_forecaster
def test_a_preview_is_the_prediction_and_changes_no_state(forecaster, tmp_path):
    game, live = game_of(1, True), fresh(forecaster)
    carry_on(live, game, 0, 2)
    before, pack = state_of(live, tmp_path), (game[1][:4], game[2][:4])
    previewed = live.preview(*pack)
    assert state_of(live, tmp_path) == before
    np.testing.assert_array_equal(previewed, live.predict(*pack))


def test_the_bound_of_bold_is_checked_while_an_early_round_still_waits():
    live = Live("bold", experts=2)
    live.predict([[0, 1], [0, 1]])
    live.observe(0, key=1)
    for outcome in [0] * 5 + [1] * 3:
        live.predict([0, 1])
        live.observe(outcome, key=live.rounds)
        assert live.guarantees[0].status == "holds"
    assert list(live.pending) == [2]


def test_advice_is_matched_by_name():
    live = Live("aa", experts=["a", "b", "c"])
    live.predict([0.1, 0.5, 0.9])
    live.observe(1)
    expected, named = live.preview([0.2, None, 0.7]), {"c": 0.7, "a": 0.2}
    assert live.preview(named) == live.preview(pd.Series(named)) == expected
    assert live.preview(pd.DataFrame([named] * 2)).tolist() == [expected] * 2
    assert live.preview({"c": [0.7, 0.7], "b": None, "a": [0.2, 0.2]}).tolist() == [expected] * 2


def test_outcomes_find_their_rounds_by_key():
    live, days = Live("bold", experts=1), [datetime.date(2026, 3, day) for day in (1, 2, 3)]
    live.predict([[0.0], [0.5], [1.0]], key=days)
    live.observe({days[2]: 0.0})
    assert (live.loss, live.pending) == (1.0, {"2026-03-01": 0.0, "2026-03-02": 0.5})
    live.observe(pd.Series([0.5], index=[days[1]]))
    live.discard(days[0])
    assert (live.loss, live.pending) == (1.0, {})


def test_the_number_of_classes_comes_from_the_first_advice(tmp_path):
    outcomes, advice = moves("brier", 2)
    live = Live("aa", "brier", 3)
    first = live.predict(advice[0])
    live.observe(outcomes[0])
    live.save(tmp_path / "state.json")
    second = Live.load(tmp_path / "state.json").predict(advice[1])
    np.testing.assert_array_equal([first, second], gamesim.play("aa", outcomes, advice, game="brier").predictions)


def test_an_empty_pack_changes_nothing(tmp_path):
    live = Live("aap-current", experts=2)
    before = state_of(live, tmp_path)
    assert live.predict([]).shape == live.predict(np.empty((0, 2))).shape == (0,)
    live.observe([])
    assert state_of(live, tmp_path) == before


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda live: live.predict({"a": 0.1, "bb": 0.2}), "'bb' was not named.*Did you mean 'b'"),
        (lambda live: live.predict([0.1]), "has 1 values for a round, but there are 2"),
        (lambda live: live.predict([0.1, "x"]), "must be numbers"),
        (lambda live: live.predict(), "advice: is needed"),
        (lambda live: live.predict([[0.1, 0.2]] * 3), "up to 2 rounds"),
        (lambda live: live.predict([0.1, 0.2], key=2), "already waiting"),
        (lambda live: live.predict([[0.1, 0.2]] * 2, key=["x", "x"]), "a different key"),
        (lambda live: live.observe([0.5, 7.0]), "round 2: the outcome 7 is outside"),
        (lambda live: live.observe(float("nan")), "call `discard`"),
        (lambda live: live.observe([0, 0, 0]), "3 outcomes, but 2 rounds"),
        (lambda live: live.observe([0, 0], key=[1, 9]), "no round 9 is waiting"),
    ],
)
def test_a_refused_call_leaves_the_state_as_it_was(call, message, tmp_path):
    live = Live({"type": "aap-max", "max_pack": 2}, experts=["a", "b"])
    live.predict([[0.1, 0.9], [0.2, 0.8]])
    before = state_of(live, tmp_path)
    with pytest.raises(InputError, match=message):
        call(live)
    assert state_of(live, tmp_path) == before


class Noisy(gamesim.Forecaster):
    type = "noisy"
    hoards: bool = False

    def start(self, setup):
        return NoisyLearner(setup, self.hoards)


class NoisyLearner(gamesim.Learner):
    def __init__(self, setup, hoards):
        self.setup, self.hoards, self._seen = setup, hoards, {"worst": -np.inf}

    def predict(self, pack):
        return self.setup.rng.random(len(pack)) * max(self._seen["worst"], 0.1)

    def observe(self, pack, predictions, outcomes):
        self._seen["worst"] = outcomes.max()
        if self.hoards:
            self._seen["pack"] = pack


def test_a_plain_plugin_is_saved_with_no_code_of_its_own(tmp_path):
    live = Live(Noisy())
    live.predict()
    live.observe(0.8)
    live.save(tmp_path / "state.json")
    twins = Live.load(tmp_path / "state.json", plugins=[Noisy]), copy.deepcopy(live)
    assert twins[0].predict() == twins[1].predict() == live.predict()


def test_state_that_could_not_be_loaded_never_replaces_a_good_file(tmp_path):
    live = Live(Noisy(hoards=True))
    live.predict()
    before = state_of(live, tmp_path)
    live.observe(1.0)
    with pytest.raises(PluginError, match=r"learner._seen\['pack'\]"):
        live.save(tmp_path / "state.json")
    assert (tmp_path / "state.json").read_text() == before


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:200], "damaged"),
        (lambda text: text.replace('"clipped": 0', '"clipped": 5'), "changed or damaged"),
        (lambda text: text.replace('"format": 2', '"format": 3'), "Upgrade gamesim"),
        (lambda text: "[]", "not written by"),
    ],
)
def test_a_damaged_file_is_refused(damage, message, tmp_path):
    (tmp_path / "state.json").write_text(damage(state_of(Live("aa", experts=2), tmp_path)))
    with pytest.raises(InputError, match=message):
        Live.load(tmp_path / "state.json")


def test_a_file_that_an_editor_laid_out_anew_still_loads(tmp_path):
    live = fresh("bold")
    carry_on(live, game_of(0, True), 0, 5)
    content = json.loads(state_of(live, tmp_path), parse_constant=pytest.fail)
    (tmp_path / "state.json").write_text(json.dumps(content, indent=4, sort_keys=True), "utf-8-sig", newline="\r\n")
    assert Live.load(tmp_path / "state.json").pending == live.pending


@pytest.mark.parametrize(
    "path", sorted((Path(__file__).parent / "format-1").glob("*.json")), ids=lambda path: path.stem
)
def test_files_saved_in_format_1_carry_on_as_an_unbroken_game_does(path):
    """Each was saved after five packs of `game_of(0, late)`. They are never to be written again."""
    game, loaded = game_of(0, "late" in path.stem), Live.load(path)
    straight = fresh(loaded.forecaster, UNIT)
    carry_on(straight, game, 0, 5)
    np.testing.assert_allclose(carry_on(loaded, game, 5), carry_on(straight, game, 5), rtol=0, atol=1e-9)
    assert loaded.loss == pytest.approx(straight.loss)
    if path.stem in ("ewa", "ogd"):  # they had no guarantee then
        assert [each.reason for each in loaded.guarantees] == ["the game began with a release that did not check it"]
    else:
        assert [each.status for each in loaded.guarantees] == [each.status for each in straight.guarantees]
