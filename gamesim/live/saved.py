"""The file that `Live.save` writes."""

import hashlib
import itertools
import json
import os
import shutil
from pathlib import Path
from typing import Any

from gamesim.errors import InputError
from gamesim.files import write_atomically
from gamesim.live import format_1
from gamesim.text import json_text

FORMAT = 2
KIND = "gamesim.Live"
LONG_INTEGER = "$integer"
"""The tag of a whole number that is written as text, because a tool that reads numbers as doubles would round it."""
LOCK_SECONDS = 60


def write(given: str | Path, content: dict[str, Any], seen: dict[str, str]) -> None:
    """`seen` has the checksum of each file as this game last read or wrote it, and is brought up to date."""
    from filelock import FileLock, Timeout

    path, body = _real(given), json_text(_tagged(content))
    checksum = _checksum(body)
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a file. Give the name of one.")
    try:
        with FileLock(path.with_name(f".{path.name}.lock"), timeout=LOCK_SECONDS):
            if path.exists() and path.stat().st_size:
                _protect(path, content["rounds"], seen.get(str(path)))
            head = f'"kind": "{KIND}", "format": {FORMAT}, "checksum": "{checksum}"'
            write_atomically(path, f'{{{head}, "content": {body}}}')
    except Timeout:
        raise InputError(f"another process has been saving {path} for {LOCK_SECONDS} seconds. Try again.") from None
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}. Choose a writable folder.") from None
    seen[str(path)] = checksum


def read(given: str | Path) -> tuple[dict[str, Any], dict[str, str]]:
    """The content, and the `seen` that `write` takes."""
    path = _real(given)
    saved = _parsed(path)
    if saved.get("format") not in range(1, FORMAT + 1):
        raise InputError(
            f"{path} has format {saved.get('format')!r}, and this gamesim reads up to {FORMAT}. Upgrade gamesim."
        )
    body = json.dumps(saved.get("content", {}))
    if saved.get("checksum") != _checksum(body):
        raise InputError(f"{path} has been changed or damaged since it was saved. Restore it from a copy.")
    content = json.loads(body, object_hook=lambda item: int(item[LONG_INTEGER]) if LONG_INTEGER in item else item)
    return format_1.migrated(content) if saved["format"] == 1 else content, {str(path): saved["checksum"]}


def _protect(path: Path, rounds: int, checksum: str | None) -> None:
    """Another writer's rounds are never overwritten, and a longer game that a new one replaces is kept beside it."""
    if checksum is not None:
        if _parsed(path).get("checksum") != checksum:
            fix = "Load it again and repeat these rounds, or save under another name"
            raise InputError(f"{path} has changed since this game was loaded from it or saved to it. {fix}.")
    elif read(path)[0]["rounds"] > rounds:
        names = (path.with_name(f"{path.name}.earlier-{number}") for number in itertools.count(1))
        aside = next(name for name in names if not os.path.lexists(name))
        aside.touch(0o600)  # private until it has the file's own mode
        shutil.copy2(path, aside)


def _parsed(path: Path) -> dict[str, Any]:
    try:
        saved = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a saved game, or is damaged: {error}.") from None
    if not isinstance(saved, dict) or saved.get("kind") != KIND:
        raise InputError(f"{path} is not a saved game: it was not written by `Live.save`.")
    return saved


def _real(given: str | Path) -> Path:
    return Path(os.path.realpath(os.path.expanduser(given)))


def _tagged(value: object) -> object:
    if isinstance(value, dict):
        return {key: _tagged(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [item if type(item) is float else _tagged(item) for item in value]
    return {LONG_INTEGER: str(value)} if isinstance(value, int) and abs(value) >= 2**53 else value


def _checksum(text: str) -> str:
    """It ignores layout, the order of keys and the spelling of numbers, which editors and databases change."""
    return hashlib.sha256(json.dumps(json.loads(text, parse_int=float), sort_keys=True).encode()).hexdigest()
