"""Find the table in a text, Excel or Parquet file."""

import csv
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from grnbridge.core.names import plain
from grnbridge.errors import DataWarning, InputError, some
from grnbridge.io.tables.cells import LineNumbers, Table, is_number, is_value
from grnbridge.io.tables.column_names import GENE
from grnbridge.io.tables.lines import Lines
from grnbridge.io.tables.text_files import read_text
from grnbridge.io.tables.unpacking import check_size, check_workbook
from grnbridge.runtime.atomic import FilePath, existing

_FILLED = re.compile(r'[^\s,;|"]')
# Titles and headers are looked for in this many leading rows.
_TOP_ROWS = 40
_GEO_MARKS = ("!Series_", "!series_matrix", "^DATA", "^SERIES", "^SAMPLE")


def _fields(line: str, separator: str) -> list[str]:
    if separator == " ":
        line = line.replace("\t", " ").strip()
    if '"' not in line:
        return [cell.strip() for cell in line.split(None if separator == " " else separator)]
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]


class _Dialect(NamedTuple):
    separator: str
    width: int


def _dialect(lines: list[str]) -> _Dialect:
    """The separator and the width, from the last lines, which are past any title."""
    spaced = _fields(lines[-1], " ")[1:]
    decimal_commas = len(spaced) > 1 and all(map(is_number, spaced)) and ", " not in lines[-1]
    marks = "\t;| " if decimal_commas else "\t;,| "
    counted = {mark: Counter(len(_fields(line, mark)) for line in reversed(lines)) for mark in marks}
    # Semicolons in uneven numbers are lists inside cells, if commas give every line the same width.
    if len(counted[";"]) > 1 and len(counted.get(",", ())) == 1 and 1 not in counted[","]:
        del counted[";"]
    for separator, widths in counted.items():
        width = widths.most_common(1)[0][0]
        if width > 1 and 2 * widths[1] + (separator == " ") <= len(lines):
            return _Dialect(separator, width)
    return _Dialect("\t", 1)


def _title_rows(rows: Sequence[list[str]], width: int) -> int:
    """How many leading rows stand above the table."""
    filled = [sum(map(bool, row)) for row in rows]
    full = max(filled[-3:])
    for k, row in enumerate(rows[:-1]):
        after = rows[k + 1]
        above_header = filled[k] < filled[k + 1] and not any(map(is_value, filter(None, after)))
        lone = filled[k] == 1 and full > 2
        if width - 1 <= len(row) <= width + 1 and not (above_header and any(row[:1])) and not lone:
            return k
    return len(rows) - 1


def _assemble(path: FilePath, first: list[str], columns: list[pa.ChunkedArray], lines: LineNumbers) -> Table:
    def blank(column: pa.ChunkedArray) -> bool:
        return not any(cell.as_py().strip() for cell in column)

    while len(columns) > 1 and not any(first[len(columns) - 1 :]) and blank(columns[-1]):
        columns.pop()
    while len(first) > 1 and not first[-1] and len(first) >= len(columns):
        first = first[:-1]
    if len(first) == len(columns) > 1:
        used = [k for k, name in enumerate(first) if name or not blank(columns[k])]
        first, columns = [first[k] for k in used], [columns[k] for k in used]
    if len(first) == len(columns) - 1:
        return Table(str(path), ["", *first], columns, lines, has_header=True)
    if len(first) != len(columns):
        raise InputError(f"{path}: line {lines[0]} has {len(first)} fields, but the rows below have {len(columns)}.")
    return Table(str(path), first, columns, lines)


def _from_rows(path: FilePath, rows: list[list[str]], lines: LineNumbers, width: int) -> Table:
    for row, line in zip(rows[1:], lines[1:], strict=True):
        if len(row) < width or any(row[width:]):
            raise InputError(f"{path}: line {line} has {len(row)} fields, but the table has {width}.")
    columns = [pa.chunked_array([[row[k] for row in rows[1:]]], pa.string()) for k in range(width)]
    return _assemble(path, rows[0], columns, lines)


def _is_comment(line: str) -> bool:
    return line[:8].lstrip().startswith(("#", "//", '"# ')) and not line.startswith("#N/A")


