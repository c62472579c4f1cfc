"""What a table's headings say: the columns' names, and which column names the rows."""

import re
from collections.abc import Sequence

from hwml.data.sheet import numbered
from hwml.errors import listed

_ROW_NAMES = re.compile(r"id|row[ ._]?names?|unnamed: 0(\.\d+)?|\.\.\.1", re.IGNORECASE)
_IDENTIFIER = re.compile(r"(?i:.*[\W_]id|id[\W_].*)|.*[a-z]I[Dd]")
_COUNTER = re.compile(
    r"(?i:index|level_0|row|nr\.?|#|obs|pid|subject|participant|respondent)|[Nn]o\.?|NO\."
)


def column_names(
    header: Sequence[str] | None, width: int
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Distinct names, and a note if any was changed. A column with no heading has its position."""
    if header is None:
        return numbered(width), ()
    names: dict[str, None] = {}
    taken, changed = set(header), []
    for position, heading in zip(numbered(width), header, strict=True):
        name = " ".join(heading.split()) or "column " * (position in taken) + position
        if name in names:
            while name in names:
                name += f"_{position}"
            changed.append(name)
        names[name] = None
    note = f"Repeated headings got their column's position: {listed(changed)}."
    return tuple(names), (note,) * bool(changed)


def names_rows(heading: str, leading: bool = True) -> bool | None:
    """Whether this heading marks row names. None: it does if the cells below all differ.

    `leading` says that only row names are to its left. Further on, `index` may be a measurement.
    """
    if _ROW_NAMES.fullmatch(heading) or (leading and not heading):
        return True
    maybe = _IDENTIFIER.fullmatch(heading) or (leading and _COUNTER.fullmatch(heading))
    return None if maybe else False
