"""What each column of an edge list means, in a file or a DataFrame alike.

A column has a meaning only if its name, its content beyond doubt, or the user gives it one.
"""

import re
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
import pandas as pd

from grnbridge.core.names import plain
from grnbridge.core.network import WRITTEN_COLUMNS
from grnbridge.errors import InputError, cut, some
from grnbridge.io.networks import curation
from grnbridge.io.networks.programs import PROGRAMS, Meaning, Program

SOURCE = re.compile(
    r"(source|regulator|regulatory|tf|transcriptionfactor)s?(gene)?(name|id|symbol)?s?"
    r"|reg|from(node)?|(gene|node|protein)[1a]"
)
TARGET = re.compile(r"(target|regulated)s?(gene)?(name|id|symbol)?s?|to(node)?|(gene|node|protein)[2b]")
SYMBOL_COLUMNS = ("source_symbol", "target_symbol")
NO_COLUMN = "none"
TRUE, FALSE = {"true", "yes", "1", "1.0"}, {"false", "no", "0", "0.0"}

# The names of columns with values, and their precedence: a lower number wins, and a tie is refused.
_VALUE_NAMES: tuple[tuple[int, Meaning, str], ...] = (
    (0, "score", r"combined(score|weight|importance|confidence|value)s?"),
    (1, "score", r"(edge)?(score|importance|confidence|value)s?"),
    (1, "signed", r"(edge)?weights?|w"),
    (1, "probability", r"prob|probability|belief"),
    (2, "pvalue", r"(adj|adjusted)?[pq](val|value)?s?(adj|adjust|adjusted)?|fdr"),
    (3, "signed", r"z(score)?|r|rho|corr?|pcorr?|correlation|coef|coefficient|beta|log2?(fc|foldchange)"),
    (3, "signed", r"mor|moa|tfmode"),
    (3, "score", r"mi|mutualinformation|strength|likelihood|evidence|(?!.*(rank|pval)).+(score|weight|importance)"),
    (4, "rank", r"(edge)?rank(ing)?"),
    (5, "probability", r"prior"),
    (5, "score", r"label|gold(standard)?|truth|(is)?edge|interaction"),
)
_SIGN = re.compile(r"sign|mor|moa|tfmode|modeof(regulation|action)")
_MAYBE_SIGN = re.compile(r"(regulatory|regulation|interaction|edge)?(effect|function|mode|type|direction)|regulation")
_GRADE = re.compile(r"(confidence|evidence)?grade|(confidence|evidence)level|confidence")
_REFERENCES = re.compile(r"(pmid|pubmed|pubmedid|doi|ref|reference|citation|publication|evidence(code|type)?)s?")
_UNNAMED = re.compile(r"(column|v|x)?\d+")
_MAYBE_SIGNED = re.compile(r"(edge)?(score|value)s?|(column|v|x)?\d+")
_PEAK = re.compile(r"(peak|region|enhancer)s?(id|name)?")
_PEAK_GENE = re.compile(r"(target)?(gene)?(short)?(name|symbol|id)?")
_SAMPLED_ROWS, _FEW_WORDS = 1000, 30


class Words(NamedTuple):
    """The distinct cells of a column as text, "" if missing, and which of them each row holds."""

    distinct: pd.Index
    codes: np.ndarray


