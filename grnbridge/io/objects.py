"""Check a user's expression object once, and hand float64 arrays to the kernels."""

import warnings
from collections.abc import Iterable
from functools import lru_cache
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from grnbridge.core.dataset import MIN_SAMPLES, Dataset
from grnbridge.core.names import as_names, make_unique, match_names, name_order
from grnbridge.errors import DataWarning, InputError, check_choice, some
from grnbridge.runtime.jit import summing_kernel

MISSING_RULES = ("error", "drop_genes", "drop_samples", "mean")
DUPLICATE_RULES = ("error", "mean", "sum", "first", "rename")
_SMALL_FRAME = 2**18


@summing_kernel
def _sum_is_finite(cells: np.ndarray) -> bool:
    total = 0.0
    for k in range(len(cells)):
        total += cells[k]
    return np.isfinite(total)


def _numbers(frame: pd.DataFrame) -> Any:
    # Listing the columns' types takes longer than a small table's correlations.
    if frame.size < _SMALL_FRAME and (values := frame.to_numpy()).dtype.kind in "fiub":
        return values
    if frame.shape[1] and all(isinstance(t, pd.SparseDtype) and t.fill_value == 0 for t in frame.dtypes.array):
        return frame.sparse.to_coo()
    text = [k for k, dtype in enumerate(frame.dtypes.tolist()) if dtype.kind not in "fiub"]
    for k in text:
        column = frame.iloc[:, k]
        bad = column[pd.to_numeric(column.astype(str), errors="coerce").isna() & column.notna()]
        if len(bad):
            raise InputError(
                f"Gene {column.name} holds the text {bad.iloc[0]!r} in sample {bad.index[0]}. Expression must be "
                "samples x genes with numbers only: move labels to the index, or use read_expression()."
            )
    return frame.to_numpy(float, na_value=np.nan)


@lru_cache(4)
def _numbered_genes(count: int) -> pd.Index:
    return pd.Index([f"G{k + 1}" for k in range(count)])


def unpack(x: Any) -> tuple[Any, pd.Index, Any]:
    """Genes x samples values with their gene and sample labels."""
    if isinstance(x, str | PathLike):
        raise InputError(f"Expression must be a table, not a path: pass read_expression({str(x)!r}).")
    genes = samples = None
    if isinstance(x, pd.DataFrame):
        x, genes, samples = _numbers(x), x.columns, x.index
    elif hasattr(x, "var_names"):
        x, genes, samples = x.X, x.var_names, x.obs_names
    if hasattr(x, "tocsr"):
        values = x.T.tocsr().astype(float)
        values.sum_duplicates()
    else:
        try:
            if np.iscomplexobj(x):
                raise TypeError("its values are complex")
            values = np.asarray(x.astype(float).filled(np.nan) if hasattr(x, "filled") else x, float).T
        except (TypeError, ValueError) as error:
            raise InputError(f"Expression must be a samples x genes table of real numbers: {error}.") from None
    if values.ndim != 2:
        raise InputError(f"Expression must have two dimensions, samples x genes; got shape {values.shape}.")
    if genes is None or samples is None:
        return values, _numbered_genes(values.shape[0]).view(), range(values.shape[1])
    return values, as_names(genes, "gene"), samples


def _resolve_missing(values: Any, genes: pd.Index, samples: Any, rule: str) -> tuple[Any, pd.Index]:
    dense = isinstance(values, np.ndarray)
    cells = values if dense else values.data
    # A sum settles the usual case without a temporary.
    if _sum_is_finite(cells.ravel("K")):
        return values, genes
    finite = np.isfinite(cells)
    if finite.all():
        return values, genes
    if dense:
        rows, columns = np.nonzero(~finite)
    else:
        rows, columns = values.tocoo().row[~finite], values.indices[~finite]
    if rule == "error":
        cells = [f"{genes[i]} in {samples[j]}" for i, j in zip(rows[:5], columns[:5], strict=True)]
        raise InputError(
            f"{len(rows):,} values are missing or infinite: {some(cells)}{', ...' * (len(rows) > 5)}. "
            'Set missing (--missing) to "drop_genes", "drop_samples" or "mean".'
        )
    if rule == "drop_samples":
        warnings.warn(
            f"Left out samples with missing values: {some(samples[k] for k in np.unique(columns))}.", DataWarning, 4
        )
        return values[:, np.setdiff1d(np.arange(len(samples)), columns)], genes
    if rule == "drop_genes":
        warnings.warn(f"Left out genes with missing values: {some(genes[np.unique(rows)])}.", DataWarning, 4)
        kept = np.setdiff1d(np.arange(len(genes)), rows)
        return values[kept], genes[kept]
    values = values.copy()
    for gene in np.unique(rows):
        stored = values[gene] if dense else values.data[values.indptr[gene] : values.indptr[gene + 1]]
        known = stored[np.isfinite(stored)]
        seen = np.append(known, np.zeros(len(samples) - len(stored)))
        # The mean of equal values can round away from them, and the gene would no longer be constant.
        stored[~np.isfinite(stored)] = np.clip(seen.mean(), seen.min(), seen.max()) if len(seen) else 0
    return values, genes


