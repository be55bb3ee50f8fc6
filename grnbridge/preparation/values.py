"""Recognise what the values are. All that hangs on it is whether they need a logarithm."""

from typing import NamedTuple

import numpy as np

from grnbridge.choices import Values
from grnbridge.preparation.survey import Survey, outlying
from grnbridge.runtime.rows import standardise

# No logarithm of expression reaches this, and no Ct value.
LARGEST_LOG = 45
# Across the genes of a sample, logs are skewed by up to about 2.5, and linear values by 3.5 and more.
_SKEW_OF_LOGS, _SKEW_OF_LINEAR = 2.0, 4.0
# Centring fewer samples would take their skew away.
_SAMPLES_FOR_SKEW = 5


class Kind(NamedTuple):
    name: str
    reason: str
    linear: bool = False
    """It needs a logarithm."""
    sized: bool = False
    """Its samples surely differ by a factor, such as sequencing depth."""
    unit: float = 0.0
    """What one read amounts to; 0 if nothing was counted."""
    centred: bool = False
    """The genes' levels are gone, and with them the scale on which depth would show."""
    doubtful: bool = False


def _skewness(rows: np.ndarray) -> float:
    unit = standardise(np.ascontiguousarray(rows))
    return float(np.median((unit * unit * unit).sum(axis=1))) * rows.shape[1] ** 0.5 if len(rows) else 0.0


def _skewness_above_zero(probe: np.ndarray) -> float:
    """Of the typical sample."""
    samples = probe.T[:: -(-probe.shape[1] // 50)]
    return float(np.median([_skewness(sample[None, sample > 0]) for sample in samples if (sample > 0).any()] or 0))


def _skewness_of_genes(survey: Survey) -> float:
    """Within batches, since a shift in a small one would look like a long tail."""
    seen = survey.well_seen()
    parts = (seen[:, samples] for samples in survey.batches(_SAMPLES_FOR_SKEW))
    return _skewness(np.hstack([part - part.mean(axis=1, keepdims=True) for part in parts]))


def least_amount(probe: np.ndarray) -> float:
    """The lowest values above 0 are single reads, in whatever units."""
    return float(np.quantile(probe[probe > 0], 0.05))


def _step(probe: np.ndarray) -> float:
    """The number of which most values, and the commonest ones, are whole multiples; or 0."""
    positive = probe[probe > 0]
    positive = positive[:: -(-len(positive) // 20_000)]
    distinct, counts = np.unique(positive, return_counts=True)
    commonest = np.sort(distinct[np.argsort(-counts, kind="stable")[:5]])

    def whole(values: np.ndarray, step: float) -> np.ndarray:
        return np.abs(values / step - np.rint(values / step)) < 1e-4

    # Logs that were rounded have finer steps.
    steps = (step for step in (1.0, float(np.diff(commonest, prepend=0).min())) if step >= 0.25)
    return next((step for step in steps if whole(commonest, step).all() and whole(positive, step).mean() > 0.5), 0.0)


def _with_negative_values(probe: np.ndarray) -> Kind:
    means, variances = probe.mean(axis=1), probe.var(axis=1)
    if np.allclose(means, 0, atol=0.05) and abs(np.median(variances) ** 0.5 - 1) < 0.15:
        return Kind("z-scores", "each gene has mean 0 and variance 1", centred=True)
    return Kind("logs or similar", "some are well below 0", centred=bool(np.mean(means**2) < 4 * variances.mean()))


def _unit(probe: np.ndarray) -> float:
    return least_amount(probe) if (probe == 0).mean() > 0.01 else 0.0


def recognise(survey: Survey) -> Kind:
    """By the typical samples, so that a spoilt one does not decide."""
    survey = survey.take(np.flatnonzero(~outlying(np.log(survey.probe.std(axis=0) + 1e-300), np.log(2))))
    probe, totals, top = survey.probe, survey.totals, survey.probe.max(axis=0)
    # Subtracting a background leaves intensities a little below 0.
    if (probe.min(axis=0) < -0.01 * top).mean() > 0.5 or not (probe > 0).any():
        return _with_negative_values(probe)
    if step := _step(probe):
        sparse = (probe == 0).mean() > 0.5 and np.median(probe[probe > 0]) <= 3 * step
        reason = "they are whole numbers" if step == 1 else f"they are multiples of {step:.3g}"
        return Kind("UMI counts" if sparse else "counts", reason, True, True, step)
    unit, skew = _unit(probe), _skewness_above_zero(probe)
    if np.median(np.abs(totals / (np.median(totals) or 1) - 1)) < 1e-3 and _skewness(probe.T) > 1:
        return Kind("TPM or CPM", "all samples have the same total", True, True, unit)
    name = "estimated or normalised counts" if unit else "intensities"
    if np.median(top) > LARGEST_LOG and np.median(top) > 2 * np.median(probe.min(axis=0)):
        return Kind(name, "they are too large for logs", True, True, unit)
    if not unit and _skewness_of_genes(survey) > 1:
        return Kind("skewed positive values", "each gene has a long upper tail", True)
    if skew > _SKEW_OF_LOGS and top.max() > LARGEST_LOG:
        return Kind(name, "they are skewed, and some are too large for logs", True, True, unit)
    doubtful = _SKEW_OF_LOGS < skew < _SKEW_OF_LINEAR
    if skew > (_SKEW_OF_LOGS + _SKEW_OF_LINEAR) / 2:
        return Kind(name, "a few genes of a sample are far above the rest", True, True, unit, doubtful=doubtful)
    return Kind("logs or similar", "they are small, and not much skewed", doubtful=doubtful)


def stated(values: Values, survey: Survey) -> Kind:
    reason, probe = "you said so", survey.probe
    if values == "counts":
        return Kind("counts", reason, True, True, _step(probe) or 1.0)
    if values in ("tpm", "intensities"):
        return Kind("TPM or CPM" if values == "tpm" else "intensities", reason, True, True, _unit(probe))
    names = {"logs": "logs or similar", "scaled": "z-scores", "ct": "Ct values"}
    return Kind(names[values], reason, centred=values == "scaled")
