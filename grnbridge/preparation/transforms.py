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


def dense(data: Dataset) -> np.ndarray:
    """A copy of the values as they are stored."""
    require_memory(16 * data.n_genes * data.n_samples, "Transforming these values", "Keep fewer genes.")
    return data.as_measured().block(slice(None))


def _lost_zeros(rows: np.ndarray, scale: float | None) -> tuple[np.ndarray, np.ndarray]:
    """Each gene's share of zeros, and whether its other values rule 0 out. `scale` is a read, in linear values."""
    known = np.ma.masked_equal(rows if scale is None else np.log1p(np.maximum(rows, 0) / scale), 0)
    return (rows == 0).mean(axis=1), (known.min(axis=1) > np.maximum(3, 3 * known.std(axis=1))).filled(False)


def with_zeros_filled(data: Dataset, survey: Survey, kind: Kind) -> Dataset:
    """Zeros stand for missing values if they are strewn among high genes. Counting leaves those with none, or many."""
    probe = survey.probe[(survey.probe != 0).mean(axis=1) > 0.5]
    if 2 * len(probe) < len(survey.probe) or kind.centred or probe.all():
        return data
    scale = depth.offset(survey, kind) if kind.linear else None
    zeros, high = _lost_zeros(probe, scale)
    if np.count_nonzero(zeros[high]) < max(3, high.sum() / 10):
        return data
    values = dense(data)
    lost = (values == 0) & _lost_zeros(values, scale)[1][:, None]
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
    if kind.linear:
        level = depth.log_sizes(survey, kind) if sized else np.zeros(data.n_samples)
        data = replace(data, log_factors=np.exp(-level) / depth.offset(survey, kind))
        done = "depth" if sized and (kind.sized or level.any()) else "log"
    else:
        level = np.zeros(data.n_samples) if kind.centred else depth.shifts(survey)
        data = replace(data, values=_shifted(data.values, level)) if level.any() else data
        done = "shift" if level.any() else "none"
    # Where values were normalised before, how many genes a sample detects still shows its depth.
    mostly_zeros = 2 * len(survey.well_seen()) < len(survey.probe)
    level = level + np.log1p(survey.detected) * mostly_zeros
    return replace(data, depth=level if np.ptp(level) else None), done


def check_doubt(survey: Survey) -> None:
    """Values that could be linear or logs are used only if that makes little difference."""
    probe = Dataset.unlabelled(survey.probe)
    linear, logs = (
        standardise(transformed(probe, survey, reading, True)[0].block(slice(None)))
        for reading in (stated("intensities", survey), stated("logs", survey))
    )
    if np.median(np.einsum("ij,ij->i", linear, logs)[logs.any(axis=1)]) < _AGREEMENT:
        raise InputError(
            "Cannot tell whether these values are on a log scale, and the result depends on it. "
            'Set values (--values) to "logs", or to "counts", "tpm" or "intensities".'
        )
