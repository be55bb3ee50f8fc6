"""With more genes than samples, an inverse over the genes follows from one over the samples.

U holds the standardised genes in its rows. Such an inverse is made of the products of the rows of U W, for a
samples x samples matrix W, so its tiles need no genes x genes matrix, and sparse data need not be dense at once.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.measures.correlation import product_tile, product_tiles
from grnbridge.measures.tiles import Rows, Tiles, sliced, to_matrix
from grnbridge.runtime.gpu import moved
from grnbridge.runtime.linalg import add_to_diagonal, inverse_cholesky, multiply
from grnbridge.runtime.tasks import interruptible, spans


def _blocks(data: Dataset, units: Tiles, n_genes: int) -> list[slice]:
    return spans(0, n_genes, units.largest_tile if data.stays_sparse else n_genes)


def sample_products(data: Dataset, units: Tiles, n_genes: int) -> np.ndarray:
    """U'U over the first `n_genes` genes of the Pearson tiles `units`, on the data's device."""

    def over(genes: slice) -> np.ndarray:
        by_sample = moved(units.genes(genes).values, data.device).T
        tiles = product_tiles(len(by_sample), by_sample.shape[1], sliced(Rows(by_sample)), data.device)
        return to_matrix(replace(tiles, portable=False, dtype=units.dtype), label=None, resident=True)

    first, *others = _blocks(data, units, n_genes)
    total = over(first)
    for genes in others:
        total += over(genes)
    return total


def ridge_root(products: np.ndarray, weight: float, ridge: float) -> np.ndarray:
    """The W with W W' = weight x inverse(weight x U'U + ridge x I). Spoils `products`."""
    products *= weight
    add_to_diagonal(products, ridge)
    root = interruptible(partial(inverse_cholesky, products), quick=len(products) < 1000)
    root *= weight**0.5
    return root.T


def _squared_lengths(rows: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", rows, rows)[:, None]


def projected(
    data: Dataset, units: Tiles, root: np.ndarray, scaling: Callable[[np.ndarray], np.ndarray] | None = None
) -> Tiles:
    """Tiles of the products of the rows of U W, each row scaled by `scaling` of its squared length."""

    def project(genes: slice) -> np.ndarray:
        return multiply(moved(units.genes(genes).values, data.device), root)

    if not data.stays_sparse:
        factor = project(slice(None))
        if scaling:
            factor *= scaling(_squared_lengths(factor))
        return replace(units, genes=sliced(Rows(factor)), fill=product_tile)
    scale = np.ones((data.n_genes, 1))
    if scaling:
        for genes in _blocks(data, units, data.n_genes):
            scale[genes] = moved(scaling(_squared_lengths(project(genes))), "cpu")

    def columns(genes: slice) -> Rows:
        return Rows(units.genes(genes).values * scale[genes])

    def rows(genes: slice) -> Rows:
        # All of W W' goes to the side that is prepared once for a whole row of tiles.
        return Rows(multiply(project(genes), root.T) * moved(scale[genes], data.device))

    return replace(units, genes=columns, row_genes=rows, fill=product_tile)
