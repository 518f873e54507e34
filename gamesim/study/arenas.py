"""The arenas of a study's points. What they share, such as reading data and fitting experts, is done once."""

from gamesim.contracts.source import Reality, Stream
from gamesim.loop import bounds
from gamesim.loop.arena import Arena
from gamesim.loop.claims import cited
from gamesim.registry import Registry
from gamesim.scenario import Point

ARENA_KEYS = ("game", "reality", "packs", "delay", "shuffle", "experts", "segments")
_MOST_ARENAS = 16
_OPEN_BYTES = 2 * 10**9
"""How much data a process keeps open for later points. Past this, the oldest is closed."""


def transcript_bytes(reality: Reality) -> int:
    return 8 * reality.rounds * (4 + len(reality.experts) * max(1, len(reality.classes)) + len(reality.attributes))


class Arenas:
    def __init__(self, registry: Registry | None) -> None:
        self._registry = registry
        self._arenas: dict[str, Arena] = {}
        self._opened: dict[str, Stream] = {}

    def of(self, point: Point) -> Arena:
        """The point's arena with the first seed. Points that differ only in their forecasters mostly share one."""
        source, key = point.key("game", "reality"), point.key(*ARENA_KEYS)
        key += " bounded" if bounds.needed_by([*point.scenario.forecasters, *cited(point.scenario.claims)]) else ""
        if key not in self._arenas:
            arena = point.scenario.arena(self._registry, self._opened.get(source))
            self._make_room(_OPEN_BYTES // transcript_bytes(arena.reality))
            self._arenas[key] = arena
            if isinstance(arena.reality, Stream) and not point.scenario.reality.random:
                self._opened[source] = arena.reality
        return self._arenas[key]

    def _make_room(self, most: int) -> None:
        while self._opened and len(self._opened) >= most:
            del self._opened[next(iter(self._opened))]
        while self._arenas and len(self._arenas) >= min(most, _MOST_ARENAS):
            self._arenas.pop(next(iter(self._arenas))).setup.cache.clear()  # a kept result may still hold the arena
