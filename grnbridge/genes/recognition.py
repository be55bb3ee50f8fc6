"""Tell the organism from the names of its genes."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from grnbridge.genes.spelling import Spelling, fits, positions
from grnbridge.genes.tables import NUMBERED, ORGANISMS, gene_table

_SAMPLE, _LEAST_KNOWN = 2000, 3
# A whole annotation is mostly unnamed genes. No other organism's names meet this many symbols by chance.
_BEYOND_CHANCE = 8000


def _are_row_numbers(names: pd.Index) -> bool:
    """Most small numbers are Entrez ids too, but real ids are spread far more thinly."""
    if not all(name.isdecimal() for name in names):
        return False
    numbers = list(map(int, names))
    return max(numbers) - min(numbers) < 10 * len(numbers)


def recognise_organism(genes: pd.Index) -> str | None:
    """It takes a majority of current symbols or ids. Aliases have no say: those of any organism meet some."""
    if len(genes) < _LEAST_KNOWN or _are_row_numbers(genes):
        return None
    # Chosen by the names themselves, so that their order changes nothing.
    sample = (
        genes
        if len(genes) <= _SAMPLE
        else genes[np.argsort(pd.util.hash_array(genes.to_numpy(object), categorize=False))[:_SAMPLE]]
    )
    ids, symbols = Spelling.of(sample)
    telling = ~fits(symbols, NUMBERED)
    if telling.sum() < _LEAST_KNOWN:
        return None
    # A number beside a symbol may be anything, so there the symbol must tell.
    ids = pc.if_else(np.asarray(symbols.is_null()) | fits(ids, "^ENS"), ids, None)
    known = {}
    for organism in ORGANISMS:
        table = gene_table(organism)
        found = (positions(symbols, table.symbols) >= 0) | (positions(ids, table.ids) >= 0)
        known[organism] = int((found & telling).sum())
    best = max(known, key=known.__getitem__)
    share = known[best] / len(sample)
    return best if known[best] >= _LEAST_KNOWN and (share > 0.5 or share * len(genes) >= _BEYOND_CHANCE) else None
