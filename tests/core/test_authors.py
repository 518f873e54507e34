"""What newcomers write in their first plugins: it works as they meant it, or is refused with the fix."""

import subprocess
import sys

import cloudpickle
import numpy as np
import pytest

import gamesim
from gamesim import Forecaster, Game, InputError, Interval, Learner, Live, Needs, PluginError, RegretBound
from made_up import moves

Y, X = moves("square", missing=0.3)


class HedgeLearner(Learner):
    def __init__(self, setup):
        self.game, self.weights = setup.game, np.ones(len(setup.experts))

    def predict(self, pack):
        return gamesim.weighted_mean(self.game, self.weights, pack.advice)

    def observe(self, pack, predictions, outcomes):
        regrets = self.game.loss(predictions, outcomes)[:, None] - self.game.expert_losses(pack.advice, outcomes)
        self.weights = self.weights * np.exp(np.nansum(regrets, axis=0) / 2)


class Hedge(Forecaster):
    type: str = "hedge"
    needs = [Needs.EXPERTS, Needs.MIXTURES]  # noqa: RUF012

    def start(self, setup):
        return HedgeLearner(setup)

    def guarantees(self, setup):
        return RegretBound(penalty=2 * np.log(3), offset=lambda so_far: so_far.rounds, allows_sleepers=True)


@pytest.mark.parametrize("game", ["square", "brier"])
def test_a_learner_written_the_natural_way_works(game):
    outcomes, advice = moves(game, missing=0.5)
    assert np.isnan(advice).reshape(40, -1).all(axis=1).any()
    own = gamesim.play("hedge", outcomes, advice, game=game, plugins=Hedge)
    built_in = gamesim.play({"type": "ewa", "eta": 0.5, "gradient": False}, outcomes, advice, game=game)
    np.testing.assert_allclose(own.predictions, built_in.predictions)
    assert own.weights == pytest.approx(built_in.weights)
    assert own.guarantees[0].status == "holds"


def test_bold_keeps_a_bound_or_says_why_it_cannot():
    class WithFormula(Hedge):
        def guarantees(self, setup):
            return [gamesim.FormulaBound("regret <= T")]

    assert gamesim.play({"type": "bold", "base": Hedge()}, Y, X, packs=4).guarantees[0].status == "holds"
    (verdict,) = gamesim.play({"type": "bold", "base": WithFormula()}, Y, X, packs=4).guarantees
    assert verdict.status == "not applicable"
    assert "cannot be added up" in verdict.reason


def test_a_subclass_is_never_saved_as_its_parent(tmp_path):
    class Tweaked(Hedge):
        pass

    Live(Tweaked(), experts=2).save(tmp_path / "state.json")
    with pytest.raises(InputError, match=r"(?s)no forecaster named 'Tweaked'.*`plugins=`"):
        Live.load(tmp_path / "state.json", plugins=Hedge())
    assert type(Live.load(tmp_path / "state.json", plugins=Tweaked).forecaster) is Tweaked


class Plain(Game):
    outcome_space = Interval(0, 1)
    mixable_rate = 2.0

    def prediction_space(self):
        return Interval(0, 1)

    def loss(self, predictions, outcomes):
        return (predictions - outcomes) ** 2


def test_a_game_may_give_constants_and_methods_for_its_spaces():
    assert gamesim.play("aa", Y, X, game=Plain).guarantees[0].status == "holds"


@pytest.mark.parametrize(
    ("parent", "body", "message"),
    [
        (Hedge, {"name": "mine"}, "named by `type`"),
        (Hedge, {"p": 2.0}, "Write `p: float = 2.0`"),
        (Hedge, {"needs": "experts"}, "members of gamesim.Needs"),
        (Hedge, {"guarantee": lambda self, setup: []}, "Did you mean 'guarantees'"),
        (Plain, {"spread": lambda self: 1.0}, r"takes \(self, linearised\)"),
        (Plain, {"outcome_space": (0, 1)}, "`outcome_space` must be an Interval or Classes"),
    ],
)
def test_a_mistake_in_a_class_is_refused_with_the_fix(parent, body, message):
    with pytest.raises(PluginError, match=message):
        type(parent)("Mine", (parent,), {"__module__": __name__, **body})()


ANNOTATED = """
from datetime import date
from typing import Annotated, ClassVar

from pydantic import Field

from gamesim import Kernel


class Scaled(Kernel):
    LIMIT: ClassVar[int] = 9
    width: Annotated[float, Field(le=LIMIT)] = 2
    inner: "Kernel | None" = None
    number: type[float] | None = None
    since: date | None = None
    date: str = "day"
    type: str = "scaled"
    _calls: int = 0

    def gram(self, left: "Unimported", right):
        return self.width * left @ right.T
"""


def test_annotations_mean_what_they_meant_where_they_stand_and_reach_a_worker(tmp_path):
    (path := tmp_path / "scaled.py").write_text(ANNOTATED)
    scaled = gamesim.Registry([path]).find("kernel", "scaled")
    kernel = scaled.parse({"inner": "match", "number": float, "since": "2020-01-31"})
    assert (kernel.inner.type, kernel.since.day) == ("match", 31)
    assert list(scaled.model_fields) == ["width", "inner", "number", "since", "date"]
    with pytest.raises(InputError, match="width: should be less than or equal to 9"):
        scaled.parse({"width": 10})
    worker = "import pickle, sys; print(pickle.load(sys.stdin.buffer).parse({'width': 3}).width)"
    sent = subprocess.run([sys.executable, "-c", worker], input=cloudpickle.dumps(kernel), capture_output=True)
    assert sent.stdout.strip() == b"3.0", sent.stderr


@pytest.mark.parametrize("start", ["from __future__ import annotations", *[""] * (sys.version_info >= (3, 14))])
def test_annotations_may_be_left_unevaluated(start, tmp_path):
    (path := tmp_path / "late.py").write_text(
        f"{start}\nimport gamesim\n"
        "class Late(gamesim.Kernel):\n"
        "    type: str = 'late'\n"
        "    width: float = 2\n"
        "    def gram(self, left: Unimported, right): ...\n"
    )
    assert gamesim.Registry([path]).find("kernel", "late").parse({"width": "3"}).spec() == {"type": "late", "width": 3}


def test_state_on_the_forecaster_is_refused_with_the_fix():
    class Stateful(Hedge):
        def start(self, setup):
            self.regrets = 0

    with pytest.raises(PluginError, match="Keep state on what it starts"):
        gamesim.play(Stateful(), Y, X)


def test_a_forecaster_of_numbers_refuses_probability_vectors():
    with pytest.raises(InputError, match=r"'ridge' predicts numbers.*mlpol"):
        gamesim.play("ridge", *moves("brier"), game="brier")
