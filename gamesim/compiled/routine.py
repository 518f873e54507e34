"""Compiling on first use, with the machine code kept on disk.

Routines reach a plugin's routines by address, so each is compiled once and not once for every learner and game.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Generic, TypeVar, cast

Returned = TypeVar("Returned")


class Routine(Generic[Returned]):
    """A function in the words of `language`, with the types of its arguments taken from their annotations."""

    def __init__(self, function: Callable[..., Returned]) -> None:
        self.function = function

    def __call__(self, *arguments: object) -> Returned:
        return self.run(*arguments)

    @cached_property
    def run(self) -> Callable[..., Returned]:
        """The compiled function itself."""
        from gamesim.compiled.lowering.building import build

        return cast(Callable[..., Returned], build(self.function))

    @cached_property
    def unchecked(self) -> Callable[..., Returned]:
        """The same for half the price of a call. The caller vouches for the type and layout of every array."""
        return cast(Callable[..., Returned], self._result.entry_point)

    @cached_property
    def address(self) -> int:
        """What `call` takes."""
        return int(self._result.library.get_pointer_to_function(self._result.fndesc.llvm_func_name))

    @property
    def _result(self) -> Any:
        (result,) = cast(Any, self.run).overloads.values()
        return result

    def __reduce__(self) -> tuple[Any, ...]:
        return Routine, (self.function,)  # an address means nothing in another process


def compiled(function: Callable[..., Returned]) -> Routine[Returned]:
    """Make a routine. Python can run it, and another routine can name it, which inlines it, or `call` its address."""
    return Routine(function)
