"""Single `compat` calls on small inputs, as in the loops that migrated scripts keep."""

import timeit
from collections.abc import Iterator

import numpy as np
import pandas as pd

from grnbridge import compat
from validation.speed.timing import Row, expression, r_time, size

SETUP = """suppressMessages({library(pcalg); library(corpcor); library(energy); library(minerva); library(mvtnorm)
    library(minet)}); colnames(x) <- paste0("G", 1:8); a <- x[, 1]; b <- x[, 2]; z <- x[, 3]; C <- cor(x)
    s <- list(C = C, n = nrow(x)); set.seed(1); g <- randomDAG(8, 0.3); cp <- dag2cpdag(g); m <- build.mim(x)
    truth <- 1 * (m > 0.02); table <- validate(m, truth)"""
CALLS = {
    "gaussCItest(1, 2, 3, s)": "pcalg.gaussCItest(1, 2, [3], s)",
    "gaussCItest(1, 2, 3:5, s)": "pcalg.gaussCItest(1, 2, [3, 4, 5], s)",
    "pcorOrder(1, 2, 3, C)": "pcalg.pcorOrder(1, 2, [3], C)",
    "skeleton(s, gaussCItest, 0.05, p = 8)": "pcalg.skeleton(s, pcalg.gaussCItest, 0.05, p=8)",
    "pc(s, gaussCItest, 0.05, p = 8)": "pcalg.pc(s, pcalg.gaussCItest, 0.05, p=8)",
    "randomDAG(8, 0.3)": "pcalg.randomDAG(8, 0.3)",
    "rmvDAG(50, g)": "pcalg.rmvDAG(50, g)",
    "trueCov(g)": "pcalg.trueCov(g)",
    "dag2cpdag(g)": "pcalg.dag2cpdag(g)",
    "shd(g, cp)": "pcalg.shd(g, cp)",
    "compareGraphs(g, cp)": "pcalg.compareGraphs(g, cp)",
    "ida(1, 8, C, cp)": "pcalg.ida(1, 8, C, cp)",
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
    "mine_stat(a, b)": "minerva.mine_stat(a, b)",
    "rmvnorm(50, sigma = C)": "mvtnorm.rmvnorm(50, sigma=C)",
    "dmvnorm(x, sigma = C)": "mvtnorm.dmvnorm(x, sigma=C)",
    "build.mim(x)": "minet.build_mim(x)",
    'build.mim(x, "mi.mm", "equalfreq")': 'minet.build_mim(x, "mi.mm", "equalfreq")',
    "infotheo::discretize(x)": "infotheo.discretize(x)",
    "clr(m)": "minet.clr(m)",
    "aracne(m)": "minet.aracne(m)",
    "mrnet(m)": "minet.mrnet(m)",
    "validate(m, truth)": "minet.validate(m, truth)",
    "auc.pr(table)": "minet.auc_pr(table)",
    "rnorm(50)": "rnorm(50)",
    "runif(50)": "runif(50)",
    "sample(50)": "sample(50)",
    "rbinom(50, 10, 0.3)": "rbinom(50, 10, 0.3)",
}


def _python_seconds(line: str, x: np.ndarray | pd.DataFrame) -> float:
    compat.set_seed(1)
    labelled = isinstance(x, pd.DataFrame)
    columns = [x[gene] for gene in x.columns[:3]] if labelled else x.T[:3]
    names = vars(compat) | dict(zip("abz", columns, strict=True)) | {"x": x, "g": compat.pcalg.randomDAG(8, 0.3)}
    names |= {"C": x.corr() if labelled else np.corrcoef(x.T), "m": compat.minet.build_mim(x)}
    names |= {
        "s": {"C": names["C"], "n": len(x)},
        "cp": compat.pcalg.dag2cpdag(names["g"]),
        "truth": 1.0 * (names["m"] > 0.02),
    }
    names["table"] = compat.minet.validate(names["m"], names["truth"])
    return min(timeit.repeat(line, globals=names, number=50, repeat=7)) / 50


def small_calls() -> Iterator[Row]:
    x = expression(8, 50)
    timer = "function(f) min(replicate(7, { t <- Sys.time(); for (k in 1:50) f(); as.numeric(Sys.time() - t) })) / 50"
    bodies = ", ".join(f"function() {call}" for call in CALLS)
    _, peer_seconds = r_time("0", SETUP, f"sapply(list({bodies}), {timer})", x=x)
    for (call, line), peer in zip(CALLS.items(), peer_seconds, strict=True):
        labelled = _python_seconds(line, pd.DataFrame(x).add_prefix("G"))
        yield Row(f"`{call}`", size(x), _python_seconds(line, x), "R", peer, f"{labelled * 1e6:.1f} µs with labels")
