"""Context likelihood of relatedness (Faith et al. 2007): a pair's score against both genes' backgrounds."""

from typing import Any, NamedTuple

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.core.edges import Edges
from grnbridge.measures.table import find_measure, measure_tiles
from grnbridge.measures.tiles import Tiles, from_matrix, reduce_tiles, reusable
from grnbridge.methods.method import MeasureOption, Method
from grnbridge.methods.selection import POSITIVE, Rescore, pair_count, require_edges, select
from grnbridge.runtime.jit import kernel, summing_kernel


class Background(NamedTuple):
    mean: np.ndarray
    deviation: np.ndarray


@summing_kernel
def _tile_moments(tile: np.ndarray, diagonal: bool, signed: bool, origin: float) -> tuple[np.ndarray, np.ndarray]:
    by_row, by_column = np.zeros((2, tile.shape[0])), np.zeros((2, tile.shape[1]))
    for i in range(tile.shape[0]):
        first = i + 1 if diagonal else 0
        row, sums, squares = tile[i, first:], by_column[0, first:], by_column[1, first:]
        total = total_squares = 0.0
        for j in range(len(row)):
            value = (abs(row[j]) if signed else row[j]) - origin
            total += value
            total_squares += value * value
            sums[j] += value
            squares[j] += value * value
        by_row[0, i], by_row[1, i] = total, total_squares
    return by_row, by_column


def background(tiles: Tiles, n_rows: int, signed: bool, own: np.ndarray | None = None) -> Background:
    """Each gene's mean and sample standard deviation over the pairs that are scored, and its `own` value if given."""
    # Moments about a low value keep their precision when all values are close together, and in a row of small ones.
    origin = float(abs(tiles.form(slice(0, 1), slice(1, min(tiles.n_genes, 17)))).min())

    def moments(tile: np.ndarray, rows: slice, columns: slice) -> tuple:
        return rows, columns, *_tile_moments(tile, rows == columns, signed, origin)

    sums = np.zeros((2, tiles.n_genes))
    for rows, columns, by_row, by_column in reduce_tiles(tiles, n_rows, moments, "Measuring backgrounds"):
        sums[:, rows] += by_row
        sums[:, columns] += by_column
    count = np.where(np.arange(tiles.n_genes) < n_rows, tiles.n_genes - 1, n_rows)
    if own is not None:
        sums, count = sums + np.array([own - origin, (own - origin) ** 2]), count + 1
    scatter = sums[1] - sums[0] ** 2 / count
    scatter[scatter <= 1e-14 * sums[1] + (1e-14 * origin) ** 2 * count] = 0
    return Background(origin + sums[0] / count, np.sqrt(scatter / np.maximum(count - 1, 1)))


@kernel
def excess_scores(tile: np.ndarray, rows: np.ndarray, columns: np.ndarray, signed: bool, product: bool) -> np.ndarray:
    """Combine how far each value lies above both genes' means, in place.

    `rows` and `columns` hold the means, then the scales. The combination is the product or the length.
    """
    means, scales = columns[0], columns[1]
    for i in range(tile.shape[0]):
        row, mean, scale = tile[i], rows[0, i], rows[1, i]
        for j in range(len(row)):
            value = abs(row[j]) if signed else row[j]
            a, b = max(value - mean, 0.0) * scale, max(value - means[j], 0.0) * scales[j]
            row[j] = a * b if product else np.sqrt(a * a + b * b)
    return tile


def reciprocal(values: np.ndarray) -> np.ndarray:
    return np.divide(1, values, out=np.zeros(len(values)), where=values > 0)


def _rescaling(mean: np.ndarray, deviation: np.ndarray, signed: bool) -> Rescore:
    scaling = np.array([mean, reciprocal(deviation)])
    return lambda tile, rows, columns: excess_scores(
        tile, scaling[:, rows].copy(), scaling[:, columns].copy(), signed, False
    )


def clr_matrix(matrix: np.ndarray, skip_diagonal: bool) -> np.ndarray:
    """CLR of a whole symmetric matrix, in place."""
    everything = slice(0, len(matrix))
    backgrounds = background(from_matrix(matrix), len(matrix), False, None if skip_diagonal else matrix.diagonal())
    np.fill_diagonal(matrix, -np.inf)
    return _rescaling(*backgrounds, False)(matrix, everything, everything)


def clr(data: Dataset, top: int | None, *, measure: MeasureOption = "mi", **options: Any) -> Edges:
    require_edges(pair_count(data), top)
    signed = find_measure(measure).signed
    tiles = reusable(measure_tiles(data, measure, **options), data.n_regulators)
    rescore = _rescaling(*background(tiles, data.n_regulators, signed), signed)
    return select(tiles, data, top, floor=POSITIVE, rescore=rescore)


CLR = Method(clr, "How far a pair's measure stands out from both genes' other pairs.")
