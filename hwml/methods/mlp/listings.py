"""The tables of an `mlp` run."""

from hwml.methods.outcome import Listing, Outcome

MOST_CLASSES = 9  # Whose confusion matrix fits a terminal.


def listings(outcome: Outcome) -> list[Listing]:
    if "confusion" not in outcome.arrays:
        return []
    labels, split = outcome.arrays["probabilities_columns"].tolist(), outcome.arrays["shown_split"]
    counts = outcome.arrays["confusion"]
    if len(labels) <= MOST_CLASSES:
        rows = [[label, *row] for label, row in zip(labels, counts.tolist(), strict=True)]
        header = ["true class", *(f"as {label}" for label in labels)]
        return [Listing(f"Confusion on the {split} rows", header, rows)]
    columns = counts.sum(axis=1).tolist(), counts.diagonal().tolist(), counts.sum(axis=0).tolist()
    totals = list(zip(labels, *columns, strict=True))
    return [
        Listing(f"Classes on the {split} rows", ("class", "rows", "right", "predicted"), totals)
    ]
