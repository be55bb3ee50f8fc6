"""Check the variables of a single comparison."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from grnbridge.core.dataset import MIN_SAMPLES
from grnbridge.errors import InputError


class Variables(NamedTuple):
    """Each as one row per column."""

    x: np.ndarray
    y: np.ndarray
    given: np.ndarray


def as_rows(values: Any, name: str) -> np.ndarray:
    """A vector or samples x columns table of finite numbers, as one row per column."""
    try:
        array = np.array(np.asarray(values, float).T, order="C", ndmin=2)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold numbers: {error}.") from None
    if array.ndim > 2:
        raise InputError(f"{name} must be a vector or a table; got shape {array.T.shape}.")
    if not np.isfinite(array).all():
        sample = np.argwhere(~np.isfinite(array))[0, 1] + 1
        raise InputError(f"{name} has a missing or infinite value in sample {sample}; leave such samples out.")
    return array


def check_variables(x: Any, y: Any, given: Any = None) -> Variables:
    labels = [part.index for part in (x, y, given) if isinstance(part, pd.Series | pd.DataFrame)]
    first, second = as_rows(x, "x"), as_rows(y, "y")
    n = first.shape[1]
    others = np.zeros((0, n)) if given is None else as_rows(given, "given")
    if not n == second.shape[1] == others.shape[1]:
        raise InputError(
            f"The variables differ in their numbers of samples: {n}, {second.shape[1]}, {others.shape[1]}."
        )
    if not all(index.equals(labels[0]) for index in labels[1:]):
        raise InputError("The variables' sample labels differ or are in another order; align them, or pass arrays.")
    if n < MIN_SAMPLES or not len(first) or not len(second):
        raise InputError(f"x and y need at least {MIN_SAMPLES} samples and one column; x has shape {first.T.shape}.")
    return Variables(first, second, others)
