"""Which interval a game is played on where `low` or `high` was left out, and what errors say about bounds.

The choice rests on the forecasters and the kind of Reality, and never on a move.
"""

import math
from collections.abc import Iterable
from dataclasses import replace

from gamesim.contracts.forecaster import Forecaster, Needs
from gamesim.contracts.game import Game
from gamesim.contracts.guarantee import Guarantee, listed
from gamesim.contracts.setup import Setup
from gamesim.contracts.source import Adversary, Source, Stream
from gamesim.contracts.spaces import Interval

HOW_TO_SET = "Set `low` and `high` to limits that no outcome can ever pass (not to the range seen so far)"


def needed_by(forecasters: Iterable[Forecaster]) -> str | None:
    """The label of the first forecaster that needs bounds."""
    return next((one.label for one in forecasters if one.requirements() & (Needs.BOUNDS | Needs.BINARY)), None)


def keeps_defaults(source: Source | Stream, reality: Stream | Adversary) -> bool:
    """Whether the Reality makes its moves to fit the game's interval, or has two classes for its ends."""
    return isinstance(reality, Adversary) or (isinstance(source, Source) and source.random) or len(reality.classes) == 2


def opened(game: Game) -> Game:
    """The game with no limit at each end that was left out."""
    return game.with_default_bounds(-math.inf, math.inf)


def fixed(game: Game) -> Game:
    """The game as if its ends had been given, so that it is the same for any forecaster on any data."""
    return game.with_default_bounds(game.prediction_space.low, game.prediction_space.high)


def advice_limits(game: Game) -> tuple[float, float]:
    """Advice more than a width past an end that was left out is on another scale, and is refused, not clipped."""
    space, given = game.prediction_space, opened(game).prediction_space
    width = space.high - space.low
    return (
        -math.inf if given.low == space.low else space.low - width,
        math.inf if given.high == space.high else space.high + width,
    )


def remedy(game: Game, forecaster: str | None) -> str:
    """What to do about a move outside the game's interval. `forecaster` is one that needs bounds."""
    if opened(game) is game:
        return HOW_TO_SET + ("" if forecaster else ", or to -inf and inf")
    if forecaster is None:
        return f"That is the default for this Reality. {HOW_TO_SET}, or to -inf and inf"
    return f"That is the default, since {forecaster!r} needs bounds. {HOW_TO_SET}, or use forecasters that need none"


def guarantees_of(forecaster: Forecaster, setup: Setup, given: Game) -> list[Guarantee]:
    """One that is excused only for want of the `given` game's default bounds applies while all moves keep to them."""
    declared, space = listed(forecaster.guarantees(setup)), given.prediction_space
    if not isinstance(space, Interval) or space == setup.game.prediction_space or not any(g.excuse for g in declared):
        return declared
    bounded = {each.name: each for each in listed(forecaster.guarantees(replace(setup, game=given))) if not each.excuse}
    return [
        replace(bounded[each.name], within=space) if each.excuse and each.name in bounded else each for each in declared
    ]
