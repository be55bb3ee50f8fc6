"""Pick the best edges from a stream of tiles."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.core.edges import Edges, best, concatenate
from grnbridge.measures.tiles import Tiles, reduce_tiles
from grnbridge.runtime.gpu import device_of
from grnbridge.runtime.jit import kernel
from grnbridge.runtime.memory import require_memory

Rescore = Callable[[np.ndarray, slice, slice], np.ndarray]
POSITIVE = float(np.finfo(float).tiny)
_BYTES_PER_EDGE = 90


@kernel
def _at_least(tile: np.ndarray, first_row: int, first_column: int, floor: float, signed: bool, upper: bool) -> tuple:
    source, target = np.empty(tile.size + 1, np.int32), np.empty(tile.size + 1, np.int32)
    values = np.empty(tile.size + 1)
    count = 0
    for i in range(tile.shape[0]):
        row = tile[i]
        for j in range(max(first_row + i + 1 - first_column, 0) if upper else 0, len(row)):
            if (abs(row[j]) if signed else row[j]) >= floor:
                source[count], target[count], values[count] = first_row + i, first_column + j, row[j]
                count += 1
    return source[:count].copy(), target[:count].copy(), values[:count].copy()


def _at_least_on_gpu(
    tile: np.ndarray, first_row: int, first_column: int, floor: float, signed: bool, upper: bool
) -> tuple:
    kept = (np.abs(tile) if signed else tile) >= floor
    rows, columns = np.nonzero(np.triu(kept, first_row + 1 - first_column) if upper else kept)
    return (first_row + rows).astype(np.int32), (first_column + columns).astype(np.int32), tile[rows, columns]


class Leaders:
    """Keeps the best edges of a stream of tiles in bounded memory."""

    def __init__(self, data: Dataset, top: int | None, floor: float = -np.inf) -> None:
        self.data, self.top, self.floor = data, top, floor

    def pick(self, tile: np.ndarray, rows: slice, columns: slice, signed: bool = False, upper: bool = True) -> Edges:
        """The tile's edges that can still reach the top. Safe on any thread, since the floor only rises."""
        at_least = _at_least if device_of(tile) == "cpu" else _at_least_on_gpu
        source, target, values = at_least(tile, rows.start, columns.start, self.floor, signed, upper)
        if signed:
            return Edges(source, target, np.abs(values), {"sign": np.sign(values).astype(np.int8)})
        return Edges(source, target, values)

    def gather(self, picked: Iterable[Edges]) -> Edges:
        parts, held, checked = [], 0, 2**20
        for part in picked:
            # Without a top the list can outgrow a GPU.
            parts.append(part if self.top else part.moved("cpu"))
            held += len(part)
            if self.top is None and held > 2 * checked:
                # How many pairs will pass a floor is not known beforehand.
                require_edges(checked := held, None)
            if self.top is not None and held > 2 * self.top:
                parts, held = [best(concatenate(parts), self.top, self.data)], self.top
                self.floor = float(parts[0].score.min())
        return best(concatenate(parts), self.top, self.data).moved("cpu")


def pair_count(data: Dataset) -> int:
    return data.n_regulators * (2 * data.n_genes - data.n_regulators - 1) // 2


def require_edges(count: int, top: int | None) -> None:
    held = count if top is None else min(count, top)
    require_memory(
        held * _BYTES_PER_EDGE, f"A list of {held:,} edges", "Keep fewer with top (--top), or give regulators."
    )


def select(
    tiles: Tiles,
    data: Dataset,
    top: int | None,
    *,
    signed: bool = False,
    floor: float = -np.inf,
    rescore: Rescore | None = None,
) -> Edges:
    """The best pairs that include a regulator and score at least `floor`."""
    leaders = Leaders(data, top, floor)

    def pick(tile: np.ndarray, rows: slice, columns: slice) -> Edges:
        return leaders.pick(rescore(tile, rows, columns) if rescore else tile, rows, columns, signed)

    picked = reduce_tiles(tiles, data.n_regulators, pick, "Ranking pairs", resident=rescore is None)
    return replace(leaders.gather(picked), details=dict(tiles.details))
