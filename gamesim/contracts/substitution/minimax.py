"""The prediction whose worst excess is smallest, for each kind of prediction space. All rounds move in step."""

import numpy as np

from gamesim.arrays import Array
from gamesim.contracts.spaces import Classes, Interval, Simplex
from gamesim.contracts.substitution.descent import descend
from gamesim.contracts.substitution.mixtures import LossLimits, Mixtures

SCAN_POINTS = 33
PROBES = np.array([[0.0], [-1.0], [1.0]])


def minimax(mixtures: Mixtures, limits: LossLimits) -> Array:
    space = mixtures.game.prediction_space
    if isinstance(space, Classes):
        return _best_of(np.arange(float(space.count)), limits)
    if isinstance(space, Interval):
        return _on_interval(mixtures, limits, space)
    return _on_simplex(mixtures, limits, space)


def _best_of(candidates: Array, limits: LossLimits) -> Array:
    best: Array = candidates[limits.excess(candidates[:, None]).max(axis=2).argmin(axis=0)]
    return best


def _on_interval(mixtures: Mixtures, limits: LossLimits, space: Interval) -> Array:
    # If each outcome's loss falls and then rises, nothing is gained by going beyond the outermost experts.
    lowest, highest = mixtures.advice.min(axis=0), mixtures.advice.max(axis=0)
    low = np.maximum(np.nextafter(lowest, -np.inf), space.low)
    high = np.minimum(np.nextafter(highest, np.inf), space.high)
    best, worst = _balance(limits, np.minimum(np.maximum(mixtures.mean(), lowest), highest), low, high)
    if mixtures.game.convex or not space.bounded:
        return best
    if len(rows := np.flatnonzero(worst > limits.rounding())):
        grid, gap = np.linspace(space.low, space.high, SCAN_POINTS, retstep=True)
        start = _best_of(grid, limits[rows])
        elsewhere = (np.abs(start - best[rows]) > gap) | (limits[rows].worst(start) < worst[rows])
        rows, start = rows[elsewhere], start[elsewhere]
        if len(rows):
            low, high = np.maximum(start - gap, space.low), np.minimum(start + gap, space.high)
            other, other_worst = _balance(limits[rows], start, low, high)
            best[rows] = np.where(other_worst < worst[rows], other, best[rows])
    return best


def _balance(limits: LossLimits, point: Array, low: Array, high: Array) -> tuple[Array, Array]:
    """Find where the worst outcome that pulls the prediction up ties with the worst that pulls it down.

    This is Newton's method on the gap between those two, inside a bracket that bisection keeps shrinking.
    Returns the best prediction seen and its worst excess.
    """
    best, best_worst = point.copy(), np.full(len(point), np.inf)
    rows, reach, rounding = np.arange(len(point)), (high - low) / 1024, limits.rounding()
    for step in range(200):
        spacing = np.spacing(np.abs(point))
        probes = np.minimum(np.maximum(point + np.maximum(reach, spacing) * PROBES, low), high)
        excess = limits.excess(probes)
        here, each = excess[0], np.arange(len(rows))
        worst, below, above = excess[:, each, here.argmax(axis=1)]
        better = worst < best_worst[rows]
        best[rows[better]], best_worst[rows[better]] = point[better], worst[better]

        pulls = np.where(excess[1:] < here, here, -np.inf)
        chosen = pulls.argmax(axis=2)
        down, up = pulls[0, each, chosen[0]], pulls[1, each, chosen[1]]
        # If the worst outcome pulls neither way, the answer lies between the two probes.
        low = np.where(up == worst, point, np.where(down == worst, low, probes[1]))
        high = np.where(down == worst, point, np.where(up == worst, high, probes[2]))
        rise = excess[2, each, chosen] - excess[1, each, chosen]
        stuck = np.maximum(up, down) < worst
        move = np.where(stuck, np.nan, (up - down) * (probes[2] - probes[1]) / (rise[0] - rise[1]))

        tied = (np.abs(move) <= 2 * spacing) & (np.abs(up - down) <= rounding[rows])
        flat = (below == worst) & (above == worst)
        going = ~(tied | flat | stuck & (reach <= spacing)) & (high - low > spacing)
        if not going.any():
            break
        target = point + np.copysign(np.maximum(np.abs(move), spacing), move)
        newton = ~np.isnan(target) & (step < 8 or step % 2 == 0)
        margin = (high - low) / 64
        target = np.where(target >= high, high - margin, np.where(target <= low, low + margin, target))
        point = np.where(newton, target, (low + high) / 2)
        reach = np.fmin(np.where(newton, np.abs(move), np.inf), margin / 4)
        if not going.all():
            limits = limits[going]
            rows, point, reach, low, high = rows[going], point[going], reach[going], low[going], high[going]
    return best, best_worst


