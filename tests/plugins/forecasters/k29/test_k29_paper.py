"""The K29 paper's tables, from the bundled scenarios."""

import numpy as np
import pandas as pd
import pytest

import gamesim

pytestmark = pytest.mark.needs_compiler


def mse(score):
    return 2 * score.loss / score.rounds


@pytest.mark.parametrize(("table", "figures"), [(1, 30), (3, 10), (4, 45), (5, 45)])
def test_a_table_comes_out(table, figures, data_folder, expected_folder):
    expected = pd.read_csv(expected_folder / "k29-tic.csv", index_col=["table", "degree"]).loc[table]
    results = gamesim.run(f"tic-table{table}").results
    assert [result.settings["forecasters.0.kernel.degree"] for result in results] == list(expected.index)
    ours = [[mse(result), mse(result.segments["train"]), mse(result.segments["test"])] for result in results]
    assert (np.abs(ours - expected.to_numpy()) < 3e-5).sum() == figures
    statuses = {verdict.status for result in results for verdict in result.guarantees}
    assert statuses == {1: {"holds"}, 3: {"not applicable"}}.get(table, set())


def test_aggregating_the_ten_degrees_needs_no_choice(data_folder):
    (result,) = gamesim.run("tic-aggregated").results
    assert (mse(result), mse(result.segments["test"])) == pytest.approx((0.1085, 0.1072), abs=5e-5)
    assert [verdict.status for verdict in result.guarantees] == ["holds"]


def test_the_variant_as_the_text_words_it_does_not_give_table_5(data_folder):
    table = pd.read_csv(data_folder / "caravan-insurance-challenge.csv").iloc[:, 1:].to_numpy(np.uint8)
    objects, outcomes = np.ascontiguousarray(table[:, :-1]), table[:, -1].astype(float)
    # Σ K(x_n, x_i)(y_i − p_i) has no p, so its sign is the forecast. At degree 1 it is a sum over attributes.
    residuals, attributes, as_worded = np.zeros((85, 256)), np.arange(85), np.zeros(len(outcomes))
    for n, (x, y) in enumerate(zip(objects, outcomes, strict=True)):
        as_worded[n] = residuals[attributes, x].sum() > 0
        residuals[attributes, x] += y - as_worded[n]
    assert 2 * np.mean((as_worded - outcomes) ** 2) == pytest.approx(0.21, abs=0.005)  # ties set the next digit

    ours = gamesim.play({"type": "k29-variant", "prior": 0, "kernel": "match"}, outcomes=outcomes, objects=objects)
    assert mse(ours) == pytest.approx(0.11204, abs=3e-5)
