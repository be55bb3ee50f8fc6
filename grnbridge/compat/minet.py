"""minet: mutual information networks and their validation."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from grnbridge.compat.infotheo import bin_labels, discretize
from grnbridge.compat.values import is_symmetric, labelled, square, variables
from grnbridge.core.dataset import Dataset
from grnbridge.errors import DataWarning, InputError, check_choice
from grnbridge.measures.information import MAX_BINS, binned_tiles, gaussian_information, shrunk_tiles
from grnbridge.measures.kendall import dense_ranks
from grnbridge.measures.table import MEASURES
from grnbridge.measures.tiles import to_matrix
from grnbridge.methods.aracne import direct_mask
from grnbridge.methods.clr import clr_matrix
from grnbridge.methods.mrnet import selection_scores

__all__ = ["aracne", "auc_pr", "auc_roc", "build_mim", "clr", "discretize", "minet", "mrnet", "validate"]
_CORRELATIONS = ("pearson", "spearman", "kendall")
_CORRECTIONS = {"mi.empirical": "none", "mi.mm": "miller_madow", "mi.sg": "digamma", "mi.shrink": None}
_TABLE = pd.Index(["thrsh", "tp", "fp", "fn", "tn"])


def _information(dataset: Any, estimator: str, disc: str, nbins: float | None) -> np.ndarray:
    check_choice("estimator", estimator, (*_CORRELATIONS, *_CORRECTIONS))
    values = variables(dataset, "dataset", allow_missing=estimator in _CORRELATIONS and disc == "none")
    if disc != "none":
        values = bin_labels(values, disc, values.shape[1] ** 0.5 if nbins is None else nbins)
    if estimator in _CORRELATIONS:
        if not (complete := np.isfinite(values).all(axis=0)).all():
            warnings.warn(f"As in R, {(~complete).sum()} samples with missing values are left out.", DataWarning, 3)
            values = values[:, complete]
        matrix = gaussian_information(to_matrix(MEASURES[estimator].tiles(Dataset.unlabelled(values))))
    else:
        labels = dense_ranks(values.astype(float))[1]
        bins = int(labels.max()) + 1
        if (values % 1).any() or bins > MAX_BINS:
            raise InputError(
                f"{estimator} needs disc, or data that are already in at most {MAX_BINS:,} whole-numbered bins."
            )
        data, correction = Dataset.unlabelled(labels), _CORRECTIONS[estimator]
        matrix = to_matrix(
            binned_tiles(data, lambda block: block.astype(np.uint16), bins, correction)
            if correction
            else shrunk_tiles(labels, bins)
        )
    matrix.flat[:: len(matrix) + 1] = 0
    return matrix


def build_mim(dataset: Any, estimator: str = "spearman", disc: str = "none", nbins: float | None = None) -> Any:
    return labelled(_information(dataset, estimator, disc, nbins), dataset)


def clr(mim: Any, skipDiagonal: int = 1) -> Any:
    check_choice("skipDiagonal", skipDiagonal, (1, 0))
    return labelled(clr_matrix(square(mim, "mim", symmetric=True), bool(skipDiagonal)), mim)


def aracne(mim: Any, eps: float = 0) -> Any:
    matrix = square(mim, "mim", symmetric=True)
    diagonal = matrix.diagonal().copy()
    matrix.flat[:: len(matrix) + 1] = 0
    kept = direct_mask(matrix, float(eps))
    matrix *= kept | kept.T
    matrix.flat[:: len(matrix) + 1] = diagonal
    return labelled(matrix, mim)


def mrnet(mim: Any) -> Any:
    return labelled(selection_scores(square(mim, "mim", symmetric=True)), mim)


def minet(
    dataset: Any, method: str = "mrnet", estimator: str = "spearman", disc: str = "none", nbins: float | None = None
) -> Any:
    methods: dict[str, Any] = {"mrnet": mrnet, "clr": clr, "aracne": aracne}
    check_choice("method", method, methods)
    network = methods[method](_information(dataset, estimator, disc, nbins))
    return labelled(network / (network.max() or 1), dataset)


def validate(inet: Any, tnet: Any) -> pd.DataFrame:
    """Counts for the top 1, 1, 2, ... cells, the diagonal and both triangles included. `evaluate` is fairer."""
    scores, truth = square(inet, "inet"), square(tnet, "tnet")
    both_named = isinstance(inet, pd.DataFrame) and isinstance(tnet, pd.DataFrame)
    if scores.shape != truth.shape or (both_named and not inet.columns.equals(tnet.columns)):
        raise InputError("inet and tnet must have the same genes in the same order.")
    if is_symmetric(scores) != is_symmetric(truth):
        warnings.warn("Only one of the networks is directed, so both are taken as undirected.", DataWarning, 2)
        scores, truth = np.maximum(scores, scores.T), np.maximum(truth, truth.T)
    order = np.argsort(scores.ravel("F"), kind="stable")[::-1]
    called = np.maximum(np.arange(len(order) + 1), 1)
    tp = np.cumsum(truth.ravel("F")[order] != 0)[called - 1]
    columns = [np.append(scores.ravel("F")[order], 0), tp, called - tp, tp[-1] - tp, len(order) - called - tp[-1] + tp]
    return pd.DataFrame(np.array(columns).T, columns=_TABLE, copy=False)


def _counts(table: pd.DataFrame) -> np.ndarray:
    return (table if table.columns.equals(_TABLE) else table[_TABLE]).values.T[1:]


def auc_roc(table: pd.DataFrame) -> float:
    tp, fp, fn, tn = _counts(table)
    return float(np.trapezoid(tp / (tp + fn), fp / (fp + tn)))


def auc_pr(table: pd.DataFrame) -> float:
    tp, fp, fn, _ = _counts(table)
    return float(np.trapezoid(tp / (tp + fp), tp / (tp + fn)))
