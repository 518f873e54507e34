"""The folder of `--out`: whose it is, what is done already, and saving as runs finish."""

import json
import shutil
import uuid
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gamesim.errors import InputError
from gamesim.files import UNFINISHED, write_atomically
from gamesim.scenario import Plan, yaml_text
from gamesim.study.records import Run
from gamesim.text import json_text

if TYPE_CHECKING:
    from gamesim.study.study import Study

_PROGRESS = ".progress"
_OUTPUTS = ("summary.json", "report.html", "scenario.yaml", "predictions.csv", "predictions", "figures")
_OWN_FILES = {"predictions": "point-*.csv", "figures": "*.svg"}
_CHANGES = {
    "scenario": "the scenario differs in",
    "data": "the data has changed in",
    "plugins": "the code has changed in",
    "versions": "the version has changed of",
}


class Folder:
    """Opening a folder claims it for one study, which also shows that it can be written."""

    def __init__(self, path: Path, plan: Plan, provenance: Mapping[str, Any], *, overwrite: bool) -> None:
        self.path, self._plan, spec = path, plan, plan.spec()
        self._progress = path / _PROGRESS
        identity = {"scenario": spec} | {key: provenance[key] for key in _CHANGES if key != "scenario"}
        manifest = self._progress / "study.json"
        taken = [name for name in _OUTPUTS if (path / name).exists()]
        if taken and not manifest.exists():
            raise InputError(f"{path} already has {', '.join(taken)}, from other work. Choose another folder.")
        if overwrite or not taken:  # `rm DIR/*` leaves the hidden record behind
            self._clear()
        elif change := _change(_read(manifest), identity):
            raise InputError(f"{path} holds another study: {change}. Choose another folder, or add --overwrite.")
        write_atomically(manifest, json.dumps(identity))
        for folder in path, self._progress, path / "predictions":
            for leftover in folder.glob(UNFINISHED):
                leftover.unlink()
        if not (path / "scenario.yaml").exists():
            needs = "".join(f"# Needs the plugin {json.dumps(plugin)}.\n" for plugin in provenance["plugins"])
            write_atomically(path / "scenario.yaml", needs + yaml_text(spec))

    def finished(self) -> Iterator[Run]:
        """The runs that were saved earlier. Any whose files are damaged or gone are played again."""
        for file in self._progress.glob("runs-*.json"):
            for run in (Run(**saved) for saved in _read(file) or ()):
                if run.seed != self._plan.seeds[0] or self._predictions(run.point).exists():
                    yield run

    def save(self, runs: Sequence[Run], predictions: bytes | None) -> None:
        """Any predictions are those of the last run's point. They go first: a run counts once its record is there."""
        if predictions is not None:
            write_atomically(self._predictions(runs[-1].point), predictions)
        write_atomically(self._progress / f"runs-{uuid.uuid4().hex}.json", json.dumps([vars(run) for run in runs]))

    def finish(self, study: "Study") -> None:
        from gamesim.report import write_report

        write_atomically(self.path / "summary.json", json_text(study.summary()) + "\n")
        write_report(study, self.path)

    def require_space(self, size: int) -> None:
        if size > (free := shutil.disk_usage(self.path).free):
            raise InputError(f"{self.path} has {free / 1e6:,.1f} MB free, and this needs over {size / 1e6:,.1f} MB.")

    def _predictions(self, point: int) -> Path:
        if not self._plan.swept:
            return self.path / "predictions.csv"
        return self.path / "predictions" / f"point-{point + 1:0{len(str(len(self._plan.points)))}}.csv"

    def _clear(self) -> None:
        """Remove what gamesim wrote and nothing else. The claim goes last, so that an interruption mixes nothing."""
        for name in _OUTPUTS:
            for file in (self.path / name).glob(_OWN_FILES[name]) if name in _OWN_FILES else [self.path / name]:
                file.unlink(missing_ok=True)
        for file in self._progress.glob("runs-*.json"):
            file.unlink()


def _read(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes())
    except ValueError:
        return None


def _change(saved: Any, identity: Mapping[str, Any]) -> str | None:
    if not isinstance(saved, dict):
        return "its record is damaged"
    for part, words in _CHANGES.items():
        old, new = saved.get(part, {}), identity[part]
        if keys := [key for key in new | old if json.dumps(old.get(key)) != json.dumps(new.get(key))]:
            return f"{words} {', '.join(keys)}"
    return None
