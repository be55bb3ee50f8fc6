"""What the head of a GEO series matrix says of its samples."""

import csv
from pathlib import Path

import pyarrow as pa

from grnbridge.errors import InputError
from grnbridge.io.tables.cells import Table
from grnbridge.io.tables.text_files import read_text
from grnbridge.runtime.atomic import FilePath

_MARK = "!Sample_"
# The columns of a supplementary count table are named after any of these.
_NAMING = ("title", "description", "source_name_ch1")


def geo_samples(path: FilePath) -> Table | None:
    """One row per sample, with a column for each characteristic. None if the file is no series matrix."""
    if {".txt", ".tsv"}.isdisjoint(Path(str(path).lower()).suffixes):
        return None
    head = read_text(path).partition("!series_matrix_table_begin")[0]
    lines = (line.removeprefix(_MARK) for line in head.split("\n") if line.startswith(_MARK))
    rows = list(csv.reader(lines, delimiter="\t"))
    if not (accessions := next((cells for field, *cells in filter(None, rows) if field == "geo_accession"), None)):
        return None
    columns = {"sample": accessions}
    for field, *cells in filter(None, rows):
        if field not in _NAMING and not field.startswith("characteristics"):
            continue
        if len(cells) != len(accessions):
            raise InputError(f"{path}: {_MARK}{field} has {len(cells):,} values for {len(accessions):,} samples.")
        for sample, cell in enumerate(cells):
            # Where a sample lacks a characteristic, its later ones move up a line, so each cell names its own.
            key, colon, value = cell.partition(":")
            if field in _NAMING or not colon:
                key, value = field, cell
            elif field.endswith("ch2") or key.strip() in ("sample", *_NAMING):
                key = f"{key.strip()}_{field.rpartition('_')[2]}"
            if value.strip():
                column = columns.setdefault(key.strip(), [""] * len(accessions))
                column[sample] = "; ".join(filter(None, (column[sample], value.strip())))
    cells_of = [pa.chunked_array([column], pa.string()) for column in columns.values()]
    return Table(str(path), list(columns), cells_of, range(1, len(accessions) + 2), has_header=True)
