"""YAML text to plain values and back.

Values are built from the parser's events, which gives the line of every key, and lets the limits stop a file before it
is expanded. Scalars follow YAML 1.2, not PyYAML's 1.1: `1e-3` is a number, `010` is ten, and `no` and `1:30` are text.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import yaml

from gamesim.errors import InputError
from gamesim.scenario import limits

_SCALARS: dict[str, tuple[re.Pattern[str], Callable[[str], object]]] = {
    "null": (re.compile(r"(~|null|Null|NULL|)\Z"), lambda text: None),
    "bool": (re.compile(r"(true|True|TRUE|false|False|FALSE)\Z"), lambda text: text.lower() == "true"),
    "int": (re.compile(r"(?!.{300})[-+]?\d+(_\d+)*\Z"), int),
    "float": (
        re.compile(r"[-+]?((\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?|\.inf|\.nan)\Z", re.IGNORECASE),
        lambda text: float(text.replace(".", "") if text[-1].isalpha() else text),
    ),
}
_HINTS = {
    "cannot start any token": "Indent with spaces, not tabs, and put quotes around text that starts with a symbol.",
    "tab character": "Indent with spaces, not tabs.",
    "mapping values": "Check the indentation, and put quotes around text that holds a colon.",
    "alphabetic or numeric": "Put quotes around a pattern that starts with * or &.",
    "nesting depth": f"The limit is {limits.DEPTH} levels: check the brackets.",
    "expected ','": "Check that each bracket is closed, and that commas part the items.",
}


class YamlError(InputError):
    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.line = line


@dataclass(slots=True)
class Node:
    """A value, with the lines on which it and its parts were written."""

    value: Any
    line: int
    parts: dict[str | int, "Node"] = field(default_factory=dict)
    size: int = 1
    height: int = 0

    def add(self, key: str | int, part: "Node") -> None:
        self.parts[key] = part
        self.size += part.size
        self.height = max(self.height, part.height + 1)
        if self.size > limits.VALUES:
            message = f"with its aliases written out, this has more than {limits.VALUES:,} values. Put data in a table."
            raise YamlError(message, part.line)


def read_yaml(text: bytes) -> Node:
    try:
        events = yaml.parse(text, yaml.CSafeLoader)
        documents = [_build(next(events), events, {}) for one in events if isinstance(one, yaml.DocumentStartEvent)]
    except yaml.reader.ReaderError as error:
        line = text.count(b"\n", 0, error.position) + 1
        raise YamlError(f"this is not UTF-8 text ({error.reason}). Save the file as UTF-8.", line) from None
    except yaml.MarkedYAMLError as error:
        problem = str(error.problem)
        hint = next((hint for sign, hint in _HINTS.items() if sign in problem), "Check the indentation and quotes.")
        start = f", {error.context} from line {error.context_mark.line + 1}" if error.context_mark else ""
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise YamlError(f"this is not valid YAML: {problem}{start}. {hint}", line) from None
    first, *others = [document for document in documents if document.value is not None] or [Node(None, 1)]
    if others:
        raise YamlError("a second document starts here. Keep one scenario in each file.", others[0].line)
    return first


def _build(event: Any, events: Iterator[Any], anchors: dict[str | None, Node], depth: int = 0) -> Node:
    node = Node(None, line := event.start_mark.line + 1)
    if isinstance(event, yaml.AliasEvent):
        if event.anchor not in anchors:
            raise YamlError(f"*{event.anchor} names no earlier anchor. If it is a pattern, put it in quotes.", line)
        node = replace(anchors[event.anchor], line=line)
    elif event.tag is not None:
        raise YamlError(f"a scenario is plain data, with no tags. Remove {event.tag}, or put it in quotes.", line)
    if depth + node.height > limits.DEPTH:
        raise YamlError(f"this is nested more than {limits.DEPTH} levels deep. Check the brackets.", line)
    if isinstance(event, yaml.ScalarEvent):
        readings = (convert(event.value) for pattern, convert in _SCALARS.values() if pattern.match(event.value))
        node.value = event.value if event.style else next(readings, event.value)
        node.size += len(event.value) // limits.TEXT_IN_VALUE
    elif isinstance(event, yaml.SequenceStartEvent):
        while not isinstance(item := next(events), yaml.SequenceEndEvent):
            node.add(len(node.parts), _build(item, events, anchors, depth + 1))
        node.value = [part.value for part in node.parts.values()]
    elif isinstance(event, yaml.MappingStartEvent):
        _fill_mapping(node, events, anchors, depth)
    anchors[event.anchor] = node
    return node


def _fill_mapping(node: Node, events: Iterator[Any], anchors: dict[str | None, Node], depth: int) -> None:
    while not isinstance(event := next(events), yaml.MappingEndEvent):
        line = event.start_mark.line + 1
        if not isinstance(event, yaml.ScalarEvent):
            raise YamlError("a key must be a name. Write `key: value`, with quotes around a key with a *.", line)
        if (key := event.value) in node.parts:
            raise YamlError(f"the key {key!r} is already on line {node.parts[key].line}. Keep one of them.", line)
        node.add(key, replace(_build(next(events), events, anchors, depth + 1), line=line))
    if merged := node.parts.pop("<<", None):
        for other in merged.parts.values() if isinstance(merged.value, list) else [merged]:
            if not isinstance(other.value, dict):
                raise YamlError("`<<` takes the alias of a mapping, such as `<<: *base`.", merged.line)
            node.parts = other.parts | node.parts
    node.value = {key: part.value for key, part in node.parts.items()}


class _Dumper(yaml.SafeDumper):
    """Quotes any text that either version of YAML would read as something else."""

    def ignore_aliases(self, data: object) -> bool:
        return True


for _name, (_pattern, _) in _SCALARS.items():
    _Dumper.add_implicit_resolver(f"tag:yaml.org,2002:{_name}", _pattern, None)


def yaml_text(data: object) -> str:
    """Plain data, such as `Scenario.spec()`, as the text of a scenario file."""
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None, width=120)
