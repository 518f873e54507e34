"""What all plugins share: a name, and frozen parameters that are also their keys in a scenario."""

import builtins
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    ModelWrapValidatorHandler,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from gamesim.contracts.class_body import normalise
from gamesim.errors import InputError, did_you_mean
from gamesim.inputs import is_pandas, record
from gamesim.named import Named
from gamesim.registry import Registry

KINDS = ("forecaster", "game", "source", "scheduler", "kernel")


def _beside_scenario(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder") or Path()
    return (folder / os.path.expanduser(path)).absolute()


DataPath = Annotated[Path, AfterValidator(_beside_scenario)]
"""A parameter that names a file, relative to the scenario that holds it."""


class Parameters(BaseModel):
    """Frozen, validated settings. A docstring under a field is its help text."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True, defer_build=True
    )

    @classmethod
    def parse(cls, spec: object, registry: Registry | None = None, folder: Path | None = None) -> Self:
        """Build from what a scenario holds. Raises `InputError` for the first mistake."""
        try:
            return cls.model_validate(spec, context={"registry": registry, "folder": folder})
        except ValidationError as error:
            raise _first_mistake(error) from None

    def spec(self) -> dict[str, Any]:
        """Plain data that `parse` turns back into this object, with every default filled in."""
        return {field.alias or name: _plain(getattr(self, name)) for name, field in type(self).model_fields.items()}

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: object) -> object:
        if isinstance(values, Mapping):
            known = [field.alias or name for name, field in cls.model_fields.items()]
            for key in values:
                if key not in known:
                    raise InputError(f"unknown key {key!r}. {did_you_mean(str(key), known)}", (str(key),))
        return values

    @field_validator("*", mode="before")
    @classmethod
    def _refuse_truth_values_as_numbers(cls, value: Any, info: ValidationInfo) -> object:
        if is_pandas(value, "Series") and record(value) is not None:
            raise ValueError("is read by position, so its labels would be lost. Put it in order, and pass `.tolist()`.")
        if hasattr(value, "tolist"):  # NumPy and pandas values, from Python callers
            value = value.tolist()
        if _holds_bool(value) and not _allows_bool(cls.model_fields[str(info.field_name)].annotation):
            raise ValueError("true or false makes no sense here. Write a number, or put text in quotes.")
        return value


if TYPE_CHECKING:
    from pydantic._internal._model_construction import ModelMetaclass
else:
    ModelMetaclass = type(BaseModel)


class _PluginClass(ModelMetaclass):
    def __new__(cls, name: str, bases: tuple[Any, ...], body: dict[str, Any], **options: Any) -> Any:
        # A kind's own class, and Plugin itself, are the contracts that others are read against.
        if parent := next((base for base in bases if getattr(base, "kind", None)), None):
            normalise(name, parent, body)
        return super().__new__(cls, name, bases, body, **options)


class Plugin(Parameters, Named, metaclass=_PluginClass):
    """A named set of parameters. State never lives here: starting a plugin gives fresh state."""

    kind: ClassVar[str] = ""
    type: ClassVar[str] = ""
    """The name that scenarios use. Without one, a class goes by its own name, and its module does not offer it."""
    reference: ClassVar[str] = ""
    """Where the method is published."""
    examples: ClassVar[Sequence[Mapping[str, Any]]] = ({},)
    """The parameters that `gamesim check-plugin` tries. A path in them is relative to the plugin's own file."""

    def spec(self) -> dict[str, Any]:
        return {"type": self.type, **super().spec()}

    if not TYPE_CHECKING:

        def __setattr__(self, name: str, value: object) -> None:
            if not name.startswith("_"):
                raise AttributeError(
                    f"{name!r} cannot be set: a plugin is frozen. Keep state on what it starts or opens."
                )
            super().__setattr__(name, value)

    @model_validator(mode="wrap")
    @classmethod
    def _look_up(cls, spec: object, build: ModelWrapValidatorHandler[Any], info: ValidationInfo) -> Any:
        """Let a field typed as a kind, such as `kernel: Kernel`, take a name, a mapping, a class or an object."""
        if "kind" not in vars(cls) or isinstance(spec, cls):
            return build(spec)
        parameters = dict(spec) if isinstance(spec, Mapping) else {"type": spec}
        name = parameters.pop("type", None)
        if isinstance(name, builtins.type) and issubclass(name, cls):
            return name.model_validate(parameters, context=info.context)
        if not isinstance(name, str):
            raise ValueError(f"a {cls.kind} is written as its name, or as a mapping of `type` and its parameters.")
        registry = (info.context or {}).get("registry") or Registry.installed()
        return registry.find(cls.kind, name).model_validate(parameters, context=info.context)


def _holds_bool(value: object) -> bool:
    return isinstance(value, bool) or (isinstance(value, list | tuple) and any(map(_holds_bool, value)))


def _allows_bool(annotation: object) -> bool:
    return annotation in (bool, Any, object) or any(map(_allows_bool, get_args(annotation)))


def _plain(value: object) -> object:
    if isinstance(value, Parameters):
        return value.spec()
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return str(value) if isinstance(value, Path) else value


def _first_mistake(error: ValidationError) -> InputError:
    # Of a union's branches, the one that got deepest into the value is the one that the user meant.
    mistakes = error.errors(include_url=False)
    mistake = max((m for m in mistakes if m["loc"][:1] == mistakes[0]["loc"][:1]), key=lambda m: len(m["loc"]))
    key = tuple(part for part in mistake["loc"] if not _names_union_branch(part))
    cause = mistake.get("ctx", {}).get("error")
    if isinstance(cause, InputError):
        return cause.under(*key)
    if cause is not None:
        return InputError(str(cause), key)
    if mistake["type"] == "missing":
        return InputError(f"this key is required. Add `{key[-1]}: ...`.", key)
    if mistake["type"] in ("model_type", "dict_type"):
        return InputError(f"should be a mapping of keys to values, but is {mistake['input']!r:.80}.", key)
    expected = mistake["msg"].replace("Input should", "should").replace("valid tuple", "list")
    return InputError(f"{expected.split(', unable to')[0]}, but is {mistake['input']!r:.80}.", key)


def _names_union_branch(part: str | int) -> bool:
    return isinstance(part, str) and ("[" in part or part in {"int", "float", "str", "bool"} or "constrained-" in part)
