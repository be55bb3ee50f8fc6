"""What is known about the samples."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Design:
    """One entry per sample in each field; a field is None if the experiment has no such thing."""

    names: pd.Index
    time: np.ndarray | None = None
    """NaN for a sample at steady state."""
    series: np.ndarray | None = None
    """The number of each sample's time series, or -1."""
    perturbed: np.ndarray | None = None
    """The name of the gene that was perturbed, or an empty one."""
    covariates: pd.DataFrame | None = None
    """Numeric columns are measurements, and the others name batches."""

    def take(self, samples: np.ndarray) -> "Design":
        time, series, perturbed = (
            None if field is None else field[samples] for field in (self.time, self.series, self.perturbed)
        )
        covariates = None if self.covariates is None else self.covariates.iloc[samples]
        return Design(self.names[samples], time, series, perturbed, covariates)
