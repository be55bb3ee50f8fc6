"""The penalised Gaussian likelihood of a gene given its parents, on the samples that leave the gene alone."""

from typing import NamedTuple

import numpy as np

from grnbridge.runtime.jit import kernel

# As a share of the gene's variance: anything less is rounding noise.
_LEAST_VARIANCE = 1e-11


class Score(NamedTuple):
    """Only regulators, which come first among the genes, can be parents."""

    rows: np.ndarray
    """Genes x samples, at unit length."""
    scatter: np.ndarray
    """Genes x regulators, over all samples."""
    starts: np.ndarray
    perturbed: np.ndarray
    """The samples that perturb gene g are `perturbed[starts[g] : starts[g + 1]]`."""
    counts: np.ndarray
    """The number of samples that speak for each gene."""
    penalty: float
    intercept: bool
    exact: np.ndarray
    """Marks the genes that some set of parents has explained without any error."""


def score_of(values: np.ndarray, perturbed: np.ndarray, n_regulators: int, penalty: float, intercept: bool) -> Score:
    """`values` and the mask `perturbed` are genes x samples."""
    rows = np.array(values - values.mean(axis=1, keepdims=True) if intercept else values, float, order="C")
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    rows /= np.where(lengths > 0, lengths, 1)
    hits = perturbed.sum(axis=1)
    starts, samples = np.append(0, np.cumsum(hits)), np.nonzero(perturbed)[1].copy()
    scatter, exact = rows @ rows[:n_regulators].T, np.zeros(len(rows), np.bool_)
    return Score(rows, scatter, starts, samples, rows.shape[1] - hits, float(penalty), bool(intercept), exact)


@kernel
def _left_out(score: Score, child: int, genes: np.ndarray) -> np.ndarray:
    """Rows whose products, taken from those of all samples, leave those of the child's own samples."""
    rows, samples = score.rows, score.perturbed[score.starts[child] : score.starts[child + 1]]
    result = np.zeros((len(samples) + min(len(samples), 1), len(genes)))
    # The last row moves the centre to the mean of the samples that stay.
    scale = score.intercept / np.sqrt(max(score.counts[child], 1))
    for j in range(len(genes) if len(samples) else 0):
        for i in range(len(samples)):
            result[i, j] = value = rows[genes[j], samples[i]]
            result[len(samples), j] += value * scale
    return result


@kernel
def gains_of(score: Score, child: int, parents: np.ndarray, others: np.ndarray) -> np.ndarray:
    """What the child gains by dropping each of `parents`, followed by what it gains by adding each of `others`."""
    k, size, scatter = len(parents), len(parents) + len(others), score.scatter
    genes = np.empty(size + 1, np.int64)
    for j in range(size):
        genes[j] = parents[j] if j < k else others[j - k]
    genes[size] = child
    out, own = _left_out(score, child, genes), np.ones(size + 1)
    # Row t holds the covariances with what the earlier parents leave of parent t; the last is the child's.
    rows, inverse_root = np.empty((k + 1, size + 1)), np.zeros((k, k))
    for i in range(len(out)):
        for j in range(size + 1):
            own[j] -= out[i, j] ** 2
    for t in range(k + 1):
        at, row = t if t < k else size, rows[t]
        source = scatter[genes[at]]
        for j in range(size):
            row[j] = source[np.uint64(genes[j])]
        row[size] = scatter[child, genes[at]] if t < k else 1.0
        for i in range(len(out)):
            slope, other = out[i, at], out[i]
            for j in range(size + 1):
                row[j] -= slope * other[j]
        for earlier in range(t):
            slope, other = rows[earlier, at], rows[earlier]
            for j in range(size + 1):
                row[j] -= slope * other[j]
            for j in range(t if t < k else 0):
                inverse_root[t, j] -= slope * inverse_root[earlier, j]
        if t < k:
            scale, inverse_root[t, t] = 1 / np.sqrt(max(own[t], _LEAST_VARIANCE)), 1.0
            for j in range(size + 1):
                row[j] *= scale
                own[j] -= row[j] * row[j]
            for j in range(k):
                inverse_root[t, j] *= scale
    gains, half, residual = np.empty(size), score.counts[child] / 2, max(own[size], _LEAST_VARIANCE)
    for j in range(k):
        slope = precision = 0.0
        for t in range(j, k):
            slope += inverse_root[t, j] * rows[t, size]
            precision += inverse_root[t, j] ** 2
        gains[j] = score.penalty - half * np.log(max(own[size] + slope**2 / precision, _LEAST_VARIANCE) / residual)
    for j in range(k, size):
        gains[j] = -np.inf
        if own[j] > 100 * _LEAST_VARIANCE and genes[j] != child:
            left = own[size] - rows[k, j] ** 2 / own[j]
            if left < _LEAST_VARIANCE:
                score.exact[child], left = True, _LEAST_VARIANCE
            gains[j] = -half * np.log(left / residual) - score.penalty
    return gains
