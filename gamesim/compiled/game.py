"""Games whose formulas are compiled. Their NumPy methods run those same formulas."""

import math
from abc import abstractmethod
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from gamesim.arrays import Array, frozen
from gamesim.compiled.compiling import Routine, inline
from gamesim.compiled.elementary import exp
from gamesim.compiled.rounds import call_losses, call_slope, call_substitute
from gamesim.compiled.state import view
from gamesim.contracts.game import Game

Formulas: Any = None
"""In the loops at the end, the class of one game's formulas."""


class CompiledGame(Game):
    @abstractmethod
    def formulas(self) -> tuple[float, ...]:
        """A named tuple of parameters with these `inline` methods. Only the first is required.

        - `losses(advice, outcome, losses)`, with NaN for a sleeper
        - `slope(prediction, outcome, slopes)`
        - `substitute(eta, log_weights, advice, work, prediction)`, where `work` has room for each expert's loss
        """

    def loss(self, predictions: Array, outcomes: Array) -> Array:
        shape, predictions, outcomes = self._paired(predictions, outcomes)
        return self._losses(predictions[:, None], outcomes).reshape(shape)

    def expert_losses(self, advice: Array, outcomes: Array) -> Array:
        if type(self).loss is not CompiledGame.loss:
            return super().expert_losses(advice, outcomes)
        return self._losses(advice, outcomes)

    def gradient(self, predictions: Array, outcomes: Array) -> Array:
        if not hasattr(self.formulas(), "slope"):
            return super().gradient(predictions, outcomes)
        shape, predictions, outcomes = self._paired(predictions, outcomes)
        slopes = np.empty((len(outcomes), self.prediction_space.centre.size))
        self._run(_each_slope, frozen(predictions).reshape(slopes.shape), frozen(outcomes), slopes)
        return slopes.reshape(shape + self.prediction_space.shape)

    def substitute(self, log_weights: Array, advice: Array, eta: float) -> Array:
        if not hasattr(self.formulas(), "substitute"):
            return super().substitute(log_weights, advice, eta)
        advice = self._checked(advice)
        awake = ~np.isnan(advice if advice.ndim == 2 else advice[..., 0])
        # Large log-weights would swallow the last digits of the losses that are subtracted from them.
        log_weights = np.where(awake, np.broadcast_to(log_weights, awake.shape), -np.inf)
        log_weights -= log_weights.max(axis=1, keepdims=True)
        predictions = np.empty((len(advice), self.prediction_space.centre.size))
        self._run(_each_substitution, float(eta), log_weights, advice, np.empty(advice.shape[1]), predictions)
        return predictions.reshape(len(advice), *advice.shape[2:])

    def _losses(self, advice: Array, outcomes: Array) -> Array:
        advice = self._checked(advice)
        if np.shape(outcomes) != advice.shape[:1]:
            raise ValueError(f"there are {len(advice)} rounds of advice, but outcomes has shape {np.shape(outcomes)}")
        losses = np.empty(advice.shape[:2])
        self._run(_each_loss, advice, frozen(outcomes), losses)
        return losses

    def _checked(self, advice: Array) -> Array:
        if np.ndim(advice) < 2 or np.shape(advice)[2:] != self.prediction_space.shape:
            raise ValueError(f"advice should have the shape (rounds, experts) + {self.prediction_space.shape}")
        return frozen(advice)

    def _paired(self, predictions: Array, outcomes: Array) -> tuple[tuple[int, ...], Array, Array]:
        """The broadcast shape, and the two arrays flattened to one row for each pair."""
        point = self.prediction_space.shape
        shape = np.shape(predictions)[: np.ndim(predictions) - len(point)]
        if np.shape(predictions) != np.shape(outcomes) + point:
            shape = np.broadcast_shapes(shape, np.shape(outcomes))
            predictions, outcomes = np.broadcast_to(predictions, shape + point), np.broadcast_to(outcomes, shape)
        return shape, np.asarray(predictions).reshape(-1, *point), np.asarray(outcomes).ravel()

    def _run(self, loop: Callable[..., None], *arguments: object) -> None:
        formulas = self.formulas()
        _compiled(loop, type(formulas))(tuple(map(float, formulas)), *arguments)


class NoFormulas(NamedTuple):
    pass


def own_formulas(game: Game) -> tuple[float, ...]:
    """A game's compiled formulas, unless it has none, or has put a method of its own in the place of one."""
    methods = "loss", "gradient", "substitute"
    if isinstance(game, CompiledGame) and all(getattr(type(game), m) is getattr(CompiledGame, m) for m in methods):
        return game.formulas()
    return NoFormulas()


@inline
def mixed_loss(formulas: Any, eta: float, log_weights: Array, advice: Array, outcome: float, work: Array) -> float:
    """−(1/η) ln Σ w exp(−η λ(x, ω)) over those awake: g(ω), plus a constant unless the weights are normalised."""
    call_losses(formulas, advice, outcome, work)
    top, mass = -math.inf, 0.0
    for n in range(len(work)):
        exponent = log_weights[n] - eta * work[n]
        top = exponent if exponent > top else top
    for n in range(len(work)):
        term = exp(log_weights[n] - eta * work[n] - top)
        mass += term if term > 0 else 0.0
    return (top + float(np.log(mass))) * (-1 / eta)


@cache
def _compiled(loop: Callable[..., None], formulas: type) -> Routine:
    return Routine(loop, {}, Formulas=formulas)


def _each_loss(parameters: tuple[float, ...], advice: Array, outcomes: Array, losses: Array) -> None:
    formulas, advice, losses = Formulas(*parameters), view(advice, 0, advice.shape), view(losses, 0, losses.shape)
    for t in range(len(outcomes)):
        call_losses(formulas, advice[t], outcomes[t], losses[t])


def _each_slope(parameters: tuple[float, ...], predictions: Array, outcomes: Array, slopes: Array) -> None:
    for t in range(len(outcomes)):
        call_slope(Formulas(*parameters), predictions[t], outcomes[t], slopes[t])


def _each_substitution(
    parameters: tuple[float, ...], eta: float, log_weights: Array, advice: Array, work: Array, predictions: Array
) -> None:
    for t in range(len(predictions)):
        call_substitute(Formulas(*parameters), eta, log_weights[t], advice[t], work, predictions[t])
