"""The headline comparisons, each of which also checks that both sides agree."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import grnbridge as gb
from grnbridge.compat import minet
from validation.speed.timing import Row, best_time, expression, pairs, r_time, size


def dcor_row(x: np.ndarray, label: str = "") -> Row:
    import dcor

    seconds, ours = best_time(lambda: gb.association(x, "dcor"))
    # The peer takes two stacked copies of the pairs, so it gets a sample of them and its time is scaled up.
    first, second = (end[: 4_000_000 // len(x)] for end in np.tril_indices(min(x.shape[1], 400), -1))
    left, right = x.T[first].copy(), x.T[second].copy()
    mode = dcor.CompileMode.COMPILE_PARALLEL

    def covariances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return dcor.rowwise(dcor.distance_covariance_sqr, a, b, compile_mode=mode)

    # Its quickest route: one covariance per pair. rowwise(distance_correlation) takes about three times as long.
    peer, theirs = best_time(lambda: covariances(left, right))
    variances = covariances(x.T.copy(), x.T.copy())
    theirs /= np.sqrt(variances[first] * variances[second])
    np.testing.assert_allclose(ours.to_numpy()[first, second] ** 2, theirs, atol=1e-10)
    scaled = peer * pairs(x.shape[1]) / len(first)
    return Row("dcor", size(x) + label, seconds, "dcor.rowwise", scaled, f"peer on {len(first):,} pairs")


def dcor() -> Iterator[Row]:
    for n_samples in (100, 300, 800):
        yield dcor_row(expression(2000, n_samples))


def pcor_row(x: np.ndarray, label: str = "") -> Row:
    seconds, ours = best_time(lambda: gb.association(x, "pcor"))
    peer, theirs = r_time("corpcor::pcor.shrink(x, verbose = FALSE)", result="out[, 1]", x=x)
    np.testing.assert_allclose(ours.iloc[0], theirs, atol=1e-10)
    return Row("pcor, shrunk", size(x) + label, seconds, "corpcor::pcor.shrink", peer)


def pcor() -> Iterator[Row]:
    yield pcor_row(expression(4000, 300))


def skeleton_row(x: np.ndarray, label: str = "", max_order: int | None = None) -> Row:
    seconds, ours = best_time(lambda: gb.infer(x, "pc", alpha=0.01, orientation=None, max_order=max_order))
    peer, theirs = r_time(
        'skeleton(list(C = cor(x), n = nrow(x)), gaussCItest, 0.01, p = ncol(x), method = "stable.fast", '
        f"numCores = 2, m.max = {max_order or 'Inf'})",
        "library(pcalg)",
        'as(out@graph, "matrix")',
        x=x,
    )
    edges = {frozenset(f"G{k + 1}" for k in pair) for pair in np.argwhere(theirs.reshape(x.shape[1], -1))}
    assert edges == set(map(frozenset, zip(ours.edges["source"], ours.edges["target"], strict=True)))
    return Row("PC skeleton", size(x) + label, seconds, "pcalg stable.fast", peer, f"the same {len(edges):,} edges")


def skeleton() -> Iterator[Row]:
    yield skeleton_row(expression(1000, 500))


def mic_row(x: np.ndarray, label: str = "") -> Row:
    seconds, ours = best_time(lambda: gb.association(x, "mic"))
    some = x[:, : max(12, min(40, 9000 // len(x)))]
    peer, theirs = r_time("minerva::mine(x, n.cores = 2, var.thr = 0)", result="out$MIC[-1, 1]", x=some)
    np.testing.assert_allclose(ours.iloc[0, 1 : some.shape[1]], theirs, atol=1e-10)
    scaled = peer * pairs(x.shape[1]) / pairs(some.shape[1])
    return Row("MIC", size(x) + label, seconds, "minerva::mine", scaled, f"peer on {some.shape[1]} genes")


def mic() -> Iterator[Row]:
    for n_genes, n_samples in ((200, 100), (100, 300), (50, 800)):
        yield mic_row(expression(n_genes, n_samples))


def hhg_row(x: np.ndarray, label: str = "") -> Row:
    seconds, ours = best_time(lambda: gb.association(x, "hhg"))
    count = min(x.shape[1] - 2, max(16, 2 * (10_000_000 // len(x) ** 2)))
    peer, theirs = r_time(
        f"unlist(parallel::mclapply(1 + 1:{count}, function(j) "
        "HHG::hhg.test(d[[1]], d[[j]], nr.perm = 0, nr.threads = 1)$sum.chisq, mc.cores = 2))",
        'loadNamespace("HHG"); d <- apply(x, 2, function(gene) as.matrix(dist(gene)), simplify = FALSE)',
        "out",
        x=x[:, : count + 1],
    )
    np.testing.assert_allclose(ours.iloc[0, 1 : count + 1], theirs, rtol=1e-10)
    scaled = peer * pairs(x.shape[1]) / count
    return Row("HHG", size(x) + label, seconds, "HHG::hhg.test", scaled, f"peer on {count} pairs, two processes")


def hhg() -> Iterator[Row]:
    for n_genes, n_samples in ((300, 100), (100, 300), (40, 800)):
        yield hhg_row(expression(n_genes, n_samples))


def mi_row(x: np.ndarray, label: str = "", bins: int | None = None) -> Row:
    bins = bins or int(len(x) ** 0.5)
    options = {"estimator": "equal_width", "bins": bins, "miller_madow": False}
    seconds, ours = best_time(lambda: gb.association(x, "mi", **options))
    some = x[:, : max(20, min(400, int(3000 / len(x) ** 0.5)))]
    peer, theirs = r_time(f'minet::build.mim(x, "mi.empirical", "equalwidth", {bins})', result="out[-1, 1]", x=some)
    np.testing.assert_allclose(ours.iloc[0, 1 : some.shape[1]], theirs, atol=1e-10)
    scaled = peer * pairs(x.shape[1]) / pairs(some.shape[1])
    return Row(
        f"MI, {bins} bins", size(x) + label, seconds, "minet::build.mim", scaled, f"peer on {some.shape[1]} genes"
    )


def mi() -> Iterator[Row]:
    for n_samples in (100, 300, 800):
        yield mi_row(expression(1500, n_samples))


def pruning() -> Iterator[Row]:
    """Both sides start from the same matrix of mutual information."""
    for n_genes in (1000, 3000):
        x = expression(n_genes, 300)
        matrix = gb.association(x, "mi", estimator="gaussian").to_numpy(copy=True)
        np.fill_diagonal(matrix, 0)
        for name in ("aracne", "mrnet"):
            seconds, ours = best_time(partial(getattr(minet, name), matrix))
            peer, theirs = r_time(f"minet::{name}(m)", result="rowSums(out)", m=matrix)
            np.testing.assert_allclose(ours.sum(axis=1), theirs, rtol=1e-10)
            yield Row(name.upper(), size(x), seconds, f"minet::{name}", peer)


CASES = {case.__name__: case for case in (dcor, pcor, skeleton, mic, hhg, mi, pruning)}
