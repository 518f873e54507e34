"""The best fixed convex or linear combination of the experts, for any convex loss.

This is Newton's method on the loss averaged over a small window of predictions, which rounds off kinks such as the
pinball's. The window shrinks until a duality gap shows that it no longer matters: at once, for a quadratic loss.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from gamesim.arrays import EPSILON, Array, IntArray
from gamesim.contracts.game import Game
from gamesim.oracles.hindsight import Hindsight

CACHED_ROUNDS = 20_000
SHRINK = 10
TOLERANCE = 1e-9
"""The share of the loss that may be left to gain."""


def extends_to_the_line(game: Game) -> bool:
    """Whether the loss is finite beyond the ends of the predictions, as a square is and a logarithm is not."""
    space = game.prediction_space
    if not space.bounded:
        return True
    beyond = np.array([[2 * space.low - space.high], [2 * space.high - space.low]])
    with np.errstate(all="ignore"):
        return bool(np.isfinite(game.loss(beyond, game.outcome_space.centre[None, None])).all())


def best_combination(past: Hindsight, convex: bool) -> tuple[Array, Array]:
    """The weights, and their predictions."""
    weights, predictions = np.full(past.experts, 1 / past.experts), past.consensus
    with np.errstate(all="ignore"):
        loss = _Smoothed.at(past, predictions)
        previous = None
        for _ in range(12):
            weights, predictions = _minimise(past, loss, weights, predictions, convex)
            if loss.gap(predictions) <= TOLERANCE * loss.total(predictions):
                break
            loss = replace(loss, window=min(loss.window, _typical_error(past, predictions)) / SHRINK)
            # Once the kinks that matter are known, the optimum moves in a straight line as the window shrinks.
            guess = weights if previous is None else weights + (weights - previous) / SHRINK
            guess = np.maximum(guess, 0) / np.maximum(guess, 0).sum() if convex else guess
            previous, guessed = weights, past.combine(guess)
            if loss.total(guessed) < loss.total(predictions):
                weights, predictions = guess, guessed
    return weights, past.combine(weights)


def _typical_error(past: Hindsight, predictions: Array) -> float:
    return float(np.abs(predictions - past.outcomes).mean()) if predictions.ndim == 1 and len(past) else 0.0


@dataclass(frozen=True)
class _Smoothed:
    """The loss of each round, averaged over the predictions within `window`. That of a probability is left as it is."""

    game: Game
    outcomes: Array
    infinite: NDArray[np.bool_]
    """The rounds that every combination loses infinitely, and which so have no say."""
    window: float
    confined: bool
    """Whether the window must stay inside the prediction space."""
    damping: float = 0.1
    """Where the loss is straight, this much curvature keeps Newton's step within reach of the line search."""

    @staticmethod
    def at(past: Hindsight, predictions: Array) -> "_Smoothed":
        game = past.game
        confined = predictions.ndim == 1 and not extends_to_the_line(game)
        infinite = np.isinf(game.loss(predictions, past.outcomes))
        return _Smoothed(game, past.outcomes, infinite, _typical_error(past, predictions), confined)

    def total(self, predictions: Array) -> float:
        return float(self.game.loss(predictions, self.outcomes).sum(where=~self.infinite))

    def slopes(self, predictions: Array) -> Array:
        """The derivative in each prediction."""
        slopes = np.empty_like(predictions)
        for first in range(0, len(slopes), CACHED_ROUNDS):
            rows = slice(first, first + CACHED_ROUNDS)
            slopes[rows] = self._slopes(predictions[rows], self.outcomes[rows])
        return slopes

    def curvatures(self, predictions: Array, slopes: Array, rows: slice) -> Array:
        """The second derivative in each prediction, leaving out those across classes."""
        outcomes = self.outcomes[rows]
        if predictions.ndim == 1:
            step = self._window(predictions) / 4
            bends = (self._slopes(predictions + step, outcomes) - self._slopes(predictions - step, outcomes)) / step / 2
            least = self.window / ((predictions - outcomes) ** 2 + self.window**2)
        else:
            steps = np.where(predictions > 0.5, -1e-4, 1e-4 * predictions + 1e-8)
            moved = [self._slopes(predictions + steps * one, outcomes) @ one for one in np.eye(predictions.shape[1])]
            bends, least = (np.column_stack(moved) - slopes) / steps, np.array(1e-5)
        return np.nan_to_num(np.fmax(bends, self.damping * least * np.abs(slopes)), posinf=0)

    def gap(self, predictions: Array) -> float:
        """At the smoothed optimum, a bound on how much more of the true loss could be saved."""
        if predictions.ndim > 1:
            return 0.0
        sharp = replace(self, window=self.window / 1000)
        return float(np.abs(sharp.slopes(predictions) - self.slopes(predictions)).sum() * self.window)

    def slope_along(self, predictions: Array, move: Array) -> float:
        """The derivative of the total in the direction `move`, or infinity where the total is infinite."""
        if (predictions.ndim > 1 or self.confined) and not self.total(predictions) < np.inf:
            return np.inf
        return float(np.vdot(self.slopes(predictions), move))

    def _slopes(self, predictions: Array, outcomes: Array) -> Array:
        if predictions.ndim > 1:
            slopes = self.game.gradient(predictions, outcomes)
        else:
            above, below = predictions + (window := self._window(predictions)), predictions - window
            slopes = (self.game.loss(above, outcomes) - self.game.loss(below, outcomes)) / (above - below)
        return np.where(np.isfinite(slopes), slopes, 0.0)

    def _window(self, predictions: Array) -> Array | float:
        if not self.confined:
            return self.window
        space = self.game.prediction_space
        room: Array = np.minimum(predictions - space.low, space.high - predictions)
        return np.minimum(self.window, np.maximum(room, 1e-12) / 1000)


