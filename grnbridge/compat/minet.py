"""minet: mutual information networks and their validation."""

import warnings
from typing import Any, Literal

import numpy as np
import pandas as pd

from grnbridge.compat.docstrings import fill_docstrings
from grnbridge.compat.infotheo import Binning, bin_labels, discretize
from grnbridge.compat.minet_backward import backward_scores
from grnbridge.compat.values import is_symmetric, labelled, square, variables
from grnbridge.core.dataset import Dataset
from grnbridge.errors import DataWarning, InputError, check_choice, check_range
from grnbridge.measures.information import _LARGEST_R2, MAX_BINS, binned_tiles, gaussian_information, shrunk_tiles
from grnbridge.measures.kendall import dense_ranks
from grnbridge.measures.table import MEASURES
from grnbridge.measures.tiles import to_matrix
from grnbridge.methods.aracne import direct_mask
from grnbridge.methods.clr import clr_matrix
from grnbridge.methods.mrnet import selection_scores
from grnbridge.runtime.rows import mid_ranks

__all__ = [
    "aracne", "auc_pr", "auc_roc", "build_mim", "clr", "discretize", "fscores", "minet", "mrnet", "mrnetb", "pr",
    "rates", "validate",
]  # fmt: skip
_CORRELATIONS = ("pearson", "spearman", "kendall")
_CORRECTIONS = {"mi.empirical": "none", "mi.mm": "miller_madow", "mi.sg": "digamma", "mi.shrink": None}
_COUNTS = ["tp", "fp", "fn", "tn"]
Estimator = Literal["pearson", "spearman", "kendall", "mi.empirical", "mi.mm", "mi.sg", "mi.shrink"]
Discretisation = Literal["none"] | Binning


def _spearman_information(values: np.ndarray) -> np.ndarray:
    """Rounded step by step as in R: rank correlations often tie, and there the last bit decides what mrnet selects."""
    centred = mid_ranks(np.ascontiguousarray(values, float)) - (values.shape[1] + 1) / 2
    matrix = centred @ centred.T
    matrix /= max(values.shape[1] - 1, 1)
    deviations = np.sqrt(np.where(matrix.diagonal() > 0, matrix.diagonal(), 1))
    for row, deviation in zip(matrix, deviations, strict=True):
        row[:] = 0 - 0.5 * np.log(1 - np.minimum(np.square(row / (deviation * deviations)), _LARGEST_R2))
    return matrix


def _information(dataset: Any, estimator: Estimator, disc: Discretisation, nbins: float | None) -> np.ndarray:
    check_choice("estimator", estimator, (*_CORRELATIONS, *_CORRECTIONS))
    values = variables(dataset, "dataset", allow_missing=estimator in _CORRELATIONS and disc == "none")
    if disc != "none":
        values = bin_labels(values, disc, values.shape[1] ** 0.5 if nbins is None else nbins)
    if estimator in _CORRELATIONS:
        if not (complete := np.isfinite(values).all(axis=0)).all():
            warnings.warn(f"As in R, {(~complete).sum()} samples with missing values are left out.", DataWarning, 3)
            values = values[:, complete]
        matrix = (
            _spearman_information(values)
            if estimator == "spearman"
            else gaussian_information(to_matrix(MEASURES[estimator].tiles(Dataset.unlabelled(values))))
        )
    else:
        labels = dense_ranks(values.astype(float)).ranks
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
    np.fill_diagonal(matrix, 0)
    return matrix


def build_mim(
    dataset: Any, estimator: Estimator = "spearman", disc: Discretisation = "none", nbins: float | None = None
) -> Any:
    """The mutual information of all pairs, in nats, as `minet::build.mim`.

    Unlike in R, a constant gene gives 0 and not NaN.

    Parameters
    ----------
    $data

    Returns
    -------
    $matrix

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(50, 3)).cumsum(axis=1)
    >>> build_mim(x)[0].round(2).tolist()
    [0.0, 0.58, 0.43]
    """
    return labelled(_information(dataset, estimator, disc, nbins), dataset)


