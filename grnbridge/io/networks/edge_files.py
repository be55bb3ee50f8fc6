"""Read regulator lists, and networks or priors given as edge lists or labelled matrices."""

import re
import warnings
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from grnbridge.choices import Axis, DecimalMark
from grnbridge.core.names import log, plain
from grnbridge.core.network import SCENIC_COLUMNS, WRITTEN_COLUMNS
from grnbridge.errors import DataWarning, InputError, cut, some
from grnbridge.io.networks.curation import are_references
from grnbridge.io.networks.edge_columns import (
    FALSE,
    SOURCE,
    SYMBOL_COLUMNS,
    TRUE,
    Columns,
    EndColumns,
    Words,
    end_columns,
    ends_of,
    is_known_name,
    meanings_of,
)
from grnbridge.io.networks.edge_table import EdgeTable, from_list, from_matrix, from_peaks, from_program
from grnbridge.io.networks.graph_formats import read_known_format
from grnbridge.io.networks.mistaken_tables import check_matrix
from grnbridge.io.tables.cells import MISSING, Table, encoded, is_number, is_value
from grnbridge.io.tables.table_files import read_table
from grnbridge.runtime.atomic import FilePath

# The columns that may hold a list's names, in order of precedence.
_NAME_COLUMNS = (
    SOURCE,
    re.compile(r"x|v1|(gene|symbol|name|id)s?(name|id|symbol)?s?"),
    re.compile(r"(hgnc|mgi|official|approved|external)(gene)?(symbol|name)s?"),
    re.compile(r"(ensembl|entrez)(gene)?(id)?s?"),
)
_IS_REGULATOR = re.compile(r"(is)?a?(tf|regulator|transcriptionfactor)")


def _listed_names(table: Table, column: str | None) -> list[str]:
    """The names below a header or without one, less those that a column such as "Is TF?" rules out."""
    keys = list(map(plain, table.first))
    answers = {
        k: pc.utf8_lower(table.text(k)).to_pylist() for k, key in enumerate(keys) if _IS_REGULATOR.fullmatch(key)
    }
    flags = [k for k in answers if len(keys) > 1 and (keys[k].startswith("is") or set(answers[k]) <= TRUE | FALSE)]
    named = [k for name in _NAME_COLUMNS for k, key in enumerate(keys) if name.fullmatch(key) and k not in flags]
    if column is not None:
        named = [k for k, name in enumerate(table.first) if name == column]
    if not named and (column is not None or (flags and keys[0])):
        raise table.error(f"set column (--regulators-column) to the one with the names: {some(table.first, 10)}.")
    if not named and not table.has_header:
        table = table.headerless()
    names = pd.Series(table.text(named[0] if named else 0).to_pylist())
    for k in flags:
        if unclear := set(answers[k]) - TRUE - FALSE - {""}:
            raise table.error(f"{cut(table.first[k])!r} should say yes or no, but holds {some(sorted(unclear))}.")
        kept = pd.Series(answers[k]).isin(TRUE)
        log.info(f"{table.path}: {kept.sum():,} of {len(kept):,} rows are regulators by {cut(table.first[k])!r}")
        names = names[kept[names.index]]
    if len(blank := names.index[names == ""]):
        lines = some(str(table.lines[row + 1]) for row in blank)
        warnings.warn(f"{table.path}: lines without a name are left out: {lines}.", DataWarning, 3)
    return names.drop(blank).tolist()


