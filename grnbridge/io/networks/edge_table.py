"""Edge lists and labelled matrices as one table of pairs."""

import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import get_args

import numpy as np
import pandas as pd

from grnbridge.choices import Axis, PriorKind
from grnbridge.core.names import as_names, log
from grnbridge.core.network import WRITTEN_COLUMNS
from grnbridge.errors import DataWarning, InputError, check_choice, cut, some
from grnbridge.io.networks import curation
from grnbridge.io.networks.edge_columns import (
    FALSE,
    NO_COLUMN,
    TRUE,
    Columns,
    EndColumns,
    Meanings,
    Words,
    end_columns,
    ends_of,
    meanings_of,
    peak_columns,
    program_of,
)
from grnbridge.io.networks.nested import is_motif_table, motif_edges
from grnbridge.io.networks.orientation import regulator_axis
from grnbridge.io.networks.programs import Meaning, Program

_SIGN_MEANINGS = ("sign", "activates", "represses", "knockdown effect")


@dataclass(frozen=True)
class EdgeTable:
    """Pairs as a user gave them."""

    edges: pd.DataFrame
    """source, target and, if there are values, a score that is larger for stronger edges; then any other columns."""
    values: np.ndarray | None = None
    """What a prior reads in place of the scores: p-values and signed weights as they were given."""
    kind: PriorKind | None = None
    """What the values mean, if their column says so."""
    curated: bool = False
    """Whether the scores are beliefs, from grades and references."""
    matrix: pd.DataFrame | None = None
    """For a matrix: all its cells, regulators x targets. `edges` then has those that are not 0."""
    genes: tuple[str, ...] = ()
    """The names in `edges`, if reading has listed them already."""


def from_matrix(
    cells: pd.DataFrame, regulators_in: Axis | None, origin: str, regulators: Iterable[str] | None = None
) -> EdgeTable:
    check_choice("regulators_in", regulators_in, (None, *get_args(Axis)))
    regulators_in = regulators_in or regulator_axis(cells, regulators, origin)
    matrix = cells if regulators_in == "rows" else cells.T
    matrix = matrix.set_axis(as_names(matrix.index, "regulator")).set_axis(as_names(matrix.columns, "gene"), axis=1)
    for axis in matrix.axes:
        if not axis.is_unique:
            raise InputError(f"{origin}: names repeat in the matrix: {some(axis[axis.duplicated()].unique())}.")
    values = matrix.to_numpy(float)
    rows, columns = np.nonzero(np.nan_to_num(values))
    edges = pd.DataFrame(
        {"source": matrix.index[rows], "target": matrix.columns[columns], "score": values[rows, columns]}
    )
    log.info(f"{origin}: {len(matrix):,} regulators (in {regulators_in}) x {matrix.shape[1]:,} genes")
    return EdgeTable(edges, matrix=matrix)


def from_peaks(columns: Columns) -> EdgeTable | None:
    """A table of peaks by regulators, if it is one: a regulator targets a gene if it marks any of the gene's peaks."""
    if (found := peak_columns(columns.names)) is None:
        return None
    gene, regulators = found
    marks = {k: np.nan if columns.is_text(k) else columns.numbers(k) for k in regulators}
    if unfit := [columns.names[k] for k in regulators if not np.isin(marks[k], (0, 1)).all()]:
        raise columns.error(
            f"a table of peaks needs a column of 0s and 1s for each regulator, unlike {some(unfit)}. "
            "If it is an edge list, call two of the columns source and target."
        )
    distinct, codes = columns.words(gene)
    genes = np.array(distinct.tolist(), object)[codes]
    if (blank := genes == "").any():
        raise columns.error(f"{columns.place(int(blank.argmax()))} names no gene.")
    cells = pd.DataFrame(marks).groupby(genes, sort=False).max()
    cells.columns = pd.Index([columns.names[k] for k in regulators])
    return replace(from_matrix(cells, "columns", columns.origin), kind="evidence")


