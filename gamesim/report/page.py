"""report.html: one file that needs nothing else, runs nothing, and names no folder of this machine."""

import base64
from collections import Counter, defaultdict
from pathlib import Path

from gamesim.errors import GamesimError, InputError
from gamesim.output.folder import OutputFolder
from gamesim.report import captions
from gamesim.report.paths import with_short_paths
from gamesim.report.study_data import StudyData
from gamesim.report.table_files import csv_text, latex_text
from gamesim.report.tables import tables
from gamesim.scenario import yaml_text
from gamesim.text import counted, first_few, printable, without_folders

MOST_ROWS = 1000
NAMES = {
    "": r"report\.html",
    "figures": r"(regret|growth|guarantees|differences|weights|packs|reliability|skeptic|sweep(-[23])?|repeats)\.svg",
    "tables": r"(losses|segments|oracles|published|guarantees|predictions)\.(csv|tex)",
}


def write_report(study: StudyData, folder: str | Path) -> Path:
    """Write `report.html`, with its plots in `figures/` and its tables in `tables/`. Returns the path of the page."""
    if not isinstance(study, StudyData):
        hint = "One game has plots of its own, such as `result.plot_regret()`."
        raise InputError(f"a report is of a study, as `gamesim.run` gives, and not of {type(study).__name__}. {hint}")
    with OutputFolder(folder, NAMES) as output:
        save_report(study, output)
    return output.path / "report.html"


def save_report(study: StudyData, output: OutputFolder) -> None:
    from jinja2 import Environment, PackageLoader

    from gamesim.report.selection import choose

    study, spec = with_short_paths(study)
    figures, remarks = [], captions.remarks(study)
    for file in output.own_files():
        if file.parent in (output.path / "figures", output.path / "tables"):  # an earlier report may have had others
            file.unlink()
    try:
        for name, plot in choose(study):
            figures.append((name, plot, plot.svg().encode()))
    except GamesimError as error:  # some plots play a game again, and the results deserve their page all the same
        remarks.append(f"Some plots are left out: {str(error).splitlines()[0]}")
    for name, _, svg in figures:
        output.write(f"figures/{name}.svg", svg)
    for table in (shown := tables(study)):
        if table.rows:
            name = f"tables/{table.title.split()[0].strip(',').lower()}"
            output.write(f"{name}.csv", csv_text(table))
            output.write(f"{name}.tex", latex_text(table))
    templates = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, finalize=_shown, trim_blocks=True, lstrip_blocks=True
    )
    page = templates.get_template("page.html").render(
        study=study,
        overview=captions.overview(study),
        verdicts=Counter(verdict.status for result in study.results for verdict in result.guarantees),
        figures=[(name, plot, base64.b64encode(svg).decode()) for name, plot, svg in figures],
        tables=shown,
        statements=_statements(study),
        remarks=remarks,
        seeds=captions.seeds(study),
        hashes=study.provenance["data"] | study.provenance["plugins"],
        scenario=yaml_text(spec),
        most_rows=MOST_ROWS,
        counted=counted,
    )
    output.write("report.html", page)


def _shown(value: object) -> object:
    """Markup is our own, and any other string may hold a user's text."""
    return printable(without_folders(value)) if isinstance(value, str) and not hasattr(value, "__html__") else value


def _statements(study: StudyData) -> list[tuple[str, str]]:
    """What each guarantee says. Forecasters often share a statement, which then stands once."""
    holders: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for result in study.results:
        for verdict in result.guarantees:
            if verdict.statement:
                holders[verdict.name, verdict.statement][result.forecaster] = None
    return [(f"{first_few(list(who))}: {name}", statement) for (name, statement), who in holders.items()]
