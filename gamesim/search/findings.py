"""What a search leaves behind."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from gamesim.contracts.guarantee import Verdict
from gamesim.loop.claims import OWN_PROOF

CAVEAT = "Finding no counterexample is evidence, not proof: the search tries only a few of the possible games."


@dataclass(frozen=True)
class Counterexample:
    """A game that breaks a guarantee."""

    scenario: dict[str, Any]
    """Plain data, which `gamesim.run` takes."""
    verdict: Verdict
    found_by: str

    def summary(self) -> dict[str, Any]:
        broken = {"round": self.verdict.round, "slack": self.verdict.slack, "used": self.verdict.used}
        return {"found_by": self.found_by, **broken, "scenario": self.scenario}


@dataclass
class Finding:
    """How one guarantee stood up to the search. `holds` means only that no game broke it."""

    name: str
    status: Literal["holds", "violated", "not applicable", "not checked"]
    statement: str = ""
    games: int = 0
    """How many games were tried in which it applied, not counting those of shrinking."""
    used: float | None = None
    """The largest share of the bound that any game used up."""
    used_by: str | None = None
    slack: float | None = None
    """The smallest value of bound minus measured side in any game."""
    reason: str | None = None
    """Why it is not applicable or not checked."""
    growing_at: int | None = None
    """The rounds of the long game that came closest, if its share of the bound was growing when the budget ended."""
    counterexample: Counterexample | None = None

    @property
    def own_step(self) -> bool:
        return self.name.startswith(f"{OWN_PROOF}: ")

    def count(self, verdict: Verdict | None, finder: str) -> None:
        """Take in one more game. `verdict` is None if the guarantee did not apply in it."""
        if not verdict:
            return
        self.games, self.used = self.games + 1, self.used or 0.0
        self.slack = float(np.fmin.reduce(np.array([np.inf, self.slack, verdict.slack], dtype=float)))
        if verdict.used is not None and verdict.used > self.used + 1e-9:
            self.used, self.used_by = verdict.used, finder

    def summary(self) -> dict[str, Any]:
        known = {key: value for key, value in vars(self).items() if value is not None or key == "slack"}
        if found := self.counterexample:
            known |= {"round": found.verdict.round, "counterexample": found.summary()}
        return known


@dataclass(frozen=True)
class ForecasterFindings:
    """The findings about one forecaster, at one point of a sweep."""

    forecaster: str
    findings: list[Finding]
    settings: dict[str, Any]

    def summary(self) -> dict[str, Any]:
        guarantees = [finding.summary() for finding in self.findings]
        return {"forecaster": self.forecaster, "settings": self.settings, "guarantees": guarantees}


@dataclass(frozen=True)
class Verification:
    """What `gamesim.verify` returns."""

    name: str
    results: list[ForecasterFindings]

    @property
    def findings(self) -> list[Finding]:
        """Those of the guarantees and claims, and of any own proof step that broke. `results` has every step."""
        every = (finding for result in self.results for finding in result.findings)
        return [finding for finding in every if finding.counterexample or not finding.own_step]

    @property
    def violated(self) -> bool:
        return bool(self.counterexamples)

    @property
    def games(self) -> int:
        return sum(finding.games for result in self.results for finding in result.findings)

    @property
    def counterexamples(self) -> list[Counterexample]:
        return [finding.counterexample for finding in self.findings if finding.counterexample]

    def summary(self) -> dict[str, Any]:
        """What `--json` prints."""
        results = [result.summary() for result in self.results]
        return {"format": 1, "violated": self.violated, "games": self.games, "note": CAVEAT, "results": results}

    def __repr__(self) -> str:
        counts = f"{len(self.counterexamples)} of {len(self.findings)} guarantees broken in {self.games} games"
        return f"<Verification of {self.name}: {counts}>"
