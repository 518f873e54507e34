"""How mixable a game is, from the definition: C_η = sup over mixtures, min over γ, max over ω, of λ(γ, ω)/g(ω)."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from pydantic import Field

from gamesim.contracts.game import Game
from gamesim.contracts.plugin import Parameters
from gamesim.contracts.spaces import Classes, Simplex
from gamesim.contracts.substitution.mixtures import GRID, outcome_grid
from gamesim.errors import InputError, blaming
from gamesim.loop import bounds
from gamesim.registry import Registry
from gamesim.theory.continuous_search import continuous_witness
from gamesim.theory.finite_search import finite_witness
from gamesim.theory.pairs import largest_mixable_rate
from gamesim.theory.product import Product, Witness, typical_loss

Status = Literal["exact", "not refuted", "lower bound", "estimate"]

AGREEMENT = 1e-6
RATE_AGREEMENT = 1e-3
MOST_TABLE_ENTRIES = 1024
MOST_OUTCOMES = 2500
MOST_COORDINATES = 12


@dataclass(frozen=True)
class Mixability:
    """What the search found for one game and one rate, beside what the game declares."""

    game: Game
    eta: float
    constant: float
    """C_η."""
    status: Status
    """`exact` where the search proved an upper bound too, and `not refuted` where it only reached the declared one.

    `estimate` where a loss that is not convex leaves neither bound proved.
    """
    witness: Witness
    declared_constant: float | None
    mixable_rate: float | None
    """The largest η at which C_η = 1, as a numerical upper bound. None if there is no such η."""
    declared_rate: float | None
    pack: int | None = None
    pack_constant: float | None = None
    """C^(K) at the rate η/K, computed on the product game."""
    pack_status: Status | None = None
    pack_witness: Witness | None = None

    @property
    def refutations(self) -> list[str]:
        """Each declaration of the game's that the search has shown to be false."""
        found, rate = [], self.mixable_rate or 0.0
        if self.declared_constant is not None and self.constant > self.declared_constant * (1 + AGREEMENT):
            found.append(f"It declares the constant {self.declared_constant:.7g}, but needs {self.constant:.7g}.")
        declared_rate = self.declared_rate or (self.eta if self.declared_constant == 1 else 0.0)
        if rate < declared_rate * (1 - RATE_AGREEMENT):
            truth = f"only up to {rate:.4g}" if rate else "at no rate"
            found.append(f"It declares that it is mixable up to η = {declared_rate:.4g}, but is so {truth}.")
        return found

    def summary(self) -> dict[str, Any]:
        """What `gamesim mixability --json` prints."""
        fields = {name: value for name, value in vars(self).items() if self.pack or not name.startswith("pack")}
        plain = {name: value.summary() if isinstance(value, Witness) else value for name, value in fields.items()}
        return {"format": 1, **plain, "game": self.game.spec(), "refutations": self.refutations}


class _Arguments(Parameters):
    game: Game
    eta: float = Field(gt=0)
    pack: int | None = Field(ge=1)


def mixability(game: object, eta: float, *, pack: int | None = None, registry: Registry | None = None) -> Mixability:
    """Find C_η and the largest mixable η of a game, given as a name, a mapping or an object.

    With `pack` = K, also find the constant of K rounds played at once, at the rate η/K.
    """
    asked = _Arguments.parse({"game": game, "eta": eta, "pack": pack}, registry)
    with blaming(f"The game {asked.game.type}", "in the search for its constant"):
        _refuse_what_cannot_finish(asked.game, asked.pack or 1)
        with np.errstate(all="ignore"):
            _refuse_what_has_no_answer(asked.game, asked.eta)
            return _answer(bounds.fixed(asked.game), asked.eta, asked.pack)


def _answer(game: Game, eta: float, pack: int | None) -> Mixability:
    witness, status = find_witness(Product(game, 1, eta))
    constant, declared = _constant(witness), game.mixability_constant(eta)
    met = status == "lower bound" and declared is not None and math.isclose(constant, declared, rel_tol=AGREEMENT)
    single = Mixability(game, eta, constant, status, witness, declared, largest_mixable_rate(game), game.mixable_rate())
    if met and not single.refutations:
        single = replace(single, status="not refuted")
    if not pack:
        return single
    if pack > 1:
        witness, status = find_witness(Product(game, pack, eta), witness)
    return replace(single, pack=pack, pack_constant=_constant(witness), pack_status=status, pack_witness=witness)


@np.errstate(all="ignore")
def find_witness(product: Product, single: Witness | None = None) -> tuple[Witness, Status]:
    """The hardest mixture found, and what its ratio says of the constant. It uses nothing but the game's loss."""
    space = product.game.prediction_space
    if isinstance(space, Classes):
        witness, proved = finite_witness(product)
        return witness, "exact" if proved else "lower bound"
    return continuous_witness(product, space, single), "lower bound" if product.game.convex else "estimate"


def _constant(witness: Witness) -> float:
    return witness.ratio if witness.ratio > 1 + 1e-9 else 1.0


def require_bounded(game: Game) -> None:
    for space in (game.prediction_space, game.outcome_space):
        if not space.bounded:
            raise InputError(f"the search needs a bounded game, and this one is on {space}. Set `low` and `high`.")


def _refuse_what_cannot_finish(game: Game, pack: int) -> None:
    require_bounded(game)
    largest = 0
    while largest < MOST_COORDINATES and _can_finish(game, largest + 1):
        largest += 1
    if not largest:
        raise InputError("this game has too many classes for the search to finish. Take fewer.", ("game",))
    if pack > largest:
        advice = f"For this game it can take packs of up to {largest}."
        raise InputError(f"the product game grows exponentially, and the search would not finish. {advice}", ("pack",))


def _refuse_what_has_no_answer(game: Game, eta: float) -> None:
    predictions = game.prediction_space.from_probability(GRID)
    if not (game.loss(predictions[:, None], outcome_grid(game)[None]) >= 0).all():
        cause = f"that of {game.type} is sometimes negative or NaN. Add a constant to it, or narrow the game"
        raise InputError(f"a loss must be 0 or more, and {cause}.", ("game",))
    if not 1e-12 <= eta * (unit := typical_loss(game)) <= 1e4:
        advice = f"Losses here are near {unit:.2g}, so take a rate from {1e-11 / unit:.0e} to {1e3 / unit:.0e}."
        raise InputError(f"at {eta:g}, rounding would swamp the search. {advice}", ("eta",))


def _can_finish(game: Game, pack: int) -> bool:
    outcomes, predictions = game.outcome_space, game.prediction_space
    if isinstance(predictions, Classes):
        return bool((predictions.count * len(outcome_grid(game))) ** pack <= MOST_TABLE_ENTRIES)
    count = outcomes.count if isinstance(outcomes, Classes) else 7  # two ends, two hard outcomes and three experts
    coordinates = predictions.count if isinstance(predictions, Simplex) else 1
    return bool(count**pack <= MOST_OUTCOMES and coordinates * pack <= MOST_COORDINATES)
