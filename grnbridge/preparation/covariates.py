"""Check that the covariates leave something to fit."""

import warnings

import numpy as np

from grnbridge.core.dataset import MIN_SAMPLES
from grnbridge.core.design import Design
from grnbridge.errors import DataWarning, InputError, some


def named(design: Design) -> str:
    return f"The covariates ({some(() if design.covariates is None else design.covariates.columns)})"


def check_freedom(design: Design) -> None:
    if design.spent and (n := len(design.names)) - design.spent < MIN_SAMPLES:
        raise InputError(
            f"{named(design)} use {design.spent:,} of the {n - 1:,} degrees of freedom of {n:,} samples, which leaves "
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
            f"{named(design)} explain every perturbation ({some(genes)}), so no effect would be left. "
            "Leave out the covariate that follows the perturbed gene."
        )
    if lost.any():
        warnings.warn(f"{named(design)} hide the effects of perturbing {some(genes[lost])}.", DataWarning, 4)
