"""Expression values with their genes and the design of their samples."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from grnbridge.core.design import Design
from grnbridge.core.names import name_order
from grnbridge.runtime.jit import kernel
from grnbridge.runtime.memory import DENSE_CELLS
from grnbridge.runtime.tasks import spans

MIN_SAMPLES = 4


@kernel
def _transposed(by_sample: np.ndarray, genes: np.ndarray) -> np.ndarray:
    n = len(by_sample)
    rows = np.empty((len(genes), n))
    for first in range(0, n, 32):
        for k, gene in enumerate(genes):
            part = rows[k, first : first + 32]
            for step in range(len(part)):
                part[step] = by_sample[np.uint64(first + step), np.uint64(gene)]
    return rows


@dataclass(frozen=True)
class Dataset:
    """Finite values of genes that vary, one row per gene, regulators first."""

    values: Any
    """A float64 array in either memory order, or a CSR matrix. It may be the user's own, and is never changed."""
    genes: pd.Index
    n_regulators: int
    design: Design
    constant: tuple[str, ...] = ()
    steps: tuple[Callable[[np.ndarray], np.ndarray], ...] = ()
    """Per-gene transforms, applied to each block as it is taken."""
    device: str = "cpu"
    """Where matrix products over the genes are formed. The values themselves stay on the host."""
    spent: int = 0
    """The degrees of freedom that preparation has used up, such as one for each covariate."""

    @classmethod
    def unlabelled(cls, values: np.ndarray) -> "Dataset":
        samples = Design(pd.RangeIndex(values.shape[1]))
        return cls(np.ascontiguousarray(values, float), pd.RangeIndex(len(values)), len(values), samples)

    @property
    def n_genes(self) -> int:
        return self.values.shape[0]

    @property
    def n_samples(self) -> int:
        return self.values.shape[1]

    @property
    def n_effective(self) -> int:
        """The sample size for a test: the residual degrees of freedom, and one for the mean."""
        return self.n_samples - self.spent

    @property
    def stays_sparse(self) -> bool:
        return not isinstance(self.values, np.ndarray) and self.n_genes * self.n_samples > DENSE_CELLS

    @cached_property
    def name_rank(self) -> np.ndarray:
        """Each gene's place in name order, which breaks every tie."""
        return np.argsort(name_order(self.genes))

    def block(self, genes: slice | np.ndarray) -> np.ndarray:
        """Dense rows. One array type, contiguous and writable, keeps Numba to one compilation of each kernel."""
        if not isinstance(self.values, np.ndarray):
            rows = self.values[genes].toarray()
        elif self.values.flags.f_contiguous:
            rows = _transposed(self.values.T, np.arange(self.n_genes)[genes])
        elif not ((rows := self.values[genes]).flags.c_contiguous and rows.flags.writeable):
            rows = rows.copy()
        for step in self.steps:
            rows = step(rows)
        return rows

    def blocks(self) -> list[slice]:
        """Ranges of genes that stay small when dense."""
        return spans(0, self.n_genes, max(2**17 // self.n_samples, 8))

    def mapped(self, step: Callable[[np.ndarray], np.ndarray]) -> "Dataset":
        return replace(self, steps=(*self.steps, step))

    def resampled(self, samples: np.ndarray) -> "Dataset":
        return replace(self, values=self.values[:, samples], design=self.design.take(samples))