def _is_among(columns: Columns, column: int, words: set[str]) -> np.ndarray:
    distinct, codes = columns.words(column)
    return np.array([word.lower() in words for word in distinct], bool)[codes]


def _sign_bits(numbers: np.ndarray) -> np.ndarray:
    return ((numbers > 0) * curation.UP + (numbers < 0) * curation.DOWN).astype(np.int8)


def _signs(columns: Columns, meanings: dict[int, Meaning], edges: pd.DataFrame) -> np.ndarray:
    # Flags are votes, so that a column of consensus settles a pair that has both.
    votes = np.zeros(len(edges))
    bits = np.zeros(len(edges), np.int8)
    for k, meaning in meanings.items():
        if meaning in ("activates", "represses"):
            votes += _is_among(columns, k, TRUE) * (1 if meaning == "activates" else -1)
        elif meaning == "knockdown effect":
            votes -= columns.numbers(k)
        elif columns.vocabulary(k) <= curation.SIGNS.keys() or columns.is_text(k):
            distinct, codes = columns.words(k)
            bits |= np.array([curation.sign_of(word) for word in distinct], np.int8)[codes]
        else:
            bits |= _sign_bits(columns.numbers(k))
    bits |= _sign_bits(votes)
    if (dual := bits == curation.BOTH).any():
        pairs = curation.pair_keys(edges)
        bits[np.isin(pairs, pairs[dual])] = 0
    return (bits == curation.UP).astype(np.int8) - (bits == curation.DOWN)


def _curated_beliefs(columns: Columns, grades: list[int], references: list[int], edges: pd.DataFrame) -> np.ndarray:
    points = np.zeros(len(edges), int)
    for k in grades:
        distinct, codes = columns.words(k)
        if (scale := curation.grade_scale(distinct)) is None:
            raise columns.error(
                f"the grades in {cut(columns.names[k])!r} are not on a known scale: "
                f"{some(filter(None, distinct), 10)}. "
                f"Write them as A (best) to E, or set column (--column) to {NO_COLUMN!r} to do without them."
            )
        points += curation.grade_steps(distinct.tolist(), scale)[codes]
    if references:
        pairs = curation.pair_keys(edges)
        points += sum(curation.count_references(*columns.words(k), pairs) for k in references)
    return curation.belief_from(points)


def _values(columns: Columns, column: int) -> np.ndarray:
    if columns.is_text(column) and columns.vocabulary(column) <= TRUE | FALSE:
        values = np.where(_is_among(columns, column, {""}), np.nan, _is_among(columns, column, TRUE))
    else:
        values = columns.numbers(column)
    if (missing := np.isnan(values)).any():
        raise columns.error(f"{columns.place(int(missing.argmax()))} has no score.")
    return values


def _are_signed(columns: Columns, meanings: Meanings, values: np.ndarray) -> bool:
    if not (values < 0).any():
        return False
    if not meanings.may_be_signed or meanings.value is None:
        return meanings.value_means == "signed"
    if (values > 0).any():
        return True
    if not meanings.chosen:
        name = columns.names[meanings.value]
        raise columns.error(
            f"no value in {cut(name)!r} is positive, so they may be repressions or logarithms. If the most negative is "
            f"the strongest edge, name the column weight; if it is the weakest, set column (--column) to {cut(name)!r}."
        )
    return False


