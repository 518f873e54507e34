"""What each plot draws, read back from its artists."""

import math
import sys
from subprocess import check_output

import matplotlib as mpl
import numpy as np
import pytest
from scipy.stats import binomtest

import gamesim
from gamesim import InputError
from gamesim.plots.calibration import skeptic_capital

RNG = np.random.default_rng(0)
TRUTH = RNG.random(300)
OUTCOMES = (RNG.random(300) < TRUTH).astype(float)
ADVICE = np.column_stack([TRUTH, RNG.random(300), np.full(300, 0.5)])
LOSSES = np.cumsum((ADVICE - OUTCOMES[:, None]) ** 2, axis=0)


def play(forecaster="aa", **options):
    return gamesim.play(forecaster, **{"outcomes": OUTCOMES, "experts": ADVICE} | options)


def study(**keys):
    return gamesim.run({"reality": {"type": "iid", "rounds": 40, "experts": 3}, "forecasters": ["aa"]} | keys)


def own_losses(result):
    return np.cumsum((result.predictions - OUTCOMES) ** 2)


def legend(plot):
    return [text.get_text() for text in plot.legends[0].texts]


def test_regret_is_drawn_under_its_bound():
    result = play()
    plot = result.plot_regret()
    regret, bound, *_ = plot.axes[0].lines
    assert regret.get_xdata().tolist() == list(range(301))
    assert regret.get_ydata()[1:] == pytest.approx(own_losses(result) - LOSSES.min(axis=1))
    assert bound.get_ydata() == pytest.approx(np.full(301, math.log(3) / 2))
    assert legend(plot) == ["aa", "bound", "against each expert"]


@pytest.mark.parametrize(
    ("forecaster", "options"),
    [
        ("aa", {"game": "absolute"}),
        ("aap-current", {"packs": [1, 4] * 60}),
        ({"type": "aa", "prior": [0.01, 0.01, 0.98]}, {}),
    ],
)
def test_a_bound_on_something_else_is_not_drawn_over_the_regret(forecaster, options):
    result = play(forecaster, **options)
    assert "bound" not in legend(result.plot_regret())
    panels = result.plot_guarantees().axes
    assert len(panels) == len(result.guarantees)
    for axes in panels:
        measured, bound = axes.lines
        assert (measured.get_ydata() <= bound.get_ydata()).all()


def test_a_violation_is_marked_at_its_round():
    broken = study(claims=[{"b": 0}])
    marks = [line.get_xdata()[0] for line in broken.plot_regret().axes[0].lines if line.get_linestyle() == ":"]
    assert marks == [broken.results[0].guarantees[-1].round]


def test_a_loose_bound_does_not_flatten_the_regret():
    assert play().plot_regret().axes[0].get_yscale() == "linear"
    assert play({"type": "aap-max", "max_pack": 10_000}).plot_regret().axes[0].get_yscale() == "symlog"


def test_differences_are_from_the_first_result():
    first, second = play(), play("mean")
    _, line = first.plot_differences(second).axes[0].lines
    assert line.get_ydata()[1:] == pytest.approx(own_losses(second) - own_losses(first))


def test_an_infinite_loss_is_marked_and_not_drawn():
    advice = np.array([[0.5, 0.5], [0.0, 0.0], [0.5, 0.5]])
    sure = play("mean", outcomes=[1, 1, 0], experts=advice, game="log")
    plot = play("laplace", outcomes=[1, 1, 0], experts=advice, game="log").plot_differences(sure)
    _, line, triangle = plot.axes[0].lines
    assert np.isnan(line.get_ydata()).tolist() == [False, False, True, True]
    assert (triangle.get_marker(), *triangle.get_xdata()) == ("^", 2)
    assert "infinity" in plot.caption


def test_a_hundred_experts_get_a_short_legend_that_has_the_best():
    advice = np.random.default_rng(1).random((300, 100))
    advice[:, 71] = TRUTH
    result = play(experts=advice)
    names = legend(result.plot_weights())
    assert list(result.regrets)[71] in names
    assert len(names) <= 13
    assert names[-1] == f"{100 - len(names) + 1} other experts"


def test_negative_weights_are_lines():
    result = play("ridge", experts=np.column_stack([0.25 + TRUTH / 2, np.full(300, 0.5)]))
    ends = [line.get_ydata()[-1] for line in result.plot_weights().axes[0].lines]
    assert ends == pytest.approx(list(result.weights.values()))
    assert min(ends) < 0


