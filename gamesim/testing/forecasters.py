"""The checks of a forecaster."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from gamesim import Array, Live, Needs, Pack, Setup, Stretch, Verdict, listed, numbered
from gamesim.loop.claims import claimed, with_own_steps
from gamesim.search.target import Target
from gamesim.search.verifying import search
from gamesim.testing import trials
from gamesim.testing.samples import changed
from gamesim.testing.suite import (
    COPY_FIRST,
    TOLERANCE,
    USE_THE_SEED,
    FailedError,
    InapplicableError,
    Requirement,
    Suite,
    require,
    require_same,
    require_unchanged,
)
from gamesim.testing.trials import Trial, made_by

suite = Suite()
SEARCH_EFFORT = 0.15
ZERO_LOG_N = "With one expert, ln N and N − 1 are 0. Do not divide by them."
ZERO_VARIANCE = "When experts agree, regrets and variances are 0. Use the prior where you would divide by them."
ZERO_LOSS = "An expert's total loss may be 0. Do not divide by it or take its logarithm."
IN_LOGARITHMS = "Keep weights as logarithms, as `gamesim.log_weights` does. A loss may be huge, or infinite."
MATCH_THE_THEOREM = (
    "Compare the rule and the bound with the theorem, and state its conditions with `pack_limit`, `allows_late`, "
    "`allows_sleepers` and `excuse`."
)


@suite.check("inputs-unchanged", made_by(list), COPY_FIRST, basic=True)
def _inputs_unchanged(trial: Trial) -> None:
    """It does not write to the arrays that it is given."""

    def play(outcomes: Array, advice: Array, objects: Array) -> None:
        arena = trial.arena()
        arena.check(trial.forecaster)
        learner = trial.forecaster.start(arena.setup)
        for rows in (slice(t, t + 1) for t in range(trials.ROUNDS // 4)):
            pack = Pack(advice[rows], objects[rows], np.zeros((1, learner.note_size)))
            learner.observe(pack, learner.predict(pack), outcomes[rows])
        learner.replay(Stretch(outcomes, advice, objects, trial.sizes))

    require_unchanged(play, outcomes=trial.outcomes, advice=trial.advice, objects=trial.objects)


@suite.check(
    "valid-predictions",
    made_by(trials.every_order),
    "Return one point of `setup.game.prediction_space` for each round of the pack. If it cannot play such a game, "
    "say so in `needs`, or raise `InputError` in `start`. To check it with other parameters, give it `examples`.",
    basic=True,
)
def _stays_valid(trial: Trial) -> None:
    """Its predictions lie in the prediction space, in every game that it accepts."""
    weights = trial.play().weights or {}
    require(np.isfinite(list(weights.values())).all(), f"Its weights ended as {weights}.")


@suite.check("same-seed", made_by(trials.some_orders), USE_THE_SEED.format(rng="`setup.rng`"))
def _same_seed(trial: Trial) -> None:
    """The same seed gives the same predictions."""
    require_same(trial.predictions(), trial.predictions(), "The predictions of two games with one seed")


@suite.check(
    "no-peeking",
    made_by(trials.some_orders),
    "`replay` holds outcomes that the forecaster may not know yet. Predict each pack from earlier "
    "packs only: a cumulative sum has to stop before the pack's first round.",
)
def _no_peeking(trial: Trial) -> None:
    """Changing a later outcome, or one in the same pack, changes no earlier prediction."""
    other = Trial.random(trial.forecaster, trial.registry, trial.game, seed=1)
    ends, before = trial.sizes.cumsum(), trial.predictions()
    for pack in (1, 4, len(ends) * 2 // 3):
        end = ends[pack]
        unknown = max(ends[pack - 1] - trial.delay, 0)
        rewritten = replace(
            trial,
            outcomes=np.concatenate([trial.outcomes[:unknown], other.outcomes[unknown:]]),
            advice=np.concatenate([trial.advice[:end], other.advice[end:]]),
            objects=np.concatenate([trial.objects[:end], other.objects[end:]]),
        )
        what = f"With other outcomes from round {unknown + 1} on, and other rounds after {end}, the predictions"
        require_same(before[:end], rewritten.predictions()[:end], what, TOLERANCE)


@suite.check(
    "replay-equals-stepping",
    made_by(trials.some_orders),
    "`replay` must start from the learner's state, and leave it as `observe` would have.",
)
def _replay_equals_stepping(trial: Trial) -> None:
    """Stepping and replay give the same predictions, at any chunk size."""
    stepped = trial.predictions(replay=False)
    for chunk in (len(stepped), 7, 1):
        what = f"The predictions of stepping and of replay in chunks of {chunk}"
        require_same(stepped, trial.predictions(chunk=chunk), what, TOLERANCE)


@suite.check(
    "expert-order",
    made_by(trials.some_orders),
    "Treat every column of the advice alike. `argmin` and `argmax` give a tie to the first: share it instead.",
)
def _expert_order(trial: Trial) -> None:
    """The order of the experts does not matter."""
    before = trial.predictions()
    if not np.array_equal(before, replace(trial, seed=1).predictions()):
        raise InapplicableError("its predictions are random")
    forecaster, prior = trial.forecaster, trials.prior_of(trial.forecaster)
    reversed_ = replace(
        trial,
        forecaster=changed(forecaster, prior=prior[::-1]) if prior else forecaster,
        advice=trial.advice[:, ::-1],
        experts=trial.experts[::-1],
    )
    require_same(before, reversed_.predictions(), "With the experts in reverse order, the predictions", TOLERANCE)


for name, when, vary, fix in (
    ("one-expert", "with one expert", trials.one_expert, ZERO_LOG_N),
    ("equal-experts", "with equal experts", trials.equal_experts, ZERO_VARIANCE),
    ("perfect-expert", "with a perfect expert", trials.perfect_expert, ZERO_LOSS),
    ("huge-losses", "with huge, infinite and tiny losses", trials.huge_losses, IN_LOGARITHMS),
    ("long-run", "in a long run of bad advice", trials.long_run, IN_LOGARITHMS),
):
    suite.append(Requirement(name, f"It stays finite {when}.", made_by(vary), _stays_valid, fix))


@suite.check(
    "save-and-load",
    made_by(trials.some_orders),
    "Keep all state in the learner's attributes, as numbers, text, arrays, containers and objects that `start` makes. "
    "What a closure holds is not saved, and two attributes that share an array come back as two arrays.",
)
def _save_and_load(trial: Trial) -> None:
    """Saving and loading through `gamesim.Live` changes nothing."""
    (predictions, verdicts), packs = _live(trial, ()), len(trial.sizes)
    reloaded, their_verdicts = _live(trial, (0, 4, packs // 2))
    require_same(predictions, reloaded, "The predictions without and with saving")
    for one, other in zip(verdicts, their_verdicts, strict=True):
        # Saving changes how many packs an auditor gets at a time, and so how its sums round.
        figures = np.array([[one.slack, one.used], [other.slack, other.used]], dtype=np.float64)
        close = np.allclose(figures[0], figures[1], rtol=TOLERANCE, atol=TOLERANCE, equal_nan=True)
        same = close and (one.status, one.round) == (other.status, other.round)
        require(same, f"A guarantee ended as {one}, but with saving as {other}.")


def _live(trial: Trial, saves: tuple[int, ...]) -> tuple[Array, list[Verdict]]:
    """Play, saving and loading while each of the packs in `saves` waits for its outcomes."""
    live = Live(trial.forecaster, trial.game, trial.experts, attributes=trials.ATTRIBUTES)
    predictions, settled = [], 0
    with TemporaryDirectory() as folder:
        for pack, end in enumerate(trial.sizes.cumsum()):
            predictions.append(live.predict(trial.advice[live.rounds : end], trial.objects[live.rounds : end]))
            if pack in saves:
                live.save(path := Path(folder, "state.json"))
                live = Live.load(path, trial.registry.extras)
            due = np.arange(settled, end - trial.delay)
            known = ~np.isnan(trial.outcomes[due])
            live.discard(due[~known] + 1)
            live.observe(trial.outcomes[due[known]], key=due[known] + 1)
            settled += len(due)
    return np.concatenate(predictions), live.guarantees


@suite.check("guarantees", made_by(trials.with_guarantees), MATCH_THE_THEOREM)
def _guarantees(trial: Trial) -> None:
    """The guarantees and proof steps that it declares hold in the games of these checks."""
    for verdict in trial.play(claims=with_own_steps([], trial.forecaster, trial.arena().setup)).guarantees:
        require(verdict.status != "violated", _falsehood(verdict))


@suite.check(
    "short-search", made_by(trials.to_search), f"{MATCH_THE_THEOREM} `gamesim verify --out DIR` saves such a game."
)
def _short_search(trial: Trial) -> None:
    """Its guarantees and proof steps survive a short search for a counterexample."""
    forecaster = trial.forecaster
    experts = numbered("expert", len(trials.prior_of(forecaster)) or 2)
    attributes = numbered("attribute", trials.ATTRIBUTES if Needs.OBJECTS in forecaster.requirements() else 0)
    setup, games = Setup(trial.game, experts, attributes, largest_pack=forecaster.pack_limit() or 8), 0
    steps = with_own_steps([], forecaster, setup)
    for guarantee in [*listed(forecaster.guarantees(setup)), *claimed(steps, forecaster, setup)]:
        target = Target(forecaster, guarantee, setup, 0, trial.registry)
        target.claims = steps if target.finding.own_step else []
        finding = search(target, SEARCH_EFFORT)
        if found := finding.counterexample:
            raise FailedError(f"{found.scenario['description']}\n{_falsehood(replace(found.verdict, reason=None))}")
        require(finding.status != "not checked", f"{guarantee.name!r} was not checked: {finding.reason}.")
        games += finding.games
    if not games:
        raise InapplicableError("its guarantees applied to none of the games of the search")


def _falsehood(verdict: Verdict) -> str:
    caveat = f" ({verdict.reason})" if verdict.reason else ""
    return f"After round {verdict.round} this is false: {verdict.statement or verdict.name}{caveat}"
