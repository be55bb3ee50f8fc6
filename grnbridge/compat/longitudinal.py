"""longitudinal: time courses with repeats, and the weights that their spacing gives the samples."""

from typing import Any

import numpy as np
import pandas as pd

from grnbridge.compat.values import Array, numbers
from grnbridge.errors import InputError

__all__ = ["as_longitudinal", "dyn_weights"]


def _design(n_samples: int, repeats: Any, time: Any) -> tuple[np.ndarray, np.ndarray]:
    counts = numbers(repeats, "repeats").ravel()
    if counts.min() < 1 or (counts % 1).any():
        raise InputError("repeats must be whole numbers from 1.")
    if len(counts) == 1:
        counts = np.full(n_samples // int(counts[0]), counts[0])
    if counts.sum() != n_samples:
        raise InputError(f"The repeats add up to {counts.sum():.0f}, but x has {n_samples} samples.")
    times = np.arange(1.0, len(counts) + 1) if time is None else numbers(time, "time").ravel()
    if len(times) != len(counts) or (np.diff(times) <= 0).any():
        raise InputError(f"time must be {len(counts)} increasing numbers, one for each time point.")
    return counts.astype(int), times


def as_longitudinal(x: Any, repeats: Any = 1, time: Any = None) -> Any:
    """Mark a matrix as a time course, as `longitudinal::as.longitudinal`.

    Parameters
    ----------
    x : samples x genes
        In the order of time, with the repeats of a time point together.
    repeats : int or vector
        The number of samples at each time point.
    time : vector, optional
        The time points; by default 1, 2 and so on.

    Returns
    -------
    DataFrame or ndarray
        A copy whose `attrs` hold "time" and "repeats". Choose and transform the genes first: as in R, a matrix
        that has lost these counts as equally weighted samples.

    Examples
    --------
    >>> as_longitudinal(np.eye(4), repeats=2, time=[0, 8]).attrs
    {'time': [0.0, 8.0], 'repeats': [2, 2]}
    """
    values = numbers(x, "x")
    if values.ndim != 2:
        raise InputError("x must be a matrix of samples x genes.")
    counts, times = _design(len(values), repeats, time)
    course: Any = pd.DataFrame(values, x.index, x.columns) if isinstance(x, pd.DataFrame) else values.view(Array)
    course.attrs = {"time": times.tolist(), "repeats": counts.tolist()}
    return course


def dyn_weights(x: Any) -> np.ndarray:
    """Each sample's share of the time that the course spans, as `longitudinal::dyn.weights`.

    Parameters
    ----------
    x : samples x genes
        From `as_longitudinal`; the samples of any other matrix get equal weights.

    Returns
    -------
    ndarray
        The weights of the trapezoid rule (Opgen-Rhein and Strimmer 2006), shared among repeats. They add up to 1.

    Examples
    --------
    >>> dyn_weights(as_longitudinal(np.eye(3), time=[0, 1, 4])).tolist()
    [0.125, 0.5, 0.375]
    """
    attributes, n = getattr(x, "attrs", {}), len(numbers(x, "x"))
    counts, times = _design(n, attributes.get("repeats", n), attributes.get("time"))
    if len(times) == 1:
        return np.full(n, 1 / n)
    gaps = np.diff(times, prepend=times[0], append=times[-1])
    return np.repeat((gaps[:-1] + gaps[1:]) / (2 * gaps.sum() * counts), counts)
