"""The guarantee of K29 and K29*, and the auditor that checks it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gamesim
from gamesim import Adversary, Arena, Forecaster, Game, Learner, Pack, PluginError, Source
from gamesim.testing import checks_for
from gamesim_plugins.forecasters.k29.calibration import Skeptic
from gamesim_plugins.forecasters.k29.family import K29, K29Star
from gamesim_plugins.forecasters.k29.sums import Sums
from reference import k29 as reference

KERNELS = [
    (None, reference.constant),
    ({"type": "polynomial", "degree": 1}, reference.polynomial(1)),
    ({"type": "polynomial", "degree": 3}, reference.polynomial(3)),
    ({"type": "match", "degree": 2}, reference.match(2)),
    ({"type": "gaussian", "width": 0.5}, reference.gaussian(0.5)),
]


class Reacting(Adversary):
    attributes = ("a", "b")

    def __init__(self, moves):
        self.rounds, self.moves = len(moves), iter(moves)

    def announce(self, size):
        self.threshold, self.flipped, *point = next(self.moves)
        return Pack(np.empty((1, 0)), np.array([point], float))

    def respond(self, pack, predictions):
        return ((predictions < self.threshold) != self.flipped).astype(float)


class Thresholds(Source):
    """Says 1 when the forecast is below the round's threshold or, if the round is flipped, when it is not."""

    moves: list[tuple[float, bool, float, float]]

    def open(self, game, rng):
        return Reacting(self.moves)


coordinates = st.integers(-8, 8).map(lambda quarters: quarters / 4)
moves = st.tuples(st.sampled_from([0, 0.5, 2]) | st.floats(0, 1), st.booleans(), coordinates, coordinates)


@pytest.mark.parametrize("name", ["k29", "k29-star"])
@pytest.mark.parametrize(("kernel", "literal"), KERNELS)
@given(
    moves=st.lists(moves, min_size=1, max_size=40), sigma=st.floats(-6, 2).map(lambda x: 10**x), prior=st.floats(0, 1)
)
def test_the_bound_holds_against_any_reality(name, kernel, literal, moves, sigma, prior):
    """A threshold of 0 or 2 fixes the outcome beforehand, and any other makes Reality adaptive."""
    forecaster = Forecaster.parse({"type": name, "kernel": kernel, "sigma": sigma, "prior": prior})
    result = Arena(Thresholds(moves=moves), Game.parse("square")).play(forecaster)
    game = result.transcript
    left, right = reference.sides(name, game.predictions, game.outcomes, game.objects, literal, sigma)
    assert (left <= right + 1e-9 * (1 + right)).all()
    assert result.guarantees[0].status == "holds"


class Nudged(Learner):
    def __init__(self, inner, nudge):
        self.inner, self.nudge = inner, nudge

    def predict(self, pack):
        return np.clip(self.inner.predict(pack) + self.nudge, 0, 1)

    def observe(self, pack, predictions, outcomes):
        self.inner.observe(pack, predictions, outcomes)


class OffTheRoot(K29):
    nudge: float

    def start(self, setup):
        return Nudged(super().start(setup), self.nudge)


class StarInNameOnly(K29Star):
    def start(self, setup):
        return K29(kernel=self.kernel, prior=self.prior).start(setup)


@pytest.mark.parametrize("wrong", [OffTheRoot, StarInNameOnly])
@pytest.mark.parametrize(("kernel", "literal"), KERNELS)
def test_the_auditor_measures_both_sides_and_catches_a_wrong_forecaster(wrong, kernel, literal):
    rng = np.random.default_rng(0)
    outcomes, objects = (rng.random(200) < 0.7).astype(float), rng.integers(1, 4, (200, 2)).astype(float)
    forecaster = wrong.parse({"kernel": kernel, "prior": 0, **({"nudge": -0.3} if wrong is OffTheRoot else {})})
    result = gamesim.play(forecaster, outcomes=outcomes, objects=objects)
    left, right = reference.sides(wrong.__base__.type, result.predictions, outcomes, objects, literal)
    unit, (verdict,) = literal(objects[0], objects[0]), result.guarantees
    assert (verdict.name, verdict.status) == ("calibration", "violated")
    assert verdict.round == 1 + np.argmax(left > right + 1e-9)
    assert verdict.slack == pytest.approx((right - left).min() / unit)
    measured, bound = result.trace.guarantees["calibration"]
    np.testing.assert_allclose([measured[-1], bound[-1]], [left[-1] / unit, right[-1] / unit])


class StarOffTheRoot(OffTheRoot):
    star = True


