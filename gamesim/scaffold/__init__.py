"""Writing a new plugin's package from the files in `templates`, which are themselves linted and type-checked."""

import re
import shutil
from importlib.util import find_spec
from pathlib import Path

from gamesim.contracts.plugin import KINDS
from gamesim.errors import InputError, did_you_mean
from gamesim.registry import Registry

TEMPLATES = Path(__file__).with_name("templates")
LONGEST_NAME = 40


def write_package(kind: str, name: str, parent: Path, registry: Registry) -> list[Path]:
    """Make the folder `name` in `parent`, and return its files. It is written whole or not at all."""
    module = f"gamesim_{name.replace('-', '_')}"  # the prefix keeps a name such as `random` from hiding a module
    _refuse_mistakes(kind, name, module, registry)
    words = {
        "my-plugin": name,
        "gamesim_my_plugin": module,
        "MyPlugin": "".join(word.capitalize() for word in [*name.split("-"), kind]),
        "my-kind": kind,
    }
    layout = {
        "README.md": "README.md",
        "pyproject.toml": "pyproject.txt",
        "scenario.yaml": f"{kind}.yaml",
        f"src/{module}/__init__.py": f"{kind}.py",
        f"tests/test_{module}.py": "tests.txt",
    }
    folder = parent / name
    try:
        folder.mkdir()
    except FileExistsError:
        raise InputError(f"{folder} already exists, and is left as it is. Choose another name, or move it.") from None
    try:
        for path, template in layout.items():
            text = (TEMPLATES / template).read_text(encoding="utf-8")
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(re.sub("|".join(words), lambda found: words[found[0]], text), encoding="utf-8")
    except BaseException:
        shutil.rmtree(folder)
        raise
    return [folder / path for path in layout]


def _refuse_mistakes(kind: str, name: str, module: str, registry: Registry) -> None:
    if kind not in KINDS:
        raise InputError(f"there is no kind of plugin named {kind!r}. {did_you_mean(kind, KINDS)}")
    if not re.fullmatch(r"[a-z][a-z0-9]*(-[a-z0-9]+)*", name) or len(name) > LONGEST_NAME:
        rule = f"up to {LONGEST_NAME} lower-case letters, digits and single hyphens, starting with a letter"
        raise InputError(f"{name!r} cannot name a plugin. Use {rule}, as in my-{kind}.")
    for plugin in registry.named(name):
        origin = registry.origins[plugin]
        raise InputError(f"the name {name!r} is taken by a {plugin.kind} from {origin}. Choose another.")
    if find_spec(module):
        raise InputError(f"the name {name!r} would hide the installed module {module}. Choose another.")
