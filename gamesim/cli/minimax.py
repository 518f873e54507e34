"""What `gamesim minimax` prints."""

from gamesim.cli.display import print_table
from gamesim.report.text_table import TextTable
from gamesim.text import brief, counted
from gamesim.theory.minimax import Minimax


def print_minimax(found: Minimax) -> None:
    figures, short, space = {"value": found.value}, found.solved, found.solved.game.outcome_space
    notes = [
        "Each figure is a regret against the best expert after the last round. No forecaster can guarantee less than "
        f"the value. This is exact for advice at {short.grid} evenly spaced values, ends included, and the outcomes "
        f"{space.low:g} and {space.high:g}. Other moves may force more."
    ]
    if found.worst_case is not None:
        figures[f"worst case of {found.forecaster}"] = found.worst_case
        for verdict in found.guarantees:
            status = f"{verdict.status}, since {verdict.reason}" if verdict.reason else verdict.status
            notes.append(f"Its guarantee {verdict.name!r} in the worst game: {status}. {verdict.statement}")
        if not found.guarantees:
            notes.append("It declares no guarantee.")
    if found.bound is not None:
        figures["its bound"] = found.bound
    sizes = f"{counted(short.rounds, 'round')} in packs of {short.pack}, {counted(short.experts, 'expert')}"
    row = [f"{figure:.8f}" if figure == 0 or abs(figure) > 0.01 else f"{figure:.8g}" for figure in figures.values()]
    print_table(TextTable(f"{brief(short.game.spec())}: {sizes}", list(figures), [row], notes))
