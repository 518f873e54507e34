"""Learners and games as plain loops that numba compiles. Nothing here imports numba until a loop is first run.

A plugin never has to use this package: plain NumPy plugins work with compiled ones in any combination.
"""

from gamesim.arrays import aligned_zeros, frozen
from gamesim.compiled.compiling import inline, jit, vectorising
from gamesim.compiled.elementary import exp, largest, log
from gamesim.compiled.game import CompiledGame, mixed_loss
from gamesim.compiled.learner import CompiledLearner, state_weights
from gamesim.compiled.rounds import (
    HUGE_REGRET,
    Round,
    average,
    awake,
    entry,
    expert_losses,
    exponentiate,
    finite,
    inner_round,
    most_awake,
    own_loss,
    predict,
    regrets,
    scratch,
    slope,
    substitute,
    update,
)
from gamesim.compiled.state import PerExpert, Stacked, member, stack, view

__all__ = [
    "HUGE_REGRET",
    "CompiledGame",
    "CompiledLearner",
    "PerExpert",
    "Round",
    "Stacked",
    "aligned_zeros",
    "average",
    "awake",
    "entry",
    "exp",
    "expert_losses",
    "exponentiate",
    "finite",
    "frozen",
    "inline",
    "inner_round",
    "jit",
    "largest",
    "log",
    "member",
    "mixed_loss",
    "most_awake",
    "own_loss",
    "predict",
    "regrets",
    "scratch",
    "slope",
    "stack",
    "state_weights",
    "substitute",
    "update",
    "vectorising",
    "view",
]
