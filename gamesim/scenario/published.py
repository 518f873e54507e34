"""A paper's figures, to be shown beside ours."""

from collections.abc import Collection, Mapping
from typing import Any, Literal

from pydantic import Field

from gamesim.contracts.plugin import Parameters
from gamesim.errors import InputError, did_you_mean
from gamesim.scenario.keys import ends_with
from gamesim.text import brief, short_names


class Figure(Parameters):
    """One published number, or one for each value of a swept key."""

    forecaster: str | None = None
    """The label of the forecaster. It may be left out if there is only one."""
    segment: str | None = None
    """The segment that was scored. The default is the whole game."""
    at: dict[str, Any] = Field(default_factory=dict)
    """The point of the sweep, such as `{degree: 4}`. The end of a swept key is enough."""
    value: float | dict[str | float, float]
    """The number, or a mapping to numbers from the values of the swept key that `at` leaves open."""

    def check(self, labels: Collection[str], segments: Collection[str], swept: Collection[str]) -> None:
        if self.forecaster is None and len(labels) > 1:
            raise InputError(f"say whose figure this is, as in `forecaster: {next(iter(labels))}`.")
        for key, name, known in ("forecaster", self.forecaster, labels), ("segment", self.segment, segments):
            if name is not None and name not in known:
                raise InputError(f"this scenario has no {key} {name!r}. {did_you_mean(name, known)}", (key,))
        for ending in self.at:
            if sum(ends_with(key, ending) for key in swept) != 1:
                hint = did_you_mean(ending, short_names(list(swept)).values())
                raise InputError(f"{ending!r} does not name one swept key. {hint}", ("at", ending))
        if len(swept) - len(self.at) != isinstance(self.value, dict):
            advice = "Give each swept key a value in `at`, or leave one out and map its values to numbers here."
            raise InputError(f"does not say which point of the sweep it is for. {advice}", ("value",))

    def value_for(self, forecaster: str, settings: Mapping[str, Any]) -> float | None:
        """The published number for a forecaster at a point of the sweep, if there is one."""
        if self.forecaster not in (None, forecaster):
            return None
        value = self.value
        for key, setting in settings.items():
            wanted = [one for ending, one in self.at.items() if ends_with(key, ending)]
            if wanted and not _same(wanted[0], setting):
                return None
            if not wanted and isinstance(value, dict):
                value = next((number for one, number in value.items() if _same(one, setting)), {})
        return None if isinstance(value, dict) else value


class Published(Parameters):
    """A paper's figures, shown beside ours."""

    source: str
    """Where they are printed."""
    measure: Literal["mean", "total"] = "mean"
    """Whether a figure is the mean loss of a round, or the cumulative loss."""
    scale: float = Field(1.0, gt=0)
    """What our loss is multiplied by to get the paper's: 2 for the K29 paper's MSE."""
    figures: tuple[Figure, ...]
    """The numbers."""

    def on_its_scale(self, loss: float, rounds: float) -> float:
        return self.scale * (loss / rounds if self.measure == "mean" else loss)


def _same(written: Any, setting: Any) -> bool:
    """A mapping's keys are text, so `0.50` has to be read as a number to match 0.5."""
    try:
        return float(written) == float(setting)
    except (TypeError, ValueError):
        return brief(written) == brief(setting)
