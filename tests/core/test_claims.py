"""Claims as formulas, in expectation, and of another forecaster."""

import math
from dataclasses import dataclass

import numpy as np
import pytest

import gamesim
from gamesim import Auditor, FormulaBound, Guarantee, InputError, Live
from gamesim.testing import checks_for
from made_up import UNIT, Scripted, moves, pack_sizes
from reference.planted_faults import Sound

SECOND_ORDER = "regret <= 2 * sqrt(V * log(1 / q)) + 0.1 * L + K / D + max(T, N, 7) ** 0.1 - min(loss, exp(-1))"


def verdict(claim, forecaster="mean", outcomes=(0,) * 4, advice=((0, 1),) * 4, **arguments):
    return gamesim.play(forecaster, outcomes, advice, claims=[claim], **arguments).guarantees[-1]


def test_every_quantity_equals_its_sum_written_out():
    (outcomes, advice), sizes, prior = moves("square", missing=0.2), pack_sizes(40), [0.1, 0.3, 0.6]
    forecaster = {"type": "bold", "base": {"type": "aa", "prior": prior}}
    result = gamesim.play(forecaster, outcomes, advice, packs=sizes, delay=2, claims=SECOND_ORDER)
    own, pairs, most_waiting = (result.predictions - outcomes) ** 2, [], 0
    for pack, end in enumerate(sizes.cumsum()):
        most_waiting = max(most_waiting, sizes[pack] + min(2, end - sizes[pack]))
        for n, q in enumerate(prior):
            theirs = np.where(np.isnan(advice[:, n]), own, (advice[:, n] - outcomes) ** 2)[:end]
            bound = 2 * math.sqrt(((own[:end] - theirs) ** 2).sum() * math.log(1 / q)) + 0.1 * theirs.sum()
            bound += max(sizes[: pack + 1]) / most_waiting + max(end, 7) ** 0.1 - min(own[:end].sum(), 1 / math.e)
            pairs.append((own[:end].sum() - theirs.sum(), bound))
    found = result.guarantees[-1]
    assert found.slack == pytest.approx(min(bound - regret for regret, bound in pairs))
    assert found.used == pytest.approx(max(regret / bound for regret, bound in pairs))


@pytest.mark.parametrize("formula", ["regret <= 0.6", "loss ≤ L + 0.6", "0.6 >= loss - L", "regret^2 <= 0.36 + 99 * L"])
def test_a_formula_breaks_at_the_first_pack_that_passes_it(formula):
    assert (verdict(formula).round, verdict(formula, packs=2).round) == (3, 4)


def test_a_formula_agrees_with_the_same_claim_in_numbers():
    outcomes, advice = moves("square")
    claims = [{"b": 0.5}, "loss <= L + 0.5 * log(N)"]
    _, numbers, formula = gamesim.play("aa", outcomes, advice, claims=claims).guarantees
    assert (numbers.name, formula.name) == ("claim #1", "claim #2")
    assert (formula.slack, formula.used) == pytest.approx((numbers.slack, numbers.used))


@pytest.mark.parametrize("scale", ["1", "1e-30", "1e30"])
def test_the_tolerance_is_rounding_at_any_scale_of_the_formula(scale):
    assert verdict(f"{scale} * regret <= {scale} * (1 - 1e-12)").status == "violated"
    assert verdict(f"{scale} * regret <= {scale} * (1 - 1e-15)").status == "holds"


def test_infinite_losses_and_sides_that_are_not_numbers():
    assert verdict("regret <= sqrt(-T)").status == "violated"
    assert verdict("regret <= log(N) + 0 * V", "aa", [1, 0, 1], [[0, 0.5]] * 3, game="log").status == "holds"
    certain = {"type": "constant", "value": 0}
    assert verdict("regret <= 99", certain, [1, 1], [[0, 0]] * 2, game="log").status == "holds"
    assert verdict("regret <= 99", certain, [1, 1], [[0, 0.5]] * 2, game="log").status == "violated"


def test_only_a_formula_about_experts_needs_them():
    assert verdict("loss <= T / 5", "constant", advice=None, game=UNIT).status == "violated"
    assert verdict("regret <= T", "constant", advice=None).reason == "there are no experts"


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ("regret <= __import__('os').getpid()", "cannot be part of a formula"),
        ("regret <= T.real", "cannot be part of a formula"),
        ("regret <= [T][0]", "cannot be part of a formula"),
        ("regret <= 'T'", "cannot be part of a formula"),
        ("regret <= True", "cannot be part of a formula"),
        ("regret <= " + "9" * 350, "cannot be part of a formula"),
        ("regret <= ln(N)", "sqrt, log"),
        ("regret <= log(N, 2)", "one argument"),
        ("regret <= min(N)", "two or more"),
        ("Regret <= T", "Did you mean 'regret'"),
        ("regret <= 2 sqrt(T)", "each product with"),
        ("regret <= \0", "cannot be read"),
        ("0 <= regret <= T", "one <= or >="),
        ("sqrt(T)", "one <= or >="),
        ("regret <= " + "1 + " * 200 + "1", "at most 400 characters"),
        ({"a": 1}, "exactly one of"),
        ({"b": 1, "of": "aa"}, "exactly one of"),
        ({"a": 2, "bound": "regret <= 1"}, "only with `b`"),
        ({"b": 1, "expectation": True}, "only with a formula"),
        ({"of": "mean"}, "declares no guarantee"),
        ({"of": "aap-incrementl"}, "Did you mean"),
    ],
)
def test_a_bad_claim_is_refused_with_its_place(claim, message):
    with pytest.raises(InputError, match=message) as refusal:
        verdict(claim)
    assert refusal.value.key[:2] == ("claims", 0)


