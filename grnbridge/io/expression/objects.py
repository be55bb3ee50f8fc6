"""Check a user's expression object once, and hand on a float64 array, or a CSR matrix in its own type."""

import warnings
from os import PathLike
from typing import Any, NamedTuple, get_args

import numpy as np
import pandas as pd

from grnbridge.choices import Duplicates, Missing
from grnbridge.core.dataset import MIN_SAMPLES, Dataset
from grnbridge.core.design import Design
from grnbridge.core.experiment import Experiment
from grnbridge.core.names import as_names, make_unique, name_order
from grnbridge.errors import DataWarning, InputError, check_choice, cut, some
from grnbridge.io.expression.anndata_files import chosen_matrix
from grnbridge.io.expression.sparse_matrices import by_gene, with_data
from grnbridge.io.expression.stored_counts import MAIN


class Labelled(NamedTuple):
    values: Any
    """Genes x samples."""
    genes: pd.Index
    design: Design
    layer: str | None = None

    def take(self, samples: np.ndarray) -> "Labelled":
        return Labelled(self.values[:, samples], self.genes, self.design.take(samples))


def _numbers(frame: pd.DataFrame) -> Any:
    if frame.shape[1] and all(isinstance(t, pd.SparseDtype) and t.fill_value == 0 for t in frame.dtypes.array):
        return frame.sparse.to_coo()
    text = [k for k, dtype in enumerate(frame.dtypes.tolist()) if dtype.kind not in "fiub"]
    for k in text:
        column = frame.iloc[:, k]
        bad = column[pd.to_numeric(column.astype(str), errors="coerce").isna() & column.notna()]
        if len(bad):
            raise InputError(
                f"Gene {cut(column.name)} holds the text {cut(repr(bad.iloc[0]))} in sample {cut(bad.index[0])}. "
                "Expression must be samples x genes with numbers only: move labels to the index, "
                "or use read_expression()."
            )
    return frame.to_numpy(float, na_value=np.nan)


def unpack(x: Any, layer: str | None = None, prefer_counts: bool = False) -> Labelled:
    x = x.to_frame() if isinstance(x, Experiment) else x
    annotated = not isinstance(x, pd.DataFrame) and hasattr(x, "var_names")
    if layer not in (None, MAIN) and not annotated:
        raise InputError(
            f"layer needs an AnnData; got {type(x).__name__}. For an .h5ad file, give layer to read_expression()."
        )
    if isinstance(x, Labelled):
        return x
    if isinstance(x, str | PathLike):
        raise InputError(f"Expression must be a table, not a path: pass read_expression({str(x)!r}).")
    genes = samples = None
    used = getattr(x, "attrs", {}).get("layer")
    if isinstance(x, pd.DataFrame):
        x, genes, samples = _numbers(x), x.columns, x.index
    elif annotated:
        chosen = chosen_matrix(x, layer, prefer_counts)
        x, genes, samples, used = chosen.X, chosen.var_names, chosen.obs_names, chosen.attrs.get("layer")
    if hasattr(x, "tocsr"):
        values = by_gene(x)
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
        genes, samples = [f"G{k + 1}" for k in range(values.shape[0])], pd.RangeIndex(values.shape[1])
    return Labelled(values, as_names(genes, "gene"), Design(samples), used)


def _resolve_missing(given: Labelled, rule: Missing) -> Labelled:
    values, genes, samples = given.values, given.genes, given.design.names
    dense = isinstance(values, np.ndarray)
    cells = values if dense else values.data
    if cells.dtype.kind != "f" or (finite := np.isfinite(cells)).all():
        return given
    if dense:
        rows, columns = np.nonzero(~finite)
    else:
        places = np.flatnonzero(~finite)
        rows, columns = np.searchsorted(values.indptr, places, "right") - 1, values.indices[places]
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
        return given.take(np.setdiff1d(np.arange(len(samples)), columns))
    if rule == "drop_genes":
        warnings.warn(f"Left out genes with missing values: {some(genes[np.unique(rows)])}.", DataWarning, 4)
        kept = np.setdiff1d(np.arange(len(genes)), rows)
        return Labelled(values[kept], genes[kept], given.design)
    # A mean needs float64 to be the same as for dense input.
    values = values.copy() if dense else with_data(values, values.data.astype(float))
    for gene in np.unique(rows):
        stored = values[gene] if dense else values.data[values.indptr[gene] : values.indptr[gene + 1]]
        known = stored[np.isfinite(stored)]
        seen = np.append(known, np.zeros(len(samples) - len(stored)))
        # The mean of equal values can round away from them, and the gene would no longer be constant.
        stored[~np.isfinite(stored)] = np.clip(seen.mean(), seen.min(), seen.max()) if len(seen) else 0
    return given._replace(values=values)


def _resolve_duplicates(values: Any, genes: pd.Index, rule: Duplicates) -> tuple[Any, pd.Index]:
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
    places = np.array([codes, np.arange(len(codes))], np.int32)
    # The float64 ones make the sums float64, so that none overflows.
    merged, counts = csr_array((np.ones(len(codes)), tuple(places))) @ values, np.bincount(codes)
    if isinstance(merged, np.ndarray):
        return (merged / counts[:, None] if rule == "mean" else merged), unique
    merged.sort_indices()
    if rule == "mean":
        for gene in np.flatnonzero(counts > 1):
            merged.data[merged.indptr[gene] : merged.indptr[gene + 1]] /= counts[gene]
    return merged, unique


def varying(values: Any) -> np.ndarray:
    if isinstance(values, np.ndarray):
        varies = values[:, 0] != values[:, -1]
        if not varies.all():
            varies[~varies] = (values[~varies] != values[~varies, :1]).any(axis=1)
        return varies
    values = values.tocsr()
    stored = np.diff(values.indptr)
    varies = stored > 0
    low, high = (end.reduceat(values.data, values.indptr[:-1][varies]) for end in (np.minimum, np.maximum))
    varies[varies] = (low != high) | ((high != 0) & (stored[varies] < values.shape[1]))
    return varies


def check_expression(
    x: Any,
    *,
    missing: Missing = "error",
    duplicates: Duplicates = "error",
    by_name: bool = True,
    device: str = "cpu",
) -> tuple[Dataset, pd.Index]:
    """The checked data, and all gene names in their input order.

    With `by_name` the values are copied, with the genes in name order, so that nothing after can depend on column
    order or on later changes to `x`.
    """
    check_choice("missing", missing, get_args(Missing))
    check_choice("duplicates", duplicates, get_args(Duplicates))
    values, genes, design, _ = _resolve_missing(unpack(x), missing)
    values, genes = _resolve_duplicates(values, genes, duplicates)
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
    if by_name:
        order = order[name_order(genes[order])]
    if by_name or len(order) < len(genes):
        values = values[order]
    return Dataset(values, genes[order], len(order), design, constant, device=device), genes
