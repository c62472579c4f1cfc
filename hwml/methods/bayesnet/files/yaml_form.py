"""The YAML form: each variable under its name, with its `states`, `parents` and `table`."""

import json
import re
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from hwml.data.yaml_file import Document, read_yaml
from hwml.errors import InputError, suggestion
from hwml.methods.bayesnet.files.declarations import Declaration
from hwml.methods.bayesnet.files.tables import written_rows
from hwml.methods.bayesnet.network import Network

KEYS = ("states", "parents", "table")
BARE = re.compile(r"(?!null$)\w[\w.+/-]*(?:,? [\w.+/-]+)*")
LONGEST_KEY = 1000  # YAML allows a key 1,024 characters.


def parse_yaml(source: Path | Mapping[Any, Any]) -> list[Declaration]:
    document = read_yaml(source) if isinstance(source, Path) else Document("the dict", source, {})
    if not isinstance(document.value, Mapping) or not document.value:
        raise InputError(
            f"{document.name} is not a network, which gives each variable's name with its "
            "`states`, `parents` and `table` below it. A table of data goes to --data or --cases."
        )
    return [
        _variable(Declaration(str(name), document.place(name), ()), {} if body is None else body)
        for name, body in document.value.items()
    ]


def _variable(variable: Declaration, body: Any) -> Declaration:
    if not isinstance(body, Mapping):
        raise variable.error("should be a variable, with `states`, `parents` and `table` below it.")
    body = {str(key).lower(): value for key, value in body.items()}
    for key in sorted(body.keys() - KEYS):
        raise variable.error(f"has the unknown key '{key}'. {suggestion(key, KEYS)}")
    variable.states = _words(variable, body.get("states"))
    variable.parents = _words(variable, body.get("parents"))
    table: Any = body.get("table")
    table = table.tolist() if hasattr(table, "tolist") else table
    if isinstance(table, Mapping) and not variable.parents:
        raise variable.error("has no parents, so its table is one list, as in `table: [0.3, 0.7]`.")
    if isinstance(table, Mapping):
        for labels, row in table.items():
            if labels == "default":
                variable.default = _words(variable, row)
            else:
                variable.rows.append((_words(variable, labels), _words(variable, row)))
    elif table is not None:
        nested = isinstance(table, list | tuple) and table and isinstance(table[0], list | tuple)
        variable.in_order = [_words(variable, row) for row in (table if nested else [table])]
    return variable


def _words(variable: Declaration, value: Any) -> tuple[str, ...]:
    """A list, written with brackets or without."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if value is None:
        return ()
    if not isinstance(value, list | tuple | Mapping):
        return tuple(part.strip() for part in str(value).split(","))
    if isinstance(value, Mapping) or any(isinstance(item, list | Mapping) for item in value):
        raise variable.error(f"has {str(value)[:40]} where a plain list such as [a, b] belongs.")
    return tuple("null" if item is None else str(item) for item in value)


def network_yaml(network: Network) -> str:
    """Written line by line, as PyYAML takes seconds over a large network."""
    lines = []
    for v, parents in enumerate(network.parents):
        lines.append(f"{_scalar(network.names[v])}:")
        if network.states[v]:
            lines.append(f"  states: {_list(network.states[v])}")
        if parents:
            lines.append(f"  parents: {_list([network.names[parent] for parent in parents])}")
        if rows := written_rows(network, v):
            lines += _table([network.states[parent] for parent in parents], rows)
    return "\n".join(lines) + "\n"


def _table(states: list[tuple[str, ...]], rows: list[str]) -> list[str]:
    if not states:
        return [f"  table: [{rows[0]}]"]
    keys = [_scalar(", ".join(labels)) for labels in product(*states)]
    awkward = any("," in state or state != state.strip() for own in states for state in own)
    if awkward or "default" in keys or max(map(len, keys)) > LONGEST_KEY:
        return ["  table:", *(f"    - [{row}]" for row in rows)]
    return ["  table:", *(f"    {key}: [{row}]" for key, row in zip(keys, rows, strict=True))]


def _list(names: Sequence[str]) -> str:
    return f"[{', '.join(_scalar(name, quoted=',' in name) for name in names)}]"


def _scalar(text: str, *, quoted: bool = False) -> str:
    return text if BARE.fullmatch(text) and not quoted else json.dumps(text, ensure_ascii=False)
