"""What ARACNE and MRNET share: every gene's strength with every regulator, held as one matrix."""

from typing import Any

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.measures.table import find_measure, measure_tiles
from grnbridge.measures.tiles import by_gene, require_matrix, to_matrix


def strengths(data: Dataset, measure: str, options: dict[str, Any], copies: float) -> tuple[np.ndarray, dict[str, Any]]:
    """Genes x regulators, non-negative, and 0 for a gene with itself; then the measure's details."""
    require_matrix(data.n_regulators, data.n_genes, copies)
    tiles = measure_tiles(data, measure, **options)
    matrix = to_matrix(tiles, data.n_regulators)
    if find_measure(measure).signed:
        np.abs(matrix, out=matrix)
    else:
        np.maximum(matrix, 0, out=matrix)
    np.fill_diagonal(matrix, 0)
    return by_gene(matrix), tiles.details
