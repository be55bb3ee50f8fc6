"""The cross-checks of greedy equivalence search. R's `repr` is any DAG of the class, so its score is compared."""

from typing import Any

import numpy as np

from grnbridge.compat.pcalg_ges import dag2essgraph, ges, gies
from grnbridge.compat.pcalg_scores import GaussL0penIntScore, GaussL0penObsScore
from grnbridge.r.checks.check import Check

_TARGETS: list[list[int]] = [[], [1], [2, 4]]
_R_TARGETS = "list(integer(0), 1L, c(2L, 4L))"
_START = (
    'loadNamespace("pcalg"); x <- tame(x)[, 1:min(ncol(x), max(4, nrow(x) %/% 4))]; '
    'x <- sweep(x, 2, apply(x, 2, sd), "/") + 0.1 * sin(outer(1:nrow(x), 1:ncol(x))^2); '
)
_OBSERVED = 'new("GaussL0penObsScore", x)'
_PERTURBED = f'new("GaussL0penIntScore", x, {_R_TARGETS}, rep_len(1:3, nrow(x)))'
_GAPS = 'outer(1:ncol(x), 1:ncol(x), "+") %% 4 == 0'


def _regular(x: np.ndarray) -> np.ndarray:
    """Singular data are an error, so both sides keep few enough genes and add the same small disturbance."""
    x = (x - x[0])[:, : max(4, len(x) // 4)]
    cells = np.outer(np.arange(1, len(x) + 1), np.arange(1, x.shape[1] + 1))
    return x / x.std(axis=0, ddof=1) + 0.1 * np.sin(cells**2)


def _score(x: np.ndarray, perturbed: bool) -> GaussL0penIntScore:
    return GaussL0penIntScore(x, _TARGETS, np.arange(len(x)) % 3 + 1) if perturbed else GaussL0penObsScore(x)


def _search(function: str, title: str = "", arguments: str = "", **options: Any) -> Check:
    perturbed = function == "gies"

    def native(x: np.ndarray) -> dict[str, Any]:
        x = _regular(x)
        score = _score(x, perturbed)
        fit = (gies if perturbed else ges)(score, **{k: v(x) if callable(v) else v for k, v in options.items()})
        gain = score.global_score(fit.repr) - score.global_score(0 * fit.repr.weights)
        return {"graph": fit.essgraph.weights, "gain": gain / x.size}

    code = (
        f"{_START}s <- {_PERTURBED if perturbed else _OBSERVED}; fit <- pcalg::{function}(s{arguments}); "
        "none <- sum(sapply(1:ncol(x), function(v) s$local.score(v, integer(0)))); "
        'list(graph = as(fit$essgraph, "matrix") + 0, gain = (s$global.score(fit$repr) - none) / length(x))'
    )
    return Check(function + title, f"pcalg::{function}", code, native)


def _gaps(x: np.ndarray) -> np.ndarray:
    places = np.arange(1, x.shape[1] + 1)
    return (places[:, None] + places) % 4 == 0


def _dag(x: np.ndarray) -> np.ndarray:
    places = np.arange(1, x.shape[1] + 1)
    return np.triu(np.sin(np.outer(places, places) + len(x)) > 0.7, 1)


CHECKS = [
    _search("ges"),
    _search(
        "ges", ", forward with gaps", f', fixedGaps = {_GAPS}, phase = "forward"', fixedGaps=_gaps, phase="forward"
    ),
    _search("gies"),
    _search("gies", ", one round", ", iterate = FALSE", iterate=False),
    Check(
        "dag2essgraph",
        "pcalg::dag2essgraph",
        f'{_START}p <- 1:ncol(x); a <- (sin(outer(p, p) + nrow(x)) > 0.7 & outer(p, p, "<")) + 0; '
        f'as(pcalg::dag2essgraph(as(a, "GaussParDAG"), {_R_TARGETS}), "matrix") + 0',
        lambda x: dag2essgraph(_dag(_regular(x)), _TARGETS).weights,
        exact=True,
        network="value",
    ),
]
