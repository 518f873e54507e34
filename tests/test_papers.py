"""The figures and the verdicts of docs/papers.md, against fresh runs."""

import functools
import math
import shlex
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest

import gamesim
from command_line import gamesim as command
from gamesim.scenario.settings import parse_setting

DOCS = Path(__file__).parents[1] / "docs"
PAGE = (DOCS / "papers.md").read_text(encoding="utf-8")
BY_DAY = "tennis --set shuffle=true --set repeat=500"


@functools.cache
def run(arguments):
    name, *options = shlex.split(arguments)
    study = gamesim.run(name, settings=dict(map(parse_setting, options[1::2])), jobs=1)
    assert {verdict.status for result in study.results for verdict in result.guarantees} <= {"holds", "not applicable"}
    return study


def at(study, point):
    return {group.forecaster: group for group in study.repeats if group.settings == study.plan.points[point].settings}


def on_page(*cells):
    row = f"| {' | '.join(map(str, cells))} |"
    assert row in PAGE, f"docs/papers.md should have: {row}"


def scores_on_test_rows(name):
    return [figure for figure in run(name).published if figure.segment == "test"]


@pytest.mark.usefixtures("data_folder")
class TestK29:
    @pytest.mark.parametrize(
        ("table", "forecaster"), [(1, "K29"), (3, "K29, off-line"), (4, "pure object K29"), (5, "variant K29")]
    )
    def test_tables(self, table, forecaster):
        name = f"tic-table{table}"
        gaps = [abs(figure.ours - figure.published) for figure in run(name).published]
        best = min(scores_on_test_rows(name), key=lambda figure: figure.ours)
        figures = len(gaps), f"{max(gaps):.6f}", *best.settings.values(), f"{best.published:.5f}", f"{best.ours:.5f}"
        on_page(f"`gamesim run {name}`", forecaster, *figures)

    def test_table_2(self):
        assert len(run("tic-table2").published) == 6
        for figure in run("tic-table2").published:
            earlier = figure.forecaster == "Sigmoid NB" and version("scikit-learn").startswith("1.9.")
            method = figure.forecaster + ", before scikit-learn 1.10" * earlier
            on_page(method, f"{figure.published:.5f}", f"{figure.ours:.3f}")

    def test_claims(self):
        rival = min(figure.published for figure in run("tic-table2").published)
        winners = [degree for degree, one in enumerate(scores_on_test_rows("tic-table3"), 1) if one.ours < rival]
        assert winners == [3, 4, 5, 6, 7, 8]
        best = {table: min(one.ours for one in scores_on_test_rows(f"tic-table{table}")) for table in (1, 4, 5)}
        assert best[1] < min(best[4], best[5])


def needs_data(request, name):
    if not name.startswith("ames"):
        request.getfixturevalue("data_folder")


@pytest.mark.parametrize(
    ("name", "point", "experts"),
    [
        ("ames", 0, "12 regressions"),
        ("ames-trees", 1, "12 trees"),
        ("ames-trees", 2, "both"),
        ("tennis", 0, "4 bookmakers, a day to a pack"),
        ("football", 0, "8 bookmakers"),
        ("price-paid", 0, "12 regressions and 12 trees"),
    ],
)
def test_total_losses(request, name, point, experts):
    needs_data(request, name)
    groups = at(run(name), point)
    losses = [groups[forecaster].first.loss for forecaster in ("aap-incremental", "aap-current", "bold")]
    best = min(groups["bold"].first.expert_losses.values())
    on_page(f"`gamesim run {name}`", experts, *(f"{loss:#,.{5 if loss < 10 else 6}g}" for loss in (best, *losses)))


@pytest.mark.parametrize(
    ("arguments", "point", "packs", "aap_wins"),
    [
        ("ames-shuffled", 0, "months", True),
        ("tennis-shuffled", 0, "1 to 12", True),
        ("tennis-shuffled", 1, "5 to 16", True),
        (BY_DAY, 0, "days", False),
    ],
)
def test_shuffles(request, arguments, point, packs, aap_wins):
    needs_data(request, arguments)
    # Only BOLD needs all the shuffles, once a few have shown that the AAPs do not move.
    bold = at(run(f"{arguments} --set forecasters=[bold]"), point)["bold"]
    few = at(run(f"{arguments} --set repeat=5"), point)
    unshuffled = at(run(f"{arguments} --set repeat=1 --set shuffle=false"), point)["bold"].loss.mean
    aaps, (low, high) = [few[name].loss for name in ("aap-incremental", "aap-current")], bold.loss.interval
    assert max(loss.std for loss in aaps) < 1e-10 < bold.loss.std
    assert [loss.mean < low if aap_wins else loss.mean > high for loss in aaps] == [True, True]

    show = f"{{:,.{5 if packs == 'months' else 2}f}}".format
    mean = f"{show(bold.loss.mean)} ± {show(high - bold.loss.mean)}"
    figures = f"{len(bold.results):,}", *(show(loss.mean) for loss in aaps), mean, show(unshuffled)
    on_page(f"`gamesim run {arguments}`", packs, *figures)
    if packs == "months":
        assert bold.loss.mean == pytest.approx(2.9700, abs=5e-4)
        assert unshuffled < min(bold.loss.min, *(loss.mean for loss in aaps))


def test_the_order_of_ames_follows_location():
    shares = []
    for arguments in "ames", "ames --set shuffle=true":
        neighbourhoods = run(arguments).results[0].transcript.objects[:, 1]
        shares.append(f"{np.mean(neighbourhoods[1:] == neighbourhoods[:-1]):.0%}")
    sentence = "{} of the sales are in the same neighbourhood as the one before, against {} after a shuffle."
    assert sentence.format(*shares) in PAGE


@pytest.mark.usefixtures("data_folder")
@pytest.mark.parametrize(("point", "low", "high"), [(0, 1, 12), (1, 5, 16)])
def test_current_against_incremental(point, low, high):
    incremental, current = ([one.loss for one in group.results] for group in at(run("tennis-packs"), point).values())
    gaps = np.subtract(current, incremental)
    signed = [f"{gap:+.2f}".replace("-", "−") for gap in (gaps[0], gaps.mean())]
    on_page(f"{low} to {high}", f"{high / low:g}", *signed, f"{gaps.std(ddof=1):.2f}", f"{(gaps < 0).sum()} of 200")


def test_square_loss_is_mixable_up_to_two():
    assert command("mixability", "square", "--eta", 2, "--json").json["constant"] == pytest.approx(1)
    assert command("mixability", "square", "--eta", 2.5, "--json").json["constant"] >= 1.06


@pytest.mark.usefixtures("data_folder")
def test_the_figure_in_the_readme():
    arguments = "tennis --set game=brier --set packs=single --set 'forecasters=[aa]'"
    assert f"gamesim run {arguments} --out" in PAGE
    (verdict,) = run(arguments).results[0].guarantees
    assert f"largest regret at any time is {math.log(4) - verdict.slack:.4f}" in PAGE
