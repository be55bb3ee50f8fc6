"""Read regulator lists, and networks or priors given as edge lists or labelled matrices."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from grnbridge.choices import Axis, DecimalMark
from grnbridge.core.edge_table import (
    SCENIC_COLUMNS,
    SOURCE,
    WRITTEN_COLUMNS,
    EdgeTable,
    end_columns,
    from_matrix,
    value_column,
)
from grnbridge.core.names import plain
from grnbridge.errors import some
from grnbridge.io.table import Table, encoded, is_number, is_value
from grnbridge.io.table_files import read_table
from grnbridge.runtime.atomic import FilePath

_NAME = re.compile(r"x|v1|(gene|symbol|name|id)s?(name|id|symbol)?s?")
_SIGNS = {"+": 1, "-": -1, "activation": 1, "repression": -1, "inhibition": -1, "activates": 1, "represses": -1}


def read_regulators(path: FilePath, sheet: str | None = None) -> list[str]:
    """Read gene names: one per line, all on one line, or the regulator column of a table.

    Parameters
    ----------
    path : path
        Text, a workbook, Parquet or an R data file.
    sheet : str, optional
        Which sheet of a workbook, or which object of an .RData file, if there are several.

    Returns
    -------
    list of str
        In the file's order, each name once.

    Examples
    --------
    >>> import grnbridge as gb
    >>> import pathlib, tempfile
    >>> folder = tempfile.TemporaryDirectory()
    >>> file = pathlib.Path(folder.name, "tfs.csv")
    >>> _ = file.write_text("TF,family\\nlexA,LexA\\ncrp,CRP\\n")
    >>> gb.read_regulators(file)
    ['lexA', 'crp']
    >>> folder.cleanup()
    """
    table = read_table(path, sheet)
    named = [k for k, name in enumerate(table.first) if SOURCE.fullmatch(plain(name))]
    named += [k for k, name in enumerate(table.first) if _NAME.fullmatch(plain(name))]
    if len(table.columns[0]) == 0:
        names = table.first
    elif named or table.has_header:
        names = table.names(named[0] if named else 0).to_pylist()
    else:
        names = table.headerless().names(0).to_pylist()
    return list(dict.fromkeys(names))


def _is_matrix(table: Table) -> bool:
    # A saved `to_matrix()`, even if its genes are numbers or are called like the ends in a list.
    square = len(table.columns[0]) == len(table.first) - 1 > 1
    if square and table.first[0] in ("source", "target") and table.text(0).to_pylist() == table.first[1:]:
        return True
    if len(table.columns) < 3 or len(table.columns[0]) == 0 or end_columns(table.first):
        return False
    if any(table.is_text(k) for k in range(1, min(len(table.columns), 4))):
        return False
    # Three columns of numeric ids are an edge list, unless the corner is empty.
    return table.first[0] == "" or len(table.columns) > 5 or not any(map(is_number, table.first[1:]))


def unescaped(names: pd.Index) -> pd.Index:
    """Without the apostrophe that our writer puts before a name that a spreadsheet would run."""
    return pd.Index([name.removeprefix("'") for name in names.tolist()], names.dtype)


def _from_list(table: Table, column: str | None, decimal: DecimalMark | None) -> EdgeTable:
    if len(table.columns) < 2 + table.path.lower().endswith(".sif"):
        raise table.error("an edge list needs a source and a target column.")
    ends = end_columns(table.first)
    if not ends and not table.has_header:
        above_numbers = [k for k in range(2, len(table.first)) if len(table.columns[k]) and not table.is_text(k)]
        recurs = any(pc.index(table.text(k, 100_000), name).as_py() >= 0 for k in (0, 1) for name in table.first[:2])
        if recurs or all(is_value(table.first[k]) for k in above_numbers):
            table = table.headerless()
    offset = int(table.first[0] == "" and len(table.first) > 2)
    source, target = ends or (offset, offset + 2 if table.path.lower().endswith(".sif") else offset + 1)
    for k in (source, target):
        # The first cell may be a header that went unrecognised.
        head = table.text(k, 20).to_pylist()[len(table.columns[k]) > 1 :]
        if all(map(is_number, head)) and not all(map(str.isdigit, head)):
            raise table.error(f"column {k + 1} should name genes, but holds values: {some(head, 3)}.")
    others = [k for k in range(len(table.first)) if k not in (source, target)]
    value = value_column(table.first, [k for k in others if not table.is_text(k)], column, table.path)
    written = table.first[:5] == WRITTEN_COLUMNS
    escaped = table.is_plain_text and (written or table.first == SCENIC_COLUMNS)
    edges, genes = {}, []
    for end, k in (("source", source), ("target", target)):
        names, codes = table.repeated_names(k)
        names = unescaped(names) if escaped else names
        edges[end] = names.take(codes)
        genes += names.tolist()
    if value is not None:
        edges["score"] = table.numbers([value], decimal)[0]
        if np.isnan(edges["score"]).any():
            raise table.error(f"line {table.lines[np.isnan(edges['score']).argmax() + 1]} has no score.")
    for k in others:
        name = table.first[k]
        if plain(name) == "directed" or (written and name == "conflict"):
            edges[plain(name)] = pc.is_in(pc.utf8_lower(table.text(k)), pa.array(["true", "1"])).to_numpy()
        elif k != value and table.is_text(k) and table.text(k, 1)[0].as_py().lower() in _SIGNS:
            words, codes = encoded(table.columns[k].cast(pa.string()))
            edges["sign"] = np.array([_SIGNS.get(word.strip().lower(), 0) for word in words.to_pylist()])[codes]
        elif k != value and (written or plain(name) == "sign"):
            name = "sign" if plain(name) == "sign" else name
            edges[name] = table.text(k).to_pandas() if table.is_text(k) else table.numbers([k], decimal)[0]
    value_name = "" if value is None else plain(table.first[value])
    return EdgeTable(pd.DataFrame(edges, copy=False), value_name, genes=tuple(dict.fromkeys(genes)))


def read_edge_table(
    path: FilePath,
    *,
    regulators_in: Axis | None = None,
    column: str | None = None,
    decimal: DecimalMark | None = None,
    sheet: str | None = None,
) -> EdgeTable:
    table = read_table(path, sheet)
    if not _is_matrix(table):
        return _from_list(table, column, decimal)
    if table.first[0] and all(is_number(cell) for cell in table.text(0).to_pylist()) and not is_number(table.first[1]):
        raise table.error("this is neither an edge list nor a matrix with gene names on both sides.")
    values = table.numbers(range(1, len(table.columns)), decimal)
    cells = pd.DataFrame(
        values.T, index=pd.Index(table.names(0).to_pylist(), name=table.first[0]), columns=table.first[1:]
    )
    return from_matrix(cells, regulators_in, table.path)
