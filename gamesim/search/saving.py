"""The files of `gamesim verify --out`."""

import itertools
import os
import shlex
from pathlib import Path

from gamesim.output.folder import OutputFolder
from gamesim.registry import Registry
from gamesim.scenario import yaml_text
from gamesim.search.findings import Verification
from gamesim.text import json_text, printable

SUMMARY = "verification.json"
_NAMES = {"": r"verification\.json|counterexample(-\d+)?\.yaml"}


def require_writable(folder: Path) -> None:
    """Fail before the search, not after it, if the folder cannot be written."""
    with OutputFolder(folder, _NAMES):
        pass


def counterexample_name(position: int) -> str:
    return f"counterexample-{position + 1}.yaml" if position else "counterexample.yaml"


def rerun_command(path: Path, registry: Registry) -> str:
    """Paths are written with /, which every system's shell takes without quotes."""
    files = [Path(extra).as_posix() for extra in registry.extras if not isinstance(extra, type)]
    return shlex.join(["gamesim", "run", path.as_posix(), *(part for file in files for part in ("--plugin", file))])


def save(verification: Verification, folder: Path, registry: Registry) -> None:
    """The files of an earlier search that came out differently move to a subfolder: none is lost or left to mislead."""
    texts = {SUMMARY: json_text(verification.summary()) + "\n"}
    for position, found in enumerate(verification.counterexamples):
        name = counterexample_name(position)
        command = " ".join(printable(rerun_command(Path(name), registry)).splitlines())
        texts[name] = f"# To see it break: {command}\n{yaml_text(found.scenario)}"
    with OutputFolder(folder, _NAMES) as output:
        earlier = output.own_files()
        if any(path.read_bytes() != texts.get(path.name, "").encode() for path in earlier):
            aside = next(path for n in itertools.count(1) if not os.path.lexists(path := folder / f"earlier-{n}"))
            aside.mkdir()
            for path in earlier:
                path.rename(aside / path.name)
        for name, text in texts.items():
            output.write(name, text)
