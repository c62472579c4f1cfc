"""How a text file separates its cells and writes its numbers."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from hwml.data.readers.cells import PLAIN, Notation
from hwml.data.readers.layout import HEAD_ROWS, Record, commonest, typical
from hwml.errors import InputError

SPACES, NONE = " ", "\0"  # Runs of spaces and tabs; and no separator, for a single column.
DELIMITERS = "\t;|,"
COMMENT = re.compile(r"\s*(%|#(?!N/A|DIV/0!|VALUE!|NUM!|REF!|NAME\?))")
_REMARK = re.compile(r'(?<=\d)[ \t]+[#%] [^"]*$')
_SNIFFED_CELLS = 30


@dataclass(frozen=True)
class Dialect:
    separator: str
    notation: Notation = PLAIN

    def records(self, lines: Sequence[str], first_line: int = 1) -> Iterator[Record]:
        """The records that are not comments. A blank line has no cells."""
        numbered = enumerate(lines, first_line)
        for number, line in numbered:
            if COMMENT.match(line):
                continue
            if '"' in line:
                yield Record(number, self._quoted(line, numbered))
                continue
            if "# " in line or "% " in line:
                line = _REMARK.sub("", line)
            if self.separator == SPACES:
                yield Record(number, line.split())
            else:
                yield Record(number, line.split(self.separator) if line.strip(" ") else [])

    def _quoted(self, first: str, numbered: Iterator[tuple[int, str]]) -> list[str]:
        """The cells of a record with quotes, which may run on into the next lines."""

        def lines() -> Iterator[str]:
            spaced = self.separator == SPACES
            yield (first.replace("\t", " ").strip() if spaced else first) + "\n"
            yield from (line + "\n" for _, line in numbered)
            raise OpenQuoteError

        return next(csv.reader(lines(), delimiter=self.separator, skipinitialspace=True))

    def head(self, lines: Sequence[str]) -> list[Record]:
        """The first records with something in them."""
        head: list[Record] = []
        try:
            head.extend(islice((each for each in self.records(lines) if each.filled), HEAD_ROWS))
        except (OpenQuoteError, csv.Error):
            pass  # Under a wrong separator, or at the end of the first block, a quote stays open.
        return head


class OpenQuoteError(Exception):
    """The lines ended inside a quoted cell."""


def find_dialect(lines: Sequence[str], file: str) -> Dialect:
    """The separator that cuts the typical rows into equally many cells, and the most numbers."""
    text = "\n".join(lines[: 2 * HEAD_ROWS] + lines[-HEAD_ROWS:])
    separators = [*(each for each in DELIMITERS if each in text), NONE, SPACES]
    heads = {separator: Dialect(separator).head(lines) for separator in separators}
    if not any(heads.values()):
        raise InputError(f"{file} has no rows, or only comments or a quote that is never closed.")
    separator = max(separators, key=lambda each: _fit(each, heads[each]))
    if separator == "," and _one_column_of_decimal_commas(heads[","], file):
        return Dialect(NONE, Notation(","))
    dialect = Dialect(separator)
    if separator == "," and '"' not in text:
        return dialect
    return replace(dialect, notation=_notation(heads[separator], separator))


def _fit(separator: str, head: Sequence[Record]) -> tuple[float, float]:
    rows = typical(head)
    if not rows:
        return -1, -1
    width = commonest(len(row.cells) for row in rows)
    regular = [row.cells for row in rows if len(row.cells) >= width >= row.filled]
    cells = [cell.strip() for row in regular for cell in row[:_SNIFFED_CELLS]]
    words = [
        cell for cell in cells if PLAIN.number(cell.replace(",", "")) is None or cell[-1:] == ","
    ]
    if separator in (SPACES, NONE):
        unfit = (
            any(re.search("[;|,]", word) for word in words)
            and head[0].cells != head[0].cells[:1]
            or (2 * sum(bool(re.search("[\t;|,]", word)) for word in words) >= len(regular))
        )
    else:
        unfit = width == 1
    if unfit:
        return -1, 0
    share = len(regular) / len(rows)
    return round(share * (1 - len(words) / len(cells)), 6), share


def _one_column_of_decimal_commas(head: Sequence[Record], file: str) -> bool:
    """`1,5` is two numbers, unless a heading or another row shows that there is one column."""
    lines = [",".join(record.cells) for record in head]
    numbers = [
        bool(re.fullmatch(r"\s*(-?\d+(,\d+([eE][-+]?\d+)?)?|NA|NaN)\s*", line)) for line in lines
    ]
    start = numbers.index(True) if True in numbers else len(lines)
    if start == len(lines) or not all(numbers[start:]):
        return False
    if start == 0 or len(head[start - 1].cells) > 1:
        whole = sum("," not in line for line in lines[start:])
        return start == 0 and whole > 1
    if " " not in lines[start - 1].strip() or any("," not in line for line in lines[start:]):
        return True
    raise InputError(
        f"{file}, line {head[start].line}: '{lines[start]}' may be one number or two. For one, "
        "use a decimal point; for two, give each column a heading."
    )


def _notation(head: Sequence[Record], separator: str) -> Notation:
    """The decimal mark that the cells show. `1,234` alone shows nothing."""
    text = "\n".join(cell.strip() for record in head for cell in record.cells)

    def count(pattern: str) -> int:
        return len(re.findall(rf"^[-+−]?{pattern}([eE][-+]?\d+)?$", text, re.MULTILINE))

    if "," not in text:
        return Notation(",") if separator == ";" and "." not in text else PLAIN
    thousands = r"[1-9]\d{0,2}"
    for mark, other in (".,", ",."):
        if count(rf"{thousands}([{other}]\d{{3}})+([{mark}]\d+|[{other}]\d{{3}})"):
            return Notation(mark, grouped=True)
    unclear = count(rf"{thousands},\d{{3}}")
    commas, points = count(r"[\d '’\u00a0\u202f]*,\d+") - unclear, count(r"\d*\.\d+")
    if commas > points or (unclear > points and (commas or separator == ";")):
        return Notation(",")
    return Notation(".", grouped=points > 0 and commas == 0 and unclear > 0)
