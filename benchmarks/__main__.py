"""`python -m benchmarks [MODULE...]`: hwml beside its peers.

Each module of this package has `RACES`: functions `(rng, scale, folder) -> Race`, or that yield
several, where `scale` multiplies the job's usual size and `folder` is theirs to write in.
"""

import argparse
import compileall
import tempfile
import warnings
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

import numpy as np

import hwml
from benchmarks.harness import SCALES, Race, peak_memory, timings
from benchmarks.table import Result, heading, lines


def main() -> None:
    modules = [m.name for m in iter_modules([str(Path(__file__).parent)]) if not m.ispkg]
    modules = [name for name in modules if name not in ("__main__", "harness", "table")]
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
    sizes = asked.size.split(",")
    shown = sorted(sizes, key=lambda size: size != "usual")
    print(heading(shown[1:]))
    for name in asked.modules or modules:
        for make in import_module(f"benchmarks.{name}").RACES:
            if asked.only in make.__name__:
                found = {size: results(make, size, size == shown[0], asked) for size in sizes}
                for line in lines(*(found[size] for size in shown)):
                    print(line, flush=True)


def results(make: Callable, size: str, main: bool, asked: argparse.Namespace) -> list[Result]:
    found = []
    with tempfile.TemporaryDirectory() as folder:
        made = make(np.random.default_rng(asked.seed), SCALES[size], Path(folder))
        for race in [made] if isinstance(made, Race) else made:
            times = timings(replace(race, peers={}) if asked.no_peers else race, asked.budget)
            peak = peak_memory(race.hwml) if main and race.traced and not asked.no_memory else 0
            found.append(Result(race.label, race.target, times.pop("hwml"), times, peak))
    return found


if __name__ == "__main__":
    main()
