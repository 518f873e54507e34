"""What the keys of `table` do."""

import hashlib

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from gamesim import InputError, Source

NAN = np.nan
MATCHES = "y,h,d,a\nH,2,4,4\nA,,3,3\nd,3,3,1.5\n"
ODDS = {"game": "brier", "classes": ["H", "D", "A"], "experts": {"book": ["h", "d", "a"]}, "advice": "odds"}


def test_outcomes_advice_and_objects(read):
    text = "y,m1,m2,area,district\n0.5,0.1,,70,north\n,0.3,0.4,80,South\n1,NA,0.6,90,NORTH\n"
    data = read(text, experts=["m*"], objects=["area", "district"])
    assert_array_equal(data.table.outcomes, [0.5, NAN, 1])
    assert_array_equal(data.table.advice, [[0.1, NAN], [0.3, 0.4], [NAN, 0.6]])
    assert_array_equal(data.table.objects, [[70, 0], [80, 1], [90, 0]])
    assert (data.experts, data.attributes, data.nominal) == (("m1", "m2"), ("area", "district"), {"district"})
    assert data.hashes == {"data.csv": hashlib.sha256(text.encode()).hexdigest()}


def test_numbers_are_read_exactly(read):
    values = np.random.default_rng(0).random(1000)
    assert_array_equal(read("y\n" + "\n".join(map(repr, values.tolist()))).table.outcomes, values)


def test_a_pattern_passes_over_the_outcome_the_objects_the_order_and_an_unnamed_index(read):
    data = read(",t,y,x,a,b\n0,1,0,5,0.1,0.2\n", experts="*", objects="x", order_by="t")
    assert data.experts == ("a", "b")


def test_a_pattern_that_takes_in_the_pack_column_is_refused(read):
    with pytest.raises(InputError, match="takes 'week' for an expert"):
        read("week,y,a\n1,0,0.1\n", experts="*").column("week")
    assert read(experts=["Week", "a"]).column("week") == [1]


def test_a_name_with_brackets_is_not_a_pattern(read):
    assert read("y,a [kW],a k\n0,1,2\n", experts=["a [kW]"]).experts == ("a [kW]",)


def test_numbers_can_be_declared_nominal(read):
    data = read("y,zone\n0,17\n1,4\n1,\n0,17\n", objects="zone", nominal="zone")
    assert_array_equal(data.table.objects[:, 0], [0, 1, 2, 0])


def test_odds_become_probabilities_and_a_gap_puts_the_bookmaker_to_sleep(read):
    data = read(MATCHES, **ODDS)
    assert_allclose(data.table.advice[:, 0], [[0.5, 0.25, 0.25], [NAN] * 3, [0.25, 0.25, 0.5]])
    assert_array_equal(data.table.outcomes, [0, 2, 1])
    assert data.classes == ("H", "D", "A")


def test_two_classes_under_a_game_of_numbers_give_the_probability_of_the_second(read):
    data = read("y,p,q\nwin,33,66\n", classes=["lose", "win"], experts={"e": ["p", "q"]}, advice="weights")
    assert_allclose(data.table.advice, [[2 / 3]])


def test_experts_of_a_game_of_labels_give_labels(read):
    data = read("y,e\nup,down\ndown,\n", game="zero-one", classes=["down", "up"], experts="e")
    assert_array_equal(data.table.advice, [[0], [NAN]])


def test_missing_leaves_the_labels_of_experts_alone(read):
    data = read("y,e\n0,0\n1,-1\n0,1\n", game="zero-one", experts="e", missing=[0, -1])
    assert_array_equal(data.table.advice[:, 0], [0, NAN, 1])


def test_a_class_may_be_spelled_like_a_missing_value(read):
    assert_array_equal(read("y\nNone\nsome\nNA\n", classes=["none", "some"]).table.outcomes, [0, 1, NAN])


def test_incomplete_rows_are_dropped_on_request_and_counted(read):
    data = read(MATCHES, **ODDS, drop_incomplete=True)
    assert data.remarks == ("Dropped 1 of 3 rows with a missing value.",)
    assert (data.rounds, data.place(1), data.column("h").tolist()) == (2, "data.csv, line 4", [2, 3])


