"""Ridge regressions and partial correlations, a gene never on itself. Results are regulators x genes."""

from dataclasses import replace
from functools import partial

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.measures.correlation import product_tile
from grnbridge.measures.low_rank import ridge_root, sample_products
from grnbridge.measures.tiles import Rows, Tiles, sliced, to_matrix
from grnbridge.methods.consensus import constants
from grnbridge.methods.consensus.features import Features
from grnbridge.methods.consensus.matrices import by_rows
from grnbridge.runtime.gpu import device_of, moved
from grnbridge.runtime.linalg import add_to_diagonal, invert_in_place, multiply
from grnbridge.runtime.tasks import run_all, spans


def from_similarities(similarity: np.ndarray, ridge: float) -> tuple[np.ndarray, float]:
    """The coefficients and the degrees of freedom, from correlations or distance cosines, which are spoilt."""
    size = len(similarity)
    inverse = similarity if size == similarity.shape[1] else similarity[:, :size].copy()
    np.fill_diagonal(inverse, 1 + ridge)
    invert_in_place(inverse)
    spent = size - ridge * float(inverse.trace())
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
    return moved(similarity, "cpu"), spent


def _hat_rows(data: Dataset, units: Tiles, root: np.ndarray) -> np.ndarray:
    """The regulators' rows of U W W' U', for a `root` W over the samples."""
    rows = multiply(multiply(moved(units.genes(slice(0, data.n_regulators)).values, data.device), root), root.T)
    tiles = replace(units, row_genes=sliced(Rows(moved(rows, "cpu"))), fill=product_tile)
    return to_matrix(tiles, data.n_regulators, "Regressing")


def from_samples(data: Dataset, units: Tiles, ridge: float) -> tuple[np.ndarray, float]:
    """The same by an inverse over the samples, for when they are fewer than the regulators."""
    coefficients = _hat_rows(data, units, ridge_root(sample_products(data, units, data.n_regulators), 1, ridge))
    spent = float(coefficients.trace(dtype=float))
    # Leaving a regulator out of its own regression rescales the other coefficients.
    coefficients[:, : data.n_regulators] /= 1 - coefficients.diagonal()
    np.fill_diagonal(coefficients, 0)
    return coefficients, spent


def on_regulators(data: Dataset, features: Features, correlations: np.ndarray) -> tuple[np.ndarray, float, float]:
    """Also the share of a gene's variance that they predict, and their degrees of freedom per regulator.

    The share is that in new samples, by generalised cross-validation.
    """
    ridge, size = constants.CONSTANTS.regression_ridge, data.n_regulators
    if size <= data.n_samples:
        coefficients, spent = from_similarities(moved(correlations.copy(), data.device), ridge)
        spent -= (~features.varies[:size]).sum() / (1 + ridge)
    else:
        coefficients, spent = from_samples(data, features.units, ridge)
    residuals = features.chosen(genes := features.some(data))
    for sources in spans(0, size, features.units.largest_tile):
        residuals -= multiply(np.ascontiguousarray(coefficients[sources, genes].T), features.rows(sources))
    # The median, since a table's noisiest genes say nothing of its regulators.
    error = (
        np.median(np.square(residuals, dtype=float).sum(axis=1)) / max(1 - spent / (data.n_effective - 1), 1e-9) ** 2
    )
    return coefficients, float(np.clip(1 - error, 0, 0.99)), spent / max(features.varies[:size].sum(), 1)


def _hat_by_samples(data: Dataset, features: Features, ridge: float) -> tuple[np.ndarray, np.ndarray]:
    level = (features.shared * features.mean).astype(features.units.dtype)
    centred = replace(
        features.units, genes=lambda genes: Rows(features.rows(genes) - features.varies[genes, None] * level)
    )
    root = ridge_root(sample_products(data, centred, data.n_genes), 1, ridge)
    projected = (
        multiply(moved(centred.genes(genes).values, data.device), root) for genes in spans(0, data.n_genes, 2048)
    )
    diagonal = np.concatenate([moved(np.einsum("ij,ij->i", rows, rows), "cpu") for rows in projected])
    return _hat_rows(data, centred, root), diagonal


def _hat_by_genes(data: Dataset, features: Features, ridge: float) -> tuple[np.ndarray, np.ndarray]:
    matrix = to_matrix(features.correlations, resident=True).copy()
    with_level = features.shared * moved(matrix.sum(axis=1), "cpu") / features.varies.sum()
    shift = (with_level - features.shared**2 * (features.mean @ features.mean) / 2) * features.varies
    shift, varies = (moved(each.astype(matrix.dtype), data.device) for each in (shift, features.varies))
    for rows in spans(0, len(matrix), 256):
        matrix[rows] -= shift[rows, None] * varies + varies[rows, None] * shift
    add_to_diagonal(matrix, ridge)
    invert_in_place(matrix)
    diagonal = 1 - ridge * moved(matrix.diagonal(), "cpu")
    hat = matrix if data.n_regulators == data.n_genes else matrix[: data.n_regulators].copy()
    hat *= -ridge
    return moved(hat, "cpu"), diagonal


def partial_correlations(data: Dataset, features: Features) -> np.ndarray:
    """Given all genes, and without each sample's mean: the rows of C (C + ridge)^-1."""
    by_size = _hat_by_samples if features.correlations.matrix is None else _hat_by_genes
    # In a few samples of a genome even noise forms patterns of many genes, which must stay weaker than the rest.
    ridge = max(constants.CONSTANTS.partial_ridge, int(features.varies.sum()) / data.n_samples / 4)
    hat, diagonal = by_size(data, features, ridge)
    np.fill_diagonal(hat, 0)
    # Half way to a cosine: genes that share nothing with any other are not raised to the level of the rest.
    scale = np.maximum(diagonal, 1e-6) ** -0.25
    by_rows(lambda rows: np.multiply(hat[rows], scale[rows, None] * scale, out=hat[rows]), hat)
    return hat
