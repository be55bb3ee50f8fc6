"""Refuse HDF5 data that would not fit in memory, by the sizes that its file declares."""

import math
from contextlib import suppress
from typing import Any

import numpy as np

from grnbridge.runtime.atomic import FilePath, existing
from grnbridge.runtime.memory import DENSE_CELLS, require_memory

_BYTES_PER_NAME = 64
# A value and its place, once in the blocks and once in the whole.
_BYTES_PER_NONZERO = 16
_LEAST_DENSITY = 0.02
# Beyond any codec's ratio on real data: most of such a dataset was never written.
_HOLLOW_RATIO = 2000
_CORNER = 512


def _require(node: Any, n_bytes: float) -> None:
    require_memory(n_bytes, f"{node.file.filename}: reading it", "Use a smaller file, or more memory.")


def _matrix_bytes(matrix: Any) -> float:
    """A large dense matrix of mostly zeros is kept sparse, so its first values tell how much room it needs."""
    cells = math.prod(matrix.shape)
    dense = 2 * cells * matrix.dtype.itemsize
    if cells <= DENSE_CELLS or dense > 2 * _HOLLOW_RATIO * matrix.id.get_storage_size():
        return dense
    _require(matrix, math.prod(matrix.chunks or ()) * matrix.dtype.itemsize)
    corner = matrix[:_CORNER, :_CORNER]
    density = max(np.count_nonzero(corner) / corner.size, _LEAST_DENSITY)
    return dense if density > 0.5 else cells * density * _BYTES_PER_NONZERO


def _declared_bytes(node: Any) -> float:
    if hasattr(node, "keys"):
        # Links may lead in a circle, and this visits each object once.
        parts: list[Any] = []
        node.visititems(lambda _, part: parts.append(part))
        return sum(_declared_bytes(part) for part in parts if not hasattr(part, "keys"))
    if node.ndim == 2 and node.dtype.kind in "fiub":
        return _matrix_bytes(node)
    return math.prod(node.shape or ()) * (2 * node.dtype.itemsize + _BYTES_PER_NAME * (node.dtype.kind in "SO"))


def require_room(*nodes: Any, share: float = 1) -> None:
    """For that share of these datasets and groups."""
    if nodes:
        _require(nodes[0], share * sum(map(_declared_bytes, nodes)))


def require_room_for_axes(matrix: Any) -> None:
    """Each row and column gets a name, though the matrix be empty."""
    shape = matrix.attrs.get("shape", ()) if hasattr(matrix, "keys") else matrix.shape
    _require(matrix, _BYTES_PER_NAME * sum(map(int, shape)))


def check_h5ad(path: FilePath) -> None:
    """All but the chosen matrix, which is checked as it is loaded. The reader reports any other fault."""
    with suppress(ImportError, OSError, KeyError, TypeError):
        import h5py

        with h5py.File(existing(path), "r") as file:
            # Files from before anndata 0.8 are read whole.
            places = ("obs", "var", "raw/var") if "encoding-type" in file.attrs else ("/",)
            require_room(*(file[place] for place in places if place in file))
            for place in ("X", "raw/X", *(f"layers/{name}" for name in file.get("layers", ()))):
                if place in file:
                    require_room_for_axes(file[place])
