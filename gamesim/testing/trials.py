"""Short games for a forecaster to be checked on."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gamesim import Arena, Array, Data, Forecaster, Game, IntArray, Needs, Registry, Result, listed, numbered
from gamesim.loop.delay import Delay
from gamesim.testing.samples import draw, games_for, moved, title_of
from gamesim.testing.suite import InapplicableError, Trials, is_refused

ROUNDS = 48
LONG_RUN = 5_000
ATTRIBUTES = 2
PACKS = (1, 3, 2, 1, 7, 1, 1, 4)


@dataclass(frozen=True)
class Trial:
    """One forecaster, and every move of its Reality."""

    forecaster: Forecaster
    registry: Registry
    game: Game
    outcomes: Array
    advice: Array
    objects: Array
    sizes: IntArray
    experts: tuple[str, ...]
    label: str = "packs of 1"
    delay: int = 0
    seed: int = 0

    @staticmethod
    def random(forecaster: Forecaster, registry: Registry, game: Game, rounds: int = ROUNDS, seed: int = 0) -> "Trial":
        rng, prior = np.random.default_rng(seed), prior_of(forecaster)
        experts = numbered("expert", len(prior) or 3)
        outcomes = draw(game.outcome_space, (rounds,), rng, 1.0 if Needs.BINARY in forecaster.requirements() else 0.2)
        advice = draw(game.prediction_space, (rounds, len(experts)), rng)
        objects = rng.integers(-2, 3, size=(rounds, ATTRIBUTES)) / 2
        return Trial(forecaster, registry, game, outcomes, advice, objects, np.ones(rounds, dtype=np.int64), experts)

    def arena(self) -> Arena:
        data = Data(self.outcomes, self.advice, self.objects, experts=self.experts)
        delay = Delay.parse(self.delay) if self.delay else None
        return Arena(data, self.game, packs=self.sizes, delay=delay, seed=self.seed, registry=self.registry)

    def play(self, **options: Any) -> Result:
        return self.arena().play(self.forecaster, **options)

    def predictions(self, **options: Any) -> Array:
        return self.play(**options).predictions


def prior_of(forecaster: Forecaster) -> list[float]:
    """Its weight for each expert, if it has been given such a `prior`."""
    prior = getattr(forecaster, "prior", None)
    return list(prior) if isinstance(prior, list | tuple) else []


def _refused(trial: Trial) -> bool:
    return is_refused(lambda: trial.arena().check(trial.forecaster))


def made_by(vary: Callable[[list[Trial]], Iterable[Trial]]) -> Trials:
    """`vary` gets a plain trial for each game that the forecaster accepts, or for all, so that its refusal is seen."""

    def make(forecaster: Forecaster, registry: Registry) -> list[tuple[str, Trial]]:
        plain = [Trial.random(forecaster, registry, game) for game in games_for(forecaster, registry)]
        varied = vary([trial for trial in plain if not _refused(trial)] or plain)
        return [(f"in the game {title_of(trial.game)}, with {trial.label}", trial) for trial in varied]

    return make


def _orders(trial: Trial) -> list[Trial]:
    """The same rounds in each order of moves that a forecaster has to cope with."""
    ends = np.minimum(np.resize(PACKS, ROUNDS), trial.forecaster.pack_limit() or ROUNDS).cumsum()
    packed = replace(trial, sizes=np.diff(np.unique(ends.clip(max=ROUNDS)), prepend=0), label="packs of several rounds")
    outcomes, advice = trial.outcomes.copy(), trial.advice.copy()
    outcomes[5::11] = np.nan
    orders = [trial, packed, replace(packed, outcomes=outcomes, delay=3, label="outcomes that come late or never")]
    if Needs.ALL_AWAKE not in trial.forecaster.requirements():
        advice[:10, 0] = advice[3::4, -1] = advice[20] = np.nan
        orders.append(replace(packed, advice=advice, label="missing advice, and none at all in round 21"))
    return orders


def every_order(trials: list[Trial]) -> list[Trial]:
    return [ordered for trial in trials for ordered in _orders(trial)]


def some_orders(trials: list[Trial]) -> list[Trial]:
    """Every order of moves in the first game, and the orders in turn for the others."""
    first, *others = map(_orders, trials)
    return [*first, *(orders[turn % len(orders)] for turn, orders in enumerate(others))]


def one_expert(trials: list[Trial]) -> list[Trial]:
    return [replace(one, advice=one.advice[:, :1], experts=one.experts[:1], label="one expert") for one in trials]


def equal_experts(trials: list[Trial]) -> Iterator[Trial]:
    for trial in trials:
        yield replace(trial, advice=trial.advice[:, [0] * len(trial.experts)], label="experts who always agree")


def perfect_expert(trials: list[Trial]) -> Iterator[Trial]:
    for trial in trials:
        advice = trial.advice.copy()
        advice[:, 0] = _by_loss(trial)[0]
        yield replace(trial, advice=advice, label="an expert who knows every outcome")


def huge_losses(trials: list[Trial]) -> Iterator[Trial]:
    for trial in trials:
        space = trial.game.prediction_space
        if space.bounded:
            advice = draw(space, trial.advice.shape[:2], np.random.default_rng(1), extreme=1.0)
            yield replace(trial, advice=advice, label="experts who are sure and often wrong")
            for game in moved(trial.game, 1e9, 3e9) + moved(trial.game, 1e-6, 3e-6):
                yield Trial.random(trial.forecaster, trial.registry, game)
        else:
            yield replace(trial, outcomes=1e9 * trial.outcomes, advice=1e9 * trial.advice, label="values near 1e9")


def long_run(trials: list[Trial]) -> list[Trial]:
    trial = Trial.random(trials[0].forecaster, trials[0].registry, trials[0].game, LONG_RUN)
    best, worst = _by_loss(trial)
    advice, turn = trial.advice.copy(), LONG_RUN * 3 // 4
    advice[:turn] = worst[:turn, None]
    advice[turn:, 0] = best[turn:]
    return [replace(trial, advice=advice, label=f"{turn:,} rounds of the worst advice, and then a perfect expert")]


def with_guarantees(trials: list[Trial]) -> list[Trial]:
    return _claiming([*every_order(trials), *huge_losses(trials), *long_run(trials)])


def to_search(trials: list[Trial]) -> list[Trial]:
    """A search takes a while, so only in the first and the last game where there is something to break."""
    first, *others = _claiming(trials)
    return [replace(trial, label="the moves of a search") for trial in (first, *others[-1:])]


def _claiming(trials: list[Trial]) -> list[Trial]:
    def claims(trial: Trial) -> bool:
        forecaster, setup = trial.forecaster, trial.arena().setup
        declared = listed(forecaster.guarantees(setup)) + listed(forecaster.proof_steps(setup))
        return any(guarantee.excuse is None for guarantee in declared)

    if not (claiming := [trial for trial in trials if not _refused(trial) and claims(trial)]):
        raise InapplicableError("it declares no guarantee")
    return claiming


def _by_loss(trial: Trial) -> tuple[Array, Array]:
    """For each round, about the best and the worst prediction that could have been made."""
    space = trial.game.prediction_space
    options = draw(space, (len(trial.outcomes), 16), np.random.default_rng(2), extreme=0.75)
    if not space.shape:
        options[:, 0] = np.where(space.contains(trial.outcomes), trial.outcomes, options[:, 0])
    losses, rounds = trial.game.expert_losses(options, trial.outcomes), np.arange(len(options))
    return options[rounds, losses.argmin(axis=1)], options[rounds, losses.argmax(axis=1)]
