"""The one pluggy hook. It only registers: all behaviour lives in the plugin classes."""

from collections.abc import Iterable

import pluggy

from gamesim.named import Named

hookspec = pluggy.HookspecMarker("gamesim")
hookimpl = pluggy.HookimplMarker("gamesim")


@hookspec
def gamesim_plugins() -> Iterable[type[Named]]:
    """The forecasters, games, sources, schedulers and kernels that a module offers.

    A module without this hook offers every plugin class that it defines.
    """
    raise NotImplementedError
