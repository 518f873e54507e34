"""A study as tables of text, which the terminal and the report both show."""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from gamesim.guarantees.base import Verdict
from gamesim.results import Result
from gamesim.study.comparison import Comparison
from gamesim.study.layout import Row, Table, lay_out, lay_out_verdicts, number_texts
from gamesim.study.statistics import Repeats, Spread
from gamesim.text import brief, first_few, short_names

if TYPE_CHECKING:
    from gamesim.study.study import Study

_LATEST_FORECASTS = 12


def tables(study: "Study") -> list[Table]:
    built = [build(study) for build in (_losses, _segments, _oracles, _published, _guarantees, _forecasts)]
    return [table for table in built if table.rows or table.notes]


def best_expert(result: Result) -> str | None:
    """The expert with the least loss. Sleepers' losses are not comparable, so then it is the one with most regret."""
    if result.missing:
        return max(result.regrets, key=result.regrets.__getitem__, default=None)
    return min(result.expert_losses, key=result.expert_losses.__getitem__, default=None)


def _losses(study: "Study") -> Table:
    rows, notes, best = [], [], {_best(result) for result in study.results}
    for group in study.repeats:
        row, loss = _who(study, group), group.loss
        if len(group.results) == 1:
            row |= _ours({"loss": loss.mean})
        else:
            row |= _figures({"mean loss": loss.mean} | _uncertainty(loss))
        row |= _ours(dict([group.first.game.metric(group.mean_loss())]))
        if group.first.expert_losses:
            if len(best) > 1 and len(group.results) == 1:
                row |= _ours({"best expert": best_expert(group.first)})
            row |= _ours({"regret": Spread.of(one.regrets[best_expert(one) or ""] for one in group.results).mean})
        rows.append(row)
    if any(group.loss.std is not None and not group.loss.varies for group in study.repeats):
        notes.append("A loss that is the same with every seed has no interval. Other data would give another loss.")
    if any(result.missing for result in study.results):
        notes.append("Regret is the largest against any expert, over the rounds in which that expert was awake.")
    if len(best) == 1 and (only := best.pop()):
        notes.append(f"Best expert: {only[0]}, with loss {number_texts([only[1]])[0]}.")
    return lay_out("Losses", rows, notes)


def _uncertainty(loss: Spread) -> dict[str, str | None]:
    if loss.interval is None or not loss.varies:
        return {"95% CI": None, "std": None}
    return {"95% CI": f"±{loss.interval[1] - loss.mean:.2g}", "std": f"{loss.std:.2g}"}


def _best(result: Result) -> tuple[str, float] | None:
    """Rounded, because shuffling changes the last digits of a sum."""
    expert = best_expert(result)
    return None if expert is None else (expert, float(f"{result.expert_losses[expert]:.9g}"))


def _segments(study: "Study") -> Table:
    rows = []
    for group in study.repeats:
        who, scores = _who(study, group), {}
        for name in group.first.segments:
            scores[name] = dict([("loss", group.segment(name).mean), group.first.game.metric(group.mean_loss(name))])
        rows += _by_segment(who, scores, side_by_side=len(study.scenario.segments) <= 2)
    return lay_out("Segments", rows)


def _by_segment(who: Row, scores: Mapping[str, Mapping[str, str | float]], *, side_by_side: bool) -> list[Row]:
    """One row with columns for each segment, where they fit a terminal, or else a row for each."""
    if not side_by_side:
        return [who | _ours({"segment": name}) | _figures(cells) for name, cells in scores.items()]
    wide = {f"{name} {heading}".strip(): cell for name, cells in scores.items() for heading, cell in cells.items()}
    return [who | _figures(wide)] if scores else []


def _oracles(study: "Study") -> Table:
    """Against an oblivious Reality all forecasters share the oracles, so a row says whose it is only if it must."""
    groups = [group for group in study.repeats if group.first.oracles]
    if _agree(groups, lambda _: ""):
        shown: list[tuple[Row, Repeats]] = [({}, group) for group in groups[:1]]
    elif _agree(groups, lambda one: brief(one.settings)):
        shown = list({brief(one.settings): (_point(one.settings), one) for one in groups}.values())
    else:
        shown = [(_who(study, group), group) for group in groups]
    rows = []
    for who, group in shown:
        for position, oracle in enumerate(group.first.oracles):
            loss = Spread.of(result.oracles[position]["loss"] for result in group.results).mean
            scored = oracle["rounds"]
            metric = dict([group.first.game.metric(loss / scored if scored else math.nan)])
            choice = _choice(oracle) if len(group.results) == 1 else None
            rows.append(who | _ours({"oracle": oracle["name"], "loss": loss, **metric, "choice": choice}))
    return lay_out("Oracles, chosen with hindsight", rows)


