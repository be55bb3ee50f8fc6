"""Find the genes, samples and values in a plain table."""

import re
import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from grnbridge.choices import Axis, DecimalMark
from grnbridge.core.names import plain
from grnbridge.errors import DataWarning, cut, some
from grnbridge.genes.matching import GeneNames
from grnbridge.io.designs.carried import carry
from grnbridge.io.designs.sample_tables import time_column
from grnbridge.io.tables import column_names as named
from grnbridge.io.tables.cells import Table, is_number, is_value, matches

_TEXT_WAY_OUT = "Correct it, or name it in na_values (--na-value) or its column in drop_columns (--drop-column)."
# The archives' experiments and samples, and the files of reads that counting programs name their columns after.
_ACCESSION = re.compile(r".*([SED]R[RXS]\d{6}|SAM(N|EA|D)\d{6}|ENCFF\d{3}).*|.*\.(bam|sam|fastq|fq)(\.gz)?")


class Reading(NamedTuple):
    frame: pd.DataFrame
    """Samples x genes."""
    how: str


def has_header(table: Table) -> bool:
    corner = plain(table.first[0])
    if named.LABEL.fullmatch(corner) or corner == "time":
        return True
    if not all(is_value(name) or table.is_text(k) for k, name in enumerate(table.first) if k):
        return True
    raise table.error(
        f"line {table.lines[0]} holds numbers ({some(table.first, 3)}), which may be names or values. "
        "Set header (--header or --no-header)."
    )


def warn_left_out(what: str, names: Sequence[str]) -> None:
    if len(names):
        warnings.warn(f"Left out {what}: {some(names)}.", DataWarning, 4)


def unnamed(genes: pd.Index) -> np.ndarray:
    """One NA may be a gene's name; several are not."""
    return genes.isin(["", "---"]) | (genes.isin(["NA", "nan", "-", "?"]) & genes.duplicated(keep=False))


def _numbered(labels: np.ndarray) -> bool:
    return any(all(label == str(k) for k, label in enumerate(labels, start)) for start in (0, 1))


def _label_column(table: Table, heads: list[str], text: set[int], genes_in: Axis | None, known: set[str]) -> int | None:
    by_name = [k for k, head in enumerate(heads) if head and named.LABEL.fullmatch(head)]
    by_name = [k for k in by_name if genes_in != "columns" or not named.GENE.fullmatch(heads[k])]
    cells = {
        k: table.text(k).to_numpy() for k in (0, *by_name, *sorted(text)) if not named.LOCATION.fullmatch(heads[k])
    }
    matched = {k: len(known.intersection(names)) if known else 0 for k, names in cells.items()}
    if genes_in != "columns" and max(matched.values(), default=0) > len(known.intersection(table.first)):
        return max(matched, key=matched.__getitem__)
    first = cells.get(0, ())
    whole = 0 in cells and all(map(str.isdigit, first))
    declared = table.has_labels or bool(named.LABEL.fullmatch(heads[0]))
    row_numbers = whole and heads[0] in ("", "x", "unnamed0", "index")
    if 0 in cells and heads[0] != "time" and not row_numbers and (declared or 0 in text):
        return 0
    for k in list(cells)[0 in cells :] if heads[0] != "time" else ():
        distinct = len(set(cells[k])) / len(cells[k])
        ids = named.GENE.fullmatch(heads[k]) and all(map(str.isdigit, cells[k]))
        if k in by_name and distinct > 0.5 and (ids or table.is_text(k)):
            return k
        # Whole numbers out of sequence may be gene ids, which a column of notes must not replace.
        if k in text and distinct == 1 and (not row_numbers or _numbered(cells[0])):
            return k
    if 0 not in cells:
        raise table.error(f"no column clearly names the genes. Set gene_column (--gene-column): {some(table.first)}.")
    if declared or heads[0] == "time":
        return 0 if declared else None
    if not whole or table.first[0] in known:
        return None if sum(map(is_value, first)) > 0.8 * len(first) else 0
    if genes_in == "rows" or _numbered(cells[0]):
        return 0
    if genes_in == "columns" or len(set(first)) < len(first) / 2:
        return None
    raise table.error(
        f"the first column, {cut(table.first[0])!r}, holds whole numbers ({some(first, 3)}), which may be gene ids or "
        'counts. Set genes_in (--genes-in) to "rows" for ids, or "columns" if it is a gene.'
    )


