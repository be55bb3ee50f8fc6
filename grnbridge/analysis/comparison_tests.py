"""Test whether one correlation, or all of a regulator's together, differs between two sets of samples."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri, stdtr

from grnbridge.analysis.comparison_units import Units
from grnbridge.measures.linear_model import moderated
from grnbridge.measures.significance import two_sided
from grnbridge.runtime.tasks import spans

BLOCK_CELLS = 2**20
# Up to this many standard errors the normal curve serves; beyond, a few samples can account for the difference.
_NORMAL_LIMIT = 2.5


class Sides(NamedTuple):
    scores: np.ndarray
    """Genes x samples, with mean 0 and variance 1 on either side."""
    n_first: int
    units: Units | None


def _saddlepoint_z(parts: np.ndarray, observed: np.ndarray, share: float) -> np.ndarray:
    """How unusual a sum of `observed` is, if each of a row's centred parts is drawn with the chance `share`."""
    tilt = (observed / (share * (1 - share) * np.square(parts).sum(axis=1)))[:, None]
    for _ in range(6):
        drawn = expit(logit(share) + tilt * parts)
        slope = np.maximum((drawn * (1 - drawn) * parts**2).sum(axis=1), 1e-12)
        tilt *= np.clip(1 + (observed - (drawn * parts).sum(axis=1)) / slope / tilt[:, 0], 0.5, 2)[:, None]
    # Any tilt gives a bound on the tail, so a search that stops short errs on the safe side.
    cumulant = np.logaddexp(np.log1p(-share), np.log(share) + tilt * parts).sum(axis=1)
    return np.sqrt(2 * np.maximum(tilt[:, 0] * observed - cumulant, 0))


def _parts(sides: Sides, source: np.ndarray | int, target: np.ndarray) -> np.ndarray:
    """Each sample's influence on each pair's pooled correlation."""
    x, y = sides.scores[source], sides.scores[target]
    parts = x * y
    parts -= (parts.mean(axis=1, keepdims=True) / 2) * (x * x + y * y)
    return parts


def _measured(parts: np.ndarray, sides: Sides) -> np.ndarray:
    """For each row, over all ways to deal out the samples: z, and the normal curve's z; then the variance between
    units, as a multiple of that between samples."""
    n = parts.shape[1]
    share = sides.n_first / n
    observed = parts[:, : sides.n_first].sum(axis=1, dtype=float)
    variance = share * (1 - share) * np.einsum("ij,ij->i", parts, parts).astype(float) + 1e-6
    normal = np.abs(observed) / np.sqrt(variance)
    z, far = normal.copy(), normal > _NORMAL_LIMIT
    z[far] = np.minimum(z[far], _saddlepoint_z(parts[far].astype(float), observed[far], share))
    if sides.units is None:
        return np.column_stack([z, normal, np.ones(len(z))])
    between = np.square(sides.units.deviations(parts) * n * share * (1 - share)).sum(axis=1)
    return np.column_stack([z, normal, between / variance])


def _z_scores(measured: np.ndarray, units: Units | None) -> np.ndarray:
    """A difference must stand out among the samples, and among whole units as well."""
    z, normal, inflation = measured.T
    if units is None:
        return z
    drawn, freedom = moderated(inflation, units.freedom)  # type: ignore[arg-type]
    # A few regulators may vary between donors far more than the rest. So the others never lower a variance, and
    # lend no more degrees of freedom than it has itself.
    t = normal / np.sqrt(np.maximum(np.maximum(inflation, drawn), 1e-12))
    return np.minimum(z, -ndtri(stdtr(min(freedom, 2 * units.freedom), -t)))


def _blocks(count: int, width: int) -> list[slice]:
    return spans(0, count, max(BLOCK_CELLS // width, 1))


def _correlations(sides: Sides, source: np.ndarray | int, target: np.ndarray) -> np.ndarray:
    halves = np.split(sides.scores[source] * sides.scores[target], [sides.n_first], axis=1)
    return np.column_stack([half.mean(axis=1, dtype=float) for half in halves])


def edge_changes(sides: Sides, source: np.ndarray, target: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each pair's correlation on either side, and the p-value of their difference."""
    blocks = _blocks(len(source), sides.scores.shape[1])
    measured = np.vstack([_measured(_parts(sides, source[k], target[k]), sides) for k in blocks])
    correlations = np.vstack([_correlations(sides, source[k], target[k]) for k in blocks])
    return correlations, two_sided(_z_scores(measured, sides.units))


def _partners(scores: np.ndarray, sources: np.ndarray, size: int) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """Each source's closest genes over all samples, and their correlations. The sides have no say in that choice."""
    for block in spans(0, len(sources), 256):
        for source, row in zip(sources[block], scores[sources[block]] @ scores.T / scores.shape[1], strict=True):
            closeness = np.abs(row)
            closeness[source] = -1
            best = np.argsort(-closeness, kind="stable")[:size]
            yield source, best, row[best]


def _spectrum(deviations: np.ndarray) -> np.ndarray:
    """The eigenvalues of the rows' correlations."""
    gram = (deviations @ deviations.T).astype(float)
    lengths = np.sqrt(gram.diagonal() + 1e-30)
    return np.maximum(np.linalg.eigvalsh(gram / np.outer(lengths, lengths)), 1e-12)


def _squares_p(totals: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The tail of each row's weighted sum of chi-squares, by Kuonen's (1999) saddlepoint; 1 near or below its mean."""
    low, high = np.zeros(len(totals)), 0.5 / weights.max(axis=1)
    for _ in range(40):
        tilt = (low + high) / 2
        short = (weights / (1 - 2 * tilt[:, None] * weights)).sum(axis=1) < totals
        low, high = np.where(short, tilt, low), np.where(short, high, tilt)
    rest = 1 - 2 * low[:, None] * weights
    w = np.sqrt(np.maximum(2 * low * totals + np.log(rest).sum(axis=1), 0))
    v = low * np.sqrt(2 * np.square(weights / rest).sum(axis=1))
    p, far = np.ones(len(totals)), w > 0.01
    p[far] = ndtr(-w[far] - np.log(v[far] / w[far]) / w[far])
    return p


def pooled_changes(sides: Sides, sources: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Each source's strength on either side; and two p-values, for changes in one direction and in any."""
    size = min(size, len(sides.scores) - 1)
    strengths, measured, spectra = [], [], []
    for source, targets, pooled in _partners(sides.scores, sources, size):
        parts, weights = _parts(sides, source, targets), pooled / max(np.abs(pooled).sum(), 1e-12)
        strengths.append(weights @ _correlations(sides, source, targets))
        measured.append(_measured(np.vstack([weights @ parts, parts]), sides))
        spectra.append(_spectrum(parts if sides.units is None else sides.units.deviations(parts)))
    rows = np.array(measured)
    single = _z_scores(rows[:, 1:].reshape(-1, 3), sides.units).reshape(len(sources), size)
    together = two_sided(_z_scores(rows[:, 0], sides.units))
    return np.array(strengths), np.column_stack(
        [together, _squares_p(np.square(single).sum(axis=1), np.array(spectra))]
    )
