"""A plugin's parameters and guarantees in words, for `gamesim show` and the reference."""

import math
from dataclasses import dataclass, replace
from typing import Any, get_args, get_origin

from gamesim.contracts.forecaster import Forecaster
from gamesim.contracts.game import Game
from gamesim.contracts.guarantee import Guarantee, listed
from gamesim.contracts.plugin import Parameters, Plugin
from gamesim.contracts.setup import Setup
from gamesim.errors import GamesimError, blame
from gamesim.scenario.keys import plain
from gamesim.scenario.model import DEFAULT_GAME
from gamesim.scenario.schema import Generator
from gamesim.text import brief

_TYPES = {"integer": "whole number", "string": "text", "boolean": "true or false", "object": "mapping"}
_NO_REAL_LIMIT = 10**9
_BOUNDS = {"exclusiveMinimum": ">", "minimum": "≥", "exclusiveMaximum": "<", "maximum": "≤"}


@dataclass(frozen=True)
class Parameter:
    name: str
    values: str
    """What it takes, such as `number > 0`."""
    default: str
    """`required`, `optional` or `default VALUE`."""
    help: str


def parameters_of(model: type[Parameters]) -> list[Parameter]:
    """Each parameter. Those of a nested group follow it, under dotted names."""
    schema = model.model_json_schema(schema_generator=Generator)
    definitions = schema.get("$defs", {})
    properties = _follow(schema, definitions)["properties"]
    parameters = []
    for name, field in sorted(model.model_fields.items(), key=lambda item: item[0] == "name"):
        key = field.alias or name
        value = None if field.is_required() else plain(field.get_default(call_default_factory=True, validated_data={}))
        default = "optional" if value in (None, [], {}) else f"default {brief(value)}"
        default = "required" if field.is_required() else default
        parameters.append(Parameter(key, _values(properties[key], definitions), default, field.description or ""))
        for group in [] if get_origin(field.annotation) is dict else _groups(field.annotation):
            parameters += [replace(inner, name=f"{key}.{inner.name}") for inner in parameters_of(group)]
    return parameters


def guarantees_of(plugin: type[Plugin]) -> list[Guarantee]:
    """What a forecaster declares with its default parameters, in the default game with two experts."""
    if not issubclass(plugin, Forecaster):
        return []
    setup = Setup(Game.parse(DEFAULT_GAME), ("a", "b"), largest_pack=1)
    try:
        return listed(plugin.parse({}).guarantees(setup))
    except GamesimError:
        return []
    except Exception as error:
        raise blame(f"The forecaster {plugin.type!r}", "to declare its guarantees", error) from error


def _groups(annotation: object) -> list[type[Parameters]]:
    if isinstance(annotation, type) and issubclass(annotation, Parameters):
        return [] if issubclass(annotation, Plugin) else [annotation]
    return [group for argument in get_args(annotation) for group in _groups(argument)]


def _follow(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    return definitions[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema


def _values(schema: dict[str, Any], definitions: dict[str, Any]) -> str:
    schema = _follow(schema, definitions)
    if "kind" in schema:
        return str(schema["kind"])
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        options = [_values(option, definitions) for option in choices if option.get("type") != "null"]
        return " or ".join(dict.fromkeys(options))
    if "enum" in schema or "const" in schema:
        return " or ".join(map(brief, schema.get("enum") or [schema["const"]]))
    kind = schema.get("type", "anything")
    kind = "path" if schema.get("format") == "path" else kind[0] if isinstance(kind, list) else kind
    if kind == "array":
        return f"list of {_values(schema['items'], definitions)}" if schema.get("items") else "list"
    limits = [key for key in _BOUNDS if abs(schema.get(key, math.inf)) < _NO_REAL_LIMIT]
    bounds = " and ".join(f"{_BOUNDS[key]} {brief(schema[key])}" for key in limits)
    return f"{_TYPES.get(kind, kind)} {bounds}".strip()
