"""The notes that people put below a table, such as `Source: ...`."""

import re
from collections.abc import Sequence

from hwml.data.readers.header import Body
from hwml.data.readers.records import NOTE, Record

MOST_LINES = 30
_LABELLED = re.compile(r"[*†©]|[^\W\d][\w ]*: ")
_SENTENCE = re.compile(r"[^\W\d_]{2}\S* +\S+ +\S")


def footer_lines(records: Sequence[Record], body: Body) -> list[int]:
    """The lines of the footer among a file's last records. A row that was cut off is not one.

    It starts with a label, or with a sentence that is set apart or stands under numbers.
    """
    start = len(records)
    for index, record in reversed(list(enumerate(records))):
        cells = [cell.strip() for cell in record.cells]
        if not (text := " ".join(cells).strip()[:200]):
            continue
        words, numbers = body.over_numbers(cells)
        noted = NOTE.match(text)
        row = body.fits(cells) and not words and (numbers or record.filled > 1)
        if row and not (noted and ", " in ",".join(record.cells)):
            break
        prose = body.numeric and len(words) >= 2 * bool(numbers)
        if noted or (prose and _LABELLED.match(text)):
            start = index
        elif not (prose and _SENTENCE.search(text)):
            break
        elif (index and not records[index - 1].filled) or (0 in body.numeric and cells[0] in words):
            start = index
    return [record.line for record in records[start:] if record.filled]
