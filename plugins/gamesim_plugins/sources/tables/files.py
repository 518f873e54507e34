"""From the paths in a scenario to one sheet for each file."""

import bz2
import csv
import difflib
import glob
import gzip
import hashlib
import io
import lzma
import os
import re
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from gamesim import InputError
from gamesim_plugins.sources.tables.keys import DATA_FOLDER, TableKeys
from gamesim_plugins.sources.tables.sheet import Sheet
from gamesim_plugins.sources.tables.text import DelimitedText
from gamesim_plugins.sources.tables.typed_files import read_excel, read_parquet

PACKAGES = {".parquet": "pyarrow", ".pq": "pyarrow", ".xlsx": "openpyxl", ".xlsm": "openpyxl"}
"""The optional package that reads each format other than text."""


def read_files(keys: TableKeys) -> tuple[list[Sheet], dict[str, str]]:
    """The sheets, and the SHA-256 of each file."""
    paths = list(dict.fromkeys(path for pattern in keys.path for path in _expand(pattern)))
    folder = os.path.commonpath([path.parent for path in paths])
    sheets, hashes = [], {}
    with ThreadPoolExecutor(1) as hasher:
        for path in paths:
            file = os.path.relpath(path, folder)
            with _explained(file, PACKAGES.get(path.suffix.lower())):
                if not path.is_file():
                    raise InputError(
                        f"{path} cannot be read: it is not a file. For a folder, use a pattern such as data/*.csv."
                    )
                sha256 = hasher.submit(_sha256, path)
                sheets.append(_read(file, path, keys))
                hashes[file] = sha256.result()
    return sheets, hashes


def _read(file: str, path: Path, keys: TableKeys) -> Sheet:
    suffix = path.suffix.lower()
    if suffix in (".xls", ".ods", ".numbers"):
        raise InputError(f"{file} is in a format that gamesim does not read. Save it as .xlsx or CSV.")
    if suffix in PACKAGES:
        return {"pyarrow": read_parquet, "openpyxl": read_excel}[PACKAGES[suffix]](file, path.read_bytes(), keys)
    return DelimitedText(file, EXPANDERS[suffix](path.read_bytes()) if suffix in EXPANDERS else path, keys).sheet()


def _sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _expand(pattern: Path) -> list[Path]:
    """The files that a path stands for, with part2 before part10."""
    if pattern.parts[0] == DATA_FOLDER:
        if not os.environ.get("GAMESIM_DATA"):
            raise InputError(f"GAMESIM_DATA is not set. Set it to the folder of {pattern.name}, or give a full path.")
        pattern = Path(os.path.expanduser(os.environ["GAMESIM_DATA"]), *pattern.parts[1:]).absolute()
    if os.path.exists(pattern):
        return [pattern]
    folder = next(parent for parent in pattern.parents if os.path.isdir(parent))  # its own name may hold brackets
    rest = pattern.relative_to(folder)
    if not (found := glob.glob(str(rest), root_dir=folder, recursive=True)):
        close = difflib.get_close_matches(rest.parts[0], glob.glob("*", root_dir=folder), n=1)
        hint = f"Did you mean {close[0]!r}?" if close else "A relative path starts in the scenario's folder."
        raise InputError(f"there is no file {str(pattern)!r}. {hint}")
    return [folder / name for name in sorted(found, key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(20), name))]


@contextmanager
def _explained(file: str, package: str | None) -> Iterator[None]:
    """Each format and compression has its own exceptions for a damaged file."""
    try:
        yield
    except InputError:
        raise
    except ImportError as error:
        raise InputError(f"{file} needs another package: `pip install {package}`." if package else str(error)) from None
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror or error}.") from None
    except (csv.Error, pd.errors.ParserError) as error:
        raise InputError(
            f"{file} is not a table ({str(error).strip()}). Look for a quote that is not closed."
        ) from None
    except Exception as error:
        raise InputError(
            f"{file} cannot be read ({error}). Check that it is whole, and named for its format."
        ) from error


def _unzip(content: bytes) -> bytes:
    archive = zipfile.ZipFile(io.BytesIO(content))
    members = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX/")]
    if len(members) != 1:
        raise ValueError(f"it holds {len(members)} files, not one")
    return archive.read(members[0])


EXPANDERS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": gzip.decompress,
    ".bz2": bz2.decompress,
    ".xz": lzma.decompress,
    ".zip": _unzip,
}
