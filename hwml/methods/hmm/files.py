"""A model file: what a person can write by hand, and what a fit writes."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from hwml.core.distributions.base import Distribution
from hwml.core.distributions.gamma import Gamma
from hwml.core.distributions.normal import Normal
from hwml.core.distributions.product import Product
from hwml.core.markov import stationary_distributions
from hwml.core.types import Array, Matrix, Vector
from hwml.data.preprocess import Preprocessing
from hwml.data.yaml_file import Document, read_yaml
from hwml.errors import InputError, counted, suggestion
from hwml.methods.hmm.beginnings import Training
from hwml.methods.hmm.chain import Chain
from hwml.methods.hmm.emissions import FAMILIES
from hwml.methods.hmm.fields import Field
from hwml.methods.hmm.model import Model, NamedModel, Symbols, family_name

KEYS = ("states", "columns", "symbols", "initial", "transitions", "emissions")
FITTED_KEYS = ("training", "components")


def read_model(given: object) -> NamedModel:
    """From a file's path or, from Python, a mapping of the same form."""
    if isinstance(given, str | Path):
        document = read_yaml(Path(given))
    else:
        document = Document("the model", given, {})
    root = Field(document, (), document.value)
    root.require_keys(KEYS + FITTED_KEYS)
    count = len(root["transitions"].items())
    states = tuple(map(str, range(count)))
    if "states" in root and str(root["states"].value) != str(count):
        states = root["states"].names()
    transitions = root["transitions"].distributions(states, len(states))
    chain = Chain(_initial(root["initial"], transitions), transitions)
    emissions, symbols = _emissions(root, states)
    columns = root["columns"].names() if "columns" in root else ()
    components = _components(root["components"], emissions) if "components" in root else None
    training = _training(root["training"], len(states)) if "training" in root else None
    named = NamedModel(Model(chain, emissions), states, columns, symbols, components, training)
    if columns and len(columns) != len(named.families):
        root["columns"].refuse(f"should name the {counted(len(named.families), 'column')} emitted")
    return named


def saved_model(arrays: Mapping[str, Array]) -> NamedModel:
    """The model of a run, whose arrays hold its description as JSON."""
    return read_model(json.loads(str(arrays["model"])))


def description(named: NamedModel) -> dict[str, Any]:
    """The plain values that `read_model` turns back into this model."""
    chain, parts, product = named.model.chain, [], named.model.emissions
    for part, own in zip(product.parts, product.columns, strict=True):
        entry: dict[str, Any] = {"family": family_name(part)}
        entry |= {"symbols": list(named.symbols[own.start])} if own.start in named.symbols else {}
        for name, values in part.parameters.items():
            single = values.shape[1:] == (1,) and name != "p"
            entry[name] = (values[:, 0] if single else values).tolist()
        parts.append(entry)
    described: dict[str, Any] = {"states": list(named.states)}
    described |= {"columns": list(named.columns)} if named.columns else {}
    emissions: Any = parts if len(parts) > 1 else parts[0]
    if "symbols" in emissions:
        described["symbols"], emissions = emissions["symbols"], emissions["p"]
    described["initial"] = chain.initial.tolist()
    if named.training is not None:
        described["training"] = vars(named.training) | {"initial": named.training.initial.tolist()}
    described |= {"transitions": chain.transitions.tolist(), "emissions": emissions}
    if named.components is not None:
        described["components"] = {k: v.tolist() for k, v in vars(named.components).items()}
    return described


def _initial(field: Field, transitions: Matrix) -> Vector:
    word = field.value.lower() if isinstance(field.value, str) else None
    if word == "uniform":
        return np.full(len(transitions), 1 / len(transitions))
    if word == "stationary":
        stationary = stationary_distributions(transitions)
        if len(stationary) > 1:
            field.refuse(f"is ambiguous: the chain has {len(stationary)} stationary distributions")
        first: Vector = stationary[0]
        return first
    if word is not None:
        field.refuse("should be uniform, stationary or a list of probabilities")
    return field.distribution(len(transitions))


def _training(field: Field, states: int) -> Training:
    field.require_keys(("steps", "checksum", "initial"))
    steps, checksum = (int(field[key].shaped()) for key in ("steps", "checksum"))
    return Training(steps, checksum, field["initial"].distribution(states))


def _emissions(root: Field, states: Sequence[str]) -> tuple[Product, Symbols]:
    field = root["emissions"]
    entries = [field] if isinstance(field.value, Mapping) else field.items()
    if not isinstance(entries[0].value, Mapping):
        names = root["symbols"].names()
        return Product((_categorical(field, states, names),)), {0: names}
    parts: list[Distribution] = []
    symbols: Symbols = {}
    for entry in entries:
        family = str(entry["family"].value).lower().replace(" ", "-").replace("normal", "gaussian")
        if family not in FAMILIES:
            entry["family"].refuse("is not known", suggestion(family, FAMILIES))
        if family != "categorical":
            parts.append(_parametric(entry, family, len(states)))
            continue
        entry.require_keys(("family", "symbols", "p"))
        names = (root if "symbols" in root and "symbols" not in entry else entry)["symbols"].names()
        symbols[sum(part.means.shape[1] for part in parts)] = names
        parts.append(_categorical(entry["p"], states, names))
    return Product(tuple(parts)), symbols


def _categorical(field: Field, states: Sequence[str], symbols: Sequence[str]) -> Distribution:
    p = field.distributions(states, len(symbols))
    return FAMILIES["categorical"].from_parameters({"p": p})


def _parametric(entry: Field, family: str, states: int) -> Distribution:
    """Each parameter has an entry for each state: a number or, for several columns, a list."""
    kind = Normal if family == "gaussian" and "covariance" in entry else FAMILIES[family]
    entry.require_keys(("family", *kind.parameter_names))
    kind = Gamma if family == "gamma" and "zero" not in entry else kind
    width = entry[kind.parameter_names[0]].items()[0].numbers().size
    parameters = {
        name: entry[name].shaped(states, width, *[width] * (name == "covariance"))
        for name in kind.parameter_names
    }
    try:
        return kind.from_parameters(parameters)
    except InputError as error:
        raise InputError(f"{entry.place}: {error}") from None


def _components(field: Field, emissions: Product) -> Preprocessing:
    field.require_keys(("mean", "scale", "axes"))
    mean = field["mean"].numbers().ravel()
    axes = field["axes"].shaped(len(mean), emissions.means.shape[1])
    return Preprocessing(mean, field["scale"].shaped(len(mean)), axes)
