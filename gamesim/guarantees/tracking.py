"""A bound against every sequence of experts at once."""

import math
from dataclasses import dataclass

import numpy as np

from gamesim.arrays import EPSILON, Array, frozen
from gamesim.compiled import PerExpert, jit
from gamesim.contracts.guarantee import Auditor, Guarantee, Played
from gamesim.contracts.setup import Setup
from gamesim.guarantees.rounding import ROUNDINGS_PER_PREDICTION, resolution


@dataclass(frozen=True, kw_only=True)
class TrackingBound(Guarantee):
    """Loss ≤ factor · L_s + penalty(s_1) + m · switch + (T − 1 − m) · stay, for each sequence s with m switches."""

    name: str = "tracking"
    pack_limit: int | None = 1
    factor: float = 1.0
    penalty: Array
    switch: float
    stay: float
    rounding: float = 0.0
    """As in `RegretBound`."""

    def audit(self, setup: Setup) -> Auditor:
        return TrackingAuditor(self, setup)


class TrackingAuditor(Auditor):
    """Viterbi's recursion: for each expert, the sequence that ends there and comes closest to breaking the bound."""

    saves_private = False
    costs: PerExpert
    leads: PerExpert

    def __init__(self, guarantee: TrackingBound, setup: Setup) -> None:
        self._guarantee = guarantee
        self._resolution = resolution(setup.game) + guarantee.rounding
        self.costs = np.array(guarantee.penalty, dtype=np.float64)
        self.leads = -self.costs
        self.finite_loss = 0.0

    def check(self, played: Played) -> None:
        terms, rounds = self._guarantee, played.progress.rounds
        leads, costs = np.empty(len(played)), np.empty(len(played))
        moves = frozen(played.outcomes), played.losses, played.expert_losses
        _follow(self.leads, self.costs, *moves, terms.factor, terms.switch, terms.stay, leads, costs)
        self.finite_loss += float(played.losses[np.isfinite(played.losses)].sum())
        each_round = self.finite_loss + ROUNDINGS_PER_PREDICTION * (costs + self._resolution)
        self.record(rounds, leads + costs, costs, rounds * EPSILON * each_round)


@jit
def _follow(
    leads: Array,
    costs: Array,
    outcomes: Array,
    own_losses: Array,
    losses: Array,
    factor: float,
    switch: float,
    stay: float,
    worst_leads: Array,
    worst_costs: Array,
) -> None:
    """A sequence's cost is its share of the bound's penalties. Its lead is Loss − factor · L_s − cost."""
    for t in range(len(own_losses)):
        top = -math.inf
        for n in range(len(leads)):
            lead = leads[n] + (own_losses[t] - factor * losses[t, n])
            lead = lead if losses[t, n] == losses[t, n] else leads[n]
            leads[n] = lead if lead == lead else -math.inf
            top = max(top, leads[n])
        cost = 0.0
        for n in range(len(leads)):
            cost = max(cost, costs[n] if leads[n] == top > -math.inf else 0.0)
        worst_leads[t], worst_costs[t] = math.nan if math.isnan(own_losses[t]) else top, cost
        if math.isnan(outcomes[t]):
            continue
        for n in range(len(leads)):
            staying = leads[n] - stay
            costs[n] = cost + switch if staying < top - switch else costs[n] + stay
            leads[n] = staying if staying > top - switch else top - switch
