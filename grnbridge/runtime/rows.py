"""Standardise and rank the rows of a matrix."""

import numpy as np

from grnbridge.runtime.jit import kernel, summing_kernel


@kernel
def _centre(values: np.ndarray, out: np.ndarray) -> None:
    # Subtracting a sample first is exact at large offsets, and this must not be reordered.
    for k in range(len(values)):
        out[k] = values[k] - values[0]


@summing_kernel
def _to_unit_length(row: np.ndarray) -> None:
    total = size = squares = 0.0
    for k in range(len(row)):
        total += row[k]
        size += abs(row[k])
    # Scaling before squaring keeps any units in range.
    mean, scale = total / len(row), 1 / size if size > 0 else 0.0
    for k in range(len(row)):
        row[k] = (row[k] - mean) * scale
    for k in range(len(row)):
        squares += row[k] * row[k]
    scale = 1 / np.sqrt(squares) if squares > 0 else 0.0
    for k in range(len(row)):
        row[k] *= scale


@kernel
def standardise(values: np.ndarray) -> np.ndarray:
    """Rows with mean 0 and length 1, whose dot products are correlations. A constant row becomes 0."""
    unit = np.empty(values.shape)
    for gene in range(len(values)):
        _centre(values[gene], unit[gene])
        _to_unit_length(unit[gene])
    return unit


@kernel
def _mid_ranks(values: np.ndarray, order: np.ndarray) -> np.ndarray:
    ranks = np.empty(values.shape)
    n = values.shape[1]
    for gene in range(len(values)):
        start = 0
        for stop in range(1, n + 1):
            if stop == n or values[gene, order[gene, stop]] != values[gene, order[gene, start]]:
                for k in range(start, stop):
                    ranks[gene, order[gene, k]] = (start + stop + 1) / 2
                start = stop
    return ranks


def mid_ranks(values: np.ndarray) -> np.ndarray:
    """Ranks from 1 within each row; ties share their mean rank."""
    return _mid_ranks(values, np.argsort(values, axis=1))


@summing_kernel
def dot(left: np.ndarray, right: np.ndarray) -> float:
    total = 0.0
    for k in range(len(left)):
        total += left[k] * right[k]
    return total


def centred_basis(rows: np.ndarray) -> np.ndarray:
    """Orthonormal columns that span the centred rows."""
    vectors, values, _ = np.linalg.svd(standardise(np.ascontiguousarray(rows, float)).T, full_matrices=False)
    return np.ascontiguousarray(vectors[:, values > 1e-8])