def _choice(oracle: Mapping[str, Any]) -> str:
    """The first few turns of a sequence, or the heaviest few weights."""
    if "sequence" in oracle:
        parts = [f"{turn['expert']} from {turn['round']:,}" for turn in oracle["sequence"]]
    else:
        weights = sorted(oracle.get("weights", {}).items(), key=lambda item: -abs(item[1]))
        if len(weights) > 1 and weights[0][1] == weights[-1][1]:
            return f"{len(weights):,} equal weights"
        parts = [expert if weight == 1 else f"{weight:.2g} {expert}" for expert, weight in weights]
    return first_few(parts)


def _agree(groups: Sequence[Repeats], key: Callable[[Repeats], str]) -> bool:
    found = [(key(group), [result.oracles for result in group.results]) for group in groups]
    last = dict(found)
    return all(last[name] == oracles for name, oracles in found)


def _published(study: "Study") -> Table:
    if not (published := study.scenario.published) or not study.published:
        return lay_out("", [])
    digits = max(len(np.format_float_positional(one.published).partition(".")[2]) for one in study.published)
    segments, rows = {one.segment for one in study.published}, []
    whole = "" if segments == {None} else "overall"
    for _, comparisons in itertools.groupby(study.published, lambda one: (one.forecaster, one.settings)):
        scores = {}
        for one in comparisons:
            scores[one.segment or whole] = {
                "paper": f"{one.published:.{digits}f}",
                "ours": f"{one.ours:.{digits + 1}f}",
            }
        rows += _by_segment(_who(study, one), scores, side_by_side=len(segments) <= 3)
    scale = "" if published.scale == 1 else f"{published.scale:g} times "
    gap = max(abs(one.ours - one.published) for one in study.published)
    notes = [f"Each is {scale}the {published.measure} loss. The largest difference is {gap:.{digits + 1}f}."]
    return lay_out("Published figures", rows, [*notes, f"Source: {published.source}"])


def _guarantees(study: "Study") -> Table:
    rows, silent = [], dict[str, None]()
    for group in study.repeats:
        by_name: dict[tuple[str, str], list[tuple[Verdict, int]]] = defaultdict(list)
        for result in group.results:
            for verdict in result.guarantees:
                by_name[verdict.name, verdict.status].append((verdict, result.settings["seed"]))
        if not by_name:
            silent[group.forecaster] = None
        for (name, status), found in by_name.items():
            verdict, seed = found[0]
            if len(found) < len(group.results):
                status += f" in {len(found):,} of {len(group.results):,}"
            if verdict.round is not None:
                status += f" at round {verdict.round:,}" + (f" (seed {seed})" if len(group.results) > 1 else "")
            slack = min((one.slack for one, _ in found if one.slack is not None), default=None)
            used = max((one.used or 0.0 for one, _ in found if one.used or one.status == "holds"), default=None)
            figures = _figures({"slack": _optional(slack, ".4g"), "used": _optional(used, ".1%")})
            rows.append((_who(study, group) | _ours({"guarantee": name, "status": status}) | figures, verdict.reason))
    notes = [f"No guarantee is declared by: {', '.join(silent)}."] if silent else []
    return lay_out_verdicts("Guarantees", rows, notes)


def _forecasts(study: "Study") -> Table:
    rows, most = [], 0
    for group in study.repeats:
        most = max(most, len(group.first.forecasts))
        for forecast in group.first.forecasts[-_LATEST_FORECASTS:]:
            value = forecast["prediction"]
            cell = ", ".join(f"{one:.4f}" for one in value) if isinstance(value, list) else value
            rows.append(_who(study, group) | _ours({"row": forecast["place"], "prediction": cell}))
    cut = [f"These are the last {_LATEST_FORECASTS} of {most:,}. --json and --out give them all."]
    return lay_out("Predictions for rounds with no outcome yet", rows, cut if most > _LATEST_FORECASTS else [])


def _who(study: "Study", one: Repeats | Comparison) -> Row:
    """In a sweep of one forecaster, the overview names it once."""
    alone = study.swept and len(study.labels) == 1
    return _point(one.settings) | _ours({"forecaster": None if alone else one.forecaster})


def _point(settings: Mapping[str, Any]) -> Row:
    names = short_names(list(settings))
    return {("setting", names[key]): brief(value) for key, value in settings.items()}


def _figures(cells: Mapping[str, str | float | None]) -> Row:
    return {("number", heading): cell for heading, cell in cells.items()}


def _ours(cells: Mapping[str, str | float | None]) -> Row:
    return {("", heading): cell for heading, cell in cells.items()}


def _optional(value: float | None, style: str) -> str | None:
    return None if value is None else format(value, style)
