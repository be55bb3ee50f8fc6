"""A regulators x genes matrix of associations, read as z-scores of their sizes."""

from typing import NamedTuple

import numpy as np

from grnbridge.methods.consensus.matrices import by_rows
from grnbridge.runtime.jit import kernel, summing_kernel

# A target's variance is shrunk as if it had this many more typical regulators, or its best one would always stand out.
_TYPICAL = 10


@summing_kernel
def _powers(matrix: np.ndarray) -> np.ndarray:
    """The sum of squares, and the sums of the fourth powers of the positive and of the negative values."""
    squares = positive = negative = 0.0
    for row in matrix:
        for k in range(len(row)):
            square = np.float64(row[k]) ** 2
            squares += square
            positive += square * square if row[k] > 0 else 0.0
            negative += square * square if row[k] < 0 else 0.0
    return np.array([squares, positive, negative])


@kernel
def _column_sums(matrix: np.ndarray, repression: float) -> np.ndarray:
    sums = np.zeros((2, matrix.shape[1]))
    plain, squares = sums[0], sums[1]
    for row in matrix:
        for j in range(len(row)):
            size = max(np.float64(row[j]), -repression * row[j])
            plain[j] += size
            squares[j] += size * size
    return sums


@kernel
def _add(
    total: np.ndarray, signed: np.ndarray, matrix: np.ndarray, repression: float, mean: np.ndarray, scale: np.ndarray
) -> None:
    for i in range(len(matrix)):
        row, out, signed_out = matrix[i], total[i], signed[i]
        for j in range(len(row)):
            size = max(np.float64(row[j]), -repression * row[j])
            out[j] += (size - mean[j]) * scale[j]
            signed_out[j] += np.copysign(size, row[j]) * scale[j]


class View(NamedTuple):
    matrix: np.ndarray
    repression: float
    """What a negative value counts for; -1 if it is just a low one."""
    mean: np.ndarray
    scale: np.ndarray
    sum_of_squares: float
    symmetry: float
    """1 if strong negative values stand out from a normal curve as much as positive ones, and 0 if they do not."""

    @classmethod
    def of(cls, matrix: np.ndarray, signed: bool = True, per_target: bool = False) -> "View":
        """If the large values are mostly positive, as where cell types mix, negative ones count that much less."""
        squares, positive, negative = np.sum(by_rows(lambda rows: _powers(matrix[rows]), matrix), axis=0).tolist()
        repression = (negative / positive if negative < positive else 1.0) if signed else -1.0
        parts = by_rows(lambda rows: _column_sums(matrix[rows.start * 16 : rows.stop * 16], repression), matrix[::16])
        count, sums = len(matrix), np.sum(parts, axis=0)
        # One or two regulators say nothing of a target's background, so some imagined ones with strength 0 join them.
        mean = sums[0] / max(count, _TYPICAL) if per_target else np.full(matrix.shape[1], sums[0].mean() / count)
        scatter = sums[1] - 2 * mean * sums[0] + count * mean**2
        variance = np.full(len(mean), scatter.mean() / count)
        if per_target:
            variance = (scatter + _TYPICAL * variance) / (count + _TYPICAL)
        normal = 1.5 * squares**2 / matrix.size
        symmetry = min(max(negative - normal, 0) / (max(positive - normal, normal / 2) + 1e-300), 1)
        return cls(matrix, repression, mean, np.where(variance > 1e-28, variance, np.inf) ** -0.5, squares, symmetry)

    def add_to(self, total: np.ndarray, signed: np.ndarray, rows: slice, weight: float) -> None:
        _add(total, signed, self.matrix[rows], self.repression, self.mean, weight * self.scale)
