"""A comparison is told by its tables, and draws nothing."""

from hwml.methods.outcome import Outcome


def figures(outcome: Outcome) -> dict[str, object]:
    return {}
