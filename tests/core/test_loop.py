"""The order of moves, and what must not change a result."""

import pickle

import numpy as np
import pandas as pd
import pytest

import gamesim
from gamesim import Arena, Data, Forecaster, Game, InputError, PluginError
from gamesim.loop.delay import Delay
from made_up import UNIT, Scripted, combiners, moves, pack_sizes

SQUARE = Game.parse("square")


def calls_of(**arguments):
    """Each round's advice and outcome is its number."""
    calls, numbers = [], np.arange(5.0)
    arguments = {"outcomes": numbers, "experts": numbers, "game": {"type": "square", "high": 9}} | arguments
    gamesim.play(Scripted(calls=calls), **arguments)
    return [call[:2] for call in calls]


def test_a_pack_is_predicted_whole_before_its_outcomes_are_seen():
    assert calls_of(packs=[2, 3]) == [
        ("predict", [0, 1]),
        ("observe", [0, 1]),
        ("predict", [2, 3, 4]),
        ("observe", [2, 3, 4]),
    ]


def test_late_outcomes_arrive_when_due_and_out_of_order():
    assert calls_of(packs=[1, 1, 2, 1], delay=[2, 0, 9, 0, 0]) == [
        ("predict", [0]),
        ("predict", [1]),
        ("observe", [1]),
        ("predict", [2, 3]),
        ("observe", [0, 3]),
        ("predict", [4]),
        ("observe", [4]),
    ]


def test_a_round_without_an_outcome_is_predicted_and_not_scored():
    assert [call for call in calls_of(outcomes=[0, None, 2, None, None]) if call[0] == "observe"] == [
        ("observe", [0]),
        ("observe", [2]),
    ]
    result = gamesim.play("aa", [1, None], [[0, 1], [0, 1]])
    assert (result.rounds, result.unscored, result.loss) == (2, 1, 0.25)
    assert result.predictions[1] > 0.5
    assert result.guarantees[0].status == "holds"


def test_arrival_dates_become_lags():
    class Dated(Data):
        def column(self, name):
            days = {"date": [1, 1, 2, 4, 4], "paid": [1, 3, 4, "NaT", 9]}[name]
            return np.array(days, dtype="datetime64[D]")

    assert Delay(arrival="paid", date="date").lags(Dated(np.zeros(5))).tolist() == [1, 1, 2, 1, 0]
    with pytest.raises(InputError, match=r"round 5: 'paid' is empty|round 4: 'paid' is empty"):
        Delay(arrival="date", date="paid").lags(Dated(np.zeros(5)))


def test_a_forecaster_cannot_write_to_the_data():
    def overwrite(pack):
        pack.advice[:] = 0

    with pytest.raises(PluginError, match=r"'scripted' failed in round 1: ValueError.*read-only"):
        gamesim.play(Scripted(rule=overwrite), *moves("square"))


def test_a_prediction_may_be_outside_the_game_by_rounding_alone():
    def predicting(value):
        return gamesim.play(Scripted(rule=lambda pack: np.array([value])), [0], [0], game=UNIT).predictions[0]

    assert (predicting(-1e-17), predicting(1 + 2e-16)) == (0, 1)
    with pytest.raises(PluginError, match="predicted -1e-09 in round 1"):
        predicting(-1e-9)


@pytest.mark.parametrize("late", [False, True])
@pytest.mark.parametrize("name", combiners())
def test_chunks_threads_and_stepping_change_no_digit(name, late):
    outcomes, advice = moves("square", rounds=700, missing=0.1)
    delay = np.random.default_rng(0).integers(30, size=700) if late else None
    arena = Arena(Data(outcomes, advice), SQUARE, packs=pack_sizes(700), delay=delay, segments={"part": (5, 333)})
    whole = arena.play(Forecaster.parse(name))
    for options in [{"chunk": 7}, {"chunk": 256}, {"replay": False, "chunk": 50}, {"trace": True}]:
        other = arena.play(Forecaster.parse(name), **options)
        np.testing.assert_array_equal(other.predictions, whole.predictions)
        assert other.summary() == whole.summary()


