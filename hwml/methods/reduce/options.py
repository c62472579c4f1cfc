"""The methods of `hwml reduce`, and what each takes."""

from typing import Annotated, Any, Literal

from pydantic import Field

from hwml.methods.registry import Family, Method
from hwml.options import Count, MaxIter, NamesFile, TableOptions, Tol

Dims = Annotated[
    Count | Literal["auto"],
    Field(description="Dimensions to keep; auto reads them from the spectrum."),
]
LatentCov = Annotated[
    Any,
    NamesFile(always=False),
    Field(description="Covariance of the scores: a number, a diagonal (4,1) or a matrix's file."),
]


class PcaOptions(TableOptions):
    dims: Dims = "auto"


class AsiOptions(PcaOptions):
    latent_cov: LatentCov = None


class FactorOptions(AsiOptions):
    noise: Annotated[
        Literal["isotropic"], Field(description="One noise variance for all the columns.")
    ] = "isotropic"
    max_iter: MaxIter = 1000
    tol: Tol = 1e-9


def _linear(summary: str, options: type[TableOptions], task: str) -> Method:
    return Method(
        summary,
        options,
        f"tasks:{task}",
        apply="tasks:apply_linear",
        derived="tasks:reconstructions",
        select="min:reconstruction_error",
    )


FAMILY = Family(
    "reduce",
    __package__,
    {
        "pca": _linear("Principal components.", PcaOptions, "pca"),
        "buggy-pca": _linear("PCA without centring, to show why it matters.", PcaOptions, "buggy"),
        "normalized-pca": _linear("PCA of columns scaled to variance 1.", PcaOptions, "normalized"),
        "asi": _linear("The best affine subspace, with scores as you specify.", AsiOptions, "asi"),
        "fa": _linear("Factor analysis, by EM.", FactorOptions, "fa"),
        "ppca": _linear("Probabilistic PCA, in closed form.", PcaOptions, "ppca"),
    },
    examples=("hwml reduce --method fa data1000D.mat", "hwml reduce data2D.mat --dims 1"),
)