def _orientation(table: Table, label: int | None, columns: list[str], known: set[str]) -> tuple[Axis, str]:
    def mostly(pattern: re.Pattern[str], names: Sequence[str] | np.ndarray) -> bool:
        return sum(bool(pattern.fullmatch(name)) for name in names[:100]) > len(names[:100]) / 2

    def known_among(names: Sequence[str] | np.ndarray) -> int:
        return len(set(GeneNames.of(pd.Index(names)).find(known)).intersection(names)) if known else 0

    if label is None:
        if known.isdisjoint(columns) and (mostly(named.SAMPLE_NAME, columns) or mostly(_ACCESSION, columns)):
            raise table.error(
                f"the genes have no names: the columns are samples ({some(columns, 3)}), and no column names the rows. "
                'Add the genes as the first column, or set genes_in (--genes-in) to "rows" to number them.'
            )
        return "columns", "no row labels"
    rows, corner, heads = table.text(label).to_numpy(), table.first[label], set(map(plain, table.first))
    # What speaks for genes in rows, and what for genes in columns.
    evidence = {
        "regulator or prior names": (known_among(rows), known_among(columns)),
        f"the corner cell {cut(corner)!r}": [
            bool(kind.fullmatch(plain(corner))) for kind in (named.GENE, named.SAMPLE)
        ],
        "sample names or barcodes": (mostly(named.SAMPLE_NAME, columns), mostly(named.SAMPLE_NAME, rows)),
        "gene ids": (mostly(named.GENE_NAME, rows), mostly(named.GENE_NAME, columns)),
        "numbered rows": (False, _numbered(rows)),
        "a Length column": ("length" in heads, False),
        "a Time column": (False, "time" in heads),
        "more rows than columns": (len(rows) > len(columns), False),
    }
    for reason, (in_rows, in_columns) in evidence.items():
        if in_rows != in_columns:
            return "rows" if in_rows > in_columns else "columns", reason
    raise table.error(
        f"cannot tell whether the {len(rows):,} rows ({some(rows, 2)}) or the {len(columns):,} columns "
        f'({some(columns, 2)}) are the genes. Set genes_in (--genes-in) to "rows" or "columns".'
    )


def _positions(table: Table, heads: list[str], used: list[int]) -> list[int]:
    """Start and End may be samples. Positions are whole, and ordered or beside a chromosome."""
    ends = [k for k in used if heads[k] in ("start", "end", "stop") and matches(table.text(k), r"\d*|NA").all()]
    if any(map(named.LOCATION.fullmatch, heads)):
        return ends
    return ends if len(ends) == 2 and not (np.diff(table.numbers(ends), axis=0) < 0).any() else []


def _sample_columns(table: Table, heads: list[str], used: list[int]) -> list[int]:
    positions = _positions(table, heads, used)
    used = [k for k in used if k not in positions and not named.ANNOTATION.fullmatch(heads[k])]
    derived: list[int] = []
    for k in used:
        if named.STATISTIC.fullmatch(heads[k]) or (derived and named.SHORT_STATISTIC.fullmatch(heads[k])):
            derived.append(k)
    derived += [k for k in used if named.OTHER_ID.fullmatch(table.first[k])]
    samples = [k for k in used if k not in derived]
    if used and all(named.MEASURE.fullmatch(heads[k]) for k in samples):
        raise table.error(
            f"its columns ({some(table.first[k] for k in used)}) are measures of one sample, or statistics. "
            "A network needs a table with one column for each of many samples."
        )
    warn_left_out("columns of statistics or ids", [table.first[k] for k in derived])
    return samples


