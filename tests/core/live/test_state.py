"""What `Live` stores, what it makes of a file that was edited, and of a call that was cut short."""

import json

import numpy as np
import pytest

import gamesim
from gamesim import GamesimError, InputError, Live
from gamesim.compiled import CompiledLearner
from gamesim.live import saved
from made_up import Scripted, moves


def waiting_game(forecaster, path):
    live = Live(forecaster, experts=["a", "b"])
    live.predict([[0.1, 0.9], [0.2, 0.6]])
    live.observe(1.0)
    live.save(path)
    return live


def test_the_file_has_declared_state_with_experts_by_name(tmp_path):
    waiting_game("aa", tmp_path / "state.json")
    content = json.loads((tmp_path / "state.json").read_text())["content"]
    (state,) = content["player"]["learner"]["states"]
    assert list(state) == ["divisor", "log_prior", "losses"]
    assert state["losses"] == pytest.approx({"a": 0.81, "b": 0.01})
    assert content["player"]["advice"] == {"a": [0.1, 0.2], "b": [0.9, 0.6]}


STATE, AUDITOR = ("player", "learner", "states", 0), ("score", "guarantees", 0, "auditor", "attributes")


@pytest.mark.parametrize(
    ("where", "value", "message"),
    [
        ((*STATE, "losses"), [0, 0, 0], "losses has the shape"),
        ((*STATE, "losses"), {"a": 0, "c": 0}, "not for the experts of this game"),
        ((*STATE, "_memory"), [0], "has the fields"),
        (("player", "learner", "states"), [], "has 0 states"),
        (("player", "learner", "fallback"), [], "fallback has the shape"),
        (("player", "learner", "router", "attributes"), [["_lowest", -9]], "has no field '_lowest'"),
        (("player", "learner", "router", "attributes"), [["route", 1]], "has no field 'route'"),
        (("player", "notes", 1, 0), 1e9, "names no copy"),
        (("player", "notes", 1, 0), -1, "names no copy"),
        (("player", "notes", 1, 0), 0, "names no copy"),
        (("player", "predictions"), [0.5], "predictions has the shape"),
        (("waiting", 0, 1), 7, "not rounds of its table"),
        (("score", "unscored_packs", 0, 0), 10**12, "does not match the packs"),
        (("score", "regrets"), [0], "regrets has the shape"),
        ((*AUDITOR, 0, 1), [0] * 9, "regrets has the shape"),
    ],
)
def test_an_edit_is_refused_even_with_a_right_checksum(where, value, message, tmp_path):
    waiting_game("bold", tmp_path / "state.json")
    content = part = saved.read(tmp_path / "state.json")[0]
    for step in where[:-1]:
        part = part[step]
    part[where[-1]] = value
    saved.write(tmp_path / "edited.json", content, {})
    with pytest.raises(InputError, match=f"edited.json does not hold a game.*{message}"):
        Live.load(tmp_path / "edited.json")


@pytest.mark.parametrize("own", [0, 2])
def test_forecasters_serve_as_experts_as_they_do_in_play(own, tmp_path):
    outcomes, advice = moves("zero-one", 2500)[0], moves("square", 2500, experts=own)[1]
    advisers, names = [{"type": "k29"}, {"type": "laplace"}, {"type": "laplace"}], ["a", "b"][:own]
    result = gamesim.play("bold", reality=gamesim.Data(outcomes, advice, experts=names), experts=advisers, delay=2)
    live, made = Live("bold", experts=[*names, *advisers]), []
    for t in range(2500):
        given = [advice[t]] if own else []
        if t % 900 == 5:
            live.save(tmp_path / "state.json")
            live = Live.load(tmp_path / "state.json")
            assert live.preview(*given) == result.predictions[t]
        made.append(live.predict(*given))
        if t >= 2:
            live.observe(outcomes[t - 2])
    live.observe(outcomes[-2:])
    assert made == result.predictions.tolist()
    assert (live.expert_losses, live.guarantees) == (result.expert_losses, result.guarantees)


def interrupt(*_):
    raise KeyboardInterrupt


def test_a_game_that_was_interrupted_cannot_go_on_or_be_saved(tmp_path, monkeypatch):
    waiting_game("mlpol", tmp_path / "state.json")
    live = Live.load(tmp_path / "state.json")
    monkeypatch.setattr(CompiledLearner, "stepper", interrupt)
    with pytest.raises(KeyboardInterrupt):
        live.observe(0.5)
    calls = [lambda: live.predict([0, 1]), lambda: live.observe(1), lambda: live.loss, lambda: live.preview([0, 1])]
    for call in *calls, lambda: live.weights, lambda: live.save(tmp_path / "state.json"):
        with pytest.raises(GamesimError, match="failed half way"):
            call()
    assert list(Live.load(tmp_path / "state.json").pending) == [2]


def test_an_interrupted_prediction_spoils_the_game_too():
    live = Live(Scripted(rule=interrupt), experts=1)
    with pytest.raises(KeyboardInterrupt):
        live.predict([0.5])
    with pytest.raises(GamesimError, match="failed half way"):
        live.predict([0.5])


def test_a_large_pack_is_played_in_many_calls_so_that_ctrl_c_is_seen(monkeypatch):
    monkeypatch.setattr("gamesim.compiled.learner.QUICK_CALL", 0.0)
    calls, run = [], CompiledLearner._run
    monkeypatch.setattr(CompiledLearner, "_run", lambda *arguments: calls.append(made := run(*arguments)) or made)
    slowly = gamesim.play("aap-current", *moves("square", 100, experts=200), packs=50)
    assert (max(calls) < 50, sum(calls)) == (True, 200)
    monkeypatch.undo()
    np.testing.assert_array_equal(
        slowly.predictions, gamesim.play("aap-current", *moves("square", 100, experts=200), packs=50).predictions
    )
