"""Labels, dates and gaps in what Python callers pass."""

import collections
import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import gamesim
from gamesim import InputError, Live

LINE = {"type": "square", "low": -np.inf, "high": np.inf}
DAYS = pd.date_range("2026-03-01", periods=4)
Y = pd.Series([600.0, 610, 620, 630], DAYS)
X = pd.DataFrame({"a": [590.0, 615, 612, 640], "b": [603.0, 604, 625, 629]}, DAYS)


def play(**arguments):
    return gamesim.play("mlpol", **{"outcomes": Y, "experts": X, "game": LINE} | arguments)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"experts": X.assign(day=DAYS)}, "the column 'day' holds datetime64"),
        ({"objects": X.assign(day=DAYS)}, "the column 'day' holds datetime64"),
        ({"outcomes": DAYS.to_numpy()}, "outcomes: .*holds datetime64"),
        ({"delay": pd.Series(DAYS - DAYS[0], DAYS)}, "holds timedelta64.*Lags count rounds"),
        ({"experts": {"a": X.a, "b": X.b[::-1]}}, "different indexes"),
        ({"delay": pd.Series([0, 1, 0, 0], DAYS[::-1])}, "different indexes"),
        ({"experts": X.to_numpy().T}, "4 outcomes, but 2 rows of advice.*transpose"),
        ({"experts": X * 1e200}, "too large to compute with"),
        ({"outcomes": ["H", "D", "A", "H"], "game": "brier"}, "Number any classes from 0"),
        ({"outcomes": Y * 0, "game": "percentage"}, r"outside \(0, inf\], the outcomes of the game 'percentage'\.$"),
        ({"segments": {"march": ("2026-03-01", "2026-03-02")}}, "segments.march: should be the first and last"),
        ({"segments": {"some": range(1, 3)}}, "segments.some: should be the first and last"),
        ({"segments": [(1, 2)]}, "segments: should map"),
    ],
)
def test_what_would_be_misread_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        play(**arguments)


def test_a_labelled_prior_is_not_taken_by_position():
    with pytest.raises(InputError, match="prior: is read by position"):
        gamesim.play({"type": "ewa", "prior": pd.Series({"b": 0.9, "a": 0.1})}, Y, X, game=LINE)


def test_records_are_read_by_name():
    records = X.to_dict("records")
    records[1] = {"b": 604.0, "a": 615.0}
    assert play(experts=records, segments={"part": "1..2"}).loss == play().loss


def test_every_form_of_a_named_round_means_the_same():
    live, named = Live({"type": "ewa", "prior": [0.9, 0.1]}, LINE, ["a", "b"]), {"b": 0.0, "a": 100.0}
    forms = named, pd.Series(named), collections.namedtuple("Row", named)(**named)
    assert [live.preview(form) for form in forms] == pytest.approx([90] * 3)
    assert live.preview(list(forms)).tolist() == pytest.approx([90] * 3)
    gaps = [pd.NA, 7], {"a": pd.NA, "b": 7}, pd.Series({"a": None, "b": 7}, dtype="Int64"), {"b": 7}
    assert [live.predict(form) for form in gaps] == [7] * 4


def waiting(keys):
    live = Live("mlpol", LINE, 1)
    live.predict([[100], [900]], key=keys)
    return live


@pytest.mark.parametrize(
    ("keys", "outcomes", "key"),
    [
        ([1001, 1002], pd.Series({1002: 900, 1001: 100}), None),
        (["2026-03-01", "2026-03-02"], pd.Series([900], DAYS[1:2]), None),
        ([datetime.date(2026, 3, 1), np.datetime64("2026-03-02")], pd.Series([900, 100], DAYS[[1, 0]]), None),
        (["a", "b"], pd.Series({"b": 900, "a": 100}), ["a", "b"]),
        (["a", "b"], pd.Series([900, 100]), ["b", "a"]),
        (None, pd.Series([100, 900]), None),
        (DAYS[:2], pd.DataFrame({"y": [100, 900]}, DAYS[:2]), None),
        (None, {2: 900}, None),
    ],
)
def test_labelled_outcomes_reach_their_own_rounds(keys, outcomes, key):
    live = waiting(keys)
    live.observe(outcomes, key=key)
    assert (live.loss, len(live.pending)) == (0, 2 - len(outcomes))


@pytest.mark.parametrize(
    ("keys", "call"),
    [
        (DAYS[1:3], lambda live: live.observe(Y[:1])),
        (None, lambda live: live.observe(Y[1::-1])),
        (None, lambda live: live.observe(Y[:2])),
        (DAYS[:2], lambda live: live.observe(pd.Series([100, 900]))),
        (DAYS[:2], lambda live: live.observe(Y[2:], key=DAYS[:2])),
        (None, lambda live: live.observe({0: 100})),
        (None, lambda live: live.discard(None)),
    ],
)
def test_an_outcome_that_names_no_waiting_round_settles_none(keys, call):
    live = waiting(keys)
    with pytest.raises(InputError, match="key: "):
        call(live)
    assert len(live.pending) == 2
    live.discard(live.pending.keys())
    assert not live.pending


