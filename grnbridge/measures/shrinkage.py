"""Shrinkage of correlations and variances (Schafer and Strimmer 2005; Opgen-Rhein and Strimmer 2007).

U holds the standardised genes in its rows, so that U U' are their correlations.
"""

from functools import cached_property, partial

import numpy as np

from grnbridge.measures.low_rank import ridge_root
from grnbridge.measures.tiles import require_matrix
from grnbridge.runtime.gpu import device_of
from grnbridge.runtime.jit import summing_kernel
from grnbridge.runtime.linalg import EPSILON, invert_in_place, multiply
from grnbridge.runtime.tasks import interruptible


@summing_kernel
def square_sums(unit: np.ndarray) -> np.ndarray:
    """Per sample, the sums over genes of the squared and of the fourth-power standardised values."""
    sums = np.zeros((2, unit.shape[1]))
    for gene in range(len(unit)):
        for k in range(unit.shape[1]):
            square = unit[gene, k] * unit[gene, k]
            sums[0, k] += square
            sums[1, k] += square * square
    return sums


def schafer_strimmer(sums: np.ndarray, squared_correlations: float, weights: np.ndarray | None = None) -> float:
    """The intensity that minimises the squared error of the correlations (Schafer and Strimmer 2005).

    `sums` comes from `square_sums`, and `squared_correlations` is the sum over pairs j != k.
    """
    if squared_correlations <= EPSILON * sums[0].sum():
        return 1.0
    share = np.full(sums.shape[1], 1 / sums.shape[1]) if weights is None else weights
    used = share > 0
    fourth_moments = ((sums[0, used] ** 2 - sums[1, used]) / share[used]).sum()
    concentration = share @ share
    variance = concentration / (1 - concentration) * (fourth_moments - squared_correlations)
    return float(np.clip(variance / squared_correlations, 0, 1))


def estimated_intensity(gram: np.ndarray, n_genes: int, sums: np.ndarray, weights: np.ndarray | None = None) -> float:
    """`schafer_strimmer` from the correlations U U' or, with more genes than samples, from U'U."""
    if len(gram) < n_genes:
        # Both products have the same sum of squares, and each varying gene adds 1 to the trace.
        return schafer_strimmer(sums, float(np.vdot(gram, gram) - gram.trace()), weights)
    diagonal = gram.diagonal().copy()
    np.fill_diagonal(gram, 0)
    squared_correlations = float(np.vdot(gram, gram))
    np.fill_diagonal(gram, diagonal)
    return schafer_strimmer(sums, squared_correlations, weights)


def shrink_in_place(similarity: np.ndarray, intensity: float) -> np.ndarray:
    similarity *= 1 - intensity
    np.fill_diagonal(similarity, 1)
    return similarity


def resolved_eigenpairs(matrix: np.ndarray, n_genes: int) -> tuple[np.ndarray, np.ndarray]:
    """The eigenvalues that stand above rounding, with their vectors."""
    values, vectors = interruptible(partial(np.linalg.eigh, matrix), quick=len(matrix) < 500)
    kept = values > n_genes * EPSILON * values[-1]
    return values[kept], vectors[:, kept]


def is_invertible(n_genes: int, intensity: float) -> bool:
    """The eigenvalues of the shrunk matrix lie between the intensity and the number of genes."""
    return intensity > n_genes * n_genes * EPSILON


def woodbury_root(gram: np.ndarray, intensity: float) -> np.ndarray:
    """From U'U, which is spoilt, the W with which the shrunk inverse is (I - U W W' U') / intensity."""
    return ridge_root(gram, 1 - intensity, intensity)


def precision(similarity: np.ndarray, intensity: float) -> np.ndarray:
    """The inverse of a shrunk correlation-like matrix, or its pseudoinverse if singular. Spoils the input."""
    size = len(shrink_in_place(similarity, intensity))
    if is_invertible(size, intensity):
        invert_in_place(similarity)
        return similarity
    require_matrix(size, size, 4, device_of(similarity))
    values, vectors = resolved_eigenpairs(similarity, size)
    root = vectors / np.sqrt(values)
    return multiply(root, root.T)


class WeightedMoments:
    """`values` has one row per gene, and the reliability `weights` sum to 1."""

    def __init__(self, values: np.ndarray, weights: np.ndarray) -> None:
        self.weights = weights
        self.centred = values - values[:, weights.argmax(), None]
        self.centred -= (self.centred @ weights)[:, None]
        self.spread = np.square(self.centred) @ weights
        self.concentration = float(weights @ weights)
        self.variances = self.spread / (1 - self.concentration)
        self.is_wide = len(values) > len(weights)

    @cached_property
    def unit(self) -> np.ndarray:
        """Rows whose dot products are the weighted correlations."""
        return self.centred * np.sqrt(self.weights) / np.sqrt(np.where(self.spread > 0, self.spread, 1))[:, None]

    @cached_property
    def _gram(self) -> np.ndarray:
        return self.unit.T @ self.unit if self.is_wide else self.unit @ self.unit.T

    def correlation_intensity(self) -> float:
        return estimated_intensity(self._gram, len(self.unit), square_sums(self.unit), self.weights)

    @cached_property
    def _target(self) -> float:
        return float(np.median(self.variances))

    def variance_intensity(self) -> float:
        scatter = (np.square(np.square(self.centred)) @ self.weights - self.spread**2).sum()
        distance = np.square(self.variances - self._target).sum() * (1 - self.concentration) ** 3
        return float(np.clip(self.concentration * scatter / distance, 0, 1)) if distance else 1.0

    def shrunk_variances(self, intensity: float) -> np.ndarray:
        return intensity * self._target + (1 - intensity) * self.variances

    def correlation(self, intensity: float) -> np.ndarray:
        return shrink_in_place(self.unit @ self.unit.T, intensity)

    def inverse_correlation(self, intensity: float) -> np.ndarray:
        if not self.is_wide or not is_invertible(len(self.unit), intensity):
            return precision(self.unit @ self.unit.T if self.is_wide else self._gram.copy(), intensity)
        factor = multiply(self.unit, woodbury_root(self._gram.copy(), intensity) / np.sqrt(intensity))
        inverse = factor @ -factor.T
        np.fill_diagonal(inverse, np.where(self.spread > 0, inverse.diagonal() + 1 / intensity, 1))
        return inverse
