"""The test of two genes' correlation, under the nuisances of real experiments.

A pair must be associated both as it stands and given depth. The first guards against what conditioning itself
brings about, and the second against depth, in whatever form it has survived.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.fft import dct
from scipy.special import gammaln, ndtri_exp

from grnbridge.core.dataset import Dataset
from grnbridge.core.design import Design
from grnbridge.measures.skewed import unskewed
from grnbridge.methods.consensus.evidence import MOST_STEPS, STEPS_PER_Z
from grnbridge.methods.consensus.features import Features
from grnbridge.methods.consensus.matrices import by_rows
from grnbridge.runtime.jit import kernel
from grnbridge.runtime.rows import standardise

# Of a gene that depth explains nearly whole, the rest is mostly the error of that fit, and is not scaled up.
_LEAST_LEFT = 0.25


class Traits(NamedTuple):
    """What widens a gene's chance correlations. For a pair, each is the dot product of both genes' rows."""

    slopes: np.ndarray
    """On the curves in depth."""
    unevenness: np.ndarray
    """How its variance is spread over loud and quiet samples."""
    spectrum: np.ndarray
    """How its variance is spread over slow and quick changes in time, for Bartlett's formula."""
    tails: np.ndarray
    """How much heavier its upper and its lower tail are than a normal gene's."""


class _Bands(NamedTuple):
    """Octaves of the frequencies in time. Samples at steady state form one more."""

    series: list[np.ndarray]
    """For each length, the samples of the series of that length, in the order of time."""
    members: np.ndarray

    @classmethod
    def of(cls, time: np.ndarray, series_numbers: np.ndarray | int) -> "_Bands":
        timed = pd.DataFrame({"series": series_numbers, "time": time})
        runs = [run.index.to_numpy() for _, run in timed.dropna().sort_values("time", kind="stable").groupby("series")]
        series = [np.array([run for run in runs if len(run) == length]) for length in sorted(set(map(len, runs)))]
        band = np.full(len(timed), -1)
        for samples in series:
            band[samples] = [0, *np.ceil(np.log2(samples.shape[1] / np.arange(1, samples.shape[1])))]
        members = band[:, None] == np.unique(band)
        return cls(series, members / np.sqrt(members.mean(axis=0)))

    def spectrum(self, rows: np.ndarray) -> np.ndarray:
        waves = rows.copy()
        for samples in self.series:
            waves[:, samples] = dct(rows[:, samples], norm="ortho")
        return np.square(waves) @ self.members


def _orthonormal(curves: list[np.ndarray], design: Design) -> np.ndarray:
    """In their order, so that the first keep their meaning."""
    basis = np.zeros((len(design.names), 0))
    for row in standardise(design.adjusted(np.array(curves))):
        # Twice, since once leaves rounding errors along the others.
        for _ in range(2):
            row = row - basis @ (row @ basis)
        if (length := np.linalg.norm(row)) > 1e-6:
            basis = np.column_stack([basis, row / length])
    return basis


def _common_bound(loadings: np.ndarray, error: float) -> np.ndarray:
    """How large a loading on each nuisance is believed: nothing if the median gene's is that of chance.

    A nuisance is what genes at large share. What only some share is biology, even if it shows in their mean.
    """
    usual = np.median(np.abs(loadings), axis=0)
    return (3 * usual * np.maximum((usual / (0.6745 * error)) ** 2 - 2, 0)).astype(loadings.dtype)


@kernel
def _steps(
    plain: np.ndarray,
    given: np.ndarray,
    sign: np.ndarray,
    sizes: np.ndarray,
    row_tails: np.ndarray,
    tails: np.ndarray,
    bias: float,
    most: float,
) -> np.ndarray:
    steps = np.zeros(plain.shape, np.uint16)
    for i in range(len(plain)):
        for j in range(plain.shape[1]):
            negative, n = int(sign[i, j] < 0), sizes[i, j]
            size = min(sign[i, j] * plain[i, j] - bias * negative, sign[i, j] * given[i, j], 1 - 1e-7)
            if size > 0 and n > 2.5:
                heavy = row_tails[i, 0] * tails[j, negative] + row_tails[i, 1] * tails[j, 1 - negative]
                # The allowance is for the far tail, and costs a cube root.
                size = unskewed(size, heavy, n) if size * size * n > 1 else size
                # Wallace's normal score of Student's t.
                steps[i, j] = min(np.sqrt((2.5 - n) * np.log(1 - size * size)) * STEPS_PER_Z, most)
    return steps


