"""The symbols that an AnnData in memory keeps beside its genes' names."""

from collections.abc import Collection
from typing import Any

import pandas as pd

from grnbridge.core.names import plain
from grnbridge.io.expression.feature_types import gene_rows

_SYMBOL_COLUMNS = {"featurename", "genename", "genenames", "genesymbol", "genesymbols", "symbol", "symbols"}


def names_and_symbols(x: Any, genes: pd.Index, known: Collection[str]) -> tuple[pd.Index, pd.Index | None]:
    """As in a file, the column of `var` that holds the known names gives the genes their names, if theirs do not.

    One with gaps or repeats cannot, and gives their symbols, as does a column that is called so.
    """
    tables = (getattr(each, "var", None) for each in (x, getattr(x, "raw", None)) if hasattr(each, "var_names"))
    of_genes = (var[gene_rows(var)[0]] for var in tables if isinstance(var, pd.DataFrame))
    table = next((var for var in of_genes if var.index.equals(genes)), pd.DataFrame())
    texts = {str(name): pd.Index(column.astype(object)).rename(None) for name, column in table.items()}
    texts = {name: text.where(text != "") for name, text in texts.items() if text.dropna().inferred_type == "string"}
    if texts and known and not genes.isin(known).any():
        best = max(texts.values(), key=lambda text: text.isin(known).sum())
        if best.isin(known).any():
            return (best, None) if best.is_unique and not best.hasnans else (genes, best)
    symbols = next((text for name, text in texts.items() if plain(name) in _SYMBOL_COLUMNS), None)
    # Where most agree, the names are symbols already, and the rest were only made unique.
    return genes, None if symbols is None or (symbols == genes).mean() > 0.5 else symbols