def _minimise(
    past: Hindsight, loss: _Smoothed, weights: Array, predictions: Array, convex: bool
) -> tuple[Array, Array]:
    for _ in range(100):
        slopes = loss.slopes(predictions)
        active = np.arange(past.experts)
        if convex and not weights.all():  # an expert without weight matters only if some would help
            pulls = sum(
                np.tensordot(slopes[rows], advice.swapaxes(1, -1), slopes.ndim) for rows, advice in past.blocks()
            )
            active = np.flatnonzero((weights > 0) | (pulls < np.vdot(slopes, predictions)))
        gradient, hessian = _quadratic_model(past, loss, predictions, slopes, active)
        change = np.zeros(past.experts)
        change[active] = (_convex_step if convex else _linear_step)(weights[active], gradient, hessian)
        move = past.combine(change)
        if not (descent := float(np.vdot(slopes, move))) < 0:
            break
        share, slope = _line_search(loss, predictions, move, descent)
        weights, predictions = weights + share * change, predictions + share * move
        if not share or -descent < EPSILON * (total := loss.total(predictions)):
            break
        if slope < descent / 2:  # the step fell short
            loss = replace(loss, damping=loss.damping / 10)
        elif -30 * descent <= max(TOLERANCE * total, loss.gap(predictions)):
            break
    return weights, predictions


def _quadratic_model(
    past: Hindsight, loss: _Smoothed, predictions: Array, slopes: Array, active: IntArray
) -> tuple[Array, Array]:
    """Derivatives for moving towards each active expert, and last for scaling the prediction.

    Experts' advice is often nearly collinear. Their differences from the prediction are far less so.
    """
    size = len(active) + 1
    gradient, hessian = np.zeros(size), np.zeros((size, size))
    for rows, advice in past.blocks(least=1000):
        here = predictions[rows]
        directions = np.concatenate([advice.swapaxes(0, 1)[active], here[None]])
        directions[:-1] -= here
        directions = directions.reshape(size, -1)
        gradient += directions @ slopes[rows].ravel()
        directions *= np.sqrt(loss.curvatures(here, slopes[rows], rows)).ravel()
        hessian += directions @ directions.T
    return gradient, hessian


def _ridge(hessian: Array) -> Array:
    """Just enough on the diagonal to make equal experts, and more experts than rounds, harmless."""
    diagonal = hessian.diagonal()
    return max(1e-12, EPSILON * hessian.size) * np.where(diagonal > 0, diagonal, diagonal.max() or 1.0)


def _linear_step(weights: Array, gradient: Array, hessian: Array) -> Array:
    step = np.linalg.solve(hessian + np.diag(_ridge(hessian)), -gradient)
    change: Array = step[:-1] + (step[-1] - step[:-1].sum()) * weights
    return change


def _convex_step(weights: Array, gradient: Array, hessian: Array) -> Array:
    """On the simplex the model is a squared norm ‖Mw‖², whose least point comes from non-negative least squares."""
    from scipy.linalg import solve_triangular
    from scipy.optimize import nnls

    gradient, hessian = gradient[:-1], hessian[:-1, :-1]
    ridge = _ridge(hessian)
    lower = np.linalg.cholesky(hessian + np.diag(ridge))
    matrix = lower.T + solve_triangular(lower, gradient - ridge * weights, lower=True)[:, None]
    norms = np.linalg.norm(matrix, axis=0) + 1e-300
    target = np.append(np.zeros(len(weights)), 1.0)
    found = nnls(np.vstack([matrix, np.full(len(weights), norms.min())]) / norms, target, maxiter=30 * len(weights))[0]
    change: Array = found / norms / (found / norms).sum() - weights
    return change


def _line_search(loss: _Smoothed, predictions: Array, move: Array, descent: float) -> tuple[float, float]:
    """A share of the move, at most all of it, at which the slope has mostly gone, and the slope there."""
    low, high, share = 0.0, 1.0, 1.0
    for _ in range(50):
        slope = loss.slope_along(predictions + share * move, move)
        if slope > -descent / 10:
            high = share
        elif share == 1 or slope >= descent / 2:
            return share, slope
        else:
            low = share
        share = (low + high) / 2
    return low, 0.0
