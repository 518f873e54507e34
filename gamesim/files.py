"""Writing results, so that a crash or a full disk never leaves half of a file."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gamesim.errors import InputError

UNFINISHED = ".gamesim-*.part"


def output_folder(given: str | Path) -> Path:
    """The folder that a user named for results. It need not exist yet."""
    folder = Path(os.path.expanduser(given))  # `Path.expanduser` raises for ~name where there is no such user
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give --out a folder.")
    return folder


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}. Choose a writable folder with free space.") from None


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace `path` once the new content is complete and on the disk. A file keeps its mode. A link is replaced."""
    temporary = path.parent / UNFINISHED.replace("*", uuid.uuid4().hex)
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            replaces = path.is_file() and not path.is_symlink()
            temporary.touch(0o600 if replaces else 0o666)  # a private file's content is never open to others
            temporary.write_bytes(content.encode() if isinstance(content, str) else content)
            with temporary.open("rb+") as file:
                os.fsync(file.fileno())
            if replaces:
                shutil.copymode(path, temporary)
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)
