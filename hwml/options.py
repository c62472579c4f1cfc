"""Option types that families share.

An option is declared once, as a field of a frozen class. Its flag, YAML key, Python keyword,
validation, help and line in the reference all come from that field. Values from flags and YAML
arrive as text, and the field's type converts them.
"""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


@dataclass(frozen=True)
class NamesFile:
    """Marks an option that names a file, as `FILE` or `FILE:PART` (a variable or a function).

    The runner finds the file as it finds the input, and runs again when its content changes.
    With `always=False` the value may be something else, such as a column or a share.
    """

    always: bool = True


@dataclass(frozen=True)
class NamesRun:
    """Marks an option that names run folders or, in a config, earlier steps."""


@dataclass(frozen=True)
class Repeatable:
    """Marks an option whose flag may be given several times."""


def _split_commas(value: object) -> object:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    if isinstance(value, int | float):
        return [value]
    return value.tolist() if hasattr(value, "tolist") else value


CommaList = BeforeValidator(_split_commas)
"""Lets a tuple be written `a,b,c`."""

FileOrArray = Annotated[Any, NamesFile()]
"""`FILE` or `FILE:VARIABLE`; from Python also an array. `data.readers.read_named` reads it."""

Names = Annotated[tuple[str, ...], CommaList]
Count = Annotated[int, Field(ge=1)]
Share = Annotated[float, Field(gt=0, lt=1)]

MaxIter = Annotated[int, Field(ge=1, description="The most steps to take.")]
Tol = Annotated[
    float,
    Field(ge=0, description="Stop when less than this is left to gain; 0 takes every step."),
]
Restarts = Annotated[int, Field(ge=1, description="Starts to try; the best is kept.")]
Holdout = Annotated[
    Share | None, Field(description="Share of the rows to keep out of the fit and score.")
]
Standardize = Annotated[
    bool, Field(description="Scale each column to mean 0 and variance 1 before fitting.")
]
Labels = Annotated[
    Any,
    NamesFile(always=False),
    Field(description="A column or file of known classes, used only for scores and colours."),
]


class Options(BaseModel):
    """What every method takes."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        defer_build=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        protected_namespaces=(),
    )

    seed: Annotated[int, Field(ge=0, description="Seeds every random choice.")] = 0


class ReadOptions(Options):
    """Which part of a file is the input."""

    variable: Annotated[
        str | None, Field(description="Which array of a .mat, .h5 or .npz, or sheet of a workbook.")
    ] = None
    transpose: Annotated[bool, Field(description="The file has a column per observation.")] = False
    columns: Annotated[
        Names, Field(description="Columns to use: names, positions from 1, ranges (2-5, A1:O5).")
    ] = ()
    drop: Annotated[Names, Field(description="Columns to leave out, written as for columns.")] = ()
    missing: Annotated[
        Literal["drop"] | None, Field(description="Leave out rows that have a missing cell.")
    ] = None


class TableOptions(ReadOptions):
    """What a method takes whose input is a table of numbers with independent rows."""

    labels: Labels = None
    standardize: Standardize = False
    pca: Annotated[
        Count | None, Field(description="Fit on this many principal components of the input.")
    ] = None
    holdout: Holdout = None
