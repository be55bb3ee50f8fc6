import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import grnbridge as gb
from grnbridge.methods.pc import evidence
from tests import naive


def named(pairs):
    return {frozenset(f"G{k + 1}" for k in pair) for pair in pairs}


def small_case(seed):
    x = gb.simulate(12, 60, n_edges=24, model="structural", seed=seed).expression
    matrix = x.corr().to_numpy()
    return x, lambda i, j, given: naive.fisher_z(matrix, len(x), i, j, given) <= 0.4


@pytest.mark.parametrize("variant", ["stable", "original"])
@given(seed=st.integers(0, 1000), max_order=st.sampled_from([1, 2, 9]))
def test_skeleton_and_separating_sets_equal_the_naive_search(variant, seed, max_order):
    x, independent = small_case(seed)
    edges, separators = naive.skeleton(12, independent, variant == "stable", max_order, [{0, 1}], [{2, 3}])
    options = {"threshold": 0.4, "max_order": max_order, "fixed_gaps": [("G1", "G2")], "fixed_edges": [("G4", "G3")]}
    network = gb.infer(x, "pc", variant=variant, separating_sets=True, **options)
    assert naive.pairs_of(network) == named(edges)
    names = x.columns
    assert network.separating_sets == {(names[i], names[j]): tuple(names[list(s)]) for (i, j), s in separators.items()}
    if variant == "stable":
        assert naive.pairs_of(gb.infer(x, "pc", variant="stable.fast", **options)) == named(edges)


@given(seed=st.integers(0, 1000))
def test_priorpc_follows_the_thesis(seed):
    x, independent = small_case(seed)
    belief = np.random.default_rng(seed).uniform(size=(12, 12))
    strength = x.corr().abs().to_numpy()
    mean = (strength.sum(axis=1, keepdims=True) - 1) / 11
    excess = np.maximum(strength - mean, 0) / (1 - mean)
    confidence = 0.3 * belief + 0.7 * excess * excess.T
    pairs = list(zip(*np.triu_indices(12, 1), strict=True))
    kept = sorted(pairs, key=confidence.__getitem__)[-42:]
    adjacent = {i: {j for pair in kept if i in pair for j in pair} - {i} for i in range(12)}
    for tier in (kept[:14], kept[14:28], kept[28:]):
        for order in range(1, 6):
            for i, j in (ends for pair in tier for ends in (pair, pair[::-1])):
                if j in adjacent[i]:
                    naive.remove_edge(adjacent, adjacent, i, j, order, independent)
    prior = gb.make_prior([(f"G{i + 1}", f"G{j + 1}", belief[i, j]) for i, j in pairs], "probability")
    network = gb.infer(x, "priorpc", prior=prior, prior_weight=0.3, n_candidates=42, threshold=0.4, bootstraps=0)
    survivors = [(i, j) for i, j in reversed(kept) if j in adjacent[i]]
    assert naive.pairs_of(network) == named(survivors)
    np.testing.assert_allclose(network.edges["score"], [confidence[pair] for pair in survivors])


def test_correlations_on_demand_give_the_network_of_the_full_matrix(wide, monkeypatch):
    expected = gb.infer(wide, "priorpc", bootstraps=0).edges
    monkeypatch.setattr(evidence, "_DENSE_GENES", 0)
    found = gb.infer(wide, "priorpc", bootstraps=0).edges
    assert found[["source", "target"]].equals(expected[["source", "target"]])


def test_identical_genes_keep_their_edges(x):
    alone = naive.pairs_of(gb.infer(x, "pc"))
    gene = next(iter(min(alone, key=sorted)))
    twins = naive.pairs_of(gb.infer(x.assign(twin=2 * x[gene]), "pc"))
    own = {pair for pair in alone if gene in pair}
    assert own | {pair - {gene} | {"twin"} for pair in own} | {frozenset((gene, "twin"))} <= twins


def test_edges_that_cannot_be_tested_stay():
    x = np.arange(4.0)[:, None] + 0.001 * np.random.default_rng(0).normal(size=(4, 3))
    assert len(gb.infer(x, "pc")) == 3


@pytest.mark.parametrize(
    ("method", "options", "counts"),
    [
        ("pc", {"threshold": 0.1, "max_order": 5, "variant": "original"}, (86, 678)),
        ("pc_lite", {"n_candidates": 600}, (80, 206)),
        ("opc_lite", {"n_candidates": 600}, (80, 205)),
        ("priorpc", {"n_candidates": 600, "bootstraps": 0}, (84, 221)),
    ],
)
def test_table_4_1_on_dream4(dream4, method, options, counts):
    scores = gb.evaluate(gb.infer(dream4[0], method, **options), dream4[1], directed=False)
    assert (scores.tp, scores.fp) == counts


