"""infotheo: discretisation, with its conventions for bin edges, and the information in discrete data."""

from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from grnbridge.compat.values import labelled, variables
from grnbridge.core.dataset import Dataset
from grnbridge.errors import InputError, check_choice, check_range
from grnbridge.measures.information import MAX_BINS, Binned, _shrunk_entropies, binned_tiles, cell_terms, shrunk_tiles
from grnbridge.measures.tiles import to_matrix

__all__ = ["condentropy", "condinformation", "discretize", "entropy", "multiinformation", "mutinformation"]
_CORRECTIONS = {"emp": "none", "mm": "miller_madow", "sg": "digamma", "shrink": None}
Method = Literal["emp", "mm", "shrink", "sg"]
Binning = Literal["equalfreq", "equalwidth", "globalequalwidth"]


def bin_labels(values: np.ndarray, disc: Binning, nbins: float) -> np.ndarray:
    """Bin numbers from 0 for each row."""
    check_choice("disc", disc, get_args(Binning))
    n = values.shape[1]
    check_range("nbins", nbins, 1, min(n, MAX_BINS))
    bins = int(nbins)
    steps = np.arange(1, bins)
    if disc == "equalfreq":
        cuts = np.sort(values, axis=1)[:, steps * (n // bins) - (steps > n % bins)]
    elif disc == "equalwidth":
        low, high = values.min(axis=1, keepdims=True), values.max(axis=1, keepdims=True)
        cuts = np.where(high > low, low + steps * ((high - low) / bins), np.inf)
    else:
        cuts = np.broadcast_to(np.linspace(values.min(), values.max(), bins + 1)[1:-1], (len(values), bins - 1))
    side: Literal["left", "right"] = "right" if disc == "equalwidth" else "left"
    return np.array([edges.searchsorted(row, side) for edges, row in zip(cuts, values, strict=True)], np.uint16)


def discretize(X: Any, disc: Binning = "equalfreq", nbins: float | None = None) -> pd.DataFrame:
    """Put each variable's values in bins, as `infotheo::discretize`.

    Unlike in R, missing values and more bins than samples are errors.

    Parameters
    ----------
    X : vector, or samples x variables
    disc : {"equalfreq", "equalwidth", "globalequalwidth"}
        Bins of equal counts, of equal width, or of equal width over the range of the whole matrix.
    nbins : int, optional
        By default the cube root of the number of samples, rounded down.

    Returns
    -------
    DataFrame
        Bin numbers from 1, labelled if `X` is.

    Examples
    --------
    >>> discretize([1, 2, 3, 10], "equalwidth", 2)[0].tolist()
    [1, 1, 1, 2]
    """
    values = variables(X, "X")
    labels = bin_labels(values, disc, values.shape[1] ** (1 / 3) if nbins is None else nbins).T.astype(int) + 1
    return pd.DataFrame(labels, *(X.axes if isinstance(X, pd.DataFrame) else ()), copy=False)


def _codes(data: Any, name: str) -> np.ndarray:
    """A row for each variable, with its distinct values numbered from 0."""
    values = np.asarray(data)
    if values.ndim not in (1, 2) or not values.size or pd.isna(values).any():
        raise InputError(f"{name} must be a vector or a matrix without missing values.")
    codes = []
    for column in values.reshape(len(values), -1).T:
        numbers, levels = pd.factorize(column)
        if any(isinstance(level, float) and not level.is_integer() for level in levels.tolist()):
            raise InputError(f"{name} must hold whole numbers or labels; use discretize first.")
        codes.append(numbers)
    return np.array(codes)


def joint_codes(rows: np.ndarray) -> np.ndarray:
    """For each sample, the number of its combination of the rows' codes."""
    cells = np.zeros(rows.shape[1], np.int64)
    for row in rows:
        cells = pd.factorize(cells * (row.max() + 1) + row)[0]
    return cells


def _entropy(method: Method, *parts: np.ndarray) -> float:
    check_choice("method", method, _CORRECTIONS)
    if len(sizes := {part.shape[1] for part in parts}) > 1:
        raise InputError(f"The variables must have the same number of samples; got {sorted(sizes)}.")
    cells = joint_codes(np.vstack(parts))
    if (correction := _CORRECTIONS[method]) is None:
        return float(_shrunk_entropies(cells[None], cells.max() + 1)[0])
    terms, unit = cell_terms(len(cells), correction)
    return float((terms[-1] - terms[np.bincount(cells)].sum()) * unit / len(cells))


def _all_pairs(codes: np.ndarray, method: Method) -> np.ndarray:
    check_choice("method", method, _CORRECTIONS)
    n, bins, correction = codes.shape[1], int(codes.max()) + 1, _CORRECTIONS[method]
    if bins > MAX_BINS:
        raise InputError(f"A variable has {bins:,} distinct values, and the limit is {MAX_BINS:,}; use discretize.")
    # The tiles clip at 0 and R's matrix does not. Only mm and shrink go below 0, and never as far as this lift.
    lift = int(np.log(n)) + 1 if method in ("mm", "shrink") else 0
    if correction is None:
        tiles, shift = shrunk_tiles(codes, bins), lift
    else:
        tiles = binned_tiles(Dataset.unlabelled(codes), lambda block: block.astype(np.uint16), bins, correction)
        shift = -int(lift * n / cell_terms(n, correction)[1])
    clipped = tiles.fill
    tiles.fill = lambda left, right, diagonal: clipped(Binned(left.labels, left.marginals + shift), right, diagonal)
    matrix = to_matrix(tiles)
    matrix -= lift
    return matrix


def entropy(X: Any, method: Method = "emp") -> float:
    """The entropy in nats, as `infotheo::entropy`.

    Unlike in R, "shrink" gives 0 for a constant and not NaN.

    Parameters
    ----------
    X : vector, or samples x variables
        Whole numbers or labels; several columns count as one joint variable. Unlike in R, none may be missing.
    method : {"emp", "mm", "shrink", "sg"}
        The plug-in estimate, or that of Miller and Madow, of shrinkage, or of Schurmann and Grassberger.

    Returns
    -------
    float

    Examples
    --------
    >>> round(entropy([1, 1, 2, 2]), 4)
    0.6931
    """
    return _entropy(method, _codes(X, "X"))


def condentropy(X: Any, Y: Any = None, method: Method = "emp") -> float:
    """The entropy of X given Y in nats, as `infotheo::condentropy`.

    Parameters
    ----------
    X, Y : vector, or samples x variables
        Whole numbers or labels; several columns count as one joint variable. Unlike in R, none may be missing.
    method : {"emp", "mm", "shrink", "sg"}
        The plug-in estimate, or that of Miller and Madow, of shrinkage, or of Schurmann and Grassberger.

    Returns
    -------
    float
        Without `Y`, the entropy of `X`.

    Examples
    --------
    >>> condentropy([1, 1, 2, 2], [5, 5, 7, 7])
    0.0
    """
    if Y is None:
        return entropy(X, method)
    x, y = _codes(X, "X"), _codes(Y, "Y")
    return _entropy(method, x, y) - _entropy(method, y)


def mutinformation(X: Any, Y: Any = None, method: Method = "emp") -> Any:
    """The mutual information in nats, as `infotheo::mutinformation`.

    Parameters
    ----------
    X, Y : vector, or samples x variables
        Whole numbers or labels; several columns count as one joint variable. Unlike in R, none may be missing.
    method : {"emp", "mm", "shrink", "sg"}
        The plug-in estimate, or that of Miller and Madow, of shrinkage, or of Schurmann and Grassberger.

    Returns
    -------
    float, DataFrame or ndarray
        A number that is at least 0. Without `Y`, the matrix of all pairs of columns of `X`, which as in R has
        entropies on its diagonal and keeps negative estimates.

    Examples
    --------
    >>> round(mutinformation([1, 1, 2, 2], [5, 5, 7, 7]), 4)
    0.6931
    """
    x = _codes(X, "X")
    if Y is None:
        return labelled(_all_pairs(x, method), X)
    y = _codes(Y, "Y")
    return max(_entropy(method, x) + _entropy(method, y) - _entropy(method, x, y), 0.0)


def condinformation(X: Any, Y: Any, S: Any = None, method: Method = "emp") -> float:
    """The mutual information of X and Y given S in nats, as `infotheo::condinformation`.

    Parameters
    ----------
    X, Y, S : vector, or samples x variables
        Whole numbers or labels; several columns count as one joint variable. Unlike in R, none may be missing.
    method : {"emp", "mm", "shrink", "sg"}
        The plug-in estimate, or that of Miller and Madow, of shrinkage, or of Schurmann and Grassberger.

    Returns
    -------
    float
        Without `S`, the mutual information.

    Examples
    --------
    >>> round(condinformation([0, 0, 1, 1], [0, 1, 0, 1], [0, 1, 1, 0]), 4)
    0.6931
    """
    if S is None:
        return mutinformation(X, Y, method)
    x, y, s = _codes(X, "X"), _codes(Y, "Y"), _codes(S, "S")
    return _entropy(method, x, s) + _entropy(method, y, s) - _entropy(method, x, y, s) - _entropy(method, s)


def multiinformation(X: Any, method: Method = "emp") -> float:
    """The total correlation in nats, as `infotheo::multiinformation`.

    Parameters
    ----------
    X : samples x variables
        Whole numbers or labels. Unlike in R, none may be missing.
    method : {"emp", "mm", "shrink", "sg"}
        The plug-in estimate, or that of Miller and Madow, of shrinkage, or of Schurmann and Grassberger.

    Returns
    -------
    float
        The sum of the variables' entropies, less their joint entropy.

    Examples
    --------
    >>> round(multiinformation([[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]]), 4)
    0.6931
    """
    x = _codes(X, "X")
    return sum(_entropy(method, row[None]) for row in x) - _entropy(method, x)
