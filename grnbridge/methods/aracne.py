"""ARACNE (Margolin et al. 2006): drop the weakest edge of every triangle."""

from functools import partial
from typing import Annotated, Any

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.core.edges import Edges
from grnbridge.core.options import About
from grnbridge.methods.method import MeasureOption, Method
from grnbridge.methods.pruning import strengths
from grnbridge.runtime.jit import inlined, kernel
from grnbridge.runtime.lanes import WIDTH, greater, load, maximum, minimum, splat
from grnbridge.runtime.tasks import run_all, spans

_LIKELY_WITNESSES = 8
_Tolerance = Annotated[float, About("An edge stays unless both other sides of a triangle beat it by this much.", low=0)]


@inlined
def _is_indirect(a: np.ndarray, b: np.ndarray, strength: float, eps: float) -> bool:
    whole = len(a) - len(a) % (2 * WIDTH)
    for k in range(0, whole, 2 * WIDTH):
        detour = maximum(minimum(load(a, k), load(b, k)), minimum(load(a, k + WIDTH), load(b, k + WIDTH)))
        if greater(detour - splat(strength), splat(eps)):
            return True
    indirect = False
    for k in range(whole, len(a)):
        indirect |= min(a[k], b[k]) - strength > eps
    return indirect


@kernel
def _survivors(matrix: np.ndarray, first: int, last: int, eps: float) -> np.ndarray:
    size = matrix.shape[1]
    kept, detour = np.zeros((last - first, size), np.bool_), np.empty(size)
    for gene in range(first, last):
        row, reach = matrix[gene], min(gene, size)
        detour[:] = 0
        # The strongest neighbour in each stretch settles most of the gene's edges at once.
        for stretch in range(_LIKELY_WITNESSES):
            witness = size * stretch // _LIKELY_WITNESSES
            for k in range(witness, size * (stretch + 1) // _LIKELY_WITNESSES):
                witness = k if row[k] > row[witness] else witness
            near, onward = row[witness], matrix[witness]
            for k in range(reach):
                detour[k] = max(detour[k], min(near, onward[k]))
        for k in range(reach):
            if row[k] > 0 and detour[k] - row[k] <= eps:
                kept[gene - first, k] = not _is_indirect(row, matrix[k], row[k], eps)
    return kept


def direct_mask(matrix: np.ndarray, eps: float) -> np.ndarray:
    """Below the diagonal of a genes x regulators matrix: the edges that no detour beats by more than `eps`."""
    if matrix.size <= 2**17:
        return _survivors(matrix, 0, len(matrix), eps)
    blocks = spans(0, len(matrix), 2**17 // matrix.shape[1])
    return np.concatenate(
        run_all((partial(_survivors, matrix, part.start, part.stop, eps) for part in blocks), "Pruning")
    )


def aracne(
    data: Dataset, top: int | None, *, measure: MeasureOption = "mi", eps: _Tolerance = 0.0, **options: Any
) -> Edges:
    matrix, details = strengths(data, measure, options, 1 + (data.n_regulators < data.n_genes))
    # Tied edges both stay, so rounding must not part them.
    target, source = np.nonzero(direct_mask(matrix, eps + 1e-13 * float(matrix.max())))
    return Edges(source.astype(np.int32), target.astype(np.int32), matrix[target, source], details=dict(details))


ARACNE = Method(aracne, "The measure, unless the edge is the weakest of a triangle.")
