"""A folder in which gamesim replaces only what it wrote itself."""

import hashlib
import os
import re
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from gamesim.errors import InputError
from gamesim.files import UNFINISHED, output_folder, write_atomically, writing
from gamesim.output.release_0_1 import written_by_release_0_1

_RECORD, _LOCK = ".gamesim/written", ".gamesim/lock"


class OutputFolder:
    """Locked within `with`. A file is gamesim's own if the record has its name and hash, so an edited one is not."""

    def __init__(self, given: str | Path, names: Mapping[str, str]) -> None:
        """`names` has a pattern for the files that may be written in each subfolder, and under "" for the top."""
        from filelock import FileLock

        self.path, self._names = output_folder(given), names
        for name in *filter(None, names), ".gamesim", _RECORD, _LOCK:
            if (link := self.path / name).is_symlink():
                raise InputError(f"{link} is a link, which gamesim never writes through. Use another folder.")
        self._record, self._lock = self.path / _RECORD, FileLock(self.path / _LOCK, blocking=False)

    def __enter__(self) -> Self:
        with writing(self.path), ExitStack() as on_failure:
            if not self._record.exists():
                self._read_record()  # other work is refused before a lock file is put beside it
            try:
                on_failure.enter_context(self._lock)
            except TimeoutError:
                raise InputError(f"another gamesim is writing to {self.path}. Wait, or use another folder.") from None
            self._read_record()
            if not self._record.exists():
                write_atomically(self._record, "\n".join(sorted(self._written)))
            for leftover in [file for inner in self._names for file in (self.path / inner).glob(UNFINISHED)]:
                leftover.unlink()
            on_failure.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def own_files(self) -> list[Path]:
        """The files that have one of the folder's names. If any is not gamesim's own, that is an error."""
        found = [(pattern, file) for inner, pattern in self._names.items() for file in (self.path / inner).glob("*")]
        return [self._require_own(file) for pattern, file in found if re.fullmatch(pattern, file.name)]

    def write(self, name: str, content: str | bytes) -> None:
        file, content = self.path / name, content.encode() if isinstance(content, str) else content
        if os.path.lexists(file):
            self._require_own(file)
        if (entry := self._entry(file, content)) not in self._written:
            # The entry goes first, so that a crash leaves no file unrecorded.
            with writing(self._record), self._record.open("a") as record:
                record.write(f"\n{entry}")
            self._written.add(entry)
        write_atomically(file, content)

    def _read_record(self) -> None:
        if self._record.exists():
            self._written = set(self._record.read_text("ascii", "replace").splitlines())
        else:
            self._written = {self._entry(file, file.read_bytes()) for file in written_by_release_0_1(self.path)}
        self.own_files()

    def _entry(self, file: Path, content: bytes) -> str:
        return f"{hashlib.sha256(content).hexdigest()}  {file.relative_to(self.path).as_posix()}"

    def _require_own(self, file: Path) -> Path:
        if file.is_symlink() or not file.is_file() or self._entry(file, file.read_bytes()) not in self._written:
            raise InputError(f"gamesim did not write {file}, or it has changed since. Move it, or use another folder.")
        return file
