"""The result tables of DESeq2, limma, edgeR, Seurat and scanpy: one contrast, with a row for each gene."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from grnbridge.core.names import as_names, log, plain
from grnbridge.errors import InputError, some
from grnbridge.io.tables.table_files import read_table

# Each role's column names, the likeliest first.
_ROLES = {
    "statistic": ("stat", "t", "statistic", "waldstat", "tstat", "z", "zscore", "scores"),
    "change": ("log2foldchange", "logfc", "log2fc", "avglog2fc", "avglogfc", "logfoldchanges", "lfc"),
    "p_value": ("pvalue", "pval", "pvals", "p"),
    "level": ("basemean", "aveexpr", "logcpm"),
}
_GENES = ("gene", "genes", "names", "symbol", "genesymbol", "genename", "geneid", "id", "rownames", "row", "feature")
_CONTRASTS = ("cluster", "group", "contrast", "comparison")


def _roles(columns: Any) -> dict[str, Any]:
    own = {plain(str(name)): name for name in columns}
    return {role: own[found[0]] for role, names in _ROLES.items() if (found := [n for n in names if n in own])}


def _tells(roles: dict[str, Any]) -> bool:
    """One column called t or z could as well be a gene or a sample."""
    return len(roles) > 1 and not roles.keys().isdisjoint({"statistic", "change"})


def is_result_table(x: Any, sheet: str | None = None) -> bool:
    if isinstance(x, str | PathLike):
        if Path(x).is_dir() or not {".csv", ".tsv", ".txt", ".xlsx", ".parquet", ".rds"} & set(Path(x).suffixes):
            return False
        try:
            return _tells(_roles(read_table(x, sheet).first))
        except InputError:
            return False
    return isinstance(x, pd.Series) or (isinstance(x, pd.DataFrame) and x.shape[1] < 50 and _tells(_roles(x.columns)))


def read_results(path: Any, sheet: str | None = None) -> pd.DataFrame:
    table = read_table(path, sheet)
    numeric = set(_roles(table.first).values())
    columns = {
        name or "row": table.numbers([k])[0] if name in numeric else table.text(k).to_pandas()
        for k, name in enumerate(table.first)
        if name in numeric or not k or plain(name) in (*_GENES, *_CONTRASTS) or table.is_text(k)
    }
    return pd.DataFrame(columns).set_index(next(iter(columns)), drop=False).rename_axis(None)


def _gene_names(table: pd.DataFrame, known: pd.Index) -> pd.Index:
    """Of the index and the columns of text, the one with most known genes; without any, the likeliest."""
    named = [name for name in table if plain(str(name)) in _GENES]
    columns = [table[name] for name in (*named, *table.select_dtypes(exclude="number"))]
    choices = [*columns, table.index] if isinstance(table.index, pd.RangeIndex) else [table.index, *columns]
    names = [as_names(np.where(pd.isna(each), "", each.to_numpy(object)), "gene") for each in choices]
    return max(names, key=lambda each: each.isin(known).sum())


def _statistic(columns: pd.DataFrame) -> pd.Series:
    statistic, change = columns.get("statistic"), columns.get("change")
    # A likelihood ratio or an F has no sign.
    if statistic is not None and (change is None or (statistic < 0).any() or not (change < 0).any()):
        return statistic
    if change is None or "p_value" not in columns:
        return change if statistic is None else np.sign(change) * statistic**0.5
    # Among p-values that are printed as 0, the change decides.
    return np.sign(change) * -ndtri(columns["p_value"].clip(1e-300) / 2) + change * (columns["p_value"] == 0)


def result_table(x: Any, known: pd.Index) -> pd.DataFrame:
    """By gene: its `statistic`, and if the table has them its `change`, `p_value` and `level`."""
    table = read_results(x) if isinstance(x, str | PathLike) else x.to_frame("stat") if isinstance(x, pd.Series) else x
    roles = _roles(table.columns)
    if roles.keys().isdisjoint({"statistic", "change"}):
        raise InputError(
            "A result table needs a statistic or a fold change, such as stat, t or logFC; "
            f"this has {some(table.columns)}. For expression values, name the groups with group_by (--group-by)."
        )
    if several := [name for name in table if plain(str(name)) in _CONTRASTS and table[name].nunique() > 1]:
        raise InputError(f"This table holds several contrasts, by {several[0]!r}; give the rows of one.")
    try:
        columns = table[list(roles.values())].astype(float).set_axis(list(roles), axis=1)
    except (TypeError, ValueError) as error:
        raise InputError(f"The statistics must be numbers: {error}.") from None
    columns = columns.set_axis(_gene_names(table, known)).assign(statistic=_statistic)
    columns = columns[np.isfinite(columns["statistic"]) & (columns.index != "")]
    if not columns.index.is_unique:
        repeated = some(columns.index[columns.index.duplicated()])
        log.info(f"Of the rows for one gene, the most expressed or else the first is used: {repeated}")
        columns = columns.sort_values("level", ascending=False, kind="stable") if "level" in columns else columns
        columns = columns[~columns.index.duplicated()]
    if len(columns) < 3:
        raise InputError(f"This table has a statistic for only {len(columns)} genes.")
    log.info(f"One contrast of {len(columns):,} genes, from {some(roles.values())}")
    return columns.sort_index()
