"""The steps of the proofs: right learners keep them to rounding, and wrong ones break them on ordinary data."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gamesim
from gamesim import InputError, Live
from gamesim.testing import checks_for
from gamesim_plugins.forecasters.aggregating import AA
from made_up import UNIT, moves, pack_sizes
from reference import custom_games as custom
from reference import planted_faults

SLIDE = Path(__file__).parents[3] / "examples" / "slide_aap.py"
PRIOR = [0.05, 0.15, 0.8]
SIZES = pack_sizes(200)
LAGS = np.random.default_rng(1).integers(0, 9, 200)
EWA = {"type": "ewa", "eta": 0.7}
SHARE = {"type": "aa-fixed-share", "alpha": 0.05}
RIGHT = [
    ({"type": "aa", "prior": PRIOR}, {}),
    ({"type": "aap-max", "max_pack": 7}, {"packs": SIZES}),
    ("aap-incremental", {"packs": SIZES}),
    ({"type": "aap-current", "eta": 0.3}, {"packs": SIZES}),
    (SHARE | {"prior": PRIOR}, {}),
    ("bold", {"packs": SIZES, "delay": LAGS}),
    ({"type": "bold", "base": SHARE}, {"packs": SIZES, "delay": 3}),
]


def step(forecaster, outcomes, advice, of=None, **arguments):
    result = gamesim.play(forecaster, outcomes, advice, claims=[{"of": of or forecaster}], **arguments)
    (found,) = (verdict for verdict in result.guarantees if "step" in verdict.name)
    return found


def with_gaps(game):
    """Some advice is missing, in a few rounds all of it, and so are some outcomes."""
    outcomes, advice = moves(game, rounds=200, missing=0.25 if game in ("square", "brier", "log") else 0)
    outcomes[::17] = np.nan
    return outcomes, advice


@pytest.mark.parametrize("game", ["square", "log", "absolute"])
@pytest.mark.parametrize(("forecaster", "order"), RIGHT)
def test_a_learner_keeps_its_own_step(forecaster, order, game):
    assert step(forecaster, *with_gaps(game), game=game, **order).status == "holds"


@pytest.mark.parametrize("game", ["brier", "zero-one"])
def test_the_other_games_keep_it(game):
    assert step("aap-incremental", *with_gaps(game), game=game, packs=SIZES).status == "holds"


@pytest.mark.parametrize("gradient", [False, True])
@pytest.mark.parametrize("game", ["square", "absolute", "brier"])
def test_ewa_keeps_its_step_and_another_rate_does_not(game, gradient):
    ewa, arguments = EWA | {"gradient": gradient, "prior": PRIOR}, {"packs": SIZES, "game": game}
    arguments["game"] = game if game == "brier" else UNIT | {"type": game}
    assert step(ewa, *with_gaps(game), **arguments).status == "holds"
    assert step(ewa | {"eta": 0.75}, *with_gaps(game), of=ewa, **arguments).status == "violated"


@pytest.mark.parametrize(
    ("forecaster", "of", "order"),
    [
        ("aa", {"type": "aa", "prior": [1, 1, 1.001]}, {}),
        ("aap-max", "aap-incremental", {"packs": [1] * 50 + [5] * 30}),
        ("aap-incremental", "aap-current", {"packs": SIZES}),
        ("aap-incremental", "bold", {"packs": SIZES}),
        ("aa", "bold", {"delay": 2}),
        (SHARE, SHARE | {"alpha": 0.051}, {}),
    ],
)
def test_a_learner_breaks_the_step_of_its_neighbour(forecaster, of, order):
    found = step(forecaster, *moves("log", rounds=200), of=of, game="log", **order)
    assert found.status == "violated"
    assert "not a broken bound" in found.reason


def test_the_step_is_for_outcomes_that_did_not_come_too():
    lucky = {"type": "constant", "value": 0}
    regret, broken = gamesim.play(lucky, [0] * 5, [[0, 1]] * 5, claims={"of": "aa"}).guarantees
    assert (regret.status, broken.status, broken.round) == ("holds", "violated", 1)


def test_under_absolute_loss_an_outcome_inside_the_interval_can_break_it():
    game, advice, arguments = gamesim.Game.parse("absolute"), np.array([[0.4, 0.45]]), {"game": "absolute", "of": "aa"}
    allowed = game.mixability_constant(1) * gamesim.generalised_prediction(game, np.zeros(2), advice, np.arange(2.0), 1)
    assert (np.array([0.52, 0.48]) < allowed).all()
    assert step({"type": "constant", "value": 0.52}, [0], advice, **arguments).status == "violated"


@pytest.mark.parametrize("forecaster", ["aa", SHARE, "bold"])
def test_infinite_losses_raise_no_alarm(forecaster):
    rng = np.random.default_rng(2)
    for _ in range(20):
        outcomes, advice = rng.integers(2, size=30), rng.choice([0, 0.5, 1, 1e-300, np.nan], (30, 3))
        assert step(forecaster, outcomes, advice, game="log").status == "holds"


@pytest.mark.parametrize("forecaster", ["aa", SHARE, EWA | {"eta": 1e-3}])
def test_a_long_game_far_from_zero_raises_no_alarm(forecaster):
    outcomes, advice = (1e9 + 50 * array for array in moves("square", rounds=20_000))
    assert step(forecaster, outcomes, advice, game=UNIT | {"low": 1e9, "high": 1e9 + 50}).status == "holds"


@pytest.mark.parametrize(
    ("game", "like"),
    [
        (custom.make_game(custom.square, constant=custom.up_to(2)), "square"),
        (custom.make_game(custom.absolute, constant=custom.absolute_constant), "square"),
        (custom.on_simplex(custom.brier, 3, custom.up_to(1)), "brier"),
        (custom.on_simplex(custom.log, 3, custom.up_to(1)), "log"),
    ],
)
def test_a_numerical_substitution_raises_no_alarm(game, like):
    forecaster = {"type": "aa", "eta": 2 if like == "square" else 1}
    assert step(forecaster, *moves(like, rounds=150), game=game).status == "holds"


def test_bold_keeps_its_step_against_an_adversary_with_late_outcomes():
    reality = {"type": "max-regret", "rounds": 200, "experts": 3}
    assert step("bold", None, None, reality=reality, packs=3, delay=LAGS).status == "holds"


def test_the_verdict_does_not_depend_on_where_chunks_end():
    arena = gamesim.Arena(gamesim.Data(*with_gaps("square")), gamesim.Game.parse(UNIT), packs=SIZES, delay=LAGS)
    aa, claims = gamesim.Forecaster.parse("aa"), [gamesim.Claim(of="bold"), gamesim.Claim(bound="regret <= V")]
    assert arena.play(aa, claims=claims, chunk=7).guarantees == arena.play(aa, claims=claims).guarantees


def test_a_live_game_checks_the_step_of_bold_until_an_outcome_is_late(tmp_path):
    (outcomes, advice), live = moves("square"), Live("bold", "square", 3, claims={"of": "bold"})
    for rows in np.split(np.arange(40), pack_sizes(40).cumsum()[:-1]):
        live.predict(advice[rows])
        live.observe(outcomes[rows])
        live.save(tmp_path / "game.json")
        live = Live.load(tmp_path / "game.json")
    assert live.guarantees[-1] == step("bold", outcomes, advice, packs=pack_sizes(40))
    live.predict(advice[0])
    live.predict(advice[1])
    assert [verdict.status for verdict in live.guarantees] == ["holds", "not applicable"]


def test_a_plain_run_checks_no_step():
    assert [verdict.name for verdict in gamesim.play("aa", *moves("square")).guarantees] == ["regret"]


class OtherPrior(AA):
    """Plays with one prior, and declares the step for another."""

    type = "other-prior"

    def start(self, setup):
        return AA(prior=1 + np.arange(len(setup.experts)) / 1000).start(setup)

    def guarantees(self, setup):
        return []


def test_verify_checks_a_forecasters_own_step_and_saves_a_game_that_a_plain_run_breaks():
    scenario = {"reality": {"type": "bernoulli", "rounds": 30, "experts": 2}, "forecasters": ["aa", OtherPrior]}
    verification = gamesim.verify(scenario, effort=0.1)
    right, wrong = (result.findings[-1] for result in verification.results)
    assert (right.name, right.status, right.games > 10) == ("own proof: step", "holds", True)
    assert verification.findings[-1] is wrong
    assert "not a broken bound" in wrong.counterexample.scenario["description"]
    (result,) = gamesim.run(wrong.counterexample.scenario, plugins=[OtherPrior]).results
    assert (result.violated, result.rounds) == (True, 1)


@pytest.mark.parametrize("name", ["guarantees", "short-search"])
def test_check_plugin_fails_a_broken_step(name):
    (check,) = (check for check in checks_for(OtherPrior) if str(check) == name)
    assert (check.run().status, "not a broken bound" in check.run().detail) == ("failed", True)


def test_tennis_exposes_seven_wrong_learners_whose_bound_holds(data_folder):
    wrong = ["aap-as-on-slide", *(fault.type for fault in planted_faults.FAULTS[:6])]
    right = ["aap-incremental", "sound", "two-expert-bound"]
    settings = {"forecasters": wrong + right, "claims": [{"of": "aap-incremental"}]}
    study = gamesim.run("tennis", settings=settings, plugins=[SLIDE, planted_faults.__file__], jobs=1)
    assert len(study.results) == 10
    for result in study.results:
        *bounds, found = result.guarantees
        assert {bound.status for bound in bounds} == {"holds"}
        if result.forecaster in wrong:
            assert (found.name, found.status, found.slack < -1e-4) == ("aap-incremental: step", "violated", True)
        else:
            assert (found.status, found.slack > -16 * sys.float_info.epsilon) == ("holds", True)


@pytest.mark.parametrize(
    ("column", "of", "status"),
    [
        ("aap_incremental_as_on_slide", "aap-incremental", "violated"),
        ("aap_current", "aap-current", "holds"),
        ("aap_max", "aap-max", "holds"),
    ],
)
def test_the_authors_own_predictions_on_ames(expected_folder, column, of, status):
    table = {"path": expected_folder / "ames-authors.csv", "outcome": "price", "experts": ["expert_*"]}
    scenario = {
        "game": {"type": "square", "low": 0, "high": 0.625},
        "reality": {"type": "table", "objects": [column]} | table,
        "packs": pd.read_csv(table["path"]).groupby(["year", "month"]).size().tolist(),
        "forecasters": [{"type": "column", "column": column}],
        "claims": [{"of": of}],
    }
    *bounds, found = gamesim.run(scenario).results[0].guarantees
    assert ({bound.status for bound in bounds}, found.status) == ({"holds"}, status)
    assert min(found.slack, 0) == pytest.approx(-1.2e-4 if status == "violated" else 0, rel=0.05)


def test_a_column_is_played_by_name_and_refused_where_it_cannot_be():
    objects = pd.DataFrame({"a": [0.2, 0.9], "b": [0.8, 0.1], "far": [2, 0], "text": ["x", "y"]})

    def predictions(column, game=UNIT, **options):
        forecaster = {"type": "column", "column": column} | options
        return gamesim.play(forecaster, [0, 1], objects=objects, game=game).predictions

    assert predictions("b").tolist() == [0.8, 0.1]
    assert predictions("far", clip=True).tolist() == [1, 0]
    assert predictions(["a", "b"], "brier") == pytest.approx(predictions("b", "brier"))
    for column, message in ("c", "not in `objects`"), ("text", "holds labels"), (["a", "b"], "a column for each"):
        with pytest.raises(InputError, match=message):
            predictions(column)
    with pytest.raises(gamesim.GamesimError, match="in round 1, which is outside"):
        predictions("far")
