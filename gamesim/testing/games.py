"""The checks of a loss game."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from gamesim import Array, Classes, Game, Interval, Registry, generalised_prediction
from gamesim.testing.samples import draw, forms_of, moved, title_of
from gamesim.testing.suite import (
    COPY_FIRST,
    TOLERANCE,
    FailedError,
    InapplicableError,
    Suite,
    require,
    require_same,
    require_unchanged,
)
from gamesim.theory.pairs import flattest_pairs

ROUNDS, EXPERTS = 200, 3
suite = Suite()


def _moves(game: Game, registry: Registry, extreme: float = 0.3) -> Iterator[tuple[str, Game, Array, Array]]:
    """Advice and outcomes for each form of the game. The share `extreme` of them are at the ends of their spaces."""
    for form in forms_of(game) + moved(game, 2.0, 7.0):
        rng = np.random.default_rng(0)
        advice = draw(form.prediction_space, (ROUNDS, EXPERTS), rng, extreme)
        yield f"in the game {title_of(form)}", form, advice, draw(form.outcome_space, (ROUNDS,), rng, extreme)


@suite.check("inputs-unchanged", _moves, COPY_FIRST, basic=True)
def _inputs_unchanged(game: Game, advice: Array, outcomes: Array) -> None:
    """It does not write to the arrays that it is given."""

    def use(predictions: Array, outcomes: Array, advice: Array, weights: Array) -> None:
        game.loss(predictions, outcomes)
        game.gradient(predictions, outcomes)
        game.expert_losses(advice, outcomes)
        if game.outcome_space.bounded:
            game.substitute(weights, advice[:5], 1.0)

    weights = -np.arange(1.0, EXPERTS + 1)
    require_unchanged(use, predictions=advice[:, 0], outcomes=outcomes, advice=advice, weights=weights)


@suite.check(
    "valid-losses",
    _moves,
    "Work element by element, with NumPy's broadcasting: `np.where` for `if`, and `axis=-1` for sums over classes. "
    "A loss may be infinite but never NaN, as 0 · ln 0 is.",
    basic=True,
)
def _valid_losses(game: Game, advice: Array, outcomes: Array) -> None:
    """Each prediction and outcome have one loss, alone or in an array, and it is never NaN."""
    losses = game.loss(advice, outcomes[:, None])
    require(np.shape(losses) == (ROUNDS, EXPERTS), f"{ROUNDS} × {EXPERTS} predictions gave {np.shape(losses)} losses.")
    for t, n in np.argwhere(~(losses > -np.inf)):
        raise FailedError(f"The loss of the prediction {advice[t, n]} for the outcome {outcomes[t]} is {losses[t, n]}.")
    alone = np.concatenate([game.loss(advice[t : t + 1, 0], outcomes[t : t + 1]) for t in range(ROUNDS)])
    require_same(losses[:, 0], alone, "The losses of all the rounds at once and of one at a time", TOLERANCE)
    losses = np.array(losses, dtype=np.float64)
    advice[::3, 1] = losses[::3, 1] = np.nan
    require_same(losses, game.expert_losses(advice, outcomes), "`loss` and `expert_losses`", TOLERANCE)


@suite.check(
    "substitution",
    _moves,
    "Declare a lower `mixable_rate` or a higher `mixability_constant`. If you wrote `substitute`, it must normalise "
    "the weights and leave sleepers out: remove it to get a numerical one.",
)
def _substitution(game: Game, advice: Array, outcomes: Array) -> None:
    """Its substitution gives valid predictions, with λ(γ, ω) ≤ C g(ω) wherever it declares a C."""
    space, rng = game.outcome_space, np.random.default_rng(1)
    if not space.bounded:
        raise InapplicableError("its outcomes are not bounded")
    # A rate that is only a little too high shows where experts nearly agree.
    if not isinstance(game.prediction_space, Classes):
        advice[::2] = 0.9 * advice[::2, :1] + 0.1 * advice[::2]
        advice = advice.clip(game.prediction_space.low, game.prediction_space.high)
    advice[::5, 1] = np.nan
    log_weights = rng.normal(size=(ROUNDS, EXPERTS)) * rng.choice([0.1, 1, 30], size=(ROUNDS, 1)) - 1000
    if not isinstance(game.prediction_space, Classes):
        # Random advice would miss a short stretch of predictions that cannot be mixed.
        pairs = flattest_pairs(game)
        rows = slice(ROUNDS - len(pairs), ROUNDS)
        advice[rows, :2], advice[rows, 2:], log_weights[rows] = pairs, np.nan, 0.0
    outcomes = space.from_probability(np.linspace(0, 1, 61)) if isinstance(space, Interval) else game.extreme_outcomes()
    rate = game.mixable_rate() or 1 / (game.spread() or 1.0) or 1.0
    for eta in (rate, rate / 4, 3 * rate):
        predictions = game.substitute(log_weights, advice, eta)
        require(np.shape(predictions) == advice[:, 0].shape, f"`substitute` gave the shape {np.shape(predictions)}.")
        for t in np.flatnonzero(~game.prediction_space.contains(predictions)):
            raise FailedError(f"`substitute` made {predictions[t]} of the advice {advice[t].tolist()}.")
        if (constant := game.mixability_constant(eta)) is None:
            continue
        losses = game.loss(predictions[:, None], outcomes[None])
        allowed = constant * generalised_prediction(game, log_weights, advice, outcomes, eta)
        for t, at in np.argwhere(~(losses <= allowed + TOLERANCE * (np.abs(allowed) + 1 / eta))):
            raise FailedError(
                f"At η = {eta:g} and C = {constant:g}, it made {predictions[t]} of the advice {advice[t].tolist()}. "
                f"For the outcome {outcomes[at]:g} that loses {losses[t, at]:.12g}, and C g is {allowed[t, at]:.12g}."
            )


@suite.check("convex", _moves, "Remove `convex = True`: guarantees that rest on it would be false.")
def _convex(game: Game, advice: Array, outcomes: Array) -> None:
    """A loss that is declared convex is convex."""
    if not game.convex:
        raise InapplicableError("it does not say that it is convex")
    require(not isinstance(game.prediction_space, Classes), "Its predictions are labels, which cannot be averaged.")
    first, second = advice[:, 0], advice[:, 1]
    chord = (game.loss(first, outcomes) + game.loss(second, outcomes)) / 2
    middle = game.loss((first + second) / 2, outcomes)
    for t in np.flatnonzero(middle > chord + TOLERANCE * np.abs(chord)):
        raise FailedError(
            f"For the outcome {outcomes[t]:g}, the predictions {first[t]} and {second[t]} lose {chord[t]:g} on "
            f"average, and their mean loses {middle[t]:g}."
        )


@suite.check(
    "gradient",
    partial(_moves, extreme=0.0),
    "Differentiate in the prediction, or remove `gradient` to get a numerical one.",
)
def _gradient(game: Game, advice: Array, outcomes: Array) -> None:
    """Its gradient is the slope of its loss."""
    if isinstance(game.prediction_space, Classes):
        raise InapplicableError("its predictions are labels")
    here, step = advice[:, 0], 1e-6 * (advice[:, 1] - advice[:, 0])
    gradient = game.gradient(here, outcomes)
    require(np.shape(gradient) == here.shape, f"Predictions of the shape {here.shape} gave {np.shape(gradient)}.")
    promised = (gradient * step).reshape(ROUNDS, -1).sum(axis=1)
    found = (game.loss(here + step, outcomes) - game.loss(here - step, outcomes)) / 2
    require_same(1e6 * found, 1e6 * promised, "The slopes from `loss` and from `gradient`", 1e-4, "sample")


@suite.check("spread", _moves, "Return a larger `spread`, or remove it: regret bounds are multiplied by it.")
def _spread(game: Game, advice: Array, outcomes: Array) -> None:
    """No two losses in a round differ by more than its spread."""
    if math.isinf(game.spread()):
        raise InapplicableError("it declares no finite spread")
    found = {False: np.ptp(game.expert_losses(advice, outcomes), axis=1).max()}
    if not isinstance(game.prediction_space, Classes):
        tangents = game.gradient(advice[:, 0], outcomes) * (advice[:, 1] - advice[:, 2])
        found[True] = np.abs(tangents.reshape(ROUNDS, -1).sum(axis=1)).max()
    for linearised, largest in found.items():
        spread = game.spread(linearised)
        cause = f"`spread(linearised={linearised})` is {spread:g}, but two predictions differ by {largest:g}."
        require(largest <= spread * (1 + TOLERANCE), cause)
