"""Options as a user gave them: not yet checked, and each with the place where it was written."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from hwml.errors import InputError

Model = TypeVar("Model", bound=BaseModel)


@dataclass(frozen=True)
class Entry:
    value: Any
    place: str  # `--dims`, `dims=`, or `file, line 3: dims`
    beside: Path = Path()  # Where a relative file name starts.
    swept: bool = False  # The value is a list to try in turn.
    shared: bool = False  # Written above a config's steps, for those that take it.


Given = dict[str, Entry]
"""By option name. `config | flags` gives the flags their precedence, sweeps included."""


def key_of(name: str) -> str:
    return name.strip().replace("-", "_")


def flag_of(key: str) -> str:
    return "--" + key.replace("_", "-")


def from_keywords(keywords: Mapping[str, Any], *, flags: bool = False) -> Given:
    """Python keywords or flags. `sweep` is a mapping of lists, or texts `NAME=A,B,C`."""
    given = {
        key: Entry(value, flag_of(key) if flags else key)
        for key, value in keywords.items()
        if value is not None
    }
    if (sweep := given.pop("sweep", None)) is None:
        return given
    if isinstance(sweep.value, Mapping):
        axes = list(sweep.value.items())
    else:
        texts = sweep.value if isinstance(sweep.value, list | tuple) else [sweep.value]
        axes = [str(text).partition("=")[::2] for text in texts]
    for name, values in axes:
        add_axis(given, name, Entry(values, f"{sweep.place} {name}"))
    return given


def add_axis(given: Given, name: str, entry: Entry) -> None:
    """Add an option whose values are to be swept."""
    values = entry.value
    if isinstance(values, str):
        values = [part.strip() for part in values.split(",") if part.strip()]
    if isinstance(values, Mapping) or not hasattr(values, "__len__") or len(values) == 0:
        raise InputError(f"{entry.place}: list the values to try, as in k=2,3,4.")
    if key_of(name) in given:
        raise InputError(f"{entry.place}: {name} is given twice. Keep one.")
    values = values.tolist() if hasattr(values, "tolist") else list(values)
    given[key_of(name)] = replace(entry, value=values, swept=True)


def validated(model: type[Model], values: Mapping[str, Any], given: Given) -> Model:
    """`model(**values)`, with a failure told in the user's terms and at their place."""
    try:
        return model(**values)
    except ValidationError as failure:
        problems = failure.errors(include_url=False)
    key = str(problems[0]["loc"][0]) if problems[0]["loc"] else None
    if key is None:
        raise InputError(_plain(problems[0]["msg"]))
    if problems[0]["type"] == "missing" and key not in values:
        raise InputError(f"{flag_of(key)} is needed. {model.model_fields[key].description}")
    if problems[0]["type"] == "string_pattern_mismatch":
        wanted = f"is not understood. {model.model_fields[key].description}"
    else:
        reasons = [_plain(item["msg"]) for item in problems if item["loc"][:1] == (key,)]
        wanted = "is not allowed: it " + ", or ".join(dict.fromkeys(reasons)).rstrip(".") + "."
        if problems[0]["type"] == "value_error":
            wanted = f"is not allowed. {reasons[0]}"
        if "," in str(values.get(key)) and problems[0]["type"].endswith("_parsing"):
            wanted += " To try several values, sweep them."
    place = given[key].place if key in given else flag_of(key)
    raise InputError(f"{place}: {str(values.get(key))[:80]!r} {wanted}")


def _plain(message: str) -> str:
    """pydantic's message without its preamble and its talk of parsing."""
    for noise in ("Value error, ", "Input ", "Value ", "valid "):
        message = message.replace(noise, "")
    return message.partition(", unable to parse")[0].replace("a integer", "a whole number")
