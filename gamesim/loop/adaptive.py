"""Plays a forecaster against an adaptive Reality, a pack at a time."""

import itertools
from collections.abc import Iterator

import numpy as np

from gamesim.arrays import Array, IntArray
from gamesim.contracts.rounds import Stretch
from gamesim.contracts.source import Adversary
from gamesim.errors import PluginError, blame
from gamesim.loop.pending import NOBODY_WAITING
from gamesim.loop.player import Player
from gamesim.loop.schedule import Schedule
from gamesim.loop.validator import Validator


class AdaptiveGame:
    """`title` is how errors name the adversary."""

    def __init__(
        self, adversary: Adversary, title: str, validator: Validator, lags: IntArray | None, player: Player
    ) -> None:
        self._adversary, self._title, self._validator = adversary, title, validator
        self._lags, self._player = lags, player

    def play(self, schedule: Schedule, chunk: int) -> Iterator[tuple[Stretch, Array, IntArray, IntArray | None]]:
        """About `chunk` rounds at a time: the moves, the predictions, how many rounds waited at each pack, any lags."""
        pending, rounds = self._player.pending, self._adversary.rounds
        # An adversary that takes smaller packs than it is offered outlasts the schedule, which then starts again.
        offers = itertools.chain.from_iterable(
            run.tolist() for _ in itertools.count() for run in schedule.chunks(chunk)
        )
        while (start := pending.rounds) < rounds:
            pending.needed_from = start
            pending.make_room(min(chunk - 1 + schedule.largest, rounds - start))
            sizes: list[int] = []
            waiting = [NOBODY_WAITING]
            try:
                self._play_packs(offers, min(start + chunk, rounds), sizes, waiting)
            except Exception:
                self._checked(start, sizes)  # the adversary's bad move may be what the forecaster tripped over
                raise
            lags = None if self._lags is None else self._lags[start : pending.rounds]
            yield *self._checked(start, sizes), np.concatenate(waiting), lags

    def _play_packs(self, offers: Iterator[int], until: int, sizes: list[int], waiting: list[IntArray]) -> None:
        adversary, validator, player, lags = self._adversary, self._validator, self._player, self._lags
        pending, rounds = player.pending, adversary.rounds
        experts, attributes, played = len(adversary.experts), len(adversary.attributes), pending.rounds
        advice, objects, outcomes = pending.advice[:, :experts], pending.objects, pending.outcomes
        predictions = pending.read_only_predictions
        try:
            while played < until:
                offer, first = next(offers), pending.used
                offer = offer if played + offer <= rounds else rounds - played
                pack = adversary.announce(offer)
                if not 0 < (size := len(pack.advice)) <= offer:
                    raise ValueError(f"it announced a pack of {size} rounds when offered {offer}.")
                rows = slice(first, first + size)
                if experts:
                    advice[rows] = validator.advice(pack.advice, played)
                if attributes:
                    objects[rows] = pack.objects
                player.predict(size)
                response = adversary.respond(pack, predictions[rows])
                if len(response) != size:
                    raise ValueError(f"it must give one outcome for each of {size} rounds, not {len(response)}.")
                outcomes[rows] = response
                sizes.append(size)
                if lags is None and size == 1:
                    player.observe(first)
                else:
                    own_lags = None if lags is None else lags[played : played + size]
                    order, count = pending.order(first, np.array([size]), own_lags)
                    player.deliver(order.arrivals)
                    waiting.append(count)
                played += size
        except Exception as error:
            raise blame(self._title, f"in round {played + 1}", error) from error

    def _checked(self, start: int, sizes: list[int]) -> tuple[Stretch, Array]:
        stretch, predictions = self._player.pending.stretch(start, np.array(sizes, dtype=np.int64))
        self._validator.objects(stretch.objects, start)
        self._validator.outcomes(stretch.outcomes, start)
        if (unknown := np.isnan(stretch.outcomes)).any():
            raise PluginError(f"{self._title} gave NaN as the outcome of round {start + unknown.argmax() + 1}.")
        return stretch, predictions
