import socket
import urllib.request
from unittest import SkipTest

import numpy as np
import pytest

from gamesim import Auditor, Classes, Forecaster, Guarantee, InputError, Registry
from gamesim.testing import check_plugin, checks_for
from gamesim.testing.running import REQUIREMENTS
from gamesim_plugins.sources.datasets import Ames, DataSet
from reference import broken_plugins
from reference.broken_plugins import BROKEN, SOUND
from reference.custom_games import make_game, up_to

BUILT_IN = [plugin for plugin, origin in Registry.installed().origins.items() if origin == "gamesim"]
MAY_NOT_APPLY = {
    "forecaster": {"guarantees", "short-search"},
    "game": {"convex", "gradient", "spread"},
    "source": {"inputs-unchanged", "ignores-seed"},
    "scheduler": {"ignores-seed"},
    "kernel": set(),
}


def named(name, plugin):
    return next(check for check in checks_for(plugin) if str(check) == name)


def failures(plugin):
    return {outcome.name: outcome.detail for outcome in check_plugin(plugin) if outcome.status == "failed"}


@pytest.mark.parametrize("plugin", BUILT_IN + SOUND, ids=lambda plugin: f"{plugin.kind}:{plugin.type}")
def test_sound_plugins_pass(plugin, request):
    if issubclass(plugin, DataSet) and plugin is not Ames:
        request.getfixturevalue("data_folder")
    outcomes = check_plugin(plugin)
    assert [outcome for outcome in outcomes if outcome.status == "failed"] == []
    skipped = {outcome.name for outcome in outcomes if outcome.status == "skipped"}
    assert skipped <= MAY_NOT_APPLY[plugin.kind]


@pytest.mark.parametrize(("plugin", "name", "words"), BROKEN, ids=[plugin.__name__ for plugin, *_ in BROKEN])
def test_a_broken_plugin_fails_with_the_cause_and_a_fix(plugin, name, words):
    with pytest.raises((AssertionError, SkipTest), match=r"Likely fix: \S") as failure:  # so a skip fails the match
        named(name, plugin)()
    assert words in str(failure.value)


def test_every_check_has_a_broken_plugin():
    shared = {(kind, "parameters") for kind in REQUIREMENTS}
    assert {(plugin.kind, name) for plugin, name, _ in BROKEN} | shared == {
        (kind, one.name) for kind, suite in REQUIREMENTS.items() for one in suite
    }


@pytest.mark.parametrize(
    ("plugin", "name"),
    [
        (broken_plugins.ForgetsThePackLimit, "short-search"),
        (broken_plugins.HidesItsState, "save-and-load"),
        (broken_plugins.SortsTheAdvice, "inputs-unchanged"),
        (broken_plugins.Overshoots, "valid-predictions"),
        (broken_plugins.RunsDry, "valid-rounds"),
    ],
)
def test_one_fault_is_reported_once(plugin, name):
    assert list(failures(plugin)) == [name]


def test_a_prior_sets_the_number_of_experts_and_follows_their_order():
    forecaster = Forecaster.parse({"type": "aa", "prior": [5, 1, 2, 2]})
    statuses = {name: named(name, forecaster).run().status for name in ("expert-order", "one-expert", "guarantees")}
    assert statuses == {"expert-order": "passed", "one-expert": "skipped", "guarantees": "passed"}


def test_a_random_forecaster_may_depend_on_the_order_of_experts():
    @broken_plugins.forecaster
    class Sampling(broken_plugins.Mixing):
        def mixture(self):
            return self.setup.rng.random(len(self.losses))

    Sampling.type = "sampling"
    assert failures(Sampling) == {}
    with pytest.raises(SkipTest, match="random"):
        named("expert-order", Sampling)()


class Downloading(broken_plugins.SoundSource):
    type = "downloading"
    port: int

    def open(self, game, rng):
        urllib.request.urlopen(f"http://127.0.0.1:{self.port}/data.csv", timeout=1)


def test_a_check_never_starts_a_download():
    with socket.create_server(("127.0.0.1", 0)) as server:
        source = Downloading(port=server.getsockname()[1])
        with pytest.raises(SkipTest, match="wants the network"):
            named("valid-rounds", source)()
        with pytest.raises(InputError, match="wants the network"):
            check_plugin(source)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
        socket.create_connection(server.getsockname()).close()  # the network is back afterwards


def test_a_long_source_is_checked_on_its_first_rounds():
    source = Registry.installed().find("source", "contrarian")(rounds=10**6)
    assert named("valid-rounds", source).run().status == "passed"


def test_a_game_with_a_short_stretch_that_cannot_be_mixed_fails():
    def game(height):
        def loss(p, y):
            return (p - y) ** 2 + height * np.maximum(0, (p - 0.313) * (0.318 - p))

        return make_game(loss, Classes(2), constant=up_to(2))

    assert named("substitution", game(0)).run().status == "passed"
    assert "0.31" in named("substitution", game(1)).run().detail


@pytest.mark.parametrize(("error", "status"), [(2e-16, "passed"), (1e-6, "failed")])
def test_verdicts_are_compared_up_to_rounding(error, status):
    class Summing(Auditor):
        """Its total depends on how many packs it gets at a time, as a sum's last digit does."""

        def __init__(self):
            self.total = 1.0

        def check(self, played):
            self.total += error
            self.record(played.progress.rounds[-1:], np.array([self.total]), np.array([2.0]), 0.0)

    class Total(Guarantee):
        def audit(self, setup):
            return Summing()

    class Audited(broken_plugins.SoundForecaster):
        type = "audited"

        def guarantees(self, setup):
            return [Total(name="total", allows_late=True, allows_sleepers=True)]

    assert named("save-and-load", Audited).run().status == status
