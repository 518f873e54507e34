"""The score of a live game. Packs are scored in the order of play, so the verdicts are those that `play` would give."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gamesim.arrays import IntArray
from gamesim.contracts.guarantee import Guarantee
from gamesim.live.snapshot import Loader, by_name, filled, snapshot
from gamesim.loop.player import Player
from gamesim.loop.scorer import Scorer

COUNTS = "rounds", "packs", "unscored", "missing", "largest_pack", "smallest_pack", "most_waiting"
SUMS = "expert_losses", "regrets"


class RunningScore:
    def __init__(self, player: Player, guarantees: Sequence[Guarantee]) -> None:
        self._player, self._scorer = player, Scorer(player.setup, guarantees)
        self.packs: list[int] = []
        """For each that is not yet scored: its size, and then how many rounds were waiting when it was announced."""

    def unscored(self) -> IntArray:
        return np.fromiter(self.packs, np.int64).reshape(-1, 2)

    def catch_up(self, oldest_waiting: int) -> None:
        """Score the packs before this round, and let the table drop them."""
        packs = self.unscored()
        settled = int(packs[:, 0].cumsum().searchsorted(oldest_waiting - self._scorer.rounds, side="right"))
        if settled:
            self._score(self._scorer, packs[:settled])
            del self.packs[: 2 * settled]
        self._player.pending.needed_from = self._scorer.rounds

    def now(self) -> Scorer:
        """The score of every outcome so far. A round that is still waiting counts as one without an outcome."""
        if not self.packs:
            return self._scorer
        twin = RunningScore(self._player, self._scorer.guarantees)
        twin.load(self.saved(), Loader())
        self._score(twin._scorer, self.unscored())
        return twin._scorer

    def saved(self) -> dict[str, Any]:
        scorer, experts = self._scorer, self._player.setup.experts
        checks = zip(scorer.guarantees, scorer.excuses, scorer.auditors, strict=True)
        return {
            **{name: getattr(scorer, name) for name in (*COUNTS, "loss")},
            **{name: by_name(getattr(scorer, name), experts) for name in SUMS},
            "guarantees": [
                {"name": guarantee.name, "excuse": excuse, "auditor": snapshot(auditor, experts)}
                for guarantee, excuse, auditor in checks
            ],
            "unscored_packs": self.unscored().tolist(),
        }

    def load(self, saved: dict[str, Any], loader: Loader) -> int:
        """Returns how many rounds have been scored."""
        scorer, experts = self._scorer, self._player.setup.experts
        for name in COUNTS:
            setattr(scorer, name, int(saved[name]))
        scorer.loss = float(saved["loss"])
        for name in SUMS:
            filled(getattr(scorer, name), saved[name], experts, name)
        checks = loader.checks(saved["guarantees"], scorer.guarantees)
        for number, check in enumerate(checks):
            if check is not None:
                scorer.excuses[number] = check["excuse"] and str(check["excuse"])
                loader.load(scorer.auditors[number], check["auditor"], experts, "auditor")
            elif scorer.rounds and not scorer.excuses[number]:
                scorer.excuses[number] = "the game began with a release that did not check it"
        self.packs = [int(count) for size, waiting in saved["unscored_packs"] for count in (size, waiting)]
        if any(size < 1 for size in self.packs[::2]) or scorer.rounds < 0:
            raise ValueError("a count of rounds is impossible")
        return scorer.rounds

    def _score(self, scorer: Scorer, packs: IntArray) -> None:
        scorer.score(*self._player.pending.stretch(scorer.rounds, packs[:, 0].copy()), packs[:, 1])
