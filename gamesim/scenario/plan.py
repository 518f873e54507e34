"""Loading a scenario: its settings are applied, its sweep is written out, and every point is validated."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gamesim.errors import InputError, KeyPath, under
from gamesim.registry import Registry
from gamesim.scenario import limits
from gamesim.scenario.document import Document
from gamesim.scenario.filled import shared_part, values_taken
from gamesim.scenario.forecaster_lists import written_out
from gamesim.scenario.keys import as_mapping, plain
from gamesim.scenario.model import Scenario
from gamesim.scenario.settings import apply_settings
from gamesim.scenario.sweep import Axis, count_points, read_axes, vary

_WHOLE_STUDY = ("name", "description", "repeat", "sweep", "published")


@dataclass(frozen=True)
class Point:
    """One point of a sweep. A scenario with no sweep has one point, with no settings."""

    number: int
    settings: dict[str, Any]
    scenario: Scenario
    """With the study's first seed."""

    def key(self, *sections: str) -> str:
        """Equal for two points of a study when these keys of their scenarios are."""
        return repr([value for key, value in self.settings.items() if key.split(".")[0] in sections])


class Plan:
    """A loaded scenario: every point of its sweep, and the seeds that each is played with."""

    def __init__(self, document: Document, settings: Mapping[str, Any], registry: Registry) -> None:
        written, document.options = apply_settings(document.root.value, settings)
        self.registry, self._document, self.located = registry, document, document.located
        with self.located():
            written = self._write_out_lists(written)
            self._axes = self._read_sweep(written)
            _, first = next(vary(written, self._axes))
            self.scenario = Scenario.parse(first, registry, document.folder)
            """The first point, with the keys that concern the whole study."""
            self.seeds = self._read_seeds()
            self.points = self._read_points(written)
            self.swept = list(self.points[0].settings)
            """The keys in which the points differ. Seeds are repeats of a point, so `seed` is never one of them."""
            self._check_published(lenient=bool(settings))
        self.name = self.scenario.name or (document.path.stem if document.path else "scenario")

    def spec(self) -> dict[str, Any]:
        """The scenario with every default filled in and every path absolute, so that it runs again from anywhere."""
        specs = [point.scenario.spec() for point in self.points]
        sweep = {axis.key: values_taken(axis, specs) for axis in self._axes}
        whole = self.scenario.spec() | {"name": self.name, "sweep": sweep}
        return dict(plain(shared_part(specs) | {key: whole[key] for key in _WHOLE_STUDY}))

    def _write_out_lists(self, written: dict[str, Any]) -> dict[str, Any]:
        swept = [str(key).split(".")[-1] for key in as_mapping(written.get("sweep"))]
        moved: dict[KeyPath, KeyPath] = {}
        for key in [key for key in ("experts", "forecasters") if key in written]:
            with under(key):
                written[key], origins = written_out(written[key], swept)
            moved |= {(key, now): (key, before) for now, before in enumerate(origins)}
        self._document.written_at = moved
        return written

    def _read_sweep(self, written: dict[str, Any]) -> list[Axis]:
        with under("sweep"):
            axes = read_axes(written, written.get("sweep", {}))
        moved = self._document.written_at
        for axis in axes:
            section, *rest = axis.key.split(".")
            if section in _WHOLE_STUDY:
                raise InputError("is the same for the whole study. Take it out of the sweep.", ("sweep", axis.key))
            entry = axis.places[0][:2]
            if entry in moved and rest[0].isdecimal() and [now for now in moved if moved[now] == entry] != [entry]:
                message = "`each` has changed the positions in this list. Name the entry by its label or type."
                raise InputError(message, ("sweep", axis.key))
        self._document.swept = {place: axis.key for axis in axes for place in axis.places}
        return axes

    def _read_seeds(self) -> Sequence[int]:
        swept = next((axis.values for axis in self._axes if axis.key == "seed"), None)
        if swept is None:
            return range(self.scenario.seed, self.scenario.seed + self.scenario.repeat)
        if self.scenario.repeat > 1:
            raise InputError("this and the sweep over `seed` both choose the seeds. Keep one of them.", ("repeat",))
        if not all(type(seed) is int and seed >= 0 for seed in swept):
            raise InputError("every seed should be a whole number, 0 or more.", ("sweep", "seed"))
        return swept

    def _read_points(self, written: dict[str, Any]) -> list[Point]:
        shared = {key: value for key, value in written.items() if key not in _WHOLE_STUDY} | {"seed": self.seeds[0]}
        games = max(len(self.scenario.forecasters) * len(self.seeds), len(self.scenario.experts))
        if count_points(self._axes) * games > limits.RESULTS:
            message = f"this study has more than the limit of {limits.RESULTS:,} results. Split it, or take fewer."
            raise InputError(message, ("sweep" if self._axes else "repeat",))
        points = []
        for number, (settings, values) in enumerate(vary(shared, [one for one in self._axes if one.key != "seed"])):
            with self.located(settings):
                points.append(Point(number, settings, Scenario.parse(values, self.registry, self._document.folder)))
        return points

    def _check_published(self, *, lenient: bool) -> None:
        """`--set` may take away what a figure is about, and then the figure goes too."""
        if (published := self.scenario.published) is None:
            return
        labels = dict.fromkeys(forecaster.label for point in self.points for forecaster in point.scenario.forecasters)
        kept = []
        for position, figure in enumerate(published.figures):
            try:
                figure.check(labels, self.scenario.segments, self.swept)
                kept.append(figure)
            except InputError as error:
                if not lenient:
                    raise error.under("published", "figures", position) from None
        published = published.model_copy(update={"figures": tuple(kept)})
        self.scenario = self.scenario.model_copy(update={"published": published})


def load(
    scenario: str | Path | Mapping[str, Any],
    settings: Mapping[str, Any] | None = None,
    registry: Registry | None = None,
) -> Plan:
    """Read a path, a bundled scenario's name or a dict. `settings` changes dotted keys, as `--set` does."""
    return Plan(Document(scenario), settings or {}, registry or Registry.installed())
