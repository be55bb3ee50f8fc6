import numpy as np
import pandas as pd
import pytest
from hypothesis import given

import grnbridge as gb
from tests.naive import awkward, fast, off_diagonal


@pytest.mark.parametrize("measure", ["pearson", "spearman"])
@given(x=awkward())
def test_correlations_equal_pandas(measure, x):
    expected = pd.DataFrame(x).corr(measure).fillna(0)
    np.testing.assert_allclose(off_diagonal(fast(x, measure)), off_diagonal(expected), atol=1e-12)


@pytest.mark.parametrize("n_genes", [8, 15, 40])
@pytest.mark.parametrize("shrinkage", [0, 0.3, 1])
def test_partial_correlation_inverts_the_shrunk_matrix(wide, n_genes, shrinkage):
    x = wide.iloc[:, :n_genes]
    inverse = np.linalg.pinv((1 - shrinkage) * x.corr() + shrinkage * np.eye(n_genes), rcond=1e-12)
    expected = -inverse / np.sqrt(np.outer(inverse.diagonal(), inverse.diagonal()))
    found = gb.association(x, "pcor", shrinkage=shrinkage)
    np.testing.assert_allclose(off_diagonal(found), off_diagonal(expected), atol=1e-10)


def test_tiles_join_up_on_a_matrix_of_many():
    x = np.random.default_rng(1).normal(size=(30, 700))
    np.testing.assert_allclose(gb.association(x), np.corrcoef(x.T), atol=1e-13)
