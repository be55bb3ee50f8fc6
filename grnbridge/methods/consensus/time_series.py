"""Which regulators' levels foretell each gene's next change."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from grnbridge.core.dataset import Dataset
from grnbridge.core.design import Design
from grnbridge.methods.consensus.matrices import number_type, weakness
from grnbridge.runtime.linalg import add_to_diagonal, invert_in_place, multiply
from grnbridge.runtime.rows import standardise
from grnbridge.runtime.tasks import run_all

_RIDGE = 2.0
# A regulator acts during a step, and not only at its start.
_FROM_THE_END = 0.15
# More irregular times than this in one series are a pseudotime, and neighbouring samples are averaged.
_MOST_TIMES = 50


class Lags(NamedTuple):
    z: np.ndarray | None
    """Regulators x genes, with a standard deviation of 1; None if the weight is 0."""
    weight: float
    independent_share: float
    """How many independent samples each one is worth, given that neighbours in time are alike."""


class _Steps(NamedTuple):
    averages: sparse.csr_array
    """Time points x samples."""
    start: np.ndarray
    """The time point at which each step starts; it ends at the next."""
    length: np.ndarray


def _binned(times: pd.Series) -> pd.Series:
    gaps = np.diff(np.unique(times))
    if len(gaps) < _MOST_TIMES or gaps.std() < gaps.mean() / 2:
        return times
    return times.groupby(pd.qcut(times, round(len(times) ** 0.5), labels=False, duplicates="drop")).transform("mean")


def _steps(design: Design) -> _Steps | None:
    if design.time is None:
        return None
    timed = pd.DataFrame({"series": 0 if design.series is None else design.series, "time": design.time}).dropna()
    if timed.empty:
        return None
    timed["time"] = timed.groupby("series")["time"].transform(_binned)
    points = timed.groupby(["series", "time"])
    point, sizes = points.ngroup().to_numpy(), points.size()
    averages = sparse.csr_array((1 / sizes.to_numpy()[point], (point, timed.index)), (len(sizes), len(design.names)))
    series, time = (sizes.index.get_level_values(level).to_numpy() for level in (0, 1))
    start = np.flatnonzero(series[1:] == series[:-1])
    return _Steps(averages, start, np.diff(time)[start]) if len(start) >= 3 else None


def _foretold(before: np.ndarray, causes: np.ndarray, changes: np.ndarray) -> np.ndarray:
    """Ridge regressions of the changes on the causes, and without a penalty on each gene's own level `before`."""
    size = len(causes)
    inverse = multiply(causes, causes.T)
    add_to_diagonal(inverse, _RIDGE)
    invert_in_place(inverse)
    with_change, with_own = multiply(causes, changes.T), multiply(causes, before.T)
    slopes, own_slopes = multiply(inverse, with_change), multiply(inverse, with_own)
    for matrix in (slopes, own_slopes):
        # A regulator is no cause of itself.
        matrix[:, :size] -= inverse * (matrix.diagonal() / inverse.diagonal())
    columnwise = partial(np.einsum, "ij,ij->j")
    decay_alone = columnwise(before.T, changes.T)
    decay = (decay_alone - columnwise(with_own, slopes)) / np.maximum(1 - columnwise(with_own, own_slopes), 1e-6)
    slopes -= decay * own_slopes
    slopes /= np.sqrt(np.maximum(1 - columnwise(slopes, with_change) - decay * decay_alone, 1e-3))
    np.fill_diagonal(slopes, 0)
    return slopes / (slopes.std() or 1)


def lags(data: Dataset) -> Lags | None:
    if (steps := _steps(data.design)) is None:
        return None
    points = np.vstack(
        run_all(partial(lambda genes: data.block(genes) @ steps.averages.T, genes) for genes in data.blocks())
    )
    before, after = (np.ascontiguousarray(points[:, steps.start + end]) for end in (0, 1))
    count, some = len(steps.start), slice(None, None, -(-data.n_genes // 1000))
    persistence = np.median(np.einsum("ij,ij->i", standardise(before[some].copy()), standardise(after[some].copy())))
    alike = count / data.n_samples * max(persistence, 0) ** 2
    # As for a random walk, a change's noise grows with the root of its step.
    root = np.sqrt(np.clip(steps.length / np.median(steps.length), 0.25, 4))
    changes = standardise((after - before) / root)
    shared = changes[some] @ changes[some].T
    # Where all genes change together, they answer one stimulus, and no lag can be pinned on a regulator.
    separate = weakness(np.square(shared[np.triu_indices(len(shared), 1)]).mean(), count)
    weight = float(np.clip((separate - 0.2) / 0.3, 0, 1) * np.clip((count - 30) / 70, 0, 1)) * (data.n_regulators > 0)
    z = None
    if weight:
        causes = ((1 - _FROM_THE_END) * before + _FROM_THE_END * after)[: data.n_regulators]
        own, causes = (standardise(standardise(levels) * root) for levels in (before, causes))
        z = _foretold(*(part.astype(number_type(data)) for part in (own, causes, changes)))
    return Lags(z, weight, float((1 - alike) / (1 + alike)))
