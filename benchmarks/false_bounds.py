"""How often, and how quickly, `verify` refutes bounds that are only just false: the table in docs/verify.md.

`python benchmarks/false_bounds.py` searches each with ten seeds, and plays each saved counterexample again.
"""

import runpy
import tempfile
import time
from pathlib import Path
from typing import Any

import gamesim

PLUGIN = Path(__file__).parents[1] / "tests" / "reference" / "false_bounds.py"
SEEDS = range(10)


def trial(keys: dict[str, Any], seed: int) -> tuple[bool, int, float, int]:
    """Whether the false bound fell, how many true ones did, the processor's seconds, and the round that broke it."""
    scenario = {"reality": {"type": "bernoulli", "experts": 2}, "seed": seed} | keys
    with tempfile.TemporaryDirectory() as folder:
        start = time.process_time()
        verification = gamesim.verify(scenario, out=folder, plugins=[PLUGIN])
        seconds = time.process_time() - start
        false = next(one for one in verification.findings if one.name == ("claim" if "claims" in keys else "regret"))
        alarms = sum(one.status == "violated" for one in verification.findings if one is not false)
        if not (found := false.counterexample):
            return False, alarms, seconds, 0
        [again] = gamesim.run(Path(folder) / "counterexample.yaml", plugins=[PLUGIN]).results
    return found.verdict in again.guarantees, alarms, seconds, found.verdict.round or 0


if __name__ == "__main__":
    print("| Bound | Refuted and replayed | False alarms | Most seconds | Breaks in round |\n|---|---|---|---|---|")
    for name, keys in runpy.run_path(str(PLUGIN))["FALSE_BOUNDS"].items():
        fell, alarms, seconds, rounds = zip(*(trial(keys, seed) for seed in SEEDS), strict=True)
        cells = name, sum(fell), sum(alarms), f"{max(seconds):.1f}", f"{min(rounds):,} to {max(rounds):,}"
        print("|", " | ".join(map(str, cells)), "|", flush=True)