def clr(mim: Any, skipDiagonal: Literal[0, 1] = 1) -> Any:
    """Score each pair against the backgrounds of its two genes, as `minet::clr`.

    Unlike in R, a constant row gives 0 and not NaN.

    Parameters
    ----------
    $mim
    skipDiagonal : {1, 0}
        With 1, the diagonal is no part of a background.

    Returns
    -------
    $matrix

    Examples
    --------
    >>> mim = [[0, 0.9, 0.2], [0.9, 0, 0.8], [0.2, 0.8, 0]]
    >>> clr(mim)[0].round(2).tolist()
    [0.0, 1.0, 0.0]
    """
    check_choice("skipDiagonal", skipDiagonal, (1, 0))
    return labelled(clr_matrix(square(mim, "mim", symmetric=True), bool(skipDiagonal)), mim)


def aracne(mim: Any, eps: float = 0) -> Any:
    """Remove the weakest edge of each triangle, as `minet::aracne`.

    Parameters
    ----------
    $mim
    eps : float
        By how much it must be weaker than both others; as in R, a difference and not a ratio.

    Returns
    -------
    $matrix

    Examples
    --------
    >>> mim = [[0, 0.9, 0.2], [0.9, 0, 0.8], [0.2, 0.8, 0]]
    >>> aracne(mim)[0].tolist()
    [0.0, 0.9, 0.0]
    """
    matrix = square(mim, "mim", symmetric=True)
    diagonal = matrix.diagonal().copy()
    np.fill_diagonal(matrix, 0)
    kept = direct_mask(matrix, float(eps))
    matrix *= kept | kept.T
    np.fill_diagonal(matrix, diagonal)
    return labelled(matrix, mim)


def mrnet(mim: Any) -> Any:
    """Score edges by maximum relevance and minimum redundancy, as `minet::mrnet`.

    Unlike in R, the diagonal is ignored.

    Parameters
    ----------
    $mim

    Returns
    -------
    $matrix

    Examples
    --------
    >>> mim = [[0, 0.9, 0.2], [0.9, 0, 0.8], [0.2, 0.8, 0]]
    >>> mrnet(mim)[0].round(2).tolist()
    [0.0, 0.9, 0.0]
    """
    return labelled(selection_scores(square(mim, "mim", symmetric=True)), mim)


def mrnetb(mim: Any) -> Any:
    """Score edges by backward elimination and sequential replacement, as `minet::mrnetb`.

    As in R, and unlike in the paper, a swap is made even if it is for the worse, so a gene can lose its strongest
    edge, and a score can exceed the mutual information. Unlike in R, the diagonal is ignored.

    Parameters
    ----------
    $mim

    Returns
    -------
    $matrix

    Examples
    --------
    >>> mim = [[0, 0.9, 0.2], [0.9, 0, 0.8], [0.2, 0.8, 0]]
    >>> mrnetb(mim).shape
    (3, 3)
    """
    matrix = square(mim, "mim", symmetric=True)
    np.fill_diagonal(matrix, 0)
    return labelled(backward_scores(matrix), mim)


def minet(
    dataset: Any,
    method: Literal["mrnet", "mrnetb", "clr", "aracne"] = "mrnet",
    estimator: Estimator = "spearman",
    disc: Discretisation = "none",
    nbins: float | None = None,
) -> Any:
    """Infer a network and scale its largest score to 1, as `minet::minet`.

    Unlike in R, a constant gene scores 0 and spoils no other.

    Parameters
    ----------
    $data
    method : {"mrnet", "mrnetb", "clr", "aracne"}

    Returns
    -------
    $matrix

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(50, 3)).cumsum(axis=1)
    >>> minet(x, "aracne")[0].round(2).tolist()
    [0.0, 0.87, 0.0]
    """
    methods: dict[str, Any] = {"mrnet": mrnet, "mrnetb": mrnetb, "clr": clr, "aracne": aracne}
    check_choice("method", method, methods)
    network = methods[method](_information(dataset, estimator, disc, nbins))
    return labelled(network / (network.max() or 1), dataset)


def validate(inet: Any, tnet: Any) -> pd.DataFrame:
    """Count right and wrong edges at each threshold, as `minet::validate`.

    As in R, the diagonal and both triangles count, and ties are split by position. `grnbridge.evaluate` is fairer.

    Parameters
    ----------
    inet, tnet : square matrix
        The scores and the truth, with the same genes in the same order.

    Returns
    -------
    DataFrame
        `thrsh`, `tp`, `fp`, `fn` and `tn` for the top 1, 1, 2, 3, ... cells.

    Examples
    --------
    >>> table = validate([[0, 0.9], [0.9, 0]], [[0, 1], [1, 0]])
    >>> table["tp"].tolist()
    [1.0, 1.0, 2.0, 2.0, 2.0]
    """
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
    return pd.DataFrame(np.array(columns).T, columns=["thrsh", *_COUNTS], copy=False)


