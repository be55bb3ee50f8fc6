"""The matrix whose partial correlations PC tests: correlations, or for mpdc squared distance correlations."""

from collections.abc import Callable, Sequence
from statistics import NormalDist

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.errors import InputError, check_choice, check_range
from grnbridge.measures.correlation import pearson
from grnbridge.measures.distance import distance_tiles
from grnbridge.measures.edge_values import pair_correlations
from grnbridge.measures.partial import Shrinkage, check_shrinkage, correlation_intensity, shrink_in_place
from grnbridge.measures.partial_distance import distance_intensity
from grnbridge.measures.tiles import from_matrix, to_matrix
from grnbridge.methods.pc.independence import FunctionTest, IndependenceTest, PartialCorrelationTest

# With more genes, the kernel works out just the correlations that it needs.
_DENSE_GENES = 5000
_DEFAULT_ALPHA = 0.01


UserTest = Callable[[str, str, tuple[str, ...]], float]


def z_threshold(alpha: float | None) -> float:
    level = _DEFAULT_ALPHA if alpha is None else alpha
    check_range("alpha", level, 1e-300, 1)
    return -NormalDist().inv_cdf(level / 2)


def check_cut_off(test: str | UserTest, alpha: float | None, threshold: float | Sequence[float] | None) -> None:
    if threshold is not None and (alpha is not None or callable(test)):
        raise InputError("Give alpha or threshold, not both; a test function returns p-values, so it takes alpha.")
    z_threshold(alpha)
    for value in () if threshold is None else np.ravel(threshold).tolist() or [None]:
        check_range("threshold", value, 0, np.inf)


class Evidence:
    def __init__(self, data: Dataset, test: str | UserTest, shrinkage: Shrinkage) -> None:
        self.function = test if callable(test) else None
        test = "pcor" if callable(test) else test
        check_choice("test, unless it is a function,", test, ("pcor", "mpdc"))
        check_shrinkage(shrinkage)
        self.data = data
        self.tiles = pearson(data) if test == "pcor" else distance_tiles(data, unbiased=False)
        if test == "mpdc" or shrinkage != 0 or data.n_genes <= _DENSE_GENES or data.n_genes <= data.n_samples:
            matrix = to_matrix(self.tiles)
            if test == "mpdc":
                shrink_in_place(matrix, distance_intensity(matrix, data.n_samples, shrinkage))
            elif shrinkage != 0:
                shrink_in_place(matrix, correlation_intensity(self.tiles, matrix, shrinkage))
            self.tiles = from_matrix(matrix)

    def values(self, source: np.ndarray, target: np.ndarray) -> np.ndarray:
        if self.tiles.matrix is None:
            return pair_correlations(self.data, source, target)
        return self.tiles.matrix[source, target]

    def test(self, alpha: float | None, threshold: float | None) -> IndependenceTest:
        if function := self.function:
            names = self.data.genes.tolist()
            return FunctionTest(
                lambda x, y, given: function(names[x], names[y], tuple(names[k] for k in given)),
                alpha or _DEFAULT_ALPHA,
            )
        threshold = z_threshold(alpha) if threshold is None else threshold
        if self.tiles.matrix is None:
            return PartialCorrelationTest.without_matrix(self.data, threshold)
        return PartialCorrelationTest(self.tiles.matrix, self.data.n_samples, threshold)
