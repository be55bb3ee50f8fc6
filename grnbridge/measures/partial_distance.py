"""Distance correlation given all other genes: mpdc, and two readings of Szekely and Rizzo's pdcor."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.errors import InputError
from grnbridge.measures.correlation import pearson
from grnbridge.measures.distance import Distances, cosine_tile, distance_tiles
from grnbridge.measures.distance_matrices import distance_statistic
from grnbridge.measures.measure import Measure, PairMeasure
from grnbridge.measures.partial import Shrinkage, first_order, partial_tiles
from grnbridge.measures.statistic import Statistic
from grnbridge.measures.tiles import Tiles, largest_tile, to_matrix
from grnbridge.runtime.jit import summing_kernel
from grnbridge.runtime.memory import require_memory
from grnbridge.runtime.rows import standardise
from grnbridge.runtime.tasks import spans


def distance_intensity(similarity: np.ndarray, n_samples: int, shrinkage: Shrinkage) -> float:
    """The intensity for a matrix of distance cosines.

    n samples resolve its eigenvalues only down to about 1/n of the largest, which is near the mean
    off-diagonal row sum. "auto" adds that much to the diagonal, so it grows with the number of genes
    and with what they share, and vanishes as samples are added.
    """
    if shrinkage != "auto":
        return float(shrinkage)
    total = sum(np.abs(similarity[rows]).sum() for rows in spans(0, len(similarity), 64)) - similarity.trace()
    ridge = max(float(total), 0) / len(similarity) / n_samples
    return float(ridge / (1 + ridge))


def _by_inverse(data: Dataset, shrinkage: Shrinkage, unbiased: bool) -> Tiles:
    cosines = to_matrix(distance_tiles(data, unbiased=unbiased), resident=True)
    return partial_tiles(cosines, distance_intensity(cosines, data.n_samples, shrinkage))


def mpdc(data: Dataset, *, shrinkage: Shrinkage = "auto") -> Tiles:
    """The partial correlations of the matrix of squared distance correlations."""
    return _by_inverse(data, shrinkage, unbiased=False)


def pdcor_inverse(data: Dataset, *, shrinkage: Shrinkage = "auto") -> Tiles:
    """The partial correlations of the bias-corrected matrix, which takes out each other gene by itself."""
    return _by_inverse(data, shrinkage, unbiased=True)


@summing_kernel
def _rest_products(
    x: np.ndarray, y: np.ndarray, clipped_x: np.ndarray, clipped_y: np.ndarray, squares: np.ndarray
) -> tuple:
    """For the distances c over all genes but x and y: its row sums, and the sums of c c, a c and b c."""
    row_sums = np.zeros(len(x))
    own = with_x = with_y = 0.0
    for i in range(len(x)):
        total = 0.0
        for j in range(i):
            left = squares[i, j] - (x[i] - x[j]) * (x[i] - x[j]) - (y[i] - y[j]) * (y[i] - y[j])
            left = left if left > 1e-14 * squares[i, j] else 0.0
            distance = np.sqrt(left)
            own += left
            with_x += distance * abs(clipped_x[i] - clipped_x[j])
            with_y += distance * abs(clipped_y[i] - clipped_y[j])
            total += distance
            row_sums[j] += distance
        row_sums[i] += total
    return row_sums, 2 * own, 2 * with_x, 2 * with_y


class _Standardised(NamedTuple):
    unit: np.ndarray
    distances: Distances


def _joint_tile(left: _Standardised, right: _Standardised, diagonal: bool, squares: np.ndarray) -> np.ndarray:
    n = len(squares)
    xs, ys = left.distances, right.distances
    tile = cosine_tile(xs, ys, diagonal, unbiased=True)

    def centred(raw: float, first: np.ndarray, second: np.ndarray) -> float:
        return raw - 2 * (first @ second) / (n - 2) + first.sum() * second.sum() / (n - 1) / (n - 2)

    for i, j in np.ndindex(tile.shape):
        if j > i or not diagonal:
            rows, own, with_x, with_y = _rest_products(left.unit[i], right.unit[j], xs.scaled[i], ys.scaled[j], squares)
            squared_norm = centred(own, rows, rows)
            scale = squared_norm**-0.5 if squared_norm > 1e-13 * own else 0.0
            x_with_rest = scale * xs.factors[i] * centred(with_x, rows, xs.row_sums[i])
            y_with_rest = scale * ys.factors[j] * centred(with_y, rows, ys.row_sums[j])
            tile[i, j] = first_order(tile.item(i, j), x_with_rest, y_with_rest)
    return tile


def pdcor_joint(data: Dataset) -> Tiles:
    """pdcor given the Euclidean distance over all other genes, each standardised."""
    from scipy.spatial.distance import pdist, squareform

    n = data.n_samples
    prepared_bytes = 0 if data.stays_sparse else 32 * n * data.n_genes
    require_memory(12 * n * n + prepared_bytes, "pdcor_joint", "Use pdcor or mpdc, which hold no distances.")
    squares = np.zeros(n * (n - 1) // 2)
    for genes in spans(0, data.n_genes, largest_tile(data)):
        squares += pdist(np.ascontiguousarray(standardise(data.block(genes)).T), "sqeuclidean")
    fill = partial(_joint_tile, squares=squareform(squares))
    units, distances = pearson(data).genes, distance_tiles(data.mapped(standardise), unbiased=True).genes

    def described(genes: slice) -> _Standardised:
        return _Standardised(units(genes).values, distances(genes))

    return Tiles(data.n_genes, described, fill, 2e-5 + 6e-10 * n * n, largest_tile(data))


def _given_one(x: np.ndarray, y: np.ndarray, given: np.ndarray) -> Statistic:
    """The two readings of pdcor agree only for one column."""
    if len(given) > 1:
        raise InputError(
            'Given several columns, choose "pdcor_joint" (their joint distance, as in energy::pdcor) or '
            '"pdcor_inverse" (each by itself, as in the full-order pdcor network).'
        )
    return distance_statistic(x, y, given, unbiased=True)


_given_the_rest = partial(Measure, full_order=True, hurt_by_repeats=True, conditional=True, multivariate=True)
MPDC = _given_the_rest(
    mpdc,
    help="Multivariate partial distance correlation, which inverts the matrix of squared distance correlations.",
    on_gpu=True,
    pair=partial(distance_statistic, unbiased=False),
)
PDCOR_INVERSE = _given_the_rest(
    pdcor_inverse,
    help="Partial distance correlation given each other gene by itself.",
    on_gpu=True,
    pair=partial(distance_statistic, unbiased=True),
)
PDCOR = replace(
    PDCOR_INVERSE,
    help="Partial distance correlation: pdcor_inverse for all pairs, and given at most one column for one pair.",
    pair=_given_one,
)
PDCOR_JOINT = _given_the_rest(
    pdcor_joint,
    help="Partial distance correlation given the joint distance over all other genes.",
    pair=partial(distance_statistic, unbiased=True, joint=True),
)
PDCOV = PairMeasure(
    help="Partial distance covariance given the joint distance over the conditioning set.",
    pair=partial(distance_statistic, unbiased=True, normalised=False, joint=True),
    conditional=True,
    multivariate=True,
)
