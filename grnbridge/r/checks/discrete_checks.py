"""The cross-checks of `compat` for discrete data, minet's backward search and scores, and pcalg's orientation."""

from typing import Any, get_args

import numpy as np

from grnbridge.compat import infotheo, minet, pcalg, rnorm
from grnbridge.r.checks.check import Check
from grnbridge.r.checks.compat_checks import _DAG, _PC, _TABLE, _check, _dag, _pc, _table

_BINS = 'd <- infotheo::discretize(x, "equalfreq", 3); '
# Jittered, since on ties the order of R's additions decides.
_UNTIED = 'm <- minet::build.mim(x, "pearson"); j <- matrix(rnorm(length(m)), nrow(m))^2 / 1e3; m <- m + j + t(j); '


def _bins(x: np.ndarray, count: int = 3) -> np.ndarray:
    return infotheo.discretize(x, "equalfreq", count).to_numpy()


def _untied(x: np.ndarray) -> np.ndarray:
    jitter = rnorm(x.shape[1] ** 2).reshape(x.shape[1], -1) ** 2 / 1e3
    matrix = minet.build_mim(x, "pearson") + jitter + jitter.T
    np.fill_diagonal(matrix, 0)
    return matrix


def _information(method: infotheo.Method) -> list[Check]:
    lines: dict[tuple[str, str], Any] = {
        ("entropy(d[, 1:2]", ""): lambda d: infotheo.entropy(d[:, :2], method),
        ("condentropy(d[, 1], d[, 2:3]", ""): lambda d: infotheo.condentropy(d[:, 0], d[:, 1:3], method),
        ("mutinformation(d[, 1], d[, 2:3]", ""): lambda d: infotheo.mutinformation(d[:, 0], d[:, 1:3], method),
        ("mutinformation(d", ", matrix"): lambda d: infotheo.mutinformation(d, method=method),
        ("condinformation(d[, 1], d[, 2], d[, 3]", ""): lambda d: infotheo.condinformation(
            d[:, 0], d[:, 1], d[:, 2], method
        ),
    }

    def check(call: str, variant: str, line: Any) -> Check:
        code = f'infotheo::{call}, method = "{method}")'
        return _check(code, lambda x: line(_bins(x)), method + variant, _BINS, genes=5)

    return [check(call, variant, line) for (call, variant), line in lines.items()]


def _g_square(name: str, levels: int, adapt: bool) -> Check:
    """Three copies of the samples are enough for the test. With adaptDF, R is right only for binary conditions."""
    nlev = [levels, levels, 2 if adapt else levels, 2]

    def line(x: np.ndarray) -> float:
        dm = np.tile(np.minimum(_bins(x, levels), nlev) - 1, (3, 1))
        return getattr(pcalg, name)(1, 2, [3, 4], {"dm": dm, "nlev": nlev, "adaptDF": adapt})

    return _check(
        f"pcalg::{name}(1, 2, 3:4, list(dm = rbind(d, d, d), nlev = nlev, adaptDF = {str(adapt).upper()}))",
        line,
        "adaptDF" * adapt,
        f'nlev <- c{tuple(nlev)}; d <- t(pmin(t(infotheo::discretize(x, "equalfreq", {levels})), nlev)) - 1; ',
        genes=4,
        also_needs=("infotheo",),
    )


def _separations(x: np.ndarray) -> np.ndarray:
    dag = {"g": _dag(x)}
    return np.array([pcalg.dsepTest(1, y, [2, 3], dag) for y in range(4, x.shape[1] + 1)])


CHECKS: list[Check] = [
    *(check for method in get_args(infotheo.Method) for check in _information(method)),
    _check("minet::mrnetb(m)", lambda x: minet.mrnetb(_untied(x)), setup=_UNTIED + "diag(m) <- 0; ", genes=40),
    _check("minet::pr(table)", lambda x: minet.pr(_table(x)), setup=_TABLE, genes=6),
    _check("minet::rates(table)", lambda x: minet.rates(_table(x)), setup=_TABLE, genes=6),
    _check("minet::fscores(table, 2)", lambda x: minet.fscores(_table(x), 2), setup=_TABLE, genes=6),
    *(_g_square(name, k, adapt) for name, k in (("binCItest", 2), ("disCItest", 3)) for adapt in (False, True)),
    Check(
        "compat dsepTest",
        "pcalg::dsepTest",
        f"{_DAG}s <- list(g = g, jp = RBGL::johnson.all.pairs.sp(g)); "
        "as_numbers(sapply(4:ncol(x), pcalg::dsepTest, x = 1, S = 2:3, suffStat = s))",
        _check("pcalg::dsepTest()", _separations).native,
        exact=True,
    ),
    _check(f"pcalg::udag2pdag(pcalg::skeleton({_PC}))", lambda x: pcalg.udag2pdag(_pc(x, pcalg.skeleton))),
    _check(
        "pcalg::pdag2dag(pcalg::dag2cpdag(g))$graph",
        lambda x: pcalg.pdag2dag(pcalg.dag2cpdag(_dag(x))).graph,
        setup=_DAG,
        exact=True,
    ),
]