def from_table(
    table: Table,
    genes_in: Axis | None,
    known: set[str],
    gene_column: str | None,
    decimal: DecimalMark | None,
    na_values: Sequence[str],
    drop_columns: Sequence[str],
) -> Reading:
    if len(table.columns) < 2 or len(table.columns[0]) == 0:
        raise table.error("there is no table of values: it needs rows below the header, and two or more columns.")
    if unknown := {*drop_columns, *filter(None, [gene_column])}.difference(table.first):
        raise table.error(f"there is no column named {some(sorted(unknown))}; there are {some(table.first)}.")
    evidence = "as given" if genes_in or gene_column else "the format"
    genes_in = genes_in or ("rows" if gene_column else table.genes_in)
    if gene_column and genes_in == "columns":
        raise table.error("gene_column (--gene-column) is for tables with genes in rows.")
    heads = list(map(plain, table.first))
    used = [k for k, name in enumerate(table.first) if name not in drop_columns]
    rest = [k for k in used if k]
    values = table.plain_numbers(rest) if decimal is None and not na_values else None
    # A column with a fair share of numbers is data with bad cells, which must be reported and not left out.
    text = {k for k in used if (values is None or not k) and table.is_text(k, most_numbers=0.05)}
    label = table.first.index(gene_column) if gene_column else _label_column(table, heads, text, genes_in, known)
    others = [k for k in used if k != label]
    used = [k for k in others if k not in text and (k or not (table.has_labels or named.LABEL.fullmatch(heads[0])))]
    if not genes_in:
        genes_in, evidence = _orientation(table, label, [table.first[k] for k in used], known)
    times = [k for k in others if genes_in == "columns" and heads[k] == "time" and table.first[k] not in known]
    used = _sample_columns(table, heads, used) if genes_in == "rows" else [k for k in used if k not in times]
    if len(used) < 2 or len(used) <= min(len(text - {label}), 3):
        raise table.error(f"this is no expression table: its columns hold text or annotation ({some(table.first)}).")
    names = [table.first[k] for k in used]
    if "" in names:
        raise table.error(f"column {used[names.index('')] + 1} has no name.")
    if values is None or used != rest:
        values = table.numbers(used, decimal, na_values, _TEXT_WAY_OUT)
    how = f"genes in {genes_in}: {evidence}" + (f"; names from {cut(table.first[label])!r}" if label else "")
    if left_out := sorted(set(others).difference(used, times[:1])):
        how += f"; left out as annotation: {some(table.first[k] or 'row names' for k in left_out)}"
    unexplained = [k for k in left_out if k in text and not re.match(named.ANNOTATION, heads[k]) and k]
    warn_left_out(
        "columns of text with a few numbers",
        [table.first[k] for k in unexplained if any(map(is_number, table.text(k).unique().to_pylist()))],
    )
    if genes_in == "columns":
        samples = None if label is None else table.names(label).to_numpy()
        frame = pd.DataFrame(values.T, index=samples, columns=names, copy=False)
        reading = _without_totals(frame, how + (f"; the samples' times: {table.first[times[0]]}" if times else ""))
        if times:
            carry(reading.frame, time_column(table, times[0])[frame.index.isin(reading.frame.index)])
        return reading
    genes = [f"G{k + 1}" for k in range(values.shape[1])] if label is None else table.text(label).to_numpy()
    frame = pd.DataFrame(values, index=names, columns=genes, copy=False)
    if (blank := unnamed(frame.columns)).all():
        raise table.error("the column of gene names is empty. Set gene_column (--gene-column) to another.")
    if blank.any():
        warn_left_out(
            "rows without a gene name", [f"line {table.lines[int(row) + 1]}" for row in np.flatnonzero(blank)]
        )
        frame = frame.loc[:, ~blank]
    return _without_totals(frame, how)


def _without_totals(frame: pd.DataFrame, how: str) -> Reading:
    """Spreadsheets end with sums, and HTSeq and STAR add lines such as __no_feature."""
    samples, genes = (axis.astype(str).str.fullmatch(f"(?:{named.TOTAL})") for axis in frame.axes)
    if totals := [*frame.index[samples], *frame.columns[genes]]:
        how += f"; left out as totals: {some(totals)}"
        warn_left_out("totals", [name for name in totals if not re.fullmatch(named.COUNTER_TOTAL, name)])
        frame = frame.loc[~samples, ~genes]
    return Reading(frame, how)
