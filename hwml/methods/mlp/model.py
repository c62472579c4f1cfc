"""A trained network with what surrounds it: from raw rows to predictions, and to saved arrays."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from hwml.core.blocks import over_rows, per_row
from hwml.core.moments import column_moments
from hwml.core.rows import MappedRows, in_memory, mapped
from hwml.core.types import Array, Indices, Matrix, Rows
from hwml.data.preprocess import Preprocessing, learn_preprocessing, saved_preprocessing
from hwml.errors import InputError
from hwml.methods.mlp.network import Network
from hwml.methods.mlp.targets import Target, saved_target


@dataclass(frozen=True)
class Inputs:
    """The columns that vary among the training rows, preprocessed as those rows dictate.

    Nothing could be learned about a constant column, so it is given no weights at all.
    """

    varying: Indices
    preprocessing: Preprocessing | None

    def __call__(self, block: Matrix) -> Matrix:
        if len(self.varying) < block.shape[1]:
            block = block.take(self.varying, axis=1)
        return self.preprocessing(block) if self.preprocessing else block

    def over(self, rows: Rows) -> Matrix:
        return in_memory(mapped(rows, self, self(rows[0:1]).shape[1]))


def learn_inputs(training: Rows, *, standardize: bool, pca: int | None) -> Inputs:
    varying = np.flatnonzero(column_moments(training).variance > 0)
    if len(varying) == 0:
        raise InputError("No input column varies among the training rows: nothing can be learned.")
    kept = MappedRows(training, Inputs(varying, None), (training.shape[0], len(varying)))
    return Inputs(varying, learn_preprocessing(kept, standardize=standardize, pca=pca))


@dataclass(frozen=True)
class Model:
    inputs: Inputs
    network: Network
    target: Target

    def outputs(self, rows: Rows) -> Matrix:
        def step(block: Matrix, out: Matrix) -> None:
            out[...] = self.network.outputs(self.inputs(block))

        outputs = per_row(rows.shape[0], self.target.outputs)
        over_rows(rows, step, outputs, width=max(self.network.sizes))
        return outputs

    def arrays(self) -> dict[str, Array]:
        arrays = {"inputs_used": self.inputs.varying} | self.target.arrays()
        for number, (weights, biases) in enumerate(self.network.layers, 1):
            arrays |= {f"weights_{number}": weights, f"biases_{number}": biases}
        return arrays | (self.inputs.preprocessing.arrays() if self.inputs.preprocessing else {})


def saved_model(arrays: Mapping[str, Array], activation: str) -> Model:
    numbers = range(1, 1 + sum(name.startswith("weights_") for name in arrays))
    weights, biases = ([arrays[f"{kind}_{n}"] for n in numbers] for kind in ("weights", "biases"))
    sizes = (len(weights[0]), *map(len, biases))
    network = Network(sizes, activation, np.concatenate(weights + biases, axis=None))
    inputs = Inputs(arrays["inputs_used"], saved_preprocessing(arrays))
    return Model(inputs, network, saved_target(arrays))
