"""report.html and the figures beside it."""

import base64
import itertools
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import gamesim
from command_line import gamesim as command
from gamesim.report import captions, page, write_report
from gamesim.report.tables import tables
from gamesim.text import printable, without_folders

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

IID = {"type": "iid", "rounds": 40, "experts": 3}


class Report(HTMLParser):
    def __init__(self, folder):
        super().__init__()
        self.tags, self.texts, self.cells = [], [], []
        self.feed((folder / "report.html").read_text(encoding="utf-8"))
        self.text = "".join(self.texts)
        self.names = [attributes["id"] for tag, attributes in self.tags if tag == "figure"]
        self.figures = {file.stem: file.read_text(encoding="utf-8") for file in (folder / "figures").glob("*")}

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.texts.append(data)
        if self.tags and self.tags[-1][0] in ("td", "th") and data.strip():
            self.cells.append(data)

    def labels(self, name):
        return [text.text for text in ElementTree.fromstring(self.figures[name]).iterfind(".//{*}text")]


def report(folder, **keys):
    study = gamesim.run({"reality": IID, "forecasters": ["aa"]} | keys, jobs=1)
    write_report(study, folder)
    return Report(folder)


def table(folder, rows, **keys):
    (folder / "data.csv").write_text("\n".join(["y,a,b", *rows]))
    return {"type": "table", "path": folder / "data.csv", "outcome": "y", "experts": ["a", "b"]} | keys


def test_out_writes_a_page_that_has_everything_and_needs_nothing(tmp_path):
    assert command("run", "ames", "--set", "oracles=[convex]", "--out", tmp_path).status == 0
    saved, study = Report(tmp_path), gamesim.run("ames", settings={"oracles": ["convex"]})
    rows = [row for table in tables(study) for row in [table.columns, *table.rows]]
    assert saved.cells == [cell for row in rows for cell in row if cell]
    facts = [
        *captions.overview(study),
        *captions.remarks(study),
        *study.provenance["data"].values(),
        f"numpy {np.__version__}",
    ]
    assert [fact for fact in [*facts, (tmp_path / "scenario.yaml").read_text()] if fact not in saved.text] == []

    sources = [attributes["src"] for _, attributes in saved.tags if "src" in attributes or "href" in attributes]
    embedded = [base64.b64decode(source.removeprefix("data:image/svg+xml;base64,")).decode() for source in sources]
    assert embedded == [saved.figures[name] for name in saved.names]
    assert saved.names == ["regret", "differences", "weights", "guarantees", "packs"]


