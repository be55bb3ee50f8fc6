"""Genes as unit vectors, whose products are the correlations that every kind of evidence uses."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from grnbridge.core.dataset import Dataset
from grnbridge.measures.correlation import product_tiles
from grnbridge.measures.linear_model import trend_basis
from grnbridge.measures.tiles import Prepared, Rows, Tiles, from_matrix, sliced, to_matrix
from grnbridge.methods.consensus import constants
from grnbridge.methods.consensus.matrices import number_type
from grnbridge.runtime.jit import kernel, summing_kernel
from grnbridge.runtime.rows import centred_basis, mid_ranks, standardise
from grnbridge.runtime.tasks import run_all, spans

_TILE = 1024
# Larger features of sparse data are made dense anew for each tile.
_HELD_BYTES = 2**30


class Features(NamedTuple):
    units: Tiles
    correlations: Tiles
    """The same, but formed once if the samples outnumber the genes."""
    varies: np.ndarray
    """A gene without values, or constant in a resample, is all zeros."""
    mean: np.ndarray
    loudness: np.ndarray
    """For each sample, the mean of the genes' values and of their squares."""

    def rows(self, genes: slice) -> np.ndarray:
        return self.units.genes(genes).values

    def chosen(self, genes: np.ndarray) -> np.ndarray:
        """A copy of these genes' rows."""
        rows: np.ndarray = np.empty((len(genes), len(self.mean)), self.units.dtype)
        for part in spans(0, len(self.varies), self.units.largest_tile):
            if (inside := (genes >= part.start) & (genes < part.stop)).any():
                rows[inside] = self.rows(part)[genes[inside] - part.start]
        return rows

    def some(self, data: Dataset) -> np.ndarray:
        """An even sample of the genes that vary. By name, so that a regulator list changes nothing."""
        by_name = np.argsort(data.name_rank)
        return by_name[self.varies[by_name]][:: -(-int(self.varies.sum()) // 256) or 1]

    def by_blocks(self, work: Callable[[np.ndarray], Any]) -> list[Any]:
        blocks = spans(0, len(self.varies), max(2**19 // len(self.mean), 8))
        return run_all(
            (partial(lambda genes: work(self.rows(genes)), genes) for genes in blocks), quick=len(blocks) == 1
        )

    @property
    def shared(self) -> float:
        """How far the genes' mean stands for what they share: ten imagined genes of mean 0 join them."""
        return float(self.varies.sum() / (self.varies.sum() + 10))


def unit_tiles(data: Dataset, rows: Callable[[slice], Prepared]) -> Tiles:
    tiles = product_tiles(data.n_genes, data.n_samples, rows, data.device)
    # Rows that are made anew for each tile must stay small.
    largest = int(np.clip(3 * 2**25 // data.n_samples, 64, _TILE))
    return replace(tiles, largest_tile=largest, dtype=number_type(data), threads_itself=False)


@summing_kernel
def _to_unit_length(rows: np.ndarray) -> None:
    """In place, and in the rows' own number type."""
    for row in rows:
        total = squares = 0.0
        for k in range(len(row)):
            total += row[k]
            squares += np.float64(row[k]) ** 2
        mean = total / len(row)
        scatter = squares - total * mean
        factor = 1 / np.sqrt(scatter) if scatter > 1e-10 * squares else 0.0
        for k in range(len(row)):
            row[k] = (row[k] - mean) * factor


@kernel
def _draw_in(units: np.ndarray, bound: float) -> None:
    scale = units.shape[1] / bound**2
    for row in units:
        for k in range(len(row)):
            row[k] /= np.sqrt(1 + scale * row[k] * row[k])


def _softened(data: Dataset, genes: slice) -> np.ndarray:
    """Robust like ranks, but values that are nearly equal stay so: a gene's former zeros must not rank by depth."""
    rows = standardise(data.untied(data.as_measured().block(genes)))
    # An outlier inflates the deviation by which it is judged, so once is not enough.
    for _ in range(2):
        _draw_in(rows, constants.CONSTANTS.softening)
        _to_unit_length(rows)
    return rows


@kernel
def _above_floor(block: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """As a CSR matrix: how far the values lie above each row's minimum."""
    starts = np.zeros(len(block) + 1, np.int32)
    values, cells = np.empty(block.size + 1), np.empty(block.size + 1, np.int32)
    for gene in range(len(block)):
        floor, count = block[gene].min(), starts[gene]
        for cell in range(block.shape[1]):
            values[count], cells[count] = block[gene, cell] - floor, cell
            count += block[gene, cell] > floor
        starts[gene + 1] = count
    return values[: starts[-1]].copy(), cells[: starts[-1]].copy(), starts


def _finished(basis: np.ndarray, rows: np.ndarray) -> np.ndarray:
    if basis.size:
        rows -= (rows @ basis) @ basis.T
    _to_unit_length(rows)
    return rows


def _by_blocks(data: Dataset, work: Callable[[slice], Any]) -> list[Any]:
    blocks = data.blocks()
    return run_all((partial(work, genes) for genes in blocks), quick=len(blocks) == 1)


def _take_out(curves: np.ndarray, slopes: np.ndarray, rows: np.ndarray, genes: slice) -> None:
    rows -= (slopes[genes] @ curves.T).astype(rows.dtype, copy=False)
    _to_unit_length(rows)


def _depth_correction(data: Dataset, rows: Callable[[slice], Rows]) -> Callable[[np.ndarray, slice], None] | None:
    """Normalised genes still follow depth through their zeros. Each loses what is usual for genes of its skew."""
    if data.depth is None:
        return None
    depth = standardise(data.depth[None])[0]
    curves = centred_basis(data.design.adjusted(np.array([depth, depth**2])))

    def traits(genes: slice) -> np.ndarray:
        units = rows(genes).values
        return np.column_stack([np.einsum("ij,ij->i", units * units, units), units.any(axis=1), units @ curves])

    skewness, varies, slopes = np.split(np.vstack(_by_blocks(data, traits)), [1, 2], axis=1)
    if (varies := varies[:, 0] > 0).any():
        trend, own = trend_basis(mid_ranks(skewness[varies].T.round(6))[0]), slopes[varies]
        slopes[varies] = own.mean(axis=0) + trend @ (trend.T @ own)
    dtype = number_type(data)
    return partial(_take_out, curves.astype(dtype), slopes.astype(dtype))


def _held(data: Dataset, dtype: type) -> Callable[[slice], Rows]:
    whole: np.ndarray = np.empty((data.n_genes, data.n_samples), dtype)
    _by_blocks(data, lambda genes: np.copyto(whole[genes], _finished(data.design.basis, _softened(data, genes))))
    if free_of_depth := _depth_correction(data, rows := sliced(Rows(whole))):
        _by_blocks(data, lambda genes: free_of_depth(whole[genes], genes))
    return rows


def _made_dense(
    above: Any, basis: np.ndarray, correct: Callable[[np.ndarray, slice], None] | None, genes: slice
) -> Rows:
    """A few genes at a time, so that all passes over them stay in the cache."""
    first, last, _ = genes.indices(above.shape[0])
    whole = np.empty((last - first, above.shape[1]), above.dtype)
    for strip in spans(first, last, max(2**19 // above.shape[1], 4)):
        rows = _finished(basis, above[strip].toarray(out=whole[strip.start - first : strip.stop - first]))
        if correct:
            correct(rows, strip)
    return Rows(whole)


def _kept_sparse(data: Dataset, dtype: type) -> Callable[[slice], Rows]:
    def part(genes: slice) -> Any:
        values, cells, starts = _above_floor(_softened(data, genes))
        return sparse.csr_array((values.astype(dtype), cells, starts), (len(starts) - 1, data.n_samples))

    dense = partial(_made_dense, sparse.vstack(_by_blocks(data, part), format="csr"), data.design.basis.astype(dtype))
    return partial(dense, _depth_correction(data, partial(dense, None)))


def features_of(data: Dataset) -> Features:
    dtype = number_type(data)
    too_large = data.stays_sparse and data.n_genes * data.n_samples * np.dtype(dtype).itemsize > _HELD_BYTES
    units = unit_tiles(data, (_kept_sparse if too_large else _held)(data, dtype))
    correlations = units if data.n_genes > data.n_samples else from_matrix(to_matrix(units, resident=True))
    features = Features(units, correlations, np.ones(data.n_genes, bool), *np.zeros((2, data.n_samples)))
    parts = features.by_blocks(lambda rows: (rows.any(axis=1), rows.sum(axis=0), np.einsum("ij,ij->j", rows, rows)))
    varies, sums, squares = zip(*parts, strict=True)
    count = max(sum(map(np.count_nonzero, varies)), 1)
    moments = (np.sum(each, axis=0, dtype=float) / count for each in (sums, squares))
    return Features(units, correlations, np.concatenate(varies), *moments)
