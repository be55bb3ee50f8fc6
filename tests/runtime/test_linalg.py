import numpy as np
import pytest

from grnbridge.runtime.linalg import invert_in_place


@pytest.mark.parametrize("block", [1, 7, 100])
def test_block_size_does_not_change_the_inverse(block):
    matrix = np.cov(np.random.default_rng(0).normal(size=(23, 50)))
    expected = np.linalg.inv(matrix)
    invert_in_place(matrix, block)
    np.testing.assert_allclose(matrix, expected, atol=1e-12)