def from_list(columns: Columns, edges: pd.DataFrame, meanings: Meanings) -> EdgeTable:
    """Add what the other columns mean to `edges`, which holds the source and the target."""
    signs = {k: meaning for k, meaning in meanings.annotations.items() if meaning in _SIGN_MEANINGS}
    grades, references, directed = (
        [k for k, meaning in meanings.annotations.items() if meaning == wanted]
        for wanted in ("grade", "references", "directed")
    )
    values = None
    kind: PriorKind | None = None
    if meanings.value is not None:
        edges["score"] = values = _values(columns, meanings.value)
        if meanings.value_means == "pvalue":
            if ((values < 0) | (values > 1)).any():
                raise columns.error(
                    f"{cut(columns.names[meanings.value])!r} is named like p-values, but runs from {values.min():g} to "
                    f"{values.max():g}. If larger values are stronger, name it score."
                )
            edges["score"], kind = np.abs(np.log10(np.maximum(values, np.finfo(float).smallest_subnormal))), "pvalue"
        elif meanings.value_means == "rank":
            edges["score"] = values = values.max(initial=0) + 1 - values
            kind = "score"
        elif _are_signed(columns, meanings, values):
            edges["score"], kind = np.abs(values), "signed"
            if signs.setdefault(meanings.value, "sign") == "knockdown effect":
                values = -values
        elif meanings.value_means == "probability":
            kind = "probability"
    elif grades or references:
        edges["score"] = _curated_beliefs(columns, grades, references, edges)
    for k in directed:
        edges["directed"] = _is_among(columns, k, TRUE | {"directed"})
    if signs:
        edges["sign"] = _signs(columns, signs, edges)
    used = meanings.annotations | ({} if meanings.value is None else {meanings.value: meanings.value_means})
    if any(columns.names[k] != meaning for k, meaning in used.items()) and columns.names[:5] != WRITTEN_COLUMNS:
        log.info(
            f"{columns.origin}: " + ", ".join(f"{cut(columns.names[k])!r} read as {used[k]}" for k in sorted(used))
        )
    return EdgeTable(edges, values, kind, curated=bool(grades or references))


class _ChosenRows(Columns):
    """Some rows of a list, each as often as it is named."""

    def __init__(self, whole: Columns, rows: np.ndarray) -> None:
        super().__init__(whole.origin, whole.names, len(rows))
        self._whole, self._rows = whole, rows

    def read_words(self, column: int, step: int) -> Words:
        distinct, codes = self._whole.words(column)
        return Words(distinct, codes[self._rows[::step]])

    def is_text(self, column: int) -> bool:
        return self._whole.is_text(column)

    def numbers(self, column: int) -> np.ndarray:
        return self._whole.numbers(column)[self._rows]

    def place(self, row: int) -> str:
        return self._whole.place(int(self._rows[row]))


def _genes_in_cells(columns: Columns, column: int, program: Program) -> np.ndarray:
    """For each row, the list of genes in its cell."""
    distinct, codes = columns.words(column)
    lists = np.empty(len(distinct), object)
    for k, cell in enumerate(distinct.tolist()):
        # A prefix marks a complex of protein ids.
        parts = re.split(program.separator, cell.removeprefix("COMPLEX:")) if program.separator else [cell]
        lists[k] = [gene for gene in map(str.strip, parts) if gene and gene not in program.no_gene]
    return lists[codes]


def from_program(columns: Columns, column: str | None, has_values: bool) -> EdgeTable | None:
    """The table of a known program, if it is one."""
    program, ends = program_of(columns.names), end_columns(columns.names)
    if program is None or ends is None:
        return None
    meanings = meanings_of(columns, ends, column, has_values)
    edges = pd.DataFrame({end: _genes_in_cells(columns, k, program) for end, k in ends._asdict().items()})
    unusable = {"a gene": ~edges.astype(bool).all(axis=1).to_numpy()}
    if program.untested_rows and meanings.value is not None and not columns.is_text(meanings.value):
        unusable["a value"] = np.isnan(columns.numbers(meanings.value))
    for lack, rows in unusable.items():
        if rows.any():
            places = some(map(columns.place, np.flatnonzero(rows)[:3].tolist()))
            warnings.warn(
                f"{columns.origin}: rows without {lack} are left out, {rows.sum():,} in all: {places}.", DataWarning, 2
            )
    edges = edges[~np.any(list(unusable.values()), axis=0)].explode("source").explode("target").astype(str)
    if not program.directed:
        # Such a list may have each pair both ways round.
        pairs = np.sort(pd.factorize(edges.to_numpy(object).ravel())[0].reshape(-1, 2), axis=1)
        edges = edges[~pd.DataFrame(pairs).duplicated().to_numpy()].assign(directed=False)
    log.info(f"{columns.origin}: read as a table of {program.name}")
    table = from_list(_ChosenRows(columns, edges.index.to_numpy()), edges.reset_index(drop=True), meanings)
    if program.full_score > 1 and table.values is not None and (table.values > 1).any():
        values = table.values / program.full_score
        return replace(table, edges=table.edges.assign(score=values), values=values)
    return table