@pytest.mark.parametrize(("sizes", "heights"), [([100, 50, 150], [100, 50, 150]), ([1] * 150 + [3] * 50, [150, 0, 50])])
def test_few_packs_are_in_order_and_many_are_counted(sizes, heights):
    assert [bar.get_height() for bar in play("bold", packs=sizes).plot_packs().axes[0].patches] == heights


def test_reliability_keeps_equal_forecasts_together_and_skips_unknown_outcomes():
    forecasts, outcomes = np.where(TRUTH < 0.4, 0.2, 0.7), np.append(OUTCOMES[:-10], [np.nan] * 10)
    axes = play("mean", outcomes=outcomes, experts=forecasts[:, None]).plot_reliability().axes[0]
    tests = [
        binomtest(int(group.sum()), len(group)) for group in (outcomes[:-10][forecasts[:-10] == p] for p in (0.2, 0.7))
    ]
    assert axes.lines[0].get_xdata() == pytest.approx([0.2, 0.7])
    assert axes.lines[0].get_ydata() == pytest.approx([test.statistic for test in tests])
    for bar, test in zip(axes.collections[0].get_segments(), tests, strict=True):
        assert bar[:, 1] == pytest.approx(test.proportion_ci(method="wilson"), abs=1e-5)


def test_reliability_has_a_panel_for_each_class():
    rng = np.random.default_rng(2)
    outcomes = rng.integers(3, size=60)
    result = play("mean", outcomes=outcomes, experts=np.tile([0.2, 0.3, 0.5], (60, 1, 1)), game="brier")
    dots = [axes.lines[0].get_xydata()[0] for axes in result.plot_reliability().axes]
    assert np.array(dots) == pytest.approx(np.column_stack([[0.2, 0.3, 0.5], np.bincount(outcomes) / 60]))


def test_skeptic_capital_is_the_sum_of_its_gains():
    forecasts = TRUTH.round(3)
    errors, kernel = OUTCOMES - forecasts, np.exp(-(np.subtract.outer(forecasts, forecasts) ** 2) / 0.04)
    gains = [errors[n] * (kernel[n, :n] @ errors[:n]) for n in range(300)]
    rounds = np.array([0, 1, 7, 150, 300])
    assert skeptic_capital(forecasts, OUTCOMES, rounds) == pytest.approx(np.append(0, np.cumsum(gains))[rounds])


def test_skeptic_gains_on_a_biased_forecaster_and_not_on_k29():
    k29, biased = play("k29").plot_skeptic(play("mean", experts=TRUTH[:, None] / 2)).axes[0].lines
    assert k29.get_ydata().max() < 1e-9
    assert biased.get_ydata()[-1] > 100


def test_a_sweep_has_the_metric_and_the_published_figures():
    keys = {"forecasters": [{"type": "aa"}], "sweep": {"forecasters.0.eta": [2, 0.02, 0.2]}}
    swept = study(**keys)
    losses = np.array([result.loss for result in swept.results])[[1, 2, 0]]
    axes = swept.plot_sweep().axes[0]
    assert (axes.get_xscale(), axes.get_xlabel(), axes.get_ylabel()) == ("log", "eta", "RMSE")
    assert axes.lines[0].get_xydata() == pytest.approx(np.column_stack([[0.02, 0.2, 2], np.sqrt(losses / 40)]))

    paper = {"source": "made up", "scale": 2, "figures": [{"value": {2: 0.3}}]}
    ours, theirs = study(**keys, published=paper).plot_sweep("eta").axes[0].lines
    assert ours.get_ydata() == pytest.approx(2 * losses / 40)
    assert theirs.get_ydata() == pytest.approx([np.nan, np.nan, 0.3], nan_ok=True)


def test_a_large_sweep_takes_the_best_of_the_other_keys():
    swept = study(forecasters=[{"type": "aa"}], sweep={"forecasters.0.eta": [1, 2], "reality.experts": "2..11"})
    assert len(swept.plot_sweep().axes[0].lines) == 2
    (line,) = swept.plot_sweep("eta").axes[0].lines
    assert line.get_ydata() == pytest.approx(np.sqrt(swept.to_frame().groupby("forecasters.0.eta")["loss"].min() / 40))


def test_the_histogram_counts_every_shuffle_and_marks_the_original_order():
    keys = {"reality": "ames", "game": {"type": "square", "high": 0.625}, "packs": {"type": "fixed", "size": 50}}
    keys["forecasters"] = ["aap-current", "bold"]
    shuffled = study(**keys, shuffle=True, repeat=30)
    axes = shuffled.plot_repeats().axes[0]
    aap, bold = (result.loss for result in study(**keys).results)
    assert axes.patches[0].get_data().values.sum() == 30
    assert [line.get_xdata()[0] for line in axes.lines] == pytest.approx([aap, shuffled.repeats[1].loss.mean, bold])


