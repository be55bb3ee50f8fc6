"""Dense linear algebra in short tasks, so that it is threaded, interruptible and in place."""

from functools import partial

import numpy as np
from scipy.linalg import lapack

from grnbridge.runtime.jit import kernel
from grnbridge.runtime.tasks import run, run_all, spans

EPSILON = float(np.finfo(float).eps)


@kernel
def mirror(matrix: np.ndarray, rows: tuple[int, int], columns: tuple[int, int]) -> None:
    """Copy the part of a block that lies above the diagonal to its place below."""
    for first in range(rows[0], rows[1], 32):
        for j in range(columns[0], columns[1]):
            for i in range(first, min(first + 32, rows[1], j)):
                matrix[j, i] = matrix[i, j]


def inverse_cholesky(matrix: np.ndarray) -> np.ndarray:
    """The lower triangular W with W'W = inverse(matrix)."""
    return lapack.dtrtri(np.linalg.cholesky(matrix).T, lower=0, overwrite_c=1)[0].T


def pseudo_inverse(matrix: np.ndarray, ratio: float, cut: float | None = None) -> np.ndarray:
    """Keep the singular values above `cut`, or else above `ratio` times the largest."""
    left, values, right, _ = lapack.dgesdd(matrix, full_matrices=0)
    rank = np.count_nonzero(values > (ratio * values[0] if cut is None else cut))
    return (right[:rank].T / values[:rank]) @ left[:, :rank].T


def symmetric_root(covariance: np.ndarray) -> np.ndarray:
    values, vectors = np.linalg.eigh(covariance)
    return vectors * np.sqrt(np.maximum(values, 0)) @ vectors.T


def normal_log_density(deviations: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """One value per row. A singular covariance has all its mass at the mean."""
    factor, failed = lapack.dpotrf(covariance, lower=1)
    if failed:
        return np.where(deviations.any(axis=1), -np.inf, np.inf)
    whitened = lapack.dtrtrs(factor, deviations.T, lower=1)[0]
    return -0.5 * np.square(whitened).sum(axis=0) - np.log(factor.diagonal() * (2 * np.pi) ** 0.5).sum()


def multiply(left: np.ndarray, right: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """`left @ right` by blocks of rows; `out` may be `left`."""
    product = np.empty((len(left), right.shape[1])) if out is None else out
    blocks = spans(0, len(left), 256)
    run_all((partial(np.matmul, left[rows], right, product[rows]) for rows in blocks), quick=len(blocks) == 1)
    return product


def cross_product(matrix: np.ndarray) -> np.ndarray:
    """`matrix.T @ matrix` by blocks of rows."""
    blocks = spans(0, len(matrix), 1024)
    tasks = (partial(np.matmul, matrix[rows].T, matrix[rows]) for rows in blocks)
    return sum(run(tasks, len(blocks), quick=len(blocks) == 1), np.zeros((matrix.shape[1],) * 2))


def _eliminate(matrix: np.ndarray, panel: np.ndarray, rows: slice) -> None:
    for columns in spans(rows.start, len(matrix), 2048):
        matrix[rows, columns] -= panel[rows] @ panel[columns].T


def invert_in_place(matrix: np.ndarray, block: int = 384) -> None:
    """Invert a positive definite matrix with the block sweep operator.

    Raises `LinAlgError`, leaving the matrix spoilt, if it is not positive definite.
    """
    size = len(matrix)
    blocks = spans(0, size, block)

    def sweep(pivot: slice) -> None:
        root = inverse_cholesky(matrix[pivot, pivot])
        if len(blocks) > 1:
            # Only the blocks on and above the diagonal are kept up to date.
            panel = multiply(np.vstack([matrix[: pivot.stop, pivot], matrix[pivot, pivot.stop :].T]), root.T)
            run_all(partial(_eliminate, matrix, panel, rows) for rows in blocks if rows != pivot)
            swept = multiply(panel, root)
            matrix[: pivot.start, pivot] = swept[: pivot.start]
            matrix[pivot, pivot.stop :] = swept[pivot.stop :].T
        matrix[pivot, pivot] = -root.T @ root

    def finish(rows: slice) -> None:
        matrix[rows, rows.start :] *= -1
        mirror(matrix, (rows.start, rows.stop), (rows.start, size))

    list(run((partial(sweep, pivot) for pivot in blocks), len(blocks), quick=True))
    run_all((partial(finish, rows) for rows in blocks), quick=len(blocks) == 1)