@pytest.mark.parametrize("delay", [None, 3])
@pytest.mark.parametrize("name", ["bold", "mlpol"])
def test_an_adaptive_game_replays_as_an_oblivious_one(name, delay):
    reality = {"type": "max-regret", "rounds": 60, "experts": 3}
    live = gamesim.play(name, experts=["laplace", "aa"], reality=reality, packs=4, delay=delay)
    record = live.transcript
    again = gamesim.play(name, record.outcomes, record.advice, packs=record.sizes, delay=delay)
    np.testing.assert_array_equal(again.predictions, live.predictions)
    assert again.guarantees == live.guarantees
    alone = gamesim.play("aa", record.outcomes, record.advice[:, :3], packs=record.sizes, delay=delay)
    np.testing.assert_array_equal(alone.predictions, record.advice[:, 4])


def test_each_forecaster_gets_its_own_game_against_an_adversary():
    arena = Arena(gamesim.Source.parse({"type": "contrarian", "rounds": 10}), SQUARE)
    low, high = (arena.play(Forecaster.parse({"type": "constant", "value": value})) for value in (0.2, 0.8))
    assert (low.transcript.outcomes.tolist(), high.transcript.outcomes.tolist()) == ([1] * 10, [0] * 10)


def test_forecasters_as_experts_advise_what_they_would_predict():
    outcomes = moves("zero-one")[0]
    result = gamesim.play("aa", outcomes, ["laplace", "constant", {"type": "constant", "value": 0}])
    assert list(result.expert_losses) == ["laplace", "constant #1", "constant #2"]
    assert result.expert_losses["laplace"] == gamesim.play("laplace", outcomes).loss


def test_one_seed_fixes_everything():
    arguments = {
        "reality": {"type": "iid", "rounds": 50, "experts": 3},
        "packs": {"type": "random", "min": 1, "max": 5},
    }
    first, same, other = (gamesim.play("bold", **arguments, seed=seed).summary() for seed in (1, 1, 2))
    assert first == same
    assert first["loss"] != other["loss"]


