"""Evidence from single cells: partial correlation given all genes, of ranks that are balanced within each cell.

A regulator's own transcript is seen in few cells, so a regression on the regulators alone has little to hold on to.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from grnbridge.core.dataset import Dataset
from grnbridge.measures.low_rank import ridge_root, sample_products
from grnbridge.measures.skewed import unskewed
from grnbridge.measures.tiles import Rows, Tiles, from_matrix, sliced, to_matrix
from grnbridge.methods.consensus import regression
from grnbridge.methods.consensus.features import unit_tiles
from grnbridge.methods.consensus.matrices import by_rows, number_type
from grnbridge.methods.consensus.neighbours import nearest, pooled
from grnbridge.runtime.gpu import moved
from grnbridge.runtime.jit import kernel, summing_kernel
from grnbridge.runtime.linalg import add_to_diagonal, invert_in_place, multiply
from grnbridge.runtime.rows import mid_ranks
from grnbridge.runtime.tasks import run_all, spans

_LEAST_CELLS = 50
# Larger features are made anew for each tile.
_HELD_BYTES = 2**30


class Tuning(NamedTuple):
    ridge: float = 4.0
    """Patterns that are weaker than this many genes are not conditioned on; twice the genes per cell are added."""
    neighbour_weight: float = 0.25
    repression: float = 0.5
    """Cell types make many genes exclude each other, so negative values count only this much."""


TUNING = Tuning()


def are_cells(data: Dataset) -> bool:
    """In bulk data the well-expressed genes never drop out, and in single cells nearly all genes do."""
    if data.n_samples < _LEAST_CELLS:
        return False
    probe = data.as_measured().probe()
    at_floor = np.count_nonzero(probe == probe.min(axis=1, keepdims=True), axis=1) - 1
    return bool((at_floor > 0.01 * data.n_samples).mean() > 0.8 and at_floor.mean() > 0.1 * data.n_samples)


@kernel
def _above_floor(block: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """As a CSR matrix: the values above each row's minimum."""
    starts, floors = np.zeros(len(block) + 1, np.int32), np.empty(len(block))
    values, cells = np.empty(block.size + 1), np.empty(block.size + 1, np.int32)
    for gene in range(len(block)):
        floors[gene], count = block[gene].min(), starts[gene]
        for cell in range(block.shape[1]):
            values[count], cells[count] = block[gene, cell], cell
            count += block[gene, cell] > floors[gene]
        starts[gene + 1] = count
    return values[: starts[-1]].copy(), cells[: starts[-1]].copy(), starts


def _ranks_above_floor(data: Dataset, genes: slice) -> Any:
    """Ranks less that of the lowest value, so that zeros stay zeros."""
    values, cells, starts = _above_floor(data.block(genes))
    ranks: np.ndarray = np.empty(len(values), number_type(data))
    for first, last in zip(starts[:-1].tolist(), starts[1:].tolist(), strict=True):
        ranks[first:last] = mid_ranks(values[None, first:last])[0] + (data.n_samples - (last - first) - 1) / 2
    return sparse.csr_array((ranks, cells, starts), (len(starts) - 1, data.n_samples))


@summing_kernel
def _restandardise(rows: np.ndarray, shift: np.ndarray, scale: np.ndarray) -> None:
    """Shift and scale each cell, then give each gene mean 0 and length 1; in place."""
    for row in rows:
        total = squares = 0.0
        for k in range(len(row)):
            row[k] = (row[k] - shift[k]) * scale[k]
            total += row[k]
            squares += np.float64(row[k]) ** 2
        mean = total / len(row)
        scatter = squares - total * mean
        factor = 1 / np.sqrt(scatter) if scatter > 1e-10 * squares else 0.0
        for k in range(len(row)):
            row[k] = (row[k] - mean) * factor


