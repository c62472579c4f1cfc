"""Timing hwml beside its peers: in turn, in one process, on the same data."""

import statistics
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

HWML = str(Path(sys.executable).with_name("hwml"))
SCALES = {"small": 0.1, "usual": 1.0, "large": 10.0}
MOST_ROUNDS = 5
SLOW = 6.0  # Seconds from which a job is run only once.
SETTLE = 0.15  # Seconds for the last contestant's idle BLAS or OpenMP threads to stop spinning.

Contestant = Callable[[], float | None]
"""Does the job once and returns its objective, if it has one."""


@dataclass(frozen=True)
class Race:
    """hwml against the fastest of some peers. `target` is the peer's time over hwml's to reach."""

    label: str
    hwml: Contestant
    peers: dict[str, Contestant]
    target: float | None = 2.0
    traced: bool = True  # Whether the work is in this process, so that its memory can be traced.


@dataclass(frozen=True)
class Timing:
    seconds: float
    objective: float | None


def timings(race: Race, budget: float) -> dict[str, Timing]:
    """Each contestant's median, over as many rounds as fit in about `budget` seconds for each.

    The first round warms caches and compilers, and counts only for a job too slow to repeat.
    """
    contestants = {"hwml": race.hwml} | race.peers
    seconds: dict[str, list[float]] = {name: [] for name in contestants}
    objectives = {}
    for turn in range(1 + MOST_ROUNDS):
        for name, contestant in contestants.items():
            if turn and (seconds[name][0] > SLOW or sum(seconds[name][1:]) > budget):
                continue
            time.sleep(SETTLE)
            started = time.perf_counter()
            objectives[name] = contestant()
            seconds[name].append(time.perf_counter() - started)
    return {
        name: Timing(statistics.median(times[1:] or times), objectives[name])
        for name, times in seconds.items()
    }


def peak_memory(contestant: Contestant) -> int:
    """The most bytes that Python and NumPy held at once, beyond the input."""
    tracemalloc.start()
    contestant()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def process(*command: object, cwd: Path | None = None) -> str:
    """Run a whole process, and return what it printed."""
    words = [str(word) for word in command]
    return subprocess.run(words, cwd=cwd, check=True, capture_output=True, text=True).stdout
