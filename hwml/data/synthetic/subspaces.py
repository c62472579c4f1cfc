"""Points near an affine subspace."""

import numpy as np

from hwml.data.synthetic import Generated, Sample


def near_line(rng: np.random.Generator) -> Generated:
    basis, offset, noise = np.array([[0.8], [-0.6]]), np.array([4.0, 5.0]), 0.15
    scores = 1.5 * rng.standard_normal((50, 1))
    values = scores @ basis.T + offset + noise * rng.standard_normal((50, 2))
    return Generated(values, {"basis": basis, "offset": offset, "noise_sd": noise})


def rank_thirty(rng: np.random.Generator) -> Generated:
    basis, offset, noise = rng.standard_normal((1000, 30)), rng.standard_normal(1000), 0.5
    values = rng.standard_normal((500, 30)) @ basis.T + offset
    values += noise * rng.standard_normal(values.shape)
    # Rounded far below the noise, to binary fractions that compress well.
    rounded = np.round(values * 64) / 64
    return Generated(rounded, {"basis": basis, "offset": offset, "noise_sd": noise})


SAMPLES = {
    "line": Sample("data2D.mat", "50 points near a line that misses the origin.", near_line),
    "rank-30": Sample("data1000D.mat", "500 × 1000, of rank 30 plus noise.", rank_thirty),
}
