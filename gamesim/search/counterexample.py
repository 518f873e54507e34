"""Writing a violation down as a scenario that anyone can run."""

from typing import Any

from gamesim.contracts.plugin import Parameters
from gamesim.scenario.keys import plain
from gamesim.search.findings import Counterexample
from gamesim.search.target import Target
from gamesim.text import counted


def counterexample(target: Target) -> Counterexample | None:
    """The smallest violation as recorded rounds, or else the first with the Reality that played it."""
    sources, smallest = target.registry.plugins("source").values(), target.smallest
    if smallest and (recording := next(filter(None, (source.recording(smallest.case) for source in sources)), None)):
        case, verdict, finder = smallest.case, smallest.verdict, smallest.found_by
        packs = case.sizes if len(case.sizes) < len(case) else None
        keys: dict[str, Any] = {"reality": recording, "packs": packs, "delay": case.delay or None}
        shape = f" of {counted(len(case), 'round')} in {counted(len(case.sizes), 'pack')}"
        shape += f", with {counted(case.experts, 'expert')}," if case.experts else ""
    elif target.first:
        (verdict, finder, keys), shape = target.first, ""
    else:
        return None
    forecaster = target.forecaster
    scenario = {
        "description": f"{forecaster.label} breaks its bound {verdict.name!r} in a game{shape} found by {finder}.",
        "game": target.game,
        "forecasters": [forecaster],
        "claims": target.claims or None,
        "seed": target.seed,
    } | keys
    return Counterexample({key: _spec(value) for key, value in scenario.items() if value is not None}, verdict, finder)


def _spec(value: object) -> object:
    """Plain data. A plugin's parameters that are null by default, and still are, would only be clutter."""
    if isinstance(value, list):
        return [_spec(item) for item in value]
    if not isinstance(value, Parameters):
        return plain(value)
    unset = {key for key, field in type(value).model_fields.items() if field.default is None}
    return {key: item for key, item in value.spec().items() if item is not None or key not in unset}
