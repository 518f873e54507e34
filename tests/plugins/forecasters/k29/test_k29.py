"""The K29 family against its literal formulas, however the game is played."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gamesim
from gamesim import Arena, Data, Forecaster, Game, InputError, Kernel, Pack, Setup
from gamesim_plugins.forecasters.k29.history import History
from reference import k29 as reference

NAMES = ["k29", "k29-star", "k29-pure", "k29-variant"]


class Laplacian(Kernel):
    """A third party's kernel, with nothing but `gram`."""

    type = "laplacian"

    def gram(self, left, right):
        return 1e200 * np.exp(-np.abs(left[:, None] - right).sum(axis=-1))


KERNELS = {
    "none": (None, reference.constant),
    "features": ({"type": "polynomial", "degree": 2}, reference.polynomial(2)),
    "negative": ({"type": "polynomial", "degree": 1}, reference.polynomial(1)),
    "match": ({"type": "match", "degree": 3}, reference.match(3)),
    "gaussian": ({"type": "gaussian", "width": 2}, reference.gaussian(2)),
    "third party": (Laplacian(), lambda x, other: np.exp(-np.abs(x - other).sum())),
}


def sample(rounds, seed=0, values=None):
    rng = np.random.default_rng(seed)
    objects = rng.normal(size=(rounds, 3)) if values is None else rng.integers(0, values, (rounds, 3)).astype(float)
    return (rng.random(rounds) < 0.25 + 0.5 * (objects[:, 0] > 0)).astype(float), objects


def forecasts(name, outcomes, objects, *, packs=None, delay=None, game="square", **parameters):
    spec = {"type": name, **parameters}
    return gamesim.play(spec, outcomes=outcomes, objects=objects, packs=packs, delay=delay, game=game).predictions


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("kernel", KERNELS)
def test_agrees_with_the_literal_formula(name, kernel):
    spec, literal = KERNELS[kernel]
    outcomes, objects = sample(150, values=3 if kernel == "match" else None)
    ours = forecasts(name, outcomes, objects, kernel=spec)
    np.testing.assert_allclose(ours, reference.play(name, outcomes, objects, literal), rtol=0, atol=1e-10)


@pytest.mark.parametrize("name", ["k29", "k29-star", "k29-variant"])
@pytest.mark.parametrize("kernel", ["none", "negative", "gaussian"])
@pytest.mark.parametrize("sigma", [1e-7, 1e-3, 0.02, 0.5, 30])
def test_ends_at_the_root_that_bisection_does_for_any_sigma(name, kernel, sigma):
    spec, literal = KERNELS[kernel]
    outcomes, objects = sample(60, seed=1)
    ours = forecasts(name, outcomes, objects, kernel=spec, sigma=sigma, prior=0.3)
    expected = reference.play(name, outcomes, objects, literal, sigma=sigma, prior=0.3, follow=ours)
    np.testing.assert_allclose(ours, expected, rtol=0, atol=1e-10)


@pytest.mark.parametrize("sigma", [5e-324, 1e-200, 1e300])
def test_absurd_sigmas_still_give_probabilities(sigma):
    ours = forecasts("k29", *sample(100), sigma=sigma)
    assert ours[1] in (0, 1)
    assert ((ours >= 0) & (ours <= 1)).all()


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("kernel", ["features", "gaussian"])
def test_packs_and_missing_outcomes(name, kernel):
    spec, literal = KERNELS[kernel]
    sizes = [1, 3, 1, 140, 2, 7, 1]
    outcomes, objects = sample(sum(sizes), seed=2)
    outcomes[[2, 50, 146]] = np.nan
    ours = forecasts(name, outcomes, objects, kernel=spec, packs=sizes)
    np.testing.assert_allclose(ours, reference.play(name, outcomes, objects, literal, sizes), rtol=0, atol=1e-10)


@pytest.mark.parametrize("kernel", ["none", "gaussian"])
@pytest.mark.parametrize("game", ["square", "zero-one"])
def test_late_outcomes(kernel, game):
    spec, literal = KERNELS[kernel]
    outcomes, objects = sample(60, seed=3)
    expected = reference.play("k29", outcomes, objects, literal, lag=3, prior=0.3)
    ours = forecasts("k29", outcomes, objects, kernel=spec, delay=3, game=game, prior=0.3)
    np.testing.assert_allclose(ours, expected if game == "square" else expected > 0.5, rtol=0, atol=1e-10)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("sizes", [[1] * 1300, [1, 4, 130, 2, 9, 4] * 9])
