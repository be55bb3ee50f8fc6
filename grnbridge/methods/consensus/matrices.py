"""Regulators x genes matrices of evidence: their number type, and work on them by blocks of rows."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.runtime.tasks import run_all, spans

# Up to this many multiplications, double precision costs no time worth having.
_EXACT_WORK = 2**26


def number_type(data: Dataset) -> type:
    return np.float64 if data.n_genes**2 * data.n_samples <= _EXACT_WORK else np.float32


def by_rows(work: Callable[[slice], Any], matrix: np.ndarray) -> list[Any]:
    blocks = spans(0, len(matrix), max(2**18 // matrix.shape[1], 1))
    return run_all((partial(work, rows) for rows in blocks), quick=len(blocks) == 1)


def with_mean_1(matrix: np.ndarray) -> np.ndarray:
    """In place."""
    mean = sum(by_rows(lambda rows: float(matrix[rows].sum()), matrix)) / matrix.size
    by_rows(lambda rows: np.divide(matrix[rows], mean or 1, out=matrix[rows]), matrix)
    return matrix


def favour_hubs(strength: np.ndarray, power: float) -> np.ndarray:
    """Multiply each regulator's row by its mean to this power, in place."""
    if not power:
        return strength
    means = np.concatenate(by_rows(lambda rows: strength[rows].mean(axis=1, keepdims=True), strength))
    factors = np.maximum(means / (means.mean() or 1), 1e-3) ** power
    by_rows(lambda rows: np.multiply(strength[rows], factors[rows], out=strength[rows]), strength)
    return strength


def weakness(mean_square: float, n_samples: int) -> float:
    """The share of the correlations that would be sampling noise in 100 samples, from their mean square.

    It is near 1 if few genes are related, and near 0 if all move together, whatever the number of samples.
    """
    return 0.01 / (0.01 + max(mean_square - 1 / max(n_samples - 1, 1), 0))
