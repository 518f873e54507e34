"""A second thread, which reads the next chunk and scores the last while the forecaster plays this one."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self, TypeVar

Item = TypeVar("Item")


class Background:
    """Unless it is `wanted`, there is no thread, and all work is done at once."""

    def __init__(self, wanted: bool) -> None:
        self._thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="gamesim") if wanted else None
        self._running: Future[object] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if self._thread:
            self._thread.shutdown(wait=failure is not KeyboardInterrupt, cancel_futures=failure is not None)
        if self._running and failure is None:
            self._running.result()

    def ahead(self, items: Iterator[Item]) -> Iterator[Item]:
        """The same items, each made while the one before is in use."""
        if self._thread is None:
            yield from items
            return
        coming = self._thread.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = self._thread.submit(next, items, None)
            yield item

    def run(self, work: Callable[..., object], *arguments: object) -> None:
        """Start some work, once the last has ended."""
        if self._thread is None:
            work(*arguments)
            return
        if self._running:
            self._running.result()
        self._running = self._thread.submit(work, *arguments)