def test_sums_units_and_extra_missing_values(read):
    text = "y,e,a,b\n2000,-999,1,2\n500,1000,3,4\n"
    data = read(text, unit=1000, experts="e", missing=-999, sums={"c": ["a", "b"]}, objects="c")
    assert_array_equal(data.table.outcomes, [2, 0.5])
    assert_array_equal(data.table.advice, [[NAN], [1]])
    assert_array_equal(data.table.objects, [[3], [7]])


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ({"town": "leeds"}, [1, 3]),
        ({"town": ["York", "NA"]}, [2, 4]),
        ({"y": 2.0}, [2]),
        ({"sold": "yes"}, [1, 4]),
        ({"sold": False}, [2, 3]),
        ({"y": {"min": 2, "below": 4}}, [2, 3]),
        ({"y": {"above": 2, "max": 4}, "town": "Leeds"}, [3]),
        ({"day": {"min": "2024-02", "max": "2024-02-29"}}, [2, 3]),
    ],
)
def test_where(read, where, kept):
    text = (
        "y,town,sold,day\n1,Leeds,yes,2024-01-31\n2,York,no,2024-02-01\n"
        "3,LEEDS,no,2024-02-29 18:00\n4,NA,yes,2024-03-01\n"
    )
    data = read(text, where=where)
    assert data.table.outcomes.tolist() == kept
    assert "Dropped" in data.remarks[0]


@pytest.mark.parametrize("where", [{"y": {"min": 1}}, {"y": [4, 5]}, {"twice": {"above": 0}}])
def test_a_condition_on_the_outcome_keeps_the_rows_without_one(read, where):
    data = read("y,a\n4,1\n0,2\n,3\n", experts="a", sums={"twice": ["y", "y"]}, where=where)
    assert data.table.advice[:, 0].tolist() == [1, 3]


@pytest.mark.parametrize(
    ("first", "second", "keys"),
    [
        (0, 1, {"game": "log"}),
        (0, 1, {"classes": [0, 1]}),
        (0, 1, {"experts": {"e": ["b", "a"]}}),
        ("no", "yes", {}),
        ("FALSE", "TRUE", {}),
    ],
)
def test_missing_and_unit_leave_labels_alone(read, first, second, keys):
    text = f"y,a,b\n{first},20,80\n{second},0,0\n-1,70,30\n"
    data = read(text, **{"experts": "a", "missing": [0, -1], "unit": 100} | keys)
    assert_array_equal(data.table.outcomes, [0, 1, NAN])
    assert_array_equal(data.table.advice[:, 0], [0.2, NAN, 0.7])


def test_missing_applies_to_numeric_outcomes_but_not_to_a_lag_or_a_sum(read):
    data = read("y,lag,a,b\n0,0,1,-1\n7.5,2,1,1\n", missing=0, sums={"c": ["a", "b"]}, objects="c")
    assert_array_equal(data.table.outcomes, [NAN, 7.5])
    assert (data.column("lag").tolist(), data.table.objects.tolist()) == ([0, 2], [[0], [2]])


@pytest.mark.parametrize("unit", [1, 100])
def test_percentages(read, unit):
    assert read("y;a\nyes;90%\nno;12,5 %\n", experts="a", unit=unit).table.advice.tolist() == [[0.9], [0.125]]


@pytest.mark.parametrize(
    "keys",
    [
        {"sums": {"s": ["y", "a"]}, "experts": "s"},
        {"sums": {"s": ["Y"], "t": ["s", "a"]}, "objects": "t"},
        {"sums": {"s": ["y"]}, "experts": {"e": "s"}},
        {"sums": {"s": ["a", "y"]}, "outcome": "s", "experts": "a"},
        {"sums": {"s": ["y"]}, "order_by": "s"},
        {"order_by": "y"},
        {"objects": "y", "fitted": {"models": ["Ridge"], "slices": 1}},
        {"objects": "a", "fitted": {"models": ["Ridge"], "slices": {"type": "by-column", "column": "y"}}},
    ],
)
def test_the_outcome_is_seen_by_no_route(read, keys):
    with pytest.raises(InputError, match="the outcome, which nobody may see beforehand"):
        read("y,a\n1,2\n3,4\n", **keys)


def test_a_pattern_passes_over_what_shares_a_column_with_the_outcome(read):
    assert read("y,a,b\n1,2,3\n", sums={"s": ["y", "a"], "t": ["a", "b"]}, experts="*").experts == ("a", "b", "t")
    assert read(sums={"s": ["y", "a"]}, outcome="s", experts="*").experts == ("b",)


def test_labels_that_are_numbers_match_with_either_decimal_mark(read):
    data = read("y;dose\n1,5;0,5\n2,5;0,50\n1,5;1\n", classes=[1.5, 2.5], where={"dose": 0.5})
    assert data.table.outcomes.tolist() == [0, 1]


def test_where_does_not_take_labels_for_truth_values(read):
    assert read("y,kind\n1,F\n2,N\n3,0\n", where={"kind": "F"}).table.outcomes.tolist() == [1]


