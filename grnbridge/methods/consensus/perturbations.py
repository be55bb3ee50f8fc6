"""What each gene's perturbation does to the others."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from grnbridge.core.dataset import Dataset
from grnbridge.methods.consensus.matrices import by_rows
from grnbridge.runtime.jit import kernel
from grnbridge.runtime.tasks import run_all

# With fewer controls, the median over this many or more perturbations is the better baseline.
_ENOUGH_CONTROLS, _ENOUGH_GROUPS = 10, 5
# A gene's own change, in standard deviations, from which it shows each sample's dose.
_CLEAR_CHANGE = 2.0
_LIKELIEST_DETOURS = 16
# An edge keeps half of its strength if it is this many times as strong as the best two-step path.
_DETOUR_WEIGHT = 10.0


class Effects(NamedTuple):
    rows: np.ndarray
    """The perturbed sources' places among all sources."""
    z: np.ndarray
    """One row for each of these: positive where a target moves with its source."""
    n_samples: int
    group_sizes: np.ndarray


class _Experiment(NamedTuple):
    data: Dataset
    positions: np.ndarray
    """Of the perturbed genes among the data's names; -1 for one that is neither measured nor a source."""
    members: sparse.csr_array
    """Perturbed genes x samples."""
    controls: np.ndarray

    @property
    def has_controls(self) -> bool:
        return self.controls.sum() >= (_ENOUGH_CONTROLS if len(self.positions) >= _ENOUGH_GROUPS else 1)

    def deviations(self, genes: slice | np.ndarray) -> np.ndarray:
        """From each gene's baseline, in its standard deviations over the samples in which it was left alone."""
        values = self.data.as_measured().block(genes)
        # Noise grows with the level, in counts and in fluorescence alike.
        values = self.data.design.adjusted(np.sqrt(values - values.min(axis=1, keepdims=True)))
        means = (self.members @ values.T).T / self.members.sum(axis=1)
        if self.controls.any():
            means = np.column_stack([means, values[:, self.controls].mean(axis=1)])
        values = values - (means[:, -1] if self.has_controls else np.median(means, axis=1))[:, None]
        own = np.arange(self.data.n_genes)[genes, None] == self.positions
        left_alone = (sparse.csr_array(own) @ self.members).toarray() == 0
        variance = np.einsum("ij,ij->i", values, values * left_alone) / np.maximum(left_alone.sum(axis=1), 1)
        return values / np.sqrt(np.where(variance > 1e-24, variance, np.inf))[:, None]


def _experiment(data: Dataset) -> _Experiment | None:
    if data.design.perturbed is None:
        return None
    time, hit = data.design.time, data.design.perturbed != ""
    # Time courses have stimuli of their own, so they are no controls for perturbations at steady state.
    if time is not None and not np.isnan(time).all() and np.isnan(time[hit]).all():
        data = data.resampled(np.flatnonzero(np.isnan(time)))
    names, members = data.design.perturbations()
    if not len(names) or data.n_samples < 3:
        return None
    return _Experiment(data.given_depth(), data.names.get_indexer(names), members, members.sum(axis=0) == 0)


def _doses(experiment: _Experiment) -> sparse.csr_array:
    """How far each perturbation moved its own gene in each sample. A loss, unless the data clearly show a gain."""
    doses, positions = experiment.members.astype(float), experiment.positions
    doses.sort_indices()
    own, shift = np.zeros(doses.nnz), np.zeros(len(positions))
    for row in np.flatnonzero((positions >= 0) & (positions < experiment.data.n_genes)):
        part = slice(*doses.indptr[row : row + 2])
        own[part] = experiment.deviations(positions[row, None])[0, doses.indices[part]]
        shift[row] = own[part].mean()
    sizes = np.diff(doses.indptr)
    # A gene cut by CRISPR may keep its transcript, or raise it a little by feedback.
    clear = (np.abs(shift) > 0.5) & (np.abs(shift) * np.sqrt(sizes) > 4)
    direction = np.where(clear, np.sign(shift), 1.0 if np.sign(shift[clear]).sum() > 0 else -1.0)
    doses.data = np.where(np.repeat(np.abs(shift) > _CLEAR_CHANGE, sizes), own, np.repeat(direction, sizes))
    return doses


def effects(data: Dataset) -> Effects | None:
    if (experiment := _experiment(data)) is None:
        return None
    doses, sizes = _doses(experiment), experiment.members.sum(axis=1)
    blocks = experiment.data.blocks()
    sums = np.hstack(run_all(partial(lambda genes: doses @ experiment.deviations(genes).T, genes) for genes in blocks))
    gram = doses @ doses.T
    if gram.nnz > len(sizes):
        # Samples with several perturbed genes: each gets the effect that the others leave.
        inverse = np.linalg.inv(gram.toarray() + 0.01 * np.diag(gram.diagonal()))
        z = inverse @ sums / np.sqrt(inverse.diagonal())[:, None]
    else:
        z = sums / np.sqrt(gram.diagonal())[:, None]
    # The baseline is uncertain too.
    others = experiment.controls.sum() if experiment.has_controls else experiment.data.n_samples
    z *= np.sqrt(others / (others + sizes))[:, None]
    z[experiment.positions[:, None] == np.arange(data.n_genes)] = 0
    rows = np.where(experiment.positions >= 0, data.source_rows(experiment.positions), -1)
    used = rows >= 0
    return Effects(rows[used], z[used], experiment.data.n_effective, sizes[used]) if used.any() else None


@kernel
def _discounted(strength: np.ndarray, steps: np.ndarray, first: int, through: np.ndarray) -> np.ndarray:
    out, detour = (
        np.empty((len(through), strength.shape[1]), strength.dtype),
        np.empty(strength.shape[1], strength.dtype),
    )
    for i in range(len(through)):
        source = first + i
        detour[:] = 0
        for middle in through[i]:
            near, onward, turns = strength[source, middle], strength[middle], steps[source, middle] < 0
            for target in range(len(detour)):
                agrees = (turns ^ (steps[middle, target] < 0)) == (steps[source, target] < 0)
                detour[target] = max(detour[target], min(near, onward[target]) if agrees else 0)
        for target in range(len(detour)):
            direct = strength[source, target]
            out[i, target] = direct * direct / (direct + _DETOUR_WEIGHT * detour[target] + 1e-9)
    return out


def discount_indirect(strength: np.ndarray, steps: np.ndarray, n_regulators: int) -> np.ndarray:
    """An effect may have passed through another regulator, if both steps are strong and their signs give its own."""
    np.fill_diagonal(strength[:n_regulators], 0)

    def discount(rows: slice) -> np.ndarray:
        through = np.argsort(-strength[rows, :n_regulators], axis=1, kind="stable")[:, :_LIKELIEST_DETOURS]
        return _discounted(strength, steps, rows.start, np.ascontiguousarray(through))

    return np.concatenate(by_rows(discount, strength))
