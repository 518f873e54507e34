"""Reads a plugin's class body as its author meant it, or says what is wrong while the mistake is still on screen."""

import builtins
import difflib
import enum
import inspect
import sys
from functools import partial, reduce
from operator import or_
from typing import Any

from gamesim.errors import PluginError

if sys.version_info >= (3, 14):
    import annotationlib

    # A method's annotations may name things that exist only for a type checker.
    _signature = partial(inspect.signature, annotation_format=annotationlib.Format.STRING)
else:
    _signature = inspect.signature


def normalise(name: str, parent: Any, body: dict[str, Any]) -> None:
    """Change `body` in place, before pydantic sees it."""
    annotations = _annotations(body)
    # With its parent's name, a subclass would be saved as its parent.
    body.setdefault("type", name)
    for key, value in list(body.items()):
        inherited = inspect.getattr_static(parent, key, None)
        if key in parent.__class_vars__:
            annotations.pop(key, None)  # or pydantic would take it for a parameter
            if isinstance(inherited, enum.Flag):
                body[key] = _flags(f"{name}.{key}", value, inherited)
        elif key.startswith("_") or key in annotations or key == "model_config":
            continue
        elif isinstance(inherited, property) and not hasattr(value, "__set__"):
            body[key] = property(value if inspect.isfunction(value) else _returning(value))
        elif inspect.isfunction(inherited):
            body[key] = _as_method(f"{name}.{key}", value, inherited)
        elif inspect.isfunction(value) and inherited is None:
            _refuse_misspelling(name, key, parent)
        elif isinstance(value, str | int | float | tuple | list):
            fix = (
                "A plugin is named by `type`" if key == "name" else f"Write `{key}: {type(value).__name__} = {value!r}`"
            )
            raise PluginError(f"{name}.{key} has no annotation, and a parameter needs one. {fix}.")


def _annotations(body: dict[str, Any]) -> dict[str, Any]:
    """The dictionary that pydantic will read. Since Python 3.14 a body has a function instead, which this replaces."""
    if sys.version_info >= (3, 14) and (annotate := annotationlib.get_annotate_from_class_namespace(body)):
        members = {key: value for key, value in body.items() if value is not annotate}
        # It looks names up in the finished body, where a parameter `date`, or the plugin's `type`, would hide a class.
        outer = vars(builtins) | annotate.__globals__
        for key, value in members.items():
            if isinstance(outer.get(key), type) and not isinstance(value, type):
                del body[key]
        evaluated = annotationlib.call_annotate_function(annotate, annotationlib.Format.FORWARDREF)
        body.clear()
        body.update(members, __annotations__=evaluated)
    annotations: dict[str, Any] = body.get("__annotations__", {})
    return annotations


def _returning(value: object) -> Any:
    return lambda self: value


def _flags(member: str, value: Any, inherited: enum.Flag) -> enum.Flag:
    kind = type(inherited)
    flags = value if isinstance(value, list | tuple | set) else [value]
    if not all(isinstance(flag, kind) for flag in flags):
        raise PluginError(f"{member} should be members of gamesim.{kind.__name__}, joined by |, but is {value!r}.")
    joined: enum.Flag = reduce(or_, flags, kind(0))
    return joined


def _as_method(member: str, value: Any, inherited: Any) -> Any:
    """A constant or a property may stand for a method without arguments. Any method must take its parent's."""
    arguments = list(_signature(inherited).parameters)
    method = value.fget if isinstance(value, property) else value if hasattr(value, "__get__") else _returning(value)
    try:
        if inspect.isfunction(method):
            _signature(method).bind(*arguments)
    except TypeError:
        raise PluginError(f"{member} should be a method that takes ({', '.join(arguments)}).") from None
    return method


def _refuse_misspelling(name: str, key: str, parent: Any) -> None:
    contract = next(base for base in parent.__mro__ if "kind" in vars(base))
    methods = [member for member, value in vars(contract).items() if inspect.isfunction(value)]
    if close := difflib.get_close_matches(key, methods, n=1, cutoff=0.93):
        raise PluginError(f"{name}.{key} would never be called. Did you mean {close[0]!r}? If not, rename it.")
