from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gamesim
from gamesim import Classes, Game, InputError, Interval, generalised_prediction
from gamesim.contracts.substitution import numerical as solver
from reference import custom_games as custom
from reference.custom_games import absolute_constant, make_game, on_simplex, up_to


def bumpy_square(p, y):
    """Tightest at an outcome near 0.23, which is neither an end nor on the grid."""
    return (p - y) ** 2 * (1 + 9 * np.exp(-40 * (y - 0.23) ** 2))


# Each is a game, a rate, and a constant that is true for them, whether or not the game declares it.
CUSTOM = {
    "square": (make_game(custom.square, constant=up_to(2)), 2.0, 1.0),
    "square, slow": (make_game(custom.square, constant=up_to(2)), 0.1, 1.0),
    "square, undeclared": (make_game(custom.square, is_convex=False), 2.0, 1.0),
    "absolute": (make_game(custom.absolute, constant=absolute_constant), 1.0, absolute_constant(1)),
    "absolute, undeclared": (make_game(custom.absolute), 50.0, absolute_constant(50)),
    "bumpy": (make_game(bumpy_square, constant=up_to(0.3)), 0.3, 1.0),
    "binary log": (make_game(custom.binary_log, Classes(2), constant=up_to(1)), 1.0, 1.0),
    "brier": (on_simplex(custom.brier, 4, up_to(1)), 1.0, 1.0),
    "log": (on_simplex(custom.log, 3, up_to(1)), 1.0, 1.0),
    "log, slow": (on_simplex(custom.log, 3, up_to(1)), 0.5, 1.0),
    "spherical": (on_simplex(custom.spherical, 3, up_to(1)), 1.0, 1.0),
    "ranked": (on_simplex(custom.ranked, 3, up_to(1)), 1.0, 1.0),
    "zero-one": (make_game(custom.zero_one, Classes(2), Classes(2)), 1.0, 2 * absolute_constant(1)),
}


