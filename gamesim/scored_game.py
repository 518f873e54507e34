"""The moves, scores and verdicts of one game, as plain data."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from gamesim.arrays import Array, IntArray
from gamesim.contracts.game import Game
from gamesim.contracts.guarantee import Verdict
from gamesim.contracts.rounds import Stretch


@dataclass(frozen=True)
class Trace:
    """The game at a few hundred ends of packs, spread evenly: enough to plot, however long the game was."""

    rounds: IntArray
    loss: Array
    regrets: Array
    """(samples, experts): the forecaster's loss minus the expert's, over the rounds in which the expert was awake."""
    weights: Array | None
    """(samples, experts), where the learner has weights."""
    guarantees: Mapping[str, tuple[Array, Array]]
    """The measured side and the bound of each guarantee, with NaN where it does not apply."""


@dataclass(frozen=True)
class Transcript(Stretch):
    """Every move of a game, in the order of play. Advice is as the forecaster saw it: clipped to the game."""

    predictions: Array
    losses: Array
    """The forecaster's loss in each round, and 0 where the outcome is not known."""
    order: IntArray | None = None
    """Where packs were shuffled, the row of the data that each round came from."""


@dataclass(frozen=True)
class Score:
    """The forecaster's loss over a segment."""

    rounds: int
    loss: float


@dataclass(frozen=True, repr=False)
class ScoredGame:
    """The data of a `Result`, which is all that a plot or a table needs."""

    forecaster: str
    game: Game
    rounds: int
    """How many rounds were predicted, `unscored` ones included."""
    packs: int
    loss: float
    expert_losses: dict[str, float]
    """Each expert's loss over the rounds in which it was awake."""
    regrets: dict[str, float]
    """The forecaster's loss minus each expert's, over those same rounds."""
    guarantees: list[Verdict]
    segments: dict[str, Score] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    unscored: int = 0
    """How many rounds have no outcome."""
    clipped: int = 0
    """How many values of advice were moved into the game's interval."""
    missing: int = 0
    """How many values of advice were missing, in rounds with an outcome."""
    remarks: tuple[str, ...] = ()
    classes: Sequence[str] = ()
    """The names of the outcomes, where the data gives them."""
    weights: dict[str, float] | None = None
    """The experts' weights at the end, where the learner has weights."""
    kept_predictions: Array | None = None
    load_transcript: Callable[[], Transcript] | None = None
    load_trace: Callable[[], Trace] | None = None

    @property
    def predictions(self) -> Array:
        return self.transcript.predictions if self.kept_predictions is None else self.kept_predictions

    @cached_property
    def transcript(self) -> Transcript:
        """Put together on first use. If predictions were not kept, that plays the game again."""
        assert self.load_transcript is not None
        return self.load_transcript()

    @cached_property
    def trace(self) -> Trace:
        """Sampled on first use by playing the game again, unless it was played with `trace=True`."""
        assert self.load_trace is not None
        return self.load_trace()

    def score(self, segment: str | None = None) -> Score:
        """The scored rounds and the loss of a segment, or of the whole game."""
        return Score(self.rounds - self.unscored, self.loss) if segment is None else self.segments[segment]

    @property
    def violated(self) -> bool:
        return any(verdict.status == "violated" for verdict in self.guarantees)

    def summary(self) -> dict[str, Any]:
        """This result's entry in `summary.json`."""
        return {
            "forecaster": self.forecaster,
            "settings": self.settings,
            "rounds": self.rounds,
            "packs": self.packs,
            "loss": self.loss,
            "expert_losses": self.expert_losses,
            "regrets": self.regrets,
            "guarantees": [verdict.summary() for verdict in self.guarantees],
            "segments": {name: vars(score) for name, score in self.segments.items()},
            "unscored": self.unscored,
            "clipped": self.clipped,
            "missing": self.missing,
        }

    def __repr__(self) -> str:
        verdicts = "".join(f", {verdict.name}: {verdict.status}" for verdict in self.guarantees)
        return f"<Result of {self.forecaster}: loss {self.loss:.6g} over {self.rounds} rounds{verdicts}>"
