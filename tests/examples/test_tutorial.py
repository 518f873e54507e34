"""The plugins of docs/plugins.md, and the two pages that are made from code."""

import re
import runpy
from pathlib import Path

import numpy as np
import pytest

import gamesim
from command_line import gamesim as command
from gamesim.testing import check_plugin
from gamesim.testing.running import REQUIREMENTS

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/plugins.md").read_text(encoding="utf-8")
LISTINGS = dict(re.findall(r'^```\w+ title="(examples/[^"]+)"\n(.*?)^```$', PAGE, re.MULTILINE | re.DOTALL))
FILES = [ROOT / name for name in LISTINGS if name.endswith(".py")]
REGISTRY = gamesim.Registry(FILES)
PLUGINS = [plugin for plugin, origin in REGISTRY.origins.items() if Path(origin) in FILES]
WEAK_AA, SCENARIO = ROOT / "examples/weak_aa.py", ROOT / "examples/weak_aa.yaml"


def test_the_page_shows_the_files_as_they_are():
    assert {name: (ROOT / name).read_text(encoding="utf-8") for name in LISTINGS} == LISTINGS
    assert {plugin.kind for plugin in PLUGINS} == set(REQUIREMENTS)


def test_the_page_lists_every_check():
    listed = re.findall(r"^\|[ \w]+\| `(.+?)` \| (.+) \|$", PAGE.partition("## Checks")[2], re.MULTILINE)
    assert set(listed) == {(rule.name, rule.promise) for rules in REQUIREMENTS.values() for rule in rules}


def test_the_reference_is_current():
    current = runpy.run_path(str(ROOT / "docs/make_reference.py"))["reference"]()
    assert (ROOT / "docs/reference.md").read_text(encoding="utf-8") == current, "Run: python docs/make_reference.py"


@pytest.mark.parametrize("plugin", PLUGINS, ids=lambda plugin: plugin.type)
def test_each_example_passes_the_checks(plugin):
    assert [outcome for outcome in check_plugin(plugin, REGISTRY) if outcome.status == "failed"] == []


def test_weak_aa_follows_its_formula():
    result = gamesim.play(REGISTRY.find("forecaster", "weak-aa")(c=2), [1, 1, 0], [[0, 1]] * 3, packs=[1, 2])
    second = 1 / (1 + np.exp(-2 / np.sqrt(3)))
    assert result.predictions == pytest.approx([0.5, second, second])


def test_weak_aa_in_a_sweep_on_two_workers_with_a_report(tmp_path):
    options = ["--plugin", WEAK_AA, "--json", "--set", "sweep={forecasters.weak-aa.c: [0.5, 2], seed: [1, 2]}"]
    alone = command("run", SCENARIO, *options, "--jobs", 1).json["results"]
    assert command("run", SCENARIO, *options, "--jobs", 2, "--out", tmp_path / "out").json["results"] == alone
    ours = [result for result in alone if result["forecaster"] == "weak-aa"]
    assert len({result["loss"] for result in ours}) == 4
    assert {result["guarantees"][0]["status"] for result in ours} == {"holds"}
    report = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert all(word in report for word in ("weak-aa", "holds", "<img"))


def test_verify_spares_the_bound_and_breaks_it_without_the_pack_size(tmp_path):
    (wrong := tmp_path / "wrong.py").write_text(LISTINGS["examples/weak_aa.py"].replace(" * so_far.largest_pack", ""))
    settings = {"forecasters": ["weak-aa"]}
    (finding,) = gamesim.verify(SCENARIO, settings=settings, plugins=[WEAK_AA], effort=0.3).findings
    assert (finding.status, finding.games > 50, finding.used > 0.3) == ("holds", True, True)
    assert gamesim.verify(SCENARIO, settings=settings, plugins=[wrong], effort=0.3).violated


def test_weak_aa_goes_live(tmp_path):
    rng, weak_aa = np.random.default_rng(0), REGISTRY.find("forecaster", "weak-aa")
    outcomes, advice = rng.random(6), rng.random((6, 2))
    live, predictions = gamesim.Live(weak_aa, experts=2), []
    for row, outcome in zip(advice, outcomes, strict=True):
        live.preview(row)
        predictions.append(live.predict(row))
        live.save(tmp_path / "state.json")
        live = gamesim.Live.load(tmp_path / "state.json", plugins=[WEAK_AA])
        live.observe(outcome)
    assert predictions == gamesim.play(weak_aa, outcomes, advice).predictions.tolist()


def test_the_other_examples_play_together():
    scenario = {
        "game": "spherical",
        "reality": {"type": "sticky", "rounds": 200},
        "packs": "doubling",
        "experts": [{"type": "k29", "kernel": "laplacian"}, "constant"],
        "forecasters": ["aap-incremental"],
    }
    (result,) = gamesim.run(scenario, plugins=FILES).results
    assert (result.packs, result.guarantees[0].status) == (8, "holds")
    assert result.expert_losses["k29"] < result.expert_losses["constant"]


def test_the_spherical_game_declares_its_largest_mixable_rate():
    class Bolder(REGISTRY.find("game", "spherical")):
        type = "bolder"

        def mixable_rate(self):
            return 1.05 * super().mixable_rate()

    assert [outcome.name for outcome in check_plugin(Bolder) if outcome.status == "failed"] == ["substitution"]
