"""Learn from a prior: regulators with many known targets have many more, and genes that move together share regulators.

A kernel ridge regression predicts a gene's regulators from the genes that resemble it. Each gene of the prior is
predicted without its own edges, so the prior itself shows how far the prediction and the data can be trusted.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from grnbridge.core.dataset import Dataset
from grnbridge.core.prior import UNKNOWN, Beliefs
from grnbridge.measures.significance import robust_spread
from grnbridge.methods.consensus import constants
from grnbridge.methods.consensus.associations import AssociationTest, Traits
from grnbridge.methods.consensus.evidence import STEPS_PER_Z, Evidence
from grnbridge.methods.consensus.features import Features
from grnbridge.methods.prior_support import trust
from grnbridge.runtime.gpu import moved
from grnbridge.runtime.linalg import add_to_diagonal, invert_in_place, multiply
from grnbridge.runtime.rows import standardise
from grnbridge.runtime.tasks import run_all, spans

_RIDGES = (0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0)
# The inverse grows with the cube of the genes that teach, and the choice of a ridge ten times as steeply.
_MOST_GENES, _GENES_FOR_RIDGE = 6000, 1000


class Lesson(NamedTuple):
    genes: np.ndarray
    """Those that were learned from."""
    rates: np.ndarray
    """For each source, the share of them that it is known to regulate."""
    excess: np.ndarray
    """Sources x all genes: the predicted listing, less the source's rate."""
    ridge: float


def _teachers(listed: sparse.csr_array, varies: np.ndarray) -> np.ndarray:
    """The genes that the prior covers. Others may just be unstudied, and serve only where contrast lacks."""
    weight = abs(listed).sum(axis=0)
    covered = np.argsort(-weight, kind="stable")[: min(np.count_nonzero(weight), _MOST_GENES)]
    others = np.flatnonzero((weight == 0) & varies)
    lacking = min(max(2 * int(np.diff(listed.indptr).max()) - len(covered), 0), len(others), _MOST_GENES)
    return np.sort(np.append(covered, others[np.linspace(0, len(others) - 1, lacking).astype(int)]))


def _kernel(features: Features, genes: np.ndarray) -> np.ndarray:
    """`genes` x all genes."""
    matrix, size = features.correlations.matrix, len(features.varies)
    units = features.chosen(genes) if matrix is None else None
    kernel: np.ndarray = np.empty((len(genes), size), features.units.dtype)

    def fill(columns: slice) -> None:
        block = units @ features.rows(columns).T if matrix is None else moved(matrix[:, columns], "cpu")[genes]
        alike = (1 + block) / 2
        kernel[:, columns] = alike ** alike.dtype.type(constants.CONSTANTS.kernel_power)

    parts = spans(0, size, 512)
    run_all((partial(fill, columns) for columns in parts), "Learning", quick=len(parts) == 1)
    return kernel


