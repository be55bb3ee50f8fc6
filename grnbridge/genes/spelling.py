"""Take gene names apart into an id and a symbol, and look those up."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from grnbridge.genes.tables import GeneTable

_ENSEMBL, _VERSION = r"ENS[A-Z]*G\d{11}", r"(?:\.\d+)?"
_COMPOUNDS = (
    rf"^(?P<id>{_ENSEMBL}){_VERSION}[|_:;, -]+\(?(?P<symbol>[^()]+)\)?$",
    rf"^(?P<symbol>.+?)[|_:;, (-]+(?P<id>{_ENSEMBL}){_VERSION}\)?$",
    r"^(?P<symbol>.+?)(?: ?\(|\|)(?P<id>\d+)\)?$",
    r"^(?P<id>\d+)\|(?P<symbol>.+)$",
)
_NOTHING = pa.scalar(None, pa.string())


def fits(names: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(names, pattern).fill_null(False).to_numpy(zero_copy_only=False)


def positions(wanted: pa.Array, among: pa.Array) -> np.ndarray:
    """The first place of each, or -1."""
    if wanted.null_count == len(wanted):
        return np.full(len(wanted), -1)
    return pc.index_in(wanted, among, skip_nulls=True).fill_null(-1).to_numpy().astype(np.intp)


def looked_up(values: np.ndarray, places: np.ndarray, absent: int = -1) -> np.ndarray:
    """The values at these places, of which -1 is none."""
    return np.append(values, absent)[places]


class Spelling(NamedTuple):
    """For each name its id without a version, and its symbol; either can be null."""

    ids: pa.Array
    symbols: pa.Array

    @classmethod
    def of(cls, names: pd.Index) -> "Spelling":
        whole = pa.array(names.to_numpy(object), pa.string())
        is_id = pa.array(fits(whole, rf"^(?:\d+|{_ENSEMBL}{_VERSION})$"))
        ids = pc.if_else(is_id, pc.list_element(pc.split_pattern(whole, "."), 0), _NOTHING)
        symbols = pc.if_else(is_id, _NOTHING, whole)
        for pattern in _COMPOUNDS:
            # Telling whether a pattern fits is far quicker than extracting its parts.
            if (compound := fits(symbols, pattern) & ~np.asarray(ids.is_valid())).any():
                parts, mask = pc.extract_regex(whole.filter(compound), pattern), pa.array(compound)
                ids = pc.replace_with_mask(ids, mask, parts.field("id"))
                symbols = pc.replace_with_mask(symbols, mask, parts.field("symbol"))
        return cls(ids, symbols)

    def rows(self, table: GeneTable) -> np.ndarray:
        """By current symbol, or else by id; -1 for neither."""
        by_symbol = positions(self.symbols, table.symbols)
        return np.where(by_symbol >= 0, by_symbol, looked_up(table.id_rows, positions(self.ids, table.ids)))

    def alias_rows(self, table: GeneTable) -> np.ndarray:
        return looked_up(table.alias_rows, positions(self.symbols, table.aliases))
