import numpy as np
import pandas as pd
import pytest
from scipy import stats

import grnbridge as gb
from grnbridge.compat import genenet, ppcor
from grnbridge.measures.correlation import linear_residuals


def skip_without(r, package):
    if not r.package_version(package):
        pytest.skip(f"{package} is not installed")


@pytest.fixture(scope="module")
def tests():
    x = np.random.default_rng(0).normal(size=(80, 40))
    x[:, 1::4] += 2 * x[:, ::4]
    return genenet.network_test_edges(genenet.ggm_estimate_pcor(x, verbose=False), direct=True)


def test_genenets_own_example_gives_its_edges_and_directions(r):
    skip_without(r, "GeneNet")
    theirs = r.call(
        """function() {
        utils::data("ecoli", package = "GeneNet", envir = environment())
        utils::capture.output(net <- GeneNet::extract.network(GeneNet::network.test.edges(
            GeneNet::ggm.estimate.pcor(ecoli), direct = TRUE, plot = FALSE)))
        list(x = matrix(ecoli, nrow(ecoli)), net = net)
        }"""
    )
    ours = genenet.extract_network(genenet.network_test_edges(genenet.ggm_estimate_pcor(theirs["x"]), direct=True))
    assert len(ours) == 125
    for column in ("node1", "node2", "directions"):
        assert ours[column].tolist() == theirs["net"][column].tolist()
    # fdrtool fixes the null's scale only to about 1e-4.
    for column in ("qval", "prob"):
        np.testing.assert_allclose(ours[column], theirs["net"][column], atol=1e-4)


def test_planted_edges_are_the_significant_ones(tests):
    network = genenet.extract_network(tests, "qval", 0.001, verbose=False)
    assert set(zip(network["node1"], network["node2"], strict=True)) == {(k, k + 1) for k in range(1, 40, 4)}
    assert tests["qval"].is_monotonic_increasing


def test_a_number_of_directions_takes_the_largest_ratios(tests):
    network = genenet.extract_network(tests, "number", 12, "number", 3, verbose=False)
    directed = network[network["directions"] != "undirected"]
    assert set(directed.index) == set(network["log_spvar"].abs().nlargest(3).index)
    assert ((directed["directions"] == "1to2") == (directed["log_spvar"] > 0)).all()


def test_full_shrinkage_leaves_no_edge():
    assert genenet.extract_network(genenet.network_test_edges(np.eye(30), direct=True)).empty


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda x: genenet.ggm_estimate_pcor(x, "dynamic", w=np.ones(len(x))), "w cannot"),
        (lambda x: genenet.network_test_edges(x), "square"),
        (lambda x: genenet.network_test_edges(x.corr() * 9), "from -1 to 1"),
        (lambda x: genenet.extract_network(genenet.network_test_edges(x.corr(), fdr=False)), "fdr=True"),
        (lambda x: ppcor.pcor(x.assign(total=x.sum(axis=1))), "collinear"),
        (lambda x: ppcor.pcor(x.assign(flat=1)), "15 is constant"),
        (lambda x: ppcor.spcor(x[:10]), "more samples"),
        (lambda x: ppcor.pcor_test(x["G1"], x["G2"][1:], x["G3"]), "one length"),
    ],
)
def test_bad_input_names_its_cause(x, call, cause):
    with pytest.raises(gb.InputError, match=cause):
        call(x)


def test_ppcor_correlates_residuals(x):
    values = x.to_numpy().T.copy()
    first, second = linear_residuals(values[:2], values[2:])
    partial, semi = ppcor.pcor(x), ppcor.spcor(x)
    assert partial.estimate.loc["G1", "G2"] == pytest.approx(np.corrcoef(first, second)[0, 1])
    assert semi.estimate.loc["G1", "G2"] == pytest.approx(np.corrcoef(values[0], second)[0, 1])
    test = ppcor.pcor_test(x["G1"], x["G2"], x.iloc[:, 2:])
    assert test.p_value == pytest.approx(2 * stats.t.sf(abs(test.statistic), len(x) - x.shape[1]))
    assert test.p_value == pytest.approx(partial.p_value.loc["G2", "G1"])


@pytest.mark.parametrize("method", ["pearson", "kendall", "spearman"])
def test_few_samples_give_ppcors_pseudoinverse(r, wide, method):
    skip_without(r, "ppcor")
    x = wide.to_numpy().round(1)
    with pytest.warns(gb.DataWarning, match="pseudoinverse"):
        ours = ppcor.pcor(x, method)
    theirs = r.call("function(x, method) suppressWarnings(ppcor::pcor(x, method)$estimate)", x, method)
    np.testing.assert_allclose(ours.estimate, theirs, atol=1e-10)
    assert np.isnan(ours.p_value[0, 1])


@pytest.mark.parametrize("law", [lambda z: z, np.exp], ids=["normal", "log-normal"])
def test_shrunk_ggm_has_calibrated_p_values(law):
    z = np.random.default_rng(1).normal(size=(60, 100))
    z[:, 1] = z[:, 0] + 0.2 * z[:, 1]
    x = pd.DataFrame(law(z)).add_prefix("G")
    edges = gb.infer(x, "ggm", shrinkage=0.3, p_values=True, transform="none").edges
    assert 0.04 < (edges["p_value"] <= 0.05).mean() < 0.06
    kept = gb.infer(x, "ggm", shrinkage=0.3, fdr=0.01, transform="none").edges
    assert kept[["source", "target"]].to_numpy().tolist() == [["G0", "G1"]]
