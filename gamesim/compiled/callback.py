"""The way from compiled code back to a game in Python. It needs numba, and so is imported only to be compiled."""

from typing import Any

from numba import njit, objmode

from gamesim.compiled.numpy_games import call


@njit  # type: ignore[untyped-decorator]
def call_back(name: str, arguments: tuple[Any, ...]) -> None:
    with objmode():
        call(name, arguments)
