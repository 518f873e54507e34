"""What `gamesim mixability` prints."""

from typing import Any

from gamesim.cli.common import console
from gamesim.cli.display import print_table
from gamesim.report.text_table import TextTable
from gamesim.text import brief
from gamesim.theory.mixability import Mixability
from gamesim.theory.product import Witness

_MEANINGS = {
    "exact": "the witness needs this constant, and no mixture needs more.",
    "not refuted": "the witness needs the declared constant. The search found no harder mixture, which is not a proof.",
    "lower bound": "the witness needs this constant. The search found no harder mixture, which is not a proof.",
    "estimate": "the game does not declare its loss convex, so a better reply to the witness may exist too.",
    "upper bound": "some pair of experts cannot be mixed above this rate.",
}
_MOST_OUTCOMES = 4


def print_mixability(found: Mixability) -> None:
    rows = [["C_η", f"{found.constant:.7g}", found.status, _number(found.declared_constant, 7)]]
    if found.pack_constant is not None:
        rows.append([f"C^({found.pack})_η/{found.pack}", f"{found.pack_constant:.7g}", str(found.pack_status), ""])
    rate, declared = _number(found.mixable_rate, 4) or "none", _number(found.declared_rate, 4)
    rows.append(["largest mixable η", rate, "upper bound" if found.mixable_rate else "", declared])
    notes = [f"{status}: {meaning}" for status, meaning in _MEANINGS.items() if any(row[2] == status for row in rows)]
    if found.mixable_rate is None:
        notes.append(
            "The game is mixable at no rate: some pair of experts cannot be mixed even at the lowest one tried."
        )
    if found.declared_constant is None:
        notes.append("The game declares no constant at this rate, so `aa` claims no guarantee.")
    title = f"{brief(found.game.spec())} at η = {found.eta:g}"
    print_table(TextTable(title, ["", "found", "standing", "declared"], rows, notes))
    _print_witness("Witness", found.witness)
    if found.pack_witness is not None and found.pack != 1:
        _print_witness(f"Witness for packs of {found.pack}", found.pack_witness)


def _print_witness(title: str, witness: Witness) -> None:
    experts = enumerate(zip(witness.weights, witness.experts, strict=True), 1)
    rows = [[str(number), f"{weight:.6f}", _pack(advice)] for number, (weight, advice) in experts]
    outcomes = [
        *map(_pack, witness.outcomes[:_MOST_OUTCOMES]),
        *["and more"] * (len(witness.outcomes) > _MOST_OUTCOMES),
    ]
    note = f"The best reply is {_pack(witness.prediction)}, and λ/g = {witness.ratio:.7g} at ω = {', '.join(outcomes)}."
    console().print()
    print_table(TextTable(title, ["expert", "weight", "advice"], rows, [note]))


def _number(value: float | None, digits: int) -> str:
    return "" if value is None else f"{value:.{digits}g}"


def _pack(rounds: Any) -> str:
    """A value for each round of a pack: `0.5`, `(0, 1)`, or `[0.2, 0.8]` for probabilities."""
    values = [brief(one.round(6).tolist()) if one.ndim else f"{one:.7g}" for one in rounds]
    return values[0] if len(values) == 1 else f"({', '.join(values)})"
