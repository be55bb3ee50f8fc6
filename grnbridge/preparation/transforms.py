"""Bring values of any kind to a log scale on which the samples can be compared."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.errors import DataWarning, InputError
from grnbridge.preparation import depth
from grnbridge.preparation.survey import Survey
from grnbridge.preparation.values import Kind, stated
from grnbridge.runtime.memory import require_memory
from grnbridge.runtime.rows import standardise

# Two readings of the values agree if the typical gene's correlates this well between them.
_AGREEMENT = 0.9
# On a log scale, a value this far above 0 is not just the least that could be detected.
_GAP = 3
# Among fewer genes, a few ties at the minimum may be chance.
_LEAST_GENES = 20


def dense(data: Dataset) -> np.ndarray:
    """A copy of the values as they are stored."""
    require_memory(16 * data.n_genes * data.n_samples, "Transforming these values", "Keep fewer genes.")
    return data.as_measured().block(slice(None))


def _far_from_zero(rows: np.ndarray, scale: float | None) -> tuple[np.ndarray, np.ndarray]:
    """Whether a gene's other values rule 0 out, and their mean. `scale` is a read, in linear values."""
    known = np.ma.masked_equal(rows if scale is None else np.log1p(np.maximum(rows, 0) / scale), 0)
    return (known.min(axis=1) > np.maximum(_GAP, 3 * known.std(axis=1))).filled(False), known.mean(axis=1).filled(0)


def with_zeros_filled(data: Dataset, survey: Survey, kind: Kind) -> Dataset:
    """Zeros stand for missing values if they are strewn among high genes. Counting leaves them to the low ones."""
    zeros = (survey.probe == 0).mean(axis=1)
    if not 0 < zeros.mean() < 0.5 or kind.centred:
        return data
    scale = depth.offset(survey, kind) if kind.linear else None
    far, heights = _far_from_zero(survey.probe, scale)
    lower, upper = np.array_split(zeros[far][np.argsort(heights[far])], 2)
    if np.count_nonzero(upper) < max(2, len(upper) / 10) or upper.mean() < lower.mean() / 2 or upper.mean() > 0.25:
        return data
    values = dense(data)
    lost = (values == 0) & _far_from_zero(values, scale)[0][:, None]
    perturbed, members = data.design.perturbations()
    own = data.genes.get_indexer(perturbed)
    lost[own[own >= 0]] &= members[np.flatnonzero(own >= 0)].toarray() == 0
    if not lost.any():
        return data
    levels = values.sum(axis=0) / np.maximum(values.mean(axis=1) @ ~lost, 1e-300) if kind.linear else 1.0
    means = np.ma.masked_array(values / levels, lost).mean(axis=1).filled(0)
    warnings.warn(
        f"{lost.sum():,} zeros lie far below their genes' other values, and are taken as missing and filled in. "
        'To keep them, set transform (--transform) to "none".',
        DataWarning,
        5,
    )
    return replace(data, values=np.where(lost, means[:, None] * levels, values))


def with_zeros_restored(data: Dataset) -> Dataset:
    """Centring a sample moves its zeros, but leaves them tied at its minimum."""
    if not isinstance(data.values, np.ndarray) or data.n_genes < _LEAST_GENES:
        return data
    floors = data.values.min(axis=0)
    some = slice(None, None, -(-data.n_samples // 100))
    if not floors.any() or np.median((data.values[:, some] == floors[some]).mean(axis=0)) < 0.25:
        return data
    return replace(data, values=data.values - floors)


def _shifted(values: Any, shifts: np.ndarray) -> Any:
    """Logs of 1 + x keep their zeros."""
    if isinstance(values, np.ndarray):
        if values.min() != 0:
            return values - shifts
        return np.logaddexp(
            0, values + np.log(-np.expm1(-values), np.full(values.shape, -np.inf), where=values > 0) - shifts
        )
    if values.data.min() < 0:
        return _shifted(values.toarray().astype(float), shifts)
    moved = values.astype(float)
    moved.data = np.log1p(np.expm1(moved.data) * np.exp(-shifts)[moved.indices])
    return moved


def transformed(data: Dataset, survey: Survey, kind: Kind, sized: bool) -> tuple[Dataset, str]:
    """Also the name of what was done."""
    probe = survey.probe
    if kind.linear:
        level = depth.log_sizes(survey, kind) if sized else np.zeros(data.n_samples)
        data = replace(data, log_factors=np.exp(-level) / depth.offset(survey, kind))
        done = "depth" if sized and (kind.sized or level.any()) else "log"
    else:
        level = np.zeros(data.n_samples) if kind.centred else depth.shifts(survey)
        has_zeros = probe.min() == 0 and 0.01 < (probe == 0).mean() < 1
        # Logs of shares leave a wide gap above their zeros, which would drown all that varies beyond it.
        gap = max(np.quantile(probe[probe > 0], 0.01) - _GAP, 0) if has_zeros else 0
        done = "shift" if gap or level.any() else "none"
        data = replace(data, values=_shifted(data.values, level + gap)) if done == "shift" else data
    # Where values were normalised before, how many genes a sample detects still shows its depth.
    above = probe > probe.min(axis=1, keepdims=True)
    if np.median((~above).sum(axis=1)) > 1 + 0.05 * data.n_samples:
        # Scaling has moved the zeros, but left them at each gene's minimum.
        level = level + np.log1p(survey.detected if probe.min() >= 0 else above.sum(axis=0))
    return replace(data, depth=level if np.ptp(level) else None), done


def check_doubt(survey: Survey) -> None:
    """Values that could be linear or logs are used only if that makes little difference."""
    rows = np.ascontiguousarray(survey.probe)
    logs = standardise(rows)
    linear = standardise(np.log1p(np.maximum(rows, 0) / depth.offset(survey, stated("intensities", survey))))
    if np.median(np.einsum("ij,ij->i", linear, logs)[logs.any(axis=1)]) < _AGREEMENT:
        raise InputError(
            "Cannot tell whether these values are on a log scale, and the result depends on it. "
            'Set values (--values) to "logs", or to "counts", "tpm" or "intensities".'
        )
