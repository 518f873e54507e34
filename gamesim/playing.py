"""`gamesim.play`: one game, from arrays."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from gamesim.contracts.forecaster import Forecaster
from gamesim.contracts.game import Game
from gamesim.contracts.plugin import Plugin
from gamesim.contracts.rounds import Rounds
from gamesim.contracts.scheduler import Scheduler
from gamesim.contracts.source import Data, Source, Stream
from gamesim.contracts.spaces import Simplex
from gamesim.errors import InputError, under
from gamesim.inputs import coded, column, named_columns, shared_index
from gamesim.loop.arena import Arena
from gamesim.loop.claims import ClaimSpec, cited, read_claims
from gamesim.loop.delay import Delay
from gamesim.registry import Extras, Registry
from gamesim.results import Result

Spec: TypeAlias = str | Mapping[str, Any] | Plugin | type[Plugin]
"""A plugin as a scenario writes it, or the plugin itself."""
WATCHED_NUMBERS = 1 << 15


def play(
    forecaster: Spec,
    outcomes: Any = None,
    experts: Any = None,
    *,
    objects: Any = None,
    packs: Any = None,
    delay: Any = None,
    game: Spec = "square",
    reality: Spec | Stream | None = None,
    seed: int = 0,
    segments: Mapping[str, tuple[int, int]] | None = None,
    claims: Sequence[ClaimSpec] = (),
    keep: bool = True,
    plugins: Extras = (),
) -> Result:
    """Play one forecaster against data or a Reality, and check its guarantees.

    Args:
        forecaster: A name, a mapping of `type` and parameters, or a plugin object. So are `game` and `reality`.
        outcomes: One for each round. NaN where it is not known: that round is predicted and not scored.
        experts: Their advice, as (rounds, experts) or (rounds, experts, classes), a data frame, or a mapping from
            names to columns, with NaN for a sleeper. Or a list of forecasters that serve as experts.
        objects: (rounds, attributes). A data frame's columns of text or categories are nominal.
        packs: The size of each pack, one size for all, or a scheduler. The default is packs of 1.
        delay: How many more rounds are predicted before an outcome arrives: one number, or one for each round.
        reality: A source, in place of `outcomes`.
        segments: Ranges to score apart, each as its first and last round, counted from 1.
        claims: Further bounds to check, such as `"regret <= sqrt(T * log(N) / 2)"` or `{"of": "aa"}`.
        keep: False drops the predictions, so that memory does not grow with the rounds.
        plugins: The files or classes of any plugins that are named here and are not installed.
    """
    registry = Registry.including(plugins)
    with under("game"):
        loss_game = Game.parse(game, registry)
    forecasters: list[Forecaster] = []
    if isinstance(experts, list | tuple) and experts and all(map(is_spec, experts)):
        with under("experts"):
            forecasters, experts = [Forecaster.parse(spec, registry) for spec in experts], None
    if reality is None and outcomes is not None:
        shared_index([outcomes, experts, objects, delay])
        reality = _data(outcomes, experts, objects, loss_game)
    elif reality is None or any(given is not None for given in (outcomes, experts, objects)):
        raise InputError("give either `outcomes`, with any `experts` and `objects`, or a `reality`.")
    with under("reality"):
        source = reality if isinstance(reality, Stream) else Source.parse(reality, registry)
    with under("packs"):
        packs = Scheduler.parse(packs, registry) if is_spec(packs) else packs
    with under("delay"):
        delay = (
            Delay.parse(delay) if delay is not None and np.ndim(delay) == 0 and not isinstance(delay, Delay) else delay
        )
    with under("claims"):
        parsed_claims = read_claims(claims, registry)
    learner = Forecaster.parse(forecaster, registry)
    arena = Arena(
        source,
        loss_game,
        packs=packs,
        delay=delay,
        experts=forecasters,
        forecasters=[learner, *cited(parsed_claims)],
        seed=seed,
        segments=segments,
        registry=registry,
    )
    return arena.play(learner, keep=keep, claims=parsed_claims)


class _Borrowed(Data):
    """The caller's own arrays, which a result reads again for its transcript. A copy would slow long games."""

    def blocks(self) -> Iterator[Rounds]:
        if self._first_sample != self._sample():
            raise InputError("the arrays that were passed to `play` have been changed since. Pass it copies of them.")
        yield self.table

    @cached_property
    def _first_sample(self) -> list[bytes]:
        return self._sample()

    def _sample(self) -> list[bytes]:
        arrays = self.table.outcomes, self.table.advice, self.table.objects
        return [array[:: -(1 + array.size // WATCHED_NUMBERS)].tobytes() for array in arrays]


def is_spec(value: object) -> bool:
    return isinstance(value, str | Plugin | type) or (isinstance(value, Mapping) and "type" in value)


def _data(outcomes: Any, experts: Any, objects: Any, game: Game) -> Data:
    objects, nominal = coded(objects)
    classes: list[str] = []
    advice, names = (None, None) if experts is None else named_columns(experts, "experts", classes)
    table, attributes = (None, None) if objects is None else named_columns(objects, "objects", [])
    results = column(outcomes, "outcomes")
    data = _Borrowed(results, advice, table, experts=names, attributes=attributes)
    data.nominal, data.classes = nominal, tuple(classes)
    if isinstance(game.prediction_space, Simplex) and advice is None:
        highest = np.max(results, where=np.isfinite(results), initial=1)
        data.classes = tuple(map(str, range(int(min(highest, 999)) + 1)))
    return data
