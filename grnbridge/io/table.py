"""The cells of a table file, and their conversion to names and numbers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from grnbridge.errors import InputError, check_choice

MISSING = ("", "NA", "N/A", "n/a", "#N/A", "null", "NULL", "None", "NaN", "nan")
_NUMBER = r"[+-]?((\d[\d.,]*|[.,]\d+)([eE][+-]?\d+)?|(?i:inf|infinity))"
_AMBIGUOUS = 'may hold a decimal or a thousands mark. Set decimal (--decimal) to "," or ".".'
_NUMBER_PATTERN = re.compile(_NUMBER)


def is_number(cell: str) -> bool:
    return _NUMBER_PATTERN.fullmatch(cell) is not None


def is_value(cell: str) -> bool:
    return cell in MISSING or is_number(cell)


def plain(name: str) -> str:
    """A column name without case, spaces and punctuation, for comparing it with known ones."""
    return re.sub(r"[\W_]+", "", name).casefold()


def _matches(cells: pa.ChunkedArray, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(cells, f"^({pattern})$").fill_null(False).to_numpy()


def _grouped(mark: str, decimal: str) -> str:
    return rf"[+-]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+([{decimal}]\d*)?"


@dataclass(frozen=True)
class Table:
    """A first row, which may be a header, above columns of cells."""

    path: str
    first: list[str]
    columns: list[pa.ChunkedArray]
    lines: Sequence[int]
    """The file's line number for the first row, then for each other row."""
    has_header: bool | None = None
    """True where the format or a header that is one field short settles it."""
    genes_in: str | None = None
    """Set where the format settles it."""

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
        return replace(self, first=names, columns=columns, lines=[0, *self.lines], has_header=False)

    def text(self, column: int) -> pa.ChunkedArray:
        return pc.utf8_trim_whitespace(self.columns[column].cast(pa.string())).fill_null("")

    def names(self, column: int) -> pa.ChunkedArray:
        names = self.text(column)
        if (empty := pc.index(names, "").as_py()) >= 0:
            raise self.error(f"line {self.lines[empty + 1]} has no name in column {column + 1}.")
        return names

    def is_text(self, column: int) -> bool:
        """Whether a column holds names or notes, and not numbers with the odd mistake."""
        head = [str(cell).strip() for cell in self.columns[column][:8].to_pylist()]
        if all(map(is_value, head)) and any(map(is_number, head)):
            return False
        cells = self.text(column)
        present = cells.filter(pc.invert(pc.is_in(cells, pa.array(MISSING))))
        return len(present) > 0 and _matches(present, _NUMBER).mean() <= 0.5

    def numbers(
        self, columns: Sequence[int], decimal: str | None = None, na_values: Sequence[str] = (), way_out: str = ""
    ) -> np.ndarray:
        """One row for each of the given columns; missing cells become NaN."""
        check_choice("decimal", decimal, (None, ".", ","))
        height = len(self.columns[0])
        typed = not any(pa.types.is_string(self.columns[k].type) for k in columns)
        kind = pa.float64() if typed else pa.string()
        chosen = (
            self.columns[k] if self.columns[k].type == kind else self.columns[k].cast(kind, False) for k in columns
        )
        cells = pa.chunked_array([chunk for column in chosen for chunk in column.chunks], kind)

        def fail(bad: np.ndarray, problem: str) -> InputError:
            column, row = divmod(int(bad.argmax()), height)
            place = f"line {self.lines[row + 1]} ({self.text(0)[row]}), column {self.first[columns[column]]!r}"
            return self.error(f"{place}: {cells[int(bad.argmax())].as_py()!r} {problem}")

        def converted(text: pa.ChunkedArray) -> np.ndarray:
            values = np.require(text.cast(pa.float64()).to_numpy(), requirements="W")
            return values.reshape(len(columns), height)

        if not typed and decimal is None:
            # Counts such as 523 and 1.234, as some countries write them.
            head = cells[:2000]
            grouped, small = _matches(head, r"[1-9]\d{0,2}(\.\d{3})+"), _matches(head, r"\d{1,3}")
            if grouped.any() and small.any() and (grouped | small).all():
                raise fail(grouped, _AMBIGUOUS)
        if typed or (decimal != "," and not na_values):
            try:
                return converted(cells)
            except pa.ArrowInvalid:
                pass
        text = pc.replace_substring(pc.utf8_trim_whitespace(cells), "\N{MINUS SIGN}", "-")
        text = pc.if_else(pc.is_in(text, pa.array([*MISSING, *na_values])), None, text)
        present = text.is_valid().to_numpy()
        if (words := present & ~_matches(text, _NUMBER)).any():
            raise fail(words, f"is not a number. {way_out}".strip())
        commas = pc.match_substring(text, ",").fill_null(False).to_numpy()
        if decimal is None and commas.any():
            points = pc.match_substring(text, ".").fill_null(False).to_numpy()
            if (commas & points).any():
                decimal = "." if _matches(text, r".*,.*\..*").any() else ","
            elif points.any() or _matches(text, _grouped(",", "."))[commas].all():
                raise fail(commas, _AMBIGUOUS)
            else:
                decimal = ","
        mark, point = (".", ",") if decimal == "," else (",", ".")
        ungrouped = rf"[+-]?((\d+[{point}]?\d*|[{point}]\d+)([eE][+-]?\d+)?|(?i:inf|infinity))"
        if (malformed := present & ~_matches(text, f"{ungrouped}|{_grouped(mark, point)}")).any():
            raise fail(malformed, f"is not a number with the decimal mark {point!r}.")
        return converted(pc.replace_substring(pc.replace_substring(text, mark, ""), ",", "."))
