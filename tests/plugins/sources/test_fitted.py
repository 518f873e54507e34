import numpy as np
import pytest
from numpy.testing import assert_allclose

from gamesim import InputError

# Slice 1 has y = x, plus 10 in the south. Slice 2 has y = 2x, and only the north.
SALES = "slice,y,x,side,agent\n1,1,1,n,0\n1,2,2,n,0\n1,11,1,s,0\n1,12,2,s,0\n2,2,1,n,0\n2,,9,n,0\n2,4,2,n,0\n"
PLAYED = "3,{},3,n,7\n3,{},4,s,8\n3,{},5,east,9\n"


def fitted(*models, count=2, **keys):
    slices = {"type": "by-column", "column": "slice"}
    return {"objects": ["x", "side"], "fitted": {"models": models, "slices": slices, "count": count}, **keys}


@pytest.mark.parametrize("later_outcomes", [(0, 0, 0), (50, "", 70)])
def test_each_expert_learns_from_its_own_slice_alone(read, later_outcomes):
    data = read(SALES + PLAYED.format(*later_outcomes), **fitted("LinearRegression", experts="agent"))
    assert data.experts == ("agent", "LinearRegression_01", "LinearRegression_02")
    assert_allclose(data.table.advice, [[7, 3, 6], [8, 14, 8], [9, 10, 10]])
    assert (data.rounds, data.place(0), data.column("slice").tolist()) == (3, "data.csv, line 9", [3, 3, 3])
    assert data.remarks == ("Dropped 7 of 10 rows that trained the fitted experts.",)


def test_an_unseen_label_without_numeric_attributes_gets_the_mean(read):
    data = read(SALES + PLAYED.format(0, 0, 0), **fitted("DecisionTreeRegressor", objects="side"))
    assert_allclose(data.table.advice, [[1.5, 3], [11.5, 3], [6.5, 3]])


def test_classifiers_give_probabilities_for_classes_that_their_slice_lacks(read):
    text = "slice,y,x,side\n1,a,0,n\n1,c,1,n\n2,b,0,n\n3,a,1,n\n"
    data = read(text, game="brier", classes=["a", "b", "c"], **fitted("DecisionTreeClassifier"))
    assert_allclose(data.table.advice, [[[0, 0, 1], [0, 1, 0]]])


@pytest.mark.parametrize(("slices", "count", "experts"), [(4, None, 1), (2, 2, 2), ([1, 3], None, 2), ([4, 6], 1, 1)])
def test_slices_are_written_as_packs_are(read, slices, count, experts):
    keys = {"objects": "x", "fitted": {"models": ["Ridge"], "slices": slices, "count": count}}
    assert read(SALES + PLAYED.format(0, 0, 0), **keys).table.advice.shape == (6, experts)


def test_random_estimators_repeat(read):
    keys = fitted({"estimator": "ExtraTreeRegressor"})
    first, second = (read(SALES + "3,0,1.5,n,0\n3,0,1.3,s,0\n3,0,1.7,n,0\n", **keys).table.advice for _ in range(2))
    assert np.array_equal(first, second)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (fitted("LinearRegresion"), "models.0.estimator.*Did you mean 'LinearRegression'"),
        (fitted("os.system"), "no classifier or regressor"),
        (fitted("StandardScaler"), "no classifier or regressor"),
        (fitted("VotingRegressor"), "cannot be used like this"),
        (fitted({"estimator": "Ridge", "parameters": {"alpah": 1}}), "Did you mean 'alpha'"),
        (fitted({"estimator": "Ridge", "parameters": {"alpha": -1}}), "'alpha' parameter"),
        (fitted({"estimator": "Ridge", "calibration": "sigmoid"}), "is for classifiers"),
        (fitted("LogisticRegression"), "the outcome 2 is not one of 0, 1"),
        (fitted("Ridge", "Ridge"), "same name"),
        (fitted("Ridge", count=3), "leaves none to play"),
        (fitted("Ridge", objects=[]), "`objects`"),
    ],
)
def test_refusals(read, keys, message):
    with pytest.raises(InputError, match=message):
        read(SALES + PLAYED.format(0, 0, 0), **keys)
