"""YAML configs: one experiment, or several named steps that share what is written above them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

from hwml.data.locate import locate
from hwml.data.yaml_file import Document, Keys, read_yaml
from hwml.errors import InputError, suggestion
from hwml.runs.experiment import Experiment
from hwml.runs.folder import RECORD, RESULTS
from hwml.runs.given import Entry, Given, add_axis, key_of
from hwml.runs.planning import family, plan
from hwml.runs.settings import Settings


@dataclass(frozen=True)
class Step:
    experiment: Experiment
    folder: Path | None  # None for a folder named after the options and the input.
    question: str | None = None  # The title of the config that it is a step of.
    position: int | None = None  # Among that config's steps.


def read_config(name: str | Path, flags: Given, command: str | None = None) -> list[Step]:
    """Every step of a config, checked. `command` is the one that the user typed, if any."""
    path = locate(name)
    document = read_yaml(path, str(name))
    top = _entries(document, (), document.value, path.parent)
    steps, each = top.pop("steps", None), top.get("each")
    flags = dict(flags)
    out = flags.pop("out", None) or top.pop("out", None)
    repeats_a_run = path.name == "config.yaml" and (path.parent / RECORD).exists()
    folder = out.beside / str(out.value) if out else RESULTS / path.stem
    if steps is None and each is None:
        experiment = _planned(document, (), top | flags, command, {})
        return [Step(experiment, None if repeats_a_run and not out else folder)]
    title = top.pop("title", None)
    folders: dict[str, Path] = {}
    planned: list[Step] = []
    for keys, label, given in _steps(document, steps, top, path.parent):
        if label.casefold() in map(str.casefold, folders) or not re.fullmatch(r"\w[\w.+-]*", label):
            raise InputError(
                f"{document.place(*keys)}: '{label}' cannot name a step's folder. Use a name of "
                "its own, made of letters, digits and hyphens."
            )
        for_all = {key: replace(entry, shared=True) for key, entry in flags.items()}
        experiment = _planned(document, keys, given | for_all, command, folders)
        folders[label] = folder / label
        planned.append(
            Step(experiment, folder / label, title.value if title else None, len(planned))
        )
    _require_used(top | flags, planned)
    return planned


def _steps(
    document: Document, steps: Entry | None, top: Given, beside: Path
) -> Iterator[tuple[Keys, str, Given]]:
    """Each step's place, name and options; `each` makes one of every combination that it lists."""
    if steps is not None and not (isinstance(steps.value, dict) and steps.value):
        raise InputError(f"{steps.place} must give each step a name, with its options below it.")
    shared = {key: replace(entry, shared=True) for key, entry in top.items()}
    for name, body in steps.value.items() if steps else [("", None)]:
        keys: Keys = ("steps", name) if steps else ()
        given = shared | _entries(document, keys, body or {}, beside)
        if misplaced := given.get("steps") or given.get("out"):
            raise InputError(f"{misplaced.place} belongs at the top of the config.")
        axes: Given = {}
        if each := given.pop("each", None):
            _add_axes(document, (*(() if each.shared else keys), "each"), each, axes)
        for point in product(*(axis.value for axis in axes.values())):
            values = dict(zip(axes, point, strict=True))
            parts = [str(v) if k == "method" else f"{k}-{v}" for k, v in values.items()]
            own = {key: replace(axes[key], value=values[key], swept=False) for key in axes}
            yield keys, "-".join(filter(None, [name, *parts])), given | own


def _entries(document: Document, keys: Keys, body: Any, beside: Path) -> Given:
    if not isinstance(body, dict):
        raise InputError(f"{document.place(*keys)}: expected lines of the form `option: value`.")
    given: Given = {}
    for name, value in body.items():
        place = f"{document.place(*keys, name)}: {name}"
        if key_of(name) in given:
            raise InputError(f"{place} is given twice. Keep one.")
        given[key_of(name)] = Entry(value, place, beside)
    if (sweep := given.pop("sweep", None)) and sweep.value is not None:
        _add_axes(document, (*keys, "sweep"), sweep, given)
    return given


def _add_axes(document: Document, keys: Keys, entry: Entry, given: Given) -> None:
    if not isinstance(entry.value, dict):
        raise InputError(f"{entry.place} must list values by option, as in {{k: [2, 3, 4]}}.")
    for name, values in entry.value.items():
        add_axis(given, name, Entry(values, f"{document.place(*keys, name)}: {name}", entry.beside))


def _planned(
    document: Document, keys: Keys, given: Given, typed: str | None, folders: dict[str, Path]
) -> Experiment:
    written = given.pop("command", None)
    command = str(written.value) if written else typed
    if command is None:
        raise InputError(
            f"{document.place(*keys)}: say which command to run, as `command: reduce`."
        )
    try:
        family(command)
    except InputError as error:
        raise InputError(f"{document.place(*keys, 'command')}: {error}") from None
    if typed and written and typed != command and not keys:
        raise InputError(f"{written.place} is {command}, not {typed}. Use `hwml run`.")
    if written and not written.shared and "method" in given and given["method"].shared:
        del given["method"]  # It names a method of the shared command, not of this step's own.
    if command == "compare":
        given.pop("plots", None)  # The shared list names plots of the runs that it compares.
    return plan(command, given, folders)


def _require_used(shared: Given, steps: list[Step]) -> None:
    known = {"command", "method", "input", "each", *Settings.model_fields}
    for step in steps:
        known.update(*(type(trial.options).model_fields for trial in step.experiment.trials))
    for key, entry in shared.items():
        if key not in known:
            hint = suggestion(key, sorted(known))
            raise InputError(f"{entry.place} is not an option of any step. {hint}")
