"""Learn from a prior: genes that move together share regulators.

A kernel ridge regression predicts a gene's regulators from the genes that resemble it. Each gene of the prior is
predicted without its own edges, so the prior itself shows how far the prediction and the data can be trusted.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from grnbridge.core.dataset import Dataset
from grnbridge.core.prior import UNKNOWN, Beliefs
from grnbridge.measures.tiles import Tiles
from grnbridge.methods.prior_support import trust
from grnbridge.runtime.gpu import moved
from grnbridge.runtime.linalg import add_to_diagonal, invert_in_place, multiply
from grnbridge.runtime.tasks import run_all, spans

_RIDGE = 1.0
# The inverse grows with the cube of this; further genes are predicted like new ones.
_MOST_GENES = 6000
# Some edges are found by the data alone, however well the prediction does.
_MOST_WEIGHT = 0.9
# The share of the true edges that a prior is taken to list, which it cannot show itself.
_COVERAGE = 0.5


class Lesson(NamedTuple):
    """Its matrices have a row for each source that the prior names, and a column for each gene."""

    rows: np.ndarray
    """Those sources' places among all sources."""
    listed: sparse.csr_array
    """From -1 for a pair that is surely absent to 1 for the surest edge."""
    genes: np.ndarray
    """The genes that were learned from."""
    excess: np.ndarray
    """The predicted listing of each pair, less its regulator's mean."""
    activity: np.ndarray
    """The correlation of each gene with the signed mean of the regulator's other known targets."""
    signed: np.ndarray
    """Whether the prior gives each source any sign."""


def _teachers(listed: sparse.csr_array) -> np.ndarray:
    """The genes that the prior covers. Others may just be unstudied, and serve only where contrast lacks."""
    weight = abs(listed).sum(axis=0)
    covered = np.argsort(-weight, kind="stable")[: min(np.count_nonzero(weight), _MOST_GENES)]
    others = np.flatnonzero(weight == 0)
    lacking = min(max(2 * int(np.diff(listed.indptr).max()) - len(covered), 0), len(others), _MOST_GENES)
    return np.sort(np.append(covered, others[np.linspace(0, len(others) - 1, lacking).astype(int)]))


def _correlations_with(correlations: Tiles, genes: np.ndarray) -> Callable[[slice], np.ndarray]:
    """A function from a range of genes to their correlations with `genes`, one row for each of these."""
    if (matrix := correlations.matrix) is not None:
        return lambda columns: moved(matrix[:, columns], "cpu")[genes]
    parts = spans(0, correlations.n_genes, 512)
    units = np.vstack([correlations.genes(part).values[np.isin(np.r_[part], genes)] for part in parts])
    return lambda columns: units @ correlations.genes(columns).values.T


def _kernel(correlation: np.ndarray) -> np.ndarray:
    """Opposite genes count a little, as one regulator may activate the one and repress the other."""
    alike, opposite = np.square((1 + correlation) / 2), np.square((1 - correlation) / 2)
    return alike * alike * alike + 0.2 * opposite * opposite * opposite


def _left_out_correlations(sums: np.ndarray, signs: sparse.coo_array) -> np.ndarray:
    """From each gene's summed correlations with a regulator's signed targets, in place."""
    own = signs.data * sums[signs.row, signs.col]
    squared_length = np.bincount(signs.row, own, len(sums))
    without_own = (own - 1) / np.sqrt(np.maximum(squared_length[signs.row] - 2 * own + 1, 0.01))
    sums /= np.sqrt(np.maximum(squared_length, 0.01))[:, None].astype(sums.dtype)
    sums[signs.row, signs.col] = signs.data * without_own
    return sums


def study(data: Dataset, prior: Beliefs, correlations: Tiles) -> Lesson | None:
    """None if the prior says nothing of the sources."""
    place = data.source_rows(prior.source)
    prior, (rows, row) = prior.take(place >= 0), np.unique(place[place >= 0], return_inverse=True)
    if len(prior.source) < 2:
        return None
    dtype, shape, lean = correlations.dtype, (len(rows), data.n_genes), prior.belief - UNKNOWN
    listed = sparse.csr_array(((lean / np.abs(lean).max()).astype(dtype), (row, prior.target)), shape)
    genes = _teachers(listed)
    signed = np.bincount(row, (prior.sign != 0) & (lean > 0), len(rows)) > 0
    sign = np.where(signed[row], prior.sign, 1) * ((lean > 0) & np.isin(prior.target, genes))
    signs = sparse.coo_array((sign[sign != 0].astype(dtype), (row[sign != 0], prior.target[sign != 0])), shape)
    against, parts = _correlations_with(correlations, genes), spans(0, data.n_genes, 512)
    inverse: np.ndarray = np.empty((len(genes),) * 2, dtype)
    kernel: np.ndarray = np.empty((len(genes), data.n_genes), dtype)
    sums: np.ndarray = np.empty(shape, dtype)
    by_teacher = signs.tocsr()[:, genes]

    def compare(columns: slice) -> None:
        block = against(columns)
        kernel[:, columns], sums[:, columns] = _kernel(block), by_teacher @ block

    run_all((partial(compare, columns) for columns in parts), "Learning", quick=len(parts) == 1)
    np.take(kernel, genes, axis=1, out=inverse)
    add_to_diagonal(inverse, _RIDGE)
    invert_in_place(inverse)
    known = listed[:, genes].toarray()
    known -= known.mean(axis=1, keepdims=True)
    weights = multiply(known, inverse)
    excess = multiply(weights, kernel)
    # The closed form of leaving each gene out.
    excess[:, genes] = known - weights / inverse.diagonal()
    return Lesson(rows, listed, genes, excess, _left_out_correlations(sums, signs), signed)


