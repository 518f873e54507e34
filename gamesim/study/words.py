"""The sentences above and below a study's tables."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gamesim.contracts.game import Game

if TYPE_CHECKING:
    from gamesim.study.study import Study

_MOST_REMARKS = 20


def overview(study: "Study") -> list[str]:
    results = study.results
    rounds, packs = [result.rounds for result in results], [result.packs for result in results]
    facts = [_count(rounds, "round") + ("" if packs == rounds else f" in {_count(packs, 'pack')}")]
    if any(experts := [len(result.expert_losses) for result in results]):
        facts.append(_count(experts, "expert"))
    games = dict.fromkeys(_game(repeats.first.game) for repeats in study.repeats)
    facts.append(next(iter(games)) if len(games) == 1 else f"{len(games)} games")
    facts.append(seeds(study))
    who = f"{study.labels[0]}: " if study.swept and len(study.labels) == 1 else ""
    description = " ".join((study.scenario.description or "").split())
    return [*filter(None, [description]), f"{who}{'; '.join(facts)}."]


def seeds(study: "Study") -> str:
    first, count = study.plan.seeds[0], len(study.plan.seeds)
    return f"seed {first}" if count == 1 else f"{count:,} seeds from {first}"


def data_remarks(study: "Study") -> list[str]:
    return list(dict.fromkeys(remark for repeats in study.repeats for remark in repeats.first.remarks))


def remarks(study: "Study") -> list[str]:
    sentences = data_remarks(study)
    if len(sentences) > _MOST_REMARKS:
        sentences[_MOST_REMARKS:] = [f"The JSON has {len(sentences) - _MOST_REMARKS:,} more remarks."]
    for counts, label in (
        ([result.clipped for result in study.results], "Values of advice clipped to the game"),
        ([result.missing for result in study.results], "Values of advice missing, and taken as asleep"),
        ([result.unscored for result in study.results], "Rounds with no outcome, predicted but not scored"),
    ):
        if any(counts):
            sentences.append(f"{label}: {_span(counts)}.")
    if study.resumed:
        sentences.append(f"Runs already finished in the output folder: {study.resumed:,}.")
    return sentences


def _game(game: Game) -> str:
    return f"{game.type or type(game).__name__} loss on {game.outcome_space}"


def _span(counts: Sequence[int]) -> str:
    low, high = min(counts), max(counts)
    return f"{low:,}" if low == high else f"{low:,} to {high:,}"


def _count(counts: Sequence[int], noun: str) -> str:
    span = _span(counts)
    return f"{span} {noun}{'' if span == '1' else 's'}"