def test_a_folder_may_start_with_a_tilde_that_names_no_user(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    gamesim.run({"reality": IID | {"experts": 0}, "forecasters": ["laplace"]}, out="~my results")
    assert (tmp_path / "~my results" / "report.html").exists()


def test_the_same_study_gives_the_same_bytes(tmp_path):
    first, second = report(tmp_path / "1"), report(tmp_path / "2")
    assert (first.tags, first.text) == (second.tags, second.text)


ETAS = {"forecasters": [{"type": "aa"}]}
STUDIES = {
    "one round": ({"reality": IID | {"rounds": 1}, "forecasters": ["aa", "mean"]}, "regret differences weights"),
    "one pack": ({"packs": [40], "forecasters": ["aap-current"], "game": "absolute"}, "regret weights guarantees"),
    "no experts": ({"reality": {"type": "bernoulli", "rounds": 40}, "forecasters": ["k29"]}, "skeptic reliability"),
    "nothing to draw": ({"reality": IID | {"experts": 0}, "forecasters": ["laplace"]}, ""),
    "sleepers": ({"reality": IID | {"experts": {"count": 100, "missing": 0.5}}}, "regret weights"),
    "nine classes": ({"game": {"type": "log", "classes": 9}}, "regret weights reliability"),
    "zero-one": ({"game": "zero-one", "forecasters": ["follow-the-leader"]}, "regret weights"),
    "many forecasters": (
        {"forecasters": [{"type": "aa", "each": {"eta": {"from": 0.1, "to": 2, "count": 20}}}]},
        "regret differences weights",
    ),
    "three keys": (
        ETAS | {"sweep": {"forecasters.0.eta": [0.5, 1, 2], "reality.experts": "2..4", "delay": [0, 1, 2]}},
        "sweep sweep-2 sweep-3 regret weights",
    ),
    "swept forecasters": (
        {"sweep": {"forecasters.0": ["aa", "mean"]}, "reality": IID | {"experts": 1}},
        "sweep regret",
    ),
    "two points": (
        {"forecasters": ["aap-incremental", "bold"], "sweep": {"packs": [[1, 9, 30], [5, 15, 20]]}},
        "differences regret weights packs",
    ),
    "repeats": ({"repeat": 2000, "reality": IID | {"rounds": 2, "experts": 1}}, "repeats regret"),
}


@pytest.mark.parametrize(("keys", "names"), STUDIES.values(), ids=STUDIES)
def test_the_plots_fit_the_study(tmp_path, keys, names):
    saved = report(tmp_path, **keys)
    assert saved.names == names.split()
    assert sorted(saved.figures) == sorted(saved.names)


@pytest.mark.parametrize("rows", [["1,0,0", "0,.5,.4"], ["1,.5,.4", "1,0,0"], ["1,0,.5", "0,.5,1"], [",.5,.4"]])
def test_infinite_and_unknown_losses_leave_no_broken_figure(tmp_path, rows):
    keys = {"game": "log", "forecasters": ["aa", "mean", "laplace"], "sweep": {"delay": "0..4"}, "repeat": 10}
    saved = report(tmp_path, reality=table(tmp_path, rows * 20), packs={"type": "random", "max": 3}, **keys)
    assert {"sweep", "regret", "differences", "weights"} <= set(saved.names)
    assert not any(word in svg for svg in saved.figures.values() for word in (" nan", " inf"))


def test_the_game_that_broke_a_guarantee_is_the_one_drawn(tmp_path):
    saved = report(tmp_path, claims=[{"b": 9}], sweep={"claims.0.b": [9, 8, 0, 7]})
    assert "Shown for b = 0, where a guarantee broke." in saved.text
    assert "1 guarantee violated" in saved.text


def test_each_guarantee_is_stated_once(tmp_path):
    forecasters = [{"type": "aa", "each": {"eta": [0.1, 0.2, 0.5, 1]}}, "mean"]
    saved = report(tmp_path, forecasters=forecasters, claims=[{"name": "<b>", "b": 9}], sweep={"claims.0.b": [9, 8]})
    for statement in "Loss ≤ C L_n + (C/η) ln(1/q_n)", "Loss ≤ 1 L_n + 9 ln N", "Loss ≤ 1 L_n + 8 ln N":
        assert saved.texts.count(statement) == 1
    assert "aa eta=0.1, aa eta=0.2, aa eta=0.5 and 1 more: regret" in saved.texts
    assert "aa eta=0.1, aa eta=0.2, aa eta=0.5 and 2 more: <b>" in saved.texts


def test_a_long_table_is_cut_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(page, "MOST_ROWS", 2)
    assert "3 more rows are in summary.json." in report(tmp_path, sweep={"reality.rounds": "1..5"}).text


def test_a_game_that_cannot_be_played_again_costs_only_its_plots(tmp_path):
    calls = itertools.count(1)

    class Drifting(gamesim.Learner):
        def predict(self, pack):
            return np.full(len(pack), 1 / next(calls))

        def observe(self, pack, predictions, outcomes):
            pass

    class Unrepeatable(gamesim.Forecaster):
        def start(self, setup):
            return Drifting()

    saved = report(tmp_path, forecasters=[Unrepeatable()], sweep={"reality.rounds": [40, 41]})
    assert "Some plots are left out" in saved.text
    assert saved.names == ["sweep"]


NAMES = [
    "<b>x</b>&amp;\"'</style>",
    r"$\frac{$ and $x^2$ \$",
    "_hidden",
    "a\x1b[31m\x00\u202e\uffff",
    "../../up",
    "予報 🎾",
]


def test_names_stay_text(tmp_path):
    saved = report(
        tmp_path / "out",
        name=NAMES[0],
        description=NAMES[0],
        reality=IID | {"experts": 0},
        experts=[{"type": "laplace", "name": name} for name in NAMES],
        forecasters=[{"type": "aap-current", "name": name} for name in NAMES],
        segments=dict.fromkeys(NAMES[1:], (1, 20)),
        sweep={"experts.0.name": [f"{name}!" for name in NAMES]},
    )
    shown = set(map(printable, NAMES))
    assert not {"b", "script", "a"} & {tag for tag, _ in saved.tags}
    assert shown <= set(saved.cells)
    for name in "sweep", "regret", "differences", "weights":
        assert shown <= set(saved.labels(name)), name
    files = {file.relative_to(tmp_path).as_posix() for file in tmp_path.rglob("*") if file.is_file()}
    assert files - {"out/.gamesim/lock", "out/.gamesim/written"} == {
        *(f"out/tables/{name}.{kind}" for name in ("losses", "segments", "guarantees") for kind in ("csv", "tex")),
        "out/report.html",
        *(f"out/figures/{name}.svg" for name in saved.names),
    }


def test_long_names_leave_room_for_the_plots(tmp_path):
    names = [f"{'W' * 500}\n{number}" for number in range(8)]
    saved = report(tmp_path, forecasters=[{"type": "aa", "name": name} for name in names])
    assert [label[-1] for label in saved.labels("regret") if "…" in label] == list("01234567")


def test_a_report_of_one_game_is_refused_with_what_to_do(tmp_path):
    with pytest.raises(gamesim.InputError, match=r"not of Result.*plot_regret"):
        write_report(gamesim.play("aa", [1], [[0, 1]]), tmp_path)


def test_no_folder_of_this_machine_is_named(tmp_path):
    home = tmp_path / "Quux, Inc. v1.2"
    for year in "2023", "2024":
        (home / year).mkdir(parents=True)
        reality = table(home / year, ["1,.2,.9", "0,.4,.3", ",.5,.5"])
    paths = [str(home / year / "data.csv") for year in ("2023", "2024")]
    keys = {"description": f"From {tmp_path / 'raw data' / 'dump.csv'}.", "sweep": {"reality.path": paths}}
    saved = report(
        tmp_path / "out", reality=reality, forecasters=[{"type": "aa", "name": str(tmp_path / "m.pkl")}], **keys
    )
    for text in saved.text, *saved.figures.values():
        assert not [word for word in ("Quux", "raw data", tmp_path.name, tmp_path.parent.name) if word in text]
    endings = {str(Path(year, "data.csv")) for year in ("2023", "2024")}
    assert endings <= set(saved.cells) & set(saved.labels("sweep"))
    assert "From …/dump.csv." in saved.text


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ('File "/home/a b/c.py", line 3', 'File "…/c.py", line 3'),
        (r"[C:\Program Files (x86)\a.csv, \\host\share\b.csv]", "[…/a.csv, …/b.csv]"),
        ("path=/a/x.csv has 3/4 of file:///b/y.csv", "path=…/x.csv has 3/4 of …/y.csv"),
        *((text, text) for text in ("(C/η) ln(1/q_n)", "https://example.org/a/b", "a / b / c", "data/2024/t.csv")),
    ],
)
def test_absolute_paths_are_cut_and_nothing_else(text, shown):
    assert without_folders(text) == shown
