from functools import cache

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import grnbridge as gb
from tests.naive import pairs_of


@given(st.integers(0, 10_000), st.integers(3, 14))
def test_a_perfect_test_gives_the_true_graph(seed, n_edges):
    sim = gb.simulate(8, 20, n_edges=n_edges, seed=seed)
    dag = nx.DiGraph(sim.truth.edges[["source", "target"]].to_numpy().tolist())
    dag.add_nodes_from(sim.truth.genes)
    oracle = cache(lambda x, y, given: nx.is_d_separator(dag, x, y, set(given)))
    for orientation in ("majority", "conservative", "separating_set"):
        found = gb.infer(sim.expression, "pc", test=oracle, orientation=orientation)
        assert gb.shd(found, gb.to_cpdag(sim.truth)) == 0
    misleading = gb.synthetic_prior(sim.truth, noise=1, seed=seed)
    found = gb.infer(
        sim.expression,
        "priorpc",
        test=oracle,
        prior=misleading,
        prior_weight=1,
        n_candidates=28,
        max_order=None,
        bootstraps=0,
    )
    assert pairs_of(found) == pairs_of(sim.truth)


@given(st.integers(0, 10_000))
def test_the_cpdag_directs_what_all_equivalent_dags_agree_on(seed):
    truth = gb.simulate(6, 5, n_edges=7, seed=seed).truth
    arcs = list(map(tuple, truth.edges[["source", "target"]].to_numpy()))

    def colliders(graph):
        return {(frozenset((a, c)), b) for a, b, c in nx.dag.v_structures(graph)}

    flipped = (
        nx.DiGraph([arc[:: 1 - 2 * bit] for arc, bit in zip(arcs, bits, strict=True)]) for bits in np.ndindex((2,) * 7)
    )
    equivalent = [g for g in flipped if nx.is_directed_acyclic_graph(g) and colliders(g) == colliders(nx.DiGraph(arcs))]
    assert gb.to_cpdag(truth).edges["directed"].tolist() == [all(g.has_edge(*arc) for g in equivalent) for arc in arcs]


def test_orientation_does_not_depend_on_names_and_marks_conflicts():
    conflicts = 0
    for seed in range(10):
        x = gb.simulate(9, 60, n_edges=14, model="structural", seed=seed).expression
        swap = dict(zip(x.columns, x.columns[::-1], strict=True))
        network, renamed = gb.infer(x, "pc", alpha=0.2), gb.infer(x.rename(columns=swap), "pc", alpha=0.2)
        assert (
            gb.shd(network, renamed.edges.assign(**{end: renamed.edges[end].map(swap) for end in ("source", "target")}))
            == 0
        )
        assert not (network.edges["conflict"] & network.edges["directed"]).any()
        conflicts += network.edges["conflict"].sum()
    assert conflicts


def test_an_error_in_a_users_test_reaches_the_user(x):
    with pytest.raises(ZeroDivisionError):
        gb.infer(x, "pc", test=lambda x, y, given: 0 / (len(given) < 2))


def test_the_threshold_ensemble_counts_skeletons(x):
    thresholds = [0.2, 1, 3]
    skeletons = [pairs_of(gb.infer(x, "pc", test="mpdc", threshold=cut, max_order=3)) for cut in thresholds]
    edges = gb.infer(x, "pc_mpdc", threshold=thresholds).edges
    found = {frozenset((a, b)): round(3 * share) for a, b, share in edges[["source", "target", "frequency"]].to_numpy()}
    assert found == {pair: sum(pair in each for each in skeletons) for pair in set().union(*skeletons)}


def test_d_separation_and_distance():
    collider = [("a", "c"), ("b", "c"), ("c", "d")]
    assert gb.d_separated(collider, "a", "b")
    assert not gb.d_separated(collider, "a", "b", ["d"])
    assert gb.shd(collider, [("c", "a"), ("b", "c"), ("a", "d")]) == 3
    with pytest.raises(gb.InputError, match="cycle"):
        gb.to_cpdag([*collider, ("d", "a")])
