"""The bounds that use the ranges that occurred: they hold, they are what docs/proofs.md says, and they can break."""

import itertools
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, target
from hypothesis import strategies as st

import gamesim
from made_up import UNIT, moves, pack_sizes

LINE = {"low": -np.inf, "high": np.inf}
EWA, RIDGE = {"type": "ewa", "eta": 2}, {"type": "ridge", "lambda": 0.5}
SHARE = {"type": "fixed-share", "eta": 2, "alpha": 0.05}
LEARNERS = ["mlpol", "ogd", {"type": "ogd", "opera": True}, EWA, SHARE, "adahedge", RIDGE]
TUNED = ["ewa", "fixed-share", {"type": "fixed-share", "eta": 2}, {"type": "fixed-share", "alpha": 0.001}, "ridge"]
unit = st.sampled_from([0.0, 1.0]) | st.floats(0, 1)


def bold(base):
    return {"type": "bold", "base": base}


def named(spec):
    return {"type": spec} if isinstance(spec, str) else spec


def verdict(forecaster, *arguments, **options):
    return gamesim.play(forecaster, *arguments, **options).guarantees[0]


@st.composite
def games(draw, names, largest_pack, late):
    """Arguments of `play` with jumps of scale, offsets, sleepers, clipping and rounds with no outcome."""
    name, experts = draw(st.sampled_from(names)), draw(st.integers(1, 4))
    sizes = draw(st.lists(st.integers(1, largest_pack), min_size=1, max_size=12))
    rounds, game = sum(sizes), name

    def table(elements, *shape):
        return np.reshape(draw(st.lists(elements, min_size=int(np.prod(shape)), max_size=int(np.prod(shape)))), shape)

    if name in ("brier", "log"):
        outcomes, masses = table(st.sampled_from([0.0, 1.0, 2.0]), rounds), table(unit, rounds, experts, 3)
        masses[masses.sum(axis=-1) == 0] = 1
        advice = masses / masses.sum(axis=-1, keepdims=True)
    else:
        offset, scales = draw(st.sampled_from([0, -3, 1e6])), table(st.sampled_from([1, 1, 1e-9, 1e-3, 1e4]), rounds)
        outcomes, advice = (
            offset + scales * table(unit, rounds),
            offset + scales[:, None] * table(unit, rounds, experts),
        )
        game = {"type": name, **LINE}
        if draw(st.booleans()):
            game["low"] = outcomes.min()
    if draw(st.booleans()):
        advice[table(st.booleans(), rounds, experts)] = np.nan
        outcomes[draw(st.integers(0, rounds - 1))] = np.nan if rounds > 1 else outcomes[0]
    delay = table(st.integers(0, 5), rounds) if late and draw(st.booleans()) else None
    return {"outcomes": outcomes, "experts": advice, "packs": sizes, "game": game, "delay": delay}


def assert_holds(spec, data, copies):
    spec, kind = dict(named(spec)), named(spec)["type"]
    single = kind in ("ridge", "adahedge") or (kind == "fixed-share" and spec != SHARE)
    names = (
        ["square"] if kind == "ridge" else ["square", "absolute", "brier"] + ["log"] * (spec in map(named, LEARNERS))
    )
    arguments = data.draw(games(names, 1 if single and not copies else 4, copies or kind == "ogd"))
    fields, experts = type(gamesim.Forecaster.parse(spec)).model_fields, arguments["experts"].shape[1]
    choices = {"gradient": st.booleans(), "prior": st.lists(st.floats(1e-3, 1), min_size=experts, max_size=experts)}
    spec |= {name: data.draw(choice) for name, choice in choices.items() if name in fields}
    spec |= {name: 10.0 ** data.draw(st.integers(-6, 6)) for name in ("eta", "lambda") if name in spec}
    found = verdict(bold(spec) if copies else spec, **arguments)
    assert found.status == "holds"
    target(found.used)


@pytest.mark.parametrize("spec", LEARNERS + TUNED, ids=str)
@given(st.data())
def test_the_bound_holds(spec, data):
    assert_holds(spec, data, copies=False)


@pytest.mark.parametrize("spec", LEARNERS + TUNED[:2], ids=str)
@given(st.data())
def test_the_sum_over_the_copies_holds_with_packs_and_late_outcomes(spec, data):
    assert_holds(spec, data, copies=True)


