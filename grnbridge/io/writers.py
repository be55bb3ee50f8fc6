"""Write tables so that names stay text, also in a spreadsheet."""

from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from grnbridge.runtime.tasks import run, spans

_COMPRESSION = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}


def format_of(path: Path) -> str:
    """The suffix that names the format, under any compression suffix."""
    return (path.with_suffix("") if path.suffix.lower() in _COMPRESSION else path).suffix.lower()


def _inert(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """An apostrophe stops a spreadsheet from running a cell, and our reader from taking it for a comment."""
    risky = r"^([=+\-@'#/\t\r])"
    if not pc.any(pc.match_substring_regex(pc.unique(cells), risky)).as_py():
        return cells
    return pc.replace_substring_regex(cells, risky, r"'\1")


def write_delimited(frame: pd.DataFrame, path: Path) -> None:
    separator = "," if format_of(path) == ".csv" else "\t"
    table = pa.Table.from_pandas(frame, preserve_index=False, nthreads=1)
    is_text = [pa.types.is_string(kind) or pa.types.is_large_string(kind) for kind in table.schema.types]
    columns = [_inert(column) if text else column for column, text in zip(table.columns, is_text, strict=True)]
    table = pa.table(columns, names=table.column_names)
    quoted = any(
        pc.any(pc.match_substring_regex(pc.unique(column), r'[\t\r\n",;]')).as_py()
        for column, text in zip(columns, is_text, strict=True)
        if text
    )
    options = pyarrow.csv.WriteOptions(
        include_header=False, delimiter=separator, quoting_style="needed" if quoted else "none"
    )

    def render(rows: slice) -> pa.Buffer:
        sink = pa.BufferOutputStream()
        pyarrow.csv.write_csv(table[rows], sink, options)
        return sink.getvalue()

    blocks = spans(0, len(frame), 2**19 // frame.shape[1])
    with pa.output_stream(path, compression=_COMPRESSION.get(path.suffix.lower())) as stream:
        stream.write((separator.join(table.column_names) + "\n").encode())
        tasks = (partial(render, rows) for rows in blocks)
        for text in run(tasks, len(blocks), "Writing", quick=len(blocks) < 2):
            stream.write(text)
