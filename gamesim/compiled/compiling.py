"""Compiling plain functions with numba, on first use, and keeping the machine code on disk."""

import atexit
import dis
import hashlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import Enum
from functools import cache, cached_property, update_wrapper, wraps
from operator import attrgetter
from pathlib import Path
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

OPTIONS = {"error_model": "numpy"}
REORDERED = {"fastmath": {"reassoc", "contract", "nsz"}}
"""Sums may be reordered, so that loops vectorise. NaN and infinity keep their meaning, since both occur."""
INLINED = OPTIONS | REORDERED | {"forceinline": True}


def jit(function: Function, **options: Any) -> Function:
    """`numba.njit` for a loop that Python calls: without the GIL, and compiled again when anything it uses changes."""
    return cast(Function, Routine(function, options))


def vectorising(function: Function) -> Function:
    """`jit` for a loop whose sums may be reordered, as those of an `inline` function are."""
    return jit(function, **REORDERED)


def inline(function: Function) -> Function:
    """Let compiled code call this function. For Python it stays as it is."""
    return compiled_as(wraps(function)(lambda *types, **named: function))(function)


def compiled_as(choose: Callable[..., Any], **options: Any) -> Callable[[Function], Function]:
    """`inline` for a function that has another body in compiled code, which `choose` picks by the arguments' types."""

    def mark(function: Function) -> Function:
        vars(function)["compiled_as"] = (choose, options)
        return function

    return mark


class Routine:
    """What `jit` makes. Any `names` stand in for the function's globals of those names."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any], **names: object) -> None:
        self.function, self.options, self.names = function, options, names
        self.run = self.unchecked = self._run_first
        """`unchecked` saves a fifth of a microsecond. Its caller vouches that the arguments' types never change."""
        update_wrapper(self, function, updated=())

    __call__ = property(attrgetter("run"))  # quicker than a method that passes the arguments on

    def __reduce__(self) -> tuple[Any, ...]:
        return Routine, (self.function, self.options), {"names": self.names}

    @cached_property
    def dispatcher(self) -> Any:
        """numba watches one file for each function. A name made from everything that it uses watches the rest."""
        named = _relocated(self.function, **self.names)
        parts = "\n".join(_parts((named, INLINED, self.options, _numba().config.BOUNDSCHECK), set()))
        named.__qualname__ = f"{named.__name__}_{hashlib.sha256(parts.encode()).hexdigest()[:16]}"
        dispatcher = _numba().njit(**{"nogil": True} | OPTIONS | self.options)(named)
        if dispatcher is not named:  # which it is under NUMBA_DISABLE_JIT
            with suppress(RuntimeError):  # there is no folder to write to
                dispatcher.enable_caching()
        return dispatcher

    def compile(self, *arguments: object) -> None:
        """Get ready for arguments like these, if this is the first call."""
        dispatcher = self.dispatcher
        if isinstance(dispatcher, FunctionType):
            self.run = self.unchecked = np.errstate(all="ignore")(dispatcher)
        elif len(arguments) != self.function.__code__.co_argcount:
            self.run = dispatcher
        elif self.run is not dispatcher:
            self.run, self.unchecked = dispatcher, _compile(dispatcher, tuple(map(_numba().typeof, arguments)))

    def _run_first(self, *arguments: object, **named: object) -> Any:
        self.compile(*arguments)
        return self.run(*arguments, **named)


@cache
def _numba() -> Any:
    """Importing numba takes longer than a command that plays no game."""
    import numba
    import numba.extending

    numba.extending.typeof_impl.register(Routine)(lambda routine, _: numba.typeof(routine.dispatcher))
    return numba


def _relocated(function: Any, **names: object) -> FunctionType:
    """A copy that belongs to this module. numba imports the module of cached code, and a plugin file has none."""
    scope = function.__globals__ | names | {"__name__": __name__}
    return FunctionType(function.__code__, scope, None, function.__defaults__, function.__closure__)


def _compile(dispatcher: Any, signature: tuple[Any, ...]) -> Any:
    _discard_damaged(dispatcher)
    try:
        with suppress(OSError):  # a full disk must not stop a game
            dispatcher.compile(signature)
    except _numba().NumbaError:
        raise
    except Exception:  # the index of the cache cannot be read
        dispatcher.recompile()
        dispatcher.compile(signature)
    _discard_damaged(dispatcher, rewritten=bool(dispatcher.stats.cache_misses))
    atexit.register(_discard_damaged, dispatcher)  # for the code of any other types that it is called with
    return dispatcher.compile(signature)


def _discard_damaged(dispatcher: Any, rewritten: bool = False) -> None:
    """Damaged machine code would crash the process, so each file gets a checksum when it is first seen."""
    folder = dispatcher.stats.cache_path
    for file in Path(folder).glob(f"*.{dispatcher.py_func.__qualname__}-*.nbc") if folder else ():
        with suppress(OSError):
            checksum, record = hashlib.sha256(file.read_bytes()).digest(), file.with_suffix(".sha256")
            if rewritten or not record.exists():
                record.write_bytes(checksum)
            elif record.read_bytes() != checksum:
                file.unlink()
                record.unlink()


def _parts(value: object, seen: set[int]) -> Iterator[str]:
    """Text that changes with anything that is compiled into `value`. The helpers on the way are made known to numba."""
    value = value.function if isinstance(value, Routine) else getattr(value, "py_func", value)
    if isinstance(value, FunctionType | type) and id(value) not in seen:
        seen.add(id(value))
        yield value.__qualname__
        for part in _used_by(value):
            yield from _parts(part, seen)
    elif isinstance(value, CodeType):
        yield f"{value.co_code.hex()} {value.co_names}"
        yield from _parts(value.co_consts, seen)
    elif isinstance(value, tuple | dict):
        for part in (type(value), *(value.items() if isinstance(value, dict) else value)):
            yield from _parts(part, seen)
    elif isinstance(value, set | frozenset):
        yield from sorted(map(repr, value))
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype} {value.shape} {value.tobytes().hex()}"
    elif isinstance(value, int | float | complex | str | Enum | np.generic | np.ufunc | BuiltinFunctionType):
        yield repr(value)


def _used_by(value: FunctionType | type) -> list[object]:
    if (value.__module__ or "").partition(".")[0] in ("builtins", "numba", "numpy", "scipy"):
        return []
    if isinstance(value, type):
        methods = {name: method for name, method in vars(value).items() if hasattr(method, "compiled_as")}
        return [getattr(value, "_fields", ()), methods]
    if compiled := vars(value).get("compiled_as"):
        _allow_function(value)
    cells = [cell.cell_contents for cell in value.__closure__ or ()]
    return [value.__code__, compiled, value.__defaults__, *cells, *_globals_in(value.__code__, value.__globals__)]


def _globals_in(code: CodeType, scope: dict[str, Any]) -> Iterator[object]:
    """The globals that some code reads, and what it reads from those that are modules."""
    found = None
    for step in dis.get_instructions(code):
        if step.opname == "LOAD_GLOBAL":
            yield (found := scope.get(step.argval))
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD") and isinstance(found, ModuleType):
            yield (found := getattr(found, step.argval, None))
        elif isinstance(step.argval, CodeType):
            yield from _globals_in(step.argval, scope)


@cache
def _allow_function(function: FunctionType) -> None:
    choose, options = vars(function)["compiled_as"]
    _numba().extending.overload(function, jit_options=INLINED | options, strict=False)(
        wraps(choose)(lambda *types, **named: _relocated(choose(*types, **named)))
    )
