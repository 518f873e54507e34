"""Compiling plain functions with numba, on first use, and keeping the machine code on disk."""

import dis
import hashlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import Enum
from functools import cache, cached_property, update_wrapper, wraps
from pathlib import Path
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

OPTIONS = {"error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}}
"""Sums may be reordered, so that loops vectorise. NaN and infinity keep their meaning, since both occur."""
INLINED = OPTIONS | {"forceinline": True}


def jit(function: Function, **options: Any) -> Function:
    """`numba.njit` for a loop that Python calls: without the GIL, and compiled again when anything it uses changes."""
    return cast(Function, Routine(function, options))


def inline(function: Function, compiled_as: Callable[..., Any] | None = None, **options: Any) -> Function:
    """Let compiled code call this function. It stays a plain function for Python."""
    vars(function)["inlined"] = (compiled_as or function, options)
    return function


class Routine:
    """What `jit` makes. Any `names` stand in for the function's globals of those names."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any], **names: object) -> None:
        self.function, self.options, self.names = function, options, names
        self.run = self._run_first
        update_wrapper(self, function, updated=())

    def __call__(self, *arguments: object, **named: object) -> Any:
        return self.run(*arguments, **named)

    def __reduce__(self) -> tuple[Any, ...]:
        return Routine, (self.function, self.options), {"names": self.names}

    @cached_property
    def dispatcher(self) -> Any:
        """numba watches one file for each function. A name made from everything that it uses watches the rest."""
        plain = self.function
        named = FunctionType(
            plain.__code__, plain.__globals__ | self.names, None, plain.__defaults__, plain.__closure__
        )
        parts = "\n".join(_parts((named, INLINED, self.options, _numba().config.BOUNDSCHECK), set()))
        named.__qualname__ = f"{plain.__name__}_{hashlib.sha256(parts.encode()).hexdigest()[:16]}"
        dispatcher = _numba().njit(**{"nogil": True, "no_cfunc_wrapper": True, **OPTIONS, **self.options})(named)
        if dispatcher is not named:  # which it is under NUMBA_DISABLE_JIT
            with suppress(RuntimeError):  # there is no folder to write to
                dispatcher.enable_caching()
        return dispatcher

    def _run_first(self, *arguments: object, **named: object) -> Any:
        dispatcher = self.dispatcher
        if isinstance(dispatcher, FunctionType):
            self.run = np.errstate(all="ignore")(dispatcher)
        else:
            if not named and len(arguments) == self.function.__code__.co_argcount:
                _compile(dispatcher, tuple(map(_numba().typeof, arguments)))
            self.run = dispatcher
        return self.run(*arguments, **named)


@cache
def _numba() -> Any:
    """Importing numba takes longer than a command that plays no game."""
    import numba
    import numba.extending

    numba.extending.typeof_impl.register(Routine)(lambda routine, _: numba.typeof(routine.dispatcher))
    return numba


def _compile(dispatcher: Any, signature: tuple[Any, ...]) -> None:
    _discard_damaged(dispatcher)
    try:
        with suppress(OSError):  # a full disk must not stop a game
            dispatcher.compile(signature)
    except _numba().NumbaError:
        raise
    except Exception:  # the index of the cache cannot be read
        dispatcher.recompile()
        dispatcher.compile(signature)
    _discard_damaged(dispatcher)


def _discard_damaged(dispatcher: Any) -> None:
    """Damaged machine code would crash the process, so each file gets a checksum when it is first seen."""
    folder = dispatcher.stats.cache_path
    for file in Path(folder).glob(f"*.{dispatcher.py_func.__qualname__}-*.nbc") if folder else ():
        with suppress(OSError):
            checksum, record = hashlib.sha256(file.read_bytes()).digest(), file.with_suffix(".sha256")
            if not record.exists():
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
    if isinstance(value, type):
        methods = {name: method for name, method in vars(value).items() if hasattr(method, "inlined")}
        for name in methods:
            _allow_method(name)
        return [*getattr(value, "_fields", ()), *methods.values()]
    if (value.__module__ or "").partition(".")[0] in ("numba", "numpy", "scipy"):
        return []
    body, options = vars(value).get("inlined", (value, None))
    if options is not None:
        _allow_function(value)
    cells = [cell.cell_contents for cell in body.__closure__ or ()]
    return [body.__code__, options, body.__defaults__, *cells, *_globals_in(body.__code__, body.__globals__)]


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
    body, options = vars(function)["inlined"]
    overload = _numba().extending.overload(function, jit_options=INLINED | options, strict=False)
    overload(wraps(body)(lambda *arguments, **named: body))


@cache
def _allow_method(name: str) -> None:
    """Let compiled code call the method of this name on any named tuple that has one."""

    def choose(owner: Any, *arguments: Any) -> Any:
        method = vars(owner.instance_class).get(name)
        return method and (lambda owner, *arguments: method(owner, *arguments))

    _numba().extending.overload_method(_numba().types.BaseNamedTuple, name, jit_options=INLINED, strict=False)(choose)
