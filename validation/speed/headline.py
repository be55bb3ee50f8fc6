"""The headline comparisons, each of which also checks that both sides agree."""

from collections.abc import Iterator

import numpy as np

import grnbridge as gb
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
    seconds, ours = best_time(lambda: gb.infer(x, "pc", alpha=0.01, max_order=max_order))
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


CASES = {"dcor": dcor, "pcor": pcor, "skeleton": skeleton}
