"""Which axis of a matrix holds the regulators."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from grnbridge.choices import Axis
from grnbridge.core.names import plain
from grnbridge.errors import InputError
from grnbridge.io.networks.edge_columns import SOURCE, TARGET

# Among fewer genes, a target of many regulators looks just like a regulator of many targets.
_MANY_TARGETS = 10


def _named_axis(cells: pd.DataFrame) -> Axis | None:
    rows, columns = (plain(str(axis.name)) for axis in cells.axes)
    if SOURCE.fullmatch(rows) or TARGET.fullmatch(columns):
        return "rows"
    return "columns" if SOURCE.fullmatch(columns) or TARGET.fullmatch(rows) else None


def _axis_of_edges(cells: pd.DataFrame, regulators: Iterable[str] | None) -> Axis | None:
    """From the rows and columns that hold edges: those that are all regulators, or else those that are far fewer."""
    filled = np.nan_to_num(cells.to_numpy(float)) != 0
    rows, columns = (set(map(str, axis[filled.any(axis=1 - k)])) for k, axis in enumerate(cells.axes))
    known = set(() if regulators is None else map(str, regulators))
    if (rows <= known) != (columns <= known):
        return "rows" if rows <= known else "columns"
    few, many = sorted((len(rows), len(columns)))
    if len(cells) == cells.shape[1] and many >= max(2 * few, _MANY_TARGETS):
        return "rows" if len(rows) == few else "columns"
    return None


def _reads_both_ways(cells: pd.DataFrame) -> bool:
    """Whether the same genes are on both axes, and it matters which are the sources."""
    rows, columns = (axis.astype(str) for axis in cells.axes)
    if not (rows.is_unique and columns.is_unique and rows.isin(columns).all()):
        return False
    values = np.nan_to_num(cells.to_numpy(float))[:, columns.get_indexer(rows)]
    return not np.allclose(values, values.T, rtol=1e-9, atol=0)


def regulator_axis(cells: pd.DataFrame, regulators: Iterable[str] | None, origin: str) -> Axis:
    if named := _named_axis(cells):
        return named
    n_rows, n_columns = cells.shape
    if n_rows > n_columns:
        return "columns"
    if seen := _axis_of_edges(cells, regulators):
        return seen
    if n_rows < n_columns:
        doubt = (
            f"a matrix is read with regulators in columns, but this one has {n_columns:,} columns and "
            f"only {n_rows:,} rows"
        )
    elif _reads_both_ways(cells):
        doubt = (
            "this square matrix does not say where its regulators are: igraph, NetworkX and GENIE3 put them in rows, "
            "and the Inferelator in columns"
        )
    else:
        return "columns"
    raise InputError(
        f'{origin}: {doubt}. Set regulators_in (--regulators-in) to "rows" or "columns" when reading it, '
        'or name the regulators\' axis "source".'
    )
