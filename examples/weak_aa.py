import numpy as np
from pydantic import Field

from gamesim import Array, Forecaster, Learner, Needs, Pack, RegretBound, Setup, log_weights


class WeakLearner(Learner):
    def __init__(self, setup: Setup, c: float) -> None:
        self.game, self.prior, self.c = setup.game, setup.prior(), c
        self.losses, self.rounds = np.zeros(len(setup.experts)), 0

    def predict(self, pack: Pack) -> Array:
        self.rounds += len(pack)
        weights = np.exp(log_weights(self.prior, self.losses, eta=self.c / np.sqrt(self.rounds)))
        return np.asarray(np.average(pack.advice, axis=1, weights=weights))

    def observe(self, pack: Pack, predictions: Array, outcomes: Array) -> None:
        self.losses += self.game.expert_losses(pack.advice, outcomes).sum(axis=0)


class WeakAA(Forecaster):
    """The Weak Aggregating Algorithm: the mean advice under the weights q_n exp(−c L_n / √T)."""

    type = "weak-aa"
    reference = "Kalnishkan and Vyugin (2008), The weak aggregating algorithm and weak mixability"
    needs = Needs.EXPERTS | Needs.ALL_AWAKE | Needs.MIXTURES

    c: float = Field(default=1.0, gt=0)
    """The learning rate in the first round."""

    def start(self, setup: Setup) -> Learner:
        return WeakLearner(setup, self.c)

    def guarantees(self, setup: Setup) -> list[RegretBound]:
        spread = setup.game.spread()
        bound = RegretBound(
            statement="Loss ≤ L_n + √T (ln(1/q_n)/c + c K D²/4)",
            penalty=-np.log(setup.prior()) / self.c,
            scale=lambda so_far: np.sqrt(so_far.rounds),
            offset=lambda so_far: np.sqrt(so_far.rounds) * self.c * so_far.largest_pack * spread**2 / 4,
            excuse=None if setup.game.convex and spread < np.inf else "the loss is not convex and bounded",
        )
        return [bound]
