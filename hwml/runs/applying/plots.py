"""An `apply` run has per-row results to export, and draws nothing."""

from hwml.methods.outcome import Outcome


def figures(outcome: Outcome) -> dict[str, object]:
    return {}