def test_oracles_fill_a_round_with_nobody_awake_as_learners_do():
    result = gamesim.play("mean", [600, 610, 620], [[601, 599], [None, None], [619, 621]], game=LINE)
    assert result.loss == result.oracle("uniform").loss == 100


FRAMES = [pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table, pa.record_batch]


@pytest.mark.parametrize("frame", FRAMES)
def test_any_frame_is_read_by_its_names(frame):
    columns = {"b": [0, None, 20], "a": [100.0, 50.0, None]}
    live = Live({"type": "ewa", "prior": [9, 1]}, experts=["a", "b"])
    assert live.predict(frame(columns)).tolist() == pytest.approx([90, 50, 20])
    live.observe(frame({"y": [90, 50, 22]}))
    assert live.loss == pytest.approx(4)
    assert gamesim.play("mean", [1, 50, 20], frame(columns)).expert_losses == {"b": 1, "a": 99**2}
    with pytest.raises(InputError, match="the column 'day' holds datetime64"):
        gamesim.play("mean", [1], frame({"a": [1], "day": [datetime.datetime(2026, 1, 1)]}))


@pytest.mark.parametrize("frame", FRAMES)
def test_text_in_any_frame_of_objects_is_nominal(frame):
    objects = frame({"town": ["7", "x", "7"], "size": [3, 4, 5]})
    assert gamesim.play("laplace", [0, 1, 0], objects=objects).transcript.objects.tolist() == [[0, 3], [1, 4], [0, 5]]


@pytest.mark.parametrize("series", [pl.Series, pa.array, lambda values: pa.chunked_array([values])])
def test_any_series_serves_as_outcomes_advice_or_keys(series):
    result = gamesim.play("mean", series([1, None, 3]), {"a": series([2, 2, None]), "b": series([4, 4, 4])})
    assert (result.predictions.tolist(), result.loss) == ([3, 3, 4], 5)
    assert list(waiting(series([8, 7])).pending) == [8, 7]


@pytest.mark.parametrize("names", [(101, 102), (1, 0)])
def test_numbers_serve_as_names(names):
    live, row = Live({"type": "ewa", "prior": [9, 1]}, experts=names), {names[1]: 0.0, names[0]: 100.0}
    forms = row, pd.Series(row), [pd.Series(row)], pd.DataFrame([row])
    assert [np.ravel(live.preview(form))[0] for form in forms] == pytest.approx([90] * 4)
    rows = [pd.Series(row), pd.Series(row)[::-1]]
    assert gamesim.play("mean", [0, 0], rows).expert_losses[str(names[1])] == 0


@pytest.mark.parametrize("frame", FRAMES)
def test_class_columns_are_matched_by_name(frame):
    first, second = frame({"dry": [0.25], "wet": [0.75]}), frame({"wet": [0.75], "dry": [0.25]})
    numbered = frame({"1": [0.75], "0": [0.25]})
    result = gamesim.play("mean", [1], {"n": numbered, "a": first, "b": second}, game="brier")
    assert result.expert_losses == {"n": 0.125, "a": 0.125, "b": 0.125}
    assert result.classes == ("dry", "wet")
    with pytest.raises(InputError, match="the classes dry, snow differ from the first: dry, wet"):
        gamesim.play("mean", [1], {"a": first, "b": frame({"dry": [0.5], "snow": [0.5]})}, game="brier")
    with pytest.raises(InputError, match="labels inside this list would be lost"):
        gamesim.play("mean", [1, 1], [first, second], game="brier")


@pytest.mark.parametrize("form", [dict, pd.Series])
def test_live_keeps_the_order_of_the_classes(form, tmp_path):
    live = Live("mean", "brier", ["a"])
    live.predict({"a": form({"dry": 0.25, "wet": 0.75})})
    live.save(tmp_path / "state.json")
    later = Live.load(tmp_path / "state.json").predict({"a": form({"wet": 0.75, "dry": 0.25})})
    assert later.tolist() == [0.25, 0.75]


def test_masks_count_at_any_depth():
    row = np.ma.masked_equal([8, -999], -999)
    for advice in [row, row], (list(row), row), {"a": [8, 8], "b": np.ma.masked_all(2)}:
        assert gamesim.play("mean", [1, 1], advice).predictions.tolist() == [8, 8]
        assert Live("mean", experts=["a", "b"]).predict(advice).tolist() == [8, 8]
    deep = [[np.ma.array([0.25, 0.75]), np.ma.array([1.0, 0.0], mask=True)]]
    assert gamesim.play("mean", [1], deep, game="brier").predictions.tolist() == [[0.25, 0.75]]
    assert gamesim.play("mean", reality=gamesim.Data([1], row[None])).predictions.tolist() == [8]


@pytest.mark.parametrize("rounds", [4, 100_000])
@pytest.mark.parametrize("later", ["transcript", "trace"])
def test_a_result_never_describes_arrays_that_were_changed_after_the_game(later, rounds):
    advice = np.ones((rounds, 2))
    result = gamesim.play("mean", np.zeros(rounds), advice)
    advice[-1] = 5
    with pytest.raises(InputError, match="have been changed since"):
        getattr(result, later)
