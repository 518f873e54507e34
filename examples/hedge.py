from typing import NamedTuple

import numpy as np
from pydantic import Field

from gamesim import Forecaster, Learner, Needs, RegretBound, Setup
from gamesim.compiled import CompiledLearner, PerExpert, Round, average, exp, inline, most_awake, regrets, scratch


class State(NamedTuple):
    eta: float
    regrets: PerExpert

    @inline
    def predict(self, now: Round) -> None:
        weights, top = scratch(now), most_awake(self.regrets, now.advice)
        for n in range(len(weights)):
            weights[n] = exp(self.eta * (self.regrets[n] - top))
        average(now, weights)

    @inline
    def update(self, now: Round, outcome: float) -> None:
        r = regrets(now, outcome, gradient=False)
        for n in range(len(r)):
            self.regrets[n] += r[n]


class Hedge(Forecaster):
    """The mean advice under the weights exp(η R_n)."""

    type = "fast-hedge"
    needs = Needs.EXPERTS | Needs.MIXTURES | Needs.BOUNDS
    eta: float = Field(default=1.0, gt=0)

    def start(self, setup: Setup) -> Learner:
        return CompiledLearner(State(self.eta, np.zeros(len(setup.experts))), setup)

    def guarantees(self, setup: Setup) -> list[RegretBound]:
        penalty, step = np.log(len(setup.experts)) / self.eta, self.eta * setup.game.spread() ** 2 / 8
        bound = RegretBound(penalty=penalty, offset=lambda so_far: step * so_far.rounds, pack_limit=1)
        return [bound] if setup.game.convex else []
