"""A bound that is written as a formula."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from gamesim.arrays import EPSILON, Array
from gamesim.compiled import PerExpert
from gamesim.contracts.guarantee import Auditor, Guarantee, Played
from gamesim.contracts.setup import Setup
from gamesim.guarantees.inequality import Inequality
from gamesim.guarantees.rounding import ROUNDINGS_PER_PREDICTION, resolution


@dataclass(frozen=True)
class FormulaBound(Guarantee):
    """An inequality such as `regret <= sqrt(T * log(N) / 2)`, for every expert and after every pack."""

    formula: str
    _: KW_ONLY
    name: str = "regret"
    prior: Array | None = None
    """q, which is uniform by default."""
    expectation: bool = False
    """Whether it is only claimed for the expectations of the two sides at the end of the game."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "statement", self.statement or self.formula + self.expectation * ", in expectation")

    def audit(self, setup: Setup) -> Auditor:
        return FormulaAuditor(self, setup)


class FormulaAuditor(Auditor):
    saves_private = False
    regrets: PerExpert
    charged: PerExpert
    squares: PerExpert

    def __init__(self, guarantee: FormulaBound, setup: Setup) -> None:
        self._inequality, self._expectation = Inequality(guarantee.formula), guarantee.expectation
        self._prior = setup.prior() if guarantee.prior is None else guarantee.prior
        self._resolution = resolution(setup.game)
        self.regrets, self.charged, self.squares = np.zeros((3, len(setup.experts)))
        self.own = np.zeros(2)
        """The forecaster's loss, and the sum of the sizes of its finite losses."""

    @np.errstate(all="ignore")  # a side that is not a number is a violation
    def check(self, played: Played) -> None:
        values, finite_loss = self._advance(played)
        rounds, inequality = played.progress.rounds, self._inequality
        measured, bound, _ = np.broadcast_arrays(inequality.measured(values), inequality.bound(values), values["T"])
        if "regret" in values and np.isneginf(self.regrets).any():
            bound = np.where(np.isneginf(values["regret"]), np.inf, bound)  # the expert's loss is infinite
        # The tolerance is how far the sides move when the forecaster's loss moves by its rounding error.
        rounding = EPSILON * values["T"]
        error = rounding * (finite_loss + ROUNDINGS_PER_PREDICTION * self._resolution)
        tolerance = error
        if (measured > bound).any():
            moved = values | {name: values[name] + error for name in ("loss", "regret") if name in values}
            shift = np.abs(inequality.measured(moved) - measured) + np.abs(inequality.bound(moved) - bound)
            tolerance = np.nan_to_num(shift + rounding * ROUNDINGS_PER_PREDICTION * np.abs(bound), posinf=0.0)
        self.record(rounds, measured, bound, tolerance)
        if self._expectation:
            self.sides = [side[-1].tolist() for side in np.broadcast_arrays(measured, bound, tolerance)]

    def _advance(self, played: Played) -> tuple[dict[str, Any], Array]:
        """Each quantity in the formula after each pack, as (packs, experts) or less, and the sum of finite losses."""
        progress, names, ends = played.progress, self._inequality.names, played.sizes.cumsum() - 1

        def carried(totals: Array, steps: Array) -> Array:
            steps[0] += totals  # in the order of play, so that it does not matter where the chunks end
            totals[:] = steps.cumsum(axis=0, out=steps)[-1]
            return steps if len(steps) == len(ends) else steps[ends]

        own, theirs = played.losses[:, None], played.expert_losses
        loss, finite_loss = np.hsplit(carried(self.own, np.hstack([own, np.nan_to_num(np.abs(own), posinf=0.0)])), 2)
        counts = {"T": progress.rounds, "K": progress.largest_pack, "D": progress.most_waiting}
        values: dict[str, Any] = {name: count[:, None].astype(np.float64) for name, count in counts.items()}
        values |= {"loss": loss, "N": float(len(self._prior)), "q": self._prior}
        if names & {"regret", "L", "V"}:
            steps = np.where(np.isnan(theirs), 0.0, own - theirs)
            if "V" in names:
                values["V"] = carried(self.squares, steps**2)
            if "L" in names:
                values["L"] = carried(self.charged, np.where(np.isnan(theirs), own, theirs))
            # The only NaN is ∞ − ∞, and nothing is promised against an expert whose loss has once been infinite.
            values["regret"] = np.fmax(carried(self.regrets, steps), -np.inf)
            np.fmax(self.regrets, -np.inf, out=self.regrets)
        return values, finite_loss