def _best_ridge(kernel: np.ndarray, known: np.ndarray) -> float:
    """By the closed form of the leave-one-out error."""
    some = slice(None, None, -(-len(kernel) // _GENES_FOR_RIDGE))
    values, vectors = np.linalg.eigh(kernel[some, some])
    turned, squares = known[:, some] @ vectors, vectors * vectors

    def error(ridge: float) -> float:
        inverse = 1 / (np.maximum(values, 0) + ridge)
        return float(np.square((turned * inverse) @ vectors.T / (squares @ inverse)).sum())

    return min(_RIDGES, key=error)


def study(features: Features, supported: sparse.csr_array, genes: np.ndarray) -> Lesson:
    kernel, known = _kernel(features, genes), supported[:, genes].toarray()
    rates = known.mean(axis=1)
    known -= rates[:, None]
    inverse = np.take(kernel, genes, axis=1)
    add_to_diagonal(inverse, ridge := _best_ridge(inverse, known))
    invert_in_place(inverse)
    weights = multiply(known, inverse)
    excess = multiply(weights, kernel)
    excess[:, genes] = known - weights / inverse.diagonal()
    return Lesson(genes, rates, excess, ridge)


def _fit(listed: np.ndarray, evidence: np.ndarray) -> float:
    """By how many standard deviations the listed pairs have more evidence than their regulators' other pairs."""
    centred = [part - part.mean(axis=1, keepdims=True) for part in (listed, evidence)]
    shares = (np.abs(listed).sum(axis=1) / np.abs(listed).sum()).astype(listed.dtype)
    # Well-studied genes are listed under many regulators, rightly or not. A few regulators cannot show that.
    if shares.max() < 0.5:
        centred[0] -= np.outer(shares, centred[0].sum(axis=0))
    own, other = (np.einsum("ij,ij->i", part, part).astype(float) for part in centred)
    return float(np.vdot(*centred) / np.sqrt(own @ other / listed.shape[1] + 1e-30))


def _data_weight(known: np.ndarray, expected: np.ndarray, score: np.ndarray) -> float:
    """The data's slope in a Poisson regression of each regulator's listings, beside the prediction; at least 1."""
    weight, counts = 1.0, known.sum(axis=1)
    score = score - score.max(axis=1, keepdims=True)
    for _ in range(4):
        chances = expected * np.exp(weight * score)
        chances /= chances.sum(axis=1, keepdims=True)
        mean, square = (np.einsum("ij,ij->i", chances, each) for each in (score, score * score))
        step = (np.vdot(known, score) - counts @ mean) / (counts @ (square - mean * mean) + 1)
        if weight == 1 and step <= 0:
            break
        # Far from the optimum Newton's step overshoots.
        weight = max(weight + float(np.clip(step, -weight / 2, weight)), 1.0)
    return weight


def _activity_tests(
    features: Features, test: AssociationTest, signs: sparse.csr_array
) -> tuple[np.ndarray, np.ndarray]:
    """Each gene against the signed mean of a regulator's known targets; of the half of them that it is not among."""
    steps, sign = np.zeros(signs.shape, np.uint16), np.zeros(signs.shape, np.int8)
    parts, by_target = spans(0, signs.shape[1], features.units.largest_tile), signs.tocsc()
    # Both halves get their share of every regulon's targets, whatever the regulators are.
    half = np.cumsum(np.diff(by_target.indptr) > 0) % 2
    for side in (0, 1):
        others = (by_target * (half != side).astype(signs.dtype)).tocsc()
        sums = sum(others[:, genes].tocsr() @ features.rows(genes) for genes in parts)
        activities, genes = standardise(np.asarray(sums, float)).astype(signs.dtype), np.flatnonzero(half == side)
        correlations = np.hstack([multiply(activities, features.rows(part)[half[part] == side].T) for part in parts])
        if len(genes):
            sign[:, genes] = own_sign = np.sign(correlations).astype(np.int8)
            found = test.steps(
                correlations, own_sign, test.traits(activities), Traits(*(each[genes] for each in test.genes))
            )
            # A large regulon follows whatever moves many genes, so a target must follow it more than genes at large do.
            steps[:, genes] = found / robust_spread(found / np.float32(STEPS_PER_Z))
    return steps, sign


def prior_evidence(
    data: Dataset, features: Features, test: AssociationTest, prior: Beliefs, so_far: Evidence, lift: bool
) -> Evidence | None:
    """Weighed against the evidence `so_far`. With `lift`, each pair's own listing counts too."""
    prior = prior.take((prior.source < data.n_regulators) & (prior.source != prior.target) & (prior.belief != UNKNOWN))
    if len(prior.source) < 2:
        return None
    (rows, row), dtype, lean = np.unique(prior.source, return_inverse=True), so_far.score.dtype, prior.belief - UNKNOWN
    shape, lean = (len(rows), data.n_genes), (lean / np.abs(lean).max()).astype(dtype)
    listed = sparse.csr_array((lean, (row, prior.target)), shape)
    lesson = study(features, listed.maximum(0), _teachers(listed, features.varies))
    # Of a regulator without known targets, no less is expected than of the least known one.
    least = lesson.rates[lesson.rates > 0].min(initial=1)
    rates = np.maximum(lesson.rates, least)[:, None]
    expected = np.maximum(rates + lesson.excess, constants.CONSTANTS.degree_floor * rates)
    known, seen = listed[:, lesson.genes].toarray(), so_far.score[np.ix_(rows, lesson.genes)]
    # A gene's prediction and those that it enters share their pairs, which doubles the variance by chance.
    z = max(_fit(known, seen), _fit(known, lesson.excess[:, lesson.genes]) / 2**0.5)
    # If nothing bears the prior out, the fault may be its own, and the data keep more of their say.
    weight = max(_data_weight(np.maximum(known, 0), expected[:, lesson.genes], seen), 1.5 - trust(z) / 2)
    score = np.zeros(so_far.score.shape, dtype)
    score[rows] = np.log(expected / least)
    if lift:
        # A sure listing makes an edge about as likely as not, whatever its regulator's rate.
        gain = trust(z) * lean * np.where(lean > 0, 0.5 / rates[row, 0], 0.99)
        score[prior.source, prior.target] += np.log1p(gain)
    score -= score[rows].mean()
    score /= weight
    signed = np.bincount(row, (prior.sign != 0) & (lean > 0), len(rows)) > 0
    # A regulator that was measured and not found has no activity.
    tested = (lean > 0) & ~data.genes[prior.source].isin(data.constant)
    signs = sparse.csr_array(
        ((np.where(signed[row], prior.sign, 1) * tested).astype(dtype), (row, prior.target)), shape
    )
    signs.eliminate_zeros()
    steps, sign = np.zeros(score.shape, np.uint16), np.zeros(score.shape, np.int8)
    steps[rows], sign[rows] = _activity_tests(features, test, signs)
    sign[rows[~signed]] = 0
    details = {"prior_weight": trust(z) / 2, "prior_z": z, "prior_ridge": lesson.ridge, "data_weight": weight}
    return Evidence(so_far.sources, score, steps, sign, np.ones(len(score), np.int8), details)