def test_stepping_and_every_chunk_size_give_the_same_bits(kernel, sizes):
    outcomes, objects = sample(sum(sizes), values=4)  # long and repetitive enough for the history to be merged
    arena = Arena(Data(outcomes, objects=objects), Game.parse("square"), packs=np.array(sizes))
    forecaster = Forecaster.parse({"type": "k29", "kernel": KERNELS[kernel][0]})
    stepped = arena.play(forecaster, replay=False).predictions
    for chunk in (7, 500, None):
        np.testing.assert_array_equal(arena.play(forecaster, chunk=chunk).predictions, stepped)


@pytest.mark.parametrize("kernel", ["none", "features", "match", "gaussian"])
@pytest.mark.parametrize("game", ["square", "brier"])
def test_saving_and_loading_changes_nothing(kernel, game, tmp_path):
    outcomes, objects = sample(1100, values=4)
    objects[:3] = 0
    spec = {"type": "k29-star", "kernel": KERNELS[kernel][0]}
    live, predictions = gamesim.Live(spec, game, attributes=3), []
    for n, (x, y) in enumerate(zip(objects, outcomes, strict=True)):
        predictions.append(live.predict(objects=x))
        if n in (0, 2, 3, 40, 1023, 1030):
            live.save(tmp_path / "live.json")
            live = gamesim.Live.load(tmp_path / "live.json")
        live.observe(y)
    result = gamesim.play(spec, outcomes=outcomes, objects=objects, game=game)
    np.testing.assert_array_equal(predictions, result.predictions)
    assert live.guarantees[0].status == "holds"
    assert live.guarantees[0].slack == pytest.approx(result.guarantees[0].slack, abs=1e-12)


@pytest.mark.parametrize(("kernel", "most"), [("features", 4096), ("match", 256)])
@pytest.mark.needs_compiler
def test_a_large_pack_is_taken_in_blocks_so_that_ctrl_c_can_act(kernel, most, monkeypatch):
    outcomes, objects = sample(10_000, values=2)
    setup = Setup(Game.parse("square"), attributes=("a", "b", "c"))
    sums, seen = Forecaster.parse({"type": "k29", "kernel": KERNELS[kernel][0]}).start(setup).sums, []
    for name in "_play_block", "_learn_block":
        method = getattr(sums, name)
        monkeypatch.setattr(
            sums, name, lambda rows, *rest, method=method: seen.append(len(rows)) or method(rows, *rest)
        )
    sums.play(objects, outcomes, np.array([10_000]))
    assert sum(seen) >= 20_000
    assert max(seen) == most


@pytest.mark.needs_compiler
def test_recurring_objects_keep_the_history_short_and_change_no_forecast(monkeypatch):
    outcomes, objects = sample(6000, values=2)
    forecaster = Forecaster.parse({"type": "k29", "kernel": {"type": "match", "degree": 2}})

    def play():
        learner = forecaster.start(Setup(Game.parse("square"), attributes=("a", "b", "c")))
        return learner.sums.play(objects, outcomes, np.ones(6000, np.int64)), len(learner.sums.history)

    merged, rows = play()
    monkeypatch.setattr(History, "merge_if_due", lambda history: setattr(history, "merge_at", 10**9))
    whole, all_rows = play()
    assert rows < 1500 < all_rows
    np.testing.assert_allclose(merged, whole, rtol=0, atol=1e-10)


def test_games_on_the_same_objects_share_matches_and_no_others_do(monkeypatch):
    from gamesim_plugins.kernels import pairs

    outcomes, objects = sample(512, values=9)
    setup = Setup(Game.parse("square"), attributes=("a", "b", "c"))
    counted, count = [], pairs.matches
    monkeypatch.setattr(pairs, "matches", lambda *both: counted.append(1) or count(*both))

    def play(degree, objects):
        spec = {"type": "k29", "kernel": {"type": "match", "degree": degree}}
        alone = forecasts("k29", outcomes, objects, kernel=spec["kernel"])
        counted.clear()
        shared = Forecaster.parse(spec).start(setup).sums.play(objects, outcomes, np.ones(512, np.int64))
        np.testing.assert_array_equal(shared, alone)
        return len(counted)

    calls = [play(degree, objects) for degree in (1, 2, 3, 4)]
    assert calls[-1] < calls[0]
    assert play(4, np.concatenate([objects[1::-1], objects[2:]])) == calls[0]


