"""What the registry and error messages know of a plugin, without depending on the contracts."""

from typing import ClassVar


class Named:
    """The base of every plugin."""

    kind: ClassVar[str]
    type: ClassVar[str]
