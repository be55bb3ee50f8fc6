"""Max-min hill climbing (Tsamardinos, Brown and Aliferis 2006): tests find the skeleton, a score directs it."""

from functools import partial

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.core.edges import Edges
from grnbridge.methods.hill_climb import MaxParents, Score, correlations_by_gene, search
from grnbridge.methods.method import Method, PriorOption, PriorWeight
from grnbridge.methods.pc.evidence import Alpha, MaxOrder, z_threshold
from grnbridge.methods.pc.independence import PartialCorrelationTest, fisher_statistic
from grnbridge.methods.pc.kernel import Test, Walk, new_walk, try_subsets
from grnbridge.runtime.jit import kernel
from grnbridge.runtime.tasks import run_all, spans


@kernel
def _weakest(
    test: Test, walk: Walk, count: int, leaders: int, n_samples: int, limits: np.ndarray, stop: np.ndarray
) -> float:
    """The smallest statistic over the sets that start among the first `leaders` candidates; 0 if one separates."""
    weakest, no_votes = np.inf, walk.chosen[:0]
    for order in range(1, min(len(limits), count + 1)):
        least, _ = try_subsets(test, walk, count, leaders, order, limits[order], no_votes, stop)
        if least <= limits[order]:
            return 0.0
        weakest = min(weakest, fisher_statistic(least, n_samples, order))
    return weakest


@kernel
def _parents_and_children(
    test: Test, first: int, last: int, n_samples: int, limits: np.ndarray, allowed: np.ndarray, stop: np.ndarray
) -> None:
    """MMPC: admit the gene whose weakest association is strongest, then drop those that the others explain."""
    size, room = allowed.shape[1], 32
    walk = new_walk(test, room, len(limits) - 1)
    waiting, weakest, members = np.empty(size, np.int64), np.empty(size), np.empty(size, np.int64)
    for target in range(first, last):
        n_waiting = n_members = 0
        for gene, correlation in enumerate(test.matrix[target]):
            if correlation**2 > limits[0] and gene != target:
                waiting[n_waiting], weakest[n_waiting] = gene, fisher_statistic(correlation**2, n_samples, 0)
                n_waiting += 1
        while n_waiting and not stop[0]:
            members[n_members] = newest = waiting[weakest[:n_waiting].argmax()]
            n_members += 1
            if n_members > room:
                room *= 2
                walk = new_walk(test, room, len(limits) - 1)
            # Only the sets that hold the newest member are untried.
            for slot in range(n_members):
                walk.candidates[slot] = members[n_members - 1 - slot]
            kept = 0
            for slot in range(n_waiting):
                if waiting[slot] != newest:
                    walk.genes[0], walk.genes[1] = target, waiting[slot]
                    value = min(weakest[slot], _weakest(test, walk, n_members, np.int64(1), n_samples, limits, stop))
                    waiting[kept], weakest[kept] = waiting[slot], value
                    kept += value > 0
            n_waiting = kept
        is_member = allowed[target]
        for gene in members[:n_members]:
            is_member[gene] = True
        for gene in members[:n_members][::-1]:
            count = np.int64(0)
            for other in members[:n_members]:
                walk.candidates[count] = other
                count += is_member[other] and other != gene
            walk.genes[0], walk.genes[1] = target, gene
            is_member[gene] = _weakest(test, walk, count, count, n_samples, limits, stop) > 0


def mmhc(
    data: Dataset,
    top: int | None,
    *,
    alpha: Alpha = 0.05,
    max_order: MaxOrder = 3,
    score: Score = "bic",
    max_parents: MaxParents = 10,
    prior: PriorOption = None,
    prior_weight: PriorWeight = "auto",
) -> Edges:
    cut, size = z_threshold(alpha), data.n_regulators
    matrix = correlations_by_gene(data)
    test = PartialCorrelationTest(matrix, data.n_effective, cut)
    highest = size if max_order is None else max_order
    limits = np.array([test.limit(order) for order in range(min(highest, data.n_effective - 4, size) + 1)])
    allowed = np.zeros(matrix.shape, bool)

    def find(targets: slice) -> None:
        first, last = targets.start, targets.stop
        _parents_and_children(test.compiled, first, last, data.n_effective, limits, allowed, test.stop_flag())

    blocks = spans(0, data.n_genes, 32)
    run_all((partial(find, targets) for targets in blocks), "Testing", quick=len(blocks) == 1)
    allowed[:size] &= allowed[:size].T.copy()
    return search(data, matrix, allowed, score, max_parents, prior, prior_weight)


MMHC = Method(mmhc, "Hill climbing among the edges that max-min tests leave.", selects=True, full_prior_weight=1.0)
