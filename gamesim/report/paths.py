"""Keeping this machine's folders out of a report, which is meant to be mailed."""

import copy
import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from gamesim.report.study_data import StudyData
from gamesim.text import short_names


def with_short_paths(study: StudyData) -> tuple[StudyData, dict[str, Any]]:
    """The study and its scenario, with each absolute path cut to the shortest ending that no other path has."""
    spec, texts = study.plan.spec(), list[str]()
    _map_texts([spec, *(point.settings for point in study.plan.points)], texts.append)
    endings = short_names({text for text in texts if os.path.isabs(text) and os.path.basename(text)}, os.sep)

    def shorten(value: Any) -> Any:
        return _map_texts(value, lambda text: endings.get(text, text))

    plan = copy.copy(study.plan)
    plan.points = [replace(point, settings=shorten(point.settings)) for point in plan.points]
    if plan.points != study.plan.points:
        results = [replace(result, settings=shorten(result.settings)) for result in study.results]
        study = replace(study, plan=plan, results=results)
    return study, shorten(spec)


def _map_texts(value: Any, change: Callable[[str], object]) -> Any:
    if isinstance(value, dict):
        return {key: _map_texts(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [_map_texts(item, change) for item in value]
    return change(value) if isinstance(value, str) else value
