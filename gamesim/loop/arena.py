"""Everything about a game except the forecaster."""

import copy
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from gamesim.arrays import Array, IntArray
from gamesim.contracts.forecaster import Forecaster, Setup
from gamesim.contracts.game import Game
from gamesim.contracts.rounds import Rounds, Stretch
from gamesim.contracts.scheduler import Scheduler
from gamesim.contracts.source import Adversary, Data, Source, Stream
from gamesim.errors import InputError, PluginError, blaming, under
from gamesim.guarantees.regret import Claim
from gamesim.loop import bounds, needs
from gamesim.loop.adaptive import Duel
from gamesim.loop.delay import Delay, whole_lags
from gamesim.loop.intake import Intake
from gamesim.loop.ledger import Ledger
from gamesim.loop.oblivious import Feed, joined
from gamesim.loop.player import Player
from gamesim.loop.recorder import Clerk, Tracer
from gamesim.loop.schedule import Schedule
from gamesim.loop.seeds import FORECASTER, PACKS, PANEL, REALITY, SHUFFLE, checked_seed
from gamesim.loop.segments import read_segments
from gamesim.loop.stage import Moves, Stage, usual_chunk
from gamesim.loop.warm_up import fitted_on_arrived
from gamesim.registry import Registry
from gamesim.results import Result, Trace, Transcript


