"""Draw samples for bagging, so that those of one time series or batch stay together."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from grnbridge.core.dataset import MIN_SAMPLES
from grnbridge.core.design import Design
from grnbridge.errors import InputError

# With fewer series or batches, the draws would be few, and unlike the data.
_LEAST_UNITS = 5
_ATTEMPTS = 100


class _Plan(NamedTuple):
    unit: np.ndarray
    """For each sample, the number of the unit with which it is drawn."""
    strata: list[np.ndarray]
    """Sets of units, each of which is drawn from by itself."""


def _are_enough(labels: np.ndarray) -> bool:
    sizes = np.unique(labels, return_counts=True)[1]
    return len(sizes) >= _LEAST_UNITS and 2 * sizes.max() <= sizes.sum()


def _joined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The smallest units that split neither kind."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    size = first.max() + second.max() + 2
    links = csr_array((np.ones(len(first)), (first, first.max() + 1 + second)), (size, size))
    return connected_components(links, directed=False)[1][first]


def _plan(design: Design) -> _Plan:
    alone = np.arange(len(design.names))
    series = np.full(len(alone), -1) if design.series is None else design.series
    timed = series >= 0
    by_series = pd.factorize(np.where(timed, -1 - series, alone))[0]
    for batch in sorted(design.batch_codes(), key=np.max, reverse=True):
        if _are_enough(unit := _joined(by_series, batch)):
            return _Plan(unit, [np.unique(unit)])
    unit, kind = (by_series, timed) if _are_enough(series[timed]) else (alone, series)
    first = np.unique(unit, return_index=True)[1]
    strata = list(pd.Series(first).groupby([design.batches[first], kind[first]]).indices.values())
    return _Plan(unit, strata if len(strata) <= len(first) / 2 else [np.arange(len(first))])


def _draw(plan: _Plan, share: float | None, random: np.random.Generator) -> np.ndarray:
    sizes = np.array([len(units) for units in plan.strata])
    if share is not None:
        # Small strata are rounded up and down by turns, so that the share holds over all.
        offset = random.random() if len(sizes) > 1 else None
        totals = share * sizes.cumsum()
        sizes = np.diff(np.rint(totals) if offset is None else np.floor(totals + offset), prepend=0).astype(int)
    drawn = [random.choice(units, size, replace=share is None) for units, size in zip(plan.strata, sizes, strict=True)]
    times = np.bincount(np.concatenate(drawn), minlength=plan.unit.max() + 1)
    return np.repeat(np.arange(len(plan.unit)), times[plan.unit])


def draws(design: Design, n_runs: int, subsample: float | None, seed: int) -> list[np.ndarray]:
    """The samples of each run, in order: with replacement, or without it if a `subsample` share is given."""
    plan, random, n = _plan(design), np.random.default_rng(seed), len(design.names)

    def usable_draw() -> np.ndarray:
        for _ in range(_ATTEMPTS):
            samples = _draw(plan, subsample, random)
            spare = len(samples) - MIN_SAMPLES
            if spare >= design.spent or (spare >= 0 and spare >= design.take(samples).spent):
                return samples
        more = f", and {design.spent:,} more for the covariates" if design.spent else ""
        raise InputError(
            f"subsample={subsample} leaves {len(samples)} of {n} samples; at least {MIN_SAMPLES} are needed{more}."
        )

    return [usable_draw() for _ in range(n_runs)]
