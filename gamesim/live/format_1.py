"""Migrates the `Live` files of release 0.1.0. This is the one place in the core that knows built-ins by name."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gamesim.compiled import CompiledLearner, PerExpert
from gamesim.contracts.guarantee import Guarantee
from gamesim.copies import Copies
from gamesim.live import snapshot
from gamesim.live.keys import KeyHistory


def migrated(content: dict[str, Any]) -> dict[str, Any]:
    """The content in format 2. Learners and auditors are left to `Loader`: only a fresh one shows what each is."""
    ledger = dict(content["ledger"]["attributes"])
    auditors, excuses = ledger.pop("auditors"), ledger.pop("excuses")
    score = {name: _plain(value) for name, value in ledger.items()}
    score["guarantees"] = [{"auditor": a, "excuse": excuse} for a, excuse in zip(auditors, excuses, strict=True)]
    score["unscored_packs"] = content["packs"]
    rounds, history = score["rounds"] + sum(size for size, _ in content["packs"]), KeyHistory()
    waiting = [[key, score["rounds"] + row] for key, row in content["pending"]]
    if any(key != number + 1 for key, number in waiting):
        history.add([key for key, _ in waiting], int(rounds))
    table = {name: _plain(column) for name, column in content["table"].items()}
    player: dict[str, Any] = table | {
        "advice": table["advice"].swapaxes(0, 1),
        "learner": content["learner"],
        "experts": [],
    }
    forecaster = _with_old_rule(content["forecaster"], content["game"]["type"])
    new = {"forecaster": forecaster, "score": score, "player": player, "waiting": waiting, "keys": history.saved()}
    return content | new | {"rounds": rounds, "classes": [], "expert_forecasters": [], "migrated": True}


def _with_old_rule(spec: Any, game: str) -> Any:
    """A game goes on by the rule that it began with."""
    if not isinstance(spec, dict):
        return spec
    old_rules = {"ogd": {"opera": True}, "mlprod": {"opera": True}, "ridge": {"any_loss": game != "square"}}
    return {key: _with_old_rule(value, game) for key, value in spec.items()} | old_rules.get(spec.get("type", ""), {})


class Loader(snapshot.Loader):
    def checks(self, saved: list[Any], guarantees: Sequence[Guarantee]) -> list[Any]:
        """They have no names. The claims are last, and a forecaster has either all its checks or none."""
        # These checks of `bold` never ran, and now have other auditors.
        kept = [None if "holds for each copy" in str(check["excuse"]) else check for check in saved]
        return [None] * (len(guarantees) - len(saved)) + kept

    def set_attributes(
        self, fresh: Any, attributes: list[Any], experts: snapshot.Names, path: str, private: bool
    ) -> None:
        if isinstance(fresh, Copies):
            old = dict(attributes)
            attributes = [["count", old["count"]], ["copies", old["copies"]], ["router", _router(old["dispatcher"])]]
        per_expert = snapshot.annotated(fresh, PerExpert)
        attributes = [[name, _plain(item) if name in per_expert else item] for name, item in attributes]
        super().set_attributes(fresh, attributes, experts, path, private)

    def restored(self, fresh: Any, data: Any, experts: snapshot.Names, path: str, private: bool = False) -> Any:
        if not isinstance(fresh, CompiledLearner):
            return super().restored(fresh, data, experts, path, private)
        old, router = dict(data["attributes"]), None
        if fresh.router:
            old, router = dict(old["copies"]["attributes"]), _router(old["dispatcher"])
        memory = _plain(old["memory"])
        fallback = memory.pop("fallback")
        copies = max((len(rows) for rows in memory.values()), default=1)
        states = [_state(fresh.state(), {name: rows[copy] for name, rows in memory.items()}) for copy in range(copies)]
        return self.compiled(fresh, {"states": states, "fallback": fallback, "router": router}, path)


def _state(fresh: Any, old: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Fields have kept their names. A grid's were `parts.0.` for the mixer, and `parts.1.` on for the members."""
    if hasattr(fresh, "mixer"):
        members = [_state(one, old, f"parts.{n}.") for n, one in enumerate(snapshot.members_of(fresh.members), 1)]
        return {"members": members, "mixer": _state(fresh.mixer, old, "parts.0.")}
    arrays = {name: field for name, field in fresh._asdict().items() if field.ndim}
    return {name: old.get(prefix + name, field).reshape(field.shape) for name, field in arrays.items()}


def _router(dispatcher: dict[str, Any]) -> dict[str, Any]:
    busy = np.bincount(_plain(dict(dispatcher["attributes"])["busy"]), minlength=1) > 0
    return {"attributes": [["busy", snapshot.snapshot(busy, ())]]}


def _plain(data: Any) -> Any:
    return snapshot.Loader().restored(None, data, (), "the file")
