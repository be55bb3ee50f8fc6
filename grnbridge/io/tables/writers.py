"""Write tables so that names stay text, also in a spreadsheet."""

import bz2
import csv
import gzip
import io
import re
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
WORKSHEET_ROWS = 2**20 - 1
# Both formats allow packed parts to follow one another, so threads can pack a block each.
_PACKERS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": partial(gzip.compress, compresslevel=6, mtime=0),
    ".bz2": bz2.compress,
}


_RUNNABLE, _NEEDS_QUOTES = r"^([=+\-@'#/\t\r])", r'[\t\r\n",;]'


def _any_match(names: pa.Array, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(names, pattern)).as_py())


def _header(names: list[str], separator: str) -> str:
    line = io.StringIO()
    csv.writer(line, delimiter=separator, lineterminator="\n").writerow(
        re.sub(_RUNNABLE, r"'\1", name) for name in names
    )
    return line.getvalue()


def write_delimited(frame: pd.DataFrame, path: Path, separator: str = "\t") -> None:
    table, quoted = pa.Table.from_pandas(frame, preserve_index=False, nthreads=1), False
    for k, column in enumerate(table.columns):
        if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
            names = pc.unique(column)
            quoted |= _any_match(names, _NEEDS_QUOTES)
            if _any_match(names, _RUNNABLE):
                # An apostrophe stops a spreadsheet from running a cell, and our reader from taking it for a comment.
                table = table.set_column(k, table.field(k), pc.replace_substring_regex(column, _RUNNABLE, r"'\1"))
    options = pyarrow.csv.WriteOptions(
        include_header=False, delimiter=separator, quoting_style="needed" if quoted else "none"
    )

    pack = _PACKERS.get(path.suffix.lower(), lambda text: text)

    def render(rows: slice) -> bytes:
        sink = pa.BufferOutputStream()
        pyarrow.csv.write_csv(table[rows], sink, options)
        return pack(sink.getvalue())

    blocks = spans(0, len(frame), max(2**19 // frame.shape[1], 1))
    with path.open("wb") as stream:
        stream.write(pack(_header(table.column_names, separator).encode()))
        tasks = (partial(render, rows) for rows in blocks)
        for text in run(tasks, len(blocks), "Writing", quick=len(blocks) < 2):
            stream.write(text)


class _Unrounded(float):
    """XlsxWriter formats a number to 16 digits, where a double may need 17."""

    def __format__(self, _: str) -> str:
        return repr(float(self))


def write_excel(frame: pd.DataFrame, path: Path) -> None:
    """Names go into text cells, so Excel makes neither formulas nor dates of them."""
    if len(frame) > WORKSHEET_ROWS:
        raise InputError(
            f"A worksheet holds {WORKSHEET_ROWS:,} edges, not {len(frame):,}. Keep fewer with top (--top)."
        )
    # In memory, since XlsxWriter leaves temporary files and an open archive behind when the disk is full.
    book = io.BytesIO()
    with pd.ExcelWriter(book, engine="xlsxwriter", engine_kwargs={"options": {"in_memory": True}}) as writer:
        sheet = writer.book.add_worksheet("edges")
        sheet.add_write_handler(str, lambda _, *cell: sheet.write_string(*cell))
        sheet.add_write_handler(
            float, lambda _, row, k, value, *rest: sheet.write_number(row, k, _Unrounded(value), *rest)
        )
        frame.to_excel(writer, sheet_name="edges", index=False, freeze_panes=(1, 0))
    path.write_bytes(book.getbuffer())