class _FrameColumns(Columns):
    def __init__(self, frame: pd.DataFrame, origin: str) -> None:
        super().__init__(origin, list(map(str, frame.columns)), len(frame))
        self._frame = frame

    def read_words(self, column: int, step: int) -> Words:
        cells = self._frame.iloc[::step, column]
        if cells.dtype == object and pd.api.types.infer_dtype(cells) == "mixed":
            # A cell may hold its references as a list.
            cells = cells.map(lambda cell: ";".join(map(str, cell)) if pd.api.types.is_list_like(cell) else cell)
        codes, distinct = pd.factorize(cells)
        # A missing cell has the code -1, so its word goes last.
        words = [word.strip() for word in as_names(distinct, "cell").tolist()] + [""]
        return Words(pd.Index(words, object), codes % len(words))

    def is_text(self, column: int) -> bool:
        if self._frame.dtypes.iloc[column].kind in "fiub":
            return False
        words = pd.Series(list(self.vocabulary(column)), dtype=object)
        return bool(pd.to_numeric(words, errors="coerce").notna().mean() <= 0.5)

    def numbers(self, column: int) -> np.ndarray:
        return pd.to_numeric(self._frame.iloc[:, column], errors="coerce").to_numpy(float, na_value=np.nan)

    def place(self, row: int) -> str:
        return f"row {row + 1} ({some(self._frame.iloc[row, :2])})"


def as_edge_table(
    given: object,
    regulators_in: Axis | None = None,
    column: str | None = None,
    has_values: bool = False,
    origin: str = "DataFrame",
    keep_scores: bool = False,
    regulators: Iterable[str] | None = None,
) -> EdgeTable:
    """Pairs from a DataFrame (edge list or labelled matrix), or from tuples of source, target and value.

    With `keep_scores`, a negative score is a low one, and not a repression.
    """
    if isinstance(given, str | np.ndarray) or not hasattr(given, "__iter__"):
        raise InputError(
            f"Expected an edge list or a DataFrame labelled with gene names, got {type(given).__name__}. "
            "Read files with read_prior() or read_network()."
        )
    frame = given if isinstance(given, pd.DataFrame) else pd.DataFrame(list(given) or {"source": [], "target": []})
    frame = motif_edges(frame) if is_motif_table(frame) else frame
    columns = _FrameColumns(frame, origin)
    if known := from_program(columns, column, has_values) or from_peaks(columns):
        return known
    # Genes may be called Gene1 and Gene2, like the ends in a list, but only a matrix has them on both axes.
    is_list = not frame.index.equals(frame.columns) and end_columns(columns.names)
    numeric = all(dtype.kind in "fiub" for dtype in frame.dtypes)
    if not is_list and numeric and not isinstance(frame.index, pd.RangeIndex):
        return from_matrix(frame, regulators_in, origin, regulators)
    if frame.shape[1] < 2:
        raise InputError("An edge list needs a source and a target column.")
    ends = ends_of(columns, EndColumns(0, 1))
    edges = pd.DataFrame({end: as_names(frame.iloc[:, k], end) for end, k in ends._asdict().items()})
    meanings = meanings_of(columns, ends, column, has_values)
    return from_list(columns, edges, meanings._replace(may_be_signed=False) if keep_scores else meanings)
