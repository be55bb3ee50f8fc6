"""`compat` calls beside R's own: on small inputs, as in the loops that migrated scripts keep, and on large ones."""

import timeit
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import grnbridge.compat as r_names
from validation.speed.timing import Row, expression, r_time, size

SETUP = """suppressMessages({library(pcalg); library(corpcor); library(energy); library(minerva); library(mvtnorm)
    library(minet)}); p <- ncol(x); n <- nrow(x); colnames(x) <- paste0("G", 1:p)
    a <- x[, 1]; b <- x[, 2]; z <- x[, 3]; C <- cor(x); few <- x[, 1:min(p, 12)]
    s <- list(C = C, n = n); set.seed(1); g <- randomDAG(p, 2.4 / p); cp <- dag2cpdag(g); m <- build.mim(x)
    truth <- 1 * (m > 0.02); table <- validate(m, truth)"""
CALLS = {
    "gaussCItest(1, 2, 3, s)": "pcalg.gaussCItest(1, 2, [3], s)",
    "gaussCItest(1, 2, 3:5, s)": "pcalg.gaussCItest(1, 2, [3, 4, 5], s)",
    "pcorOrder(1, 2, 3, C)": "pcalg.pcorOrder(1, 2, [3], C)",
    "skeleton(s, gaussCItest, 0.05, p = p)": "pcalg.skeleton(s, pcalg.gaussCItest, 0.05, p=p)",
    "pc(s, gaussCItest, 0.05, p = p)": "pcalg.pc(s, pcalg.gaussCItest, 0.05, p=p)",
    "randomDAG(p, 2.4 / p)": "pcalg.randomDAG(p, 2.4 / p)",
    "rmvDAG(n, g)": "pcalg.rmvDAG(n, g)",
    "trueCov(g)": "pcalg.trueCov(g)",
    "dag2cpdag(g)": "pcalg.dag2cpdag(g)",
    "shd(g, cp)": "pcalg.shd(g, cp)",
    "compareGraphs(g, cp)": "pcalg.compareGraphs(g, cp)",
    "ida(1, p, C, cp)": "pcalg.ida(1, p, C, cp)",
    "pcor.shrink(x, verbose = FALSE)": "corpcor.pcor_shrink(x, verbose=False)",
    "cov.shrink(x, verbose = FALSE)": "corpcor.cov_shrink(x, verbose=False)",
    "estimate.lambda(x, verbose = FALSE)": "corpcor.estimate_lambda(x, verbose=False)",
    "cor2pcor(C)": "corpcor.cor2pcor(C)",
    "pseudoinverse(C)": "corpcor.pseudoinverse(C)",
    "is.positive.definite(C)": "corpcor.is_positive_definite(C)",
    "make.positive.definite(C)": "corpcor.make_positive_definite(C)",
    "dcor(a, b)": "energy.dcor(a, b)",
    "bcdcor(a, b)": "energy.bcdcor(a, b)",
    "dcor2d(a, b)": "energy.dcor2d(a, b)",
    "pdcor(a, b, z)": "energy.pdcor(a, b, z)",
    "dcov.test(a, b, R = 99)": "energy.dcov_test(a, b, R=99)",
    "pdcor.test(a, b, z, R = 99)": "energy.pdcor_test(a, b, z, R=99)",
    "mine(a, b)": "minerva.mine(a, b)",
    "mine(few)": "minerva.mine(few)",
    "mine_stat(a, b)": "minerva.mine_stat(a, b)",
    "rmvnorm(n, sigma = C)": "mvtnorm.rmvnorm(n, sigma=C)",
    "dmvnorm(x, sigma = C)": "mvtnorm.dmvnorm(x, sigma=C)",
    "build.mim(x)": "minet.build_mim(x)",
    'build.mim(x, "mi.mm", "equalfreq")': 'minet.build_mim(x, "mi.mm", "equalfreq")',
    "infotheo::discretize(x)": "infotheo.discretize(x)",
    "clr(m)": "minet.clr(m)",
    "aracne(m)": "minet.aracne(m)",
    "mrnet(m)": "minet.mrnet(m)",
    "validate(m, truth)": "minet.validate(m, truth)",
    "auc.pr(table)": "minet.auc_pr(table)",
    "rnorm(n)": "rnorm(n)",
    "runif(n)": "runif(n)",
    "sample(n)": "sample(n)",
    "rbinom(n, 10, 0.3)": "rbinom(n, 10, 0.3)",
}

