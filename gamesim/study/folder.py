"""A study's folder: which study it holds, what is done already, and saving as runs finish."""

import json
import shutil
import uuid
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from gamesim.contracts.game import Game
from gamesim.errors import InputError
from gamesim.files import write_atomically
from gamesim.output.folder import OutputFolder
from gamesim.report import page
from gamesim.scenario import Plan, yaml_text
from gamesim.study.records import RunRecord
from gamesim.study.study import Study
from gamesim.text import json_text

NAMES = page.NAMES | {
    "": rf"{page.NAMES['']}|summary\.json|scenario\.yaml|predictions\.csv",
    "predictions": r"point-\d+\.csv",
    ".progress": "",  # damaged files in it are made again, so it is not in the record
}
_RUN_FILES = f"runs-{'[0-9a-f]' * 32}.json"
_CHANGES = {
    "versions": "the version has changed of",
    "scenario": "the scenario differs in",
    "data": "the data has changed in",
    "plugins": "the code has changed in",
}


class StudyFolder:
    """Claims an open folder for one study."""

    def __init__(
        self, output: OutputFolder, plan: Plan, games: Sequence[Game], provenance: Mapping[str, Any], *, overwrite: bool
    ) -> None:
        """`games` are those that the points play, with any bounds that were left out chosen."""
        self._output, self._plan, spec = output, plan, plan.spec()
        self._progress, earlier = output.path / ".progress", output.own_files()
        identity = {"scenario": spec} | {key: provenance[key] for key in _CHANGES if key != "scenario"}
        if overwrite or not earlier:  # `rm DIR/*` leaves the hidden folders behind
            for file in *earlier, *self._progress.glob(_RUN_FILES):
                file.unlink()
        elif change := _change(_read(self._progress / "study.json"), identity, games):
            raise InputError(f"{output.path} holds another study: {change}. Choose another folder, or add --overwrite.")
        write_atomically(self._progress / "study.json", json.dumps(identity))
        needs = "".join(f"# Needs the plugin {json.dumps(plugin)}.\n" for plugin in provenance["plugins"])
        output.write("scenario.yaml", needs + yaml_text(spec))

    def finished(self) -> Iterator[RunRecord]:
        """The runs that were saved earlier. Any whose files are damaged or gone are played again."""
        for file in self._progress.glob(_RUN_FILES):
            for run in (RunRecord(**saved) for saved in _read(file) or ()):
                if run.seed != self._plan.seeds[0] or (self._output.path / self._predictions(run.point)).exists():
                    yield run

    def save(self, runs: Sequence[RunRecord], predictions: bytes | None) -> None:
        """Any predictions are those of the last run's point. They go first: a run counts once its record is there."""
        if predictions is not None:
            self._output.write(self._predictions(runs[-1].point), predictions)
        write_atomically(self._progress / f"runs-{uuid.uuid4().hex}.json", json.dumps([vars(run) for run in runs]))

    def finish(self, study: Study) -> None:
        self._output.write("summary.json", json_text(study.summary()) + "\n")
        page.save_report(study, self._output)

    def require_space(self, size: int) -> None:
        if size > (free := shutil.disk_usage(path := self._output.path).free):
            raise InputError(f"{path} has {free / 1e6:,.1f} MB free, and this needs over {size / 1e6:,.1f} MB.")

    def _predictions(self, point: int) -> str:
        digits = len(str(len(self._plan.points)))
        return f"predictions/point-{point + 1:0{digits}}.csv" if self._plan.swept else "predictions.csv"


def _read(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes())
    except (FileNotFoundError, ValueError):
        return None


def _change(saved: Any, identity: Mapping[str, Any], games: Sequence[Game]) -> str | None:
    if not isinstance(saved, dict):
        return "its record is missing or damaged"
    if all(saved.get("scenario", {}).get("game") == game.spec() | dict(game) for game in games):
        saved["scenario"]["game"] = identity["scenario"]["game"]  # the same game, whether its bounds are written or not
    for part, phrase in _CHANGES.items():
        old, new = saved.get(part, {}), identity[part]
        if keys := [key for key in new | old if json.dumps(old.get(key)) != json.dumps(new.get(key))]:
            return f"{phrase} {', '.join(keys)}"
    return None
