"""Many small runs, spread over processes."""

import warnings
from collections.abc import Callable, Iterable

import joblib

import grnbridge as gb


def _quietly(work: Callable, arguments: tuple) -> object:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", gb.DataWarning)
        return work(*arguments)


def in_parallel(work: Callable, calls: Iterable[tuple]) -> list:
    """The result of `work(*arguments)` for each of the calls."""
    return joblib.Parallel(n_jobs=-1)(joblib.delayed(_quietly)(work, arguments) for arguments in calls)
