"""Sum cells into the samples that a test between groups can rest on."""

import warnings
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from grnbridge.analysis.group_model import Members
from grnbridge.core.dataset import MIN_SAMPLES, Dataset
from grnbridge.core.design import Design
from grnbridge.errors import DataWarning, InputError, some
from grnbridge.io.designs.design_columns import labels_of
from grnbridge.preparation.prepare import prepare

# Without replicates, each group's cells are dealt into this many pools, whose sums are free of the cells' depth.
_POOLS = 20


class Units(NamedTuple):
    """The samples of a test, and which of the given ones went into each."""

    design: Design
    members: Members
    parts: sparse.csr_array
    """Units x given samples."""


def _units(design: Design, members: Members, keys: np.ndarray, paired: bool) -> Units:
    """One for each key within each group. With `paired`, a key that stands in several groups is a covariate."""
    group = np.full(len(keys), -1)
    for number, samples in enumerate(members.values()):
        group[samples] = number
    used = np.flatnonzero(group >= 0)
    unit, pairs = pd.factorize(pd.MultiIndex.from_arrays([group[used], keys[used]]), sort=True)
    parts = sparse.csr_array((np.ones(len(used)), (unit, used)), (len(pairs), len(keys)))
    numbers, labels = (pairs.get_level_values(level) for level in (0, 1))
    covariates = pd.DataFrame(index=range(len(pairs)))
    for name, column in () if design.covariates is None else design.covariates.items():
        shares = parts @ pd.get_dummies(column.to_frame()).to_numpy(float) / parts.sum(axis=1)[:, None]
        # Rounded, or a covariate that is the same in all units would be fitted to its rounding errors.
        covariates[[name, *(f"{name} {k}" for k in range(2, shares.shape[1] + 1))]] = shares.round(12)
    if paired and labels.duplicated().any():
        covariates["replicate"] = pd.Categorical(np.where(labels.duplicated(keep=False), labels, ""))
    names = pd.Index([f"{list(members)[number]}, {label}" for number, label in pairs])
    regrouped = {name: np.flatnonzero(numbers == number) for number, name in enumerate(members)}
    return Units(Design(names, covariates=covariates if covariates.shape[1] else None), regrouped, parts)


def as_given(design: Design, members: Members) -> Units:
    used = np.sort(np.concatenate(list(members.values())))
    parts = sparse.csr_array((np.ones(len(used)), (np.arange(len(used)), used)), (len(used), len(design.names)))
    return Units(design.take(used), {name: np.searchsorted(used, rows) for name, rows in members.items()}, parts)


def by_replicate(design: Design, members: Members, replicates: pd.Series) -> Units:
    labels = labels_of(replicates)
    if len(absent := design.names[np.intersect1d(np.flatnonzero(labels == ""), np.concatenate([*members.values()]))]):
        raise InputError(f"The replicate {replicates.name!r} has no value for the samples {some(absent)}.")
    units = _units(design, members, labels, paired=True)
    if len(units.design.names) < MIN_SAMPLES:
        raise InputError(
            f"A test needs at least {MIN_SAMPLES} replicates in all; by {replicates.name!r} there are only "
            f"{len(units.design.names)}. Without replicate (--replicate), the result describes these cells only."
        )
    return units


def in_pools(design: Design, members: Members) -> Units:
    """A pool holds cells of one batch, so that batches can still be fitted. Names decide, and not the cells' order."""
    keys, luck = np.zeros(len(design.names), int), pd.util.hash_array(design.names.astype(str).to_numpy(object))
    for samples in members.values():
        batches = design.batches[samples]
        count = max(_POOLS // len(np.unique(batches)), 2)
        order = np.lexsort((luck[samples], batches))
        keys[samples[order]] = batches[order] * _POOLS + np.arange(len(samples)) % count
    return _units(design, members, keys, paired=False)


def _added_up(data: Dataset, parts: sparse.csr_array) -> np.ndarray:
    """Genes x units: sums of linear values, and means of logs."""
    sums = data.values @ parts.T
    sums = (sums if isinstance(sums, np.ndarray) else sums.toarray())[data.stored_rows(slice(None))]
    return sums if data.log_factors is not None else sums / parts.sum(axis=1)


def summed(data: Dataset, units: Units) -> tuple[Dataset, Units]:
    """The units' values, prepared like bulk samples; and the units that are usable."""
    if units.parts.nnz == units.parts.shape[0]:
        return replace(data.resampled(units.parts.indices), design=units.design), units
    frame = pd.DataFrame(_added_up(data, units.parts).T, units.design.names, data.genes)
    kind = "logs" if data.log_factors is None else "tpm" if (frame % 1).any(axis=None) else "counts"
    how: dict[str, Any] = {"values": kind} if data.is_prepared else {"transform": "none"}
    with warnings.catch_warnings(action="ignore", category=DataWarning):
        bulk = prepare(frame, organism="none", **how)
    if len(lost := units.design.names.delete(bulk.kept)):
        warnings.warn(f"Left out replicates with too few cells or reads: {some(lost)}.", DataWarning, 4)
    members = {name: np.flatnonzero(np.isin(bulk.kept, rows)) for name, rows in units.members.items()}
    kept = Units(units.design.take(bulk.kept), members, units.parts[bulk.kept])
    return replace(bulk.data, design=kept.design), kept