class AssociationTest:
    def __init__(self, data: Dataset, features: Features) -> None:
        dtype, design = features.units.dtype, data.design
        # Where most genes of a sample are former zeros, their median shows what those have become.
        middle = np.median(features.chosen(features.some(data)), axis=0)
        shown = [middle, *([] if data.depth is None else [data.depth]), features.mean, features.loudness]
        measures = standardise(np.array(shown, float))
        curves = [measure**power for power in (1, 2, 3) for measure in measures]
        # Each curve takes a dozen samples to fit.
        self._depth: np.ndarray = _orthonormal(curves[: 1 + data.n_effective // 12], design).astype(dtype)
        uneven = _orthonormal([features.loudness, *self._depth.T], Design(design.names))
        self._uneven = (uneven * data.n_samples**0.5).astype(dtype)
        self._n = data.n_effective - self._depth.shape[1]
        # Series that follow one course are no more independent than one series with replicates.
        groupings: list[np.ndarray | int] = [0] if design.series is None else [0, design.series]
        self._bands = [] if design.time is None else [_Bands.of(design.time, each) for each in groupings]
        slopes = np.vstack(features.by_blocks(lambda rows: rows @ self._depth))[features.varies]
        self._bound = _common_bound(slopes, data.n_effective**-0.5)
        self._shared = features.shared
        # Normalising makes unrelated genes correlate negatively, and some pairs more than the mean one.
        count = features.varies.sum()
        self._bias = 2 * max(1 - count * float(features.mean @ features.mean), 0) / max(count - 1, 1)
        # Samples can agree no better than in every place, which one order in n! does.
        self._most = float(min(-ndtri_exp(-gammaln(data.n_effective + 1)) * STEPS_PER_Z, MOST_STEPS))
        self.genes = Traits(*map(np.vstack, zip(*features.by_blocks(self.traits), strict=True)))
        self._uneven_bound = _common_bound(self.genes.unevenness[features.varies], (2 / data.n_samples) ** 0.5)

    def traits(self, rows: np.ndarray) -> Traits:
        removed, scale = self._removed(slopes := rows @ self._depth)
        rows = rows - removed @ self._depth.T
        rows *= scale[:, None]
        squares = rows * rows
        signed = squares * np.sign(rows)
        both, difference = (np.einsum("ij,ij->i", squares, each) * rows.shape[1] for each in (squares, signed))
        tails = np.sqrt(np.maximum(np.column_stack([both + difference, both - difference]) - 3, 0) / 2)
        spectrum = np.hstack([np.zeros((len(rows), 0)), *(bands.spectrum(rows) for bands in self._bands)])
        return Traits(slopes, squares @ self._uneven, spectrum.astype(rows.dtype), tails.astype(float))

    def _removed(self, slopes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The slopes that are taken out, and the factor that brings what is left to length 1."""
        removed = self._shared * np.clip(slopes, -self._bound, self._bound)
        return removed, np.maximum(1 - np.einsum("ij,ij->i", removed, 2 * slopes - removed), _LEAST_LEFT) ** -0.5

    def steps(self, correlations: np.ndarray, sign: np.ndarray, sources: Traits, targets: Traits) -> np.ndarray:
        """0 where the pair's correlation is against `sign`."""
        (removed, scale), (target_removed, target_scale) = self._removed(sources.slopes), self._removed(targets.slopes)
        left, right = np.hstack([removed, sources.slopes - removed]), np.hstack([targets.slopes, target_removed])

        uneven, target_uneven = (
            np.clip(each.unevenness, -self._uneven_bound, self._uneven_bound) for each in (sources, targets)
        )
        ends = np.cumsum([0, *(bands.members.shape[1] for bands in self._bands)])
        ways = list(map(slice, ends[:-1], ends[1:]))

        def test(rows: slice) -> np.ndarray:
            given = (correlations[rows] - left[rows] @ right.T) * scale[rows, None] * target_scale
            inflation = 1 + np.maximum(uneven[rows] @ target_uneven.T, 0)
            if self._bands:
                slowness = np.max([sources.spectrum[rows, k] @ targets.spectrum[:, k].T for k in ways], axis=0)
                # The slow bands hold few waves each, so their estimate needs a margin.
                inflation *= 1 + 1.5 * np.maximum(slowness - 1, 0)
            tails = sources.tails[rows], np.ascontiguousarray(targets.tails)
            return _steps(correlations[rows], given, sign[rows], self._n / inflation, *tails, self._bias, self._most)

        return np.concatenate(by_rows(test, correlations))