class Verdict(NamedTuple):
    """What cross-validation inside the prior found."""

    data_slope: float
    learned_slope: float
    z: float
    """By how many standard deviations the data or the prediction, whichever does better, beat chance."""
    trust: float
    learned_trust: float
    weight: float
    """The prediction's share in the blend."""
    unexplained: float
    """How often pairs without any evidence are listed, against all pairs: an upper bound on the false share."""


def judge(lesson: Lesson, evidence: np.ndarray) -> Verdict:
    """Regress each regulator's listings on both kinds of evidence. No gene's number of edges plays a part in this."""
    listed = lesson.listed[:, lesson.genes].toarray()
    parts = evidence[np.ix_(lesson.rows, lesson.genes)], lesson.excess[:, lesson.genes]
    centred = [part - part.mean(axis=1, keepdims=True) for part in (*parts, listed)]
    shares = np.abs(listed).sum(axis=1) / np.abs(listed).sum()
    # Well-studied genes are listed under many regulators, rightly or not. A few regulators cannot show that.
    if shares.max() < 0.5:
        centred = [part - np.outer(shares, part.sum(axis=0)) for part in centred]
    products = np.array([[np.einsum("ij,ij->i", a, b) for b in centred] for a in centred], float)
    totals = products.sum(axis=2)
    slopes = np.linalg.lstsq(totals[:2, :2], totals[:2, 2], rcond=1e-9)[0]
    null_spread = np.sqrt(products[[0, 1], [0, 1]] @ products[2, 2] / len(lesson.genes))
    z = slopes * totals.diagonal()[:2] / np.where(null_spread > 0, null_spread, np.inf)
    spreads = np.sqrt(np.maximum(totals.diagonal()[:2], 1e-30))
    learned = max(slopes[1], 0) * trust(z[1]) * spreads[1]
    from_data = max(slopes[0] * spreads[0], learned * (1 / _MOST_WEIGHT - 1), 1e-30)
    # Without a measured regulator the data say nothing by themselves.
    data_slope, learned_slope = float(from_data / spreads[0]) * (totals[0, 0] > 1e-6), float(learned / spreads[1])
    blend = data_slope * centred[0] + learned_slope * centred[1]
    supported = np.maximum(listed, 0)
    low = blend <= np.median(blend, axis=1, keepdims=True)
    expected = float(supported.mean(axis=1) @ low.sum(axis=1))
    unexplained = min((float(supported[low].sum()) + 1) / (expected + 1), 1.0)
    weight = float(learned / (learned + from_data))
    return Verdict(data_slope, learned_slope, float(z.max()), trust(z.max()), trust(z[1]), weight, unexplained)


def fit(lesson: Lesson, verdict: Verdict, evidence: np.ndarray) -> np.ndarray:
    """The blend of both kinds of evidence, in place; in units of how often such a pair is listed."""
    learned = verdict.data_slope * evidence[lesson.rows] + verdict.learned_slope * lesson.excess
    # Of the other regulators nothing is known, so their evidence from the data is not weighed down in full.
    evidence *= verdict.data_slope / (1 - verdict.weight) ** 0.5
    evidence[lesson.rows] = learned
    return evidence


def odds(lesson: Lesson, verdict: Verdict, blend: np.ndarray, lift: bool) -> np.ndarray:
    """The blend with each regulator's number of true edges; and with `lift`, with each pair's own listing. In place."""
    mean = lesson.listed[:, lesson.genes].maximum(0).mean(axis=1).astype(blend.dtype)
    true_share = 1 - verdict.unexplained
    blend[lesson.rows] += verdict.learned_trust * true_share * mean[:, None]
    # A smooth stand-in for the positive part, so that no evidence can rule a listed pair out.
    floor = max(0.2 * true_share * float(mean.mean()), 0.1 * float(blend[lesson.rows].std()), 1e-12)
    blend += np.hypot(blend, floor)
    if lift:
        listed = lesson.listed.tocoo()
        # A listing is as telling as true edges are listed more often than false ones.
        factor = _COVERAGE / (verdict.unexplained * (mean + mean.mean()) / 2 + 1e-9)
        gain = verdict.trust * listed.data * np.where(listed.data > 0, factor[listed.row], 1)
        blend[lesson.rows[listed.row], listed.col] *= 1 + gain
    return blend
