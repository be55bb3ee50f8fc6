"""Read regulator lists, and networks or priors given as edge lists or labelled matrices."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from grnbridge.errors import InputError, check_choice, some
from grnbridge.io.atomic import FilePath
from grnbridge.io.names import as_names, log
from grnbridge.io.table import Table, encoded, is_number, is_value, plain
from grnbridge.io.table_files import read_table

_SOURCE = re.compile(
    r"(source|regulator|regulatory|tf|transcriptionfactor)s?(gene)?(name|id|symbol)?s?|from|(gene|node|protein)[1a]"
)
_TARGET = re.compile(r"(target|regulated)s?(gene)?(name|id|symbol)?s?|to|(gene|node|protein)[2b]")
_NAME = re.compile(r"x|v1|(gene|symbol|name|id)s?(name|id|symbol)?s?")
P_VALUE = re.compile(r"(adj|adjusted)?[pq](val|value|adj)?s?|fdr")
PROBABILITY = re.compile(r"prob|probability|belief|prior")
_VALUE = re.compile(rf"(combined)?(score|weight|importance|confidence|value)|{PROBABILITY.pattern}|{P_VALUE.pattern}")
_SIGNS = {"+": 1, "-": -1, "activation": 1, "repression": -1, "inhibition": -1, "activates": 1, "represses": -1}
WRITTEN_COLUMNS = ["source", "target", "score", "directed", "sign"]
SCENIC_COLUMNS = ["TF", "target", "importance"]


@dataclass(frozen=True)
class EdgeTable:
    """Pairs as a user gave them, before their values get a meaning."""

    edges: pd.DataFrame
    """source, target and, if there are values, score; then any other columns."""
    value_name: str = ""
    matrix: pd.DataFrame | None = None
    """For a matrix: all its cells, regulators x targets. `edges` then has those that are not 0."""
    genes: tuple[str, ...] = ()
    """The names in `edges`, if reading has listed them already."""


def read_regulators(path: FilePath, sheet: str | None = None) -> list[str]:
    """Read gene names: one per line, all on one line, or the regulator column of a table."""
    table = read_table(path, sheet)
    named = [k for k, name in enumerate(table.first) if _SOURCE.fullmatch(plain(name))]
    named += [k for k, name in enumerate(table.first) if _NAME.fullmatch(plain(name))]
    if len(table.columns[0]) == 0:
        names = table.first
    elif named or table.has_header:
        names = table.names(named[0] if named else 0).to_pylist()
    else:
        names = table.headerless().names(0).to_pylist()
    return list(dict.fromkeys(names))


def _from_matrix(cells: pd.DataFrame, regulators_in: str | None, origin: str) -> EdgeTable:
    check_choice("regulators_in", regulators_in, (None, "rows", "columns"))
    if regulators_in is None and len(cells) < cells.shape[1]:
        raise InputError(
            f"{origin}: a matrix is read with regulators in columns, but this one has {cells.shape[1]:,} columns and "
            f'only {len(cells):,} rows. Set regulators_in (--regulators-in) to "rows" or "columns".'
        )
    matrix = cells if regulators_in == "rows" else cells.T
    matrix = matrix.set_axis(as_names(matrix.index, "regulator")).set_axis(as_names(matrix.columns, "gene"), axis=1)
    for axis in matrix.axes:
        if not axis.is_unique:
            raise InputError(f"{origin}: names repeat in the matrix: {some(axis[axis.duplicated()].unique())}.")
    values = matrix.to_numpy(float)
    rows, columns = np.nonzero(np.nan_to_num(values))
    edges = pd.DataFrame(
        {"source": matrix.index[rows], "target": matrix.columns[columns], "score": values[rows, columns]}
    )
    log.info(f"{origin}: {len(matrix):,} regulators (in {regulators_in or 'columns'}) x {matrix.shape[1]:,} genes")
    return EdgeTable(edges, matrix=matrix)


def _find(names: list[str], pattern: re.Pattern[str]) -> int | None:
    return next((k for k, name in enumerate(names) if pattern.fullmatch(plain(name))), None)


def _ends(names: list[str]) -> tuple[int, int] | None:
    """The source and target columns, if the header names them."""
    # Beside a TF column, "source" tends to mean the database that an edge came from.
    regulator = _find([name if plain(name) != "source" else "" for name in names], _SOURCE)
    source = _find(names, _SOURCE) if regulator is None else regulator
    target = _find(names, _TARGET)
    if source is None:
        return None
    target = _find(names, re.compile("gene")) if target is None else target
    return None if target is None else (source, target)


def _value_column(names: list[str], numeric: list[int], column: str | None, origin: str) -> int | None:
    if column is not None:
        if column not in names:
            raise InputError(f"{origin}: there is no column {column!r}; there are {some(names, 10)}.")
        return names.index(column)
    numeric = [k for k in numeric if plain(names[k]) not in ("sign", "directed", "")]
    named = _find(names, _VALUE)
    if named is None and len(numeric) > 1:
        raise InputError(
            f"{origin}: set column (--column) to the one with the scores: {some(names[k] for k in numeric)}."
        )
    return named if named is not None else next(iter(numeric), None)


def _is_matrix(table: Table) -> bool:
    if len(table.columns) < 3 or len(table.columns[0]) == 0 or _ends(table.first):
        return False
    if any(table.is_text(k) for k in range(1, min(len(table.columns), 4))):
        return False
    # Three columns of numeric ids are an edge list, unless the corner is empty.
    return table.first[0] == "" or len(table.columns) > 5 or not any(map(is_number, table.first[1:]))


def unescaped(names: pd.Index) -> pd.Index:
    """Without the apostrophe that our writer puts before a name that a spreadsheet would run."""
    return pd.Index([name.removeprefix("'") for name in names.tolist()], names.dtype)


def _from_list(table: Table, column: str | None, decimal: str | None) -> EdgeTable:
    if len(table.columns) < 2 + table.path.lower().endswith(".sif"):
        raise table.error("an edge list needs a source and a target column.")
    ends = _ends(table.first)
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
    value = _value_column(table.first, [k for k in others if not table.is_text(k)], column, table.path)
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
    regulators_in: str | None = None,
    column: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
) -> EdgeTable:
    table = read_table(path, sheet)
    if not _is_matrix(table):
        return _from_list(table, column, decimal)
    if table.first[0] and all(is_number(cell) for cell in table.text(0).to_pylist()) and not is_number(table.first[1]):
        raise table.error("this is neither an edge list nor a matrix with gene names on both sides.")
    values = table.numbers(range(1, len(table.columns)), decimal)
    cells = pd.DataFrame(values.T, index=table.names(0).to_pylist(), columns=table.first[1:])
    if regulators_in is None and _SOURCE.fullmatch(plain(table.first[0])):
        regulators_in = "rows"
    return _from_matrix(cells, regulators_in, table.path)


def as_edge_table(given: object, regulators_in: str | None = None, column: str | None = None) -> EdgeTable:
    """Pairs from a DataFrame (edge list or labelled matrix), or from tuples of source, target and value."""
    if isinstance(given, str | np.ndarray) or not hasattr(given, "__iter__"):
        raise InputError(
            f"Expected an edge list or a DataFrame labelled with gene names, got {type(given).__name__}. "
            "Read files with read_prior() or read_network()."
        )
    frame = given if isinstance(given, pd.DataFrame) else pd.DataFrame(list(given) or {"source": [], "target": []})
    names = list(map(str, frame.columns))
    numeric = [k for k, dtype in enumerate(frame.dtypes.array) if dtype.kind in "fiub"]
    ends = _ends(names)
    if not ends and len(numeric) == len(names) and not isinstance(frame.index, pd.RangeIndex):
        return _from_matrix(frame, regulators_in, "DataFrame")
    if len(names) < 2:
        raise InputError("An edge list needs a source and a target column.")
    source, target = ends or (0, 1)
    edges = pd.DataFrame(
        {name: as_names(frame.iloc[:, k], name) for name, k in (("source", source), ("target", target))}
    )
    value = _value_column(names, [k for k in numeric if k not in (source, target)], column, "DataFrame")
    if value is not None:
        edges["score"] = pd.to_numeric(frame.iloc[:, value], errors="coerce").to_numpy(float)
        if (bad := edges["score"].isna()).any():
            raise InputError(f"The edge {' -> '.join(edges.iloc[bad.argmax(), :2])} has no numeric score.")
    for name in {"directed", "sign"}.intersection(names):
        edges[name] = frame[name].to_numpy()
    return EdgeTable(edges, "" if value is None else plain(names[value]))
