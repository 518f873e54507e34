import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gamesim
from command_line import gamesim as command
from gamesim import Classes, Game, InputError, Interval
from gamesim.theory import finite_search
from gamesim.theory.mixability import find_witness
from gamesim.theory.product import Product, Witness
from reference import custom_games as custom
from reference.custom_games import absolute_constant, make_game, on_simplex, up_to

CONVEX = [
    "square",
    "absolute",
    "brier",
    {"type": "log", "classes": 3},
    {"type": "pinball", "tau": 0.8},
    {"type": "percentage", "low": 1, "high": 3},
]
rates = st.floats(-2, 3).map(math.exp)


def least_ratio(game, witness, eta, predictions, outcomes):
    """The definition, word for word, over the given predictions and outcomes of one round."""
    size = witness.experts.shape[1]

    def loss(gamma, omega):
        return float(game.loss(np.array(gamma), np.array(omega)).sum())

    def generalised(omega):
        terms = (
            p * math.exp(-eta * loss(gamma, omega)) for p, gamma in zip(witness.weights, witness.experts, strict=True)
        )
        return -math.log(sum(terms)) / eta

    allowed = {omega: generalised(omega) for omega in itertools.product(outcomes, repeat=size)}
    return min(
        max(loss(gamma, omega) / g for omega, g in allowed.items())
        for gamma in itertools.product(predictions, repeat=size)
    )


@pytest.mark.parametrize(
    ("game", "pack", "constant", "pack_constant", "status"),
    [
        ("absolute", 2, 1.316186, 1.316186, "lower bound"),
        ("zero-one", 2, 2.632372, 2.282373, "exact"),
        ("zero-one", 3, 2.632372, 2.180907, "exact"),
    ],
)
def test_the_known_constants_and_their_witnesses(game, pack, constant, pack_constant, status):
    found = gamesim.mixability(game, 1, pack=pack)
    assert (found.constant, found.pack_constant) == pytest.approx((constant, pack_constant), abs=1e-6)
    assert found.status == ("exact" if game == "zero-one" else "not refuted")
    assert (found.pack_status, found.mixable_rate, found.refutations) == (status, None, [])
    points = np.linspace(0, 1, 11 if game == "absolute" else 2)
    assert least_ratio(found.game, found.witness, 1, points, [0.0, 1.0]) == pytest.approx(found.constant)
    assert least_ratio(found.game, found.pack_witness, 1 / pack, points, [0.0, 1.0]) == pytest.approx(pack_constant)


@pytest.mark.parametrize("game", CONVEX, ids=str)
@settings(max_examples=5)
@given(eta=rates, pack=st.integers(2, 3))
def test_packs_leave_the_constant_of_a_convex_game_alone(game, eta, pack):
    game = Game.parse(game)
    single, _ = find_witness(Product(game, 1, eta))
    assert find_witness(Product(game, pack, eta), single)[0].ratio == pytest.approx(single.ratio, rel=1e-6)


@pytest.mark.parametrize(("game", "eta"), [("square", 8.0), ("absolute", 1.0), ("brier", 3.0)])
def test_the_product_game_reaches_a_constant_above_1_without_a_hint(game, eta):
    game = Game.parse(game)
    useless = Witness(1.0, np.ones(1), game.prediction_space.centre[None, None], np.zeros(1), np.zeros((1, 1)))
    constant = find_witness(Product(game, 1, eta))[0].ratio
    assert constant > 1.3
    assert find_witness(Product(game, 2, eta), useless)[0].ratio == pytest.approx(constant, rel=1e-4)


@settings(max_examples=15)
@given(eta=rates)
def test_packs_lower_the_constant_of_zero_one(eta):
    found = gamesim.mixability("zero-one", eta, pack=2)
    assert found.constant == pytest.approx(2 * absolute_constant(eta))
    assert found.pack_status == "exact"
    assert found.pack_constant < 0.99 * found.constant


@given(eta=rates, seed=st.integers(0, 10**6))
def test_packs_never_raise_the_constant_of_any_table_of_losses(eta, seed):
    table = np.random.default_rng(seed).exponential(size=(3, 2))
    game = make_game(lambda p, y: table[p.astype(int), y.astype(int)], Classes(2), Classes(3), is_convex=False)
    found = gamesim.mixability(game, eta, pack=2)
    assert found.pack_constant <= found.constant * (1 + finite_search.RESOLUTION)
    for weights in np.random.default_rng(seed).dirichlet(np.ones(3), 50):
        rival = Witness(0, weights, np.arange(3.0)[:, None], None, None)
        assert least_ratio(game, rival, eta, [0.0, 1.0, 2.0], [0.0, 1.0]) <= found.constant * (1 + 1e-5)


def test_equal_weights_are_not_always_the_hardest():
    found = gamesim.mixability("zero-one", 5, pack=2)
    assert sorted(found.pack_witness.weights) == pytest.approx([0.381966, 0.618034], abs=1e-3)
    assert least_ratio(found.game, found.pack_witness, 2.5, [0.0, 1.0], [0.0, 1.0]) == pytest.approx(
        found.pack_constant
    )


def test_a_search_that_was_cut_short_is_not_called_exact(monkeypatch):
    monkeypatch.setattr(finite_search, "MOST_BRANCHES", 10)
    assert gamesim.mixability("zero-one", 1, pack=3).pack_status == "lower bound"


def test_a_loss_that_is_not_convex_gives_estimates():
    game = make_game(lambda p, y: 1.0 * ((p > 0.5) != y), Classes(2), is_convex=False)
    found = gamesim.mixability(game, 1)
    assert (found.constant, found.status) == (pytest.approx(2.632372), "estimate")


