"""The plan of a simulated experiment: its controls, knockouts, time series and batches."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from grnbridge.errors import InputError, check_count, check_range

TIME_POINTS = 10


@dataclass(frozen=True)
class Experiment:
    """Samples come in this order: controls, each knockout's replicates, and one series after another."""

    n_genes: int
    controls: int
    knockouts: int
    replicates: int
    series: int
    time_points: int
    batches: int
    batch_effect: float

    def __post_init__(self) -> None:
        check_count('knockouts, unless "all",', self.knockouts)
        check_count("replicates", self.replicates, 1)
        check_count("series", self.series)
        check_count("time_points", self.time_points, 2)
        check_count("batches", self.batches)
        check_range("batch_effect", self.batch_effect, 0, 1e100)
        check_count("n_samples", self.controls, 0 if self.knockouts or self.series else 1)
        for name, default, needed in (
            ("replicates", 1, "knockouts"),
            ("time_points", TIME_POINTS, "series"),
            ("batch_effect", 1, "batches"),
        ):
            if getattr(self, name) != default and not getattr(self, needed):
                raise InputError(f"{name} has no effect without {needed}; say how many {needed} to simulate.")
        if self.knockouts > self.n_genes:
            raise InputError(f"knockouts is {self.knockouts:,}, but there are only {self.n_genes:,} genes.")
        if self.batches > (units := self.n_steady + self.series):
            raise InputError(f"batches is {self.batches:,}, but the samples and whole series fill at most {units:,}.")

    @property
    def n_steady(self) -> int:
        return self.controls + self.knockouts * self.replicates

    @property
    def n_samples(self) -> int:
        return self.n_steady + self.series * self.time_points

    def draw_knockouts(self, random: np.random.Generator) -> np.ndarray:
        """For each steady-state sample, the column of the gene that it lacks, or -1."""
        chosen = np.sort(random.choice(self.n_genes, self.knockouts, replace=False))
        return np.concatenate([np.full(self.controls, -1), chosen.repeat(self.replicates)])

    def draw_batches(self, random: np.random.Generator) -> np.ndarray:
        """Each sample's batch. Steady states and whole series are both dealt out evenly."""
        dealt = np.arange(self.n_steady + self.series) % self.batches
        steady, series = dealt[: self.n_steady], dealt[self.n_steady :]
        return np.concatenate([random.permutation(steady), series.repeat(self.time_points)])

    def table(self, samples: pd.Index, genes: pd.Index, knocked_out: np.ndarray, batch: np.ndarray) -> pd.DataFrame:
        design = pd.DataFrame(index=samples.rename("sample"))
        if self.knockouts:
            in_series = [""] * (self.n_samples - self.n_steady)
            design["perturbed"] = [*np.where(knocked_out < 0, "", genes[knocked_out]), *in_series]
        if self.series:
            series, time = np.divmod(np.arange(self.n_samples) - self.n_steady, self.time_points)
            design["series"] = [f"T{k + 1}" if k >= 0 else "" for k in series]
            design["time"] = np.where(series < 0, np.nan, time)
        if self.batches:
            # Text, since a covariate of numbers would be taken for a measurement.
            design["batch"] = [f"B{k + 1}" for k in batch]
        return design
