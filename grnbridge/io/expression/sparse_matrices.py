"""Sparse and on-disk matrices, brought to CSR in their own number type."""

from typing import Any

import numpy as np

from grnbridge.errors import InputError
from grnbridge.io.expression.hdf5_sizes import require_room
from grnbridge.runtime.memory import DENSE_CELLS
from grnbridge.runtime.tasks import spans

_BLOCK_CELLS = 2**24
_ALL = slice(None)


def with_data(rows: Any, data: np.ndarray) -> Any:
    """A CSR array of `data` in the places of `rows`, whose indices it shares if they are int32 or must be wider."""
    from scipy.sparse import csr_array

    index = np.int32 if max(len(data), *rows.shape) < 2**31 else np.int64
    return csr_array((data, rows.indices.astype(index, copy=False), rows.indptr.astype(index, copy=False)), rows.shape)


def check_places(matrix: Any) -> None:
    """SciPy's own check passes over a matrix whose last offset is not positive, and its kernels trust the offsets."""
    matrix.check_format()
    if (matrix.indptr[1:] < matrix.indptr[:-1]).any():
        raise ValueError("the offsets of its sparse matrix are out of order")


def by_gene(x: Any) -> Any:
    """Genes x samples in canonical CSR, from sparse samples x genes. `x` is not changed, and may be shared."""
    if x.ndim != 2 or x.dtype.kind not in "fiub":
        raise InputError(f"Expression must be a samples x genes table of real numbers; got {x.dtype}, {x.shape}.")
    rows = x.tocsc().T
    if x.format == "coo" and rows.nnz < x.nnz:
        # Repeated cells were added up in a type that may be too small.
        rows = type(x)((x.data.astype(float), (x.row, x.col)), x.shape).tocsc().T
    rows = with_data(rows, rows.data.astype(np.uint8) if rows.dtype == bool else rows.data)
    if not rows.has_sorted_indices:
        rows = rows.sorted_indices()
    if not rows.has_canonical_format:
        rows = with_data(rows.copy(), rows.data.astype(float))
        rows.sum_duplicates()
    return rows


def _mostly_zeros(stored: Any, blocks: list[slice]) -> bool:
    return 2 * sum(np.count_nonzero(stored[block]) for block in blocks) < stored.size


def loaded(stored: Any, samples: Any = _ALL, genes: Any = _ALL) -> Any:
    """Part of a matrix on disk, read in blocks. A dense one stays so unless it is large and mostly zeros."""
    from scipy.sparse import csr_array, vstack

    if len(stored.shape) != 2:
        raise InputError(f"Expression must have two dimensions, samples x genes; got shape {stored.shape}.")
    layout = getattr(stored, "format", "dense")
    flip = -1 if layout == "csc" else 1
    (length, width), (along, across) = stored.shape[::flip], (samples, genes)[::flip]
    wanted, order = np.unique(np.arange(length)[along], return_inverse=True)
    columns = np.atleast_1d(np.arange(width)[across])
    if not len(wanted) or not len(columns):
        return np.empty((len(wanted), len(columns))[::flip])
    if hasattr(node := getattr(stored, "group", stored), "file"):
        require_room(node, share=len(wanted) / length * len(columns) / width)
    blocks = spans(int(wanted[0]), int(wanted[-1]) + 1, max(_BLOCK_CELLS // width, 1))
    sparse = layout != "dense" or (len(order) * len(columns) > DENSE_CELLS and _mostly_zeros(stored, blocks))
    every_column = np.array_equal(columns, np.arange(width))

    def read(block: slice) -> Any:
        part = stored[:, block].T if layout == "csc" else stored[block]
        rows = wanted[slice(*np.searchsorted(wanted, [block.start, block.stop]))] - block.start
        part = part if len(rows) == part.shape[0] else part[rows]
        part = part if every_column else part[:, columns]
        # SciPy has no sparse float16.
        return csr_array(part.astype(np.float32) if part.dtype == np.float16 else part) if sparse else part

    whole = vstack(list(map(read, blocks)), "csr") if sparse else np.vstack(list(map(read, blocks)))
    if not np.array_equal(order, np.arange(len(wanted))):
        whole = whole[order]
    return whole.T if layout == "csc" else whole
