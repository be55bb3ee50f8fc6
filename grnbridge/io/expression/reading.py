"""Read an expression file by its format, or else as a plain table."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from grnbridge.choices import Axis, DecimalMark
from grnbridge.core.names import as_names, log
from grnbridge.errors import InputError, check_choice, check_count, some
from grnbridge.io.designs.carried import carry
from grnbridge.io.expression.anndata_files import Annotated, read_h5ad
from grnbridge.io.expression.damaged_genes import warn_of_copies, warn_of_dates
from grnbridge.io.expression.feature_types import gene_rows
from grnbridge.io.expression.hdf5_sizes import check_h5ad
from grnbridge.io.expression.plain_tables import from_table, has_header, unnamed, warn_left_out
from grnbridge.io.expression.special_formats import Stored, read_stored
from grnbridge.io.expression.stored_counts import MAIN
from grnbridge.io.tables.table_files import read_table
from grnbridge.runtime.atomic import FilePath, existing
from grnbridge.runtime.memory import DENSE_CELLS

Samples = int | Literal["all"] | Sequence[str] | None


def _as_frame(stored: Annotated) -> pd.DataFrame:
    if isinstance(stored.X, np.ndarray):
        frame = pd.DataFrame(stored.X, stored.obs_names, stored.var_names, copy=False)
    elif len(stored.obs) * len(stored.var_names) <= DENSE_CELLS:
        frame = pd.DataFrame(stored.X.toarray(), stored.obs_names, stored.var_names, copy=False)
    else:
        frame = _sparse_frame(stored)
    frame.attrs.update(stored.attrs)
    carry(frame, stored.obs)
    return frame


def _sparse_frame(stored: Annotated) -> pd.DataFrame:
    frame = pd.DataFrame.sparse.from_spmatrix(stored.X)
    if frame.dtypes.iloc[0].fill_value != 0:
        # pandas 3 takes the cells that are not stored for missing values.
        columns = (column.array for _, column in frame.items())
        filled = (pd.arrays.SparseArray(column.sp_values, column.sp_index, fill_value=0) for column in columns)
        frame = pd.DataFrame(dict(enumerate(filled)))
    frame.index, frame.columns = stored.obs_names, stored.var_names
    return frame


def _chosen_samples(names: pd.Index, samples: Samples, path: FilePath) -> slice | np.ndarray:
    if samples is None and not names.is_unique:
        raise InputError(
            f"{path}: sample names repeat ({some(names[names.duplicated(keep=False)].unique(), 3)}), "
            'so these may be copies or derived values. Set samples (--samples) to "all" if they are replicates, or to '
            "the number of leading samples to keep."
        )
    if samples is None or (isinstance(samples, str) and samples == "all"):
        return slice(None)
    if isinstance(samples, int | str):
        check_count('samples, unless it is "all" or a list of names,', samples, 1)
        return slice(int(samples))
    wanted = pd.Index(samples)
    if len(absent := wanted.difference(names)):
        raise InputError(f"{path}: there is no sample named {some(absent)}.")
    return names.isin(wanted)


def _report(samples: pd.Index, genes: pd.Index, how: str, path: FilePath) -> dict[str, Any]:
    read = (
        f"{len(genes):,} genes x {len(samples):,} samples ({how})\n"
        f"  genes: {some(genes, 3)}\n  samples: {some(samples, 3)}"
    )
    log.info(read)
    return {"file": str(Path(path).expanduser().resolve()), "read": read}


def is_h5ad(path: FilePath) -> bool:
    return Path(path).suffix.lower() == ".h5ad"


def known_names(regulators: Iterable[object] | None = None, prior: Any = None) -> set[str]:
    return {*(() if regulators is None else as_names(regulators, "regulator")), *getattr(prior, "genes", ())}


def _renamed(x: Annotated, names: pd.DataFrame, gene_column: str | None, known: set[str], path: FilePath) -> Annotated:
    """Name the genes by `gene_column`, or by the column that holds most of the known names."""
    if gene_column is not None and gene_column not in names:
        choice = f"there are {some(names.columns)}" if names.shape[1] else "the genes have one name only"
        raise InputError(f"{path}: there is no gene column named {gene_column!r}; {choice}.")
    columns = {key: as_names(column.astype(object).where(column.notna(), ""), "gene") for key, column in names.items()}
    choices = [x.var_names, *columns.values()] if gene_column is None else [columns[gene_column]]
    genes = max(choices, key=lambda choice: len(known.intersection(choice.tolist())))
    if (blank := unnamed(genes)).any():
        warn_left_out("genes without a name", x.var_names[blank])
        return replace(x, X=x.X[:, np.flatnonzero(~blank)], var_names=genes[~blank])
    return replace(x, var_names=genes)


def _chosen(x: Annotated, samples: Samples, how: str, layer: str | None, path: FilePath) -> Annotated:
    x = x.take(_chosen_samples(x.obs_names, samples, path))
    return replace(x, attrs=_report(x.obs_names, x.var_names, how, path) | ({"layer": layer} if layer else {}))


def read_annotated(
    path: FilePath, genes_in: Axis | None, samples: Samples, layer: str | None, gene_column: str | None, known: set[str]
) -> Annotated:
    """An .h5ad file as `read_expression` understands it, without the cost of a DataFrame."""
    check_h5ad(path)
    x = read_h5ad(path, layer)
    layer = x.attrs.get("layer")
    if genes_in == "rows":
        x = x.transposed()
    elif gene_column is not None or (known and known.isdisjoint(x.var_names)):
        import h5py
        from anndata.io import read_elem

        with h5py.File(existing(path), "r") as file:
            is_raw = layer == "raw" and "layers/raw" not in file
            names = pd.DataFrame(read_elem(file["raw/var" if is_raw else "var"]))
        x = _renamed(x, names[gene_rows(names)[0]], gene_column, known, path)
    return _chosen(x, samples, "AnnData" if layer is None else f"AnnData, layer {layer}", layer, path)


def _from_stored(
    stored: Stored, genes_in: Axis | None, gene_column: str | None, known: set[str], path: FilePath
) -> Annotated:
    samples = as_names(stored.samples, "sample")
    obs = pd.DataFrame(index=samples) if stored.design is None else stored.design.set_axis(samples)
    values = stored.values if isinstance(stored.values, np.ndarray) else stored.values.tocsr()
    x = Annotated(values.T, obs, as_names(stored.genes, "gene"))
    if genes_in is None and stored.either_way:
        in_rows, in_columns = (len(known.intersection(names)) for names in (x.var_names, samples))
        if in_rows == in_columns and len(samples) >= len(x.var_names):
            raise InputError(
                f"{path}: cannot tell whether the rows ({some(x.var_names, 2)}) or the columns ({some(samples, 2)}) "
                'are the genes. Set genes_in (--genes-in) to "rows" or "columns".'
            )
        genes_in = "columns" if in_columns > in_rows else "rows"
    if genes_in == "columns":
        return x.transposed()
    return _renamed(x, pd.DataFrame(stored.gene_names), gene_column, known, path)


def read_expression(
    path: FilePath,
    genes_in: Axis | None = None,
    *,
    regulators: Iterable[object] | None = None,
    prior: Any = None,
    gene_column: str | None = None,
    samples: Samples = None,
    header: bool | None = None,
    decimal: DecimalMark | None = None,
    na_values: Sequence[str] = (),
    drop_columns: Sequence[str] = (),
    sheet: str | None = None,
    layer: str | None = None,
) -> pd.DataFrame:
    """Read an expression table as a DataFrame of samples x genes.

    Parameters
    ----------
    path : path
        Delimited text (compressed or not), .gct, a GEO series matrix or SOFT file, .xlsx, .parquet, .h5ad, a 10x
        folder or .h5, .mtx, .loom, .rds or .RData.
    genes_in : {"rows", "columns"}, optional
        Without it the orientation comes from evidence in the file, and an unclear file is refused.
    regulators : list of str, optional
        These names serve as evidence of the orientation, and of the column that names the genes.
    prior : Prior, optional
        Its gene names serve likewise.
    gene_column : str, optional
        The column that names the genes, if there are several, such as ids and symbols.
    samples : "all", int or list of str, optional
        Keep all samples even if their names repeat, the first few, or the named ones.
    header : bool, optional
        Whether the first row holds names, if the file leaves it open.
    decimal : {".", ","}, optional
        The decimal mark, if the file leaves it open.
    na_values : list of str
        Further spellings of a missing value.
    drop_columns : list of str
        Columns of the file to leave out.
    sheet : str, optional
        Which sheet of a workbook, or which object of an .RData file, if there are several.
    layer : str, optional
        The layer or assay to use. By default a container whose main matrix is processed gives its counts, if it has
        them; "X" asks for the main matrix. In an .h5ad file "raw" is its `raw`, unless a layer has that name.

    Returns
    -------
    DataFrame
        Samples x genes. `attrs["read"]` says how the file was understood. A `Time` column, or the `obs` of an .h5ad
        file, travels in `attrs["design"]`, where `infer` finds it.

    Examples
    --------
    >>> import grnbridge as gb
    >>> import pathlib, tempfile
    >>> folder = tempfile.TemporaryDirectory()
    >>> file = pathlib.Path(folder.name, "expression.csv")
    >>> _ = file.write_text("gene,s1,s2\\nlexA,1.5,2.5\\nrecA,3.0,4.5\\n")
    >>> gb.read_expression(file)
        lexA  recA
    s1   1.5   3.0
    s2   2.5   4.5
    >>> folder.cleanup()
    """
    check_choice("genes_in", genes_in, (None, *get_args(Axis)))
    known = known_names(regulators, prior)
    if is_h5ad(path):
        return _as_frame(read_annotated(path, genes_in, samples, layer, gene_column, known))
    if (stored := read_stored(path, sheet, layer)) is not None:
        x = _from_stored(stored, genes_in, gene_column, known, path)
        if absent := set(drop_columns).difference(x.obs_names):
            raise InputError(f"{path}: there is no column named {some(sorted(absent))}.")
        warn_of_dates(x.var_names)
        layer = stored.counts_layer or (None if layer == MAIN else layer)
        return _as_frame(_chosen(x.take(~x.obs_names.isin(drop_columns)), samples, stored.how, layer, path))
    if layer not in (None, MAIN):
        raise InputError(f"{path}: layer (--layer) is for R objects with assays, .loom and .h5ad files only.")
    table = read_table(path, sheet)
    if not (table.has_header or (has_header(table) if header is None else header)):
        table = table.headerless()
    frame, how = from_table(table, genes_in, known, gene_column, decimal, na_values, drop_columns)
    if len(frame.index[chosen := _chosen_samples(frame.index, samples, path)]) < len(frame):
        frame = frame.iloc[chosen]
    warn_of_dates(frame.columns)
    warn_of_copies(frame.to_numpy(), frame.columns)
    frame.attrs.update(_report(frame.index, frame.columns, how, path))
    return frame
