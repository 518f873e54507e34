import tracemalloc

import numpy as np
import pytest

import gamesim
from gamesim import InputError, Reality, Scheduler


def batches(spec, rounds, seed=0):
    reality = Reality()
    reality.rounds = rounds
    return Scheduler.parse(spec).sizes(reality, np.random.default_rng(seed))


def sizes(spec, rounds, seed=0):
    return np.concatenate(list(batches(spec, rounds, seed)))


@pytest.mark.parametrize(
    ("spec", "packs"),
    [
        ("single", 10),
        ({"type": "fixed", "size": 4}, 3),
        ({"type": "fixed", "size": 10**12}, 1),
        ({"type": "random", "min": 5, "max": 5}, 2),
        ({"type": "explicit", "sizes": [3, 5, 2]}, 3),
    ],
)
def test_every_round_is_played_once(spec, packs):
    result = gamesim.play("laplace", outcomes=[0, 1] * 5, packs=spec)
    assert (result.rounds, result.packs) == (10, packs)


def test_random_sizes_are_uniform_with_both_ends_and_follow_the_seed():
    spec = {"type": "random", "min": 5, "max": 16}
    drawn = sizes(spec, 100_000)
    values, counts = np.unique(drawn, return_counts=True)
    assert values.tolist() == list(range(5, 17))
    assert counts.max() < 1.1 * counts.min()
    assert np.array_equal(drawn[:100], sizes(spec, 1000)[:100])
    assert not np.array_equal(drawn, sizes(spec, 100_000, seed=1))
    assert np.array_equal(sizes(spec | {"seed": 0}, 100_000, seed=1), drawn)


def test_explicit_runs():
    spec = {"type": "explicit", "sizes": [2, {"size": 1, "times": 40_000}, 4000]}
    assert sizes(spec, 44_002).tolist() == [2] + [1] * 40_000 + [4000]
    assert Scheduler.parse(Scheduler.parse(spec).spec()) == Scheduler.parse(spec)


@pytest.mark.parametrize(
    "spec", ["single", {"type": "random", "max": 2}, {"type": "explicit", "sizes": [{"size": 1, "times": 10**7}]}]
)
def test_memory_does_not_grow_with_the_rounds(spec):
    stream = batches(spec, 10**7)
    tracemalloc.start()
    total = sum(int(batch.sum()) for batch in stream)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert total >= 10**7
    assert peak < 2e6


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"type": "fixed", "size": 0}, "size"),
        ({"type": "random", "min": 3, "max": 2}, "below `min`"),
        ({"type": "explicit", "sizes": [4, 5]}, "hold 9 rounds, but there are 10"),
        ({"type": "explicit", "sizes": [6, 5]}, "hold 11 rounds, but there are 10"),
        ({"type": "by-column", "column": "month"}, "no column 'month'"),
    ],
)
def test_refusals(spec, message):
    with pytest.raises(InputError, match=message):
        sizes(spec, 10)


@pytest.fixture
def by_column(tmp_path):
    def by_column(keys, by="value"):
        (tmp_path / "t.csv").write_text("y,key\n" + "".join(f"1,{key}\n" for key in keys))
        table = gamesim.Source.parse({"type": "table", "path": tmp_path / "t.csv", "outcome": "y"})
        reality = table.open(gamesim.Game.parse("square"), None)
        return Scheduler.parse({"type": "by-column", "column": "key", "by": by}).sizes(reality, None).tolist()

    return by_column


def test_by_value(by_column):
    assert by_column([7, 7.0, 3, 9, 9]) == [2, 1, 2]
    assert by_column(["May", "may ", "June"]) == [2, 1]


@pytest.mark.parametrize(("by", "expected"), [("day", [2, 1, 1, 1]), ("month", [3, 1, 1]), ("year", [4, 1])])
def test_by_date(by_column, by, expected):
    dates = ["2023-01-05T00:30+02:00", "2023-01-05 23:00", "2023-01-31", "2023-02-01", "2024-02-01"]
    assert by_column(dates, by) == expected


@pytest.mark.parametrize(
    ("keys", "by", "message"),
    [
        ([1, 2, 2, 1], "value", r"line 5: the pack key '1' comes back.*line 2.*`order_by: key`"),
        (["a", "b", "a"], "value", "line 4: the pack key 'a' comes back"),
        (["2024-01-30", "2024-02-01", "2024-01-31"], "month", "line 4: 'key' goes back in time.*`order_by: key`"),
        (["2024-01-03", "2024-01-01", "2024-01-02"], "day", "line 3: 'key' goes back in time"),
        ([1, "", 2], "value", "line 3: 'key' is empty"),
        (["a", "NA"], "value", "line 3: 'key' is empty"),
        (["2024-01-30", ""], "day", "line 3: 'key' is empty"),
    ],
)
def test_keys_that_make_no_packs(by_column, keys, by, message):
    with pytest.raises(InputError, match=message):
        by_column(keys, by)
