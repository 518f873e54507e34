import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.svm import LinearSVC

import gamesim
from gamesim import Arena, Data, Forecaster, Game, InputError
from made_up import UNIT

RNG = np.random.default_rng(0)
X = RNG.normal(size=(200, 3))
Y = (RNG.random(200) < 1 / (1 + np.exp(-2 * X[:, 0]))).astype(float)


def sklearn(estimator, **keys):
    return {"type": "sklearn", "estimator": estimator, **keys}


def test_it_is_fitted_on_exactly_the_past_at_the_stated_times():
    result = gamesim.play(sklearn("Ridge", warm_up=30, growth=2), outcomes=Y, objects=X, packs=[25] * 8, game=UNIT)
    expected = np.full(200, 0.5)
    for known, until in [(50, 100), (100, 200)]:
        expected[known:until] = Ridge().fit(X[:known], Y[:known]).predict(X[known:until]).clip(0, 1)
    assert_allclose(result.predictions, expected, atol=1e-14)


@pytest.mark.parametrize("method", ["sigmoid", "isotonic"])
def test_off_line_with_calibration(method):
    result = gamesim.play(sklearn("LinearSVC", calibration=method), outcomes=Y, objects=X, packs=[150, 50])
    model = CalibratedClassifierCV(LinearSVC(random_state=0), method=method, ensemble=False).fit(X[:150], Y[:150])
    assert_allclose(result.predictions[150:], model.predict_proba(X[150:])[:, 1], atol=1e-14)


@pytest.mark.parametrize("game", ["square", "brier", "zero-one"])
def test_a_classifier_answers_in_the_form_of_the_game(game):
    result = gamesim.play(sklearn("LogisticRegression"), outcomes=Y, objects=X, packs=[150, 50], game=game)
    both = LogisticRegression().fit(X[:150], Y[:150]).predict_proba(X[150:])
    assert_allclose(result.predictions[150:], {"square": both[:, 1], "brier": both, "zero-one": both[:, 1] > 0.5}[game])


@pytest.mark.parametrize("growth", [1, 1.5, None])
@pytest.mark.parametrize("chunk", [7, None])
def test_stepping_equals_replay(growth, chunk):
    arena = Arena(Data(Y[:60], objects=X[:60]), Game.parse("square"), packs=np.array([1, 1, 7, 1, 2] * 5))
    forecaster = Forecaster.parse(sklearn("GaussianNB", warm_up=9, growth=growth))
    stepped = arena.play(forecaster, replay=False).predictions
    assert_allclose(arena.play(forecaster, chunk=chunk).predictions, stepped, atol=1e-14)


def test_a_saved_game_goes_on_with_the_same_model(tmp_path):
    forecaster = sklearn("Ridge", warm_up=5, growth=3)
    live, predictions = gamesim.Live(forecaster, game="square", attributes=["a", "b", "c"]), []
    for row in range(20):
        predictions.append(live.predict(objects=X[row]))
        live.observe(Y[row])
        live.save(tmp_path / "state.json")
        live = gamesim.Live.load(tmp_path / "state.json")
    assert_allclose(predictions, gamesim.play(forecaster, outcomes=Y[:20], objects=X[:20]).predictions)


def test_too_few_of_a_class_gives_the_frequencies():
    forecaster = sklearn("LinearSVC", calibration="sigmoid", warm_up=2, growth=1)
    result = gamesim.play(forecaster, outcomes=[0, 0, 0, 1, 0], objects=X[:5])
    assert_allclose(result.predictions, [0.5, 0.5, 0, 0, 0.25])


def test_a_wrong_name_is_refused_before_the_game():
    with pytest.raises(InputError, match="Did you mean 'Ridge'"):
        Arena(Data(Y, objects=X), Game.parse("square")).check(Forecaster.parse(sklearn("Rigde")))


def test_table_2_is_near_the_paper_but_for_plain_naive_bayes(data_folder):
    mse = {result.forecaster: result.segments["test"].loss / 2000 for result in gamesim.run("tic-table2").results}
    published = {"Sigmoid NB": 0.10905, "PAV NB": 0.10818, "SVM": 0.11889, "Sigmoid SVM": 0.11122, "PAV SVM": 0.112}
    assert mse.pop("NB") > 0.13551
    assert mse == pytest.approx(published, abs=0.002)
