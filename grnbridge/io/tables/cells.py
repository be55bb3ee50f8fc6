"""The cells of a table file, and their conversion to names and numbers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, get_args

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from grnbridge.choices import Axis, DecimalMark
from grnbridge.errors import InputError, check_choice, cut
from grnbridge.runtime.tasks import run_all, spans

LineNumbers = Sequence[int] | np.ndarray
MISSING = ("", "NA", "N/A", "n/a", "#N/A", "null", "NULL", "None", "NaN", "nan")
_NUMBER = r"[+-]?((\d[\d.,]*|[.,]\d+)([eE][+-]?\d+)?|(?i:inf|infinity))"
_AMBIGUOUS = 'may hold a decimal or a thousands mark. Set decimal (--decimal) to "," or ".".'
_POINT_GROUPED = r"[1-9]\d{0,2}(\.\d{3})+"
_TEXT, _FLOAT = pa.string(), pa.float64()
_NUMBER_PATTERN = re.compile(_NUMBER)
_SAMPLED_CELLS = 10_000


def is_number(cell: str) -> bool:
    return _NUMBER_PATTERN.fullmatch(cell) is not None


def is_value(cell: str) -> bool:
    return cell in MISSING or is_number(cell)


def matches(cells: pa.ChunkedArray, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(cells, f"^({pattern})$").fill_null(False).to_numpy()


def _grouped(mark: str, decimal: str) -> str:
    return rf"[+-]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+([{decimal}]\d*)?"


def _may_be_grouped(cells: pa.ChunkedArray) -> bool:
    """Whether the cells look like the counts 523 and 1.234, as some countries write them."""
    if not all(re.fullmatch(rf"\d{{1,3}}|{_POINT_GROUPED}", cell or "") for cell in cells[:8].to_pylist()):
        return False
    grouped, small = matches(cells, _POINT_GROUPED), matches(cells, r"\d{1,3}")
    return bool(grouped.any() and small.any() and (grouped | small).all())


def _trimmed(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.utf8_trim_whitespace(cells.cast(_TEXT)).fill_null("")


class Encoded(NamedTuple):
    distinct: pa.Array | pd.Index
    codes: np.ndarray


def encoded(cells: pa.ChunkedArray) -> Encoded:
    """The distinct cells, and which of them each row holds. Work on names is then done once per gene."""
    coded = pc.dictionary_encode(cells.fill_null("")).combine_chunks()
    return Encoded(coded.dictionary, coded.indices.to_numpy())


@dataclass(frozen=True)
class Table:
    """A first row, which may be a header, above columns of cells."""

    path: str
    first: list[str]
    columns: list[pa.ChunkedArray]
    lines: LineNumbers
    """The file's line number for the first row, then for each other row."""
    has_header: bool | None = None
    """True where the format or a header that is one field short settles it."""
    genes_in: Axis | None = None
    """Set where the format settles it."""
    has_labels: bool = False
    """Whether the format says that the first column names the rows."""

    @property
    def is_plain_text(self) -> bool:
        return not self.path.lower().endswith((".xlsx", ".parquet", ".rds"))

    def error(self, message: str) -> InputError:
        return InputError(f"{self.path}: {message}")

    def headerless(self) -> "Table":
        """The same table with its first row taken as data."""
        columns = [
            pa.chunked_array([[top], *rest.chunks], pa.string())
            for top, rest in zip(self.first, self.columns, strict=True)
        ]
        names = [f"column {k + 1}" for k in range(len(columns))]
        return replace(self, first=names, columns=columns, lines=np.append(0, self.lines), has_header=False)

    def text(self, column: int, first_rows: int | None = None) -> pa.ChunkedArray:
        return _trimmed(self.columns[column][:first_rows])

    def _no_name(self, row: int, column: int) -> InputError:
        return self.error(f"line {self.lines[row + 1]} has no name in column {column + 1}.")

    def names(self, column: int) -> pa.ChunkedArray:
        names = self.text(column)
        if (empty := pc.index(names, "").as_py()) >= 0:
            raise self._no_name(empty, column)
        return names

    def repeated_names(self, column: int) -> Encoded:
        """`names` for a column in which they repeat, in the form of `encoded`."""
        distinct, codes = encoded(self.columns[column].cast(_TEXT))
        names = pd.Index(_trimmed(distinct).to_pandas())
        if "" in names:
            raise self._no_name(int((names == "")[codes].argmax()), column)
        return Encoded(names, codes)

    def is_text(self, column: int, most_numbers: float = 0.5) -> bool:
        """Whether a column holds names or notes, and not numbers with the odd mistake."""
        head = [str(cell).strip() for cell in self.columns[column][:8].to_pylist()]
        if all(map(is_value, head)) and any(map(is_number, head)):
            return False
        whole = self.columns[column]
        # An even sample judges a long column, unless too few of its cells are filled.
        for step in (len(whole) // _SAMPLED_CELLS + 1, 1):
            cells = _trimmed(whole[::step])
            present = cells.filter(pc.invert(pc.is_in(cells, pa.array(MISSING))))
            if step == 1 or len(present) > _SAMPLED_CELLS / 4:
                break
        return len(present) > 0 and matches(present, _NUMBER).mean() <= most_numbers

    def _cells(self, columns: Sequence[int]) -> pa.ChunkedArray:
        chosen = [self.columns[k] for k in columns]
        kind = _TEXT if any(column.type == _TEXT for column in chosen) else _FLOAT
        alike = (column if column.type == kind else column.cast(kind, False) for column in chosen)
        return pa.chunked_array([chunk for column in alike for chunk in column.chunks], kind)

    def _converted(self, cells: pa.ChunkedArray, n_columns: int) -> np.ndarray:
        values = np.empty(len(cells))

        def convert(part: slice) -> None:
            values[part] = cells[part].cast(_FLOAT).to_numpy()

        parts = spans(0, len(cells), 2**17)
        run_all((partial(convert, part) for part in parts), quick=len(parts) < 3 or cells.type == _FLOAT)
        return values.reshape(n_columns, len(self.columns[0]))

    def plain_numbers(self, columns: Sequence[int]) -> np.ndarray | None:
        """One row for each of the given columns, if they hold nothing but unambiguous numbers."""
        cells = self._cells(columns)
        try:
            return None if cells.type == _TEXT and _may_be_grouped(cells) else self._converted(cells, len(columns))
        except pa.ArrowInvalid:
            return None

    def numbers(
        self,
        columns: Sequence[int],
        decimal: DecimalMark | None = None,
        na_values: Sequence[str] = (),
        way_out: str = "",
    ) -> np.ndarray:
        """One row for each of the given columns; missing cells become NaN."""
        check_choice("decimal", decimal, (None, *get_args(DecimalMark)))
        if decimal != "," and not na_values and (values := self.plain_numbers(columns)) is not None:
            return values
        cells = self._cells(columns)
        if cells.type == _FLOAT:
            return self._converted(cells, len(columns))

        def fail(bad: np.ndarray, problem: str) -> InputError:
            column, row = divmod(int(bad.argmax()), len(self.columns[0]))
            place = (
                f"line {self.lines[row + 1]} ({cut(self.text(0)[row])}), column {cut(self.first[columns[column]])!r}"
            )
            return self.error(f"{place}: {cut(cells[int(bad.argmax())].as_py())!r} {problem}")

        if decimal is None and _may_be_grouped(cells):
            raise fail(matches(cells, _POINT_GROUPED), _AMBIGUOUS)
        text = pc.replace_substring(pc.utf8_trim_whitespace(cells), "\N{MINUS SIGN}", "-")
        text = pc.if_else(pc.is_in(text, pa.array([*MISSING, *na_values])), None, text)
        present = text.is_valid().to_numpy()
        if (words := present & ~matches(text, _NUMBER)).any():
            raise fail(words, f"is not a number. {way_out}".strip())
        commas = pc.match_substring(text, ",").fill_null(False).to_numpy()
        if decimal is None and commas.any():
            points = pc.match_substring(text, ".").fill_null(False).to_numpy()
            if (commas & points).any():
                decimal = "." if matches(text, r".*,.*\..*").any() else ","
            elif points.any() or matches(text, _grouped(",", "."))[commas].all():
                raise fail(commas, _AMBIGUOUS)
            else:
                decimal = ","
        mark, point = (".", ",") if decimal == "," else (",", ".")
        ungrouped = rf"[+-]?((\d+[{point}]?\d*|[{point}]\d+)([eE][+-]?\d+)?|(?i:inf|infinity))"
        if (malformed := present & ~matches(text, f"{ungrouped}|{_grouped(mark, point)}")).any():
            raise fail(malformed, f"is not a number with the decimal mark {point!r}.")
        return self._converted(pc.replace_substring(pc.replace_substring(text, mark, ""), ",", "."), len(columns))
