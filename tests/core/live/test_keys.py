"""Which rounds a label stands for, and dates that come twice."""

import datetime
import itertools

import numpy as np
import pandas as pd
import pytest

from gamesim import InputError, Live

DAYS = pd.date_range("2026-05-01", periods=4)
TRUTH = [10.0, 20.0, 80.0, 90.0]


def perfect():
    return Live("mean", experts=["y"])


def reloaded(live, tmp_path):
    live.save(tmp_path / "state.json")
    return Live.load(tmp_path / "state.json")


@pytest.mark.parametrize(
    "index", [DAYS, range(4), [2, 3, 4, 5], list("dcba"), pd.MultiIndex.from_product([DAYS[:2], ["n", "s"]])]
)
@pytest.mark.parametrize("form", [pd.DataFrame, dict])
def test_outcomes_settle_the_rows_with_their_labels(index, form, tmp_path):
    truth, live = pd.Series(TRUTH, index), perfect()
    live.predict(form({"y": truth}))
    live = reloaded(live, tmp_path)
    live.observe(truth.iloc[:1])
    with pytest.raises(InputError, match="is waiting"):
        live.observe(truth.iloc[:1])
    live.observe(truth.iloc[2:])
    assert (live.loss, list(live.pending.values())) == (0, [20])


def test_a_frame_may_be_predicted_in_slices_while_outcomes_wait():
    rows, live = pd.DataFrame({"y": TRUTH}), perfect()
    live.predict(rows[:2])
    live.predict(rows[2:])
    live.observe(rows.y[::-1])
    assert (live.loss, live.pending) == (0, {})


def test_frames_that_are_each_numbered_afresh_are_settled_in_order(tmp_path):
    frames, live = [pd.DataFrame({"y": np.add(TRUTH, day)}) for day in range(4)], perfect()
    live.predict(frames[0])
    for earlier, later in itertools.pairwise(frames):
        live.predict(later)
        live = reloaded(live, tmp_path)
        live.observe(earlier.y)
    assert (live.loss, list(live.pending)) == (0, [13, 14, 15, 16])


def test_row_numbers_that_were_not_kept_are_never_taken_for_round_numbers():
    rows, by_row, renumbered = pd.DataFrame({"y": TRUTH}), perfect(), perfect()
    for _, row in rows.iterrows():
        by_row.predict(row)
    renumbered.predict([0.0])
    renumbered.predict(rows)
    for live in by_row, renumbered:
        with pytest.raises(InputError, match="rows of a frame or the rounds of the game"):
            live.observe(rows.y[2:])


def test_an_index_with_repeats_cannot_serve_as_keys():
    with pytest.raises(InputError, match=r"a different key.*An index serves as the keys"):
        perfect().predict(pd.DataFrame({"y": TRUTH}, DAYS[[0, 0, 1, 1]]))


@pytest.mark.parametrize(
    "key",
    [
        "2026-05-01",
        "north/2026-05-01",
        "1/5/2026",
        20260501,
        datetime.datetime(2026, 5, 1, 9),
        pd.Period("2026-05"),
        pd.Period("2026Q2"),
    ],
)
def test_a_settled_date_is_refused(key, tmp_path):
    live = perfect()
    live.predict([1.0], key=key)
    live.discard(key)
    live.predict([1.0], key=key)
    live.observe(1.0)
    for game in live, reloaded(live, tmp_path):
        with pytest.raises(InputError, match="is settled"):
            game.predict([1.0], key=key)
        assert game.rounds == 2


def test_a_settled_date_is_refused_in_a_frame_or_a_row_of_one():
    rows, live = pd.DataFrame({"y": TRUTH}, DAYS), perfect()
    live.predict(rows.iloc[1])
    live.observe(rows.y[1:2])
    for again in rows, rows.iloc[1], [rows.iloc[1]]:
        with pytest.raises(InputError, match="'2026-05-02' is settled"):
            live.predict(again)
    assert live.preview(rows).tolist() == TRUTH


@pytest.mark.parametrize("key", ["today", 7, "1234-56ab"])
def test_other_keys_may_be_used_again(key):
    live = perfect()
    for _ in range(2):
        live.predict([1.0], key=key)
        live.observe(3.0, key=key)
    assert live.loss == 8


def test_old_times_are_refused_though_they_are_no_longer_stored(tmp_path):
    hours, live = pd.date_range("2020-01-01", periods=12_001, freq="h"), perfect()
    live.predict(pd.DataFrame({"y": 1.0}, hours[:-1]))
    live.observe(np.ones(12_000))
    live = reloaded(live, tmp_path)
    assert "2020-01-01" not in (tmp_path / "state.json").read_text()
    for hour in hours[[0, 6999, 7000, 11_999]]:
        with pytest.raises(InputError, match="settled"):
            live.predict([1.0], key=hour)
    assert live.predict([1.0], key=hours[-1]) == 1
