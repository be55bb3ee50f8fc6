"""Read an expression file, and settle which way round it is."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
import pandas as pd
import pyarrow as pa

from grnbridge.choices import Axis, DecimalMark
from grnbridge.core.names import as_names, log, plain
from grnbridge.errors import InputError, check_choice, check_count, some
from grnbridge.io.anndata_files import Annotated, read_h5ad
from grnbridge.io.design import carry, time_column
from grnbridge.io.table import Table, is_value, matches
from grnbridge.io.table_files import read_table
from grnbridge.runtime.atomic import FilePath, existing
from grnbridge.runtime.memory import DENSE_CELLS

_GENE_CORNER = re.compile(
    r"idref|((entrez|ensembl|hgnc)?(gene|probe|probeset|feature|transcript|symbol|locus|locustag|orf)s?"
    r"|entrez|ensembl|tracking|target)(id|name|symbol)?s?"
)
_SAMPLE_CORNER = re.compile(r"(sample|cell|barcode|strain|condition|experiment|patient|subject)s?(id|name)?s?")
_OTHER_CORNER = re.compile(r"|id|ids|name|names|index|rownames|rowname|unnamed0|x")
_GENE_ANNOTATION = re.compile(
    r"(gene|transcript|effective|exon)?(length|width|start|end|stop)(bp|position)?|chr|chrom|chromosome|strand"
    r"|gccontent|identifier|description|gweight"
)
_TOTAL = r"__\w+|N_(unmapped|multimapping|noFeature|ambiguous)|(?i:(grand )?totals?|sum|mean|average):?"
Samples = int | Literal["all"] | Sequence[str] | None
_TEXT_WAY_OUT = "Correct it, or name it in na_values (--na-value) or its column in drop_columns (--drop-column)."


class _Orientation(NamedTuple):
    genes_in: Axis
    evidence: str


class _Reading(NamedTuple):
    frame: pd.DataFrame
    """Samples x genes."""
    how: str
    """How the table was understood."""


def _names_labels(corner: str) -> bool:
    return any(pattern.fullmatch(corner) for pattern in (_GENE_CORNER, _SAMPLE_CORNER, _OTHER_CORNER))


def _has_header(table: Table) -> bool:
    corner = plain(table.first[0])
    if _names_labels(corner) or corner == "time":
        return True
    if not all(is_value(name) or table.is_text(k) for k, name in enumerate(table.first) if k):
        return True
    raise table.error(
        f"line {table.lines[0]} holds numbers ({some(table.first, 3)}), which may be names or values. "
        "Set header (--header or --no-header)."
    )


def _first_column_is_labels(table: Table, genes_in: Axis | None, known: set[str]) -> bool:
    corner = plain(table.first[0])
    if corner == "time":
        return False
    if _names_labels(corner):
        return True
    labels = table.text(0).to_numpy()
    if sum(map(is_value, labels)) <= 0.8 * len(labels):
        return True
    if not all(label.isdigit() for label in labels) or table.first[0] in known:
        return False
    if genes_in == "rows" or _numbered(labels) or not known.isdisjoint(labels):
        return True
    if genes_in == "columns" or len(set(labels)) < len(labels) / 2:
        return False
    raise table.error(
        f"the first column, {table.first[0]!r}, holds whole numbers ({some(labels, 3)}), which may be gene ids or "
        'counts. Set genes_in (--genes-in) to "rows" for ids, or "columns" if it is a gene.'
    )


def _with_names_first(table: Table) -> Table:
    """If the first column holds values, a later column of distinct names labels the rows."""
    corner = plain(table.first[0])
    if table.is_text(0) or corner == "time" or _names_labels(corner):
        return table
    for k in filter(table.is_text, range(1, len(table.first))):
        if _names_labels(plain(table.first[k])) or len(table.text(k).unique()) == len(table.columns[k]):
            order = [k, *range(k), *range(k + 1, len(table.first))]
            return replace(table, first=[table.first[j] for j in order], columns=[table.columns[j] for j in order])
    return table


def _numbered(labels: np.ndarray) -> bool:
    return any(all(label == str(k) for k, label in enumerate(labels, start)) for start in (0, 1))


def _orientation(table: Table, labels: np.ndarray | None, width: int, known: set[str]) -> _Orientation:
    in_rows, in_columns = (
        len(known.intersection(labels if known and labels is not None else ())),
        len(known.intersection(table.first)),
    )
    if in_rows != in_columns:
        return _Orientation("rows" if in_rows > in_columns else "columns", "regulator or prior names")
    if labels is None:
        return _Orientation("columns", "no row labels")
    corner = plain(table.first[0])
    if _GENE_CORNER.fullmatch(corner) or _SAMPLE_CORNER.fullmatch(corner):
        return _Orientation(
            "rows" if _GENE_CORNER.fullmatch(corner) else "columns", f"the corner cell {table.first[0]!r}"
        )
    if _numbered(labels):
        return _Orientation("columns", "numbered rows")
    if "length" in map(plain, table.first):
        return _Orientation("rows", "a Length column")
    if "time" in map(plain, table.first):
        return _Orientation("columns", "a Time column")
    if len(labels) > width:
        return _Orientation("rows", "more rows than columns")
    raise table.error(
        f"cannot tell whether the {len(labels):,} rows ({some(labels, 2)}) or the {width:,} columns "
        f'({some(table.first[1:], 2)}) are the genes. Set genes_in (--genes-in) to "rows" or "columns".'
    )


def _from_table(
    table: Table,
    genes_in: Axis | None,
    known: set[str],
    decimal: DecimalMark | None,
    na_values: Sequence[str],
    drop_columns: Sequence[str],
) -> _Reading:
    if len(table.columns) < 2 or len(table.columns[0]) == 0:
        raise table.error("there is no table of values: it needs rows below the header, and two or more columns.")
    if unknown := set(drop_columns).difference(table.first):
        raise table.error(f"there is no column named {some(sorted(unknown))}.")
    evidence = "as given" if genes_in else "a GEO file"
    genes_in = genes_in or table.genes_in
    table = _with_names_first(table)
    labelled = _first_column_is_labels(table, genes_in, known)
    labels = table.names(0).to_numpy() if labelled else None
    used = [k for k in range(labelled, len(table.first)) if table.first[k] not in drop_columns]
    values = table.plain_numbers(used) if decimal is None and not na_values else None
    # A column with a fair share of numbers is data with bad cells, which must be reported and not left out.
    text = {k for k in used if values is None and table.is_text(k, most_numbers=0.05)}
    if not genes_in:
        genes_in, evidence = _orientation(table, labels, len(used) - len(text), known)

    def is_annotation(name: str) -> bool:
        if genes_in == "columns":
            return plain(name) == "time" and name not in known
        return bool(_GENE_ANNOTATION.fullmatch(plain(name)) or _GENE_CORNER.fullmatch(plain(name)))

    left_out = {k for k in used if k in text or is_annotation(table.first[k])}
    used = [k for k in used if k not in left_out]
    if len(used) < 2 or len(used) <= min(len(text), 3):
        raise table.error(f"this is no expression table: its columns hold text ({some(table.first)}).")
    names = [table.first[k] for k in used]
    if "" in names:
        raise table.error(f"column {used[names.index('')] + 1} has no name.")
    if values is None or left_out:
        values = table.numbers(used, decimal, na_values, _TEXT_WAY_OUT)
    how = f"genes in {genes_in}: {evidence}"
    times = [k for k in sorted(left_out) if genes_in == "columns" and plain(table.first[k]) == "time"][:1]
    if left_out := left_out.difference(times):
        how += f"; left out as annotation: {some(table.first[k] for k in sorted(left_out))}"
    if genes_in == "columns":
        frame = pd.DataFrame(values.T, index=labels, columns=names, copy=False)
        if times:
            carry(frame, time_column(table, times[0], frame.index))
            how += f"; the samples' times: {table.first[times[0]]}"
        return _without_totals(frame, how)
    genes = [f"G{k + 1}" for k in range(values.shape[1])] if labels is None else labels
    return _without_totals(pd.DataFrame(values, index=names, columns=genes, copy=False), how)


def _without_totals(frame: pd.DataFrame, how: str) -> _Reading:
    """Spreadsheets end with sums, and HTSeq and STAR add lines such as __no_feature."""
    samples, genes = (matches(pa.chunked_array([pa.array(axis)]).cast(pa.string()), _TOTAL) for axis in frame.axes)
    if samples.any() or genes.any():
        how += f"; left out as totals: {some([*frame.index[samples], *frame.columns[genes]])}"
        frame = frame.loc[~samples, ~genes]
    return _Reading(frame, how)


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
    return {"file": str(existing(path).resolve()), "read": read}


def is_h5ad(path: FilePath) -> bool:
    return Path(path).suffix.lower() == ".h5ad"


def read_annotated(path: FilePath, genes_in: Axis | None, samples: Samples, layer: str | None) -> Annotated:
    """An .h5ad file as `read_expression` understands it, without the cost of a DataFrame."""
    stored = read_h5ad(path, layer)
    stored = stored.transposed() if genes_in == "rows" else stored
    stored = stored.take(_chosen_samples(stored.obs_names, samples, path))
    how, chosen = ("AnnData", {}) if layer is None else (f"AnnData, layer {layer}", {"layer": layer})
    return replace(stored, attrs=_report(stored.obs_names, stored.var_names, how, path) | chosen)


def read_expression(
    path: FilePath,
    genes_in: Axis | None = None,
    *,
    regulators: Iterable[object] | None = None,
    prior: Any = None,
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
        Delimited text (compressed or not), a GEO series matrix or SOFT file, .xlsx, .parquet, .h5ad, .rds or .RData.
    genes_in : {"rows", "columns"}, optional
        Without it the orientation comes from evidence in the file, and an unclear file is refused.
    regulators : list of str, optional
        These names serve as evidence of the orientation.
    prior : Prior, optional
        Its gene names serve likewise.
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
        The layer of an .h5ad file to use in place of its `X`; "raw" is its `raw`, unless a layer has that name.

    Returns
    -------
    DataFrame
        Samples x genes. `attrs["read"]` says how the file was understood. A `Time` column, or the `obs` of an .h5ad
        file, travels in `attrs["design"]`, where `infer` finds it by sample name.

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
    if is_h5ad(path):
        return _as_frame(read_annotated(path, genes_in, samples, layer))
    if layer is not None:
        raise InputError(f"{path}: layer (--layer) is for .h5ad files only.")
    known = set(as_names(regulators, "regulator")) if regulators is not None else set()
    known.update(getattr(prior, "genes", ()))
    table = read_table(path, sheet)
    if not (table.has_header or (_has_header(table) if header is None else header)):
        table = table.headerless()
    frame, how = _from_table(table, genes_in, known, decimal, na_values, drop_columns)
    if len(frame.index[chosen := _chosen_samples(frame.index, samples, path)]) < len(frame):
        frame = frame.iloc[chosen]
    frame.attrs.update(_report(frame.index, frame.columns, how, path))
    return frame
