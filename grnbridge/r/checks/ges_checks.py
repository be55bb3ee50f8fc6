"""The cross-checks of greedy equivalence search. R's `repr` is any DAG of the class, so its score is compared."""

from typing import Any

import numpy as np

from grnbridge.compat.pcalg_ges import dag2essgraph, ges, gies
from grnbridge.compat.pcalg_scores import GaussL0penIntScore, GaussL0penObsScore
from grnbridge.r.checks.check import Check

_TARGETS: list[list[int]] = [[], [1], [2, 4]]
_R_TARGETS = "list(integer(0), 1L, c(2L, 4L))"
# `tame` brings offsets and scales into the range that R's sums can take.
_START = 'x <- tame(x); loadNamespace("pcalg"); '
_OBSERVED = 'new("GaussL0penObsScore", x)'
_PERTURBED = f'new("GaussL0penIntScore", x, {_R_TARGETS}, rep_len(1:3, nrow(x)))'
_GAPS = 'outer(1:ncol(x), 1:ncol(x), "+") %% 4 == 0'


def _unfit(x: np.ndarray) -> str | None:
    index = np.arange(len(x)) % 3
    for kept in (x[index != 1], x[index != 2]):
        if len(kept) < 2 * x.shape[1] or not np.ptp(kept, axis=0).all():
            return "too few samples for a search without bounds"
        if np.linalg.eigvalsh(np.corrcoef(kept.T))[0] < 1e-6:
            return "the data are singular, which is an error here"
    return None


def _score(x: np.ndarray, perturbed: bool) -> GaussL0penIntScore:
    return GaussL0penIntScore(x, _TARGETS, np.arange(len(x)) % 3 + 1) if perturbed else GaussL0penObsScore(x)


def _search(function: str, title: str = "", arguments: str = "", **options: Any) -> Check:
    perturbed = function == "gies"

    def native(x: np.ndarray) -> dict[str, Any]:
        score = _score(x, perturbed)
        fit = (gies if perturbed else ges)(score, **{k: v(x) if callable(v) else v for k, v in options.items()})
        gain = score.global_score(fit.repr) - score.global_score(0 * fit.repr.weights)
        return {"graph": fit.essgraph.weights, "gain": gain / x.size}

    code = (
        f"{_START}s <- {_PERTURBED if perturbed else _OBSERVED}; fit <- pcalg::{function}(s{arguments}); "
        "none <- sum(sapply(1:ncol(x), function(v) s$local.score(v, integer(0)))); "
        'list(graph = as(fit$essgraph, "matrix") + 0, gain = (s$global.score(fit$repr) - none) / length(x))'
    )
    return Check(function + title, f"pcalg::{function}", code, native, unfit=_unfit)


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
        lambda x: dag2essgraph(_dag(x), _TARGETS).weights,
        exact=True,
        network="value",
    ),
]
