"""Distance statistics from whole distance matrices, for variables of several columns and for conditioning."""

from functools import partial

import numpy as np

from grnbridge.measures.projection import project_out
from grnbridge.measures.statistic import Statistic
from grnbridge.runtime.jit import summing_kernel
from grnbridge.runtime.memory import require_memory
from grnbridge.runtime.portable import gather
from grnbridge.runtime.tasks import spans


@summing_kernel
def _euclidean(values: np.ndarray) -> np.ndarray:
    n = values.shape[1]
    out = np.zeros((n, n))
    for i in range(n):
        row = out[i]
        for variable in values:
            for j in range(n):
                row[j] += (variable[i] - variable[j]) * (variable[i] - variable[j])
        for j in range(n):
            row[j] = np.sqrt(row[j])
    return out


def distances(values: np.ndarray) -> np.ndarray:
    """Euclidean distances between samples; `values` has one row per variable."""
    n = values.shape[1]
    require_memory(24 * n * n, f"The distances between {n:,} samples", "Use fewer samples, or single columns.")
    return _euclidean(np.ascontiguousarray(values, float))


@summing_kernel
def centre(matrix: np.ndarray, unbiased: bool) -> np.ndarray:
    """Double-centre or U-centre a symmetric matrix in place. If only rounding is left, it becomes 0."""
    n = len(matrix)
    means, total, raw, left = np.zeros(n), 0.0, 0.0, 0.0
    for i in range(n):
        row_sum = 0.0
        for j in range(n):
            row_sum += matrix[i, j]
            raw += matrix[i, j] * matrix[i, j]
        means[i] = row_sum / (n - 2 * unbiased)
        total += means[i] / (n - unbiased)
    for i in range(n):
        for j in range(n):
            matrix[i, j] = matrix[i, j] - means[i] - means[j] + total if i != j or not unbiased else 0.0
            left += matrix[i, j] * matrix[i, j]
    return matrix if left > 1e-27 * raw else np.zeros((n, n))


def cosine(a: np.ndarray, b: np.ndarray) -> float:
    norms = np.sqrt(np.vdot(a, a)) * np.sqrt(np.vdot(b, b))
    return float(min(max(np.vdot(a, b) / norms, -1), 1)) if norms else 0.0


@summing_kernel
def _permuted_products(fixed: np.ndarray, moved: np.ndarray, permutations: np.ndarray) -> np.ndarray:
    products = np.empty(len(permutations))
    for k in range(len(permutations)):
        order, total = permutations[k], 0.0
        for i in range(len(order)):
            row, other, part = fixed[i], moved[order[i]], 0.0
            for j in range(i):
                part += row[j] * other[order[j]]
            total += 2 * part + row[i] * other[order[i]]
        products[k] = total
    return products


def permuted_products(fixed: np.ndarray, moved: np.ndarray, permutations: np.ndarray) -> np.ndarray:
    """The sum of fixed * moved for each permutation of the rows and columns of `moved`."""
    orders = permutations.astype(np.uint32)
    parts = spans(0, len(orders), 2**24 // fixed.size)
    tasks = [partial(_permuted_products, fixed, moved, orders[part]) for part in parts]
    return np.concatenate([np.zeros(0), *gather(tasks, "Permuting", quick=len(parts) < 2)])


def distance_statistic(
    x: np.ndarray,
    y: np.ndarray,
    given: np.ndarray,
    *,
    unbiased: bool,
    normalised: bool = True,
    joint: bool = False,
    root: bool = False,
) -> Statistic:
    """The product of x's and y's centred distances, less what `given` explains: row by row, or as one if `joint`."""
    groups = [given] if joint and len(given) else [row[None] for row in given]
    a, b, *others = (centre(distances(part), unbiased) for part in (x, y, *groups))
    a, b = project_out([a, b], others)
    n = len(a)
    scale = np.linalg.norm(a) * np.linalg.norm(b) if normalised else n * (n - 3 * unbiased)

    def values(orders: np.ndarray | None) -> np.ndarray:
        products = np.array([np.vdot(a, b)]) if orders is None else permuted_products(a, b, orders)
        scaled = products / scale if scale else np.zeros(len(products))
        return np.sqrt(np.maximum(scaled, 0)) if root else scaled

    return values
