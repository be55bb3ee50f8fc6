"""Max-min hill climbing (Tsamardinos, Brown and Aliferis 2006): tests find the skeleton, a score directs it."""

from itertools import combinations

import numpy as np

from grnbridge.errors import check_count
from grnbridge.io.dataset import Dataset
from grnbridge.io.prior import Beliefs
from grnbridge.measures.correlation import pearson
from grnbridge.measures.tiles import require_matrix, to_matrix
from grnbridge.networks.edges import Edges
from grnbridge.networks.hill_climb import search
from grnbridge.networks.pc.evidence import z_threshold
from grnbridge.networks.pc.kernel import DETERMINED
from grnbridge.runtime.tasks import check_stop


def _weakest(matrix: np.ndarray, n: int, target: int, genes: np.ndarray, sets: np.ndarray) -> np.ndarray:
    """Each gene's smallest Fisher statistic with the target over conditioning sets of one size, one per row."""
    inverse = np.linalg.inv(matrix[sets[:, :, None], sets[:, None]] + DETERMINED / 100 * np.eye(sets.shape[1]))
    rows, column = matrix[sets[:, :, None], genes], matrix[sets, target][:, :, None]
    slopes = inverse @ column
    own, target_left = 1 - (rows * (inverse @ rows)).sum(axis=1), 1 - (column * slopes).sum(axis=1)
    shared = matrix[genes, target] - (rows * slopes).sum(axis=1)
    testable = np.minimum(own, target_left) > DETERMINED
    squared = np.divide(shared**2, own * target_left, out=np.ones(own.shape), where=testable).min(axis=0)
    return np.arctanh(np.sqrt(np.minimum(squared, 1 - 1e-15))) * np.sqrt(n - sets.shape[1] - 3)


def parents_and_children(matrix: np.ndarray, n: int, target: int, cut: float, max_order: int) -> list[int]:
    """MMPC: admit the gene whose weakest association is strongest, then drop those that the others explain."""
    genes = np.setdiff1d(np.arange(len(matrix)), target, assume_unique=True)
    weakest = _weakest(matrix, n, target, genes, np.zeros((1, 0), int))
    members: list[int] = []
    while (weakest > cut).any():
        newest = int(genes[weakest.argmax()])
        waiting = (weakest > cut) & (genes != newest)
        genes, weakest = genes[waiting], weakest[waiting]
        for size in range(min(max_order, len(members) + 1)):
            sets = np.array([[newest, *rest] for rest in combinations(members, size)])
            weakest = np.minimum(weakest, _weakest(matrix, n, target, genes, sets))
        members.append(newest)
    for gene in members[::-1]:
        others = [other for other in members if other != gene]
        by_size = (np.array(list(combinations(others, size))) for size in range(1, min(max_order, len(others)) + 1))
        if any(_weakest(matrix, n, target, np.array([gene]), sets)[0] <= cut for sets in by_size):
            members.remove(gene)
    return members


def mmhc(
    data: Dataset,
    top: int | None,
    *,
    alpha: float = 0.05,
    max_order: int = 3,
    score: str = "bic",
    max_parents: int = 10,
    prior: Beliefs | None = None,
    prior_weight: float | str = "auto",
) -> Edges:
    check_count("max_order", max_order)
    require_matrix(data.n_regulators, data.n_genes, 5)
    cut, size = z_threshold(alpha), data.n_regulators
    matrix = to_matrix(pearson(data), size)
    np.fill_diagonal(matrix, 1)
    allowed = np.zeros(matrix.T.shape, bool)
    for target in range(data.n_genes):
        check_stop()
        allowed[
            target, parents_and_children(matrix, data.n_samples, target, cut, min(max_order, data.n_samples - 4))
        ] = True
    allowed[:size] &= allowed[:size].T.copy()
    return search(data, matrix, allowed, score, max_parents, prior, prior_weight)
