"""The K29 family as its formulas read: a direct sum over the past, and bisection to the last bit."""

import math

import numpy as np


def constant(x, other):
    return 1.0


def polynomial(degree):
    return lambda x, other: float(np.dot(x, other)) ** degree


def match(degree):
    return lambda x, other: float(np.sum(x == other)) ** degree


def gaussian(width):
    return lambda x, other: math.exp(-float(np.sum((x - other) ** 2)) / (2 * width**2))


def bisect(s):
    low, high = 0.0, 1.0
    for _ in range(53):
        middle = (low + high) / 2
        low, high = (middle, high) if s(middle) > 0 else (low, middle)
    return 0.0 if low == 0 else high


def forecast(name, weights, diagonal, forecasts, outcomes, sigma=0.1, prior=0.5):
    """One forecast. `weights` has K(x_n, x_i) for each past round, and `diagonal` is K(x_n, x_n)."""
    if name == "k29-pure":
        if math.fsum(weights) == 0 == math.fsum(weights * outcomes):
            return prior
        return bisect(lambda p: math.fsum(weights * (outcomes - p)))

    # Rounds with equal forecasts share a Gaussian, and Gaussians with different centres cannot cancel.
    centres = np.unique(forecasts)
    levels = np.array([math.fsum((weights * (outcomes - forecasts))[forecasts == c]) for c in centres])
    slopes = np.array([math.fsum(weights[forecasts == c]) * (name == "k29-variant") for c in centres])
    live = (levels != 0) | (slopes != 0)
    centres, levels, slopes = centres[live], levels[live], slopes[live]
    star = diagonal if name == "k29-star" else 0.0
    if not live.any() and not star:
        return prior

    def s(p):
        exponents = -((p - centres) ** 2) / (4 * sigma**2)
        line = star * (1 - 2 * p) / 2
        if not line:  # a positive factor changes no sign, and prevents underflow
            exponents -= exponents.max(initial=-np.inf)
        return math.fsum(np.exp(exponents) * (levels + slopes * (centres - p))) + line

    return bisect(s)


def play(name, outcomes, objects, kernel=constant, sizes=None, lag=0, follow=None, **parameters):
    """All the forecasts. Outcomes arrive `lag` rounds after their pack ends.

    With `follow`, each round is forecast from those past forecasts, so that rounding errors cannot pile up.
    """
    forecasts = np.zeros(len(outcomes))
    past_forecasts = forecasts if follow is None else follow
    first = 0
    for size in [1] * len(outcomes) if sizes is None else sizes:
        past = [i for i in range(first - lag) if not math.isnan(outcomes[i])]
        for n in range(first, first + size):
            weights = np.array([kernel(objects[n], objects[i]) for i in past])
            diagonal = kernel(objects[n], objects[n])
            forecasts[n] = forecast(name, weights, diagonal, past_forecasts[past], outcomes[past], **parameters)
        first += size
    return forecasts


def sides(name, forecasts, outcomes, objects, kernel=constant, sigma=0.1):
    """The two sides of the guarantee after each round."""
    gram = np.array([[kernel(x, other) for other in objects] for x in objects])
    gram *= np.exp(-((forecasts[:, None] - forecasts) ** 2) / (4 * sigma**2))
    r = outcomes - forecasts
    left = np.array([r[:n] @ gram[:n, :n] @ r[:n] for n in range(1, len(r) + 1)])
    return left, np.cumsum((forecasts * (1 - forecasts) if name == "k29-star" else r**2) * np.diag(gram))


def double_sum(forecasts, outcomes, objects, kernel=constant, sigma=0.1):
    """The left side after the last round, for a game that is too long for `sides` but has few distinct objects."""
    distinct, which = np.unique(objects, axis=0, return_inverse=True)
    which = which.ravel()  # NumPy 2.0.0 gives a column
    gram = np.array([[kernel(x, other) for other in distinct] for x in distinct])
    r = outcomes - forecasts
    return math.fsum(
        r[i] * (r * gram[which[i], which]) @ np.exp(-((forecasts[i] - forecasts) ** 2) / (4 * sigma**2))
        for i in range(len(r))
    )