def test_the_constant_comes_from_the_loss_and_not_from_the_declaration():
    found = gamesim.mixability(make_game(custom.absolute, constant=lambda eta: 7.0), 2, pack=2)
    assert (found.constant, found.pack_constant) == pytest.approx([absolute_constant(2)] * 2)
    assert (found.status, found.declared_constant) == ("lower bound", 7.0)


@pytest.mark.parametrize(
    ("game", "rate"),
    [
        ("square", 2),
        ({"type": "square", "low": -1e5, "high": 3e5}, 2 / 4e5**2),
        ({"type": "square", "high": 1e-6}, 2e12),
        ("brier", 1),
        ({"type": "brier", "classes": 3}, 1),
        ("log", 1),
        (on_simplex(custom.spherical, 2), math.sqrt(2)),
        (make_game(custom.square, Classes(2), Interval(0.25, 0.75)), 2),
    ],
    ids=str,
)
def test_the_largest_mixable_rate(game, rate):
    at, above = gamesim.mixability(game, rate), gamesim.mixability(game, 1.1 * rate)
    assert rate <= at.mixable_rate <= rate * (1 + 1e-4)
    assert (at.constant, at.refutations) == (1, [])
    assert above.constant > 1.001


@pytest.mark.parametrize("game", ["pinball", make_game(custom.square)], ids=str)
def test_aa_claims_nothing_on_the_strength_of_a_lower_bound(game):
    assert gamesim.mixability(game, 1).status == "lower bound"
    result = gamesim.play({"type": "aa", "eta": 1}, outcomes=[0.3, 0.8], experts=[[0.1, 0.9]] * 2, game=game)
    assert {verdict.status for verdict in result.guarantees} == {"not applicable"}


@pytest.mark.parametrize(
    ("game", "eta", "pack", "words"),
    [
        ("zero-one", 1, 6, "packs of up to 5"),
        ("square", 1, 10**9, "packs of up to 4"),
        ({"type": "brier", "classes": 100}, 1, None, "too many classes"),
        ("percentage", 1, None, "bounded"),
        ("square", 0, None, "greater than 0"),
        ("square", 1e9, None, "take a rate from"),
        ("square", 1, 0, "greater than or equal to 1"),
        ("sqare", 1, None, "Did you mean 'square'"),
    ],
)
def test_what_cannot_be_answered_is_refused(game, eta, pack, words):
    with pytest.raises(InputError, match=words):
        gamesim.mixability(game, eta, pack=pack)


def test_the_command_prints_tables_or_json():
    shown = command("mixability", "zero-one", "--eta", 1, "--pack", 2)
    assert shown.status == 0
    assert all(words in shown.out for words in ["2.632372", "2.282373", "exact", "0.250000  (0, 1)"])
    found = command("mixability", "{type: absolute, high: 2}", "--eta", 0.5, "--json").json
    assert found["constant"] == pytest.approx(1.316186)
    assert sorted(found["witness"]["experts"]) == [[0], [2]]
    assert "pack_constant" not in found
    assert command("mixability", "{type: square", "--eta", 1).status == 2


PLUGIN = """
from gamesim import Game, Interval

class Boastful(Game):
    type = "boastful"
    convex = True
    outcome_space = property(lambda self: Interval())
    prediction_space = property(lambda self: Interval())

    def loss(self, predictions, outcomes):
        return LOSS

    def mixable_rate(self):
        return 4.0
"""


def test_the_command_refutes_a_false_declaration(tmp_path):
    (file := tmp_path / "mine.py").write_text(PLUGIN.replace("LOSS", "(predictions - outcomes) ** 2"))
    ended = command("mixability", "boastful", "--eta", 4, "--plugin", file)
    assert ended.status == 1
    assert "but needs 1.484834" in ended.err
    assert "only up to 2." in ended.err


@pytest.mark.parametrize(("start", "end"), [(0.313, 0.318), (0.7001, 0.7011), (0.02, 0.021)])
@pytest.mark.parametrize("outcomes", [Classes(2), Interval()], ids=str)
def test_a_short_straight_stretch_makes_a_game_mixable_at_no_rate(start, end, outcomes):
    game = make_game(lambda p, y: (p - y) ** 2 + np.maximum(0, (p - start) * (end - p)), outcomes, constant=up_to(2))
    found = gamesim.mixability(game, 2)
    assert (found.status, found.mixable_rate) == ("lower bound", None)
    assert found.constant > 1
    assert "at no rate" in found.refutations[-1]


def test_the_command_says_what_is_not_proved_and_what_is_mixable_at_no_rate():
    mixable, not_mixable = (command("mixability", game, "--eta", 1).out for game in ("square", "absolute"))
    assert "not refuted" in mixable
    assert "exact" not in mixable + not_mixable
    assert ("mixable at no rate" in mixable, "mixable at no rate" in not_mixable) == (False, True)


def test_the_command_blames_a_loss_that_raises(tmp_path):
    (file := tmp_path / "mine.py").write_text(PLUGIN.replace("LOSS", "1 // 0"))
    ended = command("mixability", "boastful", "--eta", 4, "--plugin", file)
    assert ended.status == 2
    assert "mine.py" in ended.err


def test_a_loss_that_is_negative_or_not_a_number_is_refused():
    for loss in (lambda p, y: p - y, lambda p, y: np.sqrt(p - y)):
        with pytest.raises(InputError, match="0 or more"):
            gamesim.mixability(make_game(loss), 1)