@pytest.mark.parametrize("base", ["aa-fixed-share", "aap-incremental", {"type": "fixed-share", "eta": 0.1, "alpha": 0}])
def test_bold_adds_up_a_declared_bound_that_grows(base):
    outcomes, advice = moves("square", 400)
    options = {"game": UNIT, "packs": pack_sizes(400), "delay": 3}
    assert verdict(bold(base), outcomes, advice, **options).status == "holds"
    wrong = verdict("mean", np.zeros(4000), [[0, 1, 1]] * 4000, game=UNIT, packs=2, claims=[{"of": bold(base)}])
    assert wrong.status == "violated"


class LastExpert(gamesim.Learner):
    def predict(self, pack):
        return pack.advice[:, -1]

    def observe(self, pack, predictions, outcomes):
        pass

    replay = predict


class Worst(gamesim.Forecaster):
    """Follows the last expert, and declares the guarantees of another forecaster."""

    of: gamesim.Forecaster

    def start(self, setup):
        return LastExpert()

    def guarantees(self, setup):
        return self.of.guarantees(setup)


@pytest.mark.parametrize("spec", [*LEARNERS, *map(bold, LEARNERS)], ids=str)
def test_following_the_worst_expert_breaks_the_bound(spec):
    packs, game = 2 if named(spec)["type"] == "bold" else 1, (np.full(2000, 0.1), [[0.1, 0.4]] * 2000)
    assert verdict(Worst(of=spec), *game, packs=packs).status == "violated"
    assert verdict(spec, *game, packs=packs).status == "holds"


@pytest.mark.parametrize("spec", [*TUNED, bold("ewa"), bold("fixed-share")], ids=str)
@pytest.mark.needs_compiler
def test_a_self_tuned_bound_breaks_only_in_a_long_game(spec):
    rounds = 1_000_000
    outcomes, advice = np.full(rounds, 0.1), np.tile([0.1, 0.4], (rounds, 1))
    wrong = Worst(of=spec)
    # In `ridge`, the first rounds leave the grid free to be far apart, unless the game is bounded.
    game = {"type": "square", "low": 0.1, "high": 0.4} if spec == "ridge" else "square"
    found = verdict(wrong, outcomes, advice, game=game)
    assert (found.status, found.round > 10_000) == ("violated", True)


def test_a_learner_that_never_shares_breaks_the_tracking_bound():
    game, share = (np.repeat([0.0, 1.0], 300), [[0, 1]] * 600), SHARE | {"gradient": False}
    unshared = gamesim.play(share | {"alpha": 0}, *game, claims=[{"of": share}])
    assert [found.status for found in unshared.guarantees] == ["holds", "violated"]
    assert verdict(share, *game).status == "holds"


def played(spec, packs=1, rounds=30):
    """The verdict, and r_n by its definition."""
    outcomes, advice = moves("square", rounds, missing=0.2)
    result = gamesim.play(spec, outcomes, advice, packs=packs)
    predictions = result.predictions[:, None]
    return result.guarantees[0], np.nan_to_num(2 * (predictions - outcomes[:, None]) * (predictions - advice))


def spans(r):
    return r.max(axis=1, initial=0) - r.min(axis=1, initial=0)


def test_the_bound_of_mlpol_is_its_formula():
    found, r = played("mlpol", packs=3)
    divisors = (np.maximum.accumulate((r**2).max(axis=1))[:, None] + (r**2).cumsum(axis=0))[2::3]
    sums = r.reshape(10, 3, 3).sum(axis=1)
    growth = (sums**2 / np.vstack([divisors[:1], divisors[:-1]])).sum(axis=1)
    bounds = np.sqrt(divisors * np.minimum(growth, 9).cumsum()[:, None])
    expected = (bounds - sums.cumsum(axis=0)).min(), (sums.cumsum(axis=0) / bounds).max()
    assert (found.slack, found.used) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(
    ("spec", "packs", "formula"),
    [
        (EWA, 3, lambda r: np.log(3) / 2 + (spans(r).reshape(-1, 3).sum(axis=1) ** 2).sum() / 4),
        ("adahedge", 1, lambda r: np.sqrt(np.log(3) * (spans(r) ** 2).sum()) + 2 * spans(r).max()),
        ("ogd", 3, lambda r: 6 * np.linalg.norm(r, axis=1).max() * np.sqrt(len(r))),
        (bold("ogd"), 3, lambda r: 2 * np.linalg.norm(r, axis=1).max() * np.sqrt(3 * len(r))),
        (bold(EWA), 3, lambda r: 3 * np.log(3) / 2 + (spans(r) ** 2).sum() / 4),
    ],
)
def test_a_bound_is_its_formula(spec, packs, formula):
    found, r = played(spec, packs)
    measured, bounds = np.transpose([(r[:t].sum(axis=0).max(), formula(r[:t])) for t in range(packs, 31, packs)])
    assert (found.slack, found.used) == pytest.approx(((bounds - measured).min(), (measured / bounds).max()), rel=1e-12)


