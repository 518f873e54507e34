"""Finding plugins by kind and name."""

import functools
import inspect
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.metadata import entry_points
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias

import pluggy

from gamesim import hooks
from gamesim.errors import InputError, PluginError, describe_exception, did_you_mean
from gamesim.named import Named

Extra: TypeAlias = str | Path | type[Named]
Extras: TypeAlias = Extra | Named | Iterable[Extra | Named]


class Registry:
    """The installed plugins, plus any `extras`: Python files or plugin classes.

    An installed plugin that is broken, or whose name is taken, is left out and described in `problems`.
    The user asked for each extra, so the same faults in one of those are errors.
    """

    def __init__(self, extras: Iterable[Extra] = ()) -> None:
        self.extras = tuple(extras)
        self.problems: list[str] = []
        self.origins: dict[type[Any], str] = {}
        self._plugins: dict[str, dict[str, type[Any]]] = defaultdict(dict)
        # Ours go first, so that installing a package never changes what a built-in's name means.
        points = sorted(entry_points(group="gamesim"), key=lambda p: (not p.dist or p.dist.name != "gamesim", p.name))
        for point in points:
            self.problems += self._load(point.dist.name if point.dist else point.name, point.load)
        for extra in self.extras:
            origin = extra.__name__ if isinstance(extra, type) else str(extra)
            if problems := self._load(origin, functools.partial(_load_extra, extra)):
                raise PluginError("\n".join(problems))

    @staticmethod
    @functools.cache
    def installed() -> "Registry":
        return Registry()

    @staticmethod
    def including(plugins: Extras) -> "Registry":
        """The registry for a `plugins` argument: a file, a class or an object, or a list of them."""
        listed = [plugins] if isinstance(plugins, str | Path | type | Named) else plugins
        extras = [type(extra) if isinstance(extra, Named) else extra for extra in listed]
        return Registry(extras) if extras else Registry.installed()

    def plugins(self, kind: str) -> dict[str, type[Any]]:
        return dict(sorted(self._plugins[kind].items()))

    def named(self, name: str, kind: str = "") -> list[type[Any]]:
        """The plugins of this name. An empty kind is any."""
        return [plugin for plugin in self.origins if plugin.type == name and kind in ("", plugin.kind)]

    def find(self, kind: str, name: str) -> type[Any]:
        if name in self._plugins[kind]:
            return self._plugins[kind][name]
        hint = did_you_mean(name, self.plugins(kind))
        own = "One of your own needs --plugin FILE.py, or `plugins=` in Python, and sets `type = NAME`."
        raise InputError("\n".join([f"there is no {kind} named {name!r}. {hint}", own, *self.problems]))

    def _load(self, origin: str, load: Callable[[], object]) -> list[str]:
        try:
            offered = _offered_by(load())
        except (Exception, SystemExit) as error:
            return [f"The plugins of {origin} could not be loaded: {describe_exception(error)}"]
        if not offered:
            return [f'{origin} defines no plugin. A plugin class sets its name with `type = "my-name"`.']
        return [f"{origin}: {problem}" for plugin in offered if (problem := self._add(plugin, origin))]

    def _add(self, plugin: Any, origin: str) -> str | None:
        if not (isinstance(plugin, type) and issubclass(plugin, Named) and plugin.kind and plugin.type):
            return f"{plugin!r} is not a plugin class with a `type`."
        if inspect.isabstract(plugin):
            missing = ", ".join(sorted(vars(plugin)["__abstractmethods__"]))
            return f"the {plugin.kind} {plugin.type!r} does not define: {missing}."
        holder = self._plugins[plugin.kind].setdefault(plugin.type, plugin)
        if holder is not plugin:
            return f"the {plugin.kind} name {plugin.type!r} is already taken by {self.origins[holder]}."
        self.origins.setdefault(plugin, origin)
        return None


def _offered_by(provider: object) -> list[object]:
    if isinstance(provider, type):
        return [provider]
    # A manager of its own for each provider keeps one failing hook from stopping the others.
    manager = pluggy.PluginManager("gamesim")
    manager.add_hookspecs(hooks)
    manager.register(provider)
    manager.check_pending()
    if manager.hook.gamesim_plugins.get_hookimpls():
        return [plugin for offered in manager.hook.gamesim_plugins() for plugin in offered]
    return [
        value
        for value in vars(provider).values()
        if isinstance(value, type)
        and issubclass(value, Named)
        and value.type not in ("", value.__name__)
        and value.__module__.startswith(getattr(provider, "__name__", ""))
    ]


def _load_extra(extra: Extra) -> object:
    if isinstance(extra, type):
        return extra
    path = Path(extra).resolve()
    return _run_file(path, path.read_bytes())


@functools.cache
def _run_file(path: Path, source: bytes) -> ModuleType:
    """Run a file as a module that cannot be imported afterwards, so that its classes reach workers by value."""
    name = f"gamesim_plugin_file_{path.stem}"
    module = module_from_spec(ModuleSpec(name, SourceFileLoader(name, str(path))))
    module.__file__ = str(path)
    sys.modules[name] = module  # dataclasses and pydantic look a class's module up while defining it
    try:
        exec(compile(source, path, "exec"), vars(module))
    finally:
        del sys.modules[name]
    return module
