"""The tables that commands write."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

from grnbridge.errors import InputError, some
from grnbridge.runtime.atomic import check_output, replacing

if TYPE_CHECKING:
    import pandas as pd

_SEPARATORS = {".tsv": "\t", ".txt": "\t", ".csv": ","}


def beside(output: Path, label: str) -> Path:
    return output.with_stem(f"{output.stem}_{label}")


def check_outputs(tables: list[Path], others: list[Path | None], inputs: list[Path | None]) -> None:
    if wrong := [table for table in tables if table.suffix.lower() not in _SEPARATORS]:
        raise InputError(f"{wrong[0]}: this table can be written as {some(_SEPARATORS)}.")
    outputs = [check_output(path, inputs) for path in (*tables, *filter(None, others))]
    if len(set(outputs)) < len(outputs):
        raise InputError("Two outputs have the same name; give each its own.")


def write_table(table: "pd.DataFrame", path: Path, what: str) -> None:
    from grnbridge.io.tables.writers import write_delimited

    with replacing(path) as draft:
        write_delimited(table, draft, _SEPARATORS[path.suffix.lower()])
    logging.getLogger("grnbridge").info(f"Wrote {what} to {path}")
