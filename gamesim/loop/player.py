"""A forecaster in play: the driver in Python, which `play`, adversaries and `Live` all go through."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from gamesim.arrays import EPSILON, Array, IntArray
from gamesim.compiled.learner import CompiledLearner
from gamesim.contracts.forecaster import Forecaster, Learner
from gamesim.contracts.game import Game
from gamesim.contracts.guarantee import Guarantee
from gamesim.contracts.rounds import ARRIVAL, Order, Stretch
from gamesim.contracts.setup import Setup
from gamesim.contracts.spaces import Interval
from gamesim.errors import PluginError, blame, blaming, definition_of
from gamesim.loop import bounds
from gamesim.loop.pending import PendingRounds
from gamesim.loop.seeds import EXPERTS
from gamesim.weights import weights_of


class Player:
    """Hands a learner its moves, checks its predictions, and blames it for its faults.

    `experts` are players whose predictions are the last columns of its advice. They are handed each move before it.
    Without `replay`, a learner is only ever stepped, through its `predict` and `observe`.
    """

    def __init__(
        self, forecaster: Forecaster, setup: Setup, experts: Sequence["Player"] = (), replay: bool = True
    ) -> None:
        self.title = f"The forecaster {forecaster.label!r}"
        self.forecaster, self.setup, self.experts, self._replay = forecaster, setup, experts, replay
        self._space = space = setup.game.prediction_space
        self._shape = space.shape
        # A number between these needs no further check as a prediction.
        self._low, self._high = space.finite_ends if isinstance(space, Interval) else (math.inf, -math.inf)
        with blaming(self.title, "to start"):
            self.learner = learner = forecaster.start(setup)
        if not isinstance(learner, Learner):
            raise PluginError(f"{self.title} must return a gamesim.Learner from `start`, not {learner!r:.80}.")
        self._compiled = learner if replay and type(learner) is CompiledLearner else None
        self.pending = PendingRounds(setup, learner.note_size)
        self._has_rows = bool(setup.experts or setup.attributes or learner.note_size)
        """Without advice, objects or notes, all packs of one round are alike."""
        self._pack, self._round = self.pending.pack(slice(0)), -1
        """The latest pack and, if it is one round, that round. Most outcomes are for it."""

    def predict(self, size: int) -> None:
        """Have it predict the pack that has been written on the first free rows of `pending`."""
        pending = self.pending
        first, end = pending.used, pending.used + size
        if self.experts:
            self._ask_experts(slice(first, end))
        try:
            if self._compiled is None:
                rows = slice(first, end)
                if self._has_rows or size != 1 or self._round < 0:
                    self._pack = pending.pack(rows)
                self._round = pending.start + first if size == 1 else -1
                predictions = self.learner.predict(self._pack)
                if getattr(predictions, "shape", None) != (size, *self._shape):
                    predictions = self._shaped(predictions, size)
                pending.predictions[rows] = predictions
            elif size == 1:
                (pending.stepper or self._new_stepper())(first, 1)
            else:
                self._compiled.play(pending.columns, Order.of_pack(first, size))
        except Exception as error:
            raise blame(self.title, f"in round {pending.rounds + 1}", error) from error
        if size > 1 or not self._low <= pending.predictions.item(first) <= self._high:
            self._check(slice(first, end))
        pending.used = end

    def observe(self, row: int) -> None:
        """Hand over the outcome that is written on one row. It is not NaN."""
        pending = self.pending
        for expert in self.experts:
            expert.observe(int(self._share_outcomes(expert, row)))
        try:
            if self._compiled is None:
                rows = slice(row, row + 1)
                pack = self._pack if self._round == pending.start + row else pending.pack(rows)
                self.learner.observe(pack, pending.read_only_predictions[rows], pending.read_only_outcomes[rows])
            else:
                (pending.stepper or self._new_stepper())(row, ARRIVAL)
        except Exception as error:
            raise blame(self.title, f"on the outcome of round {pending.start + row + 1}", error) from error

    def deliver(self, rows: IntArray) -> None:
        """Hand over the outcomes that are written on any rows. One that is NaN will never be known."""
        if not len(rows):
            return
        pending = self.pending
        for expert in self.experts:
            expert.deliver(np.asarray(self._share_outcomes(expert, rows)))
        with blaming(self.title, f"on the outcome of round {pending.start + rows[0] + 1}"):
            if self._compiled is not None:
                self._compiled.play(pending.columns, Order.of_arrivals(rows))
                return
            unknown = np.isnan(pending.outcomes[rows])
            if unknown.any():
                self.learner.forget(pending.pack(rows[unknown]))
            if len(known := rows[~unknown]):
                self.learner.observe(pending.pack(known), pending.predictions[known], pending.outcomes[known])

    def play(self, stretch: Stretch, lags: IntArray | None) -> tuple[Array, IntArray]:
        """An oblivious Reality's next packs. Returns the predictions, and how many rounds were waiting at each pack."""
        pending = self.pending
        pending.needed_from = pending.rounds
        rows = pending.write_stretch(stretch)
        order, waiting = pending.order(rows.start, stretch.sizes, lags)
        with blaming(self.title, f"somewhere in rounds {pending.rounds + 1} to {pending.rounds + len(stretch)}"):
            replayed = self._play_at_once(stretch, order, lags is None)
        if replayed:
            self._check(rows)
            pending.used = rows.stop
        else:
            self._step(order)
        return pending.predictions[rows], waiting

    def guarantees(self, given: Game) -> list[Guarantee]:
        """`given` is the game as the user wrote it."""
        with blaming(self.title, "to declare its guarantees"):
            return bounds.guarantees_of(self.forecaster, self.setup, given)

    def weights(self) -> Array | None:
        with blaming(self.title, "to give its weights"):
            return weights_of(self.learner, len(self.setup.experts))

    def _new_stepper(self) -> Callable[[int, int], object]:
        assert self._compiled is not None
        self.pending.stepper = self._compiled.stepper(self.pending.columns)
        return self.pending.stepper

    def _play_at_once(self, stretch: Stretch, order: Order, on_time: bool) -> bool:
        """By the compiled driver or by `replay`. False if the learner has to be stepped."""
        if self._compiled is not None:
            self._compiled.play(self.pending.columns, order)
            return True
        can_replay = self._replay and on_time and not np.isnan(stretch.outcomes).any()
        predictions = self.learner.replay(stretch) if can_replay else None
        if predictions is not None:
            self.pending.predictions[:] = self._shaped(predictions, len(stretch))
        return predictions is not None

    def _step(self, order: Order) -> None:
        arrivals, unknown, arrived = order.arrivals.tolist(), np.isnan(self.pending.outcomes).tolist(), 0
        for size, end in zip(order.sizes.tolist(), order.arrival_ends.tolist(), strict=True):
            self.predict(size)
            if end == arrived + 1 and not unknown[arrivals[arrived]]:
                self.observe(arrivals[arrived])
            else:
                self.deliver(order.arrivals[arrived:end])
            arrived = end

    def _ask_experts(self, rows: slice) -> None:
        pending, own = self.pending, len(self.setup.experts) - len(self.experts)
        for column, expert in enumerate(self.experts, own):
            expert.pending.needed_from = min(pending.needed_from, pending.oldest_waiting())
            its_rows = expert.pending.write(pending.advice[rows, :own], pending.objects[rows])
            expert.predict(rows.stop - rows.start)
            pending.advice[rows, column] = expert.pending.predictions[its_rows]

    def _share_outcomes(self, expert: "Player", rows: int | IntArray) -> int | IntArray:
        its_rows = rows + (self.pending.start - expert.pending.start)
        expert.pending.outcomes[its_rows] = self.pending.outcomes[rows]
        return its_rows

    def _check(self, rows: slice) -> None:
        space, predictions = self._space, self.pending.predictions[rows]
        if self._low <= predictions.min() <= predictions.max() <= self._high or space.contains(predictions).all():
            return
        # A prediction at the very end of the interval can round to just outside it.
        size = max(abs(end) for end in (0.0, space.low, space.high) if np.isfinite(end))
        clipped = np.clip(np.nan_to_num(predictions), space.low, space.high)
        predictions[:] = np.where(np.abs(predictions - clipped) <= 8 * EPSILON * size, clipped, predictions)
        if not (inside := space.contains(predictions)).all():
            row = rows.start + int(np.argmax(~inside))
            found = f"predicted {self.pending.predictions[row].tolist()} in round {self.pending.start + row + 1}"
            message = f"{self.title} {found}, which is outside {space}.{self._definition()}"
            if np.isnan(self.pending.advice[row]).any():
                message += "\nAdvice is missing (NaN) in that round. Handle that, or declare `Needs.ALL_AWAKE`."
            raise PluginError(message)

    def _shaped(self, predictions: Array, rounds: int) -> Array:
        predictions, shape = np.asarray(predictions, dtype=np.float64), (rounds, *self._shape)
        if predictions.shape != shape:
            wanted = f"one prediction for each of {rounds} rounds, in the shape {shape}"
            raise ValueError(f"it must return {wanted}, not {predictions.shape}.{self._definition()}")
        return predictions

    def _definition(self) -> str:
        author = self.learner.initial if type(self.learner) is CompiledLearner else self.learner
        return definition_of(author.predict)


def expert_players(forecasters: Sequence[Forecaster], setup: Setup, seed: int) -> list[Player]:
    """Forecasters that serve as experts. `setup` has the Reality's own experts alone."""
    return [Player(each, replace(setup, seed=(seed, EXPERTS, number))) for number, each in enumerate(forecasters)]


def with_experts(setup: Setup, forecasters: Sequence[Forecaster]) -> Setup:
    """The setup of a forecaster who also hears these. Shared names are numbered, so that no score hides another."""
    if not forecasters and len(set(setup.experts)) == len(setup.experts):
        return setup
    names = [*setup.experts, *(each.label for each in forecasters)]
    counts, seen = Counter(names), Counter[str]()
    for position, name in enumerate(names):
        seen[name] += 1
        names[position] = f"{name} #{seen[name]}" if counts[name] > 1 else name
    return replace(setup, experts=tuple(names))
