import numpy as np

from tests.methods.contract import Case


def near_a_plane(rng):
    return 3 * rng.standard_normal((120, 2)) @ rng.standard_normal((2, 6)) + rng.normal(
        5, 0.3, (120, 6)
    )


def projector(result):
    basis = np.linalg.qr(result.arrays["loadings"]).Q
    return basis @ basis.T


def linear(objective="min:reconstruction_error", **others):
    return Case(near_a_plane, projector, {"dims": 2}, objective, **others)


CASES = {
    "pca": linear(),
    "buggy-pca": linear(exempt={"shift": "it is defined on the uncentred rows"}),
    "normalized-pca": linear(),
    "asi": linear(),
    "fa": linear("max:log_likelihood", rising_trace=True),
    "ppca": linear("max:log_likelihood"),
}
