"""Inputs on which other libraries return NaN, stop, or go quietly wrong."""

import numpy as np
import pandas as pd
import pytest

import gamesim
from made_up import UNIT, combiners, moves

GIVEN_PARAMETERS = [
    {"type": "ewa", "eta": 1},
    {"type": "fixed-share", "eta": 1, "alpha": 0.001},
    {"type": "ridge", "lambda": 1},
]
every_learner = pytest.mark.parametrize("learner", [*combiners(), *GIVEN_PARAMETERS], ids=str)
Y, X = moves("square", rounds=200)
LINE = {"type": "square", "low": -np.inf, "high": np.inf}


def predictions(learner, outcomes, advice, **arguments):
    result = gamesim.play(learner, outcomes, advice, **arguments)
    assert np.isfinite(result.predictions).all()
    assert not result.violated
    return result.predictions


def is_ridge(learner):
    return "ridge" in str(learner)


@every_learner
@pytest.mark.parametrize("copies", [1, 3], ids=["one expert", "equal experts"])
def test_a_lone_opinion_is_followed(learner, copies):
    # Ridge may rescale advice, so its expert is one that needs no rescaling.
    outcomes = X[:, 0] if is_ridge(learner) else Y
    np.testing.assert_allclose(predictions(learner, outcomes, X[:, [0] * copies]), X[:, 0], rtol=0, atol=1e-12)


@every_learner
def test_a_perfect_expert_is_found(learner):
    errors = (predictions(learner, X[:, 1], X) - X[:, 1]) ** 2
    plain_mean = (X.mean(axis=1) - X[:, 1]) ** 2
    assert errors[-50:].mean() <= plain_mean[-50:].mean() * (1.001 if learner == "mean" else 0.05)


@every_learner
def test_a_single_nan_leaves_that_round_to_the_others(learner):
    advice, agreeing = X[:, :2].copy(), X[:, :2].copy()
    advice[100, 0], agreeing[100, 0] = np.nan, X[100, 1]
    expected = predictions(learner, Y, agreeing)[100] if is_ridge(learner) else X[100, 1]
    assert predictions(learner, Y, advice)[100] == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("gradient", [True, False])
@pytest.mark.parametrize("learner", ["mlpol", "boa", "mlprod", "adahedge", "ewa", "fixed-share"])
def test_the_rounding_of_a_mean_is_not_taken_for_a_regret(learner, gradient):
    agreed = [0.1, 0.1, 0.1, None]
    assert sum(agreed[:3]) / 3 != 0.1
    made = predictions({"type": learner, "gradient": gradient}, [0, 1], [agreed, [0, 0, 0, 1]])
    assert made[1] == pytest.approx(0.25)


@every_learner
def test_a_row_of_nan_gets_the_centre_and_changes_nothing_later(learner):
    made = predictions(learner, np.insert(Y, 50, 1.0), np.insert(X, 50, np.nan, axis=0), game=UNIT)
    assert made[50] == 0.5
    np.testing.assert_array_equal(np.delete(made, 50), predictions(learner, Y, X, game=UNIT))


def test_with_nobody_awake_on_the_whole_line_the_latest_outcome_is_repeated():
    assert predictions("mlpol", [7, 9, 4], [[None], [8], [None]], game=LINE).tolist() == [0, 8, 9]


@every_learner
def test_an_empty_pack_is_no_move(learner):
    np.testing.assert_array_equal(
        predictions(learner, Y, X, packs=[0, 120, 0, 80, 0]), predictions(learner, Y, X, packs=[120, 80])
    )


@every_learner
def test_constant_experts_below_the_outcome(learner):
    made = predictions(learner, [200] * 3000, [[100, 110]] * 3000, game={"type": "square", "high": 200})
    expected = 200 if is_ridge(learner) else 105 if learner == "mean" else 110
    assert made[-1] == pytest.approx(expected, abs=1)


@pytest.mark.parametrize("learner", combiners())
@pytest.mark.parametrize("scale", [1e-6, 1e9])
def test_the_scale_of_the_data_does_not_matter(learner, scale):
    made = predictions(learner, Y * scale, X * scale, game=UNIT | {"high": scale}) / scale
    unscaled = predictions(learner, Y, X, game=UNIT)
    np.testing.assert_allclose(made, unscaled, rtol=0, atol=1e-7)


