"""The one driver that tiles, threads and reduces every all-pairs computation.

Regulators come first among the genes, so the pairs to score are those i < j with i < `n_rows`.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from grnbridge.io.dataset import Dataset
from grnbridge.runtime.linalg import mirror
from grnbridge.runtime.memory import require_memory
from grnbridge.runtime.portable import run_portable
from grnbridge.runtime.tasks import Task, run, run_all, spans

Prepared = tuple[np.ndarray, ...]
Reducer = Callable[[np.ndarray, slice, slice], Any]

_TILE_SECONDS = 0.3
_QUICK_SECONDS = 1e-3
_KEPT_BYTES = 2**29


@dataclass
class Tiles:
    """A symmetric genes x genes matrix, any rectangle of which can be formed on its own."""

    n_genes: int
    genes: Callable[[slice], Prepared]
    """Whatever `fill` needs to know about a range of genes."""
    fill: Callable[[Prepared, Prepared, bool], np.ndarray]
    """(row genes, column genes, on the diagonal) -> a new tile. On the diagonal, only i <= j is read."""
    pair_seconds: float
    """A rough cost, from which the tiles get their size."""
    largest_tile: int = 512
    smallest_tile: int = 1
    """Matrix products slow down on small tiles, which outweighs an even share of work."""
    details: dict[str, Any] = field(default_factory=dict)
    """What was estimated on the way, such as a shrinkage intensity."""
    matrix: np.ndarray | None = None
    """The values, if they are already known."""

    def plan(self, n_rows: int) -> tuple[list[tuple[slice, slice]], bool]:
        """The tiles that cover the pairs, and whether they are too little work for threads."""
        quick = n_rows * self.n_genes * self.pair_seconds < 2 * _QUICK_SECONDS
        size = min(self.largest_tile, int((_TILE_SECONDS / self.pair_seconds) ** 0.5) + 1)
        if not quick:
            size = min(size, max(int((n_rows * self.n_genes) ** 0.5 / 4) + 1, self.smallest_tile))
        # Kernels take genes in groups, which whole multiples fill.
        size -= size % 32 if size > 32 else 0
        rows = [slice(start, min(start + size, n_rows)) for start in range(0, n_rows, size)]
        columns = rows + spans(n_rows, self.n_genes, size)
        return [(row, column) for k, row in enumerate(rows) for column in columns[k:]], quick

    def task(self, rows: slice, columns: slice) -> Task:
        """A portable task that forms one tile."""
        left = self.genes(rows)
        return partial(self.fill, left, left if rows == columns else self.genes(columns), rows == columns)

    def form(self, rows: slice, columns: slice) -> np.ndarray:
        return self.task(rows, columns)()


def _cut(arrays: Prepared, genes: slice) -> Prepared:
    return tuple(array[genes] for array in arrays)


def sliced(*arrays: np.ndarray) -> Callable[[slice], Prepared]:
    return partial(_cut, arrays)


def prepared(data: Dataset, prepare: Callable[[np.ndarray], Prepared]) -> Callable[[slice], Prepared]:
    """Apply a per-gene preparation once, or anew for each tile if large sparse data would not stay small."""
    if data.stays_sparse:
        return lambda genes: prepare(data.block(genes))
    blocks = data.blocks()
    if len(blocks) == 1:
        return sliced(*prepare(data.block(blocks[0])))
    shapes = prepare(data.block(slice(0, 1)))
    whole = tuple(np.empty((data.n_genes, *part.shape[1:]), part.dtype) for part in shapes)

    def prepare_block(genes: slice) -> None:
        for array, part in zip(whole, prepare(data.block(genes)), strict=True):
            array[genes] = part

    run_all(partial(prepare_block, genes) for genes in blocks)
    return sliced(*whole)


def largest_tile(data: Dataset) -> int:
    """Tall sparse data gets small tiles, since each makes its genes dense."""
    return int(np.clip(2**22 // data.n_samples, 16, 512)) if data.stays_sparse else 512


def _read_block(left: Prepared, right: Prepared, _: bool) -> np.ndarray:
    return left[0][:, right[1][0] : right[1][-1] + 1].copy()


def from_matrix(matrix: np.ndarray, **details: Any) -> Tiles:
    """Tiles of a matrix that is already known, with one row per regulator or per gene."""
    n_genes = matrix.shape[1]
    return Tiles(n_genes, sliced(matrix, np.arange(n_genes)), _read_block, 1.5e-9, details=details, matrix=matrix)


def reduce_tiles(tiles: Tiles, n_rows: int, reducer: Reducer, label: str | None = None) -> Iterator[Any]:
    """Yield `reducer(tile, rows, columns)` for every tile, in a fixed order."""
    plan, quick = tiles.plan(n_rows)

    if tiles.matrix is None:
        makers = [partial(tiles.task, *place) for place in plan]
        return run_portable(makers, label, quick=quick, then=lambda k, tile: reducer(tile, *plan[k]))

    def work(rows: slice, columns: slice) -> Any:
        return reducer(tiles.form(rows, columns), rows, columns)

    return run((partial(work, *place) for place in plan), len(plan), label, quick=quick)


def to_matrix(tiles: Tiles, n_rows: int | None = None, label: str | None = "Scoring pairs") -> np.ndarray:
    """The first `n_rows` rows of the matrix; all of them by default."""
    height = tiles.n_genes if n_rows is None else n_rows
    if tiles.matrix is not None:
        return tiles.matrix[:height]
    require_matrix(height, tiles.n_genes)
    matrix = np.empty((height, tiles.n_genes))

    def place(tile: np.ndarray, rows: slice, columns: slice) -> None:
        matrix[rows, columns] = tile
        if columns.stop <= height:
            mirror(matrix, (rows.start, rows.stop), (columns.start, columns.stop))

    list(reduce_tiles(tiles, height, place, label))
    return matrix


def require_matrix(n_rows: int, n_genes: int, copies: float = 1) -> None:
    require_memory(
        8 * copies * n_rows * n_genes,
        f"Work on a {n_rows:,} x {n_genes:,} matrix",
        "Keep fewer genes, or use infer() with top= and a method that streams: relevance, clr, ggm or priorpc.",
    )


def reusable(tiles: Tiles, n_rows: int) -> Tiles:
    """For methods that pass over the pairs twice: keep the values if they are few, else form them again."""
    if 8 * n_rows * tiles.n_genes > _KEPT_BYTES:
        return tiles
    return from_matrix(to_matrix(tiles, n_rows), **tiles.details)
