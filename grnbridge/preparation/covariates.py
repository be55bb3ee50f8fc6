"""Check that the covariates leave something to fit, and set aside the genes that they explain."""

import warnings
from dataclasses import replace
from functools import partial

import numpy as np

from grnbridge.core.dataset import MIN_SAMPLES, Dataset
from grnbridge.core.design import Design
from grnbridge.errors import DataWarning, InputError, some
from grnbridge.runtime.tasks import run_all


def _named(design: Design) -> str:
    return f"The covariates ({some(() if design.covariates is None else design.covariates.columns)})"


def check_freedom(design: Design) -> None:
    if design.spent and (n := len(design.names)) - design.spent < MIN_SAMPLES:
        raise InputError(
            f"{_named(design)} use {design.spent:,} of the {n - 1:,} degrees of freedom of {n:,} samples, which leaves "
            f"too little to fit: {MIN_SAMPLES - 1} must remain. Leave out one that has a value for nearly every sample."
        )


def check_perturbations(design: Design) -> None:
    """A perturbation that fills whole batches cannot be told from them."""
    if not design.spent or design.perturbed is None:
        return
    genes, members = design.perturbations()
    sizes = members.sum(axis=1)
    spread = sizes * (1 - sizes / len(design.names))
    lost = (spread > 0) & (np.square(members @ design.basis).sum(axis=1) > (1 - 1e-9) * spread)
    if lost.any() and lost.all():
        raise InputError(
            f"{_named(design)} explain every perturbation ({some(genes)}), so no effect would be left. "
            "Leave out the covariate that follows the perturbed gene."
        )
    if lost.any():
        warnings.warn(f"{_named(design)} hide the effects of perturbing {some(genes[lost])}.", DataWarning, 4)


def _is_flat(data: Dataset, genes: slice) -> np.ndarray:
    return np.ptp(data.block(genes), axis=1) == 0


def without_explained_genes(data: Dataset) -> Dataset:
    if not data.design.spent:
        return data
    flat = np.concatenate(run_all(partial(_is_flat, data, genes) for genes in data.blocks()))
    if not flat.any():
        return data
    names = data.genes[flat]
    if (~flat).sum() < 2 or (flat[: data.n_regulators].all() and not data.stand_ins):
        raise InputError(
            f"{_named(data.design)} explain every {'gene' if (~flat).sum() < 2 else 'regulator'} ({some(names)}), "
            "which leaves nothing to fit."
        )
    warnings.warn(f"Genes that the covariates explain fully get no edges: {some(names)}.", DataWarning, 4)
    return replace(data.with_genes(np.flatnonzero(~flat)), constant=(*data.constant, *names))
