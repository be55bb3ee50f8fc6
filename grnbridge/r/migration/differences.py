"""How a replayed value compares with R's."""

import inspect
import re
from typing import Any

import numpy as np
import pandas as pd

from grnbridge.compat.energy import Dist
from grnbridge.compat.graph import Graph, PcAlgo
from grnbridge.r.checks.check import TOLERANCE, Result, as_result, largest_difference
from grnbridge.r.checks.results import as_numbers
from grnbridge.r.migration.translation import FUNCTIONS, key_of

# Their results carry the data's units, so however small they are, differences count against their size.
_IN_DATA_UNITS = ("cov.shrink", "var.shrink", "dcov", "dcovU", "dcov2d", "pseudoinverse", "dmvnorm")
_NAMED_CELLS = 5


def gap(function: str, ours: Result, theirs: Result) -> float:
    relative = largest_difference(ours, theirs, relative=True)
    return relative if function.endswith(_IN_DATA_UNITS) else min(relative, largest_difference(ours, theirs))


def difference(function: str, value: Any, theirs: Result) -> float:
    return gap(function, as_result(as_numbers(value)), theirs)


def _cells(value: Any, field: str, ours: np.ndarray, theirs: np.ndarray) -> str:
    value = value.graph if isinstance(value, PcAlgo) else value.get(field) if isinstance(value, dict) else value
    labels = value.nodes if isinstance(value, Graph) else getattr(value, "columns", range(1, len(ours) + 1))
    apart = ~np.isclose(ours, theirs, TOLERANCE, TOLERANCE * min(1, np.nanmax(np.abs(theirs))), equal_nan=True)
    undirected = not isinstance(value, Graph) and np.array_equal(apart, apart.T)
    pairs = np.argwhere(np.triu(apart) if undirected else apart)
    named = (
        f"{labels[i]} {'--' if undirected else '->'} {labels[j]} (R {theirs[i, j]:.6g}, Python {ours[i, j]:.6g})"
        for i, j in pairs[:_NAMED_CELLS]
    )
    return f"{len(pairs)} edge{'s' * (len(pairs) != 1)}: {', '.join(named)}{', ...' * (len(pairs) > _NAMED_CELLS)}"


def describe(function: str, value: Any, theirs: Result) -> list[str]:
    """One line for each field that differs."""
    ours, lines = as_result(as_numbers(value)), []
    for field in {**theirs, **ours}:
        if field not in ours or field not in theirs:
            lines.append(f"{field}: only in {'Python' if field in ours else 'R'}")
            continue
        a, b = ours[field], theirs[field]
        if (size := gap(function, {field: a}, {field: b})) <= TOLERANCE:
            continue
        if a.shape != b.shape:
            lines.append(f"{field}: shape {b.shape} in R, {a.shape} in Python")
        elif a.ndim == 2 and len(a) == a.shape[1]:
            lines.append(f"{field}: {_cells(value, field, a, b)}")
        elif a.ndim == 2 and isinstance(value, pd.DataFrame):
            sizes = (gap(function, {field: u}, {field: v}) for u, v in zip(a.T, b.T, strict=True))
            columns = (str(name) for name, each in zip(value.columns, sizes, strict=False) if each > TOLERANCE)
            lines.append(f"columns {', '.join(columns)}: by up to {size:.1e}")
        else:
            lines.append(f"{field}: by up to {size:.1e}" if a.ndim else f"{field}: R {b:.12g}, Python {a:.12g}")
    return lines


def known_causes(function: str) -> list[str]:
    """What the function's own documentation says that it does unlike R."""
    paragraphs = (inspect.getdoc(FUNCTIONS[key_of(function)]) or "").partition("\nParameters\n")[0].split("\n\n")
    return [" ".join(text.split()) for text in paragraphs if re.search(r"[Uu]nlike\b", text)]


def same_argument(ours: Any, theirs: Any) -> bool:
    ours, theirs = (value.graph if isinstance(value, PcAlgo) else value for value in (ours, theirs))
    if ours is theirs:
        return True
    if isinstance(theirs, dict):
        return ours.keys() == theirs.keys() and all(same_argument(ours[key], theirs[key]) for key in theirs)
    if isinstance(theirs, Graph):
        return same_argument(ours.weights, theirs.weights)
    if isinstance(theirs, Dist):
        return isinstance(ours, Dist) and same_argument(ours.matrix, theirs.matrix)
    a, b = np.squeeze(np.asarray(ours)), np.squeeze(np.asarray(theirs))
    if a.dtype.kind in "OU" or b.dtype.kind in "OU":
        return a.shape == b.shape and pd.Series(a.ravel(), dtype=object).equals(pd.Series(b.ravel(), dtype=object))
    return largest_difference({"": a.astype(float)}, {"": b.astype(float)}, relative=True) <= TOLERANCE
