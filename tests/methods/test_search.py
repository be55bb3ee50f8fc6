import networkx as nx
import numpy as np
import pytest
from scipy.special import multigammaln

import grnbridge as gb
from grnbridge.methods import hill_climb
from grnbridge.methods.gaussian_scores import SCORES, change_gains, gaussian_score
from tests.naive import pairs_of


def local_score(z, child, parents, name):
    n = len(z)

    def evidence(genes):
        size, freedom = len(genes), len(genes) + 2
        scatter = np.linalg.slogdet(z[:, genes].T @ z[:, genes] + 0.5 * np.eye(size))[1]
        gammas = multigammaln((n + freedom) / 2, size) - multigammaln(freedom / 2, size) if size else 0
        return gammas + freedom / 2 * size * np.log(0.5) - (n + freedom) / 2 * scatter

    if name == "bge":
        return evidence([*parents, child]) - evidence(list(parents))
    residual = z[:, child] - z[:, parents] @ np.linalg.lstsq(z[:, parents], z[:, child])[0]
    return -n / 2 * np.log(residual @ residual) - {"bic": np.log(n) / 2, "aic": 1, "loglik": 0}[name] * len(parents)


def standardised(x):
    return ((x - x.mean()) / x.std()).to_numpy()


@pytest.mark.parametrize("name", SCORES)
@pytest.mark.parametrize("parents", [set(), {3}, {1, 4, 7}])
def test_gains_equal_differences_of_scores(x, name, parents):
    z = standardised(x)
    gains = np.empty(14)
    change_gains(gaussian_score(np.corrcoef(z.T), len(z), name), 0, np.array(sorted(parents), int), gains)
    expected = [
        local_score(z, 0, list(parents ^ {gene}), name) - local_score(z, 0, list(parents), name)
        for gene in range(1, 14)
    ]
    np.testing.assert_allclose(gains[1:], expected, atol=1e-6)


@pytest.mark.parametrize("name", ["bic", "bge"])
def test_the_search_ends_at_an_acyclic_local_optimum(x, name):
    z = standardised(x)[:, :9]
    edges = hill_climb.climb(gaussian_score(np.corrcoef(z.T), len(z), name), np.where(np.eye(9), -np.inf, 0), 8)
    arcs = set(zip(edges.source.tolist(), edges.target.tolist(), strict=True))

    def total(graph):
        if not nx.is_directed_acyclic_graph(nx.DiGraph(list(graph))):
            return -np.inf
        return sum(local_score(z, child, [a for a, b in graph if b == child], name) for child in range(9))

    neighbours = [arcs ^ {pair} for pair in np.ndindex(9, 9)] + [arcs ^ {arc, arc[::-1]} for arc in arcs]
    assert -np.inf < max(map(total, neighbours)) <= total(arcs) + 1e-6


@pytest.mark.parametrize("method", ["hill_climb", "mmhc"])
def test_a_sparse_dag_is_recovered(method):
    sim = gb.simulate(20, 3000, n_edges=18, model="structural", seed=1)
    assert gb.evaluate(gb.infer(sim.expression, method), sim.truth, directed=False).f1 > 0.85


def test_a_prior_tips_weak_edges():
    sim = gb.simulate(30, 25, model="structural")
    alone, helped = (
        gb.infer(sim.expression, "hill_climb", prior=prior, prior_weight=1)
        for prior in (None, sim.truth.edges[["source", "target"]])
    )
    assert len(pairs_of(helped) & pairs_of(sim.truth)) > len(pairs_of(alone) & pairs_of(sim.truth))


def test_mmhc_finds_every_target_of_a_hub():
    random = np.random.default_rng(0)
    x = random.normal(size=(6000, 41))
    x[:, 1:] += 0.5 * x[:, :1]
    assert pairs_of(gb.infer(x, "mmhc", alpha=1e-4, max_order=2)) == {frozenset(["G1", f"G{k}"]) for k in range(2, 42)}
