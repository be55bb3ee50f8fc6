"""infotheo: discretisation, with its conventions for bin edges."""

from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from grnbridge.compat.values import variables
from grnbridge.errors import check_choice, check_range
from grnbridge.measures.information import MAX_BINS

__all__ = ["discretize"]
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
