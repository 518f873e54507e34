"""The search for a game that breaks a guarantee: adversaries first, then Hypothesis, then shrinking."""
