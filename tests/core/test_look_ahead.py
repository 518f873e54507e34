"""No prediction depends on an outcome that has not arrived.

Each seed draws a table and a scenario. When an outcome arrives is worked out here, row by row, as the docs put it.
"""

import random
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

import gamesim
from gamesim import InputError, Scheduler

ROWS = 48
PACKS = [
    None,
    4,
    {"type": "random", "max": 6},
    {"type": "by-column", "column": "day", "by": "day"},
    {"type": "by-column", "column": "day"},
    {"type": "by-column", "column": "week"},
]
DELAYS = [None, 2, {"column": "lag"}, {"arrival": "settled", "date": "day"}]
SLICES = [None, None, (17, 1), ({"type": "fixed", "size": 16}, 1), ([3, 18], 2)]


def rows_in_time(rng):
    rows, elapsed = [], 0
    for number in range(ROWS):
        elapsed += rng.random() < 0.3
        day = date(2025, 12, 25) + timedelta(elapsed)
        row = {"id": number, "day": day, "week": elapsed // 2, "settled": day + timedelta(rng.randrange(2))}
        rows.append(row | {"lag": rng.randrange(7)} | {name: rng.random() / 2 for name in ("y", "a", "b", "x")})
    return rows


class Drawn:
    """A scenario, and the rows that it plays."""

    def __init__(self, seed, path):
        rng = random.Random(seed)
        self.rows, self.path = rows_in_time(rng), path
        self.packs, self.delay, slices = rng.choice(PACKS), rng.choice(DELAYS), rng.choice(SLICES)
        reality = {"type": "table", "path": str(path), "outcome": "y", "objects": ["x"]}
        reality |= {"sums": {"e_ab": ["a", "b"], "e_ya": ["y", "a"]}, "experts": ["a", "b", "e_*"]}
        self.in_file = list(range(ROWS))
        if rng.random() < 0.5:
            rng.shuffle(self.in_file)
            reality["order_by"] = ["day", "id"]
        if rng.random() < 0.7:
            del reality["sums"]["e_ya"]
        if slices:
            reality["fitted"] = {"slices": slices[0], "count": slices[1], "models": ["Ridge"]}
        self.scenario = {
            "game": {"type": "square", "low": 0, "high": 1},
            "reality": reality,
            "packs": self.packs,
            "delay": self.delay,
            "shuffle": rng.random() < 0.6,
            "experts": ["laplace"] * (rng.random() < 0.3),
            "forecasters": [rng.choice(["aap-current", "bold"])],
            "seed": seed,
        }

    def play(self, changed=None):
        rows = [row | {"y": row["y"] + 0.5 * (row["id"] == changed)} for row in self.rows]
        pd.DataFrame([rows[number] for number in self.in_file]).to_csv(self.path, index=False)
        return gamesim.run(self.scenario).results[0].transcript

    def first_informed(self, row, transcript):
        """The first round of the game whose prediction may depend on this row's outcome."""
        warm_up = ROWS - len(transcript)
        order = range(len(transcript)) if transcript.order is None else transcript.order
        played = [*range(warm_up), *(warm_up + number for number in order)]
        column = self.packs.get("column") if isinstance(self.packs, dict) else None
        for start in np.cumsum([0, *transcript.sizes[:-1]]) + warm_up:
            # The pack may have begun in the warm-up.
            first = [each[column] for each in self.rows].index(self.rows[start][column]) if column else start
            if row in played[:first] and self.has_arrived(self.rows[row], played, first):
                return start - warm_up
        return len(transcript)

    def has_arrived(self, row, played, first):
        since = first - played.index(row["id"]) - 1
        if self.delay == DELAYS[2]:
            return min(since, first - row["id"] - 1) >= row["lag"]
        if self.delay == DELAYS[3]:
            return all(self.rows[later]["day"] > row["settled"] for later in played[first:])
        return since >= (self.delay or 0)


@pytest.mark.parametrize("seed", range(60))
def test_an_outcome_changes_nothing_before_it_arrives(seed, tmp_path):
    drawn = Drawn(seed, tmp_path / "rows.csv")
    before = drawn.play()
    warm_up = ROWS - len(before)
    felt = 0
    for row in {*range(max(warm_up - 2, 0), warm_up + 1), *random.Random(seed).sample(range(ROWS - 8), 5)}:
        after, informed = drawn.play(row), drawn.first_informed(row, before)
        for moves in "predictions", "advice", "objects":
            np.testing.assert_array_equal(getattr(after, moves)[:informed], getattr(before, moves)[:informed])
        felt += not np.array_equal(after.predictions, before.predictions)
    assert felt


def test_a_shuffle_leaves_dated_arrivals_where_they_are(tmp_path):
    drawn = Drawn(0, tmp_path / "rows.csv")
    drawn.scenario |= {"packs": PACKS[5], "delay": DELAYS[3], "forecasters": ["aap-current"], "experts": []}
    drawn.scenario["shuffle"] = False
    plain = drawn.play()
    drawn.scenario["shuffle"] = True
    shuffled = drawn.play()
    np.testing.assert_allclose(shuffled.predictions, plain.predictions[shuffled.order], rtol=1e-12)


@pytest.fixture
def fitted(tmp_path):
    """The fitted expert predicts the mean of the outcomes that it was given, out of 0.1, 0.2, 0.3 and 0.4."""
    (tmp_path / "rows.csv").write_text("y,x,batch\n.1,0,1\n.2,0,1\n.3,0,2\n.4,0,2\n.5,0,2\n.6,0,3\n")
    reality = {"type": "table", "path": str(tmp_path / "rows.csv"), "outcome": "y", "objects": "x"}
    return reality | {"fitted": {"slices": 4, "models": ["Ridge"]}}


class Batches(Scheduler):
    def sizes(self, reality, rng):
        return np.unique(reality.column("batch"), return_counts=True)[1]


@pytest.mark.parametrize(
    ("timing", "mean"),
    [({}, 0.25), ({"packs": 3}, 0.25), ({"delay": 1}, 0.2), ({"packs": Batches()}, 0.15)],
)
def test_fitted_experts_learn_from_all_that_has_arrived(fitted, timing, mean):
    mixed = {"type": "mixture", "source": fitted, "adversary": "contrarian"}
    for reality in fitted, mixed:
        result = gamesim.play("mean", reality=reality, **timing)
        assert result.predictions == pytest.approx([mean, mean])
        assert ("were not used" in result.remarks[-1]) == (mean != 0.25)


def test_each_point_of_a_sweep_fits_for_its_own_delay(fitted):
    study = gamesim.run({"reality": fitted, "forecasters": ["mean"], "sweep": {"delay": [2, 0, 1]}})
    assert [result.predictions[0] for result in study.results] == pytest.approx([0.15, 0.25, 0.2])


@pytest.mark.parametrize(("delay", "message"), [(4, "slice 1 has no outcomes.*`delay`"), ([1, 1], "need lags too")])
def test_a_warm_up_that_cannot_be_used_is_refused(fitted, delay, message):
    with pytest.raises(InputError, match=message):
        gamesim.play("mean", reality=fitted, delay=delay)
