"""Recognise what the values are, and find the factors that bring linear ones to a common log scale."""

from typing import NamedTuple

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.runtime.rows import standardise
from grnbridge.runtime.tasks import spans

# No logarithm of expression reaches this: 2 ** 25 is more reads than one gene gets.
_LARGEST_LOG = 25
# With fewer genes, what they share is as likely biology as depth.
_GENES_FOR_DEPTH = 10
# Centring fewer samples would take their skew away.
_SAMPLES_FOR_SKEW = 5


class Survey(NamedTuple):
    """What the checks look at: an even sample of the genes, and each sample's sums over all of them."""

    probe: np.ndarray
    totals: np.ndarray
    detected: np.ndarray
    batch: np.ndarray

    @classmethod
    def of(cls, data: Dataset) -> "Survey":
        totals, detected = np.zeros((2, data.n_samples))
        for genes in spans(0, data.n_genes, 1024):
            # SciPy would add float32 values in float32.
            part = data.values[genes].astype(float, copy=False)
            totals += np.ravel(part.sum(axis=0))
            detected += np.ravel((part != 0).sum(axis=0))
        return cls(data.as_measured().probe(), totals, detected, data.design.batches)

    def take(self, samples: np.ndarray) -> "Survey":
        return Survey(self.probe[:, samples], self.totals[samples], self.detected[samples], self.batch[samples])

    def batches(self, least: int) -> list[np.ndarray]:
        """The samples of each batch. Those of batches with fewer than `least` count as one."""
        pooled = np.where(np.bincount(self.batch)[self.batch] < least, -1, self.batch)
        return [np.flatnonzero(pooled == batch) for batch in np.unique(pooled)]


class Kind(NamedTuple):
    name: str
    linear: bool = False
    """It needs a logarithm."""
    sized: bool = False
    """Its samples differ by a factor, such as sequencing depth."""
    unit: float = 0.0
    """What one read amounts to; 0 if nothing was counted."""


def _most(of_samples: np.ndarray) -> bool:
    """By majority, so that a spoilt sample does not decide."""
    return bool(of_samples.mean() > 0.5)


def _skewness(rows: np.ndarray) -> float:
    unit = standardise(np.ascontiguousarray(rows))
    return float(np.median((unit * unit * unit).sum(axis=1))) * rows.shape[1] ** 0.5


def _within_batches(survey: Survey) -> np.ndarray:
    """A shift in a small batch would look like a long tail."""
    if not survey.batch.any():
        return survey.probe
    parts = (survey.probe[:, samples] for samples in survey.batches(_SAMPLES_FOR_SKEW))
    return np.hstack([part - part.mean(axis=1, keepdims=True) for part in parts])


def _least_amount(probe: np.ndarray) -> float:
    """The lowest values above 0 are single reads, in whatever units."""
    return float(np.quantile(probe[probe > 0], 0.05))


def recognise(survey: Survey) -> Kind:
    probe, totals = survey.probe, survey.totals
    # Subtracting a background leaves intensities a little below 0.
    if _most(probe.min(axis=0) < -0.01 * probe.max(axis=0)) or not (probe > 0).any():
        standard = np.allclose(probe.mean(axis=1), 0, atol=0.05) and abs(np.median(probe.std(axis=1)) - 1) < 0.15
        return Kind("z-scores" if standard else "logs or similar")
    zeros = (probe == 0).mean()
    if _most((probe == np.rint(probe)).all(axis=0)):
        mostly_unseen = zeros > 0.5 and np.median(probe[probe > 0]) <= 3
        return Kind("UMI counts" if mostly_unseen else "counts", True, True, 1.0)
    unit = _least_amount(probe) if zeros > 0.01 else 0.0
    is_large = _most(probe.max(axis=0) > _LARGEST_LOG) or (zeros > 0.5 and _most(probe.max(axis=1) > _LARGEST_LOG / 2))
    if _most(np.abs(totals / (np.median(totals) or 1) - 1) < 1e-3) and _skewness(probe.T) > 1:
        return Kind("TPM or CPM", True, True, unit)
    if is_large and _skewness(probe.T) > 1.5:
        return Kind("estimated or normalised counts" if unit else "intensities", True, True, unit)
    if not unit and _skewness(_within_batches(survey)) > 1:
        return Kind("skewed positive values", True)
    return Kind("logs or similar")


def _by_totals(survey: Survey) -> np.ndarray:
    shares = (survey.probe > 0).mean(axis=1)
    # Depth shows in how many genes a sample detects. Without it, totals only follow the few largest genes.
    if (survey.probe > 0).sum(axis=0).var() < 1.5 * (shares @ (1 - shares)):
        return np.ones(len(survey.totals))
    totals = np.maximum(survey.totals, 1e-3 * survey.totals.mean())
    return totals / np.median(totals)


def _by_ratios(seen: np.ndarray, unit: float) -> np.ndarray:
    logs = np.log(np.maximum(seen, seen[seen > 0].min() / 2))
    ratios = logs - logs.mean(axis=1, keepdims=True)
    sizes = np.median(ratios, axis=0)
    # Taking out a median that is only noise would make all genes correlate negatively.
    if sizes.var() < np.pi * (1.4826 * np.median(np.abs(ratios - sizes))) ** 2 / len(seen):
        return np.ones(len(sizes))
    # The median's own error would tie the most precise genes together, so these refine it, as in edgeR.
    near = np.abs(ratios - sizes)
    noise = unit / seen.mean(axis=1) + np.square(near).mean(axis=1) + 1e-12
    weights = (near <= np.quantile(near, 0.7, axis=0)) / noise[:, None]
    sizes = (weights * ratios).sum(axis=0) / weights.sum(axis=0)
    return np.exp(sizes - np.median(sizes))


def size_factors(survey: Survey, unit: float) -> np.ndarray:
    """Each sample's ratio to a typical sample, as in DESeq2; its total where too few genes are always seen."""
    if len(survey.probe) < _GENES_FOR_DEPTH:
        return np.ones(len(survey.totals))
    seen = survey.probe[(survey.probe > 0).mean(axis=1) > 0.95]
    return _by_totals(survey) if len(seen) < max(len(survey.probe) / 5, _GENES_FOR_DEPTH) else _by_ratios(seen, unit)


def log_factors(survey: Survey, kind: Kind, sized: bool) -> np.ndarray:
    """The f of log(1 + f x), for each sample: counts get one read added, and intensities next to nothing."""
    probe = survey.probe
    offset = kind.unit or _least_amount(probe) * (1.0 if (probe <= 0).mean() > 0.001 else 0.01)
    return 1 / offset / (size_factors(survey, kind.unit) if sized else np.ones(probe.shape[1]))
