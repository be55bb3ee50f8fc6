"""The cross-checks of pcalg's causal effects, variable selection and LiNGAM."""

from collections.abc import Callable
from typing import Any

import numpy as np

from grnbridge import compat
from grnbridge.compat import pcalg
from grnbridge.r.checks.check import Check
from grnbridge.r.checks.compat_checks import _tame

# A class with two undirected parts, a collider and an edge that the collider directs.
_EDGES = ((1, 2), (1, 3), (2, 3), (3, 4), (5, 6), (4, 7), (6, 7), (7, 8))
_SIZE = 8
_R_EDGES = ", ".join(f"c({a}, {b})" for a, b in _EDGES)
# The ridge keeps copied genes regular, and genes are reused if there are too few.
_MODEL = f"""C <- (cor(tame(x)[, rep_len(seq_len(ncol(x)), {_SIZE})]) + diag({_SIZE})) / 2
m <- matrix(0, {_SIZE}, {_SIZE}); m[rbind({_R_EDGES})] <- 1
loadNamespace("pcalg"); g <- pcalg::dag2cpdag(methods::as(m, "graphNEL"))"""
_LINGAM_ROWS = 400


def _effects(name: str, arguments: str, native: Callable[[np.ndarray, Any], list[np.ndarray]]) -> Check:
    def ours(x: np.ndarray) -> np.ndarray:
        correlation = np.corrcoef(_tame(x)[:, np.arange(_SIZE) % x.shape[1]].T)
        dag = np.zeros((_SIZE, _SIZE))
        dag[tuple(np.transpose(_EDGES) - 1)] = 1
        effects = native((correlation + np.eye(_SIZE)) / 2, pcalg.dag2cpdag(dag))
        return np.concatenate([part.ravel("F") for part in effects])

    function = f"pcalg::{name.partition(',')[0]}"
    return Check(f"compat {name}", function, f"{_MODEL}; unlist({function}({arguments}))", ours, genes=_SIZE)


def _joint(technique: Any, kind: Any) -> Check:
    return _effects(
        f"jointIda, {technique} on a {kind}",
        f'c(3, 6, 1), c(2, 8), C, g, technique = "{technique}", type = "{kind}"',
        lambda C, g: pcalg.jointIda([3, 6, 1], [2, 8], C, g, technique=technique, type=kind),
    )


def _selection(x: np.ndarray) -> Any:
    """Noise keeps copied genes apart."""
    compat.set_seed(1)
    x = _tame(x) + compat.runif(x.size).reshape(x.shape, order="F")
    return dict(pcalg.pcSelect(x[:, ::2].sum(axis=1), x[:, 1:], 0.3))


def _lingam(size: int) -> Check:
    """With nearly Gaussian genes the ICA does not converge, and R's order hangs on rounding.

    So both sides fit a chain whose noise is the genes plus uniform draws, and start the ICA from the same seed.
    """

    def ours(x: np.ndarray) -> Any:
        compat.set_seed(1)
        genes = _tame(x)[np.ix_(np.arange(_LINGAM_ROWS) % len(x), np.arange(size) % x.shape[1])]
        noise = np.tanh(genes) / 10 + compat.runif(genes.size).reshape(genes.shape, order="F")
        fit = pcalg.lingam(noise.cumsum(axis=1)[:, ::-1])
        return {**fit, "graph": fit.Bpruned != 0}

    code = f"""x <- tame(x)[rep_len(seq_len(nrow(x)), {_LINGAM_ROWS}), rep_len(seq_len(ncol(x)), {size})]
    noise <- tanh(x) / 10 + runif(length(x))
    fit <- unclass(pcalg::lingam(t(apply(noise, 1, cumsum))[, {size}:1]))
    c(fit, list(graph = fit$Bpruned != 0))"""
    return Check(f"compat lingam, same seed, {size} genes with uniform noise", "pcalg::lingam", code, ours, genes=size)


CHECKS: list[Check] = [
    _effects("ida, global", '3, c(1, 8), C, g, "global"', lambda C, g: pcalg.ida(3, [1, 8], C, g, "global")),
    _effects("ida, optimal", '3, c(1, 8), C, g, "optimal"', lambda C, g: pcalg.ida(3, [1, 8], C, g, "optimal")),
    _effects(
        "ida, optimal for two causes",
        'c(1, 2), c(4, 8), C, g, "optimal"',
        lambda C, g: pcalg.ida([1, 2], [4, 8], C, g, "optimal"),
    ),
    _joint("RRC", "pdag"),
    _joint("MCD", "cpdag"),
    Check(
        "compat pcSelect",
        "pcalg::pcSelect",
        "x <- tame(x) + runif(length(x)); pcalg::pcSelect(rowSums(x[, seq(1, ncol(x), 2)]), x[, -1], 0.3)",
        _selection,
        genes=16,
    ),
    # Up to eight genes the order is the best of all; beyond, it comes from pruning.
    _lingam(5),
    _lingam(9),
]