def _on_simplex(mixtures: Mixtures, limits: LossLimits, space: Simplex) -> Array:
    best = mixtures.mean()
    settled = np.zeros(len(best), dtype=bool)
    if mixtures.game.outcome_space == Classes(space.count):
        best, settled = _equalise(limits, best)
    unmet = limits.worst(best) > 16 * limits.rounding()
    for row in np.flatnonzero(unmet & ~(settled & limits.relative)):
        best[row : row + 1] = descend(space, limits[row : row + 1].excess, best[row : row + 1])[0]
    return best


def _equalise(limits: LossLimits, start: Array) -> tuple[Array, Array]:
    """Newton's method for equal excesses on the classes that get any probability, and no larger ones on the rest.

    For a proper loss that point is the minimax. Returns the best prediction seen, and whether it is that point.
    """
    count = start.shape[1]
    identity = np.eye(count)
    # A loss that is infinite on the boundary needs small probabilities to full relative precision.
    logarithmic = np.isinf(limits.game.loss(identity[:, None], np.arange(float(count))[None])).any()
    offsets = 1e-7 * np.eye(count + 1, count, -1)[:, None]
    point = np.maximum(start, np.where(limits.allowed < np.inf, 1e-300, 0.0)) if logarithmic else start
    best, best_worst = start.copy(), np.full(len(start), np.inf)
    settled, rows, rounding = np.zeros(len(start), dtype=bool), np.arange(len(start)), limits.rounding()
    noise = 1e3 * rounding * (np.maximum(1, 1 / limits.allowed.min(axis=1)) if limits.relative else 1)
    for _ in range(30):
        probes = point * (1 + offsets) if logarithmic else point + offsets
        probes /= probes.sum(axis=2, keepdims=True)
        point, excess = probes[0], limits.excess(probes)
        here, worst = excess[0], excess[0].max(axis=1)
        better = worst < best_worst[rows]
        best[rows[better]], best_worst[rows[better]] = point[better], worst[better]
        level = np.where(point > 0, here, np.inf).min(axis=1)
        settled[rows] = worst - level <= noise[rows]
        going = (worst - level > rounding[rows] * np.where(better, 1, 1e3)) & np.isfinite(worst - level)
        if not going.any():
            break
        limits, rows, point, excess = limits[going], rows[going], point[going], excess[:, going]

        # The unknowns are the moves and the common level. The last equation keeps the probabilities' sum.
        active = (point > 0) | (excess[0] > np.einsum("rc,rc->r", point, np.where(point > 0, excess[0], 0))[:, None])
        slopes = np.nan_to_num((excess[1:] - excess[0]).transpose(1, 2, 0) / 1e-7, posinf=0, neginf=0)
        system, sides = np.zeros((len(rows), count + 1, count + 1)), np.zeros((len(rows), count + 1, 1))
        system[:, :-1, :-1] = np.where(active[..., None], slopes, identity)
        system[:, :-1, -1], system[:, -1, :-1] = active, point if logarithmic else 1.0
        sides[:, :-1, 0] = np.where(active, -excess[0], 0.0)
        system[np.linalg.det(system) == 0] = np.eye(count + 1)
        move = np.nan_to_num(np.linalg.solve(system, sides)[:, :-1, 0], posinf=0, neginf=0)
        point = point * np.exp(np.clip(move, -30, 30)) if logarithmic else np.maximum(point + move, 0.0)
    return best, settled
