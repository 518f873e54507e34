"""Hypothesis's targeted search: it climbs towards games that use up more of the bound, and shrinks what breaks it."""

import tempfile
from contextlib import suppress

import hypothesis
from hypothesis.configuration import set_hypothesis_home_dir

from gamesim.errors import GamesimError
from gamesim.search.case import Case
from gamesim.search.strategies import cases
from gamesim.search.target import Target

GAMES = 400
"""How many games it draws at an effort of 1. It may play half as many again to shrink one."""
FINDER = "Hypothesis"


class _ViolatedError(Exception):
    pass


class _Stop(BaseException):
    """Passes through Hypothesis, which would shrink an ordinary exception as if it were a counterexample."""


def climb(target: Target, expert_counts: list[int], effort: float) -> None:
    games = max(20, round(GAMES * effort))
    shrinks_left: int | None = None

    @hypothesis.seed(target.seed)
    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=games,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.target, hypothesis.Phase.shrink],
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(cases(target, expert_counts))
    def play(case: Case) -> None:
        nonlocal shrinks_left
        if shrinks_left == 0:
            raise _Stop
        try:
            verdict = target.try_case(case, FINDER)
        except GamesimError as error:
            raise _Stop from error
        if shrinks_left is None:
            target.finding.count(verdict, FINDER)
        else:
            shrinks_left -= 1
        if verdict and verdict.status == "violated":
            shrinks_left = games // 2 if shrinks_left is None else shrinks_left
            raise _ViolatedError
        hypothesis.target(verdict.used or 0.0 if verdict else -1.0)

    with tempfile.TemporaryDirectory() as folder, suppress(_ViolatedError):
        set_hypothesis_home_dir(folder)  # or it keeps caches in ./.hypothesis, even with no database
        try:
            play()
        except _Stop as stop:
            if stop.__cause__:
                raise stop.__cause__ from None
        finally:
            set_hypothesis_home_dir(None)
