"""Draws from the families of `fit`, and small binary images of digits."""

import numpy as np

from hwml.data.synthetic import Generated, Sample

GLYPHS = {
    "0": "..####.. .##..##. .#....#. ##....#. ##....#. .#....#. .##..##. ..####..",
    "5": "..#####. ..#..... .##..... .#####.. .....##. ......#. .#...##. ..####..",
    "7": ".######. .....##. .....#.. ....##.. ....#... ...##... ...#.... ...#....",
}


def binary_digits(rng: np.random.Generator) -> Generated:
    """Each is a glyph, moved by up to a pixel sideways, with some pixels flipped."""
    glyphs = np.array([[list(row) for row in text.split()] for text in GLYPHS.values()]) == "#"
    labels, shifts = rng.integers(3, size=100), rng.choice([-1, 0, 1], 100, p=[0.15, 0.7, 0.15])
    moved = [np.roll(glyphs[k], shift, axis=1) for k, shift in zip(labels, shifts, strict=True)]
    pixels = np.reshape(moved, (100, 64)) ^ (rng.random((100, 64)) < 0.04)
    digits = np.array([int(digit) for digit in GLYPHS])
    return Generated(pixels.astype(float), {"labels": digits[labels], "flip_probability": 0.04})


def families(rng: np.random.Generator) -> Generated:
    n, mean, covariance = 500, [1.0, -2.0], [[2.0, 0.9], [0.9, 1.0]]
    p, alpha = [0.5, 0.3, 0.2], [2.0, 5.0, 3.0]
    draws = {
        "normal": rng.multivariate_normal(mean, covariance, n, method="cholesky"),
        "binomial": rng.binomial(10, 0.3, (n, 1)),
        "multinomial": rng.multinomial(12, p, n),
        "poisson": rng.poisson(4.0, (n, 1)),
        "beta": rng.beta(2.0, 5.0, (n, 1)),
        "gamma": rng.gamma(3.0, 1 / 2.0, (n, 1)),
        "dirichlet": rng.dirichlet(alpha, n),
    }
    truth = {
        "normal_mean": mean,
        "normal_covariance": covariance,
        "binomial_trials": 10,
        "binomial_p": 0.3,
        "multinomial_p": p,
        "poisson_rate": 4.0,
        "beta_alpha": 2.0,
        "beta_beta": 5.0,
        "gamma_shape": 3.0,
        "gamma_rate": 2.0,
        "dirichlet_alpha": alpha,
    }
    columns = tuple(
        name + str(number + 1) * (values.shape[1] > 1)
        for name, values in draws.items()
        for number in range(values.shape[1])
    )
    return Generated(np.hstack(list(draws.values())).round(6), truth, columns)


def mixed_counts(rng: np.random.Generator) -> Generated:
    rates = rng.gamma([1.0, 3.0], [1 / 0.5, 1 / 0.4], (1000, 2))
    truth = {"shape": [1.0, 3.0], "rate": [0.5, 0.4]}
    return Generated(rng.poisson(rates).astype(float), truth, ("geometric", "overdispersed"))


def squares(rng: np.random.Generator) -> Generated:
    half_normal = np.abs(rng.standard_normal((2000, 1)))
    return Generated(half_normal**2, {"shape": 0.5, "rate": 0.5}, ("square",))


SAMPLES = {
    "binary-digits": Sample(
        "binarydigits.txt", "100 binary images of digits, 8 by 8.", binary_digits
    ),
    "families": Sample("families.csv", "500 draws from each of seven families.", families),
    "mixed-counts": Sample("counts.csv", "Poisson counts with random rates.", mixed_counts),
    "squares": Sample("squares.csv", "Squares of 2,000 half-normal draws.", squares),
}
