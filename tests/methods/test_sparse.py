"""Large sparse input gives the dense result."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import grnbridge as gb
from grnbridge.core import dataset
from grnbridge.io.designs.design_columns import DesignOptions, design_of
from grnbridge.io.expression.objects import check_expression
from grnbridge.measures import correlation, edge_values, tiles
from grnbridge.methods.pc import evidence

pytestmark = pytest.mark.filterwarnings("ignore:Left out genes")
RUNS = [
    ("ggm", {}),
    ("ggm", {"shrinkage": 0}),
    ("clr", {"measure": "pcor"}),
    ("consensus", {}),
    ("pc", {"alpha": 0.05, "max_order": 2}),
    ("priorpc", {"bootstraps": 2}),
    ("relevance", {"measure": "pdcor_joint"}),
]


@pytest.fixture
def stays_sparse(monkeypatch):
    monkeypatch.setattr(dataset, "DENSE_CELLS", 0)
    monkeypatch.setattr(evidence, "_DENSE_GENES", 0)


@pytest.fixture(scope="module")
def counts():
    random = np.random.default_rng(2)
    values = random.gamma(1, size=(24, 3)) @ random.random((3, 60)) + random.random((24, 60))
    values[:, 1:][random.random((24, 59)) < 0.5] = 0
    # One gene has no zeros, and an offset that would cancel in uncentred sums.
    values[:, 0] += 1e6
    return values


@pytest.mark.parametrize("regulators", [None, [f"G{k}" for k in range(1, 40)]])
@pytest.mark.parametrize(("method", "options"), RUNS, ids=lambda part: str(part or ""))
def test_more_genes_than_samples_give_the_dense_result(counts, method, options, regulators, stays_sparse, monkeypatch):
    def edges(x):
        found = gb.infer(x, method, regulators=regulators, **options).edges
        return found.sort_values(["source", "target"], ignore_index=True)

    expected = edges(counts)
    monkeypatch.setattr(correlation, "largest_tile", lambda data: 16)
    assert len(expected) > 10
    pd.testing.assert_frame_equal(edges(sparse.csr_array(counts)), expected, rtol=1e-9, atol=1e-11)


@pytest.mark.parametrize("long_rows", [0, 10**9])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_listed_pairs_get_their_correlations(counts, form, long_rows, stays_sparse, monkeypatch):
    monkeypatch.setattr(edge_values, "_LONG_ROWS", long_rows)
    monkeypatch.setattr(tiles, "_TILE_SECONDS", 1e-6)
    source, target = np.nonzero(~np.eye(60, dtype=bool))
    found = edge_values.pair_correlations(check_expression(form(counts))[0], source, target)
    np.testing.assert_allclose(found, np.corrcoef(counts.T)[source, target], atol=1e-10)


def covariates_of(counts):
    return pd.DataFrame({"batch": list("abc") * (len(counts) // 3), "age": np.linspace(0.1, 1, len(counts))})


def test_covariates_leave_the_rows_sparse(counts, stays_sparse):
    design, values = covariates_of(counts), counts.copy()
    values[:, 5] = design["batch"] == "a"
    asked = DesignOptions(design, covariates=list(design))
    data = check_expression(sparse.csr_array(values))[0]
    data = replace(data, design=design_of(design, data.design.names, data.genes, (), asked))
    assert len(edge_values.unit_rows(data).value) == np.count_nonzero(values) + values.shape[1]
    model = pd.get_dummies(design).to_numpy(float)
    expected = np.corrcoef((counts - model @ np.linalg.lstsq(model, counts)[0]).T)
    expected[5] = expected[:, 5] = 0
    source, target = np.triu_indices(60, 1)
    np.testing.assert_allclose(edge_values.pair_correlations(data, source, target), expected[source, target], atol=1e-9)


def test_pc_with_covariates_gives_the_dense_result(counts, stays_sparse):
    options = {"design": covariates_of(counts), "covariates": ["batch", "age"], "alpha": 0.05, "max_order": 2}
    expected = gb.infer(counts, "pc", **options).edges
    assert len(expected) > 10
    pd.testing.assert_frame_equal(gb.infer(sparse.csr_array(counts), "pc", **options).edges, expected, rtol=1e-9)
