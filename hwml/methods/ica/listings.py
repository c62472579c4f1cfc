"""The tables of an `ica` run."""

from itertools import count

from hwml.errors import listed
from hwml.methods.ica.pulses import rhythms
from hwml.methods.outcome import Listing, Outcome


def listings(outcome: Outcome) -> list[Listing]:
    metrics = outcome.metrics
    header = ("source", "non-Gaussianity", "excess kurtosis", "share of variance")
    rows = zip(
        count(1), metrics["non_gaussianity"], metrics["kurtosis"], metrics["variance_shares"]
    )
    tables = [Listing("Source statistics", header, list(rows))]
    if found := rhythms(metrics.get("pulse_intervals", ())):
        beating = [(listed(numbers), interval, 1 / interval) for interval, numbers in found]
        title = f"Regular pulses, in units of {outcome.arrays['time_label']}"
        tables.append(Listing(title, ("sources", "interval", "rate"), beating))
    if "source_correlations" in metrics:
        matches = [match or None for match in metrics["source_matches"]]
        pairs = list(zip(count(1), matches, metrics["source_correlations"]))
        tables.append(Listing("Recovery", ("true source", "found as", "correlation"), pairs))
    return tables