@pytest.mark.filterwarnings("ignore:.*were in its prior")
def test_table_4_1_with_a_true_prior(dream4):
    x, gold = dream4
    options = {"prior_weight": 0.25, "n_candidates": 600, "bootstraps": 0}
    networks = [gb.infer(x, "priorpc", prior=gb.synthetic_prior(gold, seed=seed), **options) for seed in range(10)]
    scores = [gb.evaluate(network, gold, directed=False) for network in networks]
    assert np.mean([each.tp for each in scores]) == pytest.approx(100, abs=2)
    assert np.mean([each.fp for each in scores]) == pytest.approx(188, abs=4)


def regulator_case(seed, size):
    """Regulators come first, so they keep their positions."""
    x, independent = small_case(seed)
    adjacent = {i: {j for j in range(12) if j != i and min(i, j) < size} for i in range(12)}
    return x, list(x.columns[:size]), independent, adjacent


def remove_given_regulators(adjacent, around, size, i, j, order, independent):
    if j in adjacent[i] and j < size:
        return naive.remove_edge(adjacent, {i: {k for k in around[i] if k < size}}, i, j, order, independent)
    return None


@pytest.mark.parametrize("variant", ["stable", "stable.fast", "original"])
@given(seed=st.integers(0, 1000), size=st.integers(1, 9))
def test_with_a_list_only_regulators_are_conditioned_on(variant, seed, size):
    x, regulators, independent, adjacent = regulator_case(seed, size)
    separators, names = {}, x.columns
    for order in range(size):
        around = adjacent if variant == "original" else {i: set(near) for i, near in adjacent.items()}
        for i, j in np.ndindex(12, 12):
            if found := remove_given_regulators(adjacent, around, size, i, j, order, independent):
                separators[names[i], names[j]] = tuple(names[list(found)])
    network = gb.infer(x, "pc", regulators=regulators, variant=variant, threshold=0.4, separating_sets=True)
    assert naive.pairs_of(network) == named((i, j) for i in adjacent for j in adjacent[i])
    assert variant == "stable.fast" or network.separating_sets == separators


@given(seed=st.integers(0, 1000), size=st.integers(2, 9))
def test_priorpc_with_a_list_equals_the_naive_search(seed, size):
    x, regulators, independent, adjacent = regulator_case(seed, size)
    belief = np.random.default_rng(seed).uniform(size=(12, 12))
    pairs = sorted(((i, j) for i in adjacent for j in adjacent[i] if i < j), key=belief.__getitem__)
    for tier in np.array_split(pairs, 3):
        for order in range(1, 6):
            for i, j in (ends for pair in tier.tolist() for ends in (pair, pair[::-1])):
                remove_given_regulators(adjacent, adjacent, size, i, j, order, independent)
    prior = gb.make_prior([(f"G{i + 1}", f"G{j + 1}", belief[i, j]) for i, j in pairs], "probability")
    options = {"prior": prior, "prior_weight": 1, "n_candidates": len(pairs), "threshold": 0.4, "bootstraps": 0}
    network = gb.infer(x, "priorpc", regulators=regulators, **options)
    assert naive.pairs_of(network) == named((i, j) for i in adjacent for j in adjacent[i])


@pytest.mark.parametrize("method", ["pc", "opc", "pc_lite", "opc_lite", "pc_mpdc", "priorpc", "mmhc"])
def test_a_regulators_targets_do_not_separate_it_from_each_other(method):
    random = np.random.default_rng(0)
    activity = random.normal(size=(200, 1))
    x = activity + random.normal(size=(200, 21)) * np.append(1, np.full(20, 0.1))
    assert len(gb.infer(x, method, regulators=["G1"])) == 20


def test_priorpc_does_not_take_survival_for_evidence():
    """G1's transcript says nothing of its activity, so only its targets' likeness tells them from planted ones."""
    x = np.random.default_rng(0).normal(size=(150, 201))
    x[:, 3:13] += 2 * x[:, 200:]
    true, planted = ([f"G{k}" for k in range(first, first + 10)] for first in (4, 14))
    prior = [("G1", target) for target in true + planted]
    network = gb.infer(x[:, :200], "priorpc", regulators=["G1", "G2", "G3"], prior=prior, prior_weight=0.5)
    edges = network.edges.query("source == 'G1'").set_index("target")
    assert edges["score"][true].min() > edges["score"][planted].max()
    assert (edges["support"][true] == "both").all()
    assert (edges["support"][planted] == "prior").all()
    assert (edges["frequency"][planted] > 0.5).all()