def read_regulators(path: FilePath, sheet: str | None = None, *, column: str | None = None) -> list[str]:
    """Read gene names: one per line, all on one line, or the regulator column of a table.

    Parameters
    ----------
    path : path
        Text, a workbook, Parquet or an R data file.
    sheet : str, optional
        Which sheet of a workbook, or which object of an .RData file, if there are several.
    column : str, optional
        The column of names, if its own name does not say so. A column such as "Is TF?" picks the rows.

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
    one_line = len(table.columns[0]) == 0 and not any(
        _IS_REGULATOR.fullmatch(plain(name)) and plain(name).startswith("is") for name in table.first
    )
    names = table.first if one_line else _listed_names(table, column)
    if not names:
        raise table.error("the file names no regulator.")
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


class _FileColumns(Columns):
    def __init__(self, table: Table, decimal: DecimalMark | None) -> None:
        super().__init__(table.path, table.first, len(table.columns[0]))
        self._table, self._decimal = table, decimal

    def read_words(self, column: int, step: int) -> Words:
        cells = self._table.columns[column]
        distinct, codes = encoded((cells[::step] if step > 1 else cells).cast(pa.string()))
        words = pc.utf8_trim_whitespace(distinct)
        words = pc.if_else(pc.is_in(words, pa.array(MISSING)), "", words)
        return Words(pd.Index(words, pd.ArrowDtype(pa.string())), codes)

    def is_text(self, column: int) -> bool:
        return self._table.is_text(column)

    def numbers(self, column: int) -> np.ndarray:
        return self._table.numbers([column], self._decimal)[0]

    def place(self, row: int) -> str:
        return f"line {self._table.lines[row + 1]}"


def _starts_with_an_edge(table: Table) -> bool:
    if table.has_header or end_columns(table.first):
        return False
    if any(pc.index(table.text(k, 100_000), name).as_py() >= 0 for k in (0, 1) for name in table.first[:2]):
        return True
    above_numbers = [
        table.first[k] for k in range(2, len(table.first)) if len(table.columns[k]) and not table.is_text(k)
    ]
    if above_numbers:
        return all(is_value(cell) or are_references({cell}, unnamed=True) for cell in above_numbers)
    return not any(map(is_known_name, table.first[2:]))


def _from_list(table: Table, column: str | None, decimal: DecimalMark | None, has_values: bool) -> EdgeTable:
    if len(table.columns) < 2:
        raise table.error("an edge list needs a source and a target column.")
    if _starts_with_an_edge(table):
        table = table.headerless()
    columns = _FileColumns(table, decimal)
    offset = int(table.first[0] == "" and len(table.first) > 2)
    ends = ends_of(columns, EndColumns(offset, offset + 1))
    written = table.first[:5] == WRITTEN_COLUMNS
    escaped = table.is_plain_text and (written or table.first == SCENIC_COLUMNS)
    edges, genes = {}, []
    for end, k in ends._asdict().items():
        # The first cell may be a header that went unrecognised.
        head = table.text(k, 20).to_pylist()[len(table.columns[k]) > 1 :]
        if all(map(is_number, head)) and not all(map(str.isdigit, head)):
            raise table.error(f"column {k + 1} should name genes, but holds values: {some(head, 3)}.")
        names, codes = table.repeated_names(k)
        names = unescaped(names) if escaped else names
        edges[end] = names.take(codes)
        genes += names.tolist()
    meanings = meanings_of(columns, ends, column, has_values)
    listed = from_list(columns, pd.DataFrame(edges, copy=False), meanings)
    for k in range(len(WRITTEN_COLUMNS), len(table.first)) if written else ():
        name = table.first[k]
        if name in ("conflict", "source_measured"):
            listed.edges[name] = pc.is_in(pc.utf8_lower(table.text(k)), pa.array(["true", "1"])).to_numpy()
        elif name in SYMBOL_COLUMNS:
            symbols = pd.Index(table.text(k).to_pandas())
            listed.edges[name] = unescaped(symbols) if escaped else symbols
        elif k != meanings.value:
            listed.edges[name] = table.text(k).to_pandas() if table.is_text(k) else columns.numbers(k)
    return replace(listed, genes=tuple(dict.fromkeys(genes)))


def read_edge_table(
    path: FilePath,
    *,
    regulators_in: Axis | None = None,
    column: str | None = None,
    decimal: DecimalMark | None = None,
    sheet: str | None = None,
    has_values: bool = False,
    is_network: bool = False,
    regulators: Iterable[str] | None = None,
) -> EdgeTable:
    if known := read_known_format(path, column, sheet):
        return known
    try:
        table = read_table(path, sheet)
    except InputError as error:
        if "fields, but" not in str(error):
            raise
        raise InputError(f"{error} If each line is a set of genes, end the file's name in .gmt.") from None
    columns = _FileColumns(table, decimal)
    if known := from_program(columns, column, has_values) or from_peaks(columns):
        return known
    if not _is_matrix(table):
        return _from_list(table, column, decimal, has_values)
    if table.first[0] and all(is_number(cell) for cell in table.text(0).to_pylist()) and not is_number(table.first[1]):
        raise table.error("this is neither an edge list nor a matrix with gene names on both sides.")
    values = table.numbers(range(1, len(table.columns)), decimal)
    cells = pd.DataFrame(
        values.T, index=pd.Index(table.names(0).to_pylist(), name=table.first[0]), columns=table.first[1:]
    )
    if is_network and regulators_in is None:
        check_matrix(cells, table.path)
    return from_matrix(cells, regulators_in, table.path, regulators)
