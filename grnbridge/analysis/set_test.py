"""Whether a regulator's targets move more than other genes do."""

import numpy as np
from scipy import sparse
from scipy.special import betaln, ndtri, stdtr, stdtrit

from grnbridge.measures.linear_model import trend_basis
from grnbridge.measures.significance import robust_spread
from grnbridge.measures.skewed import normal_scores

# What limma's camera assumes of the genes of a set.
_CORRELATION = 0.01
# Heavier tails than the first would be fitted to the regulators that do differ.
_FREEDOMS = np.array([5, 8, 15, 40, 1000])[:, None]


def among_regulators(t: np.ndarray) -> np.ndarray:
    """P-values under the Student's law that best fits all regulators' t, most of which drive nothing."""
    scales = robust_spread(t[None]) * ndtri(0.75) / stdtrit(_FREEDOMS, 0.75)
    logs = (_FREEDOMS + 1) / 2 * np.log1p((t / scales) ** 2 / _FREEDOMS)
    best = (logs + betaln(0.5, _FREEDOMS / 2) + np.log(scales * _FREEDOMS**0.5)).sum(axis=1).argmin()
    return 2 * stdtr(_FREEDOMS[best], -np.abs(t) / scales[best])


class Regulons:
    """Weights, regulators x genes, read against genes of the same level: depth moves those alike."""

    def __init__(self, weights: sparse.csr_array, levels: np.ndarray | None = None) -> None:
        n = weights.shape[1]
        # A curve needs many genes, or it would follow the regulons themselves.
        trend = np.zeros((n, 0)) if levels is None or n < 200 else trend_basis(normal_scores(levels[None])[0])
        self.weights, self.basis = weights, np.column_stack([np.full(n, n**-0.5), trend])
        self.shared = weights @ self.basis
        self.lengths = np.sqrt(np.maximum(weights.power(2).sum(axis=1) - np.square(self.shared).sum(axis=1), 0))

    def without_trend(self, values: np.ndarray) -> np.ndarray:
        return values - self.basis @ (self.basis.T @ values)

    def t_from(self, products: np.ndarray, squares: np.ndarray) -> np.ndarray:
        """From the products of the weights with columns that have no trend, and those columns' sums of squares."""
        spreads = np.outer(self.lengths**2, squares) - products**2
        freedom = max(self.weights.shape[1] - self.basis.shape[1] - 1, 0)
        return products * np.sqrt(freedom / np.where(spreads > 1e-300, spreads, np.inf))

    def t_values(self, values: np.ndarray) -> np.ndarray:
        """For each regulator and column of genes x columns, the t of the values' slope on the weights."""
        values = self.without_trend(values)
        return self.t_from(self.weights @ values, np.einsum("ij,ij->j", values, values))

    def inflation(self, correlation: float = _CORRELATION) -> np.ndarray:
        """Of the variance of each regulator's t, if its targets correlate."""
        sizes = abs(self.weights).sum(axis=1) ** 2 / self.weights.power(2).sum(axis=1)
        # As in camera, the other genes' share of the variance is not inflated.
        return 1 + (sizes - 1) * correlation * (1 - sizes / self.weights.shape[1])

    def against_other_genes(self, statistics: np.ndarray) -> np.ndarray:
        """From contrasts x genes, t-values for each regulator. By ranks, or one gene would carry a small set."""
        scores = normal_scores(np.ascontiguousarray(self.without_trend(statistics.T).T))
        # Well-studied genes move more than others. The more regulons, the better their targets show by how much.
        listed, trust = np.unique(self.weights.indices), len(self.lengths) / (len(self.lengths) + 10)
        scores[:, listed] -= trust * np.median(scores[:, listed], axis=1, keepdims=True)
        spread = 1 + trust * (robust_spread(scores[:, listed]) - 1)
        return self.t_values(scores.T).T / np.sqrt(self.inflation()) / spread