def test_a_row_that_is_left_out_may_hold_anything(read):
    assert read("y,use\n1,yes\nbroken,no\n", where={"use": "yes"}).rounds == 1


def test_the_order_is_stable_and_places_follow_it(read):
    data = read('y,t,u,note\n1,10,1,"two\nlines"\n\n2,9,2,\n3,10,0,\n4,9,2,\n', order_by="t")
    assert data.table.outcomes.tolist() == [2, 4, 1, 3]
    assert [data.place(row) for row in range(4)] == [f"data.csv, line {line}" for line in (5, 7, 2, 6)]
    assert read(order_by=["t", "u"]).table.outcomes.tolist() == [2, 4, 3, 1]


def test_several_files_come_in_natural_order_and_may_differ(read, tmp_path):
    folder = tmp_path / "runs [old]"
    folder.mkdir()
    (folder / "part10.csv").write_text("Y;Kind;a;b\n0,3;x;0,5;0,6\n")
    (folder / "part2.csv").write_text("a,y,kind\n0.4,0.1,w\n0.4,0.2,X\n")
    data = read(path="runs [old]/part*.csv", experts=["a", "b"], objects="kind")
    assert_array_equal(data.table.outcomes, [0.1, 0.2, 0.3])
    assert_array_equal(data.table.advice, [[0.4, NAN], [0.4, NAN], [0.5, 0.6]])
    assert_array_equal(data.table.objects[:, 0], [0, 1, 1])
    assert data.place(2) == "part10.csv, line 2"
    assert "'b' is not in part2.csv" in data.remarks[0]


def test_files_without_a_header(read):
    data = read("7\t0.5\t0.25\n8\t1\t0.75\n", columns=["id", "y"], experts="column_3")
    assert_array_equal(data.table.advice[:, 0], [0.25, 0.75])
    assert read("y,a,a\n1,2,3\n", skip=1, columns=["y", "a", "b"], experts="b").table.advice.tolist() == [[3]]


def test_a_path_in_the_data_folder(read, tmp_path, monkeypatch):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/one.csv").write_text("y\n1\n")
    monkeypatch.setenv("GAMESIM_DATA", str(tmp_path / "elsewhere"))
    assert read(path="$GAMESIM_DATA/one.csv").rounds == 1
    monkeypatch.delenv("GAMESIM_DATA")
    with pytest.raises(InputError, match="GAMESIM_DATA is not set"):
        read(path="$GAMESIM_DATA/one.csv")


def test_the_keys_survive_being_written_out():
    keys = {"type": "table", "path": "a.csv", "outcome": "y", "experts": {"e": ["a", "b"]}, "objects": "x"}
    keys |= {"where": {"x": {"min": 1}, "z": [1, "b"]}, "fitted": {"models": ["Ridge"], "slices": "single"}}
    table = Source.parse(keys)
    assert Source.parse(table.spec()) == table


