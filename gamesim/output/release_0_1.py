"""Release 0.1.0 kept no record of what it wrote, so its files are known by their content."""

import base64
import json
import math
from collections.abc import Iterator
from pathlib import Path

from gamesim.scenario import yaml_text

_PAGE = '<!doctype html>\n<html lang="en"><head><meta charset="utf-8"><meta name="viewport"'
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def written_by_release_0_1(folder: Path) -> Iterator[Path]:
    openings = {"verification.json": '{\n "format": 1,', "counterexample*.yaml": "# To see it break: gamesim run"}
    if (page := _text(folder / "report.html")).startswith(_PAGE) and _POLICY in page:
        yield folder / "report.html"
        for figure in folder.glob("figures/*.svg"):
            if f'base64,{base64.b64encode(_text(figure).encode()).decode()}"' in page:
                yield figure
    try:
        scenario = json.loads(_text(folder / ".progress" / "study.json"))["scenario"]
    except (ValueError, LookupError, TypeError):
        pass  # no study was saved here
    else:
        lines = _text(folder / "scenario.yaml").splitlines(keepends=True)
        if "".join(line for line in lines if not line.startswith("# Needs the plugin")) == yaml_text(scenario):
            yield folder / "scenario.yaml"
        sizes = [len(values) for key, values in scenario["sweep"].items() if key != "seed"]
        count = math.prod(sizes)
        tables = [f"predictions/point-{number:0{len(str(count))}}.csv" for number in range(1, count + 1)]
        openings |= dict.fromkeys(tables if sizes else ["predictions.csv"], "round,")
        openings["summary.json"] = '{\n "format": 1,'
    for name, opening in openings.items():
        yield from (file for file in folder.glob(name) if _text(file).startswith(opening))


def _text(file: Path) -> str:
    return file.read_text("utf-8", "replace") if file.is_file() else ""
