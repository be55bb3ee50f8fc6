"""What is known about the samples."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from grnbridge.runtime.rows import centred_basis

JOINT = "\t"
# A gene with less than this share of its spread left holds only rounding errors, if it was stored in 32 bits.
_ROUNDING = 1e-6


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
    columns: dict[str, str] = field(default_factory=dict)
    """The user's names for time, series and perturbed."""
    taken: np.ndarray | None = None
    """Where these samples stood in the input, unless they are all of it."""

    @property
    def positions(self) -> np.ndarray:
        return np.arange(len(self.names)) if self.taken is None else self.taken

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
        if not self.spent:
            return rows
        mean = rows.mean(axis=1, keepdims=True, dtype=float)
        rest = rows - mean
        before = np.ptp(rest, axis=1)
        rest -= (rest @ self.basis) @ self.basis.T
        rest[np.ptp(rest, axis=1) <= _ROUNDING * before] = 0
        rest += mean
        return rest

    def batch_codes(self) -> list[np.ndarray]:
        """For each covariate that names batches, the number of each sample's."""
        columns = () if self.covariates is None else self.covariates.select_dtypes(exclude="number").items()
        return [pd.factorize(column, sort=True)[0] for _, column in columns]

    @cached_property
    def batches(self) -> np.ndarray:
        """One number for the samples that share all their batches."""
        joint = np.zeros(len(self.names), int)
        for codes in self.batch_codes():
            joint = np.unique(joint * len(joint) + codes, return_inverse=True)[1]
        return joint

    def perturbations(self) -> Perturbations:
        from scipy.sparse import csr_array

        labels = pd.Series([] if self.perturbed is None else self.perturbed, dtype=object)
        hits = labels[labels != ""].str.split(JOINT).explode()
        rows, genes = pd.factorize(hits, sort=True)
        return Perturbations(genes, csr_array((np.ones(len(rows)), (rows, hits.index)), (len(genes), len(self.names))))

    def take(self, samples: np.ndarray) -> "Design":
        time, series, perturbed = (
            None if each is None else each[samples] for each in (self.time, self.series, self.perturbed)
        )
        covariates = None if self.covariates is None else self.covariates.iloc[samples]
        return Design(self.names[samples], time, series, perturbed, covariates, self.columns, self.positions[samples])

    def summary(self) -> dict[str, Any]:
        """What the design holds, in plain values."""
        found: dict[str, dict[str, Any]] = {}
        if self.time is not None:
            times = self.time[~np.isnan(self.time)]
            found["time"] = {"samples": len(times), "times": len(np.unique(times))}
        if self.series is not None:
            found["series"] = {"series": len(np.unique(self.series[self.series >= 0]))}
        if self.perturbed is not None:
            controls = int((self.perturbed == "").sum())
            genes = len(self.perturbations().genes)
            found["perturbed"] = {"genes": genes, "samples": len(self.names) - controls, "controls": controls}
        found = {role: {"column": self.columns.get(role, role), **counts} for role, counts in found.items()}
        if self.covariates is not None:
            found["covariates"] = {
                str(name): "numeric" if column.dtype.kind == "f" else f"{column.nunique():,} batches"
                for name, column in self.covariates.items()
            }
        return found
