"""The Markdown table of results: a line for each job, with its other sizes at the end."""

import re
from collections import Counter
from dataclasses import dataclass

from benchmarks.harness import Timing


@dataclass(frozen=True)
class Result:
    label: str
    target: float | None
    ours: Timing
    peers: dict[str, Timing]
    peak: int

    @property
    def peer(self) -> str | None:
        return min(self.peers, key=lambda name: self.peers[name].seconds, default=None)

    @property
    def ratio(self) -> str:
        """The fastest peer's time over hwml's, in bold where it misses the target."""
        if self.peer is None:
            return ""
        ratio = self.peers[self.peer].seconds / self.ours.seconds
        text = f"{ratio:.2f}" if ratio < 10 else f"{ratio:.0f}"
        return f"**{text}**" if self.target and ratio < self.target else text

    def cells(self) -> list[str]:
        both = [self.ours, self.peers[self.peer]] if self.peer else [self.ours]
        return [
            self.label,
            self.peer or "",
            f"{self.ours.seconds:.3g}",
            f"{both[1].seconds:.3g}" if self.peer else "",
            self.ratio,
            f"{self.target:.2g}" if self.peer and self.target else "",
            " / ".join(f"{one.objective:.8g}" for one in both if one.objective is not None),
            f"{self.peak / 1e6:.0f}" if self.peak > 5e5 else "",
        ]

    def brief(self) -> str:
        return f"{self.ratio} ({self.ours.seconds:.2g} s)".strip()


def heading(other_sizes: list[str]) -> str:
    names = ["Job", "Fastest peer", "hwml", "Peer", "Ratio", "Target", "Objectives", "Peak MB"]
    rule = "|---|---|--:|--:|--:|--:|---|--:|" + "--:|" * len(other_sizes)
    return f"{_line(names + [size.capitalize() for size in other_sizes])}\n{rule}"


def lines(main: list[Result], *others: list[Result]) -> list[str]:
    """A job that only another size has gets a line of its own."""
    jobs, by_size = _by_job(main), [_by_job(results) for results in others]
    for results in by_size:
        jobs |= {job: result for job, result in results.items() if job not in jobs}
    return [
        _line(result.cells() + [size[job].brief() if job in size else "" for size in by_size])
        for job, result in jobs.items()
    ]


def _by_job(results: list[Result]) -> dict[tuple[str, int], Result]:
    """A job is known across sizes by its label without the numbers, and its turn among such."""
    turns: Counter[str] = Counter()
    jobs = {}
    for result in results:
        words = re.sub(r"[\d,.]+", "", result.label)
        turns[words] += 1
        jobs[words, turns[words]] = result
    return jobs


def _line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"