def _resolve_duplicates(values: Any, genes: pd.Index, rule: str) -> tuple[Any, pd.Index]:
    if genes.is_unique:
        return values, genes
    repeated = genes.duplicated()
    if rule == "error":
        raise InputError(
            f"Gene names repeat: {some(genes[repeated].unique())}. "
            'Set duplicates (--duplicates) to "mean", "sum", "first" or "rename".'
        )
    if rule == "first":
        return values[np.flatnonzero(~repeated)], genes[~repeated]
    if rule == "rename":
        return values, pd.Index(make_unique(genes))
    from scipy.sparse import csr_array

    codes, unique = pd.factorize(genes)
    merged = csr_array((np.ones(len(codes)), (codes, np.arange(len(codes))))) @ values
    return (merged / np.bincount(codes)[:, None] if rule == "mean" else merged), unique


def varying(values: Any) -> np.ndarray:
    if isinstance(values, np.ndarray):
        varies = values[:, 0] != values[:, -1]
        if not varies.all():
            varies[~varies] = (values[~varies] != values[~varies, :1]).any(axis=1)
        return varies
    return (values.max(axis=1) != values.min(axis=1)).toarray().ravel()


def check_expression(
    x: Any,
    *,
    regulators: Iterable[object] | None = None,
    missing: str = "error",
    duplicates: str = "error",
    by_name: bool = True,
    device: str = "cpu",
) -> tuple[Dataset, pd.Index]:
    """The checked data, and all gene names in their input order.

    With `by_name` the genes are put in name order, so that nothing after can depend on column order.
    """
    check_choice("missing", missing, MISSING_RULES)
    check_choice("duplicates", duplicates, DUPLICATE_RULES)
    values, genes, samples = unpack(x)
    values, genes = _resolve_duplicates(*_resolve_missing(values, genes, samples, missing), duplicates)
    if not isinstance(values, np.ndarray):
        values = values.tocsr()
    if values.shape[1] < MIN_SAMPLES:
        raise InputError(
            f"Too few samples: {values.shape[1]} samples x {len(genes):,} genes, and at least {MIN_SAMPLES} samples "
            "are needed. If genes and samples are swapped, transpose the table or set genes_in (--genes-in)."
        )
    order = varying(values).nonzero()[0]
    if len(order) < 2:
        raise InputError(f"At least 2 genes must vary across the samples; {len(order)} of {len(genes):,} do.")
    constant = tuple(genes.delete(order)) if len(order) < len(genes) else ()
    if constant:
        warnings.warn(f"Constant genes get no edges: {some(constant)}.", DataWarning, 3)
    # The names that an array gets are in order already.
    sorts_names = by_name and not isinstance(samples, range)
    if sorts_names:
        order = order[name_order(genes[order] if constant else genes)]
    n_regulators = len(order)
    if regulators is not None:
        listed = match_names(regulators, genes, samples, "regulators")[order]
        if not listed.any():
            raise InputError(f"Every regulator is constant: {some(constant)}.")
        order, n_regulators = np.concatenate([order[listed], order[~listed]]), int(listed.sum())
    kept = genes
    if constant or ((sorts_names or regulators is not None) and (order[1:] < order[:-1]).any()):
        values, kept = values[order], genes[order]
    data = Dataset(values, kept, n_regulators, constant, device=device)
    if by_name and regulators is None:
        data.__dict__["name_rank"] = np.arange(len(order))
    return data, genes
