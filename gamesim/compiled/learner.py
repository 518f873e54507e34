"""A learner made of declared state with compiled `predict` and `update`."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

import numpy as np

from gamesim.arrays import MOST_BYTES, Array, IntArray, aligned_zeros, frozen
from gamesim.compiled import driver
from gamesim.compiled.game import own_formulas
from gamesim.compiled.numpy_games import IN_PLAY, NumpyFormulas
from gamesim.compiled.rounds import FORMULAS, WORK_ROWS
from gamesim.compiled.state import LINE, fields_of, flatten
from gamesim.contracts.forecaster import Learner
from gamesim.contracts.rounds import Order, Pack
from gamesim.contracts.setup import Setup
from gamesim.contracts.spaces import Interval
from gamesim.errors import InputError

Columns = tuple[Array, Array, Array, Array, Array]
"""Read-only advice, objects and outcomes, and then predictions and notes: contiguous, with a row for each round."""
NO_MOVES: IntArray = np.empty((0, 2), dtype=np.int64)
QUICK_CALL = 0.02
"""Python sees Ctrl-C only between calls, so a call gets more moves only after one that took fewer seconds than this."""


class Router(Protocol):
    """Shares the rounds out among copies of a learner. `Live` saves its attributes as it saves a learner's."""

    def route(self, moves: IntArray, notes: Array) -> int:
        """Write each predicted round's copy as its first note, and return how many copies there must be.

        Each move is a row of `notes`, and then `ARRIVAL` or the size of the pack in which that round is predicted.
        """


