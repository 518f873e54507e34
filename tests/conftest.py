import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=50, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def _folder(variable):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} is not set")
    return Path(os.environ[variable])


@pytest.fixture(scope="session")
def data_folder():
    """The public data sets."""
    return _folder("GAMESIM_DATA")


@pytest.fixture(scope="session")
def expected_folder():
    """Published and independently computed results."""
    return _folder("GAMESIM_EXPECTED")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("GAMESIM_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"GAMESIM_NO_SKIPS is set, and this skipped: {report.longrepr}"
    return report


def pytest_runtest_setup(item):
    if item.get_closest_marker("needs_compiler") and os.environ.get("NUMBA_DISABLE_JIT", "0") != "0":
        pytest.skip("too long a game to play without the compiler")
