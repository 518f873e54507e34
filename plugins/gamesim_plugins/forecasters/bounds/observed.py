"""Bounds on the regret that are formulas in the sizes S_t of the rounds so far."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from gamesim import Array, Auditor, Game, Guarantee, IntArray, Played, Setup
from gamesim.compiled import HUGE_REGRET, PerExpert, finite, inline, largest, vectorising
from gamesim_plugins.forecasters.bounds.regrets import EPSILON, Moves, check_sums, measure, moves_of, slopes_at

Terms: TypeAlias = tuple[bool, bool, bool, Array, bool, float]


class Totals(NamedTuple):
    """After some packs: T, Σ S_t², max S_t, the least S_t above 0, and K, the most rounds that waited at once."""

    rounds: Array | IntArray
    squares: Array
    largest: Array
    least: Array
    waiting: IntArray | int


@dataclass(frozen=True, kw_only=True)
class ObservedBound(Guarantee):
    """R_n ≤ formula + handicap_n. The formula never falls, and with K = 1 it is concave in T and Σ S_t² together."""

    name: str = "regret"
    allows_sleepers: bool = True
    formula: Callable[[Totals], Array]
    gradient: bool
    """Whether R_n sums the regrets of the tangents. Otherwise it is the regret itself."""
    size: Literal["span", "norm", "uncentred norm", "widest span"] = "span"
    """What S_t is, as docs/proofs.md defines each."""
    pooled: bool = False
    """Whether the sizes in a pack are added before they are squared."""
    handicaps: Array | float = 0.0
    switch: float = math.inf
    """If finite, the bound is for every sequence of experts, and grows by this with each switch."""

    def audit(self, setup: Setup) -> Auditor:
        return ObservedAuditor(self, setup)

    def for_copies(self) -> "ObservedBound":
        """By Jensen's inequality, the sum of the copies' bounds is largest if they share the totals equally."""

        def formula(so_far: Totals) -> Array:
            copies = so_far.waiting
            one = so_far._replace(rounds=so_far.rounds / copies, squares=so_far.squares / copies, waiting=1)
            return np.asarray(copies * (self.formula(one) + np.max(self.handicaps)))

        return replace(self, formula=formula, pooled=False, handicaps=0.0, switch=math.inf)


class ObservedAuditor(Auditor):
    saves_private = False
    leads: PerExpert

    def __init__(self, guarantee: ObservedBound, setup: Setup) -> None:
        self._guarantee, self._game = guarantee, setup.game
        self.leads = np.zeros(len(setup.experts)) - guarantee.handicaps
        """The largest R_s less its handicap and switches, of any sequence s that goes on with this expert."""
        self.totals = np.array([0.0, 0.0, HUGE_REGRET, 0.0])
        """Σ S_t², the largest and the least S_t, and the rounding error of the regrets."""

    def check(self, played: Played) -> None:
        bound, progress, found = self._guarantee, played.progress, np.empty((len(played.sizes), 6))
        given = _widest_spans(played, self._game) if bound.size == "widest span" else np.empty(0)
        terms = bound.gradient, "norm" in bound.size, "uncentred" in bound.size, given, bound.pooled, bound.switch
        harmless = float(min(self.bound - self.slack, self.used * self.bound))
        count = _follow(self.leads, self.totals, moves_of(played, self._game), terms, harmless, found)
        packs, measured, squares, most, least, error = found[:count].T
        rounds, waiting = (column[packs.astype(np.int64)] for column in (progress.rounds, progress.most_waiting))
        bounds = np.where(most < HUGE_REGRET, bound.formula(Totals(rounds, squares, most, least, waiting)), math.inf)
        if measured[0] <= harmless:
            self.measured, self.bound = float(measured[0]), float(bounds[0])
        else:
            self.record(rounds, measured, bounds, error + EPSILON * rounds * bounds)

    def check_state(self) -> None:
        check_sums(self.totals, 4)


def _widest_spans(played: Played, game: Game) -> Array:
    """A convex loss is steepest at the least or the greatest advice. For probabilities, the game must declare it."""
    if game.prediction_space.shape:
        return np.full(len(played), game.spread(linearised=True))
    columns, centre = np.ascontiguousarray(played.advice.T), game.prediction_space.centre
    low, high = (np.where(np.isnan(end), centre, end) for end in (np.fmin.reduce(columns), np.fmax.reduce(columns)))
    steepest = np.maximum(abs(slopes_at(low, played, game)), abs(slopes_at(high, played, game)))
    return np.asarray(steepest[:, 0] * (high - low))


@vectorising
def _follow(leads: Array, totals: Array, moves: Moves, terms: Terms, highest: float, found: Array) -> int:
    """Write rows of a pack, its largest lead and its totals, and return how many.

    The bound never falls, so only a lead above `highest`, and above all before it, can change the verdict. The last
    pack is always written.
    """
    (gradient, norm, uncentred, given, pooled, switch), (squares, most, least, error) = terms, totals
    r, t, count = np.zeros(len(leads) + 32)[16:-16], 0, 0
    for p, pack_size in enumerate(moves.sizes):
        of_pack, higher = 0.0, 0
        for _ in range(pack_size):
            rounding, above, below, higher = measure(moves, t, gradient, r), 0, 0, 0
            for n in range(len(r)):  # the bits of positive floats are in order, and a maximum of integers vectorises
                above = max(above, int(np.float64(r[n]).view(np.int64)))
                below = max(below, int(np.float64(-r[n]).view(np.int64)))
                leads[n] += r[n]
                higher += leads[n] > highest
            size = float(np.int64(above).view(np.float64) + np.int64(below).view(np.float64))
            size = finite(given[t]) if len(given) else _norm(moves, t, uncentred, r) if norm else size
            if size > 0 and switch < math.inf:
                floor = largest(_item, leads, len(r)) - switch
                for n in range(len(r)):
                    leads[n] = leads[n] if leads[n] > floor else floor
            of_pack, squares = of_pack + size, squares + (0.0 if pooled else size * size)
            most, least = max(most, size), min(least, size or least)
            error, t = error + rounding + EPSILON * len(r) * size, t + 1
        squares += of_pack * of_pack if pooled else 0.0
        if higher or p == len(found) - 1:
            highest = largest(_item, leads, len(r))
            found[count], count = (float(p), highest, squares, most, least, error), count + 1
    totals[:] = squares, most, least, error
    return count


@inline
def _norm(moves: Moves, t: int, uncentred: bool, r: Array) -> float:
    shift = squares = 0.0
    for k in range(moves.slopes.shape[1] if uncentred else 0):
        shift += finite(moves.slopes[t, k] * moves.predictions[t, k])
    for n in range(len(r)):
        squares += (r[n] - shift) ** 2
    return math.sqrt(squares)


@inline
def _item(values: Array, n: int) -> float:
    found: float = values[n]
    return found
