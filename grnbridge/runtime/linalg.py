"""Dense linear algebra in short tasks, so that it is threaded, interruptible and in place."""

from functools import partial

import numpy as np
from scipy.linalg import lapack

from grnbridge.runtime import gpu
from grnbridge.runtime.gpu import device_of
from grnbridge.runtime.jit import kernel
from grnbridge.runtime.tasks import run, run_all, spans

EPSILON = float(np.finfo(float).eps)
_SWEEP_BLOCK = {"cpu": 384, "cuda": 1024}


@kernel
def _mirror(matrix: np.ndarray, rows: tuple[int, int], columns: tuple[int, int]) -> None:
    for first in range(rows[0], rows[1], 32):
        for j in range(columns[0], columns[1]):
            for i in range(first, min(first + 32, rows[1], j)):
                matrix[j, i] = matrix[i, j]


def mirror(matrix: np.ndarray, rows: slice, columns: slice) -> None:
    """Copy the part of a block that lies above the diagonal to its place below."""
    if device_of(matrix) == "cpu":
        _mirror(matrix, (rows.start, rows.stop), (columns.start, columns.stop))
    else:
        below = np.tril(matrix[rows, columns].T, columns.start - rows.start - 1)
        matrix[columns, rows] = below + np.triu(matrix[columns, rows], columns.start - rows.start)


def add_to_diagonal(matrix: np.ndarray, amount: float) -> None:
    np.fill_diagonal(matrix, matrix.diagonal() + amount)


def inverse_cholesky(matrix: np.ndarray) -> np.ndarray:
    """The lower triangular W with W'W = inverse(matrix)."""
    if device_of(matrix) != "cpu":
        return gpu.inverse_cholesky(matrix)
    return lapack.get_lapack_funcs("trtri", (matrix,))(np.linalg.cholesky(matrix).T, lower=0, overwrite_c=1)[0].T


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


def multiply(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """`left @ right`, by blocks."""
    if device_of(left) != "cpu":
        return left @ right
    product = np.empty((len(left), right.shape[1]), np.result_type(left, right))
    tasks = [
        partial(np.matmul, left[rows], right[:, columns], product[rows, columns])
        for rows in spans(0, len(left), 256)
        for columns in spans(0, right.shape[1], 2048)
    ]
    run_all(tasks, quick=len(tasks) == 1)
    return product


def _eliminate(matrix: np.ndarray, panel: np.ndarray, rows: slice) -> None:
    for columns in spans(rows.start, len(matrix), 2048):
        matrix[rows, columns] -= panel[rows] @ panel[columns].T


def invert_in_place(matrix: np.ndarray) -> None:
    """Invert a positive definite matrix with the block sweep operator.

    Raises `LinAlgError`, leaving the matrix spoilt, if it is not positive definite.
    """
    size, device = len(matrix), device_of(matrix)
    blocks = spans(0, size, _SWEEP_BLOCK[device])
    # A GPU is fed from one thread.
    quick = len(blocks) == 1 or device != "cpu"

    def sweep(pivot: slice) -> None:
        root = inverse_cholesky(matrix[pivot, pivot])
        if len(blocks) > 1:
            # Only the blocks on and above the diagonal are kept up to date.
            panel = multiply(np.vstack([matrix[: pivot.stop, pivot], matrix[pivot, pivot.stop :].T]), root.T)
            run_all((partial(_eliminate, matrix, panel, rows) for rows in blocks if rows != pivot), quick=quick)
            swept = multiply(panel, root)
            matrix[: pivot.start, pivot] = swept[: pivot.start]
            matrix[pivot, pivot.stop :] = swept[pivot.stop :].T
        matrix[pivot, pivot] = -root.T @ root

    def finish(rows: slice) -> None:
        matrix[rows, rows.start :] *= -1
        mirror(matrix, rows, slice(rows.start, size))

    list(run((partial(sweep, pivot) for pivot in blocks), len(blocks), quick=True))
    run_all((partial(finish, rows) for rows in blocks), quick=quick)
