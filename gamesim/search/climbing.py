"""Hypothesis's targeted search, which climbs towards games that use up more of the bound until one breaks it."""

import tempfile

import hypothesis
from hypothesis.configuration import set_hypothesis_home_dir

from gamesim.errors import GamesimError
from gamesim.search.case import Case
from gamesim.search.strategies import cases
from gamesim.search.target import Target, Violation

GAMES = 400
"""How many games it draws at an effort of 1."""
FINDER = "Hypothesis"


class _Stop(BaseException):
    """Carries a violation or an error through Hypothesis, which replays a game after an ordinary exception."""


def climb(target: Target, expert_counts: list[int], effort: float) -> Violation | None:
    @hypothesis.seed(target.seed)
    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=max(20, round(GAMES * effort)),
        database=None,
        deadline=None,
        derandomize=False,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.target],
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(cases(target, expert_counts))
    def play(case: Case) -> None:
        try:
            target.finding.count(verdict := target.try_case(case, FINDER), FINDER)
        except GamesimError as error:
            raise _Stop(error) from error
        if verdict and verdict.status == "violated":
            raise _Stop(Violation(case, verdict, FINDER))
        hypothesis.target(verdict.used or 0.0 if verdict else -1.0)

    with tempfile.TemporaryDirectory() as folder:
        set_hypothesis_home_dir(folder)  # or it keeps caches in ./.hypothesis, even with no database
        try:
            play()
        except _Stop as stop:
            if isinstance(found := stop.args[0], Violation):
                return found
            raise found from None
        finally:
            set_hypothesis_home_dir(None)
    return None
