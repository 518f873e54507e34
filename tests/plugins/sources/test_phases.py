import numpy as np
import pytest

import gamesim
from gamesim import Game, Rounds, Source
from gamesim_plugins.sources.oblivious import phases


def rounds_of(game="square", **parameters):
    stream = Source.parse({"type": "phases", **parameters}).open(Game.parse(game), np.random.default_rng(0))
    return Rounds.join(list(stream.blocks()))


def test_a_swing_and_then_two_runs():
    rounds = rounds_of(rounds=5, experts=3, phases=[["swing", 3], ["run", 1], ["run", 1]])
    assert rounds.outcomes.tolist() == [1, 0, 1, 1, 1]
    assert rounds.advice.tolist() == [[0.25, 0.75, 0.5], [0, 1, 0.5], [0, 1, 0.5], [0, 0, 1], [0, 1, 0]]


def test_the_leader_of_a_swing_is_always_wrong():
    result = gamesim.play("follow-the-leader", reality={"type": "phases", "rounds": 100, "phases": [["swing", 1]]})
    assert result.loss == 0.25 + 99


@pytest.mark.parametrize("experts", [0, 1, 4])
def test_blocks_change_nothing_and_each_move_repeats(experts, monkeypatch):
    keys = {"experts": experts, "phases": [["swing", 1], ["coins", 2], ["run", 1]], "gap": 0.5}
    game = {"type": "brier", "classes": 3}
    single = rounds_of(game, rounds=40, **keys)
    monkeypatch.setattr(phases, "BLOCK_VALUES", 30)
    repeated = rounds_of(game, rounds=118, rounds_per_move=3, **keys)
    assert set(single.outcomes[10:30]) == {0, 2}
    np.testing.assert_array_equal(repeated.outcomes, np.repeat(single.outcomes, 3)[:118])
    np.testing.assert_array_equal(repeated.advice, np.repeat(single.advice, 3, axis=0)[:118])
