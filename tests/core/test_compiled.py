"""The API for compiled learners, as a plugin's author meets it."""

import runpy
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import gamesim
from gamesim import Array, Classes, Forecaster, Game, InputError, Interval, Learner, Live, PluginError, Simplex
from gamesim.compiled import CompiledLearner, exp, inline, jit, largest, log
from made_up import moves

Hedge = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "hedge.py"))["Hedge"]


@jit
def exp_and_log(values, exponentials, logarithms):
    for n in range(len(values)):
        exponentials[n], logarithms[n] = exp(values[n]), log(values[n])


def both(values):
    exponentials, logarithms = np.empty(len(values)), np.empty(len(values))
    exp_and_log(np.array(values, dtype=float), exponentials, logarithms)
    return exponentials, logarithms


def test_exp_and_log_are_within_two_units_in_the_last_place():
    rng = np.random.default_rng(0)
    exponents = np.concatenate([rng.uniform(-708, 709, 100_001), rng.normal(size=100_000)])
    np.testing.assert_array_max_ulp(both(exponents)[0], np.exp(exponents), 2)
    positive = np.concatenate([np.exp(exponents), 1 + exponents * 1e-12, [5e-324, 1e-310]])
    np.testing.assert_array_max_ulp(both(positive)[1], np.log(positive), 2)


def test_exp_and_log_at_the_edges():
    exponentials, logarithms = both([0, -np.inf, np.inf, np.nan, -1e300])
    np.testing.assert_array_equal(exponentials, [1, 0, np.inf, np.nan, 0])
    np.testing.assert_array_equal(logarithms, [-np.inf, np.nan, np.inf, np.nan, np.nan])


@inline
def item(values, n):
    return values[n]


@jit
def maximum(values):
    return largest(item, values, len(values))


@pytest.mark.parametrize("count", [0, 1, 31, 32, 101])
def test_the_largest_of_few_and_of_many(count):
    values = np.random.default_rng(count).normal(size=count) * 1e3
    for each in values, -abs(values), np.append(values, np.inf), np.full(count, -np.inf):
        assert maximum(each) == each.max(initial=-np.inf)


def test_jit_keeps_the_order_of_a_sum():
    @jit
    def lost_digits(large, small):
        return (large + small) - large - small

    assert lost_digits(1e16, 1.0) == -1.0


@pytest.mark.parametrize("game", ["square", "brier"])
@pytest.mark.parametrize("copied", [False, True])
def test_the_guide_s_learner_is_as_good_as_a_built_in(game, copied):
    outcomes, advice = moves(game, missing=0.3)
    specs = Hedge(), {"type": "ewa", "eta": 1, "gradient": False}
    own, built_in = (
        gamesim.play({"type": "bold", "base": spec} if copied else spec, outcomes, advice, game=game, packs=3, delay=2)
        for spec in specs
    )
    np.testing.assert_allclose(own.predictions, built_in.predictions, rtol=0, atol=1e-14)


def test_the_guide_s_learner_is_checked_and_saved(tmp_path):
    outcomes, advice = moves("square")
    result, live = gamesim.play(Hedge(), outcomes, advice), Live(Hedge(), experts=list("abc"))
    assert result.guarantees[0].status == "holds"
    live.predict(advice[0])
    live.observe(outcomes[0])
    live.save(tmp_path / "state.json")
    assert Live.load(tmp_path / "state.json", plugins=Hedge).predict(advice[1]) == result.predictions[1]


class Starting(Forecaster):
    state: object

    def start(self, setup):
        return CompiledLearner(self.state, setup)


class Echo(NamedTuple):
    scale: float

    @inline
    def predict(self, now):
        now.prediction[0] = self.scale * now.objects[1] / now.pack_size

    @inline
    def update(self, now, outcome):
        pass


def test_a_round_has_its_objects_and_its_pack_s_size():
    result = gamesim.play(Starting(state=Echo(2)), [0, 0, 0], objects=[[0, 1], [0, 2], [0, 3]], packs=[1, 2])
    assert result.predictions.tolist() == [2, 2, 3]


class Unmarked(NamedTuple):
    scale: float

    def predict(self, now):
        pass


class Overwriting(NamedTuple):
    scale: float

    @inline
    def predict(self, now):
        now.advice[0] = self.scale

    @inline
    def update(self, now, outcome):
        pass


