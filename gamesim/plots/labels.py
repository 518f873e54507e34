"""Telling results apart in legends and titles."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from gamesim.scored_game import ScoredGame
from gamesim.text import brief, spelled


def describe(points: Sequence[Mapping[str, Any]]) -> list[str]:
    """Each point by the settings in which the points differ."""
    keys = {key for point in points for key in point}
    varied = {key for key in keys if len({brief(point.get(key)) for point in points}) > 1}
    return [spelled({key: value for key, value in point.items() if key in varied}) for point in points]


def labels(forecasters: Sequence[str], settings: Sequence[Mapping[str, Any]]) -> list[str]:
    """A distinct label for each forecaster at its point."""
    names = [", ".join(filter(None, pair)) for pair in zip(forecasters, describe(settings), strict=True)]
    counts = Counter(names)
    return [f"{name} #{number}" if counts[name] > 1 else name for number, name in enumerate(names, 1)]


def result_labels(results: Sequence[ScoredGame]) -> list[str]:
    return labels([result.forecaster for result in results], [result.settings for result in results])
