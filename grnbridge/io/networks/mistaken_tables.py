"""Refuse an expression table that is given in place of a network."""

import numpy as np
import pandas as pd

from grnbridge.core.names import plain
from grnbridge.errors import InputError, some
from grnbridge.io.networks.edge_columns import SOURCE, end_columns


def _refusal(origin: str, why: str, otherwise: str) -> InputError:
    return InputError(
        f"{origin}: this looks like an expression table, not a network: {why}. "
        f"Make a network from it with infer. If it is a network, {otherwise}."
    )


def check_matrix(cells: pd.DataFrame, origin: str) -> None:
    """Samples are never genes, whereas regulators are, unless the cells only mark a few targets."""
    named = any(SOURCE.fullmatch(plain(str(axis.name))) for axis in cells.axes)
    if named or cells.index.astype(str).isin(cells.columns.astype(str)).any():
        return
    sizes = np.abs(cells.to_numpy(float, na_value=0))
    sparse_weights = (sizes <= 1).all() and 2 * np.count_nonzero(sizes) <= sizes.size
    if not (sparse_weights or np.isin(sizes, (0, 1)).all()):
        raise _refusal(
            origin,
            f"its rows ({some(cells.index, 2)}) and columns ({some(cells.columns, 2)}) share no name",
            'set regulators_in (--regulators-in) for a file, or name the regulators\' axis "source"',
        )


def check_frame(frame: pd.DataFrame) -> None:
    numeric = [dtype.kind in "fiub" for dtype in frame.dtypes]
    if len(numeric) < 3 or not all(numeric[1:]) or end_columns(list(map(str, frame.columns))):
        return
    if numeric[0] and not isinstance(frame.index, pd.RangeIndex):
        check_matrix(frame, "DataFrame")
    # Whole numbers in a narrow table may be gene ids.
    elif len(numeric) > 5 or (frame.iloc[:, 1].to_numpy(float, na_value=0) % 1).any():
        why = f"its columns ({some(frame.columns, 3)}) hold values where an edge list has a source and a target"
        raise _refusal("DataFrame", why, "call two columns source and target, or put a matrix's genes in the index")
