"""Ridge regressions of every gene on the regulators, a gene never on itself. Results are regulators x genes."""

from dataclasses import replace
from functools import partial

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.measures.correlation import product_tile
from grnbridge.measures.low_rank import ridge_root, sample_products
from grnbridge.measures.tiles import Rows, Tiles, sliced, to_matrix
from grnbridge.runtime.gpu import device_of, moved
from grnbridge.runtime.linalg import invert_in_place, multiply
from grnbridge.runtime.tasks import run_all, spans


def from_similarities(similarity: np.ndarray, ridge: float) -> np.ndarray:
    """The coefficients from a regulators x genes matrix of correlations or distance cosines, which is spoilt."""
    size = len(similarity)
    inverse = similarity if size == similarity.shape[1] else similarity[:, :size].copy()
    np.fill_diagonal(inverse, 1 + ridge)
    invert_in_place(inverse)
    if size < similarity.shape[1]:

        def regress(targets: slice) -> None:
            similarity[:, targets] = inverse @ similarity[:, targets]

        parts = spans(size, similarity.shape[1], 1024)
        # A GPU is fed from one thread.
        run_all((partial(regress, targets) for targets in parts), quick=len(parts) == 1 or device_of(inverse) != "cpu")
        similarity[:, :size] = inverse
    among_regulators = similarity[:, :size]
    among_regulators /= -inverse.diagonal()
    np.fill_diagonal(similarity, 0)
    return moved(similarity, "cpu")


def hat_rows(data: Dataset, units: Tiles, root: np.ndarray) -> np.ndarray:
    """The regulators' rows of U W W' U', for a `root` W over the samples."""
    rows = multiply(multiply(moved(units.genes(slice(0, data.n_regulators)).values, data.device), root), root.T)
    tiles = replace(units, row_genes=sliced(Rows(moved(rows, "cpu"))), fill=product_tile)
    return to_matrix(tiles, data.n_regulators, "Regressing")


def from_correlations(data: Dataset, units: Tiles, ridge: float) -> np.ndarray:
    """The coefficients from Pearson tiles, inverting over the samples if they are fewer than the regulators."""
    n_regulators = data.n_regulators
    if n_regulators <= data.n_samples:
        return from_similarities(to_matrix(units, n_regulators, "Regressing", resident=True), ridge)
    coefficients = hat_rows(data, units, ridge_root(sample_products(data, units, n_regulators), 1, ridge))
    # Leaving a regulator out of its own regression rescales the other coefficients.
    coefficients[:, :n_regulators] /= 1 - coefficients.diagonal()
    np.fill_diagonal(coefficients, 0)
    return coefficients
