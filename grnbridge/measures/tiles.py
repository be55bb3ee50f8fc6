"""The one driver that tiles, threads and reduces every all-pairs computation.

Regulators come first among the genes, so the pairs to score are those i < j with i < `n_rows`.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.runtime import gpu
from grnbridge.runtime.linalg import mirror
from grnbridge.runtime.memory import require_memory
from grnbridge.runtime.portable import results_travel, run_portable
from grnbridge.runtime.tasks import Task, run, run_all, spans

Prepared: TypeAlias = Any
"""A named tuple of arrays with one row per gene, of a type that each kind of tile has for itself."""
Reducer = Callable[[np.ndarray, slice, slice], Any]
Place = tuple[slice, slice]

_TILE_SECONDS = 0.3
_QUICK_SECONDS = 1e-3
_KEPT_BYTES = 2**29
_GPU_TILE_FACTOR = 4
# Prepared genes stay on the card for the next row of tiles while this much is free.
_GPU_RESERVE = 2**32


class Rows(NamedTuple):
    """Genes that are prepared as one vector each."""

    values: np.ndarray


class _Columns(NamedTuple):
    genes: slice


@dataclass
class Tiles:
    """A symmetric genes x genes matrix, any rectangle of which can be formed on its own."""

    n_genes: int
    genes: Callable[[slice], Prepared]
    """Whatever `fill` needs to know about a range of genes."""
    fill: Callable[[Prepared, Prepared, bool], np.ndarray]
    """(row genes, column genes, on the diagonal) -> a new tile. On the diagonal, only i <= j is read."""
    pair_seconds: float
    """A rough cost on one core, from which the tiles get their size."""
    largest_tile: int = 512
    smallest_tile: int = 1
    """Matrix products slow down on small tiles, which outweighs an even share of work."""
    details: dict[str, Any] = field(default_factory=dict)
    """What was estimated on the way, such as a shrinkage intensity."""
    matrix: np.ndarray | None = None
    """The values, if they are already known."""
    row_genes: Callable[[slice], Prepared] | None = None
    """In place of `genes` for the row side, if the two sides differ."""
    threads_itself: bool = False
    """`fill` shares its work among threads, so a few genes need not be cut into small tiles."""
    portable: bool = True
    """Worth sending to a cluster, or keeping in a checkpoint."""
    device: str = "cpu"
    """Where `fill` runs, or where `matrix` lies."""
    dtype: type = np.float64

    def plan(self, n_rows: int) -> tuple[list[Place], bool]:
        """The tiles that cover the pairs, and whether they are too little work for threads."""
        quick = n_rows * self.n_genes * self.pair_seconds < 2 * _QUICK_SECONDS
        size = min(self.largest_tile, int((_TILE_SECONDS / self.pair_seconds) ** 0.5) + 1)
        if n_rows == self.n_genes <= size and (quick or self.threads_itself):
            return [(slice(0, n_rows),) * 2], True
        if self.device != "cpu":
            size = _GPU_TILE_FACTOR * self.largest_tile
        elif not quick:
            size = min(size, max(int((n_rows * self.n_genes) ** 0.5 / 4) + 1, self.smallest_tile))
        # Kernels take genes in groups, which whole multiples fill.
        size -= size % 32 if size > 32 else 0
        rows = [slice(start, min(start + size, n_rows)) for start in range(0, n_rows, size)]
        columns = rows + spans(n_rows, self.n_genes, size)
        return [(row, column) for k, row in enumerate(rows) for column in columns[k:]], quick

    def with_row_sides(self, plan: list[Place]) -> Iterator[tuple[Prepared, slice, slice]]:
        """Each place with its row genes, which are prepared once for a whole row of tiles."""
        prepared_rows = None
        for rows, columns in plan:
            if rows != prepared_rows:
                prepared_rows, left = rows, (self.row_genes or self.genes)(rows)
            yield left, rows, columns

    def task(self, left: Prepared, rows: slice, columns: slice) -> Task:
        """A portable task that forms one tile for the host."""
        fill = self.fill if self.device == "cpu" else partial(gpu.round_trip, self.fill)
        diagonal = rows == columns
        return partial(fill, left, left if diagonal and not self.row_genes else self.genes(columns), diagonal)

    def form(self, rows: slice, columns: slice) -> np.ndarray:
        return self.task((self.row_genes or self.genes)(rows), rows, columns)()


def _cut(arrays: Prepared, genes: slice) -> Prepared:
    return arrays._make(array[genes] for array in arrays)


def sliced(arrays: Prepared) -> Callable[[slice], Prepared]:
    return partial(_cut, arrays)


def prepared(data: Dataset, prepare: Callable[[np.ndarray], Prepared]) -> Callable[[slice], Prepared]:
    """Apply a per-gene preparation once, or anew for each tile if large sparse data would not stay small."""
    if data.stays_sparse:
        return lambda genes: prepare(data.block(genes))
    blocks = data.blocks()
    if len(blocks) == 1:
        return sliced(prepare(data.block(blocks[0])))
    shapes = prepare(data.block(slice(0, 1)))
    whole = shapes._make(np.empty((data.n_genes, *part.shape[1:]), part.dtype) for part in shapes)

    def prepare_block(genes: slice) -> None:
        for array, part in zip(whole, prepare(data.block(genes)), strict=True):
            array[genes] = part

    run_all(partial(prepare_block, genes) for genes in blocks)
    return sliced(whole)


def largest_tile(data: Dataset) -> int:
    """Tall sparse data gets small tiles, since each makes its genes dense."""
    return int(np.clip(2**22 // data.n_samples, 16, 512)) if data.stays_sparse else 512


def _read_block(left: Rows, right: _Columns, _: bool) -> np.ndarray:
    return left.values[:, right.genes].copy()


def from_matrix(matrix: np.ndarray, **details: Any) -> Tiles:
    """Tiles of a matrix that is already known, with one row per regulator or per gene."""
    tiles = Tiles(matrix.shape[1], _Columns, _read_block, 1.5e-9, row_genes=sliced(Rows(matrix)), portable=False)
    tiles.matrix, tiles.details, tiles.device = matrix, details, gpu.device_of(matrix)
    tiles.dtype = matrix.dtype.type
    return tiles


def _formed_on_gpu(tiles: Tiles, plan: list[Place]) -> Iterator[tuple[np.ndarray, slice, slice]]:
    held: dict[int, Prepared] = {}

    def uploaded(genes: slice) -> Prepared:
        if genes.start not in held:
            if gpu.free_memory() < _GPU_RESERVE:
                held.clear()
            held[genes.start] = gpu.uploaded(tiles.genes(genes))
        return held[genes.start]

    for left, rows, columns in replace(tiles, genes=uploaded).with_row_sides(plan):
        yield tiles.fill(gpu.uploaded(left), uploaded(columns), rows == columns), rows, columns


def reduce_tiles(
    tiles: Tiles, n_rows: int, reducer: Reducer, label: str | None = None, *, resident: bool = False
) -> Iterator[Any]:
    """Yield `reducer(tile, rows, columns)` for every tile, in a fixed order.

    A `resident` reducer also takes tiles that lie on the GPU. Any other gets them on the host.
    """
    plan, quick = tiles.plan(n_rows)
    travel = tiles.portable and results_travel()
    if tiles.device != "cpu" and not travel:
        formed = _formed_on_gpu(tiles, plan)
        tasks = (partial(reducer, tile if resident else gpu.staged(tile), *place) for tile, *place in formed)
        return run(tasks, len(plan), label, quick=quick, serial=resident, backlog=1)
    makers = (partial(tiles.task, *sides) for sides in tiles.with_row_sides(plan))
    return run_portable(
        makers, len(plan), label, quick=quick, here=not travel, then=lambda k, tile: reducer(tile, *plan[k])
    )


def to_matrix(
    tiles: Tiles, n_rows: int | None = None, label: str | None = "Scoring pairs", *, resident: bool = False
) -> np.ndarray:
    """The first `n_rows` rows of the matrix, all by default; on the host unless `resident`."""
    height = tiles.n_genes if n_rows is None else n_rows
    device = tiles.device if resident else "cpu"
    if tiles.matrix is not None and tiles.device == device:
        return tiles.matrix[:height]
    require_matrix(height, tiles.n_genes, np.dtype(tiles.dtype).itemsize / 8, device)
    matrix = gpu.empty((height, tiles.n_genes), device, tiles.dtype)

    def place(tile: np.ndarray, rows: slice, columns: slice) -> None:
        matrix[rows, columns] = gpu.moved(tile, device)
        if columns.stop <= height:
            mirror(matrix, rows, columns)

    list(reduce_tiles(tiles, height, place, label, resident=resident))
    return matrix


def by_gene(matrix: np.ndarray) -> np.ndarray:
    """Regulators x genes as contiguous genes x regulators; a square one is symmetric, and needs no copy."""
    return matrix if len(matrix) == matrix.shape[1] else np.ascontiguousarray(matrix.T)


def require_matrix(n_rows: int, n_genes: int, copies: float = 1, device: str = "cpu") -> None:
    require_memory(
        8 * copies * n_rows * n_genes,
        f"Work on a {n_rows:,} x {n_genes:,} matrix",
        "Keep fewer genes, or use infer() with top= and a method that streams: relevance, clr, ggm or priorpc.",
        device,
    )


def reusable(tiles: Tiles, n_rows: int) -> Tiles:
    """For methods that pass over the pairs twice: keep the values if they are few, else form them again."""
    if 8 * n_rows * tiles.n_genes > _KEPT_BYTES:
        return tiles
    return from_matrix(to_matrix(tiles, n_rows), **tiles.details)