def test_shuffling_keeps_each_round_in_its_pack():
    outcomes, advice = moves("square")
    arena = Arena(Data(outcomes, advice), SQUARE, packs=[10] * 4, shuffle=True)
    record = arena.play(Forecaster.parse("bold"), chunk=10).transcript
    assert (record.order // 10 == np.arange(40) // 10).all()
    assert (record.order != np.arange(40)).any()
    np.testing.assert_array_equal(record.advice, advice[record.order])
    assert record.losses.sum() == pytest.approx(arena.play(Forecaster.parse("bold")).loss)


def test_advice_is_clipped_and_counted_and_the_input_is_left_alone():
    advice = np.array([[-1.0, 0.5], [np.inf, np.nan]])
    result = gamesim.play("mean", [0, 1], advice, game=UNIT)
    assert (result.clipped, result.missing, result.predictions.tolist()) == (2, 1, [0.25, 1.0])
    assert advice[0, 0] == -1
    assert advice.flags.writeable


def test_predictions_that_were_not_kept_are_played_again_on_request():
    kept, dropped = (gamesim.play("aa", *moves("square"), keep=keep) for keep in (True, False))
    assert dropped.kept_predictions is None
    np.testing.assert_array_equal(dropped.predictions, kept.predictions)


def test_a_result_can_be_sent_to_another_process():
    result = gamesim.play("aap-current", *moves("square"), packs=3)
    sent = pickle.loads(pickle.dumps(result))
    assert (sent.summary(), sent.trace.loss[-1]) == (result.summary(), result.loss)


def test_the_trace_ends_where_the_game_does():
    result = gamesim.play("aa", *moves("square", rounds=1001))
    assert (result.trace.rounds[-1], result.trace.loss[-1]) == (1001, result.loss)
    assert result.trace.weights[-1].tolist() == list(result.weights.values())
    measured, bound = result.trace.guarantees["regret"]
    assert (measured[-1], bound[-1]) == pytest.approx((max(result.regrets.values()), np.log(3) / 2))


def test_lists_mappings_and_frames_give_the_same_game():
    outcomes, advice = moves("square")
    expected = gamesim.play("aa", outcomes, advice).loss
    frame = pd.DataFrame(advice, columns=["a", "b", "c"])
    assert gamesim.play("aa", outcomes.tolist(), advice.tolist()).loss == expected
    assert gamesim.play("aa", outcomes, frame.to_dict("list")).loss == expected
    by_frame = gamesim.play("aa", pd.Series(outcomes), frame.astype("Float64"))
    assert (by_frame.loss, list(by_frame.expert_losses)) == (expected, ["a", "b", "c"])


def test_one_number_is_the_probability_of_class_one():
    outcomes, advice = moves("zero-one")[0], moves("square")[1]
    assert gamesim.play("aa", outcomes, advice, game="brier").loss == pytest.approx(
        2 * gamesim.play("aa", outcomes, advice).loss
    )


def test_single_precision_probabilities_keep_the_bound():
    advice = np.tile(np.float32([0.1, 0.2, 0.7000004]), (1000, 1, 1))
    assert gamesim.play("aa", np.zeros(1000), advice, game="log").guarantees[0].status == "holds"


Y, X = [0, 1, 1], [[0.1, 0.9]] * 3
LINE = {"type": "square", "low": -np.inf, "high": np.inf}


@pytest.mark.parametrize(
    ("forecaster", "arguments", "message"),
    [
        (
            "aa",
            {"outcomes": [0, 7, 1]},
            r"round 2: the outcome 7 is outside \[0, 1\].*'aa' needs bounds. Set `low`",
        ),
        ("aa", {"outcomes": [0, 0.5, 1], "game": "brier"}, "round 2: the outcome 0.5 is outside"),
        ("aa", {"experts": [[[0.5, 0.6]]] * 3, "game": "brier"}, "round 1.*'expert_1'.*sum to 1"),
        ("aa", {"experts": [[[0.5, None]]] * 3, "game": "log"}, "only partly there"),
        ("aa", {"experts": [[[0.5, 0.5]]] * 3}, "each expert gives 2 numbers"),
        ("aa", {"game": "zero-one"}, r"0.1 of 'expert_1' is outside \{0, 1\}"),
        ("mlpol", {"experts": [[np.inf]] * 3, "game": LINE}, "inf of 'expert_1' is too large"),
        ("aa", {"game": LINE}, r"needs a bounded game.*can ever pass.*These forecasters do not.*mlpol"),
        ("mlpol", {"experts": [[0]] * 3, "game": "zero-one"}, "averages predictions.*aap-max"),
        ({"type": "aa", "prior": [1, 2, 3]}, {}, "prior: has 3 weights, but there are 2 experts"),
        ({"type": "aa", "prior": [1, 0]}, {}, "above 0"),
        ({"type": "aa", "eta": 0}, {}, "eta: should be greater than 0"),
        ({"type": "aap-max", "max_pack": 2}, {"packs": [3]}, "up to 2 rounds, and the largest here has 3"),
        ("k29", {"outcomes": [0, 0.5, 1]}, "round 2.*needs binary outcomes"),
        ("aa", {"experts": None}, "this game has none"),
        ("aa", {"outcomes": [], "experts": np.empty((0, 2))}, "no rounds"),
        ("aa", {"outcomes": [0, 1]}, "a row for each round"),
        ("aa", {"packs": [1, 1]}, "add up to 2, but there are 3"),
        ("aa", {"packs": [1.5, 1.5]}, "whole numbers"),
        ("aa", {"delay": [0, -1, 0]}, "round 2: a lag is a whole number"),
        ("aa", {"experts": [["a", 1]] * 3}, "experts: must be numbers"),
        ("aa", {"segments": {"test": (2, 4)}}, "segments.test: rounds 2 to 4"),
        ("aa", {"outcomes": pd.Series(Y, [2, 1, 0]), "experts": pd.DataFrame(X)}, "different indexes"),
        ("aa", {"game": {"type": "square", "low": 1, "high": 1}}, "must be below high"),
        ("aa", {"seed": -1}, "seed"),
        ("aaa", {}, "Did you mean 'aa'"),
    ],
)
def test_an_impossible_game_is_refused_with_the_reason(forecaster, arguments, message):
    with pytest.raises(InputError, match=message):
        gamesim.play(forecaster, **{"outcomes": Y, "experts": X} | arguments)
