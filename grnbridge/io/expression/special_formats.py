"""Expression formats with rules of their own, which are tried before any plain table."""

from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd

from grnbridge.runtime.atomic import FilePath


class Stored(NamedTuple):
    values: Any
    """Genes x samples, dense or sparse."""
    genes: pd.Index
    samples: pd.Index
    how: str
    """How the file was understood."""
    gene_names: pd.DataFrame | None = None
    """Other names, such as id and symbol, one row per gene."""
    design: pd.DataFrame | None = None
    """One row per sample."""
    either_way: bool = False
    """Whether the format leaves open which axis the genes are on."""
    counts_layer: str | None = None
    """The layer that was taken in place of a processed main matrix."""


def read_stored(path: FilePath, sheet: str | None, layer: str | None) -> Stored | None:
    """None if the file is of no known format, or holds a plain table."""
    from grnbridge.io.expression import cell_formats
    from grnbridge.io.r import containers

    formats: tuple[Callable[[], Stored | None], ...] = (
        lambda: cell_formats.read(path, layer=layer),
        lambda: containers.read(path, name=sheet, layer=layer),
    )
    return next((stored for read in formats if (stored := read()) is not None), None)
