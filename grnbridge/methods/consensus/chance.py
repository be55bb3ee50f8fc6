"""How much of a ranked list chance alone would explain.

Each pair has a test of association, which gives its local false discovery rate. The q-value at a place in the list is
the mean of those rates above it. This bounds chance associations, and not indirect ones.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from grnbridge.core.dataset import Dataset
from grnbridge.measures.significance import correlation_p
from grnbridge.measures.skewed import unskewed
from grnbridge.measures.tiles import Tiles, sliced, to_matrix
from grnbridge.methods.consensus.matrices import by_rows
from grnbridge.runtime.jit import kernel
from grnbridge.runtime.tasks import run_all, spans

_STEPS = 2**14


class Associations(NamedTuple):
    steps: np.ndarray
    """Regulators x genes: signed correlations, as large as normal data would need for the same p, in whole steps."""
    n_effective: float
    skewness: np.ndarray
    has_sign: np.ndarray
    """False for a source whose steps have only a size."""


class Traits(NamedTuple):
    """What makes chance correlations of genes larger; for a pair, each is the product of both genes' values."""

    skewness: np.ndarray
    bias: np.ndarray


@kernel
def in_steps(correlations: np.ndarray, rows: Traits, columns: Traits, n: float) -> np.ndarray:
    """A weak correlation keeps one step, for its sign."""
    steps, sizes = np.empty(correlations.shape, np.int16), np.empty(correlations.shape[1])
    most_skewed = np.abs(columns.skewness).max()
    for i in range(len(correlations)):
        row, row_skew, row_bias, out = correlations[i], rows.skewness[i], rows.bias[i], steps[i]
        for j in range(len(row)):
            sizes[j] = min(max(abs(row[j]) - row_bias * columns.bias[j], 0.0), 1.0)
        for j in range(len(row) if abs(row_skew) * most_skewed > 1e-4 else 0):
            skew = row_skew * columns.skewness[j] * (1 if row[j] > 0 else -1)
            if skew * sizes[j] > 1e-4:
                sizes[j] = unskewed(sizes[j], skew, n)
        for j in range(len(row)):
            count = max(np.int32(sizes[j] * (_STEPS - 1)), np.int32(abs(row[j]) > 1e-12))
            out[j] = count if row[j] > 0 else -count
    return steps


def _moments(units: Tiles, genes: slice) -> tuple[np.ndarray, np.ndarray]:
    rows = units.genes(genes).values
    squares = rows * rows
    return np.einsum("ij,ij->i", squares, rows) * rows.shape[1] ** 0.5, squares.sum(axis=0)


def associations(data: Dataset, units: Tiles, spent: int) -> Associations:
    """From tiles of unit vectors made of ranks, on which `spent` degrees of freedom were spent."""
    parts = run_all(partial(_moments, units, genes) for genes in spans(0, data.n_genes, 128))
    skew, loudness = np.concatenate([part[0] for part in parts]).astype(float), np.zeros(data.n_samples)
    for _, squares in parts:
        loudness += squares
    # Samples that are noisy in all genes, as shallow ones are, count as fewer.
    # One more is given up since, in the far tail, ranks agree by chance a little more often than normal values.
    n = max((data.n_samples - spent - 1) * loudness.mean() ** 2 / np.square(loudness).mean(), 2.5)
    # A depth that was estimated from these genes ties them a little, and most those that make up much of it.
    shares = np.zeros(data.n_genes)
    traits = Traits(skew, np.sqrt(shares + 2 / data.n_genes) * (spent > data.design.spent or data.depth is not None))
    correlations = to_matrix(units, data.n_regulators, "Testing")
    np.fill_diagonal(correlations, 0)
    steps = np.zeros((len(data.sources), data.n_genes), np.int16)
    measured = steps[: data.n_regulators]
    by_rows(
        lambda rows: np.copyto(measured[rows], in_steps(correlations[rows], sliced(traits)(rows), traits, n)), measured
    )
    return Associations(steps, n, skew, data.sources < data.n_genes)