class Arena:
    """A Reality, a game, and the order of moves. Each forecaster that `play`s here gets a game of its own.

    `experts` are forecasters whose predictions join the Reality's advice. `shuffle` reorders the rounds within each
    pack. `segments` are scored apart, each from its first round to its last, counted from 1.
    `forecasters` are those that will be compared here: if one of them needs bounds, all play with the same.
    """

    def __init__(
        self,
        reality: Source | Stream,
        game: Game,
        *,
        packs: Scheduler | ArrayLike | None = None,
        delay: Delay | ArrayLike | None = None,
        experts: Sequence[Forecaster] = (),
        forecasters: Sequence[Forecaster] = (),
        seed: int = 0,
        shuffle: bool = False,
        segments: Mapping[str, tuple[int, int]] | None = None,
        registry: Registry | None = None,
    ) -> None:
        self._source, self._given_game, self._packs, self._delay = reality, game, packs, delay
        self._title = f"The source {reality.type!r}" if isinstance(reality, Source) else "The Reality"
        self.panel, self.seed, self.shuffle = tuple(experts), checked_seed(seed), shuffle
        self.segments, self.registry = segments or {}, registry
        self._bounded_for = bounds.needed_by([*forecasters, *experts])
        self._bounded: dict[str, Arena] = {}
        self._open()

    def reseeded(self, seed: int) -> "Arena":
        """This arena with another seed. Whatever the seed does not change is shared."""
        other = copy.copy(self)
        other.seed = seed
        if isinstance(self._source, Source) and self._source.random:
            other._open()
        elif isinstance(self._packs, Scheduler) and self._packs.random:
            other._cut_packs()
        else:
            other._seat(self._own_setup)
        return other

    def check(self, forecaster: Forecaster) -> None:
        """Raise `InputError` if this forecaster cannot play here, as far as that shows before the game."""
        arena = self._suited_to(forecaster)
        arena._admit(forecaster, arena.setup)

    def play(
        self,
        forecaster: Forecaster,
        *,
        keep: bool = True,
        trace: bool = False,
        claims: Sequence[Claim] = (),
        progress: Callable[[int], object] | None = None,
        chunk: int | None = None,
        replay: bool = True,
    ) -> Result:
        """Play one game, and check its guarantees and the `claims`.

        Without `keep`, memory does not grow with the rounds. `progress` hears how many more rounds have been played.
        `chunk` (rounds at a time) and `replay` (False forces stepping) change the speed and never the result.
        """
        if (arena := self._suited_to(forecaster)) is not self:
            return arena.play(
                forecaster, keep=keep, trace=trace, claims=claims, progress=progress, chunk=chunk, replay=replay
            )
        player = self._admit(forecaster, self.setup, replay)
        guarantees = [*player.guarantees, *(claim.guarantee(self.setup) for claim in claims)]
        ledger, rounds = Ledger(self.setup, guarantees, self.segments, player.title), self.reality.rounds
        tracer = Tracer(ledger, player, rounds) if trace else None
        chunk = chunk or min(self._chunk, player.learner.chunk or rounds, tracer.spacing if tracer else rounds)
        predictions = np.empty((rounds, *player.shape)) if keep else None
        # An adaptive Reality's moves are kept with the predictions. An oblivious one can simply be read again.
        record: list[Stretch] = []
        start = clipped = 0
        clerk = Clerk(in_step=trace or self._feed is None or not 256 <= chunk <= rounds / 2)
        for moves in clerk.scoring(self._moves(forecaster, player, chunk, clerk), ledger):
            count = len(moves.stretch)
            if predictions is not None:
                predictions[start : start + count] = moves.predictions
            if keep and not self._feed:
                record.append(moves.stretch)
            if tracer:
                tracer.sample()
            if progress:
                progress(count)
            start, clipped = start + count, clipped + moves.clipped
        again = partial(self.play, forecaster, claims=claims)
        weights = player.weights()
        return Result(
            forecaster=forecaster.label,
            game=self.game,
            **ledger.scores(),
            settings={"seed": self.seed},
            clipped=clipped,
            remarks=self.reality.remarks,
            classes=self.reality.classes,
            weights=None if weights is None else dict(zip(self.setup.experts, weights.tolist(), strict=True)),
            kept_predictions=predictions,
            load_transcript=partial(self._transcript, predictions, record, again),
            load_trace=partial(_trace_of, tracer.trace() if tracer else None, again),
        )

    def _suited_to(self, forecaster: Forecaster) -> "Arena":
        """This arena or, for a forecaster that needs the default bounds where it has dropped them, one with them."""
        if not self._dropped_bounds or (label := bounds.needed_by([forecaster])) is None:
            return self
        if label not in self._bounded:
            assert isinstance(self.reality, Stream)
            other = copy.copy(self)
            other._source, other._bounded_for = self.reality, label
            other._open()
            self._bounded[label] = other
        other = self._bounded[label]
        return other if other.seed == self.seed else other.reseeded(self.seed)

    def _open(self) -> None:
        self.reality = reality = self._fresh_reality()
        if reality.rounds < 1:
            raise InputError("there are no rounds to play.", ("reality",))
        if self.shuffle and isinstance(reality, Adversary):
            raise InputError("an adaptive Reality chooses its own order, so it cannot be shuffled.", ("shuffle",))
        with under("segments"):
            self.segments = read_segments(self.segments, reality.rounds)
        classes = reality.class_count
        self.game = self._given_game.with_classes(classes) if classes else self._given_game
        self._dropped_bounds = not (self._bounded_for or bounds.keeps_defaults(self._source, reality))
        self.game = bounds.opened(self.game) if self._dropped_bounds else self.game
        with under("delay"):
            self._lags = None if self._delay is None else _lags(self._delay, reality)
        self._own_setup = Setup(self.game, reality.experts, reality.attributes, reality.nominal, cache=reality.cache)
        self._intake = Intake(self._own_setup, reality.place, self._bounded_for)
        advice_size = (len(reality.experts) + len(self.panel)) * self._intake.width
        self._chunk = usual_chunk(advice_size + len(reality.attributes))
        self._known = [reality.table] if isinstance(reality, Data) else []
        for table in self._known:
            self._intake.screen(table, self._chunk)
        self._cut_packs()
        for number, expert in enumerate(self.panel):
            with under("experts", number):
                self._admit(expert, self._own_setup)

    def _cut_packs(self) -> None:
        with under("packs"):
            self._schedule = Schedule(self._packs, self.reality, (self.seed, PACKS))
        self._seat(replace(self._own_setup, largest_pack=self._schedule.largest))

    def _seat(self, own_setup: Setup) -> None:
        self._own_setup = own_setup
        names = _distinct([*own_setup.experts, *(expert.label for expert in self.panel)])
        self.setup = replace(own_setup, experts=names, seed=(self.seed, FORECASTER))
        seat_panel = partial(_panel_players, self.panel, own_setup, self.seed)
        self._stage = Stage(self._title, self._intake, self._schedule, self._lags, seat_panel)
        self._feed = None
        if isinstance(self.reality, Stream):
            shuffle_seed = (self.seed, SHUFFLE) if self.shuffle else None
            self._feed = Feed(self.reality, self._stage, self._chunk, shuffle_seed, self._delay)

    def _fresh_reality(self) -> Stream | Adversary:
        return fitted_on_arrived(self._opened_source(), self._packs, self._delay, (self.seed, PACKS))

    def _opened_source(self) -> Stream | Adversary:
        if not isinstance(self._source, Source):
            return self._source
        with under("reality"), blaming(self._title, "to open"):
            reality = self._source.open(self._given_game, np.random.default_rng((self.seed, REALITY)))
        if not (isinstance(reality, Stream | Adversary) and hasattr(reality, "rounds")):
            raise PluginError(f"{self._title} must open a Data, a Stream or an Adversary that sets `rounds`.")
        return reality

    def _admit(self, forecaster: Forecaster, setup: Setup, replay: bool = True) -> Player:
        needs.check_setup(forecaster, setup, self.registry)
        for table in self._known:
            needs.check_rounds(forecaster, setup, self.registry, table, self.reality.place)
        return Player(forecaster, replace(setup), replay)  # a copy, so that its random generator is fresh

    def _moves(self, forecaster: Forecaster, player: Player, chunk: int, clerk: Clerk) -> Iterator[Moves]:
        if self._feed:
            for stretch, lags, clipped, _ in clerk.ahead(self._feed.chunks(chunk)):
                self._check_unforeseen(forecaster, stretch, player.round)
                yield Moves(stretch, *player.play(stretch, lags), clipped)
            return
        adversary, start = self._fresh_reality(), 0
        assert isinstance(adversary, Adversary)
        for moves in Duel(adversary, self._stage, player).play(chunk):
            self._check_unforeseen(forecaster, moves.stretch, start)
            start += len(moves.stretch)
            yield moves

    def _check_unforeseen(self, forecaster: Forecaster, rounds: Rounds, start: int) -> None:
        if not self._known:
            place = self.reality.place
            for each in (forecaster, *self.panel):
                needs.check_rounds(each, self.setup, self.registry, rounds, lambda row: place(start + row))

    def _transcript(self, predictions: Array | None, record: list[Stretch], again: Callable[[], Result]) -> Transcript:
        if predictions is None:
            return again().transcript
        whole, order = self._feed.whole if self._feed else (joined(record), None)
        known = ~np.isnan(whole.outcomes)
        losses = np.zeros(len(whole))
        losses[known] = self.game.loss(predictions[known], whole.outcomes[known])
        return Transcript(whole.outcomes, whole.advice, whole.objects, whole.sizes, predictions, losses, order)


def _panel_players(panel: Sequence[Forecaster], setup: Setup, seed: int) -> list[Player]:
    return [Player(expert, replace(setup, seed=(seed, PANEL, number))) for number, expert in enumerate(panel)]


def _trace_of(taken: Trace | None, again: Callable[..., Result]) -> Trace:
    return taken or again(keep=False, trace=True).trace


def _lags(delay: Delay | ArrayLike, reality: Stream | Adversary) -> IntArray:
    return delay.lags(reality) if isinstance(delay, Delay) else whole_lags(delay, reality)


def _distinct(names: list[str]) -> tuple[str, ...]:
    """Names that are shared get a number each, so that no expert's score hides another's."""
    counts, seen = Counter(names), Counter[str]()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(f"{name} #{seen[name]}" if counts[name] > 1 else name)
    return tuple(distinct)
