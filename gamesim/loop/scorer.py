"""The score of one game and the checks of its guarantees, worked out from the transcript alone."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from gamesim.arrays import Array, IntArray, frozen
from gamesim.compiled import jit
from gamesim.contracts.guarantee import Auditor, Guarantee, Played, Progress, Verdict
from gamesim.contracts.rounds import Stretch
from gamesim.contracts.setup import Setup
from gamesim.errors import PluginError, blaming, definition_of
from gamesim.guarantees.expectation import NEEDS_SEEDS
from gamesim.guarantees.regret import regret_after
from gamesim.loop.pending import NOBODY_WAITING
from gamesim.results import Score


class Scorer:
    """Takes the transcript a few packs at a time. Its totals do not depend on how many."""

    def __init__(
        self,
        setup: Setup,
        guarantees: Sequence[Guarantee],
        segments: Mapping[str, tuple[int, int]] | None = None,
        title: str = "The forecaster",
    ) -> None:
        self._title = title
        self._game, self._experts, self.guarantees = setup.game, setup.experts, guarantees
        self._segments = segments or {}
        self.rounds = self.packs = self.unscored = self.missing = 0
        self.loss = 0.0
        self.expert_losses = np.zeros(len(setup.experts))
        self.regrets = np.zeros(len(setup.experts))
        self.largest_pack = self.smallest_pack = self.most_waiting = 0
        self.segments = {name: [0, 0.0] for name in self._segments}
        with blaming(title, "to start the checks of its guarantees"):
            self.auditors = [guarantee.audit(setup) for guarantee in guarantees]
        self.excuses = [guarantee.excuse for guarantee in guarantees]

    def score(
        self, stretch: Stretch, predictions: Array, waiting: IntArray = NOBODY_WAITING, lags: IntArray | None = None
    ) -> None:
        """Score some packs. `waiting` says, for each, how many earlier outcomes had yet to arrive."""
        unknown = np.isnan(stretch.outcomes)
        unscored = int(np.count_nonzero(unknown))
        losses, expert_losses = self._losses(stretch, predictions, unknown if unscored else None)
        self._score_segments(losses, unknown)
        self.loss, absent = _tally(self.loss, self.expert_losses, self.regrets, losses, expert_losses)
        missing = int(absent) - unscored * len(self._experts)
        progress = self._advance(stretch.sizes, waiting)
        self.missing += missing
        self.unscored += unscored
        played = Played(*_fields(stretch), predictions, losses, expert_losses, progress, lags)
        for number, guarantee in enumerate(self.guarantees):
            if self.excuses[number] is None:
                packs, self.excuses[number] = _reach(guarantee, played, waiting, missing > 0)
                if packs:
                    with blaming(self._title, f"in the check of {guarantee.name!r}, by round {self.rounds}"):
                        self.auditors[number].check(played if packs == len(stretch.sizes) else _head(played, packs))

    def verdicts(self) -> list[Verdict]:
        return list(map(_verdict, self.guarantees, self.auditors, self.excuses))

    def readings(self) -> dict[str, tuple[float, float]]:
        """The two sides of each guarantee now."""
        return {
            guarantee.name: (math.nan, math.nan) if excuse else (auditor.measured, auditor.bound)
            for guarantee, auditor, excuse in zip(self.guarantees, self.auditors, self.excuses, strict=True)
        }

    def scores(self) -> dict[str, Any]:
        """The scorer's share of a `Result`."""
        return {
            "rounds": self.rounds,
            "packs": self.packs,
            "loss": self.loss,
            "expert_losses": dict(zip(self._experts, self.expert_losses.tolist(), strict=True)),
            "regrets": dict(zip(self._experts, self.regrets.tolist(), strict=True)),
            "guarantees": self.verdicts(),
            "segments": {name: Score(int(rounds), loss) for name, (rounds, loss) in self.segments.items()},
            "unscored": self.unscored,
            "missing": self.missing,
        }

    def _losses(self, stretch: Stretch, predictions: Array, unknown: Any) -> tuple[Array, Array]:
        outcomes, game = stretch.outcomes, self._game
        if unknown is not None:
            outcomes = np.where(unknown, game.outcome_space.centre, outcomes)
        with blaming(f"The game {game.type!r}", f"from round {self.rounds + 1} on"):
            losses = np.ascontiguousarray(game.loss(predictions, outcomes), dtype=np.float64)
            experts = game.expert_losses(stretch.advice, outcomes) if self._experts else np.empty((len(outcomes), 0))
        if losses.shape != outcomes.shape or experts.shape != stretch.advice.shape[:2]:
            raise PluginError(f"The game {game.type!r} must give one loss for each pair of prediction and outcome.")
        if unknown is not None:
            losses, experts = np.where(unknown, 0.0, losses), np.where(unknown[:, None], np.nan, experts)
        if (undefined := np.isnan(losses)).any():
            row = int(undefined.argmax())
            move = f"the prediction {predictions[row].tolist()} and the outcome {outcomes[row]:g}"
            found = f"gave the loss NaN in round {self.rounds + row + 1}, for {move}"
            raise PluginError(f"The game {game.type!r} {found}.{definition_of(game.loss)}")
        return frozen(losses), frozen(experts)

    def _score_segments(self, losses: Array, unknown: Any) -> None:
        for name, (first, last) in self._segments.items():
            rows = slice(max(first - 1 - self.rounds, 0), max(last - self.rounds, 0))
            rounds, loss = self.segments[name]
            # In the order of play: NumPy's pairwise sum would depend on where the chunks end.
            loss = float(np.append(loss, losses[rows]).cumsum()[-1])
            self.segments[name] = [rounds + int(np.count_nonzero(~unknown[rows])), loss]

    def _advance(self, sizes: IntArray, waiting: IntArray) -> Progress:
        if self.rounds and self.largest_pack == self.smallest_pack == sizes.min() == sizes.max() and not len(waiting):
            unchanged = self.largest_pack, self.smallest_pack, self.most_waiting
            columns = [np.broadcast_to(value, len(sizes)) for value in unchanged]
        else:
            largest = np.maximum.accumulate(np.maximum(sizes, self.largest_pack))
            smallest = np.minimum.accumulate(np.minimum(sizes, self.smallest_pack or sizes[0]))
            at_once = np.maximum.accumulate(sizes + waiting) if len(waiting) else largest
            columns = [largest, smallest, np.maximum(at_once, self.most_waiting)]
        columns.insert(0, self.rounds + sizes.cumsum())
        self.rounds, self.largest_pack, self.smallest_pack, self.most_waiting = (int(each[-1]) for each in columns)
        self.packs += len(sizes)
        return Progress(*columns)


