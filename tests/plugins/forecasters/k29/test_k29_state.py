"""`check_state` refuses any loaded state that the compiled loops could not survive."""

from functools import reduce

import numpy as np
import pytest

from gamesim import Forecaster, Game, Pack, Setup

SETUP = Setup(Game.parse("square"), attributes=("a", "b"))
RNG = np.random.default_rng(0)
OBJECTS, OUTCOMES = RNG.integers(1, 4, (60, 2)).astype(float), RNG.integers(0, 2, 60).astype(float)

ARRAY_EDITS = [
    lambda array: array[:1],
    lambda array: array[..., :-1],
    lambda array: array[None],
    lambda array: array.astype(str),
    lambda array: array.tolist(),
    lambda array: None,
]
SHARED = [
    *((name, edit) for name in ("example", "centres") for edit in ARRAY_EDITS),
    *(("bins", lambda _, bins=bins: bins) for bins in (-1, 10**6, 2.0, True, None)),
    ("centres", lambda centres: centres.astype(np.float32)),
    ("centres", lambda centres: centres + 0.001),
    ("centres", lambda centres: centres + 2),
    ("centres", lambda centres: centres * 0),
    ("centres", lambda centres: centres * np.nan),
]
BY_FEATURES = [
    *(("coefficients", edit) for edit in ARRAY_EDITS),
    ("coefficients", lambda coefficients: coefficients.swapaxes(1, 3)),
    ("coefficients", lambda coefficients: coefficients.astype(np.int64)),
]
BY_GRAM = [
    *((f"history.{name}", edit) for name in ("objects", "bins", "polynomials") for edit in ARRAY_EDITS),
    ("history", lambda history: 3),
    ("history.bins", lambda bins: bins - 1),
    ("history.bins", lambda bins: bins + 1),
    ("history.bins", lambda bins: bins.astype(float)),
    *(("history.merge_at", lambda _, rows=rows: rows) for rows in (0, 10**30, 1024.0)),
]


def after_a_game(kernel, role):
    forecaster = Forecaster.parse({"type": "k29", "kernel": kernel})
    owner = forecaster.start(SETUP) if role == "learner" else forecaster.guarantees(SETUP)[0].audit(SETUP)
    owner.check_state()
    owner.sums.play(OBJECTS, OUTCOMES, np.ones(60, np.int64))
    owner.check_state()
    return owner


def load(owner, path, edit):
    *parents, name = path.split(".")
    parent = reduce(getattr, parents, owner)
    setattr(parent, name, edit(getattr(parent, name)))
    owner.check_state()


@pytest.mark.parametrize("role", ["learner", "auditor"])
@pytest.mark.parametrize(
    ("kernel", "edits"), [(None, BY_FEATURES), ("polynomial", BY_FEATURES), ("match", BY_GRAM), ("gaussian", BY_GRAM)]
)
def test_edited_sums_are_refused(kernel, edits, role):
    for path, edit in [*SHARED, *edits]:
        with pytest.raises(ValueError, match="K29's `"):
            load(after_a_game(kernel, role), f"sums.{path}", edit)


@pytest.mark.parametrize(
    ("role", "name", "value"),
    [
        ("learner", "sums", 1),
        ("learner", "note_size", 1),
        ("learner", "chunk", 0),
        ("auditor", "sums", None),
        ("auditor", "gain", "0"),
    ],
)
def test_other_edits_are_refused(role, name, value):
    with pytest.raises(ValueError, match=name):
        load(after_a_game(None, role), name, lambda _: value)


@pytest.mark.parametrize("kernel", [None, "polynomial", "gaussian"])
def test_edited_forecasts_that_were_waiting_open_no_bin_outside_the_interval(kernel):
    learner = after_a_game(kernel, "learner")
    for forecast in [*range(-50, 50), np.inf]:
        learner.observe(Pack(np.empty((1, 0)), OBJECTS[:1]), np.array([float(forecast)]), np.ones(1))
    learner.check_state()
    assert learner.sums.bins <= 33
