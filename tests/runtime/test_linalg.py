import numpy as np
import pytest

from grnbridge.runtime import linalg


@pytest.mark.parametrize("block", [1, 7, 100])
def test_block_size_does_not_change_the_inverse(block, monkeypatch):
    monkeypatch.setitem(linalg._SWEEP_BLOCK, "cpu", block)
    matrix = np.cov(np.random.default_rng(0).normal(size=(23, 50)))
    expected = np.linalg.inv(matrix)
    linalg.invert_in_place(matrix)
    np.testing.assert_allclose(matrix, expected, atol=1e-12)
