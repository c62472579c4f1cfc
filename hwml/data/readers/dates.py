"""Columns of numbers that tell a date, and so measure nothing."""

import re

import numpy as np

from hwml.data.sheet import Sheet

JUDGED = 1_000  # Rows.
RANGES = {
    "year": (1000, 2999),
    "month": (1, 12),
    "day": (1, 31),
    "hour": (0, 24),
    "date": (10_000, np.inf),  # A spreadsheet's count of days, 20210301, or seconds since 1970.
}
_HEADING = re.compile(  # `Sales to date` are an amount.
    r"(year|month|day|hour)|(?:.*[\W_])?(?<![\W_]to[\W_])(?:date|datetime|timestamp)(?:[\W_].*)?"
)


def date_columns(sheet: Sheet) -> frozenset[int]:
    """By heading and range. A month counts only beside a year or a day, and those below it too."""
    parts: dict[int, str] = {}
    for position, name in enumerate(sheet.names if sheet.named else ()):
        if (heading := _HEADING.fullmatch(name.casefold())) and position in sheet.numeric:
            part = heading[1] or "date"
            cells = sheet.numbers[: min(sheet.n_rows, JUDGED)][:, sheet.numeric[position]]
            cells, (low, high) = cells[~np.isnan(cells)], RANGES[part]
            whole = part == "date" or (cells == np.floor(cells)).all()
            if whole and len(cells) and low <= cells.min() and cells.max() <= high:
                parts[position] = part
    found = set(parts.values())
    calendar = "month" in found and bool(found & {"year", "day"})
    return frozenset(p for p, part in parts.items() if calendar or part in ("year", "date"))
