import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

import grnbridge as gb

GENES = [f"g{k}" for k in range(60)]
REGULONS = pd.DataFrame(
    [(source, GENES[k], (k % 5 - 1.5) * scale) for source, scale, n in (("A", 1, 8), ("B", -2, 12)) for k in range(n)],
    columns=["source", "target", "weight"],
)


@pytest.fixture
def counts():
    random = np.random.default_rng(0)
    means = np.outer(random.uniform(0.5, 2, 200), random.lognormal(1, 1, 60))
    return pd.DataFrame(random.poisson(means), [f"c{k}" for k in range(200)], GENES)


@pytest.mark.parametrize("offset", [0, 1e6])
def test_an_activity_is_the_t_of_a_regression_over_genes(counts, offset):
    found = gb.activity(counts + offset, REGULONS, transform="none")
    for source, regulon in REGULONS.groupby("source"):
        weights = regulon.set_index("target")["weight"].reindex(GENES, fill_value=0)
        fits = [stats.linregress(weights, row) for row in counts.to_numpy()]
        np.testing.assert_allclose(found[source], [fit.slope / fit.stderr for fit in fits], rtol=0, atol=1e-10)


def test_sparse_cells_give_the_same_and_can_keep_it(counts, monkeypatch):
    monkeypatch.setattr("grnbridge.analysis.activities._BLOCK_CELLS", 2000)
    cells = anndata.AnnData(sparse.csr_matrix(counts), counts[[]], counts.T[[]])
    found = gb.activity(cells, REGULONS, store="activity")
    pd.testing.assert_frame_equal(found, gb.activity(counts, REGULONS), rtol=0, atol=1e-10)
    pd.testing.assert_frame_equal(cells.obsm["activity"], found)


def test_a_sample_that_is_left_out_keeps_its_row(counts):
    counts.loc["c7"] = 0
    with pytest.warns(gb.DataWarning, match="c7"):
        found = gb.activity(counts, REGULONS)
    assert found.index.equals(counts.index)
    assert found.index[found["A"].isna()].tolist() == ["c7"]


def test_a_prior_and_an_unranked_network_are_used_whole(counts):
    pairs = REGULONS[["source", "target"]]
    expected = gb.activity(counts, pairs.assign(weight=1.0))
    for known in (gb.make_prior(pairs), gb.Network(pairs)):
        pd.testing.assert_frame_equal(gb.activity(counts, known, size=6), expected)


def test_unusable_regulons_are_refused(counts):
    with pytest.raises(gb.InputError, match="No regulator has 20 targets"):
        gb.activity(counts, REGULONS, min_size=20)
    with pytest.raises(gb.InputError, match="each pair"):
        gb.activity(counts, pd.concat([REGULONS, REGULONS]))
    with pytest.raises(gb.InputError, match="network"):
        gb.activity(counts.add_prefix("ENS"), REGULONS)


def test_regulons_are_signed_and_cut_for_each_regulator():
    columns = ["source", "target", "score", "directed", "sign", "q_value"]
    rows = [("a", "b", 3.0, False, -1, 0.01), ("a", "c", 2.0, True, 1, 0.02), ("b", "c", 1.0, True, 0, 0.5)]
    network = gb.Network(pd.DataFrame(rows, columns=columns))
    assert network.regulons().to_numpy().tolist() == [["a", "b", -3], ["b", "a", -3], ["a", "c", 2], ["b", "c", 1]]
    assert network.regulons(1)["target"].tolist() == ["b", "a"]
    assert len(network.regulons(fdr=0.05)) == 3
    with pytest.raises(gb.InputError, match="no q-values"):
        gb.Network([("a", "b")]).regulons(fdr=0.05)
