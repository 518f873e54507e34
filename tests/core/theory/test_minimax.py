import itertools
import math

import numpy as np
import pytest

import gamesim
from command_line import gamesim as command
from gamesim import Classes, Forecaster, InputError, Learner, PluginError, RegretBound
from gamesim.theory import worst_case
from reference import custom_games as custom

EWA = {"type": "ewa", "eta": 0.5, "gradient": False}


class Weigher(Learner):
    """The weights of `EWA` on absolute loss, as products that grow tiny and are never normalised."""

    def __init__(self, experts, rate=0.5, scale=1.0):
        self.shares, self.rate = np.full(experts, scale), rate

    def predict(self, pack):
        return pack.advice @ self.shares / self.shares.sum()

    def observe(self, pack, predictions, outcomes):
        self.shares = self.shares * np.exp(-self.rate * np.abs(pack.advice - outcomes[:, None]).sum(axis=0))


def plugin(make, bounds=()):
    class Mine(Forecaster):
        type = "mine"

        def start(self, setup):
            return make(setup)

        def guarantees(self, setup):
            return bounds

    return Mine()


def by_playing_every_game(forecaster, game, rounds, pack, grid):
    advice = list(itertools.product(np.linspace(0, 1, grid), repeat=2))
    regrets = []
    for moves in itertools.product(itertools.product(advice, [0.0, 1.0]), repeat=rounds):
        said, outcomes = map(np.array, zip(*moves, strict=True))
        result = gamesim.play(forecaster, outcomes, said, packs=pack, game={"type": game, "low": 0, "high": 1})
        regrets.append(max(result.regrets.values()))
    return max(regrets)


@pytest.mark.parametrize(
    ("game", "rounds", "sizes", "value"),
    [
        ("absolute", 10, {}, 1.23046875),
        ("absolute", 100, {}, 3.97946187),
        ("absolute", 10, {"experts": 3}, 1.67285156),
        ("square", 3, {}, 0.265625),
        ("square", 10, {}, 0.26802367),
        ("square", 5, {"grid": 5}, 0.29420327),
        ("square", 10, {"grid": 5}, 0.31246590),
        ("square", 9, {"pack": 3}, 3 * 0.265625),
        ({"type": "square", "low": -10, "high": 30}, 3, {}, 40**2 * 0.265625),
        ("brier", 3, {}, 2 * 0.265625),
        ("log", 4, {"experts": 3, "grid": 3}, math.log(3)),
        ("zero-one", 5, {}, 3),
        ("zero-one", 2, {"pack": 2}, 1),  # not twice the value of one round: it can follow each expert once
        ("square", 4, {"experts": 1}, 0),
    ],
)
def test_the_known_values(game, rounds, sizes, value):
    assert gamesim.minimax(game, rounds=rounds, **sizes).value == pytest.approx(value, abs=1e-8)


@pytest.mark.parametrize("rounds", [1, 2, 7, 40])
def test_two_experts_cost_half_the_mean_distance_of_a_random_walk(rounds):
    distance = sum(math.comb(rounds, ups) * abs(2 * ups - rounds) for ups in range(rounds + 1)) / 2**rounds
    assert gamesim.minimax("absolute", rounds).value == pytest.approx(distance / 2, abs=1e-12)


@pytest.mark.parametrize(("rounds", "regret"), [(10, 1.76888738), (100, 7.27955728)])
def test_the_known_worst_cases(rounds, regret):
    found = gamesim.minimax("absolute", rounds, forecaster=EWA)
    assert found.worst_case == pytest.approx(regret, abs=1e-8)
    assert found.bound == pytest.approx(math.log(2) / 0.5 + 0.5 * rounds / 8)


@pytest.mark.parametrize(
    ("forecaster", "game", "rounds", "pack", "grid"),
    [
        ("mlpol", "square", 3, 1, 2),
        ({"type": "aa", "prior": [1, 3]}, "square", 2, 1, 3),
        ("laplace", "square", 3, 1, 2),
        ("aap-current", "square", 3, 3, 2),
    ],
    ids=str,
)
def test_merging_loses_no_game(forecaster, game, rounds, pack, grid):
    found = gamesim.minimax(game, rounds, pack=pack, grid=grid, forecaster=forecaster)
    assert found.worst_case == pytest.approx(by_playing_every_game(forecaster, game, rounds, pack, grid), abs=1e-12)
    assert found.worst_case >= found.value


def test_copies_of_a_plain_learner_have_the_worst_case_of_a_compiled_one():
    bases = EWA, plugin(lambda setup: Weigher(2))
    worst = [gamesim.minimax("absolute", 6, pack=2, forecaster={"type": "bold", "base": base}) for base in bases]
    alone = gamesim.minimax("absolute", 3, forecaster=EWA).worst_case
    assert [found.worst_case for found in worst] == pytest.approx([2 * alone] * 2, abs=1e-12)


