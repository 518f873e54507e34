"""Short games with a skewed prior, for a forecaster that takes one and was given none."""

from contextlib import suppress
from typing import Any

from gamesim.contracts.forecaster import Forecaster
from gamesim.errors import InputError
from gamesim.guarantees.inequality import Inequality
from gamesim.search.attacks import Plan, pairings
from gamesim.search.target import Target

PRIORS = ((1, 99), (99, 1), (1000, 100, 10, 1))
ROUNDS = 60


def try_priors(target: Target, stride: int) -> None:
    """If one breaks the guarantee, the target keeps the forecaster that has it."""
    given = target.forecaster
    # A claim that does not mention the prior is about the one that the forecaster has.
    any_prior = all(claim.bound and "q" in Inequality(claim.bound).names for claim in target.claims)
    for prior in PRIORS if target.experts and any_prior else ():
        with suppress(InputError):
            if (skewed := Forecaster.parse(_with_prior(given, prior), target.registry)).spec() != given.spec():
                target.forecaster, target.skewed = skewed, True
                sizes = sorted({1, min(4, target.largest_pack or 4)})
                plans = [Plan(len(prior), ROUNDS, size, attributes=target.attributes) for size in sizes]
                for attack, plan in pairings(target, plans, stride):
                    attack.play(target, plan)
        if target.broken:
            return
    target.forecaster, target.skewed = given, False


def _with_prior(forecaster: Forecaster, prior: tuple[int, ...]) -> dict[str, Any]:
    """Its parameters, with this for each `prior` that is null, in it or in a forecaster that it wraps."""
    values = {key: _with_prior(value, prior) for key, value in forecaster if isinstance(value, Forecaster)}
    if getattr(forecaster, "prior", ()) is None:
        return forecaster.spec() | values | {"type": type(forecaster), "prior": prior}
    return forecaster.spec() | values | {"type": type(forecaster)}
