"""The errors that users see as a message and exit status 2, never as a traceback."""

import difflib
import sysconfig
import traceback
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from gamesim.named import Named

KeyPath = tuple[str | int, ...]


class GamesimError(Exception):
    """Something that the user can put right."""


class InputError(GamesimError, ValueError):
    """Bad input. The message gives the cause and a likely fix.

    `key` is the path to the parameter at fault, such as `("reality", "outcome")`. A plugin gives its own part,
    and each caller adds to the front with `under`, so that a scenario can point at the line.
    """

    def __init__(self, message: str, key: KeyPath = ()) -> None:
        super().__init__(message, key)
        self.message = message
        self.key = key

    def under(self, *outer: str | int) -> "InputError":
        return InputError(self.message, (*outer, *self.key))

    def __str__(self) -> str:
        return f"{'.'.join(map(str, self.key))}: {self.message}" if self.key else self.message


class PluginError(GamesimError):
    """A plugin raised an exception or broke its contract."""


@contextmanager
def under(*outer: str | int) -> Iterator[None]:
    """Put these keys in front of the key of any `InputError`."""
    try:
        yield
    except InputError as error:
        raise error.under(*outer) from None


def blame(plugin: str, when: str, error: Exception) -> GamesimError:
    """The error to raise for an exception from a plugin: its name, the moment, and its author's own stack frame."""
    if isinstance(error, GamesimError):
        return error
    # One plugin may call another, as K29 calls its kernel.
    owners = [frame.f_locals.get("self") for frame, _ in traceback.walk_tb(error.__traceback__)]
    inner = [f"{owner.kind} {owner.type!r}" for owner in owners if isinstance(owner, Named)]
    within = f", in the {inner[-1]}" if inner and inner[-1] not in plugin else ""
    return PluginError(f"{plugin} failed {when}{within}: {describe_exception(error)}")


@contextmanager
def blaming(plugin: str, when: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise blame(plugin, when, error) from error


def definition_of(method: Callable[..., object]) -> str:
    """The place to look when a method has returned something wrong."""
    code = method.__code__
    return f'\n  File "{code.co_filename}", line {code.co_firstlineno}, in {code.co_name}'


def describe_exception(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if not _is_library(frame.filename)]
    summary = f"{type(error).__name__}: {error}"
    return "\n".join([summary, *(line.rstrip() for line in traceback.format_list(own[-1:]))])


def _is_library(filename: str) -> bool:
    path = Path(filename)
    if "site-packages" in path.parts:
        package = path.parts[path.parts.index("site-packages") + 1]
        return package in {"gamesim", "numba", "numpy", "pandas", "pluggy", "pydantic", "scipy", "sklearn"}
    roots = (Path(__file__).parent, sysconfig.get_path("stdlib"))
    return filename.startswith("<frozen") or any(path.is_relative_to(root) for root in roots)


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the closest choice, or else lists the first few."""
    known = list(choices)
    folded = {unicodedata.normalize("NFKC", choice).casefold(): choice for choice in known}
    if close := difflib.get_close_matches(unicodedata.normalize("NFKC", word).casefold(), folded, n=1):
        return f"Did you mean {folded[close[0]]!r}?"
    if not known:
        return "There are none to choose from."
    return f"Choose from: {', '.join(known[:30])}{', ...' if len(known) > 30 else '.'}"
