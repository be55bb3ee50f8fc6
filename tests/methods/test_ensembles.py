import numpy as np
import pytest

import grnbridge as gb
from grnbridge.core.edges import Edges
from grnbridge.methods.bagging import pool
from grnbridge.methods.table import METHODS
from tests.naive import matrix_of, pairs_of


@pytest.mark.parametrize("method", METHODS)
def test_any_method_can_be_bagged(sim, method):
    network = gb.infer(sim.expression, method, bootstraps=3)
    assert ("frequency" in network.edges) == METHODS[method].selects
    assert "frequency" not in network.edges or network.edges["frequency"].between(1 / 3, 1).all()
    assert gb.evaluate(network, sim.truth, directed=False).auroc > 0.7


def test_subsampling_everything_is_one_pass(x):
    whole, pooled = gb.infer(x, "ggm"), gb.infer(x, "ggm", bootstraps=2, subsample=1.0)
    np.testing.assert_allclose(matrix_of(pooled, x.columns), matrix_of(whole, x.columns))


def test_distance_measures_are_never_drawn_with_replacement(x):
    assert gb.infer(x, "mpdc", bootstraps=2).options["subsample"] == 0.8
    assert gb.infer(x, "ggm", bootstraps=2).options["subsample"] is None


def test_aggregation_takes_the_mean_rank():
    first = [("a", "b", 9.0), ("a", "c", 5.0), ("b", "c", 2.0)]
    second = [("a", "c", 0.7), ("b", "c", 0.2)]
    edges = gb.aggregate([first, second], [1, 3]).edges
    assert edges["source"].str.cat(edges["target"]).tolist() == ["ac", "bc", "ab"]
    np.testing.assert_allclose(edges["score"], np.array([2 + 9, 1 + 6, 3 + 3]) / 12)


@pytest.mark.parametrize(
    "options",
    [{"measure": "pearson"}, {"measure": "spearman"}, {"measure": "dcor"}, {"measure": "pcor", "shrinkage": 0}],
)
def test_edge_p_values_hold_their_level_and_the_cut_finds_true_edges(options):
    null = np.random.default_rng(0).normal(size=(150, 100))
    p_values = gb.infer(null, "relevance", p_values=True, **options).edges["p_value"]
    assert 0.003 < (p_values <= 0.01).mean() < 0.015
    null[:, 1] += 3 * null[:, 0]
    assert gb.infer(null, "relevance", fdr=0.01, **options).edges[["source", "target"]].to_numpy().tolist() == [
        ["G1", "G2"]
    ]


def test_no_p_values_without_a_calibrated_test(x):
    with pytest.raises(gb.InputError, match="calibrated"):
        gb.infer(x, "ggm", fdr=0.05)


def test_gaps_from_an_iterator_hold_in_every_run(x):
    pairs = gb.infer(x, "pc").edges.head(4)
    network = gb.infer(x, "pc", bootstraps=3, fixed_gaps=zip(pairs["source"], pairs["target"], strict=True))
    assert pairs_of(network).isdisjoint(pairs_of(gb.Network(pairs)))
    assert network.options["fixed_gaps"] == pairs[["source", "target"]].to_numpy().tolist()


def test_bagging_keeps_the_details_and_conflicts():
    x = gb.simulate(14, 60, n_edges=25, model="structural").expression
    whole, pooled = (
        gb.infer(x, "pc", alpha=0.2, orientation="separating_set", **more)
        for more in ({}, {"bootstraps": 2, "subsample": 1.0})
    )
    assert pooled.edges["conflict"].sum() == whole.edges["conflict"].sum() > 0
    assert pooled.details["n_tests"] == [2 * count for count in whole.details["n_tests"]]
    shrinkage = gb.infer(x, "ggm", bootstraps=2, subsample=1.0).details["shrinkage"]
    assert shrinkage == pytest.approx(gb.infer(x, "ggm").details["shrinkage"])


def test_a_run_without_the_edge_costs_the_data_score_only():
    def run(targets, fits):
        columns = {"data_score": np.array(fits), "prior_score": np.full(len(fits), 0.5)}
        return Edges(np.zeros(len(fits), int), np.array(targets), np.ones(len(fits)), columns)

    pooled = pool([run([1, 2], [0.0, 0.4]), run([1], [0.1])], 2, 3, True, False)
    np.testing.assert_allclose(pooled.columns["frequency"], [1, 0.5])
    np.testing.assert_allclose(pooled.score, [0.55, 0.7])
