"""Every network method beside its fastest peer. A peer's time includes making the same ranked list of edges."""

import time
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats

import grnbridge as gb
from validation.speed.measures import rowwise_cosines
from validation.speed.timing import Row, best_time, first_genes, r_time, size

TOP = 100_000
_RANKED = f"""ranked <- function(m) {{
    kept <- which(upper.tri(m) & m != 0); score <- abs(m[kept]); genes <- paste0("G", seq_len(ncol(m)))
    if (length(kept) > {TOP}) {{
      strong <- score >= -sort(-score, partial = {TOP})[{TOP}]; kept <- kept[strong]; score <- score[strong]
    }}
    best <- order(score, decreasing = TRUE); ends <- arrayInd(kept[best], dim(m))
    data.frame(source = genes[ends[, 1]], target = genes[ends[, 2]], score = score[best])
  }}
  information <- function(x) {{
    m <- -log1p(-pmin(crossprod(scale(x) / sqrt(nrow(x) - 1))^2, 0.999999)) / 2
    diag(m) <- 0; dimnames(m) <- rep(list(seq_len(ncol(m))), 2); m
  }}"""


def _ours(x: np.ndarray, method: str, **options: object) -> tuple[float, gb.Network]:
    gb.infer(first_genes(x[:500], 8), method, **options)
    return best_time(partial(gb.infer, x, method, top=TOP, **options), compiled=True)


def _top_by_numpy(x: np.ndarray) -> tuple[np.ndarray, ...]:
    unit, floor, found = stats.zscore(x).T.copy(), 0.0, np.zeros((3, 0))
    for first in range(0, len(unit), 500):
        block = np.triu(np.abs(unit[first : first + 500] @ unit[first:].T), 1)
        rows, columns = np.nonzero(block > floor)
        found = np.hstack([found, [first + rows, first + columns, block[rows, columns] / len(x)]])
        if found.shape[1] > TOP:
            found = found[:, np.argpartition(found[2], -TOP)[-TOP:]]
            floor = found[2].min() * len(x)
    return tuple(found[:, np.argsort(-found[2])])


def relevance(x: np.ndarray) -> Row:
    def theirs() -> pd.DataFrame:
        source, target, score = _top_by_numpy(x)
        return pd.DataFrame({"source": names[source.astype(int)], "target": names[target.astype(int)], "score": score})

    names = pd.Index([f"G{k + 1}" for k in range(x.shape[1])])
    (seconds, ours), (peer, edges) = _ours(x, "relevance"), best_time(theirs)
    np.testing.assert_allclose(ours.edges["score"][: len(edges)], edges["score"], atol=1e-10)
    return Row("relevance", size(x), seconds, "NumPy by blocks", peer)


def from_information(x: np.ndarray, method: str, rival: str) -> Row:
    """minet and parmigene both have these; the quicker one counts."""
    calls = (f"minet::{method}", f"parmigene::{rival}")
    peer = min(r_time(f"ranked({call}(information(x)))", _RANKED, x=x)[0] for call in calls)
    return Row(method, size(x), _ours(x, method, estimator="gaussian")[0], "minet or parmigene", peer)


def ggm(x: np.ndarray) -> Row:
    seconds, ours = _ours(x, "ggm")
    peer, scores = r_time("ranked(corpcor::pcor.shrink(x, verbose = FALSE))", _RANKED, "head(out$score, 100)", x=x)
    np.testing.assert_allclose(ours.edges["score"][: len(scores)], scores, atol=1e-10)
    return Row("ggm", size(x), seconds, "corpcor::pcor.shrink", peer)


def from_distances(x: np.ndarray, method: str) -> Row:
    """No package has these, so the peer's time is for the matrix that they start from."""
    return Row(method, size(x), _ours(x, method)[0], "dcor.rowwise", rowwise_cosines(x, method == "pdcor")[0])


def pc(x: np.ndarray) -> Row:
    call = """pc(list(C = cor(x), n = nrow(x)), gaussCItest, 0.01, p = ncol(x), m.max = 3, numCores = 2,
        skel.method = "stable.fast", u2pd = "relaxed", solve.confl = TRUE)"""
    peer, theirs = r_time(call, "library(pcalg)", 'sum((m <- as(out@graph, "matrix") != 0) | t(m)) / 2', x=x)
    seconds, ours = _ours(x, "pc", max_order=3, orientation="separating_set")
    assert len(ours) == theirs.item()
    return Row("pc", size(x), seconds, "pcalg::pc", peer)


