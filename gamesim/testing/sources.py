"""The checks of a data source."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import numpy as np

import gamesim
from gamesim import Arena, Array, Game, Pack, Registry, Rounds, Setup, Source
from gamesim.testing.samples import draw, games_for, title_of
from gamesim.testing.suite import (
    COPY_FIRST,
    USE_THE_SEED,
    InapplicableError,
    Suite,
    is_refused,
    require_same,
    require_unchanged,
)

MOST_ROUNDS = 2_000
suite = Suite()


class _Enough(BaseException):
    """Ends a game early. The loop would blame an ordinary exception on the forecaster."""


class _Recorder(gamesim.Learner):
    """Predicts at random, and the same whatever the game's seed is. It leaves what it sees in the setup's cache."""

    def __init__(self, setup: Setup) -> None:
        self.space, self.rng = setup.game.prediction_space, np.random.default_rng(0)
        self.seen: list[Rounds] = []
        setup.cache[_Recorder] = self.seen

    def predict(self, pack: Pack) -> Array:
        if sum(map(len, self.seen)) >= MOST_ROUNDS:
            raise _Enough
        return draw(self.space, (len(pack),), self.rng)

    def observe(self, pack: Pack, predictions: Array, outcomes: Array) -> None:
        self.seen.append(Rounds(outcomes, pack.advice, pack.objects))

    def forget(self, pack: Pack) -> None:
        self.seen.append(Rounds(np.full(len(pack), np.nan), pack.advice, pack.objects))


class _Recording(gamesim.Forecaster):
    def start(self, setup: Setup) -> _Recorder:
        return _Recorder(setup)


class _Growing(gamesim.Scheduler):
    def sizes(self, reality: gamesim.Reality, rng: np.random.Generator) -> Iterator[int]:
        return iter(range(1, reality.rounds + 1))


def _first_rounds(arena: Arena) -> Rounds:
    with suppress(_Enough):
        arena.play(_Recording(), keep=False, chunk=200)
    return Rounds.join(arena.setup.cache[_Recorder])


def _require_same_rounds(first: Arena, second: Arena, which: str) -> None:
    one, other = _first_rounds(first), _first_rounds(second)
    for moves in ("outcomes", "advice", "objects"):
        require_same(getattr(one, moves), getattr(other, moves), f"The {moves} {which}")


def _arena(source: Source, game: Game, seed: int = 0) -> Arena:
    return Arena(source, game, packs=_Growing(), seed=seed)


def _every_game(source: Source, registry: Registry) -> list[tuple[str, Source, Game]]:
    """A source that is not random tends to read files, which is slow. It gets one game for each pair of spaces."""
    games: dict[object, Game] = {}
    for number, game in enumerate(games_for(source, registry)):
        games.setdefault(number if source.random else (game.outcome_space, game.prediction_space), game)
    return [(f"in the game {title_of(game)}", source, game) for game in games.values()]


def _first_game(source: Source, registry: Registry) -> Iterator[tuple[str, Source, Game]]:
    """The first game that it does not refuse."""
    trials = _every_game(source, registry)
    return islice(filter(lambda trial: not is_refused(lambda: _first_rounds(_arena(*trial[1:]))), trials), 1)


@suite.check("inputs-unchanged", _first_game, COPY_FIRST, basic=True)
def _inputs_unchanged(source: Source, game: Game) -> None:
    """An adversary does not write to the predictions."""
    try:
        arena = _arena(source, game)
    except Exception as error:
        raise InapplicableError("it did not get that far") from error
    adversary = arena.reality
    if not isinstance(adversary, gamesim.Adversary):
        raise InapplicableError("it is oblivious")

    def respond(predictions: Array) -> None:
        pack = adversary.announce(len(predictions))
        adversary.respond(pack, predictions[: len(pack)])

    predictions = draw(arena.game.prediction_space, (min(adversary.rounds, 5),), np.random.default_rng(0))
    require_unchanged(respond, predictions=predictions)


@suite.check(
    "valid-rounds",
    _every_game,
    "Give `rounds` rounds, with outcomes from `game.outcome_space`, and with a column for each name in `experts` and "
    "in `attributes`. Raise `InputError` in `open` for a game that it cannot play.",
    basic=True,
)
def _valid_rounds(source: Source, game: Game) -> None:
    """It plays some game with valid moves, and refuses cleanly those that it cannot play."""
    _first_rounds(_arena(source, game))


@suite.check(
    "same-rounds",
    _first_game,
    "`blocks` is called again for each forecaster. Draw a seed in `open`, and start a fresh generator from it in "
    "`blocks`. An adversary keeps its state on the object that `open` returns.",
)
def _same_rounds(source: Source, game: Game) -> None:
    """Two forecasters who predict alike meet the same rounds."""
    arena = _arena(source, game)
    _require_same_rounds(arena, arena, "of two games against it")


@suite.check("same-seed", _first_game, USE_THE_SEED.format(rng="the `rng` that `open` is given"))
def _same_seed(source: Source, game: Game) -> None:
    """The same seed gives the same rounds."""
    _require_same_rounds(_arena(source, game), _arena(source, game), "from one seed")


@suite.check("ignores-seed", _first_game, "Remove `random = False`, or every repeat of a study will be the same game.")
def _ignores_seed(source: Source, game: Game) -> None:
    """With `random = False`, the seed changes nothing."""
    if source.random:
        raise InapplicableError("it says that it is random")
    _require_same_rounds(_arena(source, game), _arena(source, game, seed=1), "from two seeds")
