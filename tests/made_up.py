"""Games and forecasters that several test modules use."""

import numpy as np

import gamesim

CLASSES = 3
UNIT = {"type": "square", "low": 0, "high": 1}


def combiners():
    """Every installed forecaster that combines experts."""
    plugins = gamesim.Registry.installed().plugins("forecaster")
    return [name for name, plugin in plugins.items() if gamesim.Needs.EXPERTS in plugin.needs]


def moves(game, rounds=40, experts=3, missing=0.0, seed=0):
    """Random outcomes and advice for a built-in game."""
    rng = np.random.default_rng(seed)
    if game in ("brier", "log"):
        outcomes, advice = rng.integers(CLASSES, size=rounds), rng.dirichlet(np.ones(CLASSES), (rounds, experts))
    elif game == "zero-one":
        outcomes, advice = rng.integers(2, size=rounds), rng.integers(2, size=(rounds, experts))
    else:
        outcomes, advice = rng.random(rounds), rng.random((rounds, experts))
    outcomes, advice = outcomes.astype(float), advice.astype(float)
    advice[rng.random((rounds, experts)) < missing] = np.nan
    return outcomes, advice


def pack_sizes(rounds, largest=5, seed=0):
    ends = np.random.default_rng(seed).integers(1, largest + 1, rounds).cumsum()
    return np.diff([0, *ends[ends < rounds], rounds])


class Scripted(gamesim.Forecaster):
    """Predicts `rule(pack)`, declares `bounds`, and writes down each call that it gets."""

    type = "scripted"
    rule: object = None
    bounds: object = ()
    calls: object = None

    def start(self, setup):
        return ScriptedLearner(self)

    def guarantees(self, setup):
        return self.bounds


class ScriptedLearner(gamesim.Learner):
    def __init__(self, script):
        self.script, self.calls = script, [] if script.calls is None else script.calls

    def predict(self, pack):
        self.calls.append(("predict", pack.advice[:, 0].tolist()))
        return self.script.rule(pack) if self.script.rule else np.full(len(pack), 0.5)

    def observe(self, pack, predictions, outcomes):
        self.calls.append(("observe", pack.advice[:, 0].tolist(), outcomes.tolist()))
