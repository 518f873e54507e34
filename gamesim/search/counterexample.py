"""Writing a violation down as a scenario that anyone can run."""

from typing import Any

from gamesim.contracts.plugin import Parameters
from gamesim.scenario.keys import plain
from gamesim.search.case import game_keys
from gamesim.search.findings import Counterexample
from gamesim.search.target import SCENARIO, Target
from gamesim.text import counted

MOST_TO_READ = 3_000
"""With more numbers than this, a recording says less than the few parameters of the attack that played it."""


def counterexample(target: Target) -> Counterexample | None:
    """The smallest violation as recorded rounds, or else the earliest with the Reality that played it."""
    sources, smallest, earliest = target.registry.plugins("source").values(), target.smallest, target.earliest
    if smallest and smallest.case.size[0] > MOST_TO_READ and earliest and earliest.found_by != SCENARIO:
        smallest = None
    if smallest and (recording := next(filter(None, (source.recording(smallest.case) for source in sources)), None)):
        case, verdict, finder, experts = smallest.case, smallest.verdict, smallest.found_by, smallest.case.experts
        keys: dict[str, Any] = {"reality": recording, **game_keys(case.sizes, case.lags)}
        shape = f"in a game of {counted(len(case), 'round')} in {counted(len(case.sizes), 'pack')}"
    elif earliest:
        keys, verdict, finder, experts = earliest.keys, earliest.verdict, earliest.found_by, earliest.experts
        shape = f"in round {verdict.round:,} of a game"
    else:
        return None
    shape += f", with {counted(experts, 'expert')}" * bool(experts) + " and a skewed prior" * target.skewed
    forecaster = target.forecaster
    broken, caveat = ("the check", f" Note that {verdict.reason}.") if verdict.reason else ("its bound", "")
    scenario = {
        "description": f"{forecaster.label} breaks {broken} {verdict.name!r} {shape}, found by {finder}.{caveat}",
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
