"""Bounds that the user states, and that any forecaster is held to."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self, TypeAlias

from pydantic import Field, model_validator

from gamesim.contracts.forecaster import Forecaster
from gamesim.contracts.guarantee import Guarantee, listed
from gamesim.contracts.plugin import Parameters
from gamesim.contracts.setup import Setup
from gamesim.errors import InputError, blaming, under
from gamesim.guarantees.formula import FormulaBound
from gamesim.guarantees.inequality import NAMES, Inequality
from gamesim.guarantees.regret import RegretBound
from gamesim.loop import needs
from gamesim.registry import Registry

NOT_THE_BOUND = "a broken step is not a broken bound: it shows only that this proof does not cover the forecaster"
OWN_PROOF = "own proof"
_WITHOUT_EXPERTS = {"loss", "T", "K", "D"}


class Claim(Parameters):
    """A bound to put to the test: a formula, another forecaster's guarantees, or Loss ≤ a · Loss(expert) + b · ln N."""

    a: float = Field(default=1.0, gt=0)
    """With `b`, the factor on the expert's loss."""
    b: float | None = Field(default=None, ge=0)
    """The factor on the logarithm of the number of experts."""
    bound: str | None = None
    """A formula, such as `regret <= sqrt(T * log(N) / 2)`. Text alone is short for this key."""
    expectation: bool = False
    """With `bound`: it is claimed in expectation at the end of the game, and is judged over the seeds."""
    of: Forecaster | None = None
    """A forecaster, whose guarantees and proof steps are claimed."""
    name: str = "claim"
    """The label in results. With `of` it comes before each guarantee's own, and the default is that forecaster's."""

    @model_validator(mode="before")
    @classmethod
    def _take_text_as_a_formula(cls, spec: object) -> object:
        return {"bound": spec} if isinstance(spec, str) else spec

    @model_validator(mode="after")
    def _is_of_one_form(self) -> Self:
        if [self.b, self.bound, self.of].count(None) != 2:
            raise InputError("a claim has exactly one of `bound` (a formula), `of` (a forecaster) and `b` (a number).")
        if self.a != 1 and self.b is None:
            raise InputError("goes only with `b`.", ("a",))
        if self.expectation and self.bound is None:
            raise InputError("goes only with a formula in `bound`.", ("expectation",))
        if self.bound is not None:
            with under("bound"):
                Inequality(self.bound)
        return self

    @property
    def label(self) -> str:
        return self.of.label if self.of and self.name == "claim" else self.name

    def spec(self) -> dict[str, Any]:
        """Only the keys of its own form."""
        keys = ("of",) if self.of else ("bound", "expectation") if self.bound else ("a", "b")
        return {key: value for key, value in super().spec().items() if key in (*keys, "name")}

    def guarantees(self, forecaster: Forecaster, setup: Setup) -> list[Guarantee]:
        """What it says of this forecaster in this game."""
        if self.of:
            bounds, steps = _declared_by(self.of, setup)
            bounds = [] if self.of == forecaster else bounds  # its own are checked anyway
            return [replace(one, name=f"{self.label}: {one.name}") for one in bounds + steps]
        about_experts = not self.bound or Inequality(self.bound).names & (set(NAMES) - _WITHOUT_EXPERTS)
        excuse = "there are no experts" if about_experts and not setup.experts else None
        shared: dict[str, Any] = {"name": self.name, "allows_late": True, "allows_sleepers": True, "excuse": excuse}
        if self.bound:
            return [FormulaBound(self.bound, prior=_prior(forecaster, setup), expectation=self.expectation, **shared)]
        penalty = (self.b or 0.0) * math.log(max(len(setup.experts), 1))
        statement = f"Loss ≤ {self.a:g} L_n + {self.b:g} ln N"
        return [RegretBound(statement=statement, factor=self.a, penalty=penalty, **shared)]


ClaimSpec: TypeAlias = Claim | str | Mapping[str, Any]


def read_claims(given: Iterable[ClaimSpec] | ClaimSpec, registry: Registry | None = None) -> tuple[Claim, ...]:
    """One claim or several. Those with the same label are numbered, so that no verdict hides another."""
    claims = []
    for number, spec in enumerate([given] if isinstance(given, Claim | str | Mapping) else given):
        with under(number):
            claims.append(Claim.parse(spec, registry))
    uses = Counter(claim.label for claim in claims)
    return tuple(
        claim.model_copy(update={"name": f"{claim.label} #{number}"}) if uses[claim.label] > 1 else claim
        for number, claim in enumerate(claims, 1)
    )


def cited(claims: Sequence[Claim]) -> list[Forecaster]:
    """The forecasters whose guarantees are claimed. If they need bounds, the game needs them."""
    return [claim.of for claim in claims if claim.of]


def claimed(claims: Sequence[Claim], forecaster: Forecaster, setup: Setup) -> list[Guarantee]:
    guarantees = []
    for number, claim in enumerate(claims):
        with under("claims", number, "of"):
            guarantees += claim.guarantees(forecaster, setup)
    return guarantees


def with_own_steps(claims: Sequence[Claim], forecaster: Forecaster, setup: Setup) -> list[Claim]:
    """These claims, and one more that has the forecaster's own proof steps checked, if that is needed."""
    with blaming(f"The forecaster {forecaster.label!r}", "to declare its proof steps"):
        wanted = forecaster not in cited(claims) and listed(forecaster.proof_steps(setup))
    return [*claims, Claim(of=forecaster, name=OWN_PROOF)] if wanted else list(claims)


def _declared_by(forecaster: Forecaster, setup: Setup) -> tuple[list[Guarantee], list[Guarantee]]:
    needs.check_setup(forecaster, setup, None)
    with blaming(f"The forecaster {forecaster.label!r}", "to declare its guarantees and proof steps"):
        bounds, steps = listed(forecaster.guarantees(setup)), listed(forecaster.proof_steps(setup))
    if not bounds + steps:
        raise InputError(f"{forecaster.label!r} declares no guarantee for these parameters in this game.")
    return bounds, [replace(step, caveat=NOT_THE_BOUND) for step in steps]


def _prior(forecaster: Forecaster, setup: Setup) -> Any:
    """Its parameter `prior`, or that of its `base`, if that is a list of weights."""
    if isinstance(prior := getattr(forecaster, "prior", None), list | tuple):
        return setup.prior(prior)
    return _prior(base, setup) if isinstance(base := getattr(forecaster, "base", None), Forecaster) else None
