"""Bounds that are false only in long or wide games, or where outcomes overtake one another.

The file also works as a plugin: gamesim verify SCENARIO --plugin tests/reference/false_bounds.py
"""

from collections import deque

import numpy as np

from gamesim import Learner
from gamesim_plugins.forecasters import bold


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

    def proof_steps(self, setup):
        return []  # so that only the bound can show the fault


EWA = {"game": "absolute", "forecasters": [{"type": "ewa", "eta": 0.1, "gradient": False}]}
FALSE_BOUNDS = {
    "ewa, 1% lower": EWA | {"claims": ["regret <= 0.99 * (log(N) / 0.1 + 0.1 * T / 8)"]},
    "ewa, rate 5% lower": EWA | {"claims": ["regret <= log(N) / 0.1 + 0.95 * 0.1 * T / 8"]},
    "follow-the-leader": {"forecasters": ["follow-the-leader"], "claims": ["regret <= 50 * sqrt(T * log(N) / 2)"]},
    "adahedge": {
        "game": "absolute",
        "forecasters": ["adahedge"],
        "claims": ["regret <= 0.6 * sqrt(T * log(N) / 2) + 5"],
    },
    "aa": {"forecasters": ["aa"], "claims": ["regret <= log(min(N, 15)) / 2"]},
    "in-order-bold": {"forecasters": ["in-order-bold", "bold"]},
}
"""Scenario keys. The claim is false or, where there is none, the first guarantee. All the others are true."""