def parse_lines(path: FilePath, lines: Lines, first_number: int = 1) -> Table:
    idle = [k for k, line in lines.unusual() if not _FILLED.search(line) or _is_comment(line)]
    kept = np.delete(np.arange(len(lines)), idle)
    if not len(kept):
        raise InputError(f"{path}: the file holds no table.")
    separator, width = _dialect([lines[k] for k in kept[-9:]])
    top = [_fields(lines[k], separator) for k in kept[: max(8, min(_TOP_ROWS, 4000 // width))]]
    skipped = _title_rows(top, width)
    first, kept = top[skipped], kept[skipped:]
    above = lines[kept[0] - 1] if kept[0] else ""
    # A header may be written as a comment, but prose with spaces is not one.
    commented = _fields(above[1:], separator) if above.startswith("#") and separator != " " else []
    if len(commented) == width > 1 and any(map(is_number, first)) and not any(map(is_number, commented[1:])):
        first, kept = commented, np.append(kept[0] - 1, kept)
    body, numbers = kept[1:], kept + first_number
    hidden = (_fields(lines[k], separator) for k in idle if k > kept[0] and _is_comment(lines[k]))
    if rows := [row[0] for row in hidden if len(row) == width > 1 and (separator != " " or is_number(row[-1]))]:
        warnings.warn(f"{path}: left out rows that start like comments: {some(rows)}.", DataWarning, 2)
    below = lines.between(kept[0] + 1, len(lines))
    if len(body) and not (separator == " " and below.contain("\t")) and not below.contain(f'{separator} "'):
        text = lines.joined(body)
        # Each block costs time per column, and must hold a whole line.
        block_size = min(max(min(len(text) // 2 + 1, 2**15 * width), 2**20), 2**30)
        names = list(map(str, range(width)))
        try:
            parsed = pyarrow.csv.read_csv(
                pa.BufferReader(text),
                pyarrow.csv.ReadOptions(column_names=names, block_size=block_size),
                pyarrow.csv.ParseOptions(delimiter=separator),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
            )
            if parsed.num_rows == len(body):
                return _assemble(path, first, parsed.columns, numbers)
        except pa.ArrowInvalid:
            pass
    # Aligned columns and ragged rows are split line by line, which also finds the line at fault.
    return _from_rows(path, [first, *(_fields(lines[k], separator) for k in body)], numbers, width)


def _geo_table(path: FilePath, lines: Lines) -> Table:
    """The table of a series matrix or SOFT data set, or the joined sample tables of a SOFT family."""
    tables, name, start = {}, "", 0
    for k, line in lines.unusual():
        if line.startswith("^SAMPLE"):
            name = line.partition("=")[2].strip()
        elif marker := re.match(r"!(?:series_matrix|dataset|sample)_table_(begin|end)", line):
            if marker[1] == "end" and k > start + 1:
                tables[name] = parse_lines(path, lines.between(start, k), start + 1)
            start = k + 1 if marker[1] == "begin" else -1
    if start > 0:
        raise InputError(f"{path}: the GEO table has no end marker, so the file is cut short.")
    if not tables:
        raise InputError(f"{path}: this GEO file has no data rows. Use the series' supplementary count table.")
    table = next(iter(tables.values()))
    if "" not in tables:
        if unfit := [sample for sample, part in tables.items() if "VALUE" not in part.first]:
            raise InputError(f"{path}: no VALUE column in {some(unfit)}.")
        ids = pa.chunked_array(
            [pc.unique(pa.chunked_array([part.text(0).combine_chunks() for part in tables.values()]))]
        )
        values = [
            part.text(part.first.index("VALUE")).take(pc.index_in(ids, part.text(0).combine_chunks())).fill_null("")
            for part in tables.values()
        ]
        table = Table(str(path), ["ID_REF", *tables], [ids, *values], range(1, len(ids) + 2))
    elif samples := [k for k, name in enumerate(table.first) if re.fullmatch(r"GSM\d+", name)]:
        table = _with_samples(table, samples)
    return replace(table, has_header=True, genes_in="rows", has_labels=True)


def _with_samples(table: Table, samples: Iterable[int]) -> Table:
    """Where a format says which columns are samples, the others serve only as names."""
    chosen = {0, *samples}
    kept = [
        k
        for k, name in enumerate(table.first)
        if k in chosen or GENE.fullmatch(plain(name)) or table.is_text(k, most_numbers=0.05)
    ]
    return replace(table, first=[table.first[k] for k in kept], columns=[table.columns[k] for k in kept])


def _gct_table(path: FilePath, lines: Lines) -> Table:
    """The second line counts genes and samples and, from version 1.3, the fields that describe each."""
    counts = [int(count) for count in re.findall(r"\d+", lines[1])]
    if len(counts) not in (2, 4):
        raise InputError(f"{path}: line 2 of a GCT file must count its genes and samples.")
    genes, samples, gene_fields, sample_fields = (*counts, 1, 0)[:4]
    table = parse_lines(path, lines.between(2, len(lines)), 3)
    found = len(table.columns[0]) - sample_fields, len(table.first) - 1 - gene_fields
    if found != (genes, samples):
        raise table.error(f"line 2 promises {genes} genes x {samples} samples, but there are {found[0]} x {found[1]}.")
    columns = [column[sample_fields:] for column in table.columns]
    table = Table(str(path), table.first, columns, table.lines[sample_fields:], True, "rows", has_labels=True)
    return _with_samples(table, range(1 + gene_fields, len(columns)))


def _excel_table(path: FilePath, sheet: str | None) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook

    def text(cell: object, line: int) -> str:
        if not isinstance(cell, str | float | int):
            raise InputError(f"{path}: row {line} holds the date {cell}; Excel makes dates of gene names like SEPT2.")
        return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell).strip()

    check_workbook(path)
    try:
        book = CalamineWorkbook.from_path(existing(path))
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False)
            for name in book.sheet_names
            if sheet in (None, name)
        }
    except CalamineError as error:
        raise InputError(f"{path}: not a readable workbook: {error}") from None
    filled = [found for found in sheets.values() if found.height]
    if len(filled) != 1:
        raise InputError(f"{path}: choose a sheet with data by setting sheet (--sheet): {some(book.sheet_names)}.")
    numbered: Iterable[tuple[int, list]] = enumerate(filled[0].to_python(skip_empty_area=False), 1)
    cells = {line: row for line, row in numbered if len(row) - row.count("") > _is_comment(str(row[0]))}
    if not cells:
        raise InputError(f"{path}: the sheet holds no table.")
    width = filled[0].end[1] + 1 if filled[0].end else 1
    skipped = _title_rows([[str(cell) for cell in row] for row in list(cells.values())[:_TOP_ROWS]], width)
    lines = list(cells)[skipped:]

    def column(k: int, values: tuple) -> pa.ChunkedArray:
        if k and set(map(type, values)) == {float}:
            return pa.chunked_array([pa.array(values).cast(pa.string())])
        return pa.chunked_array([list(map(text, values, lines[1:]))], pa.string())

    body = list(zip(*(cells[line] for line in lines[1:]), strict=True)) or [()] * width
    first = [text(cell, lines[0]) for cell in cells[lines[0]]]
    return _assemble(path, first, [column(k, values) for k, values in enumerate(body)], lines)


def _r_table(path: FilePath, name: str | None) -> Table:
    from grnbridge.io.r.damage import blamed_on
    from grnbridge.io.r.saved_objects import readRDS

    stored = readRDS(path)
    with blamed_on(path):
        return _saved_table(path, stored, name)


def _saved_table(path: FilePath, stored: Any, name: str | None) -> Table:
    objects = stored if isinstance(stored, dict) else {name: stored}
    tables = [value for key, value in objects.items() if name in (None, key) and getattr(value, "ndim", 0) == 2]
    if len(tables) != 1:
        choice = f" Set sheet (--sheet) to one of {some(objects)}." if len(objects) > 1 or name else ""
        raise InputError(f"{path}: expected one matrix or data frame, and found {len(tables)}.{choice}")
    frame = pd.DataFrame(tables[0])
    if frame.columns.dtype.kind == "i":
        frame.columns = [f"V{k + 1}" for k in range(frame.shape[1])]
    labels = [] if frame.index.dtype.kind == "i" else [frame.index]
    # Taking thousands of columns out of a frame one by one is slow.
    parts = frame.to_numpy().T if set(frame.dtypes) == {np.dtype(float)} else (part for _, part in frame.items())
    columns = [pa.chunked_array([pa.array(part, from_pandas=True)]) for part in (*labels, *parts)]
    return _typed_table(
        path, [""] * len(labels) + [str(head) if pd.notna(head) else "" for head in frame.columns], columns
    )


def _spelt_out_bytes(column: pa.ChunkedArray) -> int:
    """A factor or a dictionary holds each text once, however many rows repeat it."""
    if not pa.types.is_dictionary(column.type):
        return 0
    lengths = (pc.binary_length(part.dictionary.cast(pa.large_string())).take(part.indices) for part in column.chunks)
    return sum(pc.sum(part).as_py() or 0 for part in lengths)


def _typed_table(path: FilePath, names: list[str], columns: list[pa.ChunkedArray]) -> Table:
    if not columns:
        raise InputError(f"{path}: the table has no columns.")
    check_size(path, size := sum(map(_spelt_out_bytes, columns)), size)
    numeric = (pa.types.is_floating(column.type) or pa.types.is_integer(column.type) for column in columns)
    columns = [column if number else column.cast(pa.string()) for column, number in zip(columns, numeric, strict=True)]
    return Table(str(path), names, columns, range(len(columns[0]) + 1), has_header=True)


def _declared_bytes(stored: Any) -> int:
    """Runs of equal values take next to no room in the file, even before it is compressed."""
    groups = [stored.row_group(k) for k in range(stored.num_row_groups)]
    lists = [k for k in range(stored.num_columns) if stored.schema.column(k).max_repetition_level]
    cells = sum(
        group.num_rows * stored.num_columns + sum(group.column(k).num_values for k in lists) for group in groups
    )
    return max(8 * cells, sum(group.total_byte_size for group in groups))


@contextmanager
def open_parquet(path: FilePath, repeated_names: list[str] | None = None) -> Iterator[Any]:
    from pyarrow.parquet import ParquetFile

    try:
        with ParquetFile(existing(path), read_dictionary=repeated_names) as file:
            check_size(path, size := _declared_bytes(file.metadata), 2 * size)
            yield file
    except pa.ArrowException as error:
        raise InputError(f"{path}: not a readable Parquet file: {error}") from None


def _parquet_table(path: FilePath) -> Table:
    with open_parquet(path) as file:
        texts = [column.path for column in file.schema if column.physical_type == "BYTE_ARRAY"]
    with open_parquet(path, texts) as file:
        stored = file.read()
    # pandas stores its row labels last.
    index = (stored.schema.pandas_metadata or {}).get("index_columns", [])
    labels = [name for name in index if isinstance(name, str)]
    for span in index:
        # Evenly spaced labels are stored as a range.
        if isinstance(span, dict) and span["name"] and span["name"] not in stored.column_names:
            labels.append(str(span["name"]))
            stored = stored.append_column(labels[-1], pa.array(range(span["start"], span["stop"], span["step"])))
    names = stored.column_names
    order = sorted(range(len(names)), key=lambda k: names[k] not in labels)
    first = ["" if names[k].startswith("__index_level") else names[k] for k in order]
    return replace(_typed_table(path, first, list(map(stored.column, order))), has_labels=bool(labels))


def read_table(path: FilePath, sheet: str | None = None) -> Table:
    suffix = Path(path).suffix.lower()
    if suffix in (".xlsx", ".xlsm", ".xls", ".ods"):
        return _excel_table(path, sheet)
    if suffix in (".rds", ".rdata", ".rda"):
        return _r_table(path, sheet)
    if suffix in (".parquet", ".pq"):
        return _parquet_table(path)
    lines = Lines.of(read_text(path))
    if len(lines) > 3 and re.fullmatch(r"#1\.[23][\s,]*", lines[0]):
        return _gct_table(path, lines)
    if any(line.startswith(_GEO_MARKS) for _, line in lines.between(0, _TOP_ROWS).unusual()):
        return _geo_table(path, lines)
    try:
        return parse_lines(path, lines)
    except csv.Error as error:
        raise InputError(f"{path}: not a table: {error}") from None
