"""Which samples of a comparison belong together, and how much whole replicates or time series disagree."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from grnbridge.core.experiment import Experiment
from grnbridge.errors import InputError, some
from grnbridge.io.designs.design_columns import column_named, labels_of
from grnbridge.io.designs.sample_tables import rows_for

INDEPENDENT = (
    "Each sample counts as independent. If these are cells, the result describes these cells only; name their donors "
    "or cultures with replicate (--replicate)."
)


class Units:
    """Sets of samples that are independent of each other. One with a label on both sides is a pair."""

    def __init__(self, first: np.ndarray, second: np.ndarray) -> None:
        codes, labels = pd.factorize(np.concatenate([first, second]), sort=True)
        side, n = np.repeat([0, 1], [len(first), len(second)]), len(codes)
        sizes = np.array([len(first), len(second)])
        shares = np.column_stack([np.bincount(codes[side == k], minlength=len(labels)) for k in (0, 1)]) / sizes
        # The jackknife: a large unit draws its side's mean towards itself, and so hides its own deviation.
        factors = np.sqrt(1 - np.square(shares).sum(axis=0)) / (1 - shares) * [1, -1]
        self._sums = sparse.csr_array((factors[codes, side] / sizes[side], (codes, np.arange(n))), (len(labels), n))
        self._expected, self._n_first = factors * shares, len(first)
        # Satterthwaite's degrees of freedom, as in Bell and McCaffrey (2002): fewer if a few units dominate.
        own, shared = (shares / sizes).sum(axis=1), shares / np.sqrt((1 - shares) * sizes)
        between = np.square(shared.T @ shared).sum() - np.square(np.square(shared).sum(axis=1)).sum()
        self.freedom = float(own.sum() ** 2 / (np.square(own).sum() + between))

    def deviations(self, parts: np.ndarray) -> np.ndarray:
        """Rows x units, whose squares sum to the variance of the difference between a row's two means."""
        means = [side.mean(axis=1, dtype=float) for side in np.split(parts, [self._n_first], axis=1)]
        return (self._sums @ parts.T - self._expected @ means).T


class Dealing(NamedTuple):
    units: Units | None
    """None if each sample stands alone."""
    note: str


def _replicates(experiment: Experiment, replicate: str, design: pd.DataFrame | None, side: str) -> np.ndarray:
    names = experiment.data.design.names
    table = experiment.design if design is None else rows_for(design, names)
    labels = np.asarray(labels_of(column_named(table, replicate, "replicate (--replicate)")), str)
    if len(absent := names[labels == ""]):
        raise InputError(f"The replicate {replicate!r} has no value for the samples {some(absent)}.")
    if len(set(labels)) < 2:
        raise InputError(
            f"All samples of the {side} network have the same {replicate!r}, so nothing shows how replicates vary. "
            "Leave out replicate (--replicate) to describe these samples only."
        )
    return labels


def _series(experiment: Experiment, side: str) -> tuple[np.ndarray, bool]:
    """A label for each series, and for each sample outside one; and whether a lone series had to be cut."""
    design = experiment.data.design
    places = np.arange(n := len(design.names))
    alone = np.char.add(f"{side} ", places.astype(str))
    if design.series is None:
        return alone, False
    if design.series[0] >= 0 and not np.ptp(design.series):
        order = places if design.time is None else np.argsort(np.argsort(design.time, kind="stable"))
        return alone[order * int(np.sqrt(n)) // n], True
    # Two experiments number their series apart, so only names can show a pair.
    column = experiment.design.get(design.columns.get("series", "series"))
    names = np.asarray(design.series if column is None else labels_of(column), str)
    return np.where(design.series < 0, alone, np.char.add("series ", names)), False


def dealing_of(experiments: list[Experiment], replicate: str | None, design: pd.DataFrame | None) -> Dealing:
    sides = list(zip(experiments, ("first", "second"), strict=True))
    if replicate is not None:
        first, second = (_replicates(experiment, replicate, design, side) for experiment, side in sides)
        noun = f"replicates ({replicate})"
    elif all(experiment.data.design.series is None for experiment in experiments):
        return Dealing(None, INDEPENDENT)
    else:
        (first, cut), (second, other_cut) = (_series(*side) for side in sides)
        noun = "time series or single samples"
        noun += " (a lone series is cut into stretches, which a slow trend can defeat)" if cut or other_cut else ""
    one, other = set(first), set(second)
    pairs = f", {len(one & other):,} of them on both sides" if one & other else ""
    return Dealing(Units(first, second), f"The tests rest on {len(one):,} and {len(other):,} {noun}{pairs}.")
