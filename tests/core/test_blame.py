"""A plugin's fault is reported with its name, the round, and its author's own line."""

import itertools
from typing import ClassVar

import numpy as np
import pytest

import gamesim
from gamesim import Adversary, Auditor, Guarantee, PluginError, RegretBound, Rounds, Stream
from made_up import UNIT
from reference.broken_plugins import Mixing, SoundForecaster, SoundGame, SoundKernel, SoundScheduler, SoundSource

OUTCOMES = np.array([0.0, 1.0, 0.0, 0.0, 0.5, 1.0, 0.0, 1.0])
ADVICE = np.column_stack([np.arange(1, 9) / 10, np.full(8, 0.25)])
FIFTH = ADVICE[4, 0]


def slip(now=True):
    if now:
        np.zeros(3).reshape(2, 2).mean()  # the author's line


def failure_of(*arguments, **options):
    with pytest.raises(PluginError) as failure:
        gamesim.play(*arguments, **options)
    return str(failure.value)


def assert_blamed(message, *words):
    assert all(word in message for word in (*words, "cannot reshape", __file__, "# the author's line")), message


class Mine(SoundForecaster):
    type = "mine"
    place: str

    def start(self, setup):
        slip(self.place == "start")
        return Slipping(setup, self.place)

    def guarantees(self, setup):
        slip(self.place == "guarantees")
        if self.place == "auditor":
            return [Audited(name="own")]
        return [RegretBound(offset=lambda progress: slip(self.place == "bound") or 9.0)]


class Slipping(Mixing):
    def __init__(self, setup, place):
        super().__init__(setup)
        self.place = place

    def predict(self, pack):
        slip(self.place == "predict" and FIFTH in pack.advice)
        wrong = {"nan": np.nan, "outside": 2.0}.get(self.place)
        return np.full(len(pack), wrong) if wrong and FIFTH in pack.advice else super().predict(pack)

    def observe(self, pack, predictions, outcomes):
        slip(self.place == "observe" and FIFTH in pack.advice)

    def replay(self, stretch):
        slip(self.place == "replay")

    def weights(self):
        slip(self.place == "weights")


class Audited(Guarantee):
    def audit(self, setup):
        return SlippingAuditor()


class SlippingAuditor(Auditor):
    def check(self, played):
        slip()


class Teller(Adversary):
    rounds, experts = 8, ("a", "b")

    def __init__(self, place):
        self.place, self.round = place, 0

    def announce(self, size):
        self.round += 1
        slip(self.place == "announce" and self.round == 5)
        return gamesim.Pack(ADVICE[self.round - 1 : self.round], np.empty((1, 0)))

    def respond(self, pack, predictions):
        slip(self.place == "respond" and self.round == 5)
        return np.array([2.0 if self.place == "outside" and self.round == 5 else 0.0])


class Reader(Stream):
    rounds = 8

    def blocks(self):
        yield Rounds.of(OUTCOMES[:4])
        slip()


class MySource(SoundSource):
    type = "my-source"
    place: str = ""

    def open(self, game, rng):
        slip(self.place == "open")
        return Reader() if self.place == "blocks" else Teller(self.place)


class MyGame(SoundGame):
    type = "my-game"
    nan: bool = False

    def loss(self, predictions, outcomes):
        slip(not self.nan and np.any(outcomes == OUTCOMES[4]))
        return np.where(outcomes == OUTCOMES[4], np.nan, super().loss(predictions, outcomes))


WAYS = {
    "oblivious": {"outcomes": OUTCOMES, "experts": ADVICE},
    "adaptive": {"reality": MySource()},
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("place", ["predict", "observe"])
def test_a_learner_that_raises(place, way):
    assert_blamed(failure_of(Mine(place=place), **WAYS[way]), "forecaster 'mine'", "round 5")


@pytest.mark.parametrize("place", ["start", "guarantees", "replay", "weights", "bound", "auditor"])
def test_the_rest_of_a_forecaster(place):
    assert_blamed(failure_of(Mine(place=place), OUTCOMES, ADVICE), "'mine'")


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("place", ["nan", "outside"])
def test_an_invalid_prediction(place, way):
    message = failure_of(Mine(place=place), game=UNIT, **WAYS[way])
    assert all(word in message for word in ("'mine'", "round 5", "outside [0, 1]", __file__, "in predict")), message


@pytest.mark.parametrize("way", WAYS)
def test_a_forecaster_that_serves_as_an_expert(way):
    data = gamesim.Data(OUTCOMES, ADVICE) if way == "oblivious" else MySource()
    assert_blamed(failure_of("aa", reality=data, experts=[Mine(place="predict")]), "'mine'", "round 5")


def test_a_learner_that_raises_in_live_use():
    live = gamesim.Live(Mine(place="predict"), experts=2)
    live.predict(ADVICE[:4])
    with pytest.raises(PluginError) as failure:
        live.predict(ADVICE[4])
    assert_blamed(str(failure.value), "'mine'", "round 5")


@pytest.mark.parametrize("forecaster", ["mean", "follow-the-leader"])
def test_a_game_that_raises(forecaster):
    assert_blamed(failure_of(forecaster, OUTCOMES, ADVICE, game=MyGame()), "'my-game'", "round")


def test_a_game_whose_loss_is_nan():
    message = failure_of("mean", OUTCOMES, ADVICE, game=MyGame(nan=True))
    assert all(word in message for word in ("'my-game'", "round 5", __file__)), message


@pytest.mark.parametrize("place", ["open", "blocks", "announce", "respond"])
def test_a_source_that_raises(place):
    message = failure_of("constant", reality=MySource(place=place))
    assert_blamed(message, "source 'my-source'", "to open" if place == "open" else "round 5")


def test_a_scheduler_that_raises():
    class MyPacks(SoundScheduler):
        type: ClassVar = "my-packs"

        def sizes(self, reality, rng):
            return (slip(pack == 2) or 2 for pack in itertools.count())

    assert_blamed(failure_of("constant", OUTCOMES, packs=MyPacks()), "scheduler 'my-packs'")


@pytest.mark.parametrize("nan", [False, True])
def test_a_kernel_that_raises_or_gives_nan(nan):
    class MyKernel(SoundKernel):
        type = "my-kernel"

        def gram(self, left, right):
            slip(not nan and FIFTH in left)
            return np.where(left[:, :1] == FIFTH, np.nan, left @ right.T)

    with pytest.raises(gamesim.GamesimError) as failure:
        gamesim.play({"type": "k29", "kernel": MyKernel()}, OUTCOMES.round(), objects=ADVICE)
    assert "'my-kernel'" in str(failure.value)
    if not nan:
        assert_blamed(str(failure.value), "round")


def test_a_file_that_fails_on_a_worker(tmp_path):
    (path := tmp_path / "mine.py").write_text(
        "import gamesim\n"
        "class Mine(gamesim.Kernel):\n"
        "    type = 'mine'\n"
        "    def gram(self, left, right):\n"
        "        return left.no_such_thing\n"
    )
    scenario = {"reality": "logistic", "forecasters": [{"type": "k29", "kernel": "mine"}], "repeat": 2}
    with pytest.raises(PluginError) as failure:
        gamesim.run(scenario, plugins=[path], jobs=2)
    assert f'File "{path}", line 5, in gram' in str(failure.value)
