"""The search of minet's mrnetb (Meyer et al. 2010), with the conventions that R's results show."""

from functools import partial

import numpy as np

from grnbridge.runtime.jit import inlined, kernel
from grnbridge.runtime.lanes import WIDTH, greater, load, splat, store
from grnbridge.runtime.tasks import run_all, spans


@inlined
def _worst(relevance: np.ndarray, redundancy: np.ndarray, count: int, leaving: np.ndarray) -> tuple[int, float]:
    """Take a gene's row off the redundancies; then the first gene with the lowest score, and that score."""
    size, share = len(relevance), splat(1 / count)
    worst, lowest = 0, 1e300
    for start in range(0, size, WIDTH):
        if start + WIDTH <= size:
            rest = load(redundancy, start) - load(leaving, start)
            store(redundancy, start, rest)
            # Multiplying screens the lanes; the few that come close are settled by exact division.
            if not greater(splat(lowest + 1e-12 * (1 + abs(lowest))), load(relevance, start) - rest * share):
                continue
        else:
            for k in range(start, size):
                redundancy[k] -= leaving[k]
        for k in range(start, min(start + WIDTH, size)):
            score = relevance[k] - redundancy[k] / count
            if score < lowest:
                worst, lowest = k, score
    return worst, lowest


@kernel
def _search(matrix: np.ndarray, totals: np.ndarray, first: int, last: int, scores: np.ndarray) -> None:
    size = len(matrix)
    nothing = np.zeros(size)
    for target in range(first, last):
        # An infinite relevance marks a gene that is out. As in R, the target starts in, though not its redundancy.
        row, count = matrix[target], size
        relevance, redundancy = row.copy(), totals.copy()
        worst, lowest = _worst(relevance, redundancy, count, row)
        while count > 1 and lowest < 0:
            relevance[worst], count = np.inf, count - 1
            worst, lowest = _worst(relevance, redundancy, count, matrix[worst])
        entered = left = -1
        # As in R, swaps go on, better or not, until the next would undo the last.
        for _ in range(size):
            best, highest = -1, -np.inf
            for k in range(size):
                if relevance[k] == np.inf and row[k] - redundancy[k] / count > highest:
                    best, highest = k, row[k] - redundancy[k] / count
            if best < 0 or (worst == entered and best == left):
                break
            entered, left, relevance[best], relevance[worst] = best, worst, row[best], np.inf
            for k in range(size):
                redundancy[k] += matrix[entered, k] - matrix[left, k]
            worst, lowest = _worst(relevance, redundancy, count, nothing)
        for k in range(size):
            if relevance[k] < np.inf:
                scores[target, k] = max(row[k] - redundancy[k] / count, 0.0)


def backward_scores(matrix: np.ndarray) -> np.ndarray:
    """Each pair's better score, from a symmetric matrix with a zero diagonal."""
    scores, totals = np.zeros(matrix.shape), matrix.sum(axis=0)
    blocks = spans(0, len(matrix), max(2**26 // len(matrix) ** 2, 1))
    tasks = (partial(_search, matrix, totals, block.start, block.stop, scores) for block in blocks)
    run_all(tasks, "Selecting", quick=len(blocks) == 1)
    return np.maximum(scores, scores.T)
