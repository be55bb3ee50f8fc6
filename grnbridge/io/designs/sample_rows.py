"""Find each sample's row in a sample sheet, which may have several, and may name it in any column."""

import re
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from grnbridge.core.names import as_names, log, plain
from grnbridge.errors import InputError, some

SAMPLE_COLUMN = re.compile(r"(sample|cell|barcode|cond)s?(id|name)?s?|id|index|rownames?|unnamed0|")
ROLES = ("time", "series", "perturbed")
CONTRADICTED = "contradicted"
"""In a table's `attrs`: for each column that was left out, the message for whoever asks for it."""


def one_row_each(table: pd.DataFrame, needed: Iterable[str] = ROLES) -> pd.DataFrame:
    """Rows of one sample, as for its lanes or runs, become one, without the columns in which they differ."""
    if table.index.is_unique:
        return table
    differs = table.astype(str).groupby(level=0, sort=False, dropna=False).nunique(dropna=False) > 1
    unfit = differs.any().to_numpy()

    def contradiction(columns: np.ndarray) -> str:
        samples = differs.index[differs.loc[:, columns].any(axis=1)]
        return (
            f"The design has rows that contradict each other for the samples {some(samples)}, "
            f"in {some(table.columns[columns])}."
        )

    is_needed = table.columns.astype(str).str.casefold().isin([name.casefold() for name in needed])
    if (fatal := unfit if unfit.all() else unfit & is_needed).any():
        raise InputError(contradiction(fatal))
    merged = table.loc[~table.index.duplicated(), ~unfit]
    if unfit.any():
        log.info(f"Some samples have several rows; left out the columns that differ: {some(table.columns[unfit])}")
        causes = {str(name).casefold(): contradiction(table.columns == name) for name in table.columns[unfit]}
        merged.attrs[CONTRADICTED] = table.attrs.get(CONTRADICTED, {}) | causes
    return merged


def _as_r_spells(names: pd.Index) -> pd.Index:
    """As make.names, which read.csv and data.frame apply to a header."""
    return names.str.replace(r"^(?![^\W\d_]|\.(?!\d))", "X", regex=True).str.replace(r"[^\w.]", ".", regex=True)


def _without_path(names: pd.Index) -> pd.Index:
    """featureCounts names each sample by its file."""
    ending = r"([._]?Aligned)?([._](sorted|sortedByCoord|markdup|dedup|out))*\.(bam|sam|cram)$"
    return names.str.replace(r"^.*/(?=.*\.(bam|sam|cram)$)", "", regex=True).str.replace(ending, "", regex=True)


_SPELLINGS: dict[str, Callable[[pd.Index], pd.Index]] = {
    "as they are written": lambda names: names,
    "without the spaces around them": lambda names: names.str.strip(),
    "as R respells them": _as_r_spells,
    "without the folders and endings of their files": _without_path,
}


def _keys(table: pd.DataFrame, usual: bool) -> dict[str, pd.Index]:
    """The columns that are called as if they named the samples; or the other columns of text."""
    keys: dict[str, pd.Index | pd.Series] = {"the row names": table.index} if usual else {}
    for name, column in table.items():
        is_usual = SAMPLE_COLUMN.fullmatch(plain(str(name))) is not None
        # Numbers, such as those of replicates, would match numbered samples by chance.
        if is_usual if usual else not is_usual and column.dtype.kind == "O" and str(name).casefold() not in ROLES:
            keys[f"the column {name!r}"] = column
    return {name: as_names(np.where(pd.isna(key), "", key.to_numpy(object)), "sample") for name, key in keys.items()}


def _labels_for(names: pd.Index, keys: dict[str, pd.Index], usual: bool) -> pd.Index | None:
    """Each row's sample, or a missing value, from a key that has all the samples."""
    distinct = names.unique()
    for how, spell in _SPELLINGS.items():
        wanted, found = spell(distinct), {}
        for name, key in keys.items() if wanted.is_unique else ():
            spelt = spell(key)
            rows = wanted.get_indexer(spelt)
            # Two names that are spelt alike cannot be told apart.
            if wanted.isin(spelt).all() and key[rows >= 0].nunique() == len(wanted):
                found[name] = distinct[rows].where(rows >= 0)
        if found:
            name, labels = next(iter(found.items()))
            if not usual and not all(labels.equals(other) for other in found.values()):
                raise InputError(f"The samples are named in {some(found)}, in different rows. Call one of them sample.")
            if not usual or how != next(iter(_SPELLINGS)):
                log.info(f"The samples are matched to the design by {name}, with the names {how}")
            return labels
    return None


def matched_rows(table: pd.DataFrame, samples: pd.Index) -> pd.DataFrame:
    if table.index.equals(samples):
        return table
    names, keys = as_names(samples, "sample"), dict[str, pd.Index]()
    for usual in (True, False):
        keys |= (tried := _keys(table, usual))
        if (labels := _labels_for(names, tried, usual)) is not None:
            return one_row_each(table.set_axis(labels)[labels.notna()]).loc[names]
        if samples.equals(pd.RangeIndex(len(table))):
            log.info("The samples have no names, so the rows of the design are taken in their order")
            return table
    best = max(keys.values(), key=lambda key: names.isin(key).sum())
    absent = names[~names.isin(best)]
    raise InputError(
        f"The design has no row for {len(absent):,} of the {len(names):,} samples: {some(absent)}. "
        f"Its rows are named {some(best, 3)}; samples are matched by name."
    )
