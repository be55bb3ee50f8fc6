import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats

import grnbridge as gb
from grnbridge.methods.table import METHODS


def batched(x, batch, size=2.0):
    shifts = np.random.default_rng(1).normal(0, size, (max(batch) + 1, x.shape[1]))[batch]
    return x + shifts, {"design": pd.DataFrame({"batch": [f"b{k}" for k in batch]}, x.index), "covariates": ["batch"]}


def noise(n_samples, n_genes):
    return pd.DataFrame(np.random.default_rng(0).normal(size=(n_samples, n_genes))).add_prefix("G")


@pytest.mark.parametrize("method", METHODS)
def test_a_named_shift_changes_nothing(method):
    x = gb.simulate(10, 90).expression
    shifted, options = batched(x, np.arange(90) % 3)
    clean, found = (gb.infer(each, method, **options).edges.set_index(["source", "target"]) for each in (x, shifted))
    pd.testing.assert_series_equal(found["score"].sort_index(), clean["score"].sort_index(), atol=1e-6)


def test_p_values_have_the_residual_degrees_of_freedom():
    x, options = batched(noise(24, 2), np.arange(24) % 8)
    edge = gb.infer(x, "relevance", measure="pearson", fdr=1, **options).edges.iloc[0]
    r = x.sub(x.groupby(np.arange(24) % 8).transform("mean")).corr().iloc[0, 1]
    assert edge["p_value"] == pytest.approx(2 * stats.t.sf(abs(r) * np.sqrt(15 / (1 - r * r)), 15))


def test_an_explained_gene_is_constant():
    x, options = batched(noise(30, 5), np.arange(30) % 3)
    x["G0"] = 1e6 + 0.1 * (np.arange(30) % 3)
    with pytest.warns(gb.DataWarning, match="explain fully get no edges: G0"):
        network = gb.infer(x, "ggm", transform="none", **options)
    assert network.details["constant_genes"] == ["G0"]
    assert "G0" not in {*network.edges["source"], *network.edges["target"]}


def test_covariates_that_leave_nothing_are_refused():
    x, options = batched(noise(12, 4), np.arange(12) % 10)
    with pytest.raises(gb.InputError, match="use 9 of the 11 degrees of freedom"):
        gb.infer(x, **options)
    x, options = batched(0 * x, np.arange(12) % 3)
    with pytest.raises(gb.InputError, match="explain every gene"):
        gb.infer(x, **options)
    options["design"]["perturbed"] = ["G0", "G1", ""] * 4
    with pytest.raises(gb.InputError, match=r"explain every perturbation \(G0, G1\)"):
        gb.infer(noise(12, 4), **options)


def test_a_strong_batch_is_neither_spoilt_nor_skew():
    x, options = batched(8 + noise(100, 40) + np.linspace(-2, 2, 40), (np.arange(100) < 10).astype(int), 0)
    x.iloc[:10] += 9
    details = gb.infer(x, "ggm", **options).details
    assert (details["values"], details["n_samples"]) == ("logs or similar", 100)
    x.iloc[3] *= 20
    with pytest.warns(gb.DataWarning, match="on another scale: 3"):
        gb.infer(x, "ggm", **options)


def test_counts_keep_their_ties_and_lose_the_batch():
    logs, options = batched(noise(900, 30), batch := np.arange(900) % 3, 0.7)
    x = np.log1p(np.random.default_rng(2).poisson(np.exp(logs - 1)))
    data = gb.prepare(x, transform="none", **options).data
    values = data.with_ties().block(slice(None))
    np.testing.assert_array_equal(np.sort(values), np.sort(x.T))
    assert np.median([stats.kruskal(*(row[batch == k] for k in range(3))).pvalue for row in values]) > 0.3
    np.testing.assert_array_equal(data.with_ties().block(slice(4, 6)), values[4:6])


def test_plot_edge_shows_the_adjusted_values():
    x, options = batched(noise(30, 4), np.arange(30) % 2)
    points = gb.plot_edge(x, "G0", "G1", Figure().subplots(), **options).collections[0].get_offsets()
    np.testing.assert_allclose(points[::2].mean(axis=0), points[1::2].mean(axis=0))
