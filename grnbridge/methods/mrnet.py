"""MRNET (Meyer et al. 2007): for each target, select genes by maximum relevance and minimum redundancy."""

from functools import partial
from typing import Any

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.core.edges import Edges
from grnbridge.measures.tiles import from_matrix
from grnbridge.methods.method import MeasureOption, Method
from grnbridge.methods.pruning import strengths
from grnbridge.methods.selection import POSITIVE, pair_count, require_edges, select
from grnbridge.runtime.jit import kernel
from grnbridge.runtime.lanes import WIDTH, greater, load, splat, store
from grnbridge.runtime.tasks import run_all, spans


@kernel
def _select_for(matrix: np.ndarray, first: int, last: int, tie: float, scores: np.ndarray) -> None:
    size = matrix.shape[1]
    whole = size - size % WIDTH
    relevance, redundancy = np.empty(size), np.empty(size)
    for target in range(first, last):
        chosen = 0
        for k in range(size):
            relevance[k], redundancy[k] = matrix[target, k] if k != target else -np.inf, 0.0
            chosen = k if relevance[k] > relevance[chosen] + tie else chosen
        best = relevance[chosen]
        for n_chosen in range(1, size + 1):
            if best < -tie:
                break
            scores[target, chosen], relevance[chosen] = best if best > tie else 0.0, -np.inf
            row, share = matrix[chosen], splat(1 / n_chosen)
            best = -2 * tie - 1e-300
            for k in range(whole, size):
                redundancy[k] += row[k]
            for start in range(0, size, WIDTH):
                if start < whole:
                    total = load(redundancy, start) + load(row, start)
                    store(redundancy, start, total)
                    # Multiplying screens the lanes; the few that come close are settled by exact division.
                    if not greater(load(relevance, start) - total * share * splat(1 - 1e-15), splat(best)):
                        continue
                for k in range(start, min(start + WIDTH, size)):
                    score = relevance[k] - redundancy[k] / n_chosen
                    if score > best + tie:
                        best, chosen = score, k


@kernel
def _larger_of_both(scores: np.ndarray) -> None:
    size = scores.shape[1]
    for first in range(0, size, 32):
        for j in range(first, size):
            for i in range(first, min(first + 32, j)):
                scores[i, j] = scores[j, i] = max(scores[i, j], scores[j, i])


def selection_scores(matrix: np.ndarray, tie: float = 0.0) -> np.ndarray:
    """Each pair's better selection score, genes x regulators. Within `tie`, the earlier gene goes first."""
    scores = np.zeros(matrix.shape)
    blocks = spans(0, len(matrix), min(2**28 // matrix.shape[1] ** 2, max(len(matrix) // 16, 100)))
    tasks = (partial(_select_for, matrix, block.start, block.stop, tie, scores) for block in blocks)
    run_all(tasks, "Selecting", quick=len(blocks) == 1)
    _larger_of_both(scores)
    return scores


def mrnet(data: Dataset, top: int | None, *, measure: MeasureOption = "mi", **options: Any) -> Edges:
    require_edges(pair_count(data), top)
    matrix, details = strengths(data, measure, options, 2)
    scores = selection_scores(matrix, 1e-13 * float(matrix.max()))
    return select(
        from_matrix(scores if data.n_regulators == data.n_genes else scores.T, **details), data, top, floor=POSITIVE
    )


MRNET = Method(mrnet, "A pair's measure, less its redundancy with the genes selected before.")
