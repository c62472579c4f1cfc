import numpy as np
import pytest

from hwml.core.moments import column_moments
from hwml.core.spectrum import spectrum


def with_values(values, n, width, seed=0):
    """Centred rows that have exactly these singular values."""
    rng = np.random.default_rng(seed)
    left = rng.standard_normal((n, len(values)))
    left = np.linalg.qr(left - left.mean(axis=0)).Q
    axes = np.linalg.qr(rng.standard_normal((width, len(values)))).Q
    return (left * values) @ axes.T, axes


@pytest.mark.parametrize("shape", [(300, 12), (12, 300), (3000, 500), (500, 3000), (900, 1000)])
@pytest.mark.parametrize("gap", [True, False])
@pytest.mark.parametrize(("offset", "standardize"), [(0, False), (1e4, False), (3, True)])
def test_every_route_agrees_with_the_svd(shape, gap, offset, standardize):
    rng = np.random.default_rng(1)
    data = rng.standard_normal(shape) + offset
    if gap:
        data += 5 * rng.standard_normal((shape[0], 4)) @ rng.standard_normal((4, shape[1]))
    centred = (data - data.mean(axis=0)) / (data.std(axis=0) if standardize else 1)
    squares = np.linalg.eigvalsh(
        centred.T @ centred if shape[0] > shape[1] else centred @ centred.T
    )

    found = spectrum(data, 4, standardize=standardize)

    axes = found.axes[:, :4]
    np.testing.assert_allclose(found.values[:4] ** 2, squares[:-5:-1], rtol=1e-10)
    np.testing.assert_allclose(centred.T @ (centred @ axes) / squares[:-5:-1], axes, atol=1e-7)
    np.testing.assert_allclose(axes.T @ axes, np.eye(4), atol=1e-10)
    assert found.residual(4) == pytest.approx(squares[:-4].sum(), rel=1e-9)


@pytest.mark.parametrize("shape", [(200, 11), (12, 200), (2000, 450)])
@pytest.mark.parametrize("dims", [None, 10])
def test_a_spectrum_over_ten_decades_is_exact(shape, dims):
    values = 10.0 ** -np.arange(11)
    data, axes = with_values(values, *shape)
    found = spectrum(data, dims)
    # The input's own rounding, 1e-16, is a millionth of the smallest value.
    np.testing.assert_allclose(found.values[:11], values, rtol=1e-5)
    np.testing.assert_allclose(
        np.abs(np.sum(found.axes[:, :10] * axes[:, :10], axis=0)), 1, atol=1e-8
    )
    assert found.rank == 11


@pytest.mark.parametrize("shape", [(200, 8), (8, 200)])
@pytest.mark.parametrize("offset", [0, 1e9])
def test_rounding_is_not_taken_for_rank(shape, offset):
    data, _ = with_values(np.array([30.0, 20.0, 10.0]), *shape)
    assert spectrum(data + offset).rank == 3


def test_a_direction_that_the_pilot_rows_lack_is_found():
    data, _ = with_values(np.array([100.0, 90.0, 80.0]), 1000, 600)
    data += 1e-2 * np.random.default_rng(0).standard_normal(data.shape)
    data[:, 0] = 0
    data[3] = 500 * np.eye(600)[0]
    expected = np.linalg.svd(data - data.mean(axis=0), compute_uv=False)
    np.testing.assert_allclose(spectrum(data, 3).values[:3], expected[:3], rtol=1e-10)


def test_moments_skip_missing_cells_and_survive_a_huge_mean():
    data = np.random.default_rng(0).standard_normal((5000, 3)).round(3)
    data[::3, 0], data[:, 1], data[2:, 2] = np.nan, 0.1, np.nan
    data[0, 2] = np.nan
    moments = column_moments(data + 1e9)
    np.testing.assert_allclose(moments.mean - 1e9, np.nanmean(data, axis=0), atol=1e-6)
    assert moments.variance[0] == pytest.approx(np.nanvar(data[:, 0]), rel=1e-7)
    assert moments.variance[1:].tolist() == [0, 0]
    assert moments.count.tolist() == [3333, 5000, 1]
