"""The regret that the best forecaster can guarantee in a short game, by backward induction.

All that matters of the past is how far each expert is behind the leader, in any order of the experts.
"""

import numpy as np

from gamesim.arrays import Array
from gamesim.contracts.spaces import Classes
from gamesim.errors import InputError
from gamesim.theory.pairs import loss_curve
from gamesim.theory.product import tuples
from gamesim.theory.short_game import ShortGame, require_small

MOST_LOSSES = 20_000_000
HALVINGS = 54


def game_value(short: ShortGame) -> float:
    if not isinstance(short.game.prediction_space, Classes):
        _require_opposed_losses(short)
        if short.pack > 1 and not short.game.convex:
            raise InputError("with a continuum of predictions, packs need a game that sets `convex`.", ("pack",))
        if short.pack > 1:
            # BOLD over the best forecaster attains this, and Reality forces it by playing each round K times.
            single = short.model_copy(update={"rounds": short.rounds // short.pack, "pack": 1})
            return short.pack * game_value(single)
    gaps, levels, work = np.zeros((1, short.experts)), [], 0
    for left in range(short.rounds // short.pack, 0, -1):
        # Positions never grow fewer, so a game that is too large is known early.
        size = len(gaps) * short.moves * max(short.experts, 2**short.pack)
        require_small(work + left * size, MOST_LOSSES, "losses to find its value")
        work += size
        reached, rise = short.after(gaps)
        reached = np.sort(reached.reshape(-1, short.experts))
        _, firsts, positions = np.unique(short.rounded(reached), axis=0, return_index=True, return_inverse=True)
        levels.append((positions.reshape(rise.shape), rise))
        gaps = reached[firsts]
    values = np.zeros(len(gaps))
    for positions, rise in reversed(levels):
        values = _best_replies(short, values[positions] - rise).max(axis=1)
    return float(values[0])


def _best_replies(short: ShortGame, later: Array) -> Array:
    """The least over predictions of the largest over outcomes of the loss plus `later`, whose last axis is outcomes."""
    space = short.game.prediction_space

    def totals(losses: Array) -> Array:
        return np.fmax(losses + later, -np.inf)  # an infinite loss is no regret where every expert's is infinite

    if isinstance(space, Classes):
        options = short.losses(tuples([np.arange(float(space.count))] * short.pack))
        return np.asarray(np.min([totals(losses).max(axis=-1) for losses in options], axis=0))

    def at(shares: Array) -> Array:
        return totals(short.losses(space.from_probability(shares.reshape(-1, 1))).reshape(later.shape))

    # One outcome's total rises with the prediction and the other's falls, so the best is where they cross.
    low, high = np.zeros(later.shape[:-1]), np.ones(later.shape[:-1])
    for _ in range(HALVINGS):
        found = at(middle := (low + high) / 2)
        above = found[..., 0] > found[..., 1]
        low, high = np.where(above, low, middle), np.where(above, middle, high)
    return np.asarray(np.minimum(at(low).max(axis=-1), at(high).max(axis=-1)))


def _require_opposed_losses(short: ShortGame) -> None:
    _, losses = loss_curve(short.game)
    rounding = 1e-13 * np.abs(losses[np.isfinite(losses)]).max(initial=0.0)
    if np.isnan(losses).any() or (np.diff(losses, axis=0) * (1, -1) < -rounding).any():
        cause = "the loss must rise with the prediction at the lowest outcome and fall at the highest"
        raise InputError(f"{cause}, and that of {short.game.type} does not, so its value cannot be proved.", ("game",))
