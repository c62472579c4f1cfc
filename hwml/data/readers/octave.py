"""The text format that Octave's `save` writes by default.

A variable is `# name:`, `# type:` and more such lines, and then its values. Those of a struct or a
cell array are further variables.
"""

import re
from collections.abc import Iterator
from functools import partial
from math import floor, prod
from pathlib import Path
from typing import Any

import numpy as np

from hwml.data.readers.arrays import require_room, sheet_of_matlab_array
from hwml.data.readers.variables import CELLS, NUMBERS, WORDS, Contents, Variable, struct
from hwml.data.sheet import Origin, Sheet

_KEY = re.compile(r"^[#%] (\w+): ?(.*)$", re.MULTILINE)
_COMMENT = re.compile(r"^[#%].*\n?", re.MULTILINE)
_NUMERIC = re.compile(r"(?!permutation).*(scalar|matrix|bool|range)")


def octave_contents(path: Path) -> Contents:
    text = path.read_text("utf-8", errors="backslashreplace")
    parts = iter(re.split(r"^(?=[#%] name: )", text, flags=re.MULTILINE)[1:])
    return Contents([_Entry(part, parts).variable() for part in parts])


class _Entry:
    def __init__(self, text: str, following: Iterator[str]) -> None:
        self.keys = dict(_KEY.findall(text))
        self.type = self.keys["type"].removeprefix("global ")
        self.body = _COMMENT.sub("", text)
        self.shape: tuple[int, ...] = (1, 1)
        if "ndims" in self.keys:
            sizes, _, self.body = self.body.partition("\n")
            self.shape = tuple(map(int, sizes.split()))
        elif "rows" in self.keys:
            self.shape = int(self.keys["rows"]), int(self.keys["columns"])
        elif self.type.endswith("range"):
            start, limit, step = map(float, self.body.split()[:3])
            self.shape = 1, max(0, floor((limit - start) / step + 1e-10) + 1)
        count = prod(self.shape) if self.type == "cell" else 0
        if self.type.endswith(("struct", "class")):
            count = int(self.keys["length"])
        self.members = [_Entry(next(following), following) for _ in range(count)]

    def variable(self) -> Variable:
        name = self.keys["name"]
        if self.type == "scalar struct":
            return struct(name, lambda: (member.variable() for member in self.members))
        kind = WORDS if self.type.endswith("string") else CELLS if self.type == "cell" else NUMBERS
        if kind == NUMBERS and not _NUMERIC.fullmatch(self.type):
            return Variable(name, (), self.type)
        return Variable(name, self.shape, kind, partial(_sheet, self))

    def array(self) -> Any:
        if self.type.endswith("string"):
            return np.array(self.body.split("\n")[: int(self.keys.get("elements", 1))], dtype=str)
        if self.type == "cell":
            cells = np.fromiter((member.array() for member in self.members), object)
            return cells.reshape(self.shape, order="F")
        if "complex" in self.type or not _NUMERIC.fullmatch(self.type):
            return np.zeros((1, 2), complex)  # Enough to be refused as what it is.
        values = np.array(self.body.replace("NA", "NaN").split(), dtype=np.float64)
        if self.type.endswith("range"):
            return (values[0] + values[2] * np.arange(self.shape[1])).reshape(self.shape)
        if "sparse" not in self.type and "diagonal" not in self.type:
            return values.reshape(self.shape, order="F" if "ndims" in self.keys else "C")
        matrix = np.zeros(self.shape)
        if "sparse" in self.type:
            rows, columns, entries = values.reshape(int(self.keys["nnz"]), 3).T
            matrix[rows.astype(int) - 1, columns.astype(int) - 1] = entries
        else:
            np.fill_diagonal(matrix, values.reshape(min(self.shape)))
        return matrix


def _sheet(entry: _Entry, origin: Origin, transpose: bool) -> Sheet:
    require_room(entry.shape, origin)
    return sheet_of_matlab_array(entry.array(), origin, transpose)
