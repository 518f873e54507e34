"""The command line."""

import gc
import io
import sys

from gamesim.cli.commands import app
from gamesim.cli.common import complain
from gamesim.errors import GamesimError


def main(arguments: list[str] | None = None) -> None:
    """Run a command and exit: with 0, with 1 for a violated guarantee or a failed check, or with 2 for bad input."""
    if arguments is None:  # or a study's many results set off sweep after sweep over pandas and numba
        gc.set_threshold(200_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal can write η
    try:
        app(arguments, prog_name="gamesim")
    except (GamesimError, OSError) as error:
        complain(str(error))
        sys.exit(2)
    except MemoryError:
        complain("this machine ran out of memory. Try fewer rounds, fewer experts or fewer --jobs.")
        sys.exit(2)