PARTIAL_SETUP = """pc <- GeneNet::ggm.estimate.pcor(x, verbose = FALSE); a <- x[, 1]; b <- x[, 2]; z <- x[, -(1:2)]"""
GENENET_CALLS = {
    "GeneNet::ggm.estimate.pcor(x, verbose = FALSE)": "genenet.ggm_estimate_pcor(x, verbose=False)",
    "GeneNet::network.test.edges(pc, plot = FALSE)": "genenet.network_test_edges(pc)",
    "GeneNet::network.test.edges(pc, direct = TRUE, plot = FALSE)": "genenet.network_test_edges(pc, direct=True)",
}
PPCOR_CALLS = {
    "ppcor::pcor(x)": "ppcor.pcor(x)",
    "ppcor::spcor(x)": "ppcor.spcor(x)",
    "ppcor::pcor.test(a, b, z)": "ppcor.pcor_test(a, b, z)",
    "ppcor::spcor.test(a, b, z)": "ppcor.spcor_test(a, b, z)",
}

_TIMER = """function(f) {
    once <- function(count) { t <- Sys.time(); for (k in 1:count) f(); as.numeric(Sys.time() - t, "secs") / count }
    first <- once(1)
    if (first > 1) first else min(replicate(5, once(ceiling(0.005 / once(1)))))
  }"""


def _python_names(x: np.ndarray) -> dict[str, object]:
    r_names.set_seed(1)
    n, p = x.shape
    names = vars(r_names) | dict(zip("abz", x.T[:3].copy(), strict=True)) | {"x": x, "n": n, "p": p, "few": x[:, :12]}
    names |= {"C": np.corrcoef(x.T), "m": r_names.minet.build_mim(x), "g": r_names.pcalg.randomDAG(p, 2.4 / p)}
    names |= {"s": {"C": names["C"], "n": n}, "cp": r_names.pcalg.dag2cpdag(names["g"])}
    names["truth"] = 1.0 * (names["m"] > 0.02)
    return names | {"table": r_names.minet.validate(names["m"], names["truth"])}


def _python_seconds(line: str, names: dict[str, object]) -> float:
    timer = timeit.Timer(line, globals=names)
    count = int(0.005 / min(timer.repeat(2, 1))) + 1
    return min(timer.repeat(5, count)) / count


def _on(x: np.ndarray) -> Iterator[Row]:
    bodies = ", ".join(f"function() {call}" for call in CALLS)
    _, peer_seconds = r_time("0", SETUP, f"sapply(list({bodies}), {_TIMER})", x=x)
    names = _python_names(x)
    for (call, line), peer in zip(CALLS.items(), peer_seconds, strict=True):
        yield Row(f"`{call}`", "", _python_seconds(line, names), "R", peer)


def partial_correlations(calls: dict[str, str], x: np.ndarray) -> Iterator[tuple[str, Row]]:
    bodies = ", ".join(f"function() capture.output(invisible({call}))" for call in calls)
    _, peer_seconds = r_time("0", PARTIAL_SETUP, f"sapply(list({bodies}), {_TIMER})", x=x)
    names = vars(r_names) | {"x": x, "a": x[:, 0], "b": x[:, 1], "z": x[:, 2:]}
    names["pc"] = r_names.genenet.ggm_estimate_pcor(x, verbose=False)
    for (call, line), peer in zip(calls.items(), peer_seconds, strict=True):
        yield size(x), Row(f"`{call}`", "", _python_seconds(line, names), "R", peer)


def compat(_: Path | None) -> Iterator[tuple[str, Row]]:
    inputs = expression(8, 50), expression(400, 1000)
    for rows in zip(*(list(_on(x)) for x in inputs), strict=True):
        yield from zip(map(size, inputs), rows, strict=True)
    yield from partial_correlations(GENENET_CALLS, expression(2000, 200))
    # Without shrinkage there must be more samples than genes.
    yield from partial_correlations(PPCOR_CALLS, expression(2000, 2500))