class Ranks:
    """Sparse ranks, from which dense unit vectors are made for a range of genes at a time."""

    def __init__(self, data: Dataset) -> None:
        self.data, self.dtype = data, number_type(data)
        parts = (partial(_ranks_above_floor, data.as_measured(), genes) for genes in data.blocks())
        self.above = sparse.vstack(run_all(parts, "Ranking"), format="csr")
        self.detected = np.bincount(self.above.indices, minlength=data.n_samples)

    def unit_rows(self, basis: np.ndarray, genes: slice) -> Rows:
        """Without their parts along the orthonormal columns of `basis`."""
        rows = self.above[genes].toarray()
        if basis.size:
            rows -= (rows @ basis) @ basis.T
        _restandardise(rows, np.zeros(len(basis), self.dtype), np.ones(len(basis), self.dtype))
        return Rows(rows)

    def in_strips(self, rows: Callable[[slice], Rows], genes: slice) -> Rows:
        """A few genes at a time, so that all passes over them stay in the cache."""
        first, last, _ = genes.indices(self.data.n_genes)
        whole: np.ndarray = np.empty((last - first, self.data.n_samples), self.dtype)
        for strip in spans(first, last, max(2**19 // self.data.n_samples, 4)):
            whole[strip.start - first : strip.stop - first] = rows(strip).values
        return Rows(whole)

    def _held(self, rows: Callable[[slice], Rows]) -> Callable[[slice], Rows]:
        shape = self.data.n_genes, self.data.n_samples
        if shape[0] * shape[1] * np.dtype(self.dtype).itemsize > _HELD_BYTES:
            return partial(self.in_strips, rows)
        whole: np.ndarray = np.empty(shape, self.dtype)
        by_rows(lambda genes: np.copyto(whole[genes], rows(genes).values), whole)
        return sliced(Rows(whole))

    def balanced(self) -> Tiles:
        """Each cell is standardised over the genes, so that neither its depth nor its noise counts."""
        plain, size = partial(self.unit_rows, self.data.design.basis.astype(self.dtype)), self.data.n_genes

        def sums(genes: slice) -> np.ndarray:
            rows = self.in_strips(plain, genes).values
            return np.array([rows.sum(axis=0), np.einsum("ij,ij->j", rows, rows)], float)

        mean, square = np.sum(run_all(partial(sums, genes) for genes in spans(0, size, 128)), axis=0) / size
        # A few genes say little of a cell, so ten imagined ones of mean 0 and the usual spread join them.
        shift = (mean * size / (size + 10)).astype(self.dtype)
        scale = ((size * (square - mean**2) + 10 / self.data.n_samples) ** -0.5).astype(self.dtype)

        def rows(genes: slice) -> Rows:
            units = plain(genes)
            _restandardise(units.values, shift, scale)
            return units

        return unit_tiles(self.data, self._held(rows))


def correlations(data: Dataset, units: Tiles) -> Tiles:
    """Formed once if the cells outnumber the genes, since the inverse over the genes needs them anyway."""
    return units if data.n_genes > data.n_samples else from_matrix(to_matrix(units, resident=True))


def _hat(data: Dataset, correlated: Tiles, ridge: float) -> tuple[np.ndarray, np.ndarray]:
    """The regulators' rows of C (C + ridge)^-1, and its whole diagonal. A matrix of correlations is spoilt."""
    if (matrix := correlated.matrix) is None:
        root = ridge_root(sample_products(data, correlated, data.n_genes), 1, ridge)
        projected = (
            multiply(moved(correlated.genes(genes).values, data.device), root) for genes in spans(0, data.n_genes, 2048)
        )
        diagonal = np.concatenate([moved(np.einsum("ij,ij->i", rows, rows), "cpu") for rows in projected])
        return regression.hat_rows(data, correlated, root), diagonal
    add_to_diagonal(matrix, ridge)
    invert_in_place(matrix)
    diagonal = 1 - ridge * moved(matrix.diagonal(), "cpu")
    rows = matrix if data.n_regulators == data.n_genes else matrix[: data.n_regulators].copy()
    rows *= -ridge
    return moved(rows, "cpu"), diagonal


@kernel
def _sizes(z: np.ndarray, spread: float, row_skew: np.ndarray, column_skew: np.ndarray, repression: float) -> None:
    """As z-scores, in place. Two rare genes that meet in a few cells get no more than that coincidence is worth."""
    for i in range(len(z)):
        for j in range(z.shape[1]):
            size, skew = z[i, j] / spread, row_skew[i] * column_skew[j]
            z[i, j] = -repression * size if size < 0 else unskewed(size, skew, 1.0) if size > 1 else size


def strengths(data: Dataset, correlated: Tiles, skewness: np.ndarray) -> np.ndarray:
    """Regulators x genes, larger for likelier edges."""
    tuning, neighbours = TUNING, nearest(correlated, either_sign=False)
    z, diagonal = _hat(data, correlated, tuning.ridge + 2 * data.n_genes / data.n_samples)
    np.fill_diagonal(z, 0)
    # Half way to a cosine: genes that share nothing with any other are not raised to the level of the rest.
    scale = np.maximum(diagonal, 1e-6) ** -0.25

    def rescale(rows: slice) -> float:
        z[rows] *= scale[rows, None] * scale
        return float(np.vdot(z[rows], z[rows]))

    spread = (sum(by_rows(rescale, z)) / z.size) ** 0.5 or 1.0
    skew = np.abs(skewness) / data.n_effective**0.25
    by_rows(lambda rows: _sizes(z[rows], spread, skew[rows], skew, tuning.repression), z)
    return pooled(z, neighbours, tuning.neighbour_weight)
