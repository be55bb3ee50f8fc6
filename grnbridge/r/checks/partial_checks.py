"""The cross-checks of `compat.genenet` and `compat.ppcor`."""

import warnings
from typing import Any, get_args

import numpy as np
import pandas as pd

from grnbridge.compat import genenet, ppcor
from grnbridge.errors import DataWarning
from grnbridge.r.checks.check import Check, Remedy
from grnbridge.r.checks.compat_checks import _check
from grnbridge.runtime.rows import mid_ranks

# A given intensity, since an estimate of 1 leaves nothing to test.
_PARTIAL = "m <- GeneNet::ggm.estimate.pcor(x, lambda = 0.2, verbose = FALSE); "
_BY_PAIR = "[order(edges$node1, edges$node2), ]"
_EXACT_FIT = Remedy(
    "fdrtool stops its search for the null's scale early",
    f"""x <- tame(x); {_PARTIAL} r <- m[lower.tri(m)]; cut <- fdrtool::fndr.cutoff(r, "correlation")
    moment <- function(k, power) integrate(function(r) log1p(-r^2)^power * (1 - r^2)^((k - 3) / 2), 0, cut,
                                           rel.tol = 1e-13, abs.tol = 0)$value
    score <- function(k) mean(log1p(-r[abs(r) <= cut]^2)) - moment(k, 1) / moment(k, 0)
    kappa <- if (score(3) <= 0) 3 else uniroot(score, c(3, 100), extendInt = "downX", tol = 1e-13)$root
    2 * fdrtool::pcor0(-abs(r), kappa)""",
)


def _tests(x: np.ndarray, **options: Any) -> pd.DataFrame:
    with warnings.catch_warnings(action="ignore", category=DataWarning):
        return genenet.network_test_edges(genenet.ggm_estimate_pcor(x, lambda_=0.2, verbose=False), **options)


def _by_pair(edges: pd.DataFrame) -> pd.DataFrame:
    """Rounding may decide the order of equally strong pairs."""
    return edges.sort_values(["node1", "node2"])


def _network(method: genenet.Criterion, cutoff: float) -> Check:
    def arrows(x: np.ndarray) -> np.ndarray:
        edges = _by_pair(genenet.extract_network(_tests(x, direct=True), method, cutoff, method, cutoff, False))
        return np.r_[len(edges), edges["node1"], edges["node2"], edges["directions"].str[0].map("12u".index)]

    code = f"""x <- tame(x); {_PARTIAL}
    tests <- GeneNet::network.test.edges(m, direct = TRUE, plot = FALSE, verbose = FALSE)
    edges <- GeneNet::extract.network(tests, "{method}", {cutoff}, "{method}", {cutoff}, FALSE)
    edges <- edges{_BY_PAIR}
    c(nrow(edges), edges$node1, edges$node2, match(edges$directions, c("1to2", "2to1", "undirected")) - 1)"""
    return Check(
        f"compat extract.network, {method}", "GeneNet::extract.network", _quiet(code), arrows, exact=True, genes=40
    )


def _quiet(code: str) -> str:
    """GeneNet prints whatever `verbose` says."""
    return f"utils::capture.output(result <- local({{ {code} }})); result"


def _edge_columns(variant: str, columns: str, r_arguments: str, remedy: Remedy | None, **options: Any) -> Check:
    code = f"""x <- tame(x); {_PARTIAL}
    edges <- GeneNet::network.test.edges(m, {r_arguments}, plot = FALSE, verbose = FALSE)
    unname(as.matrix(edges{_BY_PAIR}[strsplit("{columns}", " ")[[1]]]))"""
    return Check(
        f"compat network.test.edges, {variant}",
        "GeneNet::network.test.edges",
        _quiet(code),
        lambda x: _by_pair(_tests(x, **options))[columns.replace(".", "_").split()].to_numpy(),
        remedy,
        genes=40,
    )


def _collinear(x: np.ndarray) -> str | None:
    if max(np.linalg.cond(np.corrcoef(values)) for values in (x.T, mid_ranks(x.T.copy()))) > 1e6:
        return "these genes are too collinear for partial correlations without shrinkage"
    return None


def _ppcor(name: str, method: ppcor.Correlation) -> list[Check]:
    matrix, test = getattr(ppcor, name), getattr(ppcor, f"{name}_test")
    more: dict[str, Any] = {"genes": 6, "relative": True, "unfit": _collinear}
    return [
        _check(f'ppcor::{name}(x, "{method}")', lambda x: matrix(x, method), method, **more),
        _check(
            f'ppcor::{name}.test(x[, 1], x[, 2], x[, 3:4], "{method}") |> as.list()',
            lambda x: test(x[:, 0], x[:, 1], x[:, 2:4], method),
            method,
            **more,
        ),
    ]


CHECKS: list[Check] = [
    _check(
        "GeneNet::ggm.estimate.pcor(x, verbose = FALSE)",
        lambda x: genenet.ggm_estimate_pcor(x, verbose=False),
        genes=40,
    ),
    _edge_columns("pairs", "pcor node1 node2 log.spvar", "fdr = FALSE, direct = TRUE", None, fdr=False, direct=True),
    _edge_columns("p-values", "pval", "fdr = TRUE", _EXACT_FIT),
    _network("prob", 0.8),
    _network("qval", 0.2),
    *(check for name in ("pcor", "spcor") for method in get_args(ppcor.Correlation) for check in _ppcor(name, method)),
]