def test_the_tracking_bound_is_against_every_sequence():
    prior, slacks = np.array([0.6, 0.3, 0.1]), []
    found, r = played(SHARE | {"prior": prior, "alpha": 0.6}, rounds=6)
    for rounds in range(1, 7):
        for s in itertools.product(range(3), repeat=rounds):
            # The check counts one more stay than there are.
            chance = prior[s[0]] * 0.6 * np.prod([0.6 if a == b else 0.2 for a, b in itertools.pairwise(s)])
            slacks.append(-np.log(chance) / 2 + (spans(r[:rounds]) ** 2).sum() / 4 - r[range(rounds), s].sum())
    assert found.slack == pytest.approx(min(slacks), rel=1e-12)


@pytest.mark.parametrize("copies", [1, 3])
def test_the_bound_of_ridge_is_its_formula(copies):
    (y, x), q, shares = moves("square", 30), np.full(3, 1 / 3), []
    result = gamesim.play(bold(RIDGE) if copies > 1 else RIDGE, y, x, packs=copies)
    for t in range(copies, 31, copies):
        gram, errors = 0.5 * np.eye(3) + x[:t].T @ x[:t], (result.predictions - y)[:t] ** 2
        w = np.linalg.solve(gram, 0.5 * q + y[:t] @ x[:t])
        distance = 0.5 * ((w - q) ** 2).sum()
        bound = copies * errors.max() * np.linalg.slogdet(gram / 0.5)[1] + (copies - 1) * distance
        shares.append((errors.sum() - ((x[:t] @ w - y[:t]) ** 2).sum() - distance) / bound)
    assert result.guarantees[0].used == pytest.approx(max(shares), rel=1e-10)


@pytest.mark.parametrize("spec", [*LEARNERS, "ewa", "ridge", bold("mlpol")], ids=str)
def test_a_verdict_survives_saving_and_does_not_depend_on_the_chunks(spec, tmp_path):
    (outcomes, advice), path = moves("square", 60, 13, missing=0.1), tmp_path / "state.json"
    live = gamesim.Live(spec, experts=13)
    for t, outcome in enumerate(outcomes):
        live.predict(advice[t])
        live.observe(outcome)
        if t % 7 == 0:
            live.save(path)
            live = gamesim.Live.load(path)
    assert live.guarantees == gamesim.play(spec, outcomes, advice).guarantees


def test_a_game_that_was_saved_with_another_auditor_goes_on():
    """Release 0.1.0 wrote the file, after three rounds."""
    live = gamesim.Live.load(Path(__file__).parent / "saved" / "bold-over-ewa.json")
    live.predict([0.2, 0.9])
    live.observe(1)
    assert [found.reason for found in live.guarantees] == ["the game began with a release that did not check it", None]


@pytest.mark.parametrize("spec", ["mlpol", "ogd", RIDGE], ids=str)
def test_sums_of_the_wrong_shape_are_refused(spec):
    setup = gamesim.Setup(gamesim.Game.parse("square"), ("a", "b"))
    auditor = gamesim.Forecaster.parse(spec).guarantees(setup)[0].audit(setup)
    auditor.check_state()
    auditor.totals = np.zeros(1)
    with pytest.raises(ValueError, match="sums must be numbers"):
        auditor.check_state()


@pytest.mark.parametrize(
    ("spec", "options", "reason"),
    [
        ("mlpol", {"delay": 1}, "predicted before"),
        (RIDGE, {"packs": 2}, "more than 1"),
        ("fixed-share", {"packs": 2}, "more than 1"),
        (bold("ridge"), {}, "its own first round"),
        ("ewa", {"game": "log"}, "sets no limit"),
    ],
)
def test_a_bound_is_not_claimed_outside_its_proof(spec, options, reason):
    found = verdict(spec, *moves(options.get("game", "square")), **options)
    assert (found.status, reason in found.reason) == ("not applicable", True)
