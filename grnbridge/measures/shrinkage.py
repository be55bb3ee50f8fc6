"""Shrinkage estimates from weighted samples (Schafer and Strimmer 2005; Opgen-Rhein and Strimmer 2007)."""

from functools import cached_property

import numpy as np

from grnbridge.measures.low_rank import ridge_root
from grnbridge.measures.partial import (
    off_diagonal_squares,
    precision,
    schafer_strimmer,
    shrink_in_place,
    square_sums,
)
from grnbridge.runtime.linalg import EPSILON, multiply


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
        gram = self._gram
        squares = float(np.vdot(gram, gram) - gram.trace()) if self.is_wide else off_diagonal_squares(gram)
        return schafer_strimmer(square_sums(self.unit), squares, self.weights)

    @cached_property
    def _target(self) -> float:
        ordered = np.sort(self.variances)
        return float(ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2

    def variance_intensity(self) -> float:
        scatter = (np.square(np.square(self.centred)) @ self.weights - self.spread**2).sum()
        distance = np.square(self.variances - self._target).sum() * (1 - self.concentration) ** 3
        return float(min(max(self.concentration * scatter / distance, 0), 1)) if distance else 1.0

    def shrunk_variances(self, intensity: float) -> np.ndarray:
        return intensity * self._target + (1 - intensity) * self.variances

    def correlation(self, intensity: float) -> np.ndarray:
        return shrink_in_place(self.unit @ self.unit.T, intensity)

    def inverse_correlation(self, intensity: float) -> np.ndarray:
        if not self.is_wide or intensity <= len(self.unit) ** 2 * EPSILON:
            return precision(self.unit @ self.unit.T if self.is_wide else self._gram.copy(), intensity)
        factor = multiply(self.unit, ridge_root(self._gram.copy(), 1 - intensity, intensity) / np.sqrt(intensity))
        inverse = factor @ -factor.T
        np.fill_diagonal(inverse, np.where(self.spread > 0, inverse.diagonal() + 1 / intensity, 1))
        return inverse