def _verdict(guarantee: Guarantee, auditor: Auditor, excuse: str | None) -> Verdict:
    verdict = partial(Verdict, guarantee.name, statement=guarantee.statement)
    if auditor.broken_at is not None and not auditor.sides:
        return verdict("violated", auditor.slack, auditor.used, auditor.broken_at, guarantee.caveat)
    if excuse is not None:
        return verdict("not applicable", reason=excuse)
    if auditor.sides:
        return verdict("not checked", reason=NEEDS_SEEDS, sides=auditor.sides)
    if auditor.slack is Auditor.slack and auditor.bound is Auditor.bound:  # still the class's own defaults
        return verdict("not checked", reason="its auditor recorded nothing")
    return verdict("holds", auditor.slack, auditor.used)


def _reach(guarantee: Guarantee, played: Played, waiting: IntArray, sleepers: bool) -> tuple[int, str | None]:
    """For how many of these packs the guarantee's conditions are met, and why not for longer."""
    ends, limit = played.progress.rounds, guarantee.pack_limit
    starts = ends - played.sizes if sleepers or len(waiting) or limit else ends
    stops: list[tuple[int, str | None]] = [(len(ends), None)]
    if limit is not None and played.progress.largest_pack[-1] > limit:
        pack = int(np.argmax(played.sizes > limit))
        stops.append((pack, f"the pack at round {starts[pack] + 1} has {played.sizes[pack]} rounds, more than {limit}"))
    if (not guarantee.allows_late or (guarantee.needs_lags and played.lags is None)) and waiting.any():
        pack = int(np.argmax(waiting > 0))
        stops.append((pack, f"round {starts[pack] + 1} was predicted before an earlier outcome had arrived"))
    if sleepers and not guarantee.allows_sleepers:
        row = starts[0] + np.argmax(np.isnan(played.expert_losses).any(axis=1) & ~np.isnan(played.outcomes))
        stops.append((int(np.searchsorted(ends, row, side="right")), f"advice is missing in round {row + 1}"))
    if (space := guarantee.within) is not None:
        moves = np.column_stack([played.advice, played.predictions, played.outcomes])
        if (outside := ((moves < space.low) | (moves > space.high)).any(axis=1)).any():
            row = ends[0] - played.sizes[0] + outside.argmax()
            reason = f"it needs `low` and `high`, since round {row + 1} is outside {space}"
            stops.append((int(np.searchsorted(ends, row, side="right")), reason))
    return min(stops, key=lambda stop: stop[0])


def _fields(stretch: Stretch) -> tuple[Array, Array, Array, IntArray]:
    return stretch.outcomes, stretch.advice, stretch.objects, stretch.sizes


def _head(played: Played, packs: int) -> Played:
    rows = slice(int(played.sizes[:packs].sum()))
    progress = Progress(*(column[:packs] for column in vars(played.progress).values()))
    moves = played.outcomes[rows], played.advice[rows], played.objects[rows], played.sizes[:packs]
    lags = None if played.lags is None else played.lags[rows]
    return Played(*moves, played.predictions[rows], played.losses[rows], played.expert_losses[rows], progress, lags)


@jit
def _tally(loss: float, totals: Array, regrets: Array, own_losses: Array, losses: Array) -> tuple[float, int]:
    """Add to each expert's loss and regret. Returns the forecaster's loss, and how many of the experts' are NaN.

    Sums in the order of play do not depend on where the chunks end.
    """
    absent = 0
    for t in range(len(own_losses)):
        own = own_losses[t]
        loss += own
        for n in range(len(totals)):
            theirs = losses[t, n]
            regrets[n] = regret_after(regrets[n], own, theirs)
            totals[n] += theirs if theirs == theirs else 0.0
            absent += theirs != theirs
    return loss, absent