@pytest.mark.parametrize(
    ("text", "keys", "key", "message"),
    [
        ("y,a\n1,2\n0,oops\n", {"experts": "a"}, "experts", r"data.csv, line 3, column 'a': 'oops' is text"),
        ("y,a\n1,90\n0,20\n", {"experts": "a", "unit": 100}, "outcome", r"`classes: \[0, 1\]`"),
        ("y,a\n1,0\n0,0.2\n", {"experts": "a", "missing": 0}, "outcome", r"`classes: \[0, 1\]`"),
        ("y,a\n1,0,5\n2,0,7\n", {}, "path", "line 2: the row has 3 fields"),
        ("y\n1\n", {"encoding": "klingon"}, "path", "unknown encoding.*`encoding`"),
        ("y\né\n", {"encoding": "ascii"}, "path", "`encoding`"),
        ("y\n1\ninf\n", {}, "outcome", "line 3.*not a finite number"),
        ("y\nH\nA\n", {}, "outcome", "line 2.*`classes`"),
        ("y\n0.5\nyes\n", {}, "outcome", "line 3.*'yes' is text"),
        ("y\nH\nX\n", {"classes": ["H", "A"]}, "outcome", "line 3.*not one of the classes"),
        ("y,x\n1,2\n0,2b\n", {"objects": "x"}, "objects", "line 3.*`nominal`"),
        ("y,x\n1,2\n0,\n", {"objects": "x"}, "objects", "line 3.*`drop_incomplete"),
        ("y,x\n1,2\n", {"objects": "x", "nominal": "z"}, "objects", "not one of the objects"),
        ("y,a,a\n1,2,3\n", {"experts": "a"}, "experts", "2 columns named 'a'.*`columns`"),
        ("y,a,a\n1,2,3\n", {"experts": "*"}, "experts", "2 columns named 'a'"),
        ("Y ,Y\n1,2\n", {}, "outcome", "2 columns named"),
        ("y,a\n1,2\n", {"experts": "y"}, "experts", "the outcome"),
        ("y,a\n1,2\n", {"experts": {"e": "y"}}, "experts", "the outcome"),
        ("y,model\n1,2\n", {"experts": "modle"}, "experts", "Did you mean 'model'"),
        ("1,2\n3,4\n", {}, "outcome", "no header.*`columns`"),
        ("y,a,b\n1,2,3\n1,234,5,6\n", {}, "path", "line 3: the row has 4 fields"),
        ("y,a,b\n1,2,3\n1,2\n", {}, "path", "line 3: the row has 2 fields"),
        ("y,a,b\n1,2,3,4\n1,2\n", {}, "path", "line 2: the row has 4 fields"),
        ('y,a,b\n1,2,3\n1,5" x,6",3\n', {}, "path", "line 3: the row has 4 fields"),
        ("y,a,b\n1,2\r3,4\n", {}, "path", "line 2: the row has 2 fields"),
        ('y,a\n1,"big\n0,b\n1,small"\n', {}, "path", "line 2: a quote opens here.*line 4"),
        ("y a b\n1 2 3\n1   3\n", {}, "path", "line 3: the row has 2 fields"),
        ('y,a\n1,"open\n0,b\n', {}, "path", "quote"),
        ("Sales,,\n1,2,3\n", {"columns": ["t", "y"]}, "path", "line 1.*`skip`"),
        ('y,a\n"1,234",1\n', {}, "outcome", "line 2.*`decimal"),
        ("y;a\n1.234;1\n", {}, "outcome", "line 2.*`decimal"),
        ("y;a\n0,5;1\n0.25;1\n", {}, "outcome", "`decimal"),
        ("", {}, "path", "is empty"),
        ("y,a\n", {}, "path", "no rows"),
        ("y,a\n,\n", {}, "path", "no rows"),
        (b"\x89PNG\r\n\x1a\n\0\0", {}, "path", "`encoding`"),
        ("y\n1\n", {"path": "dta.csv"}, "path", "Did you mean 'data.csv'"),
        ("y\n1\n", {"path": "."}, "path", "cannot be read"),
        ("y\n1\n", {"name": "data.csv.gz"}, "path", "cannot be read"),
        ("y\n1\n", {"name": "data.xlsx"}, "path", "cannot be read|needs another package"),
        ("y\n1\n", {"where": {"y": 2}}, "where", "no rows are left"),
        ("y\n1\n", {"where": {"y": {"min": "lots"}}}, "where", "neither a number nor a date"),
        ("y,t\n1,2\n0,\n", {"order_by": "t"}, "order_by", "line 3.*is empty"),
        (MATCHES.replace("1.5", "0"), ODDS, "experts", "line 4, column 'a'.*below 1"),
        (MATCHES, ODDS | {"advice": "predictions"}, "experts", "line 2.*sum to 10.*`advice: odds`"),
        (MATCHES, ODDS | {"game": "square"}, "experts", "game: brier"),
        (MATCHES, ODDS | {"classes": ["H", "A"]}, "experts", "3 columns, but there are 2 classes"),
        (MATCHES, ODDS | {"experts": "h"}, "advice", "a column for each class"),
    ],
)
def test_refusals_name_the_place_and_the_fix(read, text, keys, key, message):
    with pytest.raises(InputError, match=message) as refusal:
        read(text, **keys)
    assert refusal.value.key[0] == key


def test_a_file_that_pandas_reads_in_parallel_pieces(read):
    rows = "y;a;note\r\n" + ("1;0,5;" + "x" * 40 + "\r\n") * 250_000
    data = read(rows + ";;\r\n0; n/A ;z\r\n0;1.000,5;z\r\n", experts="a")
    assert_array_equal(data.table.advice[-3:, 0], [0.5, NAN, 1000.5])
    assert (data.rounds, data.place(250_001)) == (250_002, "data.csv, line 250004")
    with pytest.raises(InputError, match="line 250002, column 'a': 'oops'"):
        read(rows + "1;oops;z\r\n", experts="a")


def test_the_raw_football_files_need_only_keys(read, data_folder):
    experts = {name: [name + result for result in "HDA"] for name in ("B365", "BS")}
    data = read(**ODDS | {"experts": experts}, path=str(data_folder / "football/*.csv"), outcome="FTR", order_by="Date")
    assert data.rounds == 8144
    assert str(data.dates("Date")[0].astype("datetime64[D]")) == "2005-08-06"
