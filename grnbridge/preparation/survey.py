"""The part of the values that the decisions rest on."""

from typing import NamedTuple

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.runtime.tasks import spans


class Sums(NamedTuple):
    """For each sample, over all genes."""

    totals: np.ndarray
    detected: np.ndarray

    @classmethod
    def of(cls, data: Dataset) -> "Sums":
        totals, detected = np.zeros((2, data.n_samples))
        for genes in spans(0, data.values.shape[0], 1024):
            # SciPy would add float32 values in float32.
            part = data.values[genes].astype(float, copy=False)
            totals += np.ravel(abs(part).sum(axis=0))
            detected += np.ravel((part != 0).sum(axis=0))
        return cls(totals, detected)


class Survey(NamedTuple):
    """An even sample of the genes, and each sample's sums over all of them."""

    probe: np.ndarray
    totals: np.ndarray
    detected: np.ndarray
    batch: np.ndarray

    @classmethod
    def of(cls, data: Dataset, sums: Sums) -> "Survey":
        return cls(data.as_measured().probe(), *sums, data.design.batches)

    def take(self, samples: np.ndarray) -> "Survey":
        if len(samples) == len(self.totals):
            return self
        return Survey(self.probe[:, samples], self.totals[samples], self.detected[samples], self.batch[samples])

    def batches(self, least: int) -> list[np.ndarray]:
        """The samples of each batch. Those of batches with fewer than `least` count as one."""
        pooled = np.where(np.bincount(self.batch)[self.batch] < least, -1, self.batch)
        return [np.flatnonzero(pooled == batch) for batch in np.unique(pooled)]

    def well_seen(self) -> np.ndarray:
        """The rows of the probe that are nearly never 0."""
        return self.probe[(self.probe != 0).mean(axis=1) > 0.95]


def outlying(values: np.ndarray, least: float = 0) -> np.ndarray:
    """More than 8 median deviations from the median, and more than `least`."""
    gaps = np.abs(values - np.median(values))
    return gaps > max(least, 8 * np.median(gaps))
