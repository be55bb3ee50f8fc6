"""Partial correlation given all other genes, by Schafer-Strimmer shrinkage or by pseudoinverse."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.core.options import About
from grnbridge.measures.correlation import PEARSON, gram_tile, pearson
from grnbridge.measures.low_rank import projected, sample_products
from grnbridge.measures.measure import EdgePValues
from grnbridge.measures.shrinkage import (
    estimated_intensity,
    is_invertible,
    precision,
    resolved_eigenpairs,
    square_sums,
    woodbury_root,
)
from grnbridge.measures.shrunk_test import shrunk_p
from grnbridge.measures.skewed import linear_p
from grnbridge.measures.tiles import Rows, Tiles, from_matrix, require_matrix, to_matrix
from grnbridge.runtime.linalg import EPSILON, pseudo_inverse
from grnbridge.runtime.tasks import spans

Shrinkage = Annotated[
    float | Literal["auto"],
    About('How far to pull the genes\' similarities towards 0 before conditioning; "auto" estimates it.', 0, 1),
]


def _square_sums(tiles: Tiles) -> np.ndarray:
    blocks = spans(0, tiles.n_genes, tiles.largest_tile)
    return np.sum([square_sums(tiles.genes(genes).values) for genes in blocks], axis=0)


def correlation_intensity(tiles: Tiles, gram: np.ndarray, shrinkage: Shrinkage) -> float:
    """The intensity to use for Pearson `tiles`, given their matrix or, if it is smaller, their sample products."""
    return estimated_intensity(gram, tiles.n_genes, _square_sums(tiles)) if shrinkage == "auto" else float(shrinkage)


def _inverse_roots(values: np.ndarray) -> np.ndarray:
    """0 where a value is not positive."""
    return 1 / np.sqrt(np.where(values > 0, values, np.inf))


def partial_from_precision(inverse: np.ndarray) -> np.ndarray:
    """Scale an inverse to partial correlations, in place."""
    scale = _inverse_roots(inverse.diagonal())
    for rows in spans(0, len(inverse), 64):
        inverse[rows] *= scale[rows, None] * -scale
    np.fill_diagonal(inverse, 1)
    return inverse


def first_order(xy: float, xz: float, yz: float) -> float:
    """The partial correlation given z; 0 if z leaves nothing of x or y."""
    x_left, y_left = 1 - xz * xz, 1 - yz * yz
    return 0.0 if x_left <= 1e-13 or y_left <= 1e-13 else (xy - xz * yz) / (x_left * y_left) ** 0.5


def given_set(correlation: np.ndarray, x: int, y: int, given: list[int]) -> float:
    """One partial correlation; by pseudoinverse if the genes are collinear."""
    genes = [x, y, *given]
    part = correlation[np.ix_(genes, genes)]
    if not given:
        return float(part[0, 1])
    if len(given) == 1:
        return float(first_order(part[0, 1], part[0, 2], part[1, 2]))
    if np.isnan(part).any():
        return np.nan
    inverse = pseudo_inverse(part, len(genes) * EPSILON)
    return float(-inverse[0, 1] / np.sqrt(inverse[0, 0] * inverse[1, 1]))


def partial_tiles(similarity: np.ndarray, intensity: float) -> Tiles:
    return from_matrix(partial_from_precision(precision(similarity, intensity)), shrinkage=intensity)


def _negated_gram_tile(left: Rows, right: Rows, diagonal: bool) -> np.ndarray:
    return -gram_tile(left, right, diagonal)


def _wide(data: Dataset, shrinkage: Shrinkage) -> Tiles:
    """With more genes than samples, the inverse follows from one over the samples."""
    dense_copies = 0 if data.stays_sparse else 2
    require_matrix(data.n_genes, data.n_samples, dense_copies + 4 * data.n_samples / data.n_genes, data.device)
    units = pearson(data)
    gram = sample_products(data, units, data.n_genes)
    intensity = correlation_intensity(units, gram, shrinkage)
    details = {"shrinkage": intensity}
    if is_invertible(data.n_genes, intensity):
        root = woodbury_root(gram, intensity)
        tiles = projected(data, units, root, lambda lengths: _inverse_roots(1 - lengths))
        return replace(tiles, fill=gram_tile, details=details)
    values, vectors = resolved_eigenpairs(gram, data.n_genes)
    return replace(projected(data, units, vectors / values, _inverse_roots), fill=_negated_gram_tile, details=details)


def pcor(data: Dataset, *, shrinkage: Shrinkage = "auto") -> Tiles:
    if data.n_genes > data.n_samples:
        return _wide(data, shrinkage)
    tiles = pearson(data)
    correlation = to_matrix(tiles, resident=True)
    return partial_tiles(correlation, correlation_intensity(tiles, correlation, shrinkage))


def _edge_test(data: Dataset, *, shrinkage: Shrinkage = "auto") -> EdgePValues | None:
    """Only the plain partial correlation has a known distribution."""
    if shrinkage != 0:
        return lambda edges: shrunk_p(data, edges, lambda ranked: pcor(ranked, shrinkage=shrinkage))
    if data.n_effective <= data.n_genes:
        return None
    return lambda edges: linear_p(data, edges, lambda ranked: pcor(ranked, shrinkage=0), data.n_genes - 2)


PCOR = replace(
    PEARSON, tiles=pcor, help="Partial correlation given all other genes.", full_order=True, edge_test=_edge_test
)
