"""Copies of one learner, run as one: a router gives each round to one of them."""

from dataclasses import replace

import numpy as np

from gamesim.arrays import Array
from gamesim.compiled.learner import CompiledLearner, Router
from gamesim.contracts.forecaster import Forecaster, Learner
from gamesim.contracts.rounds import ARRIVAL, Pack
from gamesim.contracts.setup import Setup
from gamesim.weights import weights_of


def copies_of(base: Forecaster, setup: Setup, router: Router) -> Learner:
    """As many copies as the router asks for. Each sees packs of 1, and those of a compiled learner stay compiled."""
    alone = replace(setup, largest_pack=1)
    first = base.start(alone)
    if type(first) is CompiledLearner and not first.router:
        first.route_by(router, setup.largest_pack or 1)
        return first
    return Copies(first, base, alone, router)


class Copies(Learner):
    saves_private = False

    def __init__(self, first: Learner, base: Forecaster, setup: Setup, router: Router) -> None:
        self._base, self._setup = base, setup
        self.router, self.copies = router, [first]
        self.note_size = 1 + first.note_size

    def predict(self, pack: Pack) -> Array:
        return np.concatenate([copy.predict(alone) for copy, alone in self._routed(pack, len(pack))])

    def observe(self, pack: Pack, predictions: Array, outcomes: Array) -> None:
        for t, (copy, alone) in enumerate(self._routed(pack, ARRIVAL)):
            copy.observe(alone, predictions[t : t + 1], outcomes[t : t + 1])

    def forget(self, pack: Pack) -> None:
        for copy, alone in self._routed(pack, ARRIVAL):
            copy.forget(alone)

    def weights(self) -> Array | None:
        return weights_of(self.copies[0], len(self._setup.experts))

    @property
    def count(self) -> int:
        return len(self.copies)

    @count.setter
    def count(self, count: int) -> None:
        """Start more copies if there are fewer."""
        for number in range(len(self.copies), count):
            self.copies.append(self._base.start(replace(self._setup, seed=(*self._setup.seed, number))))

    def _routed(self, pack: Pack, move: int) -> list[tuple[Learner, Pack]]:
        notes = np.array(pack.notes, order="C")
        self.count = self.router.route(np.array([(row, move) for row in range(len(pack))]).reshape(-1, 2), notes)
        pack.notes[:, 0] = notes[:, 0]
        rest = Pack(pack.advice, pack.objects, pack.notes[:, 1:])
        return [(self.copies[int(number)], rest[t : t + 1]) for t, number in enumerate(notes[:, 0])]
