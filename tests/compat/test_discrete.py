import numpy as np
import pandas as pd
import pytest

import grnbridge as gb
from grnbridge import compat
from grnbridge.compat import infotheo, minerva, minet, pcalg

COLLIDER = {"C": [[1, 0, 0.6], [0, 1, 0.6], [0.6, 0.6, 1]], "n": 500}
LABELS = pd.DataFrame({"a": list("xxyzzzxyyx"), "c": [1, 1, 1, 1, 2, 2, 2, 2, 2, 1]})


def test_only_the_matrix_of_information_keeps_negative_estimates():
    assert infotheo.mutinformation(LABELS, method="mm").loc["a", "c"] == pytest.approx(-0.01369537826)
    assert infotheo.mutinformation(LABELS["a"], LABELS["c"], "mm") == 0


def test_mrnetb_swaps_for_the_worse_as_r_does():
    scores = minet.mrnetb([[0, 0.5448, 0.0499], [0.5448, 0, 0.0003], [0.0499, 0.0003, 0]])
    np.testing.assert_allclose(scores[np.triu_indices(3, 1)], [0.5448, 0, 0.0006], atol=1e-15)


def test_equal_rank_correlations_stay_tied():
    random = np.random.default_rng(0)
    ranks = np.column_stack([random.permutation(11) for _ in range(30)])
    pairs = np.triu_indices(30, 1)
    assert len(set(minet.build_mim(ranks)[pairs])) == len(set(np.abs((ranks - 5).T @ (ranks - 5))[pairs]))


@pytest.mark.parametrize("seed", range(3))
def test_pc_with_d_separation_finds_the_class_and_it_extends_to_a_member(seed):
    compat.set_seed(seed)
    dag = pcalg.randomDAG(7, 0.35)
    found = pcalg.udag2pdag(pcalg.skeleton({"g": dag}, pcalg.dsepTest, 0.5, p=7))
    assert pcalg.shd(found, pcalg.dag2cpdag(dag)) == 0
    assert pcalg.shd(found, pcalg.dag2cpdag(pcalg.pdag2dag(found).graph)) == 0


def test_a_ring_of_four_has_no_extension():
    ring = np.roll(np.eye(4), 1, axis=0)
    with pytest.warns(gb.DataWarning, match="at random"):
        result = pcalg.pdag2dag(ring + ring.T)
    assert not result.success
    np.testing.assert_array_equal(result.graph.weights + result.graph.weights.T, ring + ring.T)


def test_adapted_degrees_of_freedom_change_nothing_without_empty_cells():
    dm = np.random.default_rng(0).integers(3, size=(900, 3))
    plain, adapted = (pcalg.disCItest(1, 2, 3, {"dm": dm, "adaptDF": adapt}) for adapt in (False, True))
    assert plain == adapted < 1


def test_ida_makes_no_new_collider_in_a_graph_that_is_no_cpdag():
    graph = pcalg.Graph.from_matrix([[0, 1, 0], [0, 0, 1], [0, 1, 0]])
    assert pcalg.ida(3, 1, [[1, 0.5, 0.4], [0.5, 1, 0.6], [0.4, 0.6, 1]], graph) == pytest.approx([0.15625])


def test_all_score_0_against_a_master_of_low_variance():
    x = np.random.default_rng(0).normal(size=(20, 3)) * [1, 1e-4, 1]
    with pytest.warns(gb.DataWarning, match="var_thr"):
        assert not minerva.mine(x, master=2).MIC.any()


def test_means_are_recycled():
    assert compat.rnorm(1, [0, 10], 0).tolist() == [0]
    assert compat.rnorm(3, [0, 10], 0).tolist() == [0, 10, 0]


def test_verbose_names_the_deleted_edges(capsys):
    pcalg.pc(COLLIDER, pcalg.gaussCItest, 0.01, labels="abc", verbose=True)
    assert "Deleted a - b given {}" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: infotheo.entropy([1.2, 1.4]), "discretize"),
        (lambda: infotheo.entropy([1, None]), "missing"),
        (lambda: infotheo.condentropy([1, 2], [1, 2, 3]), "same number"),
        (lambda: pcalg.binCItest(1, 2, None, {"dm": [[1, 2], [2, 1]]}), "coded 0"),
        (lambda: pcalg.dsepTest(1, 2, None, {"g": [[0, 1], [1, 0]]}), "DAG"),
        (lambda: pcalg.udag2pdag(np.eye(2)), "skeleton"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(gb.InputError, match=message):
        call()


@pytest.mark.parametrize("weights", [[[0, -2], [0, 0]], [[0, 1], [1, 0]], [[0, 0], [0, 0]]])
def test_a_graph_goes_to_r(r, weights):
    if not r.package_version("graph"):
        pytest.skip("graph is not installed")
    back = r.call('function(g) as(g, "matrix")', pcalg.Graph.from_matrix(weights))
    np.testing.assert_array_equal(back, weights)


def test_r_can_orient_our_skeleton(r):
    if not r.package_version("pcalg"):
        pytest.skip("pcalg is not installed")
    fit = pcalg.skeleton(COLLIDER, pcalg.gaussCItest, 0.01, labels="abc")
    assert gb.shd(r.call("pcalg::udag2pdag", fit), [("a", "c"), ("b", "c")]) == 0
