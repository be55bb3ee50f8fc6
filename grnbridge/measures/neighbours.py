"""Each gene's most strongly correlated genes, found tile by tile."""

import threading

import numpy as np

from grnbridge.measures.tiles import Tiles, reduce_tiles
from grnbridge.runtime.jit import inlined, kernel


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
def _offer_tile(tile: np.ndarray, first_row: int, first_column: int, genes: np.ndarray, strengths: np.ndarray) -> None:
    last = genes.shape[1] - 1
    for i in range(tile.shape[0]):
        row = first_row + i
        for j in range(max(row + 1 - first_column, 0), tile.shape[1]):
            # Rounded, so that ties are ties in any units and sample order.
            strength, column = np.rint(abs(tile[i, j]) * 1e11) / 1e11, first_column + j
            if strength >= strengths[row, last]:
                _offer(genes[row], strengths[row], column, strength)
            if strength >= strengths[column, last]:
                _offer(genes[column], strengths[column], row, strength)


def nearest(tiles: Tiles, count: int) -> tuple[np.ndarray, np.ndarray, float]:
    """Genes x `count`: the neighbours and their absolute values. Also, from the same pass, the sum of all squares."""
    genes, strengths = np.zeros((tiles.n_genes, count), np.int64), np.zeros((tiles.n_genes, count))
    lock = threading.Lock()

    def offer(tile: np.ndarray, rows: slice, columns: slice) -> float:
        with lock:
            _offer_tile(tile, rows.start, columns.start, genes, strengths)
        pairs = np.triu(tile, 1) if rows == columns else tile
        return 2 * float(np.vdot(pairs, pairs))

    return genes, strengths, sum(reduce_tiles(tiles, tiles.n_genes, offer, "Finding neighbours"))