def include(tested: Associations, rows: np.ndarray, correlations: np.ndarray, signed: np.ndarray) -> None:
    """Let the targets' correlations with a regulator's activity stand in where its own transcript shows less."""
    own, none = tested.steps[rows], np.zeros(tested.steps.shape[1])
    other = in_steps(
        correlations, Traits(np.ones(len(rows)), np.zeros(len(rows))), Traits(tested.skewness, none), tested.n_effective
    )
    # The transcript keeps the sign unless it is nearly flat, or the activity's own sign is unknown.
    by_activity = (signed[:, None] & (np.abs(other) // 2 > np.abs(own))) | (own == 0)
    tested.steps[rows] = np.sign(np.where(by_activity, other, own)) * np.maximum(np.abs(own), np.abs(other))
    tested.has_sign[rows] |= signed


def overrule(tested: Associations, rows: np.ndarray, z: np.ndarray, n_samples: int, group_sizes: np.ndarray) -> None:
    """An experiment's z-scores, from `n_samples` samples, take the place of these sources' correlations."""
    share = group_sizes / n_samples
    skewness, none = np.abs(1 - 2 * share) / np.sqrt(np.maximum(share * (1 - share), 1e-9)), np.zeros(z.shape[1])
    # Losing the source raises a repressed target, so it is the negative effects that meet a target's long upper tail.
    steps = in_steps(z / n_samples**0.5, Traits(-skewness, 0 * share), Traits(tested.skewness, none), n_samples)
    # The correlation that has the same p in as many samples as the other pairs have (Wallace's approximation).
    unexplained = (1 - np.square(steps / _STEPS)) ** (max(n_samples - 2.5, 0) / max(tested.n_effective - 2.5, 0.5))
    tested.steps[rows] = np.sign(steps) * np.maximum(np.sqrt(1 - unexplained) * (_STEPS - 1), 1)
    tested.has_sign[rows] = True


@kernel
def _step_counts(steps: np.ndarray) -> np.ndarray:
    counts = np.zeros(_STEPS)
    for step in steps.ravel():
        counts[np.uint64(abs(step))] += 1
    return counts


def _in_parts(work: Callable[[slice], np.ndarray], n_rows: int) -> np.ndarray:
    parts = spans(0, n_rows, max(n_rows // 8, 64))
    return np.sum(run_all((partial(work, rows) for rows in parts), quick=len(parts) == 1), axis=0)


def local_rates(tested: Associations) -> np.ndarray:
    """For each step, the null's density over Grenander's estimate of the observed one."""
    from scipy.optimize import isotonic_regression

    counts = _in_parts(lambda rows: _step_counts(tested.steps[rows]), len(tested.steps))
    seen, n = np.flatnonzero(counts)[::-1], tested.n_effective
    # Ranks can agree no better than in every place, which one order in n! does.
    p = np.minimum(correlation_p(seen / (_STEPS - 1), n, 0) + 2 * np.exp(-gammaln(n + 1)), 1)
    # Storey's estimate: nearly all p-values above a half are null ones.
    n_null = min(2 * (counts[seen][p > 0.5].sum() + 1), counts.sum())
    rates = np.ones(_STEPS)
    rates[seen] = isotonic_regression(np.diff(p, prepend=0) * n_null / counts[seen], weights=counts[seen]).x
    return np.minimum(rates, 1)


@kernel
def _tally(scores: np.ndarray, steps: np.ndarray, rates: np.ndarray) -> np.ndarray:
    tally = np.zeros((_STEPS, 2))
    for i in range(len(scores)):
        for j in range(scores.shape[1]):
            if scores[i, j] >= 0:
                place = np.uint64(scores[i, j] * (_STEPS - 1.0))
                tally[place, 0] += 1
                tally[place, 1] += rates[np.uint64(abs(steps[i, j]))]
    return tally


class Cuts(NamedTuple):
    """For each band of scores from 0 to 1: the q-value, and the number of pairs, from that band up."""

    q_values: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(cls, scores: np.ndarray, tested: Associations, rates: np.ndarray) -> "Cuts":
        tally = _in_parts(lambda rows: _tally(scores[rows], tested.steps[rows], rates), len(scores))
        counts, false = np.cumsum(tally[::-1], axis=0)[::-1].T
        return cls(np.minimum.accumulate(np.where(counts > 0, false / np.maximum(counts, 1), 1)), counts)

    def at(self, scores: np.ndarray) -> np.ndarray:
        return self.q_values[(np.maximum(scores, 0, dtype=float) * (_STEPS - 1)).astype(np.intp)]

    def passing(self, fdr: float) -> int:
        return int(self.counts[self.q_values <= fdr].max(initial=0))