def test_a_label_too_large_for_a_byte_may_come_late():
    outcomes, objects = sample(140, values=3)
    objects[130:, 0] += 256
    ours = forecasts("k29", outcomes, objects, kernel="match")
    np.testing.assert_allclose(ours, reference.play("k29", outcomes, objects, reference.match(1)), rtol=0, atol=1e-10)


@pytest.mark.parametrize("scale", [1e-300, 1e-30, 1e30, 1e300])
@pytest.mark.parametrize("degree", [2, 31])
def test_the_size_of_the_objects_changes_no_polynomial_forecast(scale, degree):
    outcomes, objects = sample(50)
    objects = 1 + objects / 10
    objects[:2] = 0
    spec = {"type": "k29", "kernel": {"type": "polynomial", "degree": degree}}
    result = gamesim.play(spec, outcomes=outcomes, objects=objects * scale)
    expected = reference.play("k29", outcomes, objects, reference.polynomial(degree))
    np.testing.assert_allclose(result.predictions, expected, rtol=0, atol=1e-9)
    assert result.guarantees[0].status == "holds"


@pytest.mark.parametrize("degree", [2, 31])
def test_a_kernel_that_overflows_is_refused(degree):
    outcomes, objects = sample(5)
    objects[3] *= 1e200
    with pytest.raises(InputError, match="not finite"):
        forecasts("k29", outcomes, objects, kernel={"type": "polynomial", "degree": degree})


@pytest.mark.parametrize(
    ("kernel", "objects", "outcomes"),
    [
        (None, [[0, 0]] * 3, [0, 1, 1]),
        ({"type": "match", "degree": 3}, [[0, 1, 5], [0, 2, 5], [0, 3, 5]], [0, 1, 1]),
        ({"type": "polynomial", "degree": 2}, [[1, 1], [3, 3], [1, -1]], [1, 1, 1]),
    ],
)
def test_the_prior_returns_when_the_past_cancels(kernel, objects, outcomes):
    assert forecasts("k29", outcomes, objects, kernel=kernel, packs=[2, 1]).tolist() == [0.5] * 3


def test_the_prior_returns_when_the_pure_weights_cancel():
    assert forecasts("k29-pure", [1, 1, 0], [[1], [-1], [1]], kernel="polynomial", prior=0.3)[2] == 0.3


@given(st.sampled_from(NAMES), st.lists(st.sampled_from([0.0, 1.0]), min_size=1, max_size=20), st.floats(0.01, 0.49))
def test_any_short_sequence_gives_the_literal_roots(name, outcomes, prior):
    outcomes, objects = np.array(outcomes), np.zeros((len(outcomes), 1))
    ours = forecasts(name, outcomes, objects, prior=prior)
    expected = reference.play(name, outcomes, objects, prior=prior, follow=ours)
    np.testing.assert_allclose(ours, expected, rtol=0, atol=1e-9)


def test_every_game_with_two_outcomes_gets_the_same_probabilities():
    outcomes, objects = sample(200)
    p = forecasts("k29", outcomes, objects)
    np.testing.assert_array_equal(forecasts("k29", outcomes, objects, game="log")[:, 1], p)
    np.testing.assert_array_equal(forecasts("k29", outcomes, objects, game="zero-one"), p > 0.5)
    shifted = forecasts("k29", 3 + 7 * outcomes, objects, game={"type": "absolute", "low": 3, "high": 10})
    np.testing.assert_allclose(shifted, 3 + 7 * p, rtol=1e-15)


def test_impossible_games_are_refused():
    with pytest.raises(InputError, match="outcome"):
        gamesim.play("k29", outcomes=[0, 0.5, 1])
    with pytest.raises(InputError, match="objects"):
        gamesim.play({"type": "k29", "kernel": "match"}, outcomes=[0, 1])


def test_an_empty_pack_changes_nothing():
    for kernel in (None, "polynomial", "match"):
        learner = Forecaster.parse({"type": "k29", "kernel": kernel}).start(Setup(Game.parse("square"), (), ("a",)))
        empty = Pack(np.empty((0, 0)), np.empty((0, 1)))
        learner.observe(empty, learner.predict(empty), np.empty(0))
        assert learner.predict(Pack(np.empty((1, 0)), np.ones((1, 1)))) == 0.5