@pytest.mark.parametrize(
    ("state", "message"),
    [
        ({"a": 1}, "must be a NamedTuple"),
        (Unmarked(1), "`predict`, under `@gamesim.compiled.inline`"),
        (Echo("two"), "only numbers and arrays"),
        (Overwriting(7), "read-?only"),
    ],
)
def test_a_mistake_in_a_state_is_named(state, message):
    outcomes, advice = moves("square")
    with pytest.raises(PluginError, match=message):
        gamesim.play(Starting(state=state), outcomes, advice)
    assert advice.max() < 1


class Wrapping(Learner):
    def __init__(self, inner, keeps_notes, columns):
        self.inner, self.columns, self.note_size = inner, columns, inner.note_size * keeps_notes

    def predict(self, pack):
        return self.inner.predict(gamesim.Pack(pack.advice[:, : self.columns], pack.objects, pack.notes))

    def observe(self, pack, predictions, outcomes):
        self.inner.observe(pack, predictions, outcomes)


class Wrapper(Forecaster):
    keeps_notes: bool = True
    columns: int = 3

    def start(self, setup):
        return Wrapping(Forecaster.parse("ewa").start(setup), self.keeps_notes, self.columns)


def test_a_plugin_may_wrap_a_built_in():
    wrapped, plain = (gamesim.play(spec, *moves("square"), packs=7, delay=3) for spec in (Wrapper(), "ewa"))
    np.testing.assert_array_equal(wrapped.predictions, plain.predictions)
    with pytest.raises(PluginError, match="Set `note_size` to that one's, 8"):
        gamesim.play(Wrapper(keeps_notes=False), *moves("square"))
    with pytest.raises(PluginError, match=r"have the shapes \(\(1, 2\)"):
        gamesim.play(Wrapper(columns=2), *moves("square"))


def test_a_round_may_be_of_any_width():
    assert gamesim.play("mlpol", [3], np.full((1, 2000, 1000), 1e-3), game="log").loss == pytest.approx(np.log(1000))


@pytest.mark.parametrize("sizes", [[2**63 - 1, 2**63 - 1, 5], [2**62] * 4 + [3]])
def test_pack_sizes_whose_sum_wraps_round_are_refused(sizes):
    with pytest.raises(InputError, match="the pack sizes add up to 1844"):
        gamesim.play("aa", *moves("square", rounds=3), packs=sizes)


class PlainSquare(Game):
    type = "plain-square"
    outcome_space = property(lambda self: Interval())
    prediction_space = property(lambda self: Interval())

    def loss(self, predictions: Array, outcomes: Array):
        return (predictions - outcomes) ** 2


class PlainBrier(Game):
    type = "plain-brier"
    outcome_space = property(lambda self: Classes(3))
    prediction_space = property(lambda self: Simplex(3))

    def loss(self, predictions, outcomes):
        return ((predictions - np.eye(3)[outcomes.astype(int)]) ** 2).sum(axis=-1)


@pytest.mark.parametrize("learner", [{"type": "aa", "eta": 1}, "mlpol", {"type": "boa", "gradient": False}], ids=str)
@pytest.mark.parametrize(("name", "plain"), [("square", PlainSquare), ("brier", PlainBrier)])
def test_compiled_learners_play_a_game_that_gives_only_its_loss(name, plain, learner):
    outcomes, advice = moves(name, rounds=20, missing=0.2)
    fixed = {"type": name, "low": 0, "high": 1} if name == "square" else name
    built_in, called_back = (gamesim.play(learner, outcomes, advice, game=game) for game in (fixed, plain()))
    assert called_back.expert_losses == pytest.approx(built_in.expert_losses)
    # Two substitutions may both be right, and still differ.
    assert called_back.loss == pytest.approx(built_in.loss, rel=0.05 if "aa" in str(learner) else 1e-6)


def test_postponed_substitutions_give_what_stepping_does():
    arena = gamesim.Arena(gamesim.Data(*moves("square", missing=0.05)), PlainSquare(), delay=[1, 0, 4, 2] * 10)
    replayed, stepped = (arena.play(Forecaster.parse({"type": "aa", "eta": 1}), replay=way) for way in (True, False))
    np.testing.assert_allclose(replayed.predictions, stepped.predictions, rtol=0, atol=1e-9)


def test_ridge_plays_a_plugin_s_square_loss():
    own = gamesim.play("ridge", *moves("square"), game=PlainSquare())
    assert own.loss == pytest.approx(gamesim.play("ridge", *moves("square")).loss, rel=0.05)


def test_an_exception_in_a_game_crosses_the_compiled_loop():
    class Broken(PlainSquare):
        def gradient(self, predictions, outcomes):
            raise KeyError("slope")

    with pytest.raises(PluginError, match=r"(?s)game 'Broken'.*KeyError.*raise KeyError"):
        gamesim.play("mlpol", *moves("square"), game=Broken())
