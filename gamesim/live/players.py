"""A player as plain data, and back: its learner, its table of rounds, and any experts that are forecasters."""

from typing import Any

import numpy as np

from gamesim.arrays import IntArray
from gamesim.errors import PluginError
from gamesim.live.snapshot import Loader, by_name, filled, snapshot
from gamesim.loop.player import Player

COLUMNS = "objects", "outcomes", "predictions", "notes"


def saved(player: Player, first_round: int) -> dict[str, Any]:
    table, experts = player.pending, player.setup.experts
    rows = slice(first_round - table.start, table.used)
    return {
        "learner": snapshot(player.learner, experts, path="learner"),
        "advice": by_name(table.advice[rows].swapaxes(0, 1), experts),
        **{name: getattr(table, name)[rows].tolist() for name in COLUMNS},
        "experts": [saved(expert, first_round) for expert in player.experts],
    }


def load_learners(player: Player, data: dict[str, Any], loader: Loader) -> None:
    loader.load(player.learner, data["learner"], player.setup.experts, "learner")
    for expert, its_data in zip(player.experts, data["experts"], strict=True):
        load_learners(expert, its_data, loader)


def load_rounds(player: Player, data: dict[str, Any], first_round: int, count: int) -> None:
    table = player.pending
    if len(data["outcomes"]) != count:
        raise ValueError("the table of rounds does not match the packs")
    table.start = table.needed_from = first_round
    table.make_room(count)
    table.used = count
    filled(table.advice[:count].swapaxes(0, 1), data["advice"], player.setup.experts, "advice")
    for name in COLUMNS:
        filled(getattr(table, name)[:count], data[name], (), name)
    for expert, its_data in zip(player.experts, data["experts"], strict=True):
        load_rounds(expert, its_data, first_round, count)


def try_notes(player: Player, waiting: IntArray) -> None:
    """Give up on the waiting rounds, which tries any index that their notes hold. The player is then spoilt."""
    rows = waiting - player.pending.start
    player.pending.outcomes[rows] = np.nan
    try:
        player.deliver(rows)
    except PluginError as error:
        raise ValueError(str(error).splitlines()[0]) from None
