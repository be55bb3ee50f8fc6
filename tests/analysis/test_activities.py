import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

import grnbridge as gb
from grnbridge.io.networks.regulons import regulons_from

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
    found = gb.activity(counts + offset, REGULONS, method="ulm", transform="none")
    for source, regulon in REGULONS.groupby("source"):
        weights = regulon.set_index("target")["weight"].reindex(GENES, fill_value=0)
        fits = [stats.linregress(weights, row) for row in counts.to_numpy()]
        np.testing.assert_allclose(found[source], [fit.slope / fit.stderr for fit in fits], rtol=0, atol=1e-10)


@pytest.mark.parametrize("method", ["specific", "ulm"])
@pytest.mark.parametrize(("teachers", "share"), [(400, 1), (50, 1), (400, 0.15), (50, 0.15)])
@pytest.mark.filterwarnings("ignore::grnbridge.DataWarning")
def test_sparse_cells_give_the_same_and_can_keep_it(counts, monkeypatch, method, teachers, share):
    monkeypatch.setattr("grnbridge.analysis.activity_scores._BLOCK_CELLS", 2000)
    monkeypatch.setattr("grnbridge.analysis.activity_scores._TEACHERS", teachers)
    counts[:] = np.random.default_rng(0).binomial(counts, share)
    cells = anndata.AnnData(sparse.csr_matrix(counts), counts[[]], counts.T[[]])
    found = gb.activity(cells, REGULONS, method=method, store="activity")
    pd.testing.assert_frame_equal(found, gb.activity(counts, REGULONS, method=method), rtol=0, atol=1e-10)
    pd.testing.assert_frame_equal(cells.obsm["activity"], found.fillna(found.mean()))


def test_a_sample_that_is_left_out_keeps_its_row(counts):
    counts.loc["c7"] = 0
    with pytest.warns(gb.DataWarning, match="c7"):
        found = gb.activity(counts, REGULONS)
    assert found.index.equals(counts.index)
    assert found.index[found["A"].isna()].tolist() == ["c7"]
    with pytest.warns(gb.DataWarning, match="c7"):
        gb.activity(cells := anndata.AnnData(counts), REGULONS, store="activity")
    assert np.isfinite(cells.obsm["activity"]).all(axis=None)


@pytest.mark.filterwarnings("ignore::grnbridge.DataWarning")
def test_activities_do_not_follow_depth():
    random = np.random.default_rng(0)
    depths, levels = random.lognormal(0, 0.6, 600), np.sort(random.lognormal(-1.5, 1.5, 2000))
    cells = pd.DataFrame(random.poisson(np.outer(depths, levels))).add_prefix("g")
    pairs = [(f"R{k // 100}", f"g{k}") for k in range(1000, 2000)]
    own, ulm = (gb.activity(cells, gb.make_prior(pairs), method=method) for method in ("specific", "ulm"))
    follows = [each.corrwith(pd.Series(np.log(depths), own.index)).abs().mean() for each in (own, ulm)]
    assert follows[0] < 0.1 < 0.4 < follows[1]


def test_a_network_keeps_its_priors_targets_and_signs(counts):
    prior = gb.make_prior(REGULONS.assign(source=REGULONS["source"].map({"A": "g58", "B": "g59"})), "signed")
    network = gb.infer(counts, regulators=["g57", "g58", "g59"], prior=prior, prior_weight=0.5)
    regulons = regulons_from(network, 10, None)
    assert regulons.groupby("source").size().to_dict() == {"g57": 10, "g58": 8, "g59": 12}
    listed = regulons.merge(prior.edges)
    assert (np.sign(listed["weight"]) == listed["sign"]).all()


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