@pytest.mark.parametrize(("nudge", "status"), [(0, "holds"), (-1e-12, "violated")])
def test_the_tolerance_hides_no_error_in_the_twelfth_decimal(nudge, status):
    assert gamesim.play(StarOffTheRoot(nudge=nudge), outcomes=[1, 0, 1]).guarantees[0].status == status


@pytest.mark.parametrize("name", ["k29", "k29-star"])
@pytest.mark.parametrize("game", ["square", "brier", {"type": "square", "low": 1e6, "high": 1e6 + 0.3}])
def test_it_holds_through_a_long_game_against_the_contrarian(name, game):
    result = gamesim.play(name, reality={"type": "contrarian", "rounds": 5000}, game=game)
    assert result.guarantees[0].status == "holds"


def guarantees_check(forecaster):
    (check,) = (check for check in checks_for(forecaster) if str(check) == "guarantees")
    return check.run()


@pytest.mark.parametrize("kind", [K29, K29Star])
@pytest.mark.parametrize("example", K29.examples, ids=str)
@pytest.mark.needs_compiler
def test_the_auditor_gives_the_literal_double_sum_in_every_game_of_check_plugin(kind, example, monkeypatch):
    games, check = {}, Skeptic.check

    def recording(skeptic, played):
        check(skeptic, played)
        games.setdefault(skeptic, []).append(played)

    monkeypatch.setattr(Skeptic, "check", recording)
    forecaster = kind.parse(example)
    assert guarantees_check(forecaster).status == "passed"
    literal = {
        "none": reference.constant,
        "gaussian": reference.gaussian(1),
        "match": reference.match(1),
        "polynomial": reference.polynomial(2),
    }[forecaster.kernel.type if forecaster.kernel else "none"]
    lengths = set()
    for skeptic, chunks in games.items():
        p = skeptic._game.prediction_space.to_probability(np.concatenate([each.predictions for each in chunks]))
        y = skeptic._game.outcome_space.to_probability(np.concatenate([each.outcomes for each in chunks]))
        objects = np.concatenate([each.objects for each in chunks])
        unit = next((value for x in objects if (value := literal(x, x))), 1.0)
        expected = reference.double_sum(p, y, objects, literal) / unit
        assert skeptic.measured == pytest.approx(expected, rel=0, abs=1e-10 * (1 + skeptic.bound))
        lengths.add(len(y))
    assert {48, 5000} <= lengths


@pytest.mark.parametrize("example", K29.examples, ids=str)
@pytest.mark.needs_compiler
def test_check_plugin_finds_a_fault_in_the_sums_that_the_auditor_shares(example, monkeypatch):
    start = Sums.__init__

    def with_the_wrong_sigma(sums, rule, *others):
        start(sums, rule._replace(sigma=rule.sigma * 1.001), *others)

    monkeypatch.setattr(Sums, "__init__", with_the_wrong_sigma)
    outcome = guarantees_check(K29.parse(example))
    assert outcome.status == "failed"
    assert "term by term" in outcome.detail
    monkeypatch.setattr(Skeptic, "_compare", lambda *arguments: None)
    assert guarantees_check(K29.parse(example)).status == "passed", "nothing else sees this fault"


class FeaturesOfAnotherKernel(gamesim.Kernel):
    def gram(self, left, right):
        return left @ right.T

    def features(self, objects):
        return objects + 1e-4


def test_a_kernel_whose_features_differ_from_its_gram_is_an_error():
    with pytest.raises(PluginError, match=r"in round 1, .* term by term"):
        gamesim.play(K29(kernel=FeaturesOfAnotherKernel()), outcomes=[1, 0, 1], objects=[[1.0], [2.0], [3.0]])


def test_a_round_with_no_outcome_is_left_out():
    with_gap = gamesim.play("k29-star", outcomes=[1, 0, np.nan, 0, 1, 1]).guarantees[0]
    assert with_gap == gamesim.play("k29-star", outcomes=[1, 0, 0, 1, 1]).guarantees[0]


@pytest.mark.parametrize(
    ("spec", "options"),
    [
        ("k29", {"packs": [1, 2]}),
        ("k29", {"delay": 1}),
        ("k29", {"game": "zero-one"}),
        ({"type": "k29", "sigma": 1e-12}, {}),
    ],
)
def test_it_says_where_it_does_not_apply(spec, options):
    (verdict,) = gamesim.play(spec, outcomes=[1, 0, 1], **options).guarantees
    assert verdict.status == "not applicable"
    assert verdict.reason


@pytest.mark.parametrize("name", ["k29-pure", "k29-variant"])
def test_the_other_two_claim_nothing(name):
    assert gamesim.play(name, outcomes=[1, 0, 1]).guarantees == []
