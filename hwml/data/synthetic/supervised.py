"""Tables whose last column is to be predicted from the others."""

import numpy as np

from hwml.core.types import Matrix
from hwml.data.synthetic import Generated, Sample

SIDE, DIGITS_EACH = 28, 350

STROKES = {  # Where the pen goes, as (right, down) from the image's centre.
    2: [(-4.5, -4.5), (-2, -7), (2, -7), (4, -4), (1, 1), (-4.5, 6), (0, 5.5), (5.5, 6)],
    7: [(-5.5, -5), (-2, -5.5), (2, -5.5), (5, -5), (3, -1), (1.5, 2), (0, 5), (-1, 8)],
}


def drawn_digits(rng: np.random.Generator) -> Generated:
    """Each stroke is bent, slanted and moved, and strays some way towards the other digit's."""
    labels = np.repeat(list(STROKES), DIGITS_EACH)
    own = np.array([STROKES[label] for label in labels])
    strokes = own + rng.beta(1, 9, (len(labels), 1, 1)) * (own[::-1] - own)
    strokes += rng.normal(0, 0.7, strokes.shape)
    strokes = strokes @ (np.eye(2) + rng.normal(0, 0.13, (len(labels), 2, 2)))
    strokes += rng.normal((SIDE - 1) / 2, 1, (len(labels), 1, 2))
    pixels = [_inked(stroke, rng.uniform(0.7, 1.5)) for stroke in strokes]
    return Generated(np.column_stack([pixels, labels]), {"labels": labels})


def _inked(stroke: Matrix, pen: float) -> Matrix:
    """(784,) grey levels, row by row, which fade with the distance from the line."""
    corners = stroke @ [1, 1j]
    line = np.linspace(corners[:-1], corners[1:], 10).ravel()
    down, right = np.divmod(np.arange(SIDE**2), SIDE)
    distance = np.abs((right + 1j * down)[:, None] - line).min(axis=1)
    levels: Matrix = np.rint(255 * np.clip(pen + 0.5 - distance, 0, 1))
    return levels


def airfoil_noise(rng: np.random.Generator) -> Generated:
    """The level peaks at one Strouhal number, and grows with the speed and the boundary layer."""
    n, noise = 1503, 1.0
    frequency = np.round(10 ** (rng.integers(23, 43, n) / 10), -1)
    angle = np.round(22 * rng.beta(1, 2.2, n), 1)
    chord = 0.0254 * rng.choice([1, 2, 4, 6, 9, 12], n)
    speed = rng.choice([31.7, 39.6, 55.5, 71.3], n)
    thickness = np.round(0.02 * chord**0.8 * speed**-0.2 * 10 ** (0.055 * angle), 6)
    off_peak = np.log10(frequency * thickness / speed / 0.1)
    level = 130 + 12 * np.log10(speed / 50) + 2 * np.log10(thickness / 0.005)
    level -= 16 * (np.hypot(off_peak, 0.6) - 0.6)
    measured = np.round(level + noise * rng.standard_normal(n), 3)
    return Generated(
        np.column_stack([frequency, angle, chord, speed, thickness, measured]),
        {"level": level, "noise_sd": noise},
        ("frequency", "angle", "chord", "speed", "thickness", "sound_pressure"),
    )


SAMPLES = {
    "drawn-digits": Sample(
        "mnist_2_7.csv", "700 drawn 2s and 7s: 784 pixels and then the digit.", drawn_digits
    ),
    "airfoil": Sample(
        "airfoil_self_noise.dat", "Five inputs and then a made-up sound pressure.", airfoil_noise
    ),
}
