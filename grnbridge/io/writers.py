"""Write tables so that names stay text, also in a spreadsheet."""

import bz2
import gzip
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from grnbridge.errors import InputError
from grnbridge.runtime.tasks import run, spans

COMPRESSION = {".gz": "gzip", ".bz2": "bz2"}
# Both formats allow packed parts to follow one another, so threads can pack a block each.
_PACKERS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": partial(gzip.compress, compresslevel=6, mtime=0),
    ".bz2": bz2.compress,
}


def _inert(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """An apostrophe stops a spreadsheet from running a cell, and our reader from taking it for a comment."""
    risky = r"^([=+\-@'#/\t\r])"
    if not pc.any(pc.match_substring_regex(pc.unique(cells), risky)).as_py():
        return cells
    return pc.replace_substring_regex(cells, risky, r"'\1")


def write_delimited(frame: pd.DataFrame, path: Path, separator: str = "\t") -> None:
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

    pack = _PACKERS.get(path.suffix.lower(), lambda text: text)

    def render(rows: slice) -> bytes:
        sink = pa.BufferOutputStream()
        pyarrow.csv.write_csv(table[rows], sink, options)
        return pack(sink.getvalue())

    blocks = spans(0, len(frame), 2**19 // frame.shape[1])
    with path.open("wb") as stream:
        stream.write(pack((separator.join(table.column_names) + "\n").encode()))
        tasks = (partial(render, rows) for rows in blocks)
        for text in run(tasks, len(blocks), "Writing", quick=len(blocks) < 2):
            stream.write(text)


def write_excel(frame: pd.DataFrame, path: Path) -> None:
    """Names go into text cells, so Excel makes neither formulas nor dates of them."""
    if len(frame) >= 2**20:
        raise InputError(f"A worksheet holds {2**20 - 1:,} edges, not {len(frame):,}. Keep fewer with top (--top).")
    with path.open("wb") as stream, pd.ExcelWriter(stream, engine="xlsxwriter") as writer:
        writer.book.add_worksheet("edges").add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        frame.to_excel(writer, sheet_name="edges", index=False, freeze_panes=(1, 0))
