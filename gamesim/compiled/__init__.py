"""Learners and games as compiled loops. Nothing here imports numba until a routine is first called.

A plugin never has to use this package: plain NumPy plugins work with compiled ones in any combination.
"""

from gamesim.arrays import aligned_zeros
from gamesim.compiled.compiling import inline, jit
from gamesim.compiled.game import CompiledGame, Routines, mixed_loss, mixed_loss_difference
from gamesim.compiled.language import (
    LANES,
    Integers,
    Lanes,
    Layout,
    Numbers,
    Row,
    awake,
    blocks_for,
    call,
    exp,
    gather,
    lanes,
    largest,
    load,
    log,
    maximum,
    minimum,
    scratch,
    smallest,
    sqrt,
    store,
    total,
    view,
    where,
)
from gamesim.compiled.learner import CompiledLearner, Rule, weights_by
from gamesim.compiled.rounds import GameCode, Round, expert_losses, load_row, own_loss, slope, substitute
from gamesim.compiled.routine import Routine, compiled

__all__ = [
    "LANES",
    "CompiledGame",
    "CompiledLearner",
    "GameCode",
    "Integers",
    "Lanes",
    "Layout",
    "Numbers",
    "Round",
    "Routine",
    "Routines",
    "Row",
    "Rule",
    "aligned_zeros",
    "awake",
    "blocks_for",
    "call",
    "compiled",
    "exp",
    "expert_losses",
    "gather",
    "inline",
    "jit",
    "lanes",
    "largest",
    "load",
    "load_row",
    "log",
    "maximum",
    "minimum",
    "mixed_loss",
    "mixed_loss_difference",
    "own_loss",
    "scratch",
    "slope",
    "smallest",
    "sqrt",
    "store",
    "substitute",
    "total",
    "view",
    "weights_by",
    "where",
]
