import numpy as np
import pytest

import gamesim
from gamesim_plugins.forecasters import ewa, fixed_share, ridge
from made_up import CLASSES, UNIT, combiners, moves, pack_sizes
from reference import games, learners

GAMES = {
    "square": games.Square(),
    "brier": games.Brier(CLASSES),
    "log": games.Log(CLASSES),
    "absolute": games.Absolute(),
    "zero-one": games.ZeroOne(),
}
CONVEX = ["square", "brier", "log", "absolute"]
EXPERTS = 11  # more than one vector of them, and not a whole number
PRIOR = np.random.default_rng(0).dirichlet(np.ones(EXPERTS))

# name, parameters, the literal learner, the games
CASES = [
    ("aa", {"eta": 0.7, "prior": PRIOR}, learners.AA, GAMES),
    ("aa", {"eta": 1, "prior": PRIOR}, learners.AA, GAMES),
    ("aa", {"eta": 5, "prior": PRIOR}, learners.AA, GAMES),
    ("aap-max", {"eta": 0.7, "prior": PRIOR, "max_pack": 7}, learners.AAPMax, GAMES),
    ("aap-incremental", {"eta": 0.7, "prior": PRIOR}, learners.AAPIncremental, GAMES),
    ("aap-current", {"eta": 0.7, "prior": PRIOR}, learners.AAPCurrent, GAMES),
    ("aa-fixed-share", {"eta": 0.7, "alpha": 0.1, "prior": PRIOR}, learners.AAFixedShare, GAMES),
    ("ewa", {"eta": 0.7, "prior": PRIOR}, learners.EWA, CONVEX),
    ("ewa", {"eta": 0.7, "gradient": False}, learners.EWA, CONVEX),
    ("fixed-share", {"eta": 0.7, "alpha": 0.1, "prior": PRIOR}, learners.FixedShare, CONVEX),
    ("fixed-share", {"eta": 0.7, "alpha": 0}, learners.FixedShare, ["square"]),
    ("mlpol", {}, learners.MLpol, CONVEX),
    ("mlpol", {"gradient": False}, learners.MLpol, ["square", "brier"]),
    ("boa", {"prior": PRIOR}, learners.BOA, CONVEX),
    ("mlprod", {}, learners.MLprod, CONVEX),
    ("mlprod", {"opera": True}, learners.MLprod, CONVEX),
    ("adahedge", {}, learners.AdaHedge, CONVEX),
    ("ogd", {"prior": PRIOR}, learners.OGD, CONVEX),
    ("ogd", {"prior": PRIOR, "opera": True}, learners.OGD, CONVEX),
    ("ridge", {"lambda": 0.3, "prior": PRIOR}, learners.Ridge, ["square"]),
    ("mean", {}, learners.Mean, CONVEX),
    ("follow-the-leader", {}, learners.FollowTheLeader, CONVEX),
    ("laplace", {}, learners.Laplace, CONVEX),
    ("constant", {}, learners.Constant, GAMES),
]
EVERY = [pytest.param(*case[:3], game, id=f"{case[0]}-{game}") for case in CASES for game in case[3]]


def situation(name, game):
    outcomes, advice = moves(game, experts=EXPERTS, missing=0.3 * (name in ("sleepers", "everything")))
    sizes = pack_sizes(40, 1 if name in ("plain", "sleepers") else 4)
    lags = np.random.default_rng(1).integers(4, size=40) if name == "everything" else None
    if name == "everything":
        advice[17], outcomes[[9, 39]] = np.nan, np.nan
    return outcomes, advice, sizes, lags


def literal(kind, game, parameters):
    named = {"penalty" if key == "lambda" else key: value for key, value in parameters.items()}
    return kind(GAMES[game], **{"prior": np.full(EXPERTS, 1 / EXPERTS)} | named)


def assert_agree(forecaster, reference, game, name, tolerance=1e-10):
    outcomes, advice, sizes, lags = situation(name, game)
    spec = UNIT | {"type": game} if game in ("square", "absolute") else game
    result = gamesim.play(forecaster, outcomes, advice, packs=sizes, delay=lags, game=spec)
    expected = learners.play(reference, GAMES[game], outcomes, advice, sizes, lags)
    np.testing.assert_allclose(result.predictions, expected, rtol=0, atol=tolerance)
    scored = [(p, y) for p, y in zip(expected, outcomes, strict=True) if not np.isnan(y)]
    assert result.loss == pytest.approx(sum(GAMES[game].loss(*pair) for pair in scored), rel=100 * tolerance)
    assert not result.violated


@pytest.mark.parametrize("where", ["plain", "packs", "sleepers", "everything"])
@pytest.mark.parametrize(("name", "parameters", "kind", "game"), EVERY)
def test_a_learner_agrees_with_its_literal_version(name, parameters, kind, game, where):
    assert_agree({"type": name, **parameters}, literal(kind, game, parameters), game, where)


@pytest.mark.parametrize(("name", "parameters", "kind"), [case[:3] for case in CASES], ids=[case[0] for case in CASES])
def test_bold_agrees_with_its_literal_version_over_every_base(name, parameters, kind):
    reference = learners.Bold(lambda: literal(kind, "square", parameters))
    assert_agree({"type": "bold", "base": {"type": name, **parameters}}, reference, "square", "everything")


@pytest.mark.parametrize(
    ("name", "kind", "grid"),
    [
        ("ewa", learners.EWA, [{"eta": eta} for eta in ewa.RELATIVE_RATES]),
        (
            "fixed-share",
            learners.FixedShare,
            [{"eta": eta, "alpha": alpha} for eta in fixed_share.RELATIVE_RATES for alpha in fixed_share.SHARES],
        ),
        ("ridge", learners.Ridge, [{"penalty": penalty} for penalty in ridge.RELATIVE_PENALTIES]),
    ],
)
def test_self_tuning_is_mlpol_over_a_grid(name, kind, grid):
    members = [literal(kind, "square", point | {"relative": True}) for point in grid]
    assert_agree(name, learners.Tuned(GAMES["square"], members), "square", "everything")


def test_every_learner_has_a_literal_version():
    assert set(combiners()) - {case[0] for case in CASES} == {"bold"}
