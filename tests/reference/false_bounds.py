"""Built-in learners with bounds that are false only in long or wide games, or under other priors or orders of outcomes.

The file also works as a plugin: gamesim verify SCENARIO --plugin tests/reference/false_bounds.py
"""

from collections import deque

import numpy as np

from gamesim import Learner, RegretBound
from gamesim_plugins.forecasters import adahedge, aggregating, baselines, bold, ewa


class LowEwa(ewa.EWA):
    """Claims these shares of the two terms of its bound, in a game whose losses span 1."""

    type = "low-ewa"
    eta: float = 0.1
    gradient: bool = False
    shares: tuple[float, float] = (1, 1)

    def guarantees(self, setup):
        penalty, rate = -self.shares[0] * np.log(setup.prior(self.prior)) / self.eta, self.shares[1] * self.eta / 8
        return [RegretBound(penalty=penalty, offset=lambda progress: rate * progress.rounds, pack_limit=1)]


def root_bound(factor, constant, setup):
    rate = np.log(len(setup.experts)) / 2
    return [RegretBound(penalty=constant, offset=lambda now: factor * np.sqrt(rate * now.rounds), pack_limit=1)]


class HopefulLeader(baselines.FollowTheLeader):
    type = "hopeful-leader"
    factor: float = 50

    def guarantees(self, setup):
        return root_bound(self.factor, 0, setup)


class LowAdaHedge(adahedge.AdaHedge):
    type = "low-adahedge"
    factor: float = 0.6

    def guarantees(self, setup):
        return root_bound(self.factor, 5, setup)


class FewExperts(aggregating.AA):
    """Its bound stops growing at this many experts, and takes no notice of the prior."""

    type = "few-experts"
    most: int = 15

    def guarantees(self, setup):
        return [RegretBound(penalty=np.log(min(len(setup.experts), self.most)) / self.rate(setup), pack_limit=1)]


class Queue(Learner):
    """Gives each outcome to the copy that has waited longest."""

    def __init__(self, base, setup):
        self.base, self.setup, self.free, self.waiting = base, setup, [], deque()

    def predict(self, pack):
        copies = [self.free.pop() if self.free else self.base.start(self.setup) for _ in range(len(pack))]
        self.waiting.extend(copies)
        return np.concatenate([copy.predict(pack[t : t + 1]) for t, copy in enumerate(copies)])

    def observe(self, pack, predictions, outcomes):
        for t in range(len(pack)):
            self.free.append(copy := self.waiting.popleft())
            copy.observe(pack[t : t + 1], predictions[t : t + 1], outcomes[t : t + 1])


class InOrderBold(bold.Bold):
    type = "in-order-bold"

    def start(self, setup):
        return Queue(self.base, setup)
