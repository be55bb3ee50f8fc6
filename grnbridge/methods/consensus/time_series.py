"""Which regulators' levels foretell each gene's next change."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from grnbridge.core.dataset import Dataset
from grnbridge.core.design import Design
from grnbridge.measures.significance import normal_score, robust_spread
from grnbridge.methods.consensus import constants
from grnbridge.methods.consensus.evidence import Evidence, in_steps
from grnbridge.methods.consensus.features import Features
from grnbridge.methods.consensus.matrices import weakness, with_mean_1
from grnbridge.runtime.linalg import add_to_diagonal, invert_in_place, multiply
from grnbridge.runtime.rows import standardise

# More irregular times than this in one series are a pseudotime, and neighbouring samples are averaged.
_MOST_TIMES = 50
# Between these shares of noise in the correlations of the changes, the genes stop answering one stimulus.
_TOGETHER, _APART = 0.2, 0.5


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
    return _Steps(averages, start, np.diff(time)[start]) if len(start) > 3 else None


def _foretold(before: np.ndarray, causes: np.ndarray, changes: np.ndarray) -> np.ndarray:
    """Ridge regressions of the changes on the causes, and without a penalty on each gene's own level `before`."""
    size = len(causes)
    inverse = multiply(causes, causes.T)
    add_to_diagonal(inverse, constants.CONSTANTS.partial_ridge)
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


def _tested(before: np.ndarray, changes: np.ndarray, size: int, freedom: int) -> np.ndarray:
    """The normal score of each regulator's partial correlation with a gene's change, given that gene's own level."""
    decay = np.einsum("ij,ij->i", before, changes)
    with_own = multiply(before[:size], before.T)
    unexplained = np.maximum((1 - with_own**2) * (1 - decay**2), 1e-6)
    partials = np.clip(
        (multiply(before[:size], changes.T) - with_own * decay) / np.sqrt(unexplained), -0.999999, 0.999999
    )
    np.fill_diagonal(partials, 0)
    z = normal_score(partials * np.sqrt(freedom / (1 - partials**2)), freedom)
    # Trends, and noise in the measurements, make chance lags larger for some regulators and for some genes.
    z /= robust_spread(z)
    z /= robust_spread(z.T).T
    # They also make the tail heavier than the bulk shows. Few pairs are true lags, so its top hundredth is chance.
    return z / max(np.quantile(np.abs(z), 0.99) / 2.576 * z.size / (z.size + 1000), 1)


def time_evidence(data: Dataset, features: Features) -> tuple[Evidence | None, dict[str, float]]:
    """Also what to report, even if time counts for nothing."""
    if (steps := _steps(data.design)) is None:
        return None, {}
    fixed, size, dtype = constants.CONSTANTS, data.n_regulators, features.units.dtype
    points = np.vstack(features.by_blocks(lambda rows: rows @ steps.averages.T))
    before, after = (np.ascontiguousarray(points[:, steps.start + end]) for end in (0, 1))
    # As for a random walk, a change's noise grows with the root of its step.
    root = np.sqrt(np.clip(steps.length / np.median(steps.length), 0.25, 4))
    changes, count = standardise((after - before) / root), len(steps.start)
    some = changes[features.varies][:: -(-data.n_genes // 1000)]
    # Where all genes change together, they answer one stimulus, and no lag can be pinned on a regulator.
    apart = weakness(np.square((some @ some.T)[np.triu_indices(len(some), 1)]).mean(), count)
    # A few steps cannot outweigh many samples, as along a pseudotime; three replicates of each are usual.
    weight = float(np.clip((apart - _TOGETHER) / (_APART - _TOGETHER), 0, 1) * min(3 * count / data.n_samples, 1))
    if not weight:
        return None, {"time_weight": 0.0}
    before, changes = standardise(standardise(before) * root).astype(dtype), changes.astype(dtype)
    squares = np.square(_foretold(before, before[:size], changes))
    strength = with_mean_1(squares * np.square(squares).mean(axis=1, keepdims=True) ** fixed.hub_weight)
    z = _tested(before, changes, size, count - 3)
    score = fixed.lag_weight * weight * np.log1p(strength)
    evidence = Evidence(np.arange(size), score, in_steps(z), np.sign(z).astype(np.int8), np.ones(size, np.int8), {})
    return evidence, {"time_weight": weight}
