"""What each gene's perturbation does to the others."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from grnbridge.core.dataset import Dataset
from grnbridge.measures.contrasts import contrasts
from grnbridge.measures.linear_model import Fit, LinearModel
from grnbridge.methods.consensus import constants
from grnbridge.methods.consensus.evidence import Evidence, in_steps
from grnbridge.methods.consensus.matrices import number_type
from grnbridge.runtime.tasks import run_all


class Effects(NamedTuple):
    evidence: Evidence
    fold_changes: np.ndarray
    """In the units of the prepared values."""


def _at_the_perturbations(data: Dataset) -> Dataset:
    """Time courses have stimuli of their own, so they are no controls for perturbations at steady state."""
    time = data.design.time
    if time is not None and not np.isnan(time).all() and np.isnan(time[data.design.perturbed != ""]).all():
        return data.resampled(np.flatnonzero(np.isnan(time)))
    return data


def _doses(data: Dataset, own: np.ndarray, members: sparse.csr_array) -> tuple[sparse.csr_array, np.ndarray]:
    """Each sample's dose, as far as the perturbed gene shows it, with mean 1; and whether that gene rose or fell."""
    doses, direction = members.astype(float), np.zeros(len(own))
    for row in np.flatnonzero(own >= 0):
        part, values = slice(*doses.indptr[row : row + 2]), data.block(own[row, None])[0]
        others = np.delete(values, doses.indices[part])
        moved = values[doses.indices[part]] - np.median(others) if len(others) else np.zeros(1)
        if shift := moved.mean() / (others.std() + 1e-9 * np.ptp(values) + 1e-300 if len(others) else 1):
            doses.data[part] += max(1 - shift**-2, 0) * (moved / moved.mean() - 1)
            # A gene cut by CRISPR may keep its transcript, or raise it a little by feedback.
            direction[row] = np.sign(shift) * (abs(shift) > max(0.5, 4 / len(moved) ** 0.5))
    return doses, np.where(direction, direction, 1.0 if direction.sum() > 0 else -1.0)


def _without_own(z: np.ndarray, own: np.ndarray) -> np.ndarray:
    return np.where(own[:, None] == np.arange(z.shape[1]), 0, z)


def _ranking(data: Dataset, model: LinearModel, own: np.ndarray, n_controls: int) -> np.ndarray:
    """Effects against all else that moves each gene, so that one which answers every perturbation counts for little."""
    fixed = constants.CONSTANTS
    # Noise grows with the level, in counts and in fluorescence alike.
    scaled = data.as_measured().mapped(np.sqrt) if data.log_factors is not None or data.values.min() >= 0 else data
    fit = Fit.joined(
        run_all(partial(lambda genes: model.fit(scaled.block(genes))[0], genes) for genes in data.blocks())
    )
    effects, errors = model.against_median(fit.effects, (len(own) - 1) / (len(own) - 1 + n_controls))
    z = _without_own(effects / errors, own)
    spread = (fit.variances * model.freedom + np.square(z).sum(axis=0) - z * z) / max(model.freedom + len(own) - 1, 1)
    z /= np.sqrt(spread + (fixed.spread_floor * np.median(spread) or z.var() or 1))
    squares, patterns = np.linalg.eigh(z @ z.T)
    limit = fixed.shared_response**2 * np.median(squares) + 1e-300
    return (patterns / np.sqrt(1 + np.maximum(squares, 0) / limit)) @ (patterns.T @ z)


def perturbation_effects(whole: Dataset, repression: float) -> Effects | None:
    """A target that moves against its source counts `repression` times."""
    if whole.design.perturbed is None:
        return None
    data, fixed = _at_the_perturbations(whole), constants.CONSTANTS
    names, members = data.design.perturbations()
    own, n_controls = data.genes.get_indexer(names), int((members.sum(axis=0) == 0).sum())
    used = (own >= 0) & (own < data.n_regulators)
    if not used.any() or len(names) + n_controls < 2:
        return None
    doses, direction = _doses(data, own, members)
    model, fold_changes, z = contrasts(data, doses)
    sizes = (_ranking(data, model, own, n_controls) * direction[:, None])[used]
    squares = np.square(np.maximum(sizes, -repression * sizes))
    # Noise has a kurtosis of 3. The less the effects stand out from that, the less a middling one tells.
    clarity = max(1 - 3 * np.mean(sizes**2) ** 2 / (np.mean(sizes**4) + 1e-300), 0.3) ** 2
    # For a gene that was not perturbed, each square would be 1 on average.
    score = np.log((1 + clarity * squares) / (1 + clarity))
    score += clarity * fixed.hub_weight * np.log(squares.mean(axis=1, keepdims=True) + 1e-9)
    sign = (np.sign(fold_changes) * direction[:, None]).astype(np.int8)[used]
    details = {"n_perturbed": int(used.sum())}
    score = score.astype(number_type(whole))
    return Effects(
        Evidence(own[used], score, in_steps(z[used]), sign, np.zeros(used.sum(), np.int8), details), fold_changes[used]
    )