class Columns(ABC):
    """The cells of an edge list, wherever they are kept."""

    def __init__(self, origin: str, names: list[str], n_rows: int) -> None:
        self.origin, self.names, self.n_rows = origin, names, n_rows
        self._words: dict[int, Words] = {}

    @abstractmethod
    def read_words(self, column: int, step: int) -> Words:
        """Of every `step`-th row."""

    @abstractmethod
    def is_text(self, column: int) -> bool:
        """Whether a column holds names or notes, and not numbers with the odd mistake."""

    @abstractmethod
    def numbers(self, column: int) -> np.ndarray:
        """NaN where a cell is missing."""

    @abstractmethod
    def place(self, row: int) -> str:
        """A row, as an error names it."""

    def error(self, message: str) -> InputError:
        return InputError(f"{self.origin}: {message}")

    def words(self, column: int) -> Words:
        if column not in self._words:
            self._words[column] = self.read_words(column, 1)
        return self._words[column]

    def vocabulary(self, column: int) -> set[str]:
        """The filled cells in lower case: all if they are few, and otherwise a sample."""
        found = self.read_words(column, self.n_rows // _SAMPLED_ROWS + 1).distinct
        if len(found) <= _FEW_WORDS:
            found = self.words(column).distinct[:_SAMPLED_ROWS]
        return {word.lower() for word in found.tolist()} - {""}


class EndColumns(NamedTuple):
    source: int
    target: int


def _key(name: str) -> str:
    """Without the number that some headers put first, as in "1)regulator"."""
    return plain(re.sub(r"^\W*\d+[).]\s*(?=[A-Za-z])", "", name))


def _named(names: list[str], pattern: re.Pattern[str] | str) -> list[int]:
    return [k for k, name in enumerate(names) if re.fullmatch(pattern, _key(name))]


def _first_named(names: list[str], patterns: tuple[str, ...]) -> list[int]:
    return next(filter(None, (_named(names, pattern) for pattern in patterns)), [])


def program_of(names: list[str]) -> Program | None:
    """The program that writes such a header."""
    keys = "\n".join(map(_key, names))
    for program in PROGRAMS:
        needed = ("|".join(program.source), "|".join(program.target), *program.marks)
        if all(re.search(f"^({pattern})$", keys, re.MULTILINE) for pattern in needed):
            return program
    return None


def end_columns(names: list[str]) -> EndColumns | None:
    """The source and target columns, if the header names them."""
    if program := program_of(names):
        return EndColumns(_first_named(names, program.source)[0], _first_named(names, program.target)[0])
    if {"source", "target"} <= set(names) and (names[:5] == WRITTEN_COLUMNS or set(SYMBOL_COLUMNS) <= set(names)):
        return EndColumns(names.index("source"), names.index("target"))
    sources = _named(names, SOURCE)
    # Beside a TF column, "source" tends to mean the database that an edge came from.
    sources = [k for k in sources if _key(names[k]) not in ("source", "sources")] or sources
    ends = [sources, _named(names, TARGET) or _named(names, "gene")]
    if not all(ends):
        return None
    # Names go before a database's ids, and the name of a regulator's gene before that of its protein.
    named = [[k for k in end if not _key(names[k]).endswith(("id", "ids"))] for end in ends]
    if all(named):
        ends = [[k for k in end if "genename" in _key(names[k])] or end for end in named]
    return EndColumns(ends[0][0], ends[1][0])


def ends_of(columns: Columns, by_position: EndColumns) -> EndColumns:
    """The ends as the header names them, or else by position, unless a name contradicts that."""
    if ends := end_columns(columns.names):
        return ends
    for end, pattern, position in zip(EndColumns._fields, (SOURCE, TARGET), by_position, strict=True):
        if (named := _named(columns.names, pattern)) and position not in named:
            raise columns.error(
                f"{cut(columns.names[named[0]])!r} names the {end}s, but no name marks the other end. "
                f"Call two of the columns source and target: {some(columns.names, 10)}."
            )
    return by_position


def peak_columns(names: list[str]) -> tuple[int, list[int]] | None:
    """In a table of peaks by regulators: the column of each peak's gene, and those of the regulators."""
    peaks, genes = _named(names[:3], _PEAK), [k for k in _named(names[:3], _PEAK_GENE) if _key(names[k])]
    if not peaks or not genes or _named(names, SOURCE):
        return None
    regulators = list(range(max(peaks + genes) + 1, len(names)))
    # Among many regulators, one may be called like a statistic.
    is_list = 2 * sum(is_known_name(names[k]) for k in regulators) >= len(regulators)
    return None if is_list else (genes[-1], regulators)


def _value_name(name: str) -> tuple[int, Meaning] | None:
    return next(((order, meaning) for order, meaning, names in _VALUE_NAMES if re.fullmatch(names, _key(name))), None)


def is_known_name(name: str) -> bool:
    return bool(_value_name(name)) or any(p.fullmatch(_key(name)) for p in (_SIGN, _MAYBE_SIGN, _GRADE, _REFERENCES))


def _annotation(columns: Columns, column: int, words: set[str]) -> Meaning | None:
    """The meaning of a column that says something about edges, but holds no scores."""
    name = _key(columns.names[column])
    unnamed, value = _UNNAMED.fullmatch(name), _value_name(name)
    if name == "directed" or ("undirected" in words and words <= {"directed", "undirected"}):
        return "directed"
    if _SIGN.fullmatch(name) or not words.isdisjoint(curation.SIGN_WORDS):
        return "sign"
    # Under another name, + and - may be strands, and the letters A to E groups.
    if words <= curation.SIGNS.keys() and words:
        only_units = words <= curation.UNITS and any(word.startswith("-") for word in words)
        if _MAYBE_SIGN.fullmatch(name) and not words <= TRUE | FALSE:
            return "sign"
        if (only_units and (unnamed or value)) or (unnamed and not words <= curation.UNITS | FALSE):
            return "sign"
    if _GRADE.fullmatch(name) and columns.is_text(column):
        return "grade"
    if (unnamed or name in ("evidence", "level")) and curation.grade_scale(words):
        return "grade"
    if _REFERENCES.fullmatch(name) and (not value or columns.is_text(column)):
        return "references"
    if not value and curation.are_references(words, bool(unnamed)):
        return "references"
    return None


class Meanings(NamedTuple):
    annotations: dict[int, Meaning]
    value: int | None = None
    """The column that ranks the edges. Without one, grades and references do."""
    value_means: Meaning = "score"
    may_be_signed: bool = False
    """Whether the name leaves open what a negative value means."""
    chosen: bool = False


def _with_value(columns: Columns, annotations: dict[int, Meaning], value: int, chosen: bool) -> Meanings:
    name = columns.names[value]
    named = _value_name(name)
    may_be_signed = bool(_named([name], _MAYBE_SIGNED)) or (chosen and not named)
    return Meanings(annotations, value, named[1] if named else "score", may_be_signed, chosen)


def _without_curation(annotations: dict[int, Meaning]) -> dict[int, Meaning]:
    return {k: meaning for k, meaning in annotations.items() if meaning not in ("grade", "references")}


def _chosen(columns: Columns, annotations: dict[int, Meaning], column: str) -> Meanings:
    unranked = _without_curation(annotations)
    if column not in columns.names:
        if column == NO_COLUMN:
            return Meanings(unranked)
        raise columns.error(f"there is no column {column!r}; there are {some(columns.names, 10)}.")
    chosen = columns.names.index(column)
    if annotations.get(chosen) == "references":
        return Meanings(unranked | {chosen: "references"})
    if curation.grade_scale(columns.vocabulary(chosen)):
        return Meanings(unranked | {chosen: "grade"})
    return _with_value(columns, unranked, chosen, True)


def meanings_of(columns: Columns, ends: EndColumns, column: str | None, has_values: bool) -> Meanings:
    """`column` is the user's choice of what ranks the edges; `has_values` says that they expect some column to."""
    names = columns.names
    if names[:5] == WRITTEN_COLUMNS and column is None:
        return Meanings({3: "directed", 4: "sign"}, 2)
    # A column without a name in a header holds row labels.
    labels = _named(names, r"|unnamed0") + _named(names, SOURCE) + _named(names, TARGET)
    words = {k: columns.vocabulary(k) for k in range(len(names)) if k not in (*ends, *labels)}
    annotations = {k: meaning for k in words if (meaning := _annotation(columns, k, words[k]))}
    if program := program_of(names):
        annotations |= {k: means for name, means in program.notes.items() for k in _named(names, name) if words.get(k)}
    if column is not None:
        return _chosen(columns, annotations, column)
    if program and program.value:
        for k in _named(names, program.value[0]):
            # DoRothEA fills VIPER's likelihood with 1, which ranks nothing.
            if program.value[1] != "score" or not words[k] <= TRUE:
                return Meanings(_without_curation(annotations), k, program.value[1])

    curated = [k for k, meaning in annotations.items() if meaning in ("grade", "references")]
    named: dict[int, tuple[bool, int]] = {}
    unclear = []
    for k, found in words.items():
        order, meaning = _value_name(names[k]) or (None, None)
        flag = found <= TRUE | FALSE and meaning != "pvalue"
        if k in annotations:
            # A mode of regulation may have a size as well.
            if annotations[k] == "sign" and order and not found <= curation.SIGNS.keys() and not columns.is_text(k):
                named[k] = (False, order)
        elif found and found <= TRUE and meaning not in ("pvalue", "probability"):
            continue
        elif order is not None and (order <= 2 or (found and (flag or not columns.is_text(k)))):
            named[k] = (flag, order)
        elif found and not program and (not curated if flag else not columns.is_text(k)):
            unclear.append(k)

    candidates = [k for k in named if named[k] == min(named.values())]
    if not candidates or named[candidates[0]][0]:
        # A flag labels the edges only if there is no other column that could rank them.
        candidates += [k for k in unclear if not candidates or not words[k] <= TRUE | FALSE]
    if not candidates:
        return Meanings(annotations)
    value, *rivals = candidates
    # Without a header, a list is source, target and value.
    by_position = _UNNAMED.fullmatch(_key(names[value])) and value == max(ends) + 1
    if not rivals and (value in named or by_position or has_values):
        return _with_value(columns, _without_curation(annotations), value, has_values)
    raise columns.error(
        f"set column (--column) to the one with the scores, larger for stronger edges, or to {NO_COLUMN!r}: "
        f"{some((names[k] for k in sorted(candidates + curated)), 10)}. Or name that column score, pvalue or rank."
    )
