"""The values of a model file, each of which can say where it is wrong."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NoReturn

import numpy as np

from hwml.core.types import Array, Matrix, Vector
from hwml.data.yaml_file import Document, Keys
from hwml.errors import InputError, counted, suggestion

ROUNDED = 1.5e-3  # By which probabilities written to three decimals may miss a sum of 1.


@dataclass(frozen=True)
class Field:
    document: Document
    keys: Keys
    value: Any
    label: str = "the model"

    @property
    def place(self) -> str:
        return self.document.place(*self.keys)

    def refuse(self, fault: str, fix: str = "") -> NoReturn:
        raise InputError(f"{self.place}: {self.label} {fault}. {fix}".strip())

    def __contains__(self, key: str) -> bool:
        return isinstance(self.value, Mapping) and self.value.get(key) is not None

    def __getitem__(self, key: str) -> "Field":
        if key not in self:
            self.refuse(f"has no '{key}'", "Add it.")
        return Field(self.document, (*self.keys, key), self.value[key], f"'{key}'")

    def require_keys(self, known: Sequence[str]) -> None:
        if not isinstance(self.value, Mapping):
            self.refuse(f"should be lines of the form `key: value`, such as '{known[0]}'")
        for key in self.value:
            if key not in known:
                unknown = Field(self.document, (*self.keys, key), None, f"'{key}'")
                unknown.refuse("is not a key here", suggestion(key, known))

    def items(self) -> list["Field"]:
        if not isinstance(self.value, list | tuple | np.ndarray) or not len(self.value):
            self.refuse("should be a list, as in [a, b]")
        return [
            replace(self, keys=(*self.keys, index), value=item)
            for index, item in enumerate(self.value)
        ]

    def names(self) -> tuple[str, ...]:
        names = tuple("" if item.value is None else str(item.value) for item in self.items())
        if "" in names or len(set(names)) < len(names):
            self.refuse("has a name that is empty or repeated")
        return names

    def numbers(self) -> Array:
        """A number such as 0.5 or 1/3, or lists of them."""
        cells = np.array(self.value, dtype=object)
        return np.array([self._number(cell) for cell in cells.flat]).reshape(cells.shape)

    def _number(self, cell: object) -> float:
        if isinstance(cell, list):
            self.refuse("has lists of unequal length")
        above, slash, below = str(cell).partition("/")
        try:
            number = float(above) / (float(below) if slash else 1)
        except (ValueError, ZeroDivisionError):
            number = math.nan
        if not math.isfinite(number):
            self.refuse(f"has '{'' if cell is None else cell}' where a number belongs")
        return number

    def shaped(self, *shape: int) -> Array:
        """Numbers of this shape, where a list of one may be written without its brackets."""
        numbers = self.numbers()
        if numbers.squeeze().shape != tuple(side for side in shape if side != 1):
            given, wanted = (
                " × ".join(str(side) for side in sides if side != 1) or "1"
                for sides in (numbers.shape, shape)
            )
            self.refuse(f"should have {wanted} numbers, but has {given}")
        return numbers.reshape(shape)

    def distribution(self, size: int) -> Vector:
        p = self.shaped(size)
        if (p < 0).any():
            self.refuse(f"has the negative probability {p.min():g}")
        if abs(p.sum() - 1) > ROUNDED:
            self.refuse(f"sums to {p.sum():.6g}, not 1", "Thirds may be written 1/3.")
        shares: Vector = p / p.sum()
        return shares

    def distributions(self, states: Sequence[str], size: int) -> Matrix:
        """A row of probabilities for each state."""
        if len(rows := self.items()) != len(states):
            self.refuse(f"has {counted(len(rows), 'row')} for {counted(len(states), 'state')}")
        labels = (f"the row of {self.label} for state '{state}'" for state in states)
        pairs = zip(rows, labels, strict=True)
        return np.array([replace(row, label=label).distribution(size) for row, label in pairs])
