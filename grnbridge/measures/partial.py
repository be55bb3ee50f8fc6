"""Partial correlation given all other genes, by Schafer-Strimmer shrinkage or by pseudoinverse."""

from dataclasses import replace
from functools import partial
from typing import Annotated, Literal

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.core.options import About
from grnbridge.errors import check_range
from grnbridge.measures.correlation import PEARSON, gram_tile, pearson
from grnbridge.measures.low_rank import projected, ridge_root, sample_products
from grnbridge.measures.measure import EdgePValues
from grnbridge.measures.significance import correlation_p
from grnbridge.measures.tiles import Prepared, Tiles, from_matrix, require_matrix, to_matrix
from grnbridge.runtime.gpu import device_of
from grnbridge.runtime.jit import summing_kernel
from grnbridge.runtime.linalg import EPSILON, invert_in_place, multiply, pseudo_inverse
from grnbridge.runtime.tasks import interruptible, spans

Shrinkage = Annotated[
    float | Literal["auto"],
    About('How far to pull the genes\' similarities towards 0 before conditioning; "auto" estimates it.', 0, 1),
]


def check_shrinkage(shrinkage: Shrinkage) -> None:
    if shrinkage != "auto":
        check_range('shrinkage, unless it is "auto",', shrinkage)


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


def intensity_of(tiles: Tiles, squared_correlations: float) -> float:
    """The intensity for the genes of Pearson `tiles`, given their sum over pairs j != k."""
    sums = np.sum([square_sums(*tiles.genes(genes)) for genes in spans(0, tiles.n_genes, tiles.largest_tile)], axis=0)
    return schafer_strimmer(sums, squared_correlations)


def off_diagonal_squares(matrix: np.ndarray) -> float:
    diagonal = matrix.diagonal().copy()
    np.fill_diagonal(matrix, 0)
    total = float(np.vdot(matrix, matrix))
    np.fill_diagonal(matrix, diagonal)
    return total


def shrink_in_place(similarity: np.ndarray, intensity: float) -> np.ndarray:
    similarity *= 1 - intensity
    np.fill_diagonal(similarity, 1)
    return similarity


def _resolved_eigenpairs(matrix: np.ndarray, n_genes: int) -> tuple[np.ndarray, np.ndarray]:
    """The eigenvalues that stand above rounding, with their vectors."""
    values, vectors = interruptible(partial(np.linalg.eigh, matrix), quick=len(matrix) < 500)
    kept = values > n_genes * EPSILON * values[-1]
    return values[kept], vectors[:, kept]


def precision(similarity: np.ndarray, intensity: float) -> np.ndarray:
    """The inverse of a shrunk correlation-like matrix, or its pseudoinverse if singular. Spoils the input."""
    size = len(shrink_in_place(similarity, intensity))
    # The eigenvalues lie between the intensity and the size.
    if intensity > size * size * EPSILON:
        invert_in_place(similarity)
        return similarity
    require_matrix(size, size, 4, device_of(similarity))
    values, vectors = _resolved_eigenpairs(similarity, size)
    root = vectors / np.sqrt(values)
    return multiply(root, root.T)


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
    if not given:
        return correlation.item(x, y)
    if len(given) == 1:
        return first_order(correlation.item(x, y), correlation.item(x, given[0]), correlation.item(y, given[0]))
    genes = [x, y, *given]
    part = correlation.take(genes, 0).take(genes, 1)
    if np.isnan(part).any():
        return np.nan
    inverse = pseudo_inverse(part, len(genes) * EPSILON)
    return -inverse.item(0, 1) / (inverse.item(0, 0) * inverse.item(1, 1)) ** 0.5


def partial_tiles(similarity: np.ndarray, intensity: float) -> Tiles:
    return from_matrix(partial_from_precision(precision(similarity, intensity)), shrinkage=intensity)


def _negated_gram_tile(left: Prepared, right: Prepared, diagonal: bool) -> np.ndarray:
    return -gram_tile(left, right, diagonal)


def _wide(data: Dataset, shrinkage: Shrinkage) -> Tiles:
    """By the Woodbury identity, the shrunk inverse is (I - U W W' U') / intensity."""
    dense_copies = 0 if data.stays_sparse else 2
    require_matrix(data.n_genes, data.n_samples, dense_copies + 4 * data.n_samples / data.n_genes, data.device)
    units = pearson(data)
    gram = sample_products(data, units, data.n_genes)
    squared_correlations = float(np.vdot(gram, gram) - gram.trace())
    intensity = intensity_of(units, squared_correlations) if shrinkage == "auto" else float(shrinkage)
    details = {"shrinkage": intensity}
    if intensity > data.n_genes**2 * EPSILON:
        root = ridge_root(gram, 1 - intensity, intensity)
        tiles = projected(data, units, root, lambda lengths: _inverse_roots(1 - lengths))
        return replace(tiles, fill=gram_tile, details=details)
    values, vectors = _resolved_eigenpairs(gram, data.n_genes)
    return replace(projected(data, units, vectors / values, _inverse_roots), fill=_negated_gram_tile, details=details)


def correlation_intensity(tiles: Tiles, correlation: np.ndarray, shrinkage: Shrinkage) -> float:
    """The intensity to use for `correlation`, which was formed from the Pearson `tiles`."""
    return intensity_of(tiles, off_diagonal_squares(correlation)) if shrinkage == "auto" else float(shrinkage)


def pcor(data: Dataset, *, shrinkage: Shrinkage = "auto") -> Tiles:
    if data.n_genes > data.n_samples:
        return _wide(data, shrinkage)
    tiles = pearson(data)
    correlation = to_matrix(tiles, resident=True)
    return partial_tiles(correlation, correlation_intensity(tiles, correlation, shrinkage))


def _edge_test(data: Dataset, *, shrinkage: Shrinkage = "auto") -> EdgePValues | None:
    """Only the plain partial correlation has a known distribution."""
    if shrinkage != 0 or data.n_effective <= data.n_genes:
        return None
    return lambda edges: correlation_p(edges.score, data.n_effective, data.n_genes - 2)


PCOR = replace(
    PEARSON, tiles=pcor, help="Partial correlation given all other genes.", full_order=True, edge_test=_edge_test
)