@st.composite
def mixtures(draw, game):
    """Log-weights and advice for some rounds, with sleepers, ends of the space, and hopeless experts."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    shape, space = (20, draw(st.sampled_from([1, 2, 3, 7, 40]))), game.prediction_space
    if space.shape:
        advice = rng.dirichlet(np.full(space.count, draw(st.sampled_from([0.1, 1.0]))), shape)
        advice[advice < 1e-4] = 0
        advice /= advice.sum(axis=-1, keepdims=True)
    else:
        advice = space.from_probability(np.clip(rng.uniform(-0.2, 1.2, shape), 0, 1))
    weights = rng.normal(size=shape) * draw(st.sampled_from([0, 1, 10, 60]))
    weights[:, 1:][rng.random(shape)[:, 1:] < 0.1] = -np.inf
    advice[:, 1:][rng.random(shape)[:, 1:] < draw(st.sampled_from([0, 0.3]))] = np.nan
    return weights, advice


def largest_excess(game, predictions, weights, advice, eta, constant):
    """The largest λ(γ, ω) − C g(ω) over rounds and outcomes, as a share of 1/η + C g(ω)."""
    space = game.outcome_space
    outcomes = game.extreme_outcomes()[None]
    if isinstance(space, Interval):
        grid = np.tile(space.from_probability(np.linspace(0, 1, 201)), (len(advice), 1))
        outcomes = np.column_stack([grid, np.nan_to_num(advice, nan=space.low)])
    allowed = constant * generalised_prediction(game, weights, advice, outcomes, eta)
    finite = allowed < np.inf
    return ((game.loss(predictions[:, None], outcomes)[finite] - allowed[finite]) / (1 / eta + allowed[finite])).max()


@pytest.mark.parametrize("name", CUSTOM)
@given(data=st.data())
def test_the_numerical_substitution_meets_its_inequality(name, data):
    game, eta, constant = CUSTOM[name]
    weights, advice = data.draw(mixtures(game))
    predictions = game.substitute(weights, advice, eta)
    assert game.prediction_space.contains(predictions).all()
    assert largest_excess(game, predictions, weights, advice, eta, constant) <= 1e-14


BUILT_IN = [
    "square",
    {"type": "square", "low": -3, "high": 40},
    "absolute",
    {"type": "absolute", "low": -3, "high": 40},
    "brier",
    {"type": "brier", "classes": 5},
    "log",
    {"type": "log", "classes": 4},
    "zero-one",
]


@pytest.mark.parametrize("spec", BUILT_IN, ids=str)
@pytest.mark.parametrize("numerical", [False, True])
@given(data=st.data())
def test_every_built_in_substitution_meets_its_inequality(spec, numerical, data):
    game = Game.parse(spec)
    eta = (game.mixable_rate() or 30) * data.draw(st.just(1) | st.floats(1e-3, 1))
    weights, advice = data.draw(mixtures(game))
    predictions = (partial(Game.substitute, game) if numerical else game.substitute)(weights, advice, eta)
    assert game.prediction_space.contains(predictions).all()
    assert largest_excess(game, predictions, weights, advice, eta, game.mixability_constant(eta)) <= 1e-14


@pytest.mark.parametrize(
    "spec", [{"type": "pinball", "tau": 0.9}, {"type": "percentage", "low": 1, "high": 5}], ids=str
)
def test_a_game_with_no_declared_constant_meets_the_one_that_the_search_finds(spec):
    found = gamesim.mixability(spec, 2)

    @given(mixtures(found.game))
    def check(mixture):
        predictions = found.game.substitute(*mixture, 2.0)
        assert largest_excess(found.game, predictions, *mixture, 2.0, found.constant * (1 + 1e-7)) <= 1e-14

    check()


def test_the_two_ends_are_not_enough_for_absolute_loss():
    game, weights, advice = Game.parse("absolute"), np.log([[0.99, 0.01]]), np.array([[0.1, 0.2]])
    constant = game.mixability_constant(1.0)
    at_0, at_1 = constant * generalised_prediction(game, weights, advice, np.array([0.0, 1.0]), 1.0)[0]
    from_the_ends = np.array([(max(1 - at_1, 0) + min(at_0, 1)) / 2])
    assert largest_excess(game, from_the_ends, weights, advice, 1.0, constant) > 0.01
    assert largest_excess(game, game.substitute(weights, advice, 1.0), weights, advice, 1.0, constant) <= 0


def test_aa_keeps_its_guarantee_on_a_game_that_declares_only_its_rate():
    rng = np.random.default_rng(3)
    game, experts = CUSTOM["binary log"][0], np.tile([0.0, 0.3, 1.0], (3000, 1))
    outcomes = 1.0 * (rng.random(3000) < 0.3)
    result = gamesim.play({"type": "aa", "eta": 1}, outcomes=outcomes, experts=experts, game=game)
    assert [(verdict.status, verdict.used) for verdict in result.guarantees] == [("holds", pytest.approx(1))]


def test_the_weighted_mean_does_not_meet_the_inequality():
    game, weights, advice = CUSTOM["square"][0], np.log([[0.2, 0.8]]), np.array([[0.0, 1.0]])
    assert largest_excess(game, np.array([0.8]), weights, advice, 2.0, 1.0) > 0.01


def test_it_finds_the_closed_form_of_the_square_game():
    game, rng = CUSTOM["square"][0], np.random.default_rng(0)
    weights, advice = rng.normal(size=(200, 5)), rng.random((200, 5))
    at_0, at_1 = generalised_prediction(game, weights, advice, np.array([0.0, 1.0]), 2.0).T
    assert game.substitute(weights, advice, 2.0) == pytest.approx(0.5 + (at_0 - at_1) / 2, abs=1e-14)


@pytest.mark.parametrize("name", CUSTOM)
def test_a_round_does_not_depend_on_its_neighbours_or_the_order_of_experts(name, monkeypatch):
    (game, eta, _), rng = CUSTOM[name], np.random.default_rng(1)
    space, weights = game.prediction_space, rng.normal(size=35)
    advice = (
        rng.dirichlet(np.ones(space.count), (9, 35)) if space.shape else space.from_probability(rng.random((9, 35)))
    )
    together = game.substitute(weights, advice, eta)
    monkeypatch.setattr(solver, "BLOCK_CELLS", 1)
    assert game.substitute(weights[::-1], advice[:, ::-1], eta) == pytest.approx(together, abs=1e-12)


def test_experts_who_agree_are_followed_exactly():
    advice = np.full((1, 3), 0.3)
    assert make_game(custom.pinball).substitute(np.array([0.0, -1, -2]), advice, 1.0).tolist() == [0.3]


@pytest.mark.parametrize("scale", [1e-6, 1e9])
def test_the_units_do_not_matter(scale):
    rng, space = np.random.default_rng(2), Interval(0, scale)
    weights, advice = rng.normal(size=(50, 4)), rng.random((50, 4))
    scaled = make_game(custom.pinball, space, space).substitute(weights, advice * scale, 3 / scale)
    assert scaled / scale == pytest.approx(make_game(custom.pinball).substitute(weights, advice, 3.0), abs=1e-12)


def test_an_outcome_between_grid_points_is_not_missed():
    def spiked(p, y):
        return (p - y) ** 2 * (1 + 30 * np.exp(-150 * (y - 0.22) ** 2))

    # The constant is the least that this mixture allows, so that only one prediction will do.
    weights, advice, outcomes = np.zeros((1, 2)), np.array([[0.4, 0.9]]), np.linspace(0, 1, 2001)
    generalised = generalised_prediction(make_game(spiked), weights, advice, outcomes, 2.0)
    least = (spiked(np.linspace(0.4, 0.9, 2001)[:, None], outcomes) / generalised).max(axis=1).min()
    game = make_game(spiked, constant=lambda eta: least)
    assert largest_excess(game, game.substitute(weights, advice, 2.0), weights, advice, 2.0, least) <= 1e-14


def test_a_loss_with_two_valleys_is_searched_beyond_the_experts():
    def around_a_circle(p, y):
        return np.minimum(np.abs(p - y), 1 - np.abs(p - y)) ** 2

    prediction = make_game(around_a_circle, is_convex=False).substitute(np.log([0.7, 0.3]), np.array([[0.2, 0.9]]), 1.0)
    assert 0 < prediction[0] < 0.2


def test_a_simplex_need_not_have_one_class_for_each_outcome():
    def mean_rating(p, y):
        return (p @ [0, 0.5, 1] - y) ** 2

    game, weights = make_game(mean_rating, Classes(2), gamesim.Simplex(3), up_to(2)), np.log([[0.2, 0.8]])
    advice = np.array([[[1.0, 0, 0], [0, 0.1, 0.9]]])
    assert largest_excess(game, game.substitute(weights, advice, 2.0), weights, advice, 2.0, 1.0) <= 1e-14


def test_unbounded_outcomes_are_refused():
    line = Interval(-np.inf, np.inf)
    with pytest.raises(InputError, match="bounded outcomes"):
        Game.substitute(make_game(custom.square, line, line), np.zeros(2), np.ones((1, 2)), 1.0)