@pytest.mark.parametrize("bound", ["9 ** 9 ** 9 ** 9", "-" * 380 + "T", "T" + "+T" * 190])
def test_the_largest_formulas_are_worked_out(bound):
    assert verdict(f"regret <= {bound}").status == "holds"


def test_a_plugin_declares_a_formula_with_its_conditions():
    bounds = [FormulaBound("regret <= 0.6"), FormulaBound("regret <= 9", name="single", pack_limit=1)]
    found = gamesim.play(Scripted(bounds=bounds), [0] * 4, [0] * 4, packs=2).guarantees
    assert [(one.name, one.status) for one in found] == [("regret", "violated"), ("single", "not applicable")]


def test_a_claim_of_another_forecaster_brings_its_bounds_and_conditions():
    found = gamesim.play("mean", [0] * 4, [[0, 1]] * 4, claims=[{"of": "aa"}, {"of": "aap-max"}], packs=2).guarantees
    statuses = {one.name: one.status for one in found}
    assert (statuses["aa: regret"], statuses["aap-max: regret"]) == ("not applicable", "violated")


def test_a_live_game_keeps_its_claims_through_saving(tmp_path):
    (outcomes, advice), claims = moves("square", missing=0.2), [SECOND_ORDER, {"of": "aa"}, {"b": 0.1}]
    live = Live("mean", "square", 3, claims=claims)
    for t, outcome in enumerate(outcomes):
        live.predict(advice[t])
        if t % 9 == 0:
            live.save(tmp_path / "game.json")
            live = Live.load(tmp_path / "game.json")
        live.observe(outcome)
    assert live.guarantees == gamesim.play("mean", outcomes, advice, claims=claims).guarantees


def test_an_auditor_that_records_nothing_never_holds():
    class Idle(Auditor):
        def check(self, played):
            self.record(np.empty(0), np.empty(0), np.empty(0), 0.0)

    @dataclass(frozen=True, kw_only=True)
    class Unchecked(Guarantee):
        def audit(self, setup):
            return Idle()

    (found,) = gamesim.play(Scripted(bounds=[Unchecked(name="idle")]), [0, 1], [0, 1]).guarantees
    assert (found.status, found.slack) == ("not checked", None)

    class Unwatched(Sound):
        def guarantees(self, setup):
            return [Unchecked(name="idle")]

    scenario = {"reality": {"type": "bernoulli", "rounds": 5, "experts": 2}, "forecasters": [Unwatched]}
    assert [finding.status for finding in gamesim.verify(scenario, effort=0.02).findings] == ["not checked"]
    (check,) = (check for check in checks_for(Unwatched) if str(check) == "short-search")
    assert (check.run().status, "recorded nothing" in check.run().detail) == ("failed", True)


def coin_tosses(bound, repeat, seed=0):
    """Always predicting 0 loses T/2 in expectation, and more in about half of the games."""
    scenario = {
        "reality": {"type": "bernoulli", "p": 0.5, "rounds": 100},
        "forecasters": [{"type": "constant", "value": 0}],
        "claims": [{"bound": bound, "expectation": True}],
    }
    return gamesim.run(scenario | {"repeat": repeat, "seed": seed}, jobs=1)


def test_a_claim_in_expectation_is_judged_over_the_seeds():
    true, false = coin_tosses("loss <= T / 2", 60), coin_tosses("loss <= 0.46 * T", 60)
    assert max(result.loss for result in true.results) > 50 > 46 > min(result.loss for result in false.results)
    assert (true.violated, false.violated) == (False, True)
    (found,) = false.summary()["results"][7]["guarantees"]
    assert found["slack"] == pytest.approx(46 - false.repeats[0].loss.mean)
    assert "60 seeds" in found["reason"]
    assert "1%" in found["reason"]


def test_a_few_seeds_judge_nothing():
    assert {result.guarantees[0].status for result in coin_tosses("loss <= 0", 5).results} == {"not checked"}


def test_a_true_claim_in_expectation_is_rejected_at_the_stated_rate():
    from gamesim.guarantees.expectation import judged

    def rejected(regrets):
        verdicts = [gamesim.Verdict("claim", "not checked", sides=[row, [0.0] * 4, [0.0] * 4]) for row in regrets]
        return judged(verdicts)[0].status == "violated"

    assert 8 <= sum(map(rejected, np.random.default_rng(0).normal(size=(2000, 30, 4)).tolist())) <= 32


def test_verify_searches_for_a_game_that_breaks_a_formula():
    claims = ["regret <= log(min(N, 3)) / 2", {"bound": "regret <= 0", "expectation": True}]
    scenario = {"reality": {"type": "bernoulli", "experts": 2}, "forecasters": ["aa"], "claims": claims}
    found = {finding.name: finding for finding in gamesim.verify(scenario, effort=0.1).findings}
    assert (found["claim #1"].status, found["claim #2"].games) == ("violated", 0)
    assert gamesim.run(found["claim #1"].counterexample.scenario).violated
