"""`python -m benchmarks [MODULE...]`: hwml beside its peers.

Each module of this package has `RACES`: functions `(rng, scale, folder) -> Race`, or that yield
several, where `scale` multiplies the job's usual size and `folder` is theirs to write in.
"""

import argparse
import compileall
import tempfile
import warnings
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

import numpy as np

import hwml
from benchmarks.harness import SCALES, Race, peak_memory, timings


def main() -> None:
    modules = [m.name for m in iter_modules([str(Path(__file__).parent)]) if not m.ispkg]
    modules = [name for name in modules if name not in ("__main__", "harness")]
    parser = argparse.ArgumentParser(description="Time hwml beside its peers.")
    parser.add_argument("modules", nargs="*", help=f"any of {', '.join(modules)}; default all")
    parser.add_argument("--only", default="", help="races whose function's name contains this")
    parser.add_argument("--size", default="usual", help="small, usual, large, or a comma list")
    parser.add_argument("--seed", type=int, default=0, help="draws the data")
    parser.add_argument("--budget", type=float, default=2.0, help="seconds for each contestant")
    parser.add_argument("--no-memory", action="store_true", help="skip the run that traces memory")
    parser.add_argument("--no-peers", action="store_true", help="time hwml alone")
    asked = parser.parse_args()
    compileall.compile_dir(Path(hwml.__file__).parent, quiet=1)
    warnings.simplefilter("ignore")
    print("| Job | Fastest peer | hwml (s) | Peer (s) | Ratio | Target | Objectives | Peak MB |")
    print("|---|---|--:|--:|--:|--:|---|--:|")
    for name in asked.modules or modules:
        for make in import_module(f"benchmarks.{name}").RACES:
            for size in asked.size.split(",") if asked.only in make.__name__ else ():
                with tempfile.TemporaryDirectory() as folder:
                    made = make(np.random.default_rng(asked.seed), SCALES[size], Path(folder))
                    for race in [made] if isinstance(made, Race) else made:
                        race = replace(race, peers={}) if asked.no_peers else race
                        print(line(race, asked.budget, not asked.no_memory), flush=True)


def line(race: Race, budget: float, memory: bool) -> str:
    results = timings(race, budget)
    ours = results.pop("hwml")
    peer = min(results, key=lambda name: results[name].seconds, default=None)
    cells = [race.label, peer or "", f"{ours.seconds:.3g}", "", "", "", "", ""]
    if peer:
        ratio = results[peer].seconds / ours.seconds
        cells[3:5] = f"{results[peer].seconds:.3g}", f"{ratio:.2f}"
        if race.target:
            cells[5] = f"{race.target:.2g}" + ("" if ratio >= race.target else ", missed")
    both = [ours, results[peer]] if peer else [ours]
    cells[6] = " / ".join(f"{one.objective:.8g}" for one in both if one.objective is not None)
    if memory and race.traced and (peak := peak_memory(race.hwml)) > 5e5:
        cells[7] = f"{peak / 1e6:.0f}"
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    main()
