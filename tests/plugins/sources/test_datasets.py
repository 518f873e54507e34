import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gamesim
from gamesim import Game, InputError, Source

AMES = {"type": "square", "low": 0, "high": 0.625}
TOTALS = {
    "ames": (2299, 43, [2.969673121, 2.968366244, 2.969754186, 2.945726774]),
    "tennis": (10087, 1109, [1971.578315, 1971.974286, 1971.626457, 1971.287448]),
    "football": (8106, 700, [5057.432538, 5057.652782, 5057.433131, 5057.572775]),
}


def opened(source, game="square"):
    return Source.parse(source).open(Game.parse(game), np.random.default_rng(0))


@pytest.mark.parametrize("name", TOTALS)
def test_the_scenarios_give_the_independently_computed_totals(name, request):
    if name != "ames":
        request.getfixturevalue("data_folder")
    rounds, packs, losses = TOTALS[name]
    results = gamesim.run(name).results
    assert [result.forecaster for result in results] == ["aap-incremental", "aap-current", "aap-max", "bold"]
    assert [result.loss for result in results] == pytest.approx(losses, abs=5e-10 if name == "ames" else 5e-7)
    assert {(result.rounds, result.packs) for result in results} == {(rounds, packs)}
    assert {verdict.status for result in results for verdict in result.guarantees} == {"holds"}


def test_ames_matches_the_authors_program_sale_by_sale(expected_folder):
    expected = pd.read_csv(expected_folder / "ames-authors.csv")
    data = opened("ames", AMES)
    assert_array_equal(data.column("order"), expected["order"])
    assert_array_equal(data.table.outcomes, expected["price"])
    assert_allclose(data.table.advice, expected.filter(like="expert_"), rtol=0, atol=1e-12)
    results = {result.forecaster: result for result in gamesim.run("ames").results}
    assert_allclose(results["aap-current"].predictions, expected["aap_current"], rtol=0, atol=1e-12)
    assert_allclose(results["aap-max"].predictions, expected["aap_max"], rtol=0, atol=1e-12)


def test_ames_with_trees():
    data = opened({"type": "ames", "models": [{"estimator": "DecisionTreeRegressor", "name": "tree"}, "Ridge"]}, AMES)
    assert (data.experts[0], data.experts[-1], len(data.experts)) == ("tree_01", "Ridge_12", 24)
    assert np.corrcoef(data.table.advice[:, :12].mean(axis=1), data.table.outcomes)[0, 1] > 0.8


def test_a_mistake_in_the_models_of_ames_points_at_the_users_key():
    with pytest.raises(InputError, match="Did you mean 'Ridge'") as refusal:
        opened({"type": "ames", "models": ["Rigde"]}, AMES)
    assert refusal.value.key == ("models", 0, "estimator")


def test_tic(data_folder):
    data = opened("tic")
    assert data.table.objects.shape == (9822, 85)
    assert len(data.nominal) == 85
    assert set(np.unique(data.table.objects)) == set(range(40))
    assert (data.table.outcomes[:5822].sum(), data.table.outcomes[5822:].sum()) == (348, 238)
    assert "non-commercial" in data.remarks[0]


@pytest.mark.parametrize(
    ("name", "game", "loss"),
    [("tennis", "square", 1972.338412), ("tennis", "brier", 3944.676824), ("football", "brier", 5056.659276)],
)
def test_aa_on_packs_of_one(data_folder, name, game, loss):
    assert gamesim.play("aa", reality=name, game=game).loss == pytest.approx(loss, abs=1e-6)


def test_the_order_of_the_players_does_not_give_tennis_away(data_folder):
    assert gamesim.play("laplace", reality="tennis").loss > 0.249 * 10087


def test_football_with_sleeping_bookmakers(data_folder):
    data = opened({"type": "football", "drop_incomplete": False}, "brier")
    assert (data.rounds, np.isnan(data.table.advice).any(axis=(1, 2)).sum()) == (8144, 38)


def test_price_paid(data_folder):
    sales = pd.read_csv(data_folder / "price-paid-sw19.csv", header=None)
    played = sales[(sales[2] >= "2011") & (sales[1] <= 5e6) & (sales[14] == "A")]
    result = gamesim.run("price-paid").results[0]
    assert (result.rounds, result.packs) == (len(played), played[2].str[:7].nunique())
    assert result.loss < ((played[1] - played[1].mean()) ** 2).sum() / 1e12
