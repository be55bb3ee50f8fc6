"""The cross-checks of regulon scores: the set test against limma's camera, and ulm against decoupleR."""

from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import stdtr

import grnbridge as gb
from grnbridge.analysis.set_test import Regulons
from grnbridge.r.checks.check import Check, Remedy
from grnbridge.runtime.rows import standardise

# Regulator k has the first gene and every (k + 1)th after the second, so that the sets overlap and differ in size.
_SETS = "sets <- lapply(1:4, function(k) c(1, seq(2, ncol(x), k + 1))); "
# The rows of `given` are samples or contrasts.
_ULM = _SETS + (
    'genes <- paste0("G", seq_len(ncol(x))); samples <- paste0("s", seq_len(length(given) / ncol(x))); '
    "k <- rep(1:4, lengths(sets)); target <- unlist(sets); "
    'net <- data.frame(source = paste0("R", k), target = genes[target], mor = sin(k + target)); '
    "values <- t(matrix(given, length(samples), dimnames = list(samples, genes))); "
    "found <- decoupleR::run_ulm(values, net, minsize = 2); "
    "unname(tapply(found$score, list(factor(found$condition, samples), found$source), c))"
)
_CAMERA = _SETS + (
    "found <- limma::cameraPR(c(given), sets, inter.gene.cor = {}, sort = FALSE); "
    'list(log_p = log(found$PValue), up = as.numeric(found$Direction == "Up" | found$PValue > 1 - 1e-9))'
)


def _sets(n_genes: int) -> list[np.ndarray]:
    return [np.append(0, np.arange(1, n_genes, k + 1)) for k in range(1, 5)]


def _regulons(n_genes: int) -> pd.DataFrame:
    """Weights of both signs and unequal size."""
    rows = [(f"R{k}", f"G{g}", np.sin(k + g)) for k, genes in enumerate(_sets(n_genes), 1) for g in genes + 1]
    return pd.DataFrame(rows, columns=["source", "target", "weight"])


def _statistics(x: np.ndarray) -> np.ndarray:
    """One contrast: each gene's correlation with the root of the samples' position."""
    return standardise(np.ascontiguousarray(x.T)) @ standardise(np.sqrt(np.arange(len(x)))[None])[0]


def _contrast(x: np.ndarray) -> pd.Series:
    return pd.Series(_statistics(x), [f"G{k + 1}" for k in range(x.shape[1])])


def _set_tests(x: np.ndarray, correlation: float) -> dict[str, np.ndarray]:
    n = x.shape[1]
    regulons = Regulons(sparse.csr_array(np.array([np.isin(np.arange(n), genes) for genes in _sets(n)], float)))
    t = regulons.t_values(_statistics(x)[:, None])[:, 0] / np.sqrt(regulons.inflation(correlation))
    p = 2 * stdtr(n - 2, -np.abs(t))
    # Logarithms, since the p-values that matter are smaller than the tolerance. A t of 0 has no direction.
    return {"log_p": np.log(p), "up": (t > 0) | (p > 1 - 1e-9)}


def _uneven(x: np.ndarray) -> np.ndarray:
    """A sample whose genes are all equal has no t."""
    return np.ptp(x, axis=1) > 0


def _sample_ulm(x: np.ndarray) -> np.ndarray:
    return gb.activity(x, _regulons(x.shape[1]), method="ulm", min_size=2, transform="none").to_numpy()[_uneven(x)]


def _contrast_ulm(x: np.ndarray) -> np.ndarray:
    return gb.activity(_contrast(x), _regulons(x.shape[1]), min_size=2).to_numpy()


def _driver_tests(x: np.ndarray, column: str) -> np.ndarray:
    return gb.drivers(_contrast(x), _regulons(x.shape[1]), min_size=2).regulators[column].to_numpy()


CHECKS: list[Check] = [
    *(
        Check(
            f"set test, correlation {correlation}",
            "limma::cameraPR",
            _CAMERA.format(correlation),
            partial(_set_tests, correlation=correlation),
            genes=2000,
            given=_statistics,
        )
        for correlation in (0, 0.01)
    ),
    Check(
        "drivers, q-values",
        "stats::p.adjust",
        'p.adjust(given, "BH")',
        partial(_driver_tests, column="q_value"),
        genes=2000,
        given=partial(_driver_tests, column="p_value"),
    ),
    Check(
        "ulm",
        "decoupleR::run_ulm",
        _ULM,
        _sample_ulm,
        Remedy("decoupleR loses digits at large offsets", "given <- given - given[1]; {r}"),
        relative=True,
        genes=2000,
        samples=40,
        given=lambda x: x[_uneven(x)],
    ),
    Check("ulm of a contrast", "decoupleR::run_ulm", _ULM, _contrast_ulm, relative=True, genes=2000, given=_statistics),
]
