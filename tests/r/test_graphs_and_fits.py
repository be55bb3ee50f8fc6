"""Graphs and fits cross the bridge, and come out of R's files, as objects that compat can use."""

import numpy as np
import pytest

import grnbridge as gb
from grnbridge import compat
from grnbridge.compat import pcalg
from grnbridge.compat.graph import Graph, PcAlgo
from grnbridge.compat.pcalg_scores import GaussL0penIntScore, GaussL0penObsScore
from grnbridge.r.checks.results import as_numbers

MATRIX = 'function(g) methods::as(g, "matrix")'


def require(r, package):
    if not r.package_version(package):
        pytest.skip(f"{package} is not installed")


@pytest.fixture
def search(sim):
    x = sim.expression
    return {"suffStat": {"C": x.corr(), "n": len(x)}, "indepTest": pcalg.gaussCItest, "alpha": 0.05, "labels": list(x)}


def assert_same_fit(one, other):
    assert list(one.graph.nodes) == list(other.graph.nodes)
    for name, part in as_numbers(one).items():
        np.testing.assert_allclose(part, as_numbers(other)[name], rtol=0, atol=1e-10, err_msg=name)


@pytest.mark.parametrize(
    "code",
    [
        'addEdge(c("b", "a"), c("a", "é"), graphNEL(c("b", "a", "é", "lone"), edgemode = "directed"), c(-2, 0.5))',
        'addEdge("b", "a", graphNEL(c("b", "a", "c")), 3)',
        'graphNEL(c("a", "b"), list(a = "b", b = character()), "directed")',
        'graphNEL(c("a", "b"))',
        'as(addEdge("b", "a", graphNEL(c("a", "b"), edgemode = "directed"), 2), "graphAM")',
    ],
)
def test_a_graph_keeps_its_weights_and_directions(r, tmp_path, code):
    require(r, "graph")
    made, file = f'with(asNamespace("graph"), {code})', tmp_path / "w.RData"
    expected = r.call(f"function() ({MATRIX})({made})")
    r.call(f"function(file) {{ nested <- list(g = list({made})); save(nested, file = file) }}", str(file))
    for graph in (compat.load(file)["nested"]["g"][0], r.call(f"function() {made}")):
        assert isinstance(graph, Graph)
        assert graph.nodes == expected.columns.tolist()
        np.testing.assert_array_equal(graph.weights, expected)
        np.testing.assert_array_equal(r.call(MATRIX, graph), expected)


def test_a_saved_fit_is_read_and_oriented_without_pcalg(r, tmp_path, search):
    require(r, "graph")
    ours, file = pcalg.skeleton(**search), tmp_path / "fit.rds"
    sepset = [[(given := row.get(y)) and np.array(given) for y in ours.sepset] for row in ours.sepset.values()]
    save = """function(file, ...) saveRDS(asS4(`attributes<-`(methods::getClass("S4")@prototype,
        list(..., class = "pcAlgo"))), file)"""
    slots = {"pMax": ours.pMax, "max_ord": ours.max_ord, "n_edgetests": ours.n_edgetests}
    r.call(save, str(file), graph=ours.graph, sepset=sepset, **slots)
    saved = compat.readRDS(file)
    assert isinstance(saved, PcAlgo)
    assert_same_fit(saved, ours)
    compat.set_seed(1)
    expected = pcalg.udag2pdag(ours)
    compat.set_seed(1)
    assert_same_fit(pcalg.udag2pdag(saved), expected)
    assert gb.shd(expected, saved) > 0


@pytest.mark.parametrize("options", [{}, {"skel_method": "stable.fast"}, {"maj_rule": True, "solve_confl": True}])
def test_rs_fit_equals_ours_and_goes_back(r, search, options):
    require(r, "pcalg")
    theirs = r.call("pcalg::pc", **search, **options)
    assert_same_fit(theirs, pcalg.pc(**search, **options))
    assert_same_fit(r.call("identity", theirs), theirs)


@pytest.mark.parametrize("name", ["fci", "rfci"])
def test_a_pag_crosses_both_ways(r, search, name):
    require(r, "pcalg")
    fit = r.call(f"pcalg::{name}", **search)
    assert fit.amat.columns.tolist() == search["labels"]
    assert not fit.amat.equals(fit.amat.T)
    same = f"""function(back, ...) {{
        made <- pcalg::{name}(...)
        slots <- setdiff(methods::slotNames(made), c("call", "n"))
        all.equal(attributes(made)[slots], attributes(back)[slots], tolerance = 0)
    }}"""
    assert r.call(same, fit, **search) is True


@pytest.mark.parametrize("name", ["ges", "gies"])
def test_scores_and_essential_graphs_cross(r, sim, name):
    require(r, "pcalg")
    x = sim.expression
    design = ([[2, 5], [], [3]], np.arange(len(x)) % 3 + 1)
    score = GaussL0penObsScore(x, lambda_=3) if name == "ges" else GaussL0penIntScore(x, *design, intercept=False)
    fit = r.call(f"pcalg::{name}", score)
    graph, dag = fit["essgraph"], fit["repr"]
    assert graph.nodes == list(x)
    expected = r.call(f"function(score) ({MATRIX})(pcalg::{name}(score)$essgraph)", score)
    np.testing.assert_array_equal(graph.weights, expected)
    assert dag.edge_count() > 0
    np.testing.assert_allclose(np.concatenate(dag.params), np.concatenate(score.global_fit(dag)), rtol=0, atol=1e-10)
    np.testing.assert_array_equal(r.call(MATRIX, graph), graph.weights)
    np.testing.assert_array_equal(r.call("function(g) g$weight.mat()", dag), dag.weight_mat())
    assert r.call("function(s, g) s$global.score(g)", score, dag) == pytest.approx(score.global_score(dag), rel=1e-12)


@pytest.mark.parametrize("name", ["gaussCItest", "disCItest", "binCItest", "dsepTest"])
def test_a_test_becomes_rs_own(r, name):
    require(r, "pcalg")
    assert r.call(f"function(f) identical(f, pcalg::{name})", getattr(pcalg, name))


def test_another_function_is_refused(r):
    with pytest.raises(gb.InputError, match="no counterpart in R"):
        r.call("identity", lambda x, y, S, suffStat: 1)
