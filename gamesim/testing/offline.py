"""Keeping a check from starting a download."""

import io
import socket
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from typing import NoReturn
from unittest import mock

from gamesim import InputError


class NeedsNetworkError(InputError):
    """The plugin cannot be checked until its data is on this machine."""


class _Stop(BaseException):
    """Not an `Exception`, so that it gets past the retries and the error handling of whatever is downloading."""


def _stop(*_: object, **__: object) -> NoReturn:
    raise _Stop


@contextmanager
def offline(title: str) -> Iterator[None]:
    """Stop at the first attempt to look up a host or to connect to one."""
    try:
        with (
            mock.patch.object(socket, "getaddrinfo", _stop),
            mock.patch.multiple(socket.socket, connect=_stop, connect_ex=_stop),
            redirect_stderr(io.StringIO()),  # or it would announce a download that never starts
        ):
            yield
    except _Stop:
        raise NeedsNetworkError(
            f"{title} wants the network, which no check uses. Fetch its data first, as by running a scenario with it."
        ) from None
