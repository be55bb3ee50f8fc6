"""Each gene's most closely correlated genes, and evidence pooled over them."""

import threading
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.measures.low_rank import sample_products
from grnbridge.measures.tiles import Rows, Tiles, reduce_tiles, sliced
from grnbridge.methods.consensus.matrices import by_rows
from grnbridge.runtime.gpu import moved
from grnbridge.runtime.jit import inlined, kernel
from grnbridge.runtime.linalg import multiply
from grnbridge.runtime.rows import dot

_COUNT = 5
_SKETCHED_GENES, _COMPONENTS = 5000, 160


class Neighbours(NamedTuple):
    genes: np.ndarray
    strengths: np.ndarray


@inlined
def _offer(genes: np.ndarray, strengths: np.ndarray, gene: int, strength: float) -> None:
    """Insert into a list that is sorted by strength and then by position, whatever order the offers come in."""
    slot = len(genes)
    while slot and (strength > strengths[slot - 1] or (strength == strengths[slot - 1] and gene < genes[slot - 1])):
        slot -= 1
        if slot + 1 < len(genes):
            genes[slot + 1], strengths[slot + 1] = genes[slot], strengths[slot]
        genes[slot], strengths[slot] = gene, strength


@kernel
def _screen(tile: np.ndarray, row_bars: np.ndarray, column_bars: np.ndarray) -> np.ndarray:
    """For each stretch of 32 pairs, whether one reaches either gene's bar."""
    promising = np.zeros((tile.shape[0], (tile.shape[1] + 31) // 32), np.bool_)
    for i in range(tile.shape[0]):
        row, bar = tile[i], row_bars[i]
        for stretch in range(promising.shape[1]):
            found = False
            for j in range(np.uint64(32 * stretch), np.uint64(min(32 * stretch + 32, len(row)))):
                found |= row[j] >= min(bar, column_bars[j])
            promising[i, stretch] = found
    return promising


@kernel
def _offer_tile(tile: np.ndarray, promising: np.ndarray, first_row: int, first_column: int, found: Neighbours) -> None:
    genes, strengths = found.genes, found.strengths
    for i in range(tile.shape[0]):
        row = first_row + i
        for stretch in range(promising.shape[1]):
            if not promising[i, stretch]:
                continue
            for j in range(max(row + 1 - first_column, 32 * stretch), min(32 * stretch + 32, tile.shape[1])):
                # Rounded, so that ties are ties in any units and sample order.
                strength = np.rint(tile[i, j] * 1e11) / 1e11
                column = first_column + j
                if strength >= strengths[row, -1]:
                    _offer(genes[row], strengths[row], column, strength)
                if strength >= strengths[column, -1]:
                    _offer(genes[column], strengths[column], row, strength)


def _among_all(correlations: Tiles) -> Neighbours:
    size, lock = correlations.n_genes, threading.Lock()
    found = Neighbours(np.zeros((size, _COUNT), np.uint32), np.zeros((size, _COUNT)))

    def offer(tile: np.ndarray, rows: slice, columns: slice) -> None:
        # Bars only rise, so one that is read without the lock can only let too much through.
        bars = ((found.strengths[genes, -1] - 1e-6).astype(tile.dtype) for genes in (rows, columns))
        promising = _screen(tile, *bars)
        with lock:
            _offer_tile(tile, promising, rows.start, columns.start, found)

    list(reduce_tiles(correlations, size, offer, "Finding neighbours"))
    return found


def nearest(data: Dataset, correlations: Tiles) -> Neighbours:
    """A whole genome's neighbours are looked for along the leading components, which hold what genes share."""
    if data.n_genes < _SKETCHED_GENES or not 2 * _COMPONENTS <= data.n_samples <= 2000 or data.stays_sparse:
        return _among_all(correlations)
    units = correlations.genes(slice(None)).values
    gram = moved(sample_products(data, correlations, data.n_genes), "cpu").astype(float)
    leading = np.linalg.eigh(gram)[1][:, -_COMPONENTS:].astype(units.dtype)
    sketch = sliced(Rows(multiply(units, leading)))
    found = _among_all(replace(correlations, genes=sketch))
    genes, ends = np.arange(data.n_genes).repeat(_COUNT), found.genes.ravel()
    return Neighbours(found.genes, np.maximum(_products(units, genes, ends), 0).reshape(found.genes.shape))


@kernel
def _products(units: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.array([dot(units[first[k]], units[second[k]]) for k in range(len(first))])


@kernel
def _pool(z: np.ndarray, first: int, genes: np.ndarray, weights: np.ndarray, own: np.ndarray) -> None:
    strength, half, quarter = np.empty(z.shape[1], z.dtype), np.float32(0.5), np.float32(0.25)
    for i in range(len(z)):
        row = z[i]
        for target in range(len(row)):
            # A smooth stand-in for max(z, 0) squared, which still ranks the weak pairs.
            positive = half * (row[target] + np.sqrt(row[target] * row[target] + quarter))
            strength[target] = positive * positive
        strength[first + i] = 0
        for target in range(len(row)):
            total = own[target] * strength[target]
            for k in range(_COUNT):
                total += weights[target, k] * strength[genes[target, k]]
            row[target] = total
        row[first + i] = 0


def pooled(z: np.ndarray, neighbours: Neighbours, weight: float) -> np.ndarray:
    """Strengths from z-scores, in place. Genes that move together tend to share regulators, so each target borrows."""
    weights = weight * neighbours.strengths
    own = 1 / (1 + weights.sum(axis=1))
    weights, own = (weights * own[:, None]).astype(z.dtype), own.astype(z.dtype)
    by_rows(lambda rows: _pool(z[rows], rows.start, neighbours.genes, weights, own), z)
    return z
