"""The sentences above and below a study's tables."""

from collections.abc import Sequence

from gamesim.report.study_data import StudyData

_MOST_REMARKS = 20
_COUNTS = {
    "clipped": "Values of advice clipped to the game",
    "missing": "Values of advice missing, and taken as asleep",
    "unscored": "Rounds with no outcome, predicted but not scored",
}


def overview(study: StudyData) -> list[str]:
    """The paragraphs under the title: the description, and the size of the game."""
    rounds, packs = [result.rounds for result in study.results], [result.packs for result in study.results]
    facts = [_span(rounds, "round") + ("" if packs == rounds else f" in {_span(packs, 'pack')}")]
    if any(experts := [len(result.expert_losses) for result in study.results]):
        facts.append(_span(experts, "expert"))
    played = (repeats.first.game for repeats in study.repeats)
    games = {f"{game.type or type(game).__name__} loss on {game.outcome_space}" for game in played}
    facts += [games.pop() if len(games) == 1 else f"{len(games)} games", seeds(study)]
    who = f"{study.labels[0]}: " if study.swept and len(study.labels) == 1 else ""
    description = " ".join((study.scenario.description or "").split())
    return [*filter(None, [description]), f"{who}{'; '.join(facts)}."]


def seeds(study: StudyData) -> str:
    first, count = study.plan.seeds[0], len(study.plan.seeds)
    return f"seed {first}" if count == 1 else f"{count:,} seeds from {first}"


def remarks(study: StudyData) -> list[str]:
    """The sentences under the tables: credit, dropped rows, clipped and missing advice."""
    sentences = study.remarks[:_MOST_REMARKS]
    if more := len(study.remarks) - len(sentences):
        sentences.append(f"The JSON has {more:,} more remarks.")
    for name, label in _COUNTS.items():
        if any(counts := [getattr(result, name) for result in study.results]):
            sentences.append(f"{label}: {_span(counts)}.")
    if study.resumed:
        sentences.append(f"Runs already finished in the output folder: {study.resumed:,}.")
    return sentences


def _span(counts: Sequence[int], noun: str = "") -> str:
    low, high = min(counts), max(counts)
    span = f"{low:,}" if low == high else f"{low:,} to {high:,}"
    return f"{span} {noun}{'' if span == '1' else 's'}" if noun else span