@pytest.mark.parametrize("learner", ["mlpol", "boa", "mlprod", "adahedge", "ewa", "fixed-share", "ogd", "ridge"])
@pytest.mark.parametrize(("scale", "offset"), [(1, 50), (1, -1e3), (1, 1e6), (1e-12, 0), (1e-12, 1e-6), (1e3, 1e15)])
def test_a_learner_learns_at_any_offset_and_scale(learner, scale, offset):
    rng = np.random.default_rng(1)
    outcomes = rng.normal(size=1500)
    advice = outcomes[:, None] + rng.normal(size=(1500, 3)) * [2, 0.1, 1]
    advice[:50, 2] = np.nan

    def error(scale, offset):
        made = predictions(learner, outcomes * scale + offset, advice * scale + offset)
        return np.sqrt(np.mean(((made - offset) / scale - outcomes)[500:] ** 2))

    assert error(scale, offset) < 1.1 * error(1, 0) < 0.25


@pytest.mark.parametrize("game", ["square", {"type": "square", "low": -1e300, "high": 1e300}])
def test_numbers_whose_regrets_could_not_be_squared_are_refused(game):
    np.testing.assert_allclose(predictions("boa", Y * 1e39, X * 1e39, game=game), predictions("boa", Y, X) * 1e39)
    for outcomes, advice in (Y * 1e60, X), (Y, X * 1e60):
        with pytest.raises(gamesim.InputError, match=r"round 1: .* is too large to compute with"):
            gamesim.play("boa", outcomes, advice, game=game)


@pytest.mark.parametrize("game", ["absolute", "percentage", {"type": "pinball", "tau": 0.05}], ids=str)
@pytest.mark.parametrize("learner", ["ridge", {"type": "bold", "base": "ridge"}], ids=str)
def test_ridge_refuses_a_loss_that_it_does_not_minimise(learner, game):
    with pytest.raises(gamesim.InputError, match="least squares, which does not minimise"):
        gamesim.play(learner, Y + 1, X + 1, game=game)
    asked_for = predictions({"type": "ridge", "any_loss": True}, Y + 1, X + 1, game=game)
    assert asked_for[1] == predictions("ridge", Y + 1, X + 1)[1]


def test_copies_that_would_not_fit_in_memory_are_refused():
    bold, advice = {"type": "bold", "base": "ridge"}, np.zeros((600, 500))
    for order in {"packs": 600}, {"delay": 600}:
        with pytest.raises(gamesim.InputError, match=r"copies of this learner would take \d+ GB"):
            gamesim.play(bold, np.zeros(600), advice, **order)


@pytest.mark.parametrize("learner", [name for name in [*combiners(), *GIVEN_PARAMETERS] if name != "mean"], ids=str)
@pytest.mark.needs_compiler
def test_a_hopeless_expert_comes_back_within_a_million_rounds(learner):
    outcomes = np.random.default_rng(0).integers(2, size=1_000_000) * 1.0
    advice = np.column_stack([0.25 + outcomes / 2, outcomes])
    advice[:20_000, 1] = 1 - outcomes[:20_000]
    made = predictions(learner, outcomes, advice)
    assert np.abs(made - outcomes)[-1000:].mean() < 0.1


@every_learner
def test_the_order_of_the_columns_does_not_matter(learner):
    outcomes, advice = moves("square", experts=10, missing=0.2)
    table = pd.DataFrame(advice, columns=list("abcdefghij"))
    np.testing.assert_allclose(
        predictions(learner, outcomes, table), predictions(learner, outcomes, table.iloc[:, ::-1]), rtol=0, atol=1e-9
    )


@pytest.mark.parametrize("learner", [name for name in combiners() if name != "ridge"])
def test_infinite_losses_never_become_nan(learner):
    advice = np.tile([[1.0, 0.0], [0.0, 1.0], [1.0, 0.0]], (6, 1, 1))
    advice[2, 1] = np.nan
    result = gamesim.play(learner, [0, 1, 1, 0, 1, 0], advice, game="log")
    np.testing.assert_allclose(result.predictions.sum(axis=1), 1)
    assert result.loss == np.inf
    assert not np.isnan(list(result.regrets.values())).any()
    assert not result.violated


@pytest.mark.parametrize("first", [1e-150, 1e-20])
def test_a_first_forecast_near_zero_does_not_unsettle_ridge(first):
    assert predictions("ridge", [1, 0], [first, 0.79])[1] == pytest.approx(0.79)
    assert abs(predictions({"type": "ridge", "lambda": 1e-300}, [1, 0], [first, 0.79])[1]) <= 1e40