class CompiledLearner(Learner):
    """Plays a `state`: a named tuple of arrays and fixed numbers, with `inline` methods `predict` and `update`.

    `note_size` is the length of `Round.notes`. If it `uses_advice`, a round with nobody awake never reaches it.
    `only_substitutes` promises that it predicts by `substitute`, and reads a prediction only through `own_loss`.
    """

    def __init__(
        self, state: Any, setup: Setup, note_size: int = 0, *, uses_advice: bool = True, only_substitutes: bool = False
    ) -> None:
        _check_declaration(state)
        self.initial, self.note_size, self.experts = state, note_size, setup.experts
        self.router: Router | None = None
        self._order: Order | None = None
        self.copies = 0
        self._setup, self._uses_advice, self._memory = setup, uses_advice, np.empty(0)
        self._numpy = NumpyFormulas(setup.game, postpones=only_substitutes)
        self._state_size = sum(getattr(field, "size", 1) for field in fields_of(state))
        # Until it has been timed, a move is taken to cost the square of the state's size.
        self._most_moves = self._most_arrivals = max(2, 2**22 // (self._state_size + len(self.experts)) ** 2)

    def route_by(self, router: Router, expected_copies: int) -> None:
        """Before the first round: become as many copies as this router asks for. It gets the first note."""
        self._check_memory(expected_copies)
        self.router, self.note_size = router, self.note_size + 1

    def make_copies(self, copies: int) -> None:
        """Make sure that there are this many copies of the state. The memory is laid out on the first call."""
        if not self.copies:
            self._lay_out()
        self._check_memory(copies)
        self.copies = copies = max(self.copies, copies, 1)
        held = (len(self._memory) - self._places[0]) // len(self._fresh)
        if copies > held:
            more = max(copies - held, held // 4)
            self._memory, old = aligned_zeros(len(self._memory) + more * len(self._fresh)), self._memory
            self._memory[: len(old)], self._memory[len(old) :].reshape(more, -1)[:] = old, self._fresh

    def state(self, copy: int = 0) -> Any:
        """The state now. Its arrays are views."""
        self.make_copies(1)
        places = self._places
        return self._read_state(self._memory, places[places[2] :], places[0] + copy * places[1])

    @property
    def fallback(self) -> Array:
        """A view of the prediction for when nobody is awake."""
        self.make_copies(1)
        return self._memory[: self._setup.game.prediction_space.centre.size]

    def predict(self, pack: Pack) -> Array:
        predictions = np.empty((len(pack), *self._setup.game.prediction_space.shape))
        columns = self._columns(pack, predictions, np.empty(len(pack)))
        self.play(columns, Order.of_pack(0, len(pack)))
        if self.note_size:
            pack.notes[:] = columns[-1]
        return predictions

    def observe(self, pack: Pack, predictions: Array, outcomes: Array) -> None:
        columns = self._columns(pack, np.array(predictions, dtype=np.float64, order="C"), outcomes)
        self.play(columns, Order.of_arrivals(np.arange(len(pack))))

    def forget(self, pack: Pack) -> None:
        shape = self._setup.game.prediction_space.shape
        self.observe(pack, np.full((len(pack), *shape), np.nan), np.full(len(pack), np.nan))

    def weights(self) -> Array | None:
        return state_weights(self.state())

    def stepper(self, columns: Columns) -> Callable[[int, int], object]:
        """`play` for one move at a time, which is all that a game against an adversary or a `Live` usually has."""
        self.make_copies(1)
        complete = all(hasattr(own_formulas(self._setup.game), name) for name in FORMULAS)
        self._driver.compile(self._memory, self._places, *columns, NO_MOVES, 1, 0, 0)
        play, router = self._driver.unchecked, self.router
        if complete and not router:
            return partial(play, self._memory, self._places, *columns, NO_MOVES, 1)
        move, notes = np.zeros((1, 2), dtype=np.int64), columns[-1]
        cells = move.reshape(2).data

        def step(row: int, pack_size: int) -> None:
            cells[0], cells[1] = row, pack_size
            if router and (copies := router.route(move, notes)) > self.copies:
                self.make_copies(copies)
            if complete:
                play(self._memory, self._places, *columns, move, 1, 0, 0)
            else:
                self._run(columns, move)

        return step

    def play(self, columns: Columns, order: Order) -> None:
        """Make these moves, and fill in the predictions and notes. The caller vouches for the shapes and the rows."""
        if order is not self._order:
            self._order, self._moves = order, np.empty((order.sizes.sum() + len(order.arrivals), 2), dtype=np.int64)
            sizes, arrivals, arrival_ends = (frozen(part, np.int64) for part in order[1:])
            driver.list_moves(order.first, sizes, arrivals, arrival_ends, self._moves)
        moves = self._moves
        self.make_copies(self.router.route(moves, columns[-1]) if self.router else 1)
        while len(moves):
            began = time.perf_counter()
            made = self._run(columns, moves[: self._most_moves])
            if made < len(moves) and time.perf_counter() - began < QUICK_CALL:
                # An update can cost a thousand times what a prediction does, so it has a limit of its own.
                self._most_arrivals *= 8 if made < self._most_moves else 1
                self._most_moves = max(self._most_moves, 8 * made)
            moves = moves[made:]

    def _run(self, columns: Columns, moves: IntArray) -> int:
        IN_PLAY.formulas = self._numpy
        try:
            made: int = self._driver.unchecked(self._memory, self._places, *columns, moves, self._most_arrivals, 0, 0)
        except BaseException:
            self._numpy.postponed.clear()  # they are to be written to arrays that may not last
            raise
        if self._numpy.postponed:
            self._numpy.catch_up()
        return made

    def _lay_out(self) -> None:
        game, experts = self._setup.game, len(self._setup.experts)
        space = game.prediction_space
        # A vector loop is taken only if what it writes lies well apart from what it reads, so the rows are wide.
        widest = max(experts, self.note_size, space.centre.size, 4 * LINE)
        work = np.zeros((len(WORK_ROWS) + 1, widest + -widest % LINE))
        room = np.zeros((*space.shape, experts)), work
        facts = (
            not space.bounded,
            *Interval(space.low, space.high).finite_ends,
            own_formulas(game),
            self._uses_advice,
            bool(self.router),
        )
        self._memory, shared_places, read_shared = flatten(driver.Shared(space.centre.ravel(), *facts, *room))
        self._fresh, state_places, self._read_state = flatten(self.initial)
        sizes = [len(self._memory), len(self._fresh), 3 + len(shared_places)]
        self._places = np.concatenate([sizes, shared_places, state_places])
        self._driver = driver.driver_for(read_shared, self._read_state)

    def _check_memory(self, copies: int) -> None:
        if (size := 8 * self._state_size * copies) > MOST_BYTES:
            cause = f"{copies:,} copies of this learner would take {size / 1e9:,.0f} GB of memory"
            raise InputError(f"{cause}, and the limit is {MOST_BYTES / 1e9:g} GB. Use smaller packs or fewer experts.")

    def _columns(self, pack: Pack, predictions: Array, outcomes: Array) -> Columns:
        """Compiled code checks no index, and a plugin that wraps this learner may pass anything."""
        setup, rounds = self._setup, len(pack)
        shape = setup.game.prediction_space.shape
        notes = np.array(pack.notes, dtype=np.float64, order="C") if self.note_size else np.empty((rounds, 0))
        if notes.shape != (rounds, self.note_size):
            raise ValueError(f"the learner that it calls keeps notes. Set `note_size` to that one's, {self.note_size}.")
        found = pack.advice.shape, pack.objects.shape, np.shape(outcomes), predictions.shape
        wanted = (rounds, len(setup.experts), *shape), (rounds, len(setup.attributes)), (rounds,), (rounds, *shape)
        if found != wanted:
            raise ValueError(f"advice, objects, outcomes and predictions have the shapes {found}, not {wanted}.")
        return frozen(pack.advice), frozen(pack.objects), frozen(outcomes), predictions, notes


def state_weights(state: Any) -> Array | None:
    """The experts' weights, where a state has a field or a plain method `weights`."""
    found = getattr(state, "weights", None)
    with np.errstate(all="ignore"):
        return None if found is None else np.array(found() if callable(found) else found)


def _check_declaration(state: Any) -> None:
    if not hasattr(state, "_fields"):
        raise TypeError(f"the state of a CompiledLearner must be a NamedTuple, not {type(state).__name__}.")
    for name in "predict", "update":
        if not hasattr(getattr(state, name, None), "compiled_as"):
            raise TypeError(f"{type(state).__name__} must have the method `{name}`, under `@gamesim.compiled.inline`.")
    if not any(getattr(field, "size", 1) for field in fields_of(state)):
        raise TypeError(f"{type(state).__name__} must have a field.")
    for field in fields_of(state):
        if not isinstance(field, int | float | np.ndarray | np.number | np.bool_):
            raise TypeError(f"{type(state).__name__} may hold only numbers and arrays, not {field!r:.80}.")
