"""Which columns of a table of pairs are the ends, and which is the value."""

import re
from dataclasses import dataclass
from typing import NamedTuple, get_args

import numpy as np
import pandas as pd

from grnbridge.choices import Axis
from grnbridge.core.names import as_names, log, plain
from grnbridge.errors import InputError, check_choice, some

SOURCE = re.compile(
    r"(source|regulator|regulatory|tf|transcriptionfactor)s?(gene)?(name|id|symbol)?s?|from|(gene|node|protein)[1a]"
)
_TARGET = re.compile(r"(target|regulated)s?(gene)?(name|id|symbol)?s?|to|(gene|node|protein)[2b]")
P_VALUE = re.compile(r"(adj|adjusted)?[pq](val|value|adj)?s?|fdr")
PROBABILITY = re.compile(r"prob|probability|belief|prior")
_VALUE = re.compile(rf"(combined)?(score|weight|importance|confidence|value)|{PROBABILITY.pattern}|{P_VALUE.pattern}")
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


class EndColumns(NamedTuple):
    source: int
    target: int


def _named_axis(cells: pd.DataFrame) -> Axis | None:
    """Where the regulators are, if the name of an axis says so."""
    rows, columns = (plain(str(axis.name)) for axis in cells.axes)
    if SOURCE.fullmatch(rows) or _TARGET.fullmatch(columns):
        return "rows"
    return "columns" if SOURCE.fullmatch(columns) or _TARGET.fullmatch(rows) else None


def from_matrix(cells: pd.DataFrame, regulators_in: Axis | None, origin: str) -> EdgeTable:
    check_choice("regulators_in", regulators_in, (None, *get_args(Axis)))
    regulators_in = regulators_in or _named_axis(cells)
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


def end_columns(names: list[str]) -> EndColumns | None:
    """The source and target columns, if the header names them."""
    # Beside a TF column, "source" tends to mean the database that an edge came from.
    regulator = _find([name if plain(name) != "source" else "" for name in names], SOURCE)
    source = _find(names, SOURCE) if regulator is None else regulator
    target = _find(names, _TARGET)
    if source is None:
        return None
    target = _find(names, re.compile("gene")) if target is None else target
    return None if target is None else EndColumns(source, target)


def value_column(names: list[str], numeric: list[int], column: str | None, origin: str) -> int | None:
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


def as_edge_table(given: object, regulators_in: Axis | None = None, column: str | None = None) -> EdgeTable:
    """Pairs from a DataFrame (edge list or labelled matrix), or from tuples of source, target and value."""
    if isinstance(given, str | np.ndarray) or not hasattr(given, "__iter__"):
        raise InputError(
            f"Expected an edge list or a DataFrame labelled with gene names, got {type(given).__name__}. "
            "Read files with read_prior() or read_network()."
        )
    frame = given if isinstance(given, pd.DataFrame) else pd.DataFrame(list(given) or {"source": [], "target": []})
    names = list(map(str, frame.columns))
    numeric = [k for k, dtype in enumerate(frame.dtypes) if dtype.kind in "fiub"]
    # Genes may be called Gene1 and Gene2, like the ends in a list, but only a matrix has them on both axes.
    ends = None if frame.index.equals(frame.columns) else end_columns(names)
    if not ends and len(numeric) == len(names) and not isinstance(frame.index, pd.RangeIndex):
        return from_matrix(frame, regulators_in, "DataFrame")
    if len(names) < 2:
        raise InputError("An edge list needs a source and a target column.")
    source, target = ends or (0, 1)
    edges = pd.DataFrame(
        {name: as_names(frame.iloc[:, k], name) for name, k in (("source", source), ("target", target))}
    )
    value = value_column(names, [k for k in numeric if k not in (source, target)], column, "DataFrame")
    if value is not None:
        edges["score"] = pd.to_numeric(frame.iloc[:, value], errors="coerce").to_numpy(float)
        if (bad := edges["score"].isna()).any():
            raise InputError(f"The edge {' -> '.join(edges.iloc[bad.argmax(), :2])} has no numeric score.")
    for name in {"directed", "sign"}.intersection(names):
        edges[name] = frame[name].to_numpy()
    return EdgeTable(edges, "" if value is None else plain(names[value]))
