"""Everything about a game except the forecaster."""

import copy
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from gamesim.arrays import Array, IntArray
from gamesim.contracts.forecaster import Forecaster, Needs
from gamesim.contracts.game import Game
from gamesim.contracts.rounds import Stretch
from gamesim.contracts.scheduler import Scheduler
from gamesim.contracts.setup import Setup
from gamesim.contracts.source import Adversary, Data, Source, Stream
from gamesim.errors import InputError, PluginError, blaming, under
from gamesim.loop import bounds, needs
from gamesim.loop.adaptive import AdaptiveGame
from gamesim.loop.background import Background
from gamesim.loop.claims import Claim, claimed
from gamesim.loop.delay import Delay, whole_lags
from gamesim.loop.oblivious import ObliviousGame, joined
from gamesim.loop.player import Player, expert_players, with_experts
from gamesim.loop.schedule import Schedule, usual_chunk
from gamesim.loop.scorer import Scorer
from gamesim.loop.seeds import FORECASTER, PACKS, REALITY, SHUFFLE, checked_seed
from gamesim.loop.segments import read_segments
from gamesim.loop.tracer import Tracer
from gamesim.loop.validator import Validator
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
        self.experts, self.seed, self.shuffle = tuple(experts), checked_seed(seed), shuffle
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
            other._arrange(self._own_setup)
        return other

    def check(self, forecaster: Forecaster) -> None:
        """Raise `InputError` if this forecaster cannot play here, as far as that shows before the game."""
        arena = self._suited_to(forecaster)
        arena._start_player(forecaster, arena.setup).guarantees(self._given_game)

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
        experts = [] if self._oblivious else self._start_experts()
        player = self._start_player(forecaster, self.setup, experts, replay)
        guarantees = [*player.guarantees(self._given_game), *claimed(claims, forecaster, self.setup)]
        scorer, rounds = Scorer(self.setup, guarantees, self.segments, player.title), self.reality.rounds
        validator = self._validator(forecaster, *self.experts)
        tracer = Tracer(scorer, player, rounds) if trace else None
        chunk = chunk or min(self._chunk, player.learner.chunk or rounds, tracer.spacing if tracer else rounds)
        predictions = np.empty((rounds, *self.game.prediction_space.shape)) if keep else None
        # An adaptive Reality's moves are kept with the predictions. An oblivious one can simply be read again.
        record: list[Stretch] = []
        start = 0
        # A short game is not worth a thread, and a trace needs the score to be up to date.
        with Background(wanted=not trace and self._oblivious is not None and 256 <= chunk <= rounds / 2) as background:
            for stretch, made, waiting, lags in self._moves(player, validator, chunk, background):
                background.run(scorer.score, stretch, made, waiting, lags)
                if predictions is not None:
                    predictions[start : start + len(stretch)] = made
                if keep and not self._oblivious:
                    record.append(stretch)
                if tracer:
                    tracer.sample()
                if progress:
                    progress(len(stretch))
                start += len(stretch)
        again = partial(self.play, forecaster, claims=claims)
        weights = player.weights()
        return Result(
            forecaster=forecaster.label,
            game=self.game,
            **scorer.scores(),
            settings={"seed": self.seed},
            clipped=validator.clipped,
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
        self._chunk = usual_chunk(with_experts(self._own_setup, self.experts))
        if isinstance(reality, Data):
            self._validator().screen(reality.table)
        self._cut_packs()
        for number, expert in enumerate(self.experts):
            with under("experts", number):
                self._start_player(expert, self._own_setup)

    def _cut_packs(self) -> None:
        with under("packs"):
            self._schedule = Schedule(self._packs, self.reality, (self.seed, PACKS))
        self._arrange(replace(self._own_setup, largest_pack=self._schedule.largest))

    def _arrange(self, own_setup: Setup) -> None:
        self._own_setup = own_setup
        self.setup = replace(with_experts(own_setup, self.experts), seed=(self.seed, FORECASTER))
        self._start_experts = partial(expert_players, self.experts, own_setup, self.seed)
        self._oblivious = None
        if isinstance(self.reality, Stream):
            order = self._schedule, self._delay, self._lags, (self.seed, SHUFFLE) if self.shuffle else None
            self._oblivious = ObliviousGame(
                self.reality, self._title, self._validator(*self.experts), *order, self._start_experts
            )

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

    def _start_player(
        self, forecaster: Forecaster, setup: Setup, experts: Sequence[Player] = (), replay: bool = True
    ) -> Player:
        needs.check_setup(forecaster, setup, self.registry)
        if isinstance(self.reality, Data) and forecaster.requirements() & (Needs.ALL_AWAKE | Needs.BINARY):
            self._validator(forecaster).screen(self.reality.table)
        return Player(forecaster, replace(setup), experts, replay)  # a copy, so that its random generator is fresh

    def _moves(
        self, player: Player, validator: Validator, chunk: int, background: Background
    ) -> Iterator[tuple[Stretch, Array, IntArray, IntArray | None]]:
        """A chunk at a time: Reality's moves, the predictions, how many rounds waited at each pack, and any lags."""
        if self._oblivious:
            for stretch, lags, _ in background.ahead(self._oblivious.chunks(chunk, validator)):
                yield stretch, *player.play(stretch, lags), lags
            return
        adversary = self._fresh_reality()
        assert isinstance(adversary, Adversary)
        yield from AdaptiveGame(adversary, self._title, validator, self._lags, player).play(self._schedule, chunk)

    def _validator(self, *forecasters: Forecaster) -> Validator:
        return Validator(self._own_setup, self.reality.place, self._bounded_for, forecasters)

    def _transcript(self, predictions: Array | None, record: list[Stretch], again: Callable[[], Result]) -> Transcript:
        if predictions is None:
            return again().transcript
        whole, order = self._oblivious.whole if self._oblivious else (joined(record), None)
        known = ~np.isnan(whole.outcomes)
        losses = np.zeros(len(whole))
        losses[known] = self.game.loss(predictions[known], whole.outcomes[known])
        return Transcript(whole.outcomes, whole.advice, whole.objects, whole.sizes, predictions, losses, order)


def _trace_of(taken: Trace | None, again: Callable[..., Result]) -> Trace:
    return taken or again(keep=False, trace=True).trace


def _lags(delay: Delay | ArrayLike, reality: Stream | Adversary) -> IntArray:
    return delay.lags(reality) if isinstance(delay, Delay) else whole_lags(delay, reality)
