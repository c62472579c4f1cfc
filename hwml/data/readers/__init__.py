"""Reading a file, an array or a frame as a sheet. A reader is imported only when it is needed."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hwml.core.rows import in_memory
from hwml.core.types import Matrix
from hwml.data.locate import split_part
from hwml.data.readers.formats import Format, format_of
from hwml.data.readers.variables import Contents
from hwml.data.sheet import Origin, Sheet
from hwml.errors import InputError


def read_sheet(source: object, variable: str | None = None, transpose: bool = False) -> Sheet:
    """The table in a file that has been located, or in an object from Python."""
    if not isinstance(source, str | os.PathLike):
        from hwml.data.readers.objects import sheet_of_object

        _no_variable("An array or a frame", variable)
        return sheet_of_object(source, transpose)
    path = Path(source)
    with _reading(path) as form:
        if form.has_variables:
            contents: Contents = form.reader()(path)
            return contents.sheet(path.name, variable, transpose)
        _no_variable(path.name, variable)
        sheet: Sheet = form.reader()(path, Origin(path.name), transpose)
        return sheet


def list_variables(path: Path) -> list[tuple[str, str]]:
    """The name and description of each variable, in a format that has them."""
    with _reading(path) as form:
        found = form.reader()(path).everything() if form.has_variables else []
        return [(variable.name, variable.description) for variable in found]


def read_named(given: object) -> Sheet:
    """The sheet that a file option names: `FILE`, `FILE:VARIABLE`, or an array from Python."""
    return read_sheet(*split_part(given)) if isinstance(given, str) else read_sheet(given)


def read_matrix(given: object) -> Matrix:
    """The complete columns of numbers that a file option names."""
    from hwml.data.selection import select
    from hwml.options import ReadOptions

    return in_memory(select(read_named(given), ReadOptions()).values)


def _no_variable(name: str, variable: str | None) -> None:
    if variable is not None:
        raise InputError(
            f"{name} holds one table, so it has no variable '{variable}'. "
            "To choose columns, use --columns."
        )


@contextmanager
def _reading(path: Path) -> Iterator[Format]:
    """The file's format. Libraries raise errors of every type on a damaged file; this makes one."""
    form = format_of(path)
    try:
        yield form
    except (InputError, ImportError):
        raise
    except Exception as error:
        reason = str(error).strip().partition("\n")[0][:100].rstrip(".") or type(error).__name__
        raise InputError(
            f"{path.name} cannot be read as {form.name} ({reason}). It may be cut off or damaged: "
            "save or copy it again."
        ) from error
