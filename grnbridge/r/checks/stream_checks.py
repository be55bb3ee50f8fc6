"""The cross-checks of `mvrnorm`, `multiinformation`, `u2pd`, and GeneNet's time courses and graphs."""

from typing import Any, get_args

import numpy as np

from grnbridge.compat import genenet, infotheo, longitudinal, mass, runif
from grnbridge.r.checks.check import Check, Remedy
from grnbridge.r.checks.compat_checks import _check, _pc, _ridged
from grnbridge.r.checks.discrete_checks import _BINS, _bins
from grnbridge.r.checks.graph_checks import COPIES
from grnbridge.r.checks.partial_checks import _PARTIAL, _by_pair, _tests

_COURSE = "k <- nrow(x) - 3; z <- longitudinal::as.longitudinal(x, c(3, 2, rep(1, k - 2)), (1:k)^2); "
_SIGMA = "k <- ncol(x); S <- round((cor(x) + diag(k)) / 2, 6) + diag(1:k); "
_EDGES = f"""{_PARTIAL} utils::capture.output(e <- GeneNet::extract.network(GeneNet::network.test.edges(
    m, direct = TRUE, plot = FALSE), "number", length(m[upper.tri(m)]), "all")); e <- e[order(e$node1, e$node2), ]
    e <- e[e$node1 > 1 & abs(e$pcor) > 0.01, ]; e$directions <- rep_len(c("1to2", "2to1", "undirected"), nrow(e)); """


def _course(x: np.ndarray) -> Any:
    count = len(x) - 3
    return longitudinal.as_longitudinal(x, [3, 2, *[1] * (count - 2)], np.arange(1, count + 1) ** 2)


def _mvrnorm(variant: str, n: int, empirical: bool) -> Check:
    """R's own eigenvectors change sign with its number of threads, so the draws' sizes along them are compared."""

    def line(x: np.ndarray) -> Any:
        # With distinct eigenvalues, or rounding would choose the directions too.
        sigma = _ridged(x).round(6) + np.diag(np.arange(1, x.shape[1] + 1))
        draws = np.atleast_2d(mass.mvrnorm(n, x[1], sigma, empirical=empirical))
        return np.abs((draws - x[1]) @ np.linalg.eigh(sigma)[1][:, ::-1])

    call = f"""MASS::mvrnorm({n}, x[2, ], S, empirical = {str(empirical).upper()}) |>
    (function(draws) abs(sweep(matrix(draws, {n}), 2, x[2, ]) %*% eigen(S)$vectors))()"""
    return _check(call, line, f"{variant}, up to the eigenvectors' signs", _SIGMA)


def _multiinformation(method: infotheo.Method) -> Check:
    call = f'infotheo::multiinformation(d, "{method}")'
    return _check(call, lambda x: infotheo.multiinformation(_bins(x), method), method, _BINS, genes=5)


def _u2pd(rule: str) -> Check:
    """The next uniform shows that both sides drew as much from the stream."""
    call = f"""pcalg::pc(list(C = cor(x), n = nrow(x)), pcalg::gaussCItest, 0.2, p = ncol(x), u2pd = "{rule}") |>
    (function(fit) list(graph = as(fit@graph, "matrix"), after = runif(1)))()"""
    remedy = Remedy(COPIES, f"x <- tame(x); as_numbers({call.replace('pcalg::gaussCItest', 'cautious_test')})")
    return _check(
        call, lambda x: {"graph": _pc(x, u2pd=rule).graph, "after": runif(1)}, f"u2pd {rule}", "", remedy, exact=True
    )


def _graph(drop_singles: bool) -> Check:
    def line(x: np.ndarray) -> Any:
        edges = _by_pair(_tests(x, fdr=False)).query("node1 > 1 and abs(pcor) > 0.01")
        edges = edges.assign(directions=np.resize(["1to2", "2to1", "undirected"], len(edges)))
        graph = genenet.network_make_graph(edges, range(1, x.shape[1] + 1), drop_singles)
        return {"weights": graph, "nodes": list(map(int, graph.nodes))}

    call = f"""GeneNet::network.make.graph(e, 1:ncol(x), {str(drop_singles).upper()}) |>
    (function(g) list(weights = as(g, "matrix"), nodes = as.numeric(graph::nodes(g))))()"""
    return _check(call, line, "without singles" * drop_singles, _EDGES, also_needs=("graph",))


CHECKS: list[Check] = [
    _mvrnorm("five draws", 5, False),
    _mvrnorm("one draw", 1, False),
    _mvrnorm("empirical", 60, True),
    *map(_multiinformation, get_args(infotheo.Method)),
    _u2pd("rand"),
    _u2pd("retry"),
    _check(
        'GeneNet::ggm.estimate.pcor(z, "dynamic", verbose = FALSE)',
        lambda x: genenet.ggm_estimate_pcor(_course(x), "dynamic", verbose=False),
        "dynamic",
        _COURSE,
        also_needs=("longitudinal",),
    ),
    _graph(False),
    _graph(True),
]
