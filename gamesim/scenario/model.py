"""The keys of a scenario."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, field_validator

from gamesim.contracts.forecaster import Forecaster
from gamesim.contracts.game import Game
from gamesim.contracts.plugin import Parameters
from gamesim.contracts.scheduler import Scheduler
from gamesim.contracts.source import Source, Stream
from gamesim.errors import InputError
from gamesim.loop.arena import Arena
from gamesim.loop.claims import Claim, cited, read_claims
from gamesim.loop.delay import Delay
from gamesim.loop.segments import read_segment
from gamesim.oracles.oracle import Oracle
from gamesim.registry import Registry
from gamesim.scenario import limits
from gamesim.scenario.published import Published

DEFAULT_GAME = "square"
LISTS = ("experts", "forecasters", "claims", "oracles")
"""The keys that hold lists."""


Size = Annotated[int, Field(ge=1, le=limits.ROUNDS)]
Segment = Annotated[tuple[int, int], BeforeValidator(read_segment, json_schema_input_type=tuple[int, int] | str)]


class Scenario(Parameters):
    """Who plays which game against which Reality."""

    name: str | None = None
    """The title of the results. The default is the file's name."""
    description: str | None = None
    """A few sentences to show under the title."""
    game: Game = Field(DEFAULT_GAME, validate_default=True)
    """The loss game."""
    reality: Source
    """The data source, oblivious or adaptive."""
    packs: Scheduler | tuple[Size, ...] | Size | None = None
    """The pack scheduler, a list of sizes, or one size for all. The default is packs of size 1."""
    delay: Delay | tuple[int | float, ...] | None = None
    """When outcomes arrive, or a list with each round's lag. The default is at the end of each pack."""
    shuffle: bool = False
    """Shuffle the rounds within each pack, differently for each seed."""
    experts: tuple[Forecaster, ...] = ()
    """Forecasters that serve as experts."""
    forecasters: tuple[Forecaster, ...]
    """The forecasters to compare. Each plays a game of its own."""
    claims: tuple[Claim, ...] = ()
    """Bounds of your own, checked for every forecaster as its guarantees are."""
    oracles: tuple[Oracle, ...] = ()
    """Combinations of the experts, chosen with hindsight, to compare with."""
    segments: dict[str, Segment] = Field(default_factory=dict)
    """Named ranges of rounds that are scored apart: the first and last round, counted from 1."""
    seed: int = Field(0, ge=0)
    """Fixes everything that is random."""
    repeat: int = Field(1, ge=1, le=limits.RESULTS)
    """How many times to play, with the seeds `seed`, `seed` + 1, and so on."""
    sweep: dict[str, Any] = Field(default_factory=dict)
    """Dotted keys, each with the values that it takes. Every combination is played."""
    published: Published | None = None
    """A paper's figures, to show beside ours."""

    @field_validator("experts", "forecasters")
    @classmethod
    def _refuse_namesakes(cls, forecasters: tuple[Forecaster, ...]) -> tuple[Forecaster, ...]:
        labels = set()
        for position, forecaster in enumerate(forecasters):
            if forecaster.label in labels:
                message = f"an earlier entry is also called {forecaster.label!r}. Give each its own `name`."
                raise InputError(message, (position, "name"))
            labels.add(forecaster.label)
        return forecasters

    @field_validator("claims")
    @classmethod
    def _tell_claims_apart(cls, claims: tuple[Claim, ...]) -> tuple[Claim, ...]:
        return read_claims(claims)

    @field_validator("forecasters")
    @classmethod
    def _require_one(cls, forecasters: tuple[Forecaster, ...]) -> tuple[Forecaster, ...]:
        if not forecasters:
            raise ValueError("is empty. Name at least one: `gamesim list forecaster` shows them.")
        return forecasters

    def arena(self, registry: Registry | None = None, opened: Stream | None = None) -> Arena:
        """Where the forecasters play. `opened` is this scenario's source, if it is open already."""
        return Arena(
            opened or self.reality,
            self.game,
            packs=self.packs,
            delay=self.delay,
            experts=self.experts,
            forecasters=[*self.forecasters, *cited(self.claims)],
            seed=self.seed,
            shuffle=self.shuffle,
            segments=self.segments,
            registry=registry,
        )
