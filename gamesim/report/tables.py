"""A study as tables of text, which the terminal and the report both show."""

import itertools
import math
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from gamesim.contracts.guarantee import Verdict
from gamesim.report.statistics import Repeats, Spread
from gamesim.report.study_data import Comparison, StudyData
from gamesim.report.text_table import Cells, Rounded, TextTable, lay_out, number_texts
from gamesim.text import brief, first_few

_LATEST_FORECASTS = 12


def tables(study: StudyData) -> list[TextTable]:
    built = [build(study) for build in (_losses, _segments, _oracles, _published, _guarantees, _forecasts)]
    return [table for table in built if table.rows or table.notes]


def _losses(study: StudyData) -> TextTable:
    rows, notes, alone = [], [], len(study.plan.seeds) == 1
    # Rounded, because shuffling changes the last digits of a sum.
    best = {(name := one.best_expert, float(f"{one.expert_losses.get(name or '', 0):.9g}")) for one in study.results}
    for group in study.repeats:
        row, loss = _who(study, group), group.loss
        row |= {"loss" if alone else "mean loss": loss.mean, "95% CI": None, "std": None}
        if loss.interval and loss.varies:
            for heading, sign, figure in ("95% CI", "±", loss.interval[1] - loss.mean), ("std", "", loss.std or 0.0):
                row[heading] = Rounded.of(figure, f"{sign}{float(f'{figure:.2g}'):,g}")
        row |= [group.first.game.metric(group.mean_loss())]
        if group.first.expert_losses:
            row["best expert"] = group.first.best_expert if alone and len(best) > 1 else None
            row["regret"] = Spread.of(one.regrets[one.best_expert or ""] for one in group.results).mean
        rows.append(row)
    if any(group.loss.interval and not group.loss.varies for group in study.repeats):
        notes.append("A loss that is the same with every seed has no interval. Other data would give another loss.")
    if any(result.missing for result in study.results):
        notes.append("Regret is the largest against any expert, over the rounds in which that expert was awake.")
    expert, least = best.pop()
    if expert is not None and not best:
        notes.append(f"Best expert: {expert}, with loss {number_texts([least])[0]}.")
    return lay_out("Losses", rows, notes)


def _segments(study: StudyData) -> TextTable:
    rows = []
    for group in study.repeats:
        metric, names = group.first.game.metric, group.first.segments
        scores = {name: dict([("loss", group.segment(name).mean), metric(group.mean_loss(name))]) for name in names}
        rows += _by_segment(_who(study, group), scores, side_by_side=len(study.scenario.segments) <= 2)
    return lay_out("Segments", rows)


def _by_segment(who: Cells, scores: Mapping[str, Cells], *, side_by_side: bool) -> list[Cells]:
    """One row with columns for each segment, where they fit a terminal, or else a row for each."""
    if not side_by_side:
        return [who | {"segment": name} | cells for name, cells in scores.items()]
    wide = {f"{name} {heading}".strip(): cell for name, cells in scores.items() for heading, cell in cells.items()}
    return [who | wide] if scores else []


def _oracles(study: StudyData) -> TextTable:
    """Against an oblivious Reality all forecasters share the oracles, so a row says whose it is only if it must."""
    groups = [(_who(study, group), group) for group in study.repeats if group.first.oracles]
    found = [[result.oracles for result in group.results] for _, group in groups]
    for keys in (), ("settings",), ("settings", "forecaster"):
        owners = [{key: who[key] for key in keys} for who, _ in groups]
        last = {brief(owner): position for position, owner in enumerate(owners)}
        if all(found[last[brief(owner)]] == oracles for owner, oracles in zip(owners, found, strict=True)):
            break
    rows = []
    for shown in last.values():
        group = groups[shown][1]
        for position, oracle in enumerate(group.first.oracles):
            loss = Spread.of(result.oracles[position]["loss"] for result in group.results).mean
            metric = dict([group.first.game.metric(loss / (oracle["rounds"] or math.nan))])
            choice = _choice(oracle) if len(group.results) == 1 else None
            rows.append(owners[shown] | {"oracle": oracle["name"], "loss": loss, **metric, "choice": choice})
    return lay_out("Oracles, chosen with hindsight", rows)


def _choice(oracle: Mapping[str, Any]) -> str:
    """The first few turns of a sequence, or the heaviest few weights."""
    if "sequence" in oracle:
        return first_few([f"{turn['expert']} from {turn['round']:,}" for turn in oracle["sequence"]])
    weights = sorted(oracle.get("weights", {}).items(), key=lambda item: -abs(item[1]))
    if len(weights) > 1 and weights[0][1] == weights[-1][1]:
        return f"{len(weights):,} equal weights"
    return first_few([expert if weight == 1 else f"{weight:.2g} {expert}" for expert, weight in weights])


def _published(study: StudyData) -> TextTable:
    if not (published := study.scenario.published) or not study.published:
        return lay_out("", [])
    digits = max(len(np.format_float_positional(one.published).partition(".")[2]) for one in study.published)
    segments, rows = {one.segment for one in study.published}, []
    whole, paper, ours = "" if segments == {None} else "overall", f".{digits}f", f".{digits + 1}f"
    for _, comparisons in itertools.groupby(study.published, lambda one: (one.forecaster, one.settings)):
        scores = {}
        for one in comparisons:
            scores[one.segment or whole] = {"paper": _rounded(one.published, paper), "ours": _rounded(one.ours, ours)}
        rows += _by_segment(_who(study, one), scores, side_by_side=len(segments) <= 3)
    scale = "" if published.scale == 1 else f"{published.scale:g} times "
    gap = max(abs(one.ours - one.published) for one in study.published)
    note = f"Each is {scale}the {published.measure} loss. The largest difference is {gap:{ours}}."
    return lay_out("Published figures", rows, [note, f"Source: {published.source}"])


def _guarantees(study: StudyData) -> TextTable:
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
            slacks = [one.slack for one, _ in found if one.slack is not None]
            used = [one.used or 0.0 for one, _ in found if one.used or one.status == "holds"]
            row = _who(study, group) | {"guarantee": name, "status": status, "reason": verdict.reason}
            row["slack"] = _rounded(min(slacks), ".4g") if slacks else None
            rows.append(row | {"used": _rounded(max(used), ".1%") if used else None})
    return lay_out("Guarantees", rows, [f"No guarantee is declared by: {', '.join(silent)}."] if silent else [])


def _forecasts(study: StudyData) -> TextTable:
    rows, most = [], max(len(group.first.forecasts) for group in study.repeats)
    for group in study.repeats:
        for forecast in group.first.forecasts[-_LATEST_FORECASTS:]:
            value = forecast["prediction"]
            cell = ", ".join(f"{one:.4f}" for one in value) if isinstance(value, list) else value
            rows.append(_who(study, group) | {"row": forecast["place"], "prediction": cell})
    cut = [f"These are the last {_LATEST_FORECASTS} of {most:,}. --json and --out give them all."]
    return lay_out("Predictions for rounds with no outcome yet", rows, cut if most > _LATEST_FORECASTS else [])


def _rounded(value: float, form: str) -> Rounded:
    return Rounded.of(value, format(value, form))


def _who(study: StudyData, one: Repeats | Comparison) -> Cells:
    """In a sweep of one forecaster, the overview names it once."""
    return {"settings": one.settings, "forecaster": None if study.swept and len(study.labels) == 1 else one.forecaster}
