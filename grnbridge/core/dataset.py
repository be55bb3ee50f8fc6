"""Expression values with their genes and the design of their samples."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from grnbridge.core.design import Design
from grnbridge.core.names import name_order
from grnbridge.runtime.jit import kernel
from grnbridge.runtime.memory import DENSE_CELLS
from grnbridge.runtime.rows import standardise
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


def _logged(values: np.ndarray, factors: np.ndarray) -> np.ndarray:
    scaled = values * factors
    return np.log1p(np.maximum(scaled, 0, out=scaled), out=scaled)


def _tied_at_floor(rows: np.ndarray) -> np.ndarray:
    return np.count_nonzero(rows == rows.min(axis=1, keepdims=True), axis=1) > 1


def _adjusted_with_ties(design: Design, rows: np.ndarray) -> np.ndarray:
    """A gene with ties keeps its own values, and deals them out anew in the order of its adjusted normal scores."""
    from scipy.special import ndtri

    result, n = design.adjusted(rows), rows.shape[1]
    tied = np.flatnonzero(_tied_at_floor(rows) & (np.ptp(result, axis=1) > 0))
    scores, ladder = np.empty((len(tied), n)), ndtri((np.arange(n) + 0.5) / n)
    for row, scored in zip(rows[tied], scores, strict=True):
        # Seeded by the gene's own values, so that no two genes break their ties alike, and blocks do not matter.
        shuffled = np.random.default_rng(zlib.crc32(np.packbits(row > row.min()).tobytes())).permutation(n)
        scored[shuffled[np.argsort(row[shuffled], kind="stable")]] = ladder
    result[tied[:, None], np.argsort(design.adjusted(scores), axis=1)] = np.sort(rows[tied], axis=1)
    return result


@dataclass(frozen=True)
class Dataset:
    """Finite values, one row per gene. Genes are known by their positions, and the sources of edges come first."""

    values: Any
    """A float64 array in either memory order, or a CSR matrix. It is shared, and never changed."""
    genes: pd.Index
    n_regulators: int
    design: Design
    constant: tuple[str, ...] = ()
    steps: tuple[Callable[[np.ndarray], np.ndarray], ...] = ()
    """Per-gene transforms, applied to each block as it is taken."""
    device: str = "cpu"
    """Where matrix products over the genes are formed. The values themselves stay on the host."""
    log_factors: np.ndarray | None = None
    """For each sample, the f with which a value x stands for log(1 + f x). So sparse data stay sparse."""
    depth: np.ndarray | None = None
    """For each sample, a measure of its depth on a log scale, if the values show one."""
    rows: np.ndarray | None = None
    """Each gene's row of `values`, unless that is its own position. So choosing genes copies nothing. A source
    without values has -1, and reads as all zeros."""
    is_prepared: bool = False
    """All genes are in the same units, so that their levels can be compared."""

    @classmethod
    def unlabelled(cls, values: np.ndarray) -> "Dataset":
        samples = Design(pd.RangeIndex(values.shape[1]))
        return cls(np.ascontiguousarray(values, float), pd.RangeIndex(len(values)), len(values), samples)

    @property
    def n_genes(self) -> int:
        return len(self.genes)

    @property
    def n_samples(self) -> int:
        return self.values.shape[1]

    @property
    def n_effective(self) -> int:
        """The sample size for a test: the residual degrees of freedom, and one for the mean."""
        return self.n_samples - self.design.spent

    @property
    def stays_sparse(self) -> bool:
        return not isinstance(self.values, np.ndarray) and self.n_genes * self.n_samples > DENSE_CELLS

    @cached_property
    def measured(self) -> np.ndarray:
        return self.stored_rows(slice(None)) >= 0

    @cached_property
    def name_rank(self) -> np.ndarray:
        """Each name's place in name order, which breaks every tie."""
        return np.argsort(name_order(self.genes))

    def stored_rows(self, genes: slice | np.ndarray) -> np.ndarray:
        return (np.arange(self.n_genes) if self.rows is None else self.rows)[genes]

    def sparse_block(self, genes: slice | np.ndarray) -> Any:
        """Rows of sparse values on their log scale, before any step or adjustment."""
        stored = self.values[self.stored_rows(genes)].astype(float)
        if self.log_factors is not None:
            stored.data = _logged(stored.data, self.log_factors[stored.indices])
        return stored

    def block(self, genes: slice | np.ndarray) -> np.ndarray:
        """Dense rows. One array type, contiguous and writable, keeps Numba to one compilation of each kernel."""
        if not isinstance(self.values, np.ndarray):
            rows = self.sparse_block(genes).toarray()
        else:
            by_sample, places = self.values.flags.f_contiguous, self.stored_rows(genes)
            rows = _transposed(self.values.T, places) if by_sample else self.values[places]
            if self.log_factors is not None:
                rows = _logged(rows, self.log_factors)
        rows = np.require(rows, float, ["C", "W"])
        rows[~self.measured[genes]] = 0
        if any(step is not standardise for step in self.steps):
            rows = self.untied(rows)
        elif self.steps:
            rows = self.design.adjusted(rows)
        for step in self.steps:
            rows = step(rows)
        return self.design.adjusted(rows)

    def untied(self, rows: np.ndarray) -> np.ndarray:
        """Adjusted, apart from genes with ties: a nonlinear step would follow the batches that part their zeros."""
        return np.where(_tied_at_floor(rows)[:, None], rows, self.design.adjusted(rows)) if self.design.spent else rows

    def blocks(self) -> list[slice]:
        """Ranges of genes that stay small when dense."""
        return spans(0, self.n_genes, max(2**17 // self.n_samples, 8))

    def probe(self) -> np.ndarray:
        """An even sample of the genes. By name, so that a regulator list, which reorders them, changes nothing."""
        count = int(np.clip(2**21 // self.n_samples, 100, 2000))
        return self.block(np.argsort(self.name_rank)[:: -(-self.n_genes // count)])

    def as_measured(self) -> "Dataset":
        """Without the adjustment for covariates, which would part tied values."""
        return replace(self, design=replace(self.design, covariates=None))

    def as_stored(self) -> "Dataset":
        """Without the logarithm too."""
        return replace(self.as_measured(), log_factors=None)

    def given_depth(self) -> "Dataset":
        """With a curve in depth as covariates, for tests: low genes follow depth even when scaled."""
        if self.depth is None or self.n_effective < 20:
            return self
        curves = [standardise(self.depth[None])[0] ** power for power in (1, 2, 3)]
        covariates = pd.DataFrame(np.column_stack([self.design.basis, *curves]))
        return replace(self, design=replace(self.design, covariates=covariates))

    def with_ties(self) -> "Dataset":
        """For measures that are not linear. Adjusted, a gene's zeros would line up by batch, and so link all genes."""
        if self.steps or not self.design.spent:
            return self
        return self.as_measured().mapped(partial(_adjusted_with_ties, self.design))

    def mapped(self, step: Callable[[np.ndarray], np.ndarray]) -> "Dataset":
        return replace(self, steps=(*self.steps, step))

    def resampled(self, samples: np.ndarray) -> "Dataset":
        factors, depth = (None if each is None else each[samples] for each in (self.log_factors, self.depth))
        dense = isinstance(self.values, np.ndarray)
        values = np.take(self.values, samples, axis=1) if dense else self.values[:, samples]
        return replace(self, values=values, design=self.design.take(samples), log_factors=factors, depth=depth)

    def with_unmeasured(self, names: pd.Index) -> "Dataset":
        rows = np.append(self.stored_rows(slice(None)), np.full(len(names), -1))
        return replace(self, rows=rows, genes=self.genes.append(names))

    def with_genes(self, kept: np.ndarray, n_regulators: int | None = None) -> "Dataset":
        """The genes at these positions; all are regulators unless the first few are."""
        count = len(kept) if n_regulators is None else n_regulators
        return replace(self, rows=self.stored_rows(kept), genes=self.genes[kept], n_regulators=count)
