"""The matrix whose partial correlations PC tests: correlations, or for mpdc squared distance correlations."""

import numpy as np

from grnbridge.errors import InputError, check_choice
from grnbridge.io.dataset import Dataset
from grnbridge.measures.correlation import pearson
from grnbridge.measures.distance import distance_tiles
from grnbridge.measures.edge_values import pair_correlations
from grnbridge.measures.partial import Shrinkage, check_shrinkage, correlation_intensity, shrink_in_place
from grnbridge.measures.tiles import from_matrix, to_matrix
from grnbridge.networks.pc.independence import PartialCorrelationTest

# With more genes, the kernel works out just the correlations that it needs.
_DENSE_GENES = 5000


class Evidence:
    def __init__(self, data: Dataset, test: str, shrinkage: Shrinkage) -> None:
        check_choice("test, unless it is a function,", test, ("pcor", "mpdc"))
        check_shrinkage(shrinkage)
        if test == "mpdc" and shrinkage == "auto":
            raise InputError('The mpdc test takes a number as its shrinkage, not "auto".')
        self.data = data
        self.tiles = pearson(data) if test == "pcor" else distance_tiles(data, unbiased=False)
        if test == "mpdc" or shrinkage != 0 or data.n_genes <= _DENSE_GENES or data.n_genes <= data.n_samples:
            matrix = to_matrix(self.tiles)
            if shrinkage != 0:
                shrink_in_place(matrix, correlation_intensity(self.tiles, matrix, shrinkage))
            self.tiles = from_matrix(matrix)

    def values(self, source: np.ndarray, target: np.ndarray) -> np.ndarray:
        if self.tiles.matrix is None:
            return pair_correlations(self.data, source, target)
        return self.tiles.matrix[source, target]

    def test(self, threshold: float) -> PartialCorrelationTest:
        if self.tiles.matrix is None:
            return PartialCorrelationTest.without_matrix(self.data, threshold)
        return PartialCorrelationTest(self.tiles.matrix, self.data.n_samples, threshold)
