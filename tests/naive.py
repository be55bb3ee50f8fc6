"""Slow, direct versions of the fast paths, and awkward data to try them on."""

from itertools import combinations, count

import numpy as np
from hypothesis import strategies as st

from grnbridge.core.dataset import Dataset
from grnbridge.measures.table import measure_tiles
from grnbridge.measures.tiles import to_matrix


@st.composite
def awkward(draw, samples=(4, 40), genes=5):
    """Samples x genes with a nonlinear link, ties, many zeros, heavy tails and a constant gene."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    n = draw(st.integers(*samples))
    x = random.normal(size=(n, genes))
    x[:, 1] = np.round(x[:, 0] ** 2 + x[:, 1] / 2)
    x[:, 2] = random.poisson(np.exp(x[:, 0] - 1))
    x[:, 3] = random.standard_cauchy(n)
    x[:, 4] = 7.7
    return x


def fast(x, measure, **options):
    """The kernel's own matrix, with constant genes left in."""
    return to_matrix(measure_tiles(Dataset.unlabelled(x.T), measure, **options))


def all_pairs(x, function):
    return np.array([[function(a, b) for b in x.T] for a in x.T])


def off_diagonal(matrix):
    return np.asarray(matrix)[~np.eye(len(matrix), dtype=bool)]


def pairs_of(network):
    return set(map(frozenset, zip(network.edges["source"], network.edges["target"], strict=True)))


def matrix_of(network, genes):
    matrix = np.zeros((len(genes), len(genes)))
    source, target = (genes.get_indexer(network.edges[end]) for end in ("source", "target"))
    matrix[source, target] = matrix[target, source] = network.edges["score"]
    return matrix


def distances(x):
    x = np.reshape(x, (len(x), -1))
    return np.sqrt(((x[:, None] - x[None]) ** 2).sum(axis=2))


def centred(x, unbiased=False):
    d, n = distances(x), len(x)
    if not unbiased:
        return d - d.mean(axis=0) - d.mean(axis=1)[:, None] + d.mean()
    u = (d - (d.sum(axis=0) + d.sum(axis=1)[:, None]) / (n - 2) + d.sum() / (n - 1) / (n - 2)) * (1 - np.eye(n))
    return u if np.abs(u).max() > 1e-12 * d.max() else 0 * u


def cosine(a, b):
    norm = np.linalg.norm(a) * np.linalg.norm(b)
    return np.vdot(a, b) / norm if norm else 0.0


def partial(matrix, i, j, given):
    inverse = np.linalg.inv(matrix[np.ix_([i, j, *given], [i, j, *given])])
    return -inverse[0, 1] / np.sqrt(inverse[0, 0] * inverse[1, 1])


def fisher_z(matrix, n, i, j, given):
    return abs(np.arctanh(partial(matrix, i, j, given))) * np.sqrt(n - len(given) - 3)


def remove_edge(adjacent, around, i, j, order, independent):
    for given in combinations(sorted(around[i] - {j}), order):
        if independent(i, j, given):
            adjacent[i].remove(j)
            adjacent[j].remove(i)
            return given
    return None


def skeleton(p, independent, stable, max_order=99, gaps=(), fixed=()):
    adjacent = {i: {j for j in range(p) if j != i and {i, j} not in gaps} for i in range(p)}
    separators = {}
    for order in count():
        if order > min(max_order, max(map(len, adjacent.values())) - 1):
            return {frozenset((i, j)) for i in adjacent for j in adjacent[i]}, separators
        around = {i: set(near) for i, near in adjacent.items()} if stable else adjacent
        for i, j in np.ndindex(p, p):
            if j in adjacent[i] and {i, j} not in fixed:
                given = remove_edge(adjacent, around, i, j, order, independent)
                if given:
                    separators[i, j] = given
