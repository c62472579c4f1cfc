"""What the runner itself costs: skipping what is up to date, and each trial of a sweep."""

import shutil
from functools import partial
from pathlib import Path

import numpy as np

import hwml
from benchmarks.harness import Race, process
from hwml.runs.given import from_keywords
from hwml.runs.planning import plan
from hwml.runs.runner import carry_out
from hwml.runs.steps import Step

ROOT = Path(hwml.__file__).parents[1]


def trials(rng, scale, folder):
    np.save(folder / "x.npy", rng.standard_normal((50, 4)))

    def sweep(count):
        options = {"input": folder / "x.npy", "dims": 2, "no_plots": True}
        given = from_keywords(options | {"sweep": {"seed": range(count)}})
        carry_out(Step(plan("reduce", given), folder / "run"), skip_current=False)

    for count in (int(100 * scale), int(1000 * scale)):
        yield Race(f"A sweep of {count} tiny trials, saved", partial(sweep, count), {}, None)


def make_all(rng, scale, folder):
    for name in ("configs", "data"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("Makefile", "pyproject.toml"):
        shutil.copy2(ROOT / name, folder)

    def make():
        process("make", "all", f"VENV={ROOT / '.venv'}", cwd=folder)

    def from_nothing():
        shutil.rmtree(folder / "results", ignore_errors=True)
        make()

    yield Race("`make all`, from nothing", from_nothing, {}, None, traced=False)
    yield Race("`make all`, with nothing changed", make, {}, None, traced=False)


RACES = [trials, make_all]
