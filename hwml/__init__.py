"""An experiment runner for classical probabilistic machine learning."""

from importlib import import_module
from typing import TYPE_CHECKING

from hwml.errors import ComputationError, InputError

if TYPE_CHECKING:
    from hwml.runs.api import Result, load, read, run

__all__ = ["ComputationError", "InputError", "Result", "load", "read", "run"]
__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    # Imported on first use, so that `hwml --help` does not wait for NumPy.
    if name in __all__:
        return getattr(import_module("hwml.runs.api"), name)
    raise AttributeError(f"module 'hwml' has no attribute {name!r}")
