"""Every measure beside its fastest peer. Each comparison also checks that both sides agree."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

import grnbridge as gb
from validation.speed.timing import Row, best_time, first_genes, pairs, r_time, shapes, size

# The peers of HHG and pdcor_joint hold several samples x samples matrices.
_MOST_SAMPLES = 4000


def _ours(x: np.ndarray, measure: str, **options: object) -> tuple[float, np.ndarray]:
    """The time, and the values among the first genes."""
    gb.association(first_genes(x[:500], 8), measure, **options)
    seconds, frame = best_time(partial(gb.association, x, measure, **options), compiled=True)
    return seconds, frame.to_numpy()[:4000, :4000].copy()


def _in_numpy(x: np.ndarray, measure: str, peer: str, theirs: Callable[[np.ndarray], np.ndarray]) -> Row:
    seconds, ours = _ours(x, measure)
    peer_seconds, matrix = best_time(partial(theirs, x), compiled=True)
    np.testing.assert_allclose(ours[0], matrix[0, : len(ours)], atol=1e-10)
    return Row(measure, size(x), seconds, peer, peer_seconds)


def _in_r(x: np.ndarray, measure: str, call: str, genes: float, result: str = "out[-1, 1]", **options: object) -> Row:
    """R gets only the first `genes`, and its time is scaled up to all pairs."""
    seconds, ours = _ours(x, measure, **options)
    some = first_genes(x, genes)
    peer, theirs = r_time(call, result=result, x=some)
    np.testing.assert_allclose(ours[0, 1 : some.shape[1]], theirs, atol=1e-10)
    note = f"peer on {some.shape[1]:,} genes" if some.shape != x.shape else ""
    return Row(measure, size(x), seconds, call.partition("(")[0], peer * pairs(x.shape[1]) / pairs(some.shape[1]), note)


def pearson(x: np.ndarray) -> Row:
    return _in_numpy(x, "pearson", "numpy.corrcoef", lambda x: np.corrcoef(x.T))


def spearman(x: np.ndarray) -> Row:
    return _in_numpy(x, "spearman", "rankdata, corrcoef", lambda x: np.corrcoef(stats.rankdata(x.T, axis=1)))


def kendall(x: np.ndarray) -> Row:
    return _in_r(x, "kendall", "pcaPP::cor.fk(x)", 3000 / len(x) ** 0.5)


def mi(x: np.ndarray, bins: int = 5) -> Row:
    call = f'minet::build.mim(x, "mi.empirical", "equalwidth", {bins})'
    # On an inner edge of a bin, R's side depends on rounding and ours does not, so such genes are left out.
    place = (x - x.min(axis=0)) / np.ptp(x, axis=0) * bins
    x = x.compress(~((abs(place - np.rint(place)) < 1e-9) & (abs(place - bins / 2) < bins / 2 - 0.5)).any(axis=0), 1)
    genes = max(20, min(400, 3000 / len(x) ** 0.5))
    return _in_r(x, "mi", call, genes, estimator="equal_width", bins=bins, miller_madow=False)


def mic(x: np.ndarray) -> Row:
    genes = 2 if len(x) > 5000 else max(12, min(40, 9000 // len(x)))
    call = f"minerva::mine(x, n.cores = {1 + (genes > 2)}, var.thr = 0)"
    return _in_r(x, "mic", call, genes, "out$MIC[-1, 1]")


def hhg(x: np.ndarray) -> Row:
    # R lets rounding part equal distances of decimal data, and we do not. On a binary grid they are exact.
    x = np.rint(x[:_MOST_SAMPLES] * 2**20) / 2**20
    seconds, ours = _ours(x, "hhg")
    count = min(x.shape[1] - 2, max(2, 2 * (10_000_000 // len(x) ** 2)))
    peer, theirs = r_time(
        f"unlist(parallel::mclapply(1 + 1:{count}, function(j) "
        "HHG::hhg.test(d[[1]], d[[j]], nr.perm = 0, nr.threads = 1)$sum.chisq, mc.cores = 2))",
        'loadNamespace("HHG"); d <- apply(x, 2, function(gene) as.matrix(dist(gene)), simplify = FALSE)',
        "out",
        x=x[:, : count + 1],
    )
    np.testing.assert_allclose(ours[0, 1 : count + 1], theirs, rtol=1e-10)
    scaled = peer * pairs(x.shape[1]) / count
    return Row("hhg", size(x), seconds, "HHG::hhg.test", scaled, f"peer on {count} pairs, two processes")


def rowwise_cosines(x: np.ndarray, unbiased: bool) -> tuple[float, tuple[np.ndarray, np.ndarray], np.ndarray]:
    """The `dcor` package on a sample of pairs: its time scaled up to all pairs, the pairs, and their cosines."""
    import dcor

    # It takes two stacked copies of the pairs, so all of them would not fit.
    first, second = (end[: 4_000_000 // len(x)] for end in np.tril_indices(min(x.shape[1], 400), -1))
    genes = first_genes(x, first[-1] + 1).T.copy()
    # Its quickest route: one covariance per pair. rowwise(distance_correlation) takes about three times as long.
    covariance = dcor.u_distance_covariance_sqr if unbiased else dcor.distance_covariance_sqr
    covariances = partial(dcor.rowwise, covariance, compile_mode=dcor.CompileMode.COMPILE_PARALLEL)
    seconds, values = best_time(partial(covariances, genes[first], genes[second]))
    variances = covariances(genes, genes)
    scaled = seconds * pairs(x.shape[1]) / len(first)
    return scaled, (first, second), values / np.sqrt(variances[first] * variances[second])


def distance(x: np.ndarray, measure: str = "dcor") -> Row:
    seconds, ours = _ours(x, measure)
    peer, sampled, theirs = rowwise_cosines(x, measure == "bcdcor")
    np.testing.assert_allclose(ours[sampled] ** (2 if measure == "dcor" else 1), theirs, atol=1e-10)
    return Row(measure, size(x), seconds, "dcor.rowwise", peer, f"peer on {len(theirs):,} pairs")


def inverted_distance(x: np.ndarray, measure: str) -> Row:
    """No package has these, so the peer's time is for the pairs and then NumPy's inverse of our own matrix."""
    seconds, ours = _ours(x, measure, shrinkage=0.1)
    unbiased = measure != "mpdc"
    cosines = gb.association(x, "bcdcor").to_numpy() if unbiased else gb.association(x, "dcor").to_numpy() ** 2
    inverting, inverse = best_time(partial(np.linalg.inv, 0.9 * cosines + 0.1 * np.eye(len(cosines))), compiled=True)
    theirs = -inverse[0] / np.sqrt(inverse[0, 0] * inverse.diagonal())
    np.testing.assert_allclose(ours[0, 1:], theirs[1 : len(ours)], atol=1e-10)
    return Row(measure, size(x), seconds, "dcor.rowwise, inv", rowwise_cosines(x, unbiased)[0] + inverting)


def pdcor_joint(x: np.ndarray) -> Row:
    x = x[:_MOST_SAMPLES]
    seconds, ours = _ours(x, "pdcor_joint")
    peer, theirs = r_time("energy::pdcor(z[, 1], z[, 2], z[, -(1:2)])", "z <- scale(x)", "out", x=x)
    np.testing.assert_allclose(ours[0, 1], theirs, atol=1e-10)
    return Row("pdcor_joint", size(x), seconds, "energy::pdcor", peer * pairs(x.shape[1]), "peer on one pair")


def pcor(x: np.ndarray) -> Row:
    seconds, ours = _ours(x, "pcor")
    peer, theirs = r_time("corpcor::pcor.shrink(x, verbose = FALSE)", result="out[, 1]", x=x)
    np.testing.assert_allclose(ours[0], theirs[: len(ours)], atol=1e-10)
    return Row("pcor", size(x), seconds, "corpcor::pcor.shrink", peer)


# Each measure's comparison, and the most genes it gets of a shape where all would take it or its peer too long.
COMPARISONS = {
    "pearson": (pearson, {}),
    "spearman": (spearman, {}),
    "kendall": (kendall, {}),
    "mi": (mi, {}),
    "hhg": (hhg, {"wide": 600, "tall": 4, "counts": 60, "real": 150}),
    "mic": (mic, {"wide": 600, "tall": 4, "counts": 200, "real": 150}),
    "dcor": (distance, {}),
    "bcdcor": (partial(distance, measure="bcdcor"), {}),
    "pcor": (pcor, {"wide": 10_000}),
    "pdcor": (partial(inverted_distance, measure="pdcor"), {"wide": 5000}),
    "pdcor_joint": (pdcor_joint, {"wide": 400, "tall": 6, "counts": 100, "real": 200}),
    "mpdc": (partial(inverted_distance, measure="mpdc"), {"wide": 5000}),
}


def labelled(_: Path | None) -> Iterator[Row]:
    """A DataFrame in and out, as pandas has it."""
    for x in shapes(None).values():
        frame = pd.DataFrame(first_genes(x, 2000)).add_prefix("g")
        seconds, ours = best_time(partial(gb.association, frame))
        peer, theirs = best_time(frame.corr)
        np.testing.assert_allclose(ours, theirs, atol=1e-10)
        yield Row("pearson of a DataFrame", size(frame), seconds, "DataFrame.corr", peer)