def one_pass(x: np.ndarray, method: str, **options: object) -> Row:
    """The thesis's variants are in no package; pcalg gets the same candidates, threshold and highest order."""
    options = {"threshold": 1.0, "max_order": 3, "bootstraps": 0} | options
    kept = gb.infer(x, method, **options | {"max_order": 0}).to_matrix(None).to_numpy()
    call = f"""skeleton(list(C = cor(x), n = nrow(x)), gaussCItest, 2 * pnorm(-{options["threshold"]}), p = ncol(x),
        method = "stable.fast", m.max = {options["max_order"]}, fixedGaps = kept == 0, numCores = 2)"""
    peer, _ = r_time(call, "library(pcalg)", x=x, kept=kept)
    return Row(method, size(x), _ours(x, method, **options)[0], "pcalg stable.fast", peer)


def pc_mpdc(x: np.ndarray) -> Row:
    """One threshold of its ensemble. The peers' times for the matrix and for the skeleton are added."""
    call = """skeleton(list(C = C, n = n), gaussCItest, 2 * pnorm(-1), p = ncol(C), method = "stable.fast", m.max = 3,
        numCores = 2)"""
    setup, count = f"library(pcalg); n <- {len(x)}", 'sum(as(out@graph, "matrix")) / 2'
    peer, theirs = r_time(call, setup, count, C=gb.association(x, "dcor").to_numpy() ** 2)
    seconds, ours = _ours(x, "pc_mpdc", threshold=1.0)
    assert len(ours) == theirs.item()
    return Row("pc_mpdc", size(x), seconds, "dcor.rowwise, pcalg", peer + rowwise_cosines(x, False)[0])


def _grnboost2_gene(regulators: np.ndarray, target: np.ndarray) -> None:
    from arboreto.core import SGBM_KWARGS, fit_model

    fit_model("GBM", SGBM_KWARGS, regulators, target, seed=1)


def grnboost2_seconds(regulators: np.ndarray, targets: np.ndarray, n_genes: int) -> float:
    """Its per-gene model on two processes, for the columns of `targets`, scaled up to `n_genes`."""
    from joblib import Parallel, delayed

    with Parallel(2) as parallel:
        parallel(delayed(_grnboost2_gene)(regulators[:30, :5], targets[:30, 0]) for _ in range(8))
        start = time.perf_counter()
        parallel(delayed(_grnboost2_gene)(regulators, target) for target in targets.T)
    return (time.perf_counter() - start) * n_genes / targets.shape[1]


def consensus(x: np.ndarray) -> Row:
    count = 4 if len(x) > 5000 else 10
    peer = grnboost2_seconds(x[:, count:], x[:, :count], x.shape[1])
    return Row("consensus", size(x), _ours(x, "consensus")[0], "GRNBoost2", peer, f"peer on {count} targets")


def bayesian(x: np.ndarray, method: str, call: str) -> Row:
    peer, _ = r_time(call, "d <- as.data.frame(x)", x=x)
    return Row(method, size(x), _ours(x, method)[0], call.partition("(")[0], peer)


_FOR_PC = {"wide": 1000, "counts": 400, "real": 400}
_FOR_SEARCH = {"wide": 100, "tall": 50, "counts": 100, "real": 100}
_MMHC = "bnlearn::mmhc(d, restrict.args = list(test = 'zf', max.sx = 3), maximize.args = list(maxp = 10))"
_GES = "pcalg::ges(new(getClass('GaussL0penObsScore', where = asNamespace('pcalg')), x), maxDegree = 20)"
# Each method's comparison, and the most genes it gets of a shape where all would take it or its peer too long.
COMPARISONS = {
    "consensus": (consensus, {"wide": 5000}),
    "relevance": (relevance, {}),
    "clr": (partial(from_information, method="clr", rival="clr"), {"wide": 5000}),
    "aracne": (partial(from_information, method="aracne", rival="aracne.a"), {"wide": 1500}),
    "mrnet": (partial(from_information, method="mrnet", rival="mrnet"), {"wide": 1500}),
    "ggm": (ggm, {"wide": 10_000}),
    "pdcor": (partial(from_distances, method="pdcor"), {"wide": 5000}),
    "mpdc": (partial(from_distances, method="mpdc"), {"wide": 5000}),
    "pc": (pc, _FOR_PC),
    "opc": (partial(one_pass, method="opc"), {"wide": 200, "counts": 100, "real": 100, "tall": 100}),
    "pc_lite": (partial(one_pass, method="pc_lite"), _FOR_PC),
    "opc_lite": (partial(one_pass, method="opc_lite"), _FOR_PC),
    "pc_mpdc": (pc_mpdc, {"wide": 100, "tall": 100, "counts": 100, "real": 100}),
    "priorpc": (partial(one_pass, method="priorpc"), _FOR_PC),
    "hill_climb": (partial(bayesian, method="hill_climb", call="bnlearn::hc(d, maxp = 10)"), _FOR_SEARCH),
    "mmhc": (partial(bayesian, method="mmhc", call=_MMHC), _FOR_SEARCH),
    "ges": (partial(bayesian, method="ges", call=_GES), _FOR_SEARCH),
}
