"""What is known about the samples."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from grnbridge.runtime.rows import centred_basis

JOINT = "\t"


class Perturbations(NamedTuple):
    genes: pd.Index
    members: Any
    """A sparse matrix, genes x samples, with 1 where that gene was perturbed."""


@dataclass(frozen=True)
class Design:
    """One entry per sample in each field; a field is None if the experiment has no such thing."""

    names: pd.Index
    time: np.ndarray | None = None
    """NaN for a sample at steady state."""
    series: np.ndarray | None = None
    """The number of each sample's time series, or -1."""
    perturbed: np.ndarray | None = None
    """The name of the gene that was perturbed: empty for a control, and several joined by `JOINT`."""
    covariates: pd.DataFrame | None = None
    """Numeric columns are measurements, and the others name batches."""

    @cached_property
    def basis(self) -> np.ndarray:
        """Orthonormal columns, one entry per sample, that span the centred covariates."""
        if self.covariates is None:
            return np.zeros((len(self.names), 0))
        return centred_basis(pd.get_dummies(self.covariates).to_numpy(float).T)

    @property
    def spent(self) -> int:
        """The degrees of freedom that the covariates use up."""
        return self.basis.shape[1]

    def adjusted(self, rows: np.ndarray) -> np.ndarray:
        """Genes x samples, less what the covariates explain. Each gene keeps its mean."""
        return rows - (rows @ self.basis) @ self.basis.T if self.spent else rows

    def perturbations(self) -> Perturbations:
        from scipy.sparse import csr_array

        labels = pd.Series([] if self.perturbed is None else self.perturbed, dtype=object)
        hits = labels[labels != ""].str.split(JOINT).explode()
        rows, genes = pd.factorize(hits, sort=True)
        return Perturbations(genes, csr_array((np.ones(len(rows)), (rows, hits.index)), (len(genes), len(self.names))))

    def take(self, samples: np.ndarray) -> "Design":
        time, series, perturbed = (
            None if field is None else field[samples] for field in (self.time, self.series, self.perturbed)
        )
        covariates = None if self.covariates is None else self.covariates.iloc[samples]
        return Design(self.names[samples], time, series, perturbed, covariates)
