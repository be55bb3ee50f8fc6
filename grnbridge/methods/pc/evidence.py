"""The matrix whose partial correlations PC tests: correlations, or for mpdc squared distance correlations."""

from collections.abc import Callable, Sequence
from statistics import NormalDist
from typing import Annotated, Literal

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.core.options import About
from grnbridge.errors import InputError
from grnbridge.measures.correlation import pearson
from grnbridge.measures.distance import distance_tiles
from grnbridge.measures.edge_values import pair_correlations
from grnbridge.measures.partial import Shrinkage, correlation_intensity
from grnbridge.measures.partial_distance import distance_intensity
from grnbridge.measures.shrinkage import shrink_in_place
from grnbridge.measures.tiles import from_matrix, to_matrix
from grnbridge.methods.method import Resampling, Settings
from grnbridge.methods.pc.independence import FunctionTest, IndependenceTest, PartialCorrelationTest

# With more genes, the kernel works out just the correlations that it needs.
_DENSE_GENES = 5000
_DEFAULT_ALPHA = 0.01


UserTest = Callable[[str, str, tuple[str, ...]], float]
TestOption = Annotated[
    Literal["pcor", "mpdc"] | UserTest,
    About("The test of independence: partial correlation, mpdc, or a function (x, y, given) -> p of gene names."),
]
Alpha = Annotated[
    float | None, About("The level of Fisher's z test; None is 0.01, unless there is a threshold.", 1e-300, 1)
]
MaxOrder = Annotated[int | None, About("The largest conditioning set.", low=0)]
THRESHOLD = About("The cut-off on the test statistic, in place of alpha. For pc, a list makes an ensemble.", low=0)
N_CANDIDATES = About('Start from this many pairs; "auto" is 4 per gene.', low=1)


def z_threshold(alpha: float | None) -> float:
    level = _DEFAULT_ALPHA if alpha is None else alpha
    return -NormalDist().inv_cdf(level / 2)


def check_cut_off(test: str | UserTest, alpha: float | None, threshold: float | Sequence[float] | None) -> None:
    if threshold is not None and (alpha is not None or callable(test)):
        raise InputError("Give alpha or threshold, not both; a test function returns p-values, so it takes alpha.")


def alpha_displaces_threshold(given: Settings) -> Settings:
    return {"threshold": None} if "alpha" in given or callable(given.get("test")) else {}


def resampling(settings: Settings) -> Resampling:
    refusal = "Separating sets belong to one pass" if settings.get("separating_sets") else None
    return Resampling(settings["test"] != "mpdc", not callable(settings["test"]), refusal)


class Evidence:
    def __init__(self, data: Dataset, test: str | UserTest, shrinkage: Shrinkage) -> None:
        self.function = test if callable(test) else None
        test = "pcor" if callable(test) else test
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
        return PartialCorrelationTest(self.tiles.matrix, self.data.n_effective, threshold)
