"""Arguments in and results out, in the shapes that R uses."""

from typing import Any

import numpy as np
import pandas as pd

from grnbridge.errors import InputError
from grnbridge.runtime.jit import kernel


class Fields(dict):
    """An R list: `result.p_value`, `result["p_value"]` and `result["p.value"]` are the same."""

    def __missing__(self, name: str) -> Any:
        if "." not in name:
            raise KeyError(name)
        return self[name.replace(".", "_")]

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


class Array(np.ndarray):
    """An array with R's attributes in `attrs`, where a DataFrame has them too."""

    attrs: dict[str, Any]


def unsupported(name: str, value: object) -> InputError:
    return InputError(f"The argument {name}={value!r} is not supported.")


def numbers(x: Any, name: str, allow_missing: bool = False) -> np.ndarray:
    """A C-contiguous float copy."""
    try:
        values = np.array(x, float, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold numbers only: {error}.") from None
    if values.ndim > 2 or not values.size:
        raise InputError(f"{name} must be a vector or a matrix; got shape {values.shape}.")
    if not (allow_missing or np.isfinite(values).all()):
        raise InputError(
            f"{name} has missing or infinite values, first at position {np.argwhere(~np.isfinite(values))[0] + 1}."
        )
    return values


def variables(x: Any, name: str = "x", allow_missing: bool = False) -> np.ndarray:
    """Samples x variables in; one row per variable out."""
    values = numbers(x, name, allow_missing)
    return values.reshape(1, -1) if values.ndim < 2 else np.ascontiguousarray(values.T)


@kernel
def is_symmetric(matrix: np.ndarray) -> bool:
    """Up to rounding. A kernel, since `matrix - matrix.T` would copy a whole genome's matrix."""
    largest = gap = 0.0
    for first in range(0, len(matrix), 32):
        for j in range(first, len(matrix)):
            for i in range(first, min(first + 32, j + 1)):
                largest, gap = max(largest, abs(matrix[i, j])), max(gap, abs(matrix[i, j] - matrix[j, i]))
    return gap <= 1.5e-8 * largest


def square(m: Any, name: str, symmetric: bool = False) -> np.ndarray:
    matrix = numbers(m, name)
    if matrix.ndim != 2 or len(matrix) != matrix.shape[1] or (symmetric and not is_symmetric(matrix)):
        raise InputError(f"{name} must be a square{', symmetric' * symmetric} matrix.")
    return matrix


def labelled(values: np.ndarray, like: Any, attributes: dict[str, Any] | None = None) -> Any:
    """A result with one row or item per column of `like`, under its names if it has any."""
    result: Any = values
    if isinstance(like, pd.DataFrame):
        names = like.columns
        result = pd.DataFrame(values, names, names, copy=False) if values.ndim == 2 else pd.Series(values, names)
    elif attributes:
        result = values.view(Array)
    if attributes:
        result.attrs = attributes
    return result


def position(name: str, value: Any, size: int) -> int:
    """R's position from 1, as Python's from 0."""
    if not 1 <= value <= size or value % 1:
        raise InputError(f"{name} counts from 1 to {size}, as in R; got {value}.")
    return int(value) - 1


def positions(name: str, values: Any, size: int) -> list[int]:
    if values is None:
        return []
    return [position(name, value, size) for value in (values if hasattr(values, "__iter__") else (values,))]
