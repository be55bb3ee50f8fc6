"""The gene tables that come with the package. Each is read when first needed."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import get_args

import numpy as np
import pyarrow as pa

from grnbridge.choices import Organism
from grnbridge.errors import check_choice

ORGANISMS = tuple(name for name in get_args(Organism) if name != "none")
# Invented names, such as G1 and A, some of which are symbols too.
NUMBERED = r"^[A-Za-z]\d*$"
# The ribosome's proteins, but not the kinases RPS6K*; and the genes of the mitochondrial genome.
RIBOSOMAL_OR_MITOCHONDRIAL = r"(?i)^(?:M?RP[LS]\d+[AXYL]?\d?|RPLP\d|RPSA|FAU|UBA52|MT-.+)$"


@dataclass(frozen=True)
class GeneTable:
    """One organism's genes, known by their rows."""

    symbols: pa.Array
    ids: pa.Array
    id_rows: np.ndarray
    aliases: pa.Array
    alias_rows: np.ndarray
    human: np.ndarray
    """The Entrez id of the one human ortholog, or 0."""
    is_factor: np.ndarray


def table_file(organism: str) -> Path:
    return Path(__file__).with_name(f"{organism}.parquet")


@cache
def gene_table(organism: str) -> GeneTable:
    from pyarrow.parquet import ParquetFile

    with ParquetFile(table_file(organism)) as file:
        stored = file.read(use_threads=False)
    symbols, entrez, ensembl, aliases = (
        stored[name].combine_chunks() for name in ("symbol", "entrez", "ensembl", "aliases")
    )
    return GeneTable(
        symbols,
        pa.concat_arrays([entrez, ensembl.flatten()]),
        np.append(np.arange(len(entrez)), ensembl.value_parent_indices()),
        aliases.flatten(),
        aliases.value_parent_indices().to_numpy(),
        stored["human"].to_numpy(),
        stored["factor"].to_numpy(),
    )


def transcription_factors(organism: str) -> list[str]:
    """The DNA-binding transcription factors, which `infer` uses for a genome if it is given no regulators.

    Parameters
    ----------
    organism : {"human", "mouse"}

    Returns
    -------
    list of str
        Their symbols, sorted.

    Examples
    --------
    >>> import grnbridge as gb
    >>> "Trp53" in gb.transcription_factors("mouse")
    True
    """
    check_choice("organism", organism, ORGANISMS)
    table = gene_table(organism)
    return sorted(table.symbols.filter(table.is_factor).to_pylist())
