"""Ridge regressions of every gene on the regulators, a gene never on itself. Results are regulators x genes."""

import numpy as np

from grnbridge.measures.tiles import Tiles, to_matrix
from grnbridge.runtime.linalg import cross_product, invert_in_place, multiply


def from_similarities(similarity: np.ndarray, ridge: float) -> np.ndarray:
    """The coefficients from a regulators x genes matrix of correlations or distance cosines, which is spoilt."""
    size = len(similarity)
    inverse = np.ascontiguousarray(similarity[:, :size])
    np.fill_diagonal(inverse, 1 + ridge)
    invert_in_place(inverse)
    if size < similarity.shape[1]:
        similarity[:, size:] = multiply(inverse, similarity[:, size:])
    np.divide(inverse, -inverse.diagonal(), out=similarity[:, :size])
    np.fill_diagonal(similarity, 0)
    return similarity


def from_correlations(tiles: Tiles, n_regulators: int, n_samples: int, ridge: float) -> np.ndarray:
    """The coefficients from Pearson tiles, inverting over the samples if they are fewer than the regulators."""
    if n_regulators <= n_samples:
        return from_similarities(to_matrix(tiles, n_regulators), ridge)
    (unit,) = tiles.genes(slice(None))
    regulators = unit[:n_regulators]
    inverse = cross_product(regulators) + ridge * np.eye(unit.shape[1])
    invert_in_place(inverse)
    coefficients = multiply(multiply(regulators, inverse), unit.T)
    # Leaving a regulator out of its own regression rescales the other coefficients.
    coefficients[:, :n_regulators] /= 1 - coefficients.diagonal()
    np.fill_diagonal(coefficients, 0)
    return coefficients