@pytest.mark.parametrize("scale", [1.0, 1e-200])
def test_a_plugin_has_its_worst_case_however_small_its_numbers(scale):
    found = gamesim.minimax("absolute", 10, forecaster=plugin(lambda setup: Weigher(2, scale=scale)))
    assert (found.worst_case, found.bound) == (pytest.approx(1.76888738, abs=1e-8), None)


def test_states_merge_only_within_rounding():
    def same(one, other):
        return worst_case._key(np.array([one])) == worst_case._key(np.array([other]))

    assert same(0.1 + 0.2, 0.3) and same(0.0, -0.0) and same(1 - 1e-16, 1.0)  # noqa: PT018
    assert not any(same(*pair) for pair in [(1, 1 + 1e-13), (1e-300, 0.0), (1e-20, 2e-20), (1.0, -1.0)])


def test_a_random_forecaster_is_refused():
    class Dice(Weigher):
        def __init__(self, setup):
            super().__init__(2)
            self.setup = setup

        def predict(self, pack):
            return self.setup.rng.random(len(pack))

    for forecaster in plugin(Dice), {"type": "bold", "base": plugin(Dice)}:
        with pytest.raises(InputError, match=r"setup\.rng"):
            gamesim.minimax("absolute", 2, forecaster=forecaster)


def test_state_that_the_search_cannot_follow_is_an_error():
    class Forgetful(Weigher):
        def make_canonical(self):
            self.shares = np.ones(2)

    class Hidden(Weigher):
        saves_private = False
        shares = property(lambda self: self._shares)

        def __init__(self, experts):
            self._shares = np.ones(experts)

        def observe(self, pack, predictions, outcomes):
            self._shares *= np.exp(-np.abs(pack.advice[0] - outcomes[0]))

    for kind in Forgetful, Hidden:
        with pytest.raises(PluginError, match="played again"):
            gamesim.minimax("absolute", 4, forecaster=plugin(lambda setup, kind=kind: kind(2)))


def test_a_false_bound_is_broken_in_the_worst_game():
    found = gamesim.minimax("absolute", 10, forecaster=plugin(lambda setup: Weigher(2), [RegretBound(offset=1.76)]))
    assert (found.bound, found.guarantees[0].status) == (pytest.approx(1.76), "violated")


@pytest.mark.parametrize(
    ("game", "arguments", "words"),
    [
        ("square", {"rounds": 0}, "greater than or equal to 1"),
        ("square", {"rounds": 5, "pack": 2}, "whole packs"),
        ("square", {"rounds": 5, "experts": 30}, "too large"),
        ("square", {"rounds": 5000, "grid": 9}, "too large"),
        ("square", {"rounds": 200, "forecaster": "mlpol"}, "too large"),
        ("square", {"rounds": 40, "pack": 20, "forecaster": "aap-max"}, "too large"),
        ("square", {"rounds": 4, "pack": 2, "forecaster": {"type": "aap-max", "max_pack": 1}}, "packs of up to 1"),
        ("percentage", {"rounds": 2}, "bounded"),
        ("zero-one", {"rounds": 2, "grid": 3}, "labels"),
        ({"type": "brier", "classes": 3}, {"rounds": 2}, "more classes"),
        (custom.make_game(lambda p, y: np.sin(9 * (p - y)) ** 2), {"rounds": 2}, "must rise"),
        (custom.make_game(custom.cauchy, Classes(2), is_convex=False), {"rounds": 2, "pack": 2}, "convex"),
    ],
)
def test_what_cannot_be_answered_is_refused(game, arguments, words):
    with pytest.raises(InputError, match=words):
        gamesim.minimax(game, **arguments)


def test_the_command_saves_a_worst_game_that_runs(tmp_path):
    arguments = "minimax", "square", "--rounds", 4, "--pack", 2, "--grid", 3, "--out", tmp_path
    found = command(*arguments, "--forecaster", "aap-max", "--json").json
    assert found["value"] < found["worst_case"] < found["bound"] == pytest.approx(math.log(2))
    (result,) = gamesim.run(tmp_path / "worst-game.yaml").results
    assert (result.packs, max(result.regrets.values())) == (2, pytest.approx(found["worst_case"]))

    shown = command(*arguments)
    assert shown.status == 0
    assert all(words in " ".join(shown.out.split()) for words in [f"{found['value']:.8f}", "3 evenly spaced"])
    assert not (tmp_path / "worst-game.yaml").exists()

    (tmp_path / "worst-game.yaml").write_text("mine")
    assert command(*arguments, "--forecaster", "aap-max").status == 2
    assert (tmp_path / "worst-game.yaml").read_text() == "mine"
