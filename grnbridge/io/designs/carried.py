"""A design that travels in a frame's `attrs`, and finds its rows again by their labels or else by their values."""

import json
from typing import Any

import numpy as np
import pandas as pd

from grnbridge.core.names import as_names, log
from grnbridge.errors import InputError
from grnbridge.io.designs.sample_rows import ROLES, one_row_each
from grnbridge.runtime.tasks import spans

# Row numbers look the same after `reset_index`, but they lose this name.
_NUMBERED = "sample"


def _fingerprints(frame: pd.DataFrame) -> list[int]:
    """A hash of each row, whatever the order of the genes. Zeros add nothing, so sparse rows hash as dense ones do."""
    weights = pd.util.hash_array(as_names(frame.columns, "gene").to_numpy(object)) | np.uint64(1)
    sums = np.zeros(len(frame), np.uint64)
    for genes in spans(0, frame.shape[1], max(2**22 // max(len(frame), 1), 1)):
        part = frame.iloc[:, genes]
        if all(isinstance(dtype, pd.SparseDtype) and dtype.fill_value == 0 for dtype in part.dtypes):
            cells = part.sparse.to_coo()
            np.add.at(sums, cells.row, pd.util.hash_array(cells.data.astype(float)) * weights[genes][cells.col])
        else:
            values = part.to_numpy(float, na_value=np.nan)
            sums += pd.util.hash_array(values.ravel()).reshape(values.shape) @ weights[genes]
    return sums.tolist()


def carry(frame: pd.DataFrame, design: pd.DataFrame) -> None:
    """One row for each of the frame's. As one text, since pandas can neither compare nor store tables in `attrs`."""
    if not design.shape[1]:
        return
    if frame.index.dtype.kind in "iu":
        frame.index = frame.index.rename(_NUMBERED)
    columns = {
        str(name): (column.cat.rename_categories(str) if column.dtype == "category" else column)
        .astype(object)
        .where(column.notna(), None)
        .tolist()
        for name, column in design.items()
    }
    stored = {"samples": frame.index.tolist(), "columns": columns, "fingerprints": _fingerprints(frame)}
    frame.attrs["design"] = json.dumps(stored, default=str)


def _rows_of(frame: pd.DataFrame, table: pd.DataFrame, fingerprints: list[int]) -> pd.DataFrame | None:
    labelled = frame.index.dtype.kind not in "iu" or frame.index.name == _NUMBERED
    if labelled and (table.index.equals(frame.index) or table.index.is_unique):
        rows = table.index.get_indexer(frame.index) if table.index.is_unique else np.arange(len(table))
        if (rows >= 0).all():
            return table.iloc[rows]
    if (found := _fingerprints(frame)) == fingerprints:
        return table
    stored, wanted = pd.Index(fingerprints, dtype=np.uint64), pd.Index(found, dtype=np.uint64)
    if not wanted.isin(stored).all():
        return None
    try:
        # Equal rows that differ in design are refused here.
        return one_row_each(table.set_axis(stored)[stored.isin(wanted)], needed=table.columns).loc[wanted]
    except InputError:
        return None


def own_table(x: Any, needed: bool) -> pd.DataFrame | None:
    """What the expression data themselves say of their samples. `needed` says that a column was asked for."""
    if hasattr(x, "var_names"):
        return getattr(x, "obs", None)
    if not (isinstance(x, pd.DataFrame) and str(text := x.attrs.get("design")).startswith('{"samples": ')):
        return None
    stored = json.loads(str(text))
    table = pd.DataFrame(stored["columns"], stored["samples"])
    if (rows := _rows_of(x, table, stored.get("fingerprints", []))) is not None:
        return rows.set_axis(x.index)
    lost = (
        "The design that came with the file cannot be matched to the rows: they have lost their labels, as with "
        "reset_index, and their values no longer tell which is which."
    )
    if needed or table.columns.str.casefold().isin(ROLES).any():
        raise InputError(f"{lost} Keep the labels, or pass a design; design=x[[]] does without one.")
    log.info(f"{lost} It is not used.")
    return None
