"""Conditional independence tests in the form that the kernel takes."""

import ctypes
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.measures.edge_values import UnitRows, unit_rows
from grnbridge.measures.fisher import fisher_z
from grnbridge.methods.pc.kernel import Test
from grnbridge.runtime.jit import inlined, uncompiled
from grnbridge.runtime.tasks import current

_NO_MATRIX, _NO_ROWS = np.zeros((0, 0)), UnitRows()


@inlined
def fisher_statistic(squared_correlation: Any, n_samples: int, order: int) -> Any:
    """The size of Fisher's z, for numbers and arrays alike. Correlations within rounding of 1 tie."""
    return fisher_z(np.sqrt(np.minimum(squared_correlation, 1 - 1e-15)), n_samples, order)


class PartialCorrelationTest:
    """Independent if |atanh r| sqrt(n - |S| - 3) is at most `threshold`."""

    serial = False

    def __init__(self, matrix: np.ndarray, n_samples: int, threshold: float, unit: UnitRows = _NO_ROWS) -> None:
        self.compiled = Test(matrix, unit, 0)
        self.n_samples, self.threshold = n_samples, threshold

    @classmethod
    def without_matrix(cls, data: Dataset, threshold: float) -> "PartialCorrelationTest":
        return cls(_NO_MATRIX, data.n_effective, threshold, unit_rows(data))

    def limit(self, order: int) -> float | None:
        """The largest squared partial correlation that separates; None if the samples are too few to tell."""
        freedom = self.n_samples - order - 3
        return math.tanh(self.threshold / math.sqrt(freedom)) ** 2 if freedom > 0 else None

    def strength(self, least: np.ndarray, order: int) -> np.ndarray:
        """The test statistic, from the kernel's squared partial correlation."""
        z = uncompiled(fisher_statistic)(least, self.n_samples, order)
        return np.where(np.isfinite(least), z, np.inf)

    def stop_flag(self) -> np.ndarray:
        return current().stop

    def reraise(self) -> None:
        """Nothing can fail inside this test."""


class FunctionTest:
    """Independent if a Python function of (x, y, set), given as gene positions, returns at least `alpha`."""

    # A user's function need not be thread-safe.
    serial = True

    def __init__(self, p_value: Callable[[int, int, list[int]], float], alpha: float) -> None:
        self.alpha = alpha
        self._stop = np.zeros(1, np.int64)
        self._failure: BaseException | None = None

        def call(genes: "ctypes._Pointer[ctypes.c_int64]", size: int) -> float:
            try:
                p = float(p_value(genes[0], genes[1], genes[2:size]))
            except BaseException as error:
                # An exception cannot cross compiled code, so it waits here until the kernel has stopped.
                self._failure, self._stop[0], p = error, 1, math.nan
            return math.inf if math.isnan(p) else -p

        self._callback = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.POINTER(ctypes.c_int64), ctypes.c_int64)(call)
        self.compiled = Test(_NO_MATRIX, _NO_ROWS, ctypes.cast(self._callback, ctypes.c_void_p).value or 0)

    def limit(self, order: int) -> float | None:
        return -self.alpha

    def strength(self, least: np.ndarray, order: int) -> np.ndarray:
        """One minus the p-value."""
        return 1 + least

    def stop_flag(self) -> np.ndarray:
        return self._stop

    def reraise(self) -> None:
        if self._failure:
            raise self._failure


IndependenceTest = PartialCorrelationTest | FunctionTest
