import numpy as np
import pytest

import grnbridge as gb


@pytest.mark.parametrize("ties", [False, True])
@pytest.mark.parametrize("n_genes", [8, 40])
@pytest.mark.parametrize(
    ("measure", "code"),
    [
        ("dcor", "function(x) apply(x, 2, function(a) apply(x, 2, energy::dcor, a))"),
        ("pcor", "function(x) corpcor::pcor.shrink(x, verbose = FALSE)"),
    ],
)
def test_measures_equal_r(r, wide, measure, code, n_genes, ties):
    x = wide.to_numpy()[:, :n_genes].round(0 if ties else 12)
    np.testing.assert_allclose(gb.association(x, measure), r.call(code, x), atol=1e-10, rtol=0)
