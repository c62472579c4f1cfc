import numpy as np
import pytest

from hwml.core.markov import closed_classes, communicating_classes, stationary_distributions

TWO_CLASSES = np.array([[3, 0, 7, 0], [0, 4, 0, 6], [4, 0, 6, 0], [0, 7, 0, 3]]) / 10


def test_each_closed_class_has_its_own_distribution():
    expected = [[4 / 11, 0, 7 / 11, 0], [0, 7 / 13, 0, 6 / 13]]
    np.testing.assert_allclose(stationary_distributions(TWO_CLASSES), expected, rtol=1e-14)


def test_a_class_that_can_be_left_is_not_closed():
    ruin = np.array([[1, 0, 0, 0], [0.5, 0, 0.5, 0], [0, 0.5, 0, 0.5], [0, 0, 0, 1]])
    assert [list(states) for states in communicating_classes(ruin)] == [[0], [1, 2], [3]]
    assert [list(states) for states in closed_classes(ruin)] == [[0], [3]]


@pytest.mark.parametrize("n", [1, 2, 65, 66, 200])
def test_the_distribution_is_a_left_eigenvector(n):
    transitions = np.random.default_rng(n).dirichlet(np.ones(n), n)
    before = transitions.copy()
    (found,) = stationary_distributions(transitions)
    np.testing.assert_allclose(found @ transitions, found, rtol=1e-12)
    assert found.sum() == pytest.approx(1, rel=1e-14)
    np.testing.assert_array_equal(transitions, before)


def test_moves_far_below_rounding_still_decide_the_distribution():
    (found,) = stationary_distributions(np.array([[1, 1e-20], [3e-20, 1]]))
    np.testing.assert_allclose(found, [0.75, 0.25], rtol=1e-14)


def test_a_long_biased_walk_does_not_overflow():
    walk = 0.9 * np.eye(500, k=1) + 0.1 * np.eye(500, k=-1)
    walk[0, 0], walk[-1, -1] = 0.1, 0.9
    (found,) = stationary_distributions(walk)
    np.testing.assert_allclose(found[-100:], 8 / 9 * 9.0 ** np.arange(-99, 1), rtol=1e-11)