@pytest.mark.parametrize(
    ("draw", "words"),
    [
        (lambda: play("laplace", experts=None).plot_regret(), "has none"),
        (lambda: play("laplace").plot_weights(), "no weights"),
        (lambda: play("laplace").plot_guarantees(), "no guarantee"),
        (lambda: play().plot_differences(), "two results"),
        (lambda: play().plot_differences(play(outcomes=OUTCOMES[:5], experts=ADVICE[:5])), "numbers of rounds"),
        (lambda: play().plot_regret("bold"), "results"),
        (lambda: play(outcomes=TRUTH).plot_reliability(), "probabilities"),
        (lambda: play(outcomes=TRUTH).plot_skeptic(), "probabilities"),
        (lambda: study().plot_sweep(), "no `sweep`"),
        (lambda: study(sweep={"reality.rounds": [5, 6]}).plot_sweep("round"), "Did you mean 'rounds'"),
        (lambda: study().plot_repeats(), "needs repeats"),
    ],
)
def test_a_plot_that_does_not_fit_says_why(draw, words):
    with pytest.raises(InputError, match=words):
        draw()


def test_the_users_settings_are_neither_used_nor_changed():
    expected = play().plot_regret().svg()
    with mpl.rc_context({"text.usetex": True, "lines.linewidth": 9}):
        assert play().plot_regret()._repr_svg_() == expected
        assert mpl.rcParams["lines.linewidth"] == 9


def test_matplotlib_loads_only_for_a_plot_and_pyplot_never():
    code = (
        "import sys, gamesim; result = gamesim.play('aa', outcomes=[1], experts=[[0, 1]]);"
        "print('matplotlib' in sys.modules); result.plot_regret().svg(); print('matplotlib.pyplot' in sys.modules)"
    )
    assert check_output([sys.executable, "-c", code], text=True).split() == ["False", "False"]


@pytest.mark.parametrize(
    "name", ["GRADIENT_BOOSTED_MODEL_WEEKLY_{}", "W" * 55 + "{}", "the national grid's model {} " + "of load " * 9]
)
def test_the_legend_shows_whole_names_inside_the_figure(name):
    names = [name.format(number).strip() for number in range(9)]
    plot = play(experts=dict.fromkeys(names, TRUTH)).plot_weights()
    plot.draw_without_rendering()
    box = plot.legends[0].get_window_extent()
    assert 0 <= box.x0 < box.x1 <= plot.bbox.x1
    assert 0 <= box.y0 < box.y1 <= plot.axes[0].bbox.y0
    assert [" ".join(text.split()) for text in legend(plot)] == names


def test_growth_has_the_median_a_band_over_the_seeds_and_the_bound():
    played = study(
        reality={"type": "max-regret", "rounds": 60, "experts": 3},
        packs={"type": "random", "max": 3},
        repeat=5,
        forecasters=["aap-max"],
    )
    (axes,) = played.plot_growth().axes
    median, bound, _ = axes.lines
    finals = [max(result.regrets.values()) for result in played.results]
    assert (axes.get_xscale(), axes.get_yscale()) == ("log", "log")
    assert (median.get_xdata()[-1], median.get_ydata()[-1]) == (60, pytest.approx(np.median(finals)))
    assert bound.get_ydata()[-1] == pytest.approx(3 * math.log(3) / 2)
    corners = axes.collections[0].get_paths()[0].vertices
    ends = corners[corners[:, 0] == 60, 1]
    assert ends.min() < ends.max()
    assert (ends.min(), ends.max()) == pytest.approx(np.quantile(finals, [0.05, 0.95]))


def test_growth_follows_the_regret_through_sleepers_and_unknown_outcomes():
    moves = {"outcomes": [1, None, 0, 1], "advice": [[0, 1], [1, 1], [None, 0.2], [0.6, 1.0]]}
    played = study(reality={"type": "recorded", **moves}, forecasters=["mean"])
    drawn = played.plot_growth().axes[0].lines[0].get_ydata()
    assert drawn == pytest.approx(played.results[0].trace.regrets.max(axis=1))


def test_growth_needs_a_regret_above_0():
    moves = {"outcomes": [0.5, 0.5], "advice": [[0, 1], [0, 1]]}
    with pytest.raises(InputError, match="above 0"):
        study(reality={"type": "recorded", **moves}, forecasters=["mean"]).plot_growth()
    with pytest.raises(InputError, match="experts"):
        study(reality={"type": "recorded", "outcomes": [0, 1]}, forecasters=["laplace"]).plot_growth()