def _share(part: np.ndarray, total: np.ndarray) -> np.ndarray:
    return np.divide(part, total, out=np.zeros(len(part)), where=total != 0)


def pr(table: pd.DataFrame) -> pd.DataFrame:
    """Precision and recall at each threshold, as `minet::pr`.

    Parameters
    ----------
    table : DataFrame
        The result of `validate`.

    Returns
    -------
    DataFrame
        The columns `p` and `r`.

    Examples
    --------
    >>> table = validate([[0, 0.9], [0.9, 0]], [[0, 1], [1, 0]])
    >>> pr(table)["r"].tolist()
    [0.5, 0.5, 1.0, 1.0, 1.0]
    """
    tp, fp, fn, _ = table[_COUNTS].to_numpy().T
    return pd.DataFrame({"p": _share(tp, tp + fp), "r": _share(tp, tp + fn)}, copy=False)


def rates(table: pd.DataFrame) -> pd.DataFrame:
    """The rates of true and false positives at each threshold, as `minet::rates`.

    Parameters
    ----------
    table : DataFrame
        The result of `validate`.

    Returns
    -------
    DataFrame
        The columns `tpr` and `fpr`.

    Examples
    --------
    >>> table = validate([[0, 0.9], [0.9, 0]], [[0, 1], [1, 0]])
    >>> rates(table)["fpr"].tolist()
    [0.0, 0.0, 0.0, 0.5, 1.0]
    """
    tp, fp, fn, tn = table[_COUNTS].to_numpy().T
    return pd.DataFrame({"tpr": _share(tp, tp + fn), "fpr": _share(fp, fp + tn)}, copy=False)


def fscores(table: pd.DataFrame, beta: float = 1) -> np.ndarray:
    """The F-score at each threshold, as `minet::fscores`.

    Parameters
    ----------
    table : DataFrame
        The result of `validate`.
    beta : float
        The weight of recall. It is squared, as in the usual formula and in R.

    Returns
    -------
    ndarray

    Examples
    --------
    >>> table = validate([[0, 0.9], [0.9, 0]], [[0, 1], [1, 0]])
    >>> float(fscores(table).max())
    1.0
    """
    check_range("beta", beta, 0, np.inf)
    precision, recall = pr(table).to_numpy().T
    return _share((1 + beta**2) * precision * recall, beta**2 * precision + recall)


def auc_roc(table: pd.DataFrame) -> float:
    """The area under the ROC curve, as `minet::auc.roc`.

    Parameters
    ----------
    table : DataFrame
        The result of `validate`.

    Returns
    -------
    float

    Examples
    --------
    >>> table = validate([[0, 0.9], [0.9, 0]], [[0, 1], [1, 0]])
    >>> auc_roc(table)
    1.0
    """
    tp, fp, fn, tn = table[_COUNTS].to_numpy().T
    return float(np.trapezoid(tp / (tp + fn), fp / (fp + tn)))


def auc_pr(table: pd.DataFrame) -> float:
    """The area under the precision-recall curve, as `minet::auc.pr`.

    Parameters
    ----------
    table : DataFrame
        The result of `validate`.

    Returns
    -------
    float
        As in R it starts at the first row, so a perfect network with P true cells gets 1 - 1 / P.

    Examples
    --------
    >>> table = validate([[0, 0.9], [0.9, 0]], [[0, 1], [1, 0]])
    >>> auc_pr(table)
    0.5
    """
    tp, fp, fn, _ = table[_COUNTS].to_numpy().T
    return float(np.trapezoid(tp / (tp + fp), tp / (tp + fn)))


fill_docstrings(
    __name__,
    data="""
    dataset : samples x genes
    estimator : {"spearman", "pearson", "kendall", "mi.empirical", "mi.mm", "mi.sg", "mi.shrink"}
        A correlation, read as Gaussian information, or an entropy estimator, which needs `disc` or binned data.
    disc : {"none", "equalfreq", "equalwidth", "globalequalwidth"}
        How to bin the data; see `discretize`.
    nbins : int, optional
        By default the square root of the number of samples, rounded down.""",
    mim="""
    mim : symmetric matrix
        Mutual information, as from `build_mim`.""",
    matrix="""
    DataFrame or ndarray
        Genes x genes, labelled if the input is.""",
)
