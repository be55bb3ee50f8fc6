"""The signs, grades and references of curated resources, as numbers."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

# Bits, so that what several cells say of one pair can be joined.
UP, DOWN = 1, 2
BOTH = UP | DOWN
SIGN_WORDS = (
    dict.fromkeys(("activation", "activates", "activator", "stimulation", "stimulates"), UP)
    | dict.fromkeys(("repression", "represses", "repressor", "inhibition", "inhibits", "inhibitor"), DOWN)
    | {"dual": BOTH}
)
UNITS = {"1", "+1", "1.0", "-1", "-1.0"}
SIGNS = (
    SIGN_WORDS
    | {unit: DOWN if unit.startswith("-") else UP for unit in UNITS}
    | {"+": UP, "positive": UP, "-": DOWN, "\N{MINUS SIGN}": DOWN, "negative": DOWN}
    | dict.fromkeys(("+-", "-+", "+/-", "-/+"), BOTH)
    | dict.fromkeys(("?", "unknown", "0", "0.0"), 0)
)
# Worst first. The last is short for the one before it.
_GRADE_SCALES = (
    ("e", "d", "c", "b", "a"),
    ("low", "medium", "high"),
    ("weak", "strong", "confirmed"),
    ("w", "s", "c"),
)
_UNGRADED = {"", "?", "unknown"}
_PUBMED_IDS = re.compile(r"\d{1,8}(\s*[;|]\s*\d{1,8}|,\s*\d{6,8})*;?")
_CODES = re.compile(r"[^\s,]+(,\s*[^\s,]+)*")
_BRACKETED_CODES = re.compile(r"\[([a-z][\w-]*(,\s*[a-z][\w-]*)*)?\]")


def sign_of(cell: str) -> int:
    return SIGNS.get(unicodedata.normalize("NFKC", cell).lower().rstrip("."), 0)


def _grades(cell: str) -> set[str]:
    return {grade.strip() for grade in re.split("[;,]", cell.lower())} - _UNGRADED


def grade_scale(cells: Iterable[str]) -> tuple[str, ...] | None:
    used = set().union(*map(_grades, cells))
    return next((scale for scale in _GRADE_SCALES if used and used <= set(scale)), None)


def grade_steps(cells: list[str], scale: tuple[str, ...]) -> np.ndarray:
    """How far the best grade in each cell stands above the lowest of the scale."""
    return np.array([max(map(scale.index, _grades(cell)), default=0) for cell in cells], int)


def are_references(cells: set[str], unnamed: bool) -> bool:
    """Whether the cells are PubMed ids, or evidence codes in brackets. Under a name, only lists of ids are sure."""
    if cells and all(map(_PUBMED_IDS.fullmatch, cells)):
        # Nearly all PubMed ids have seven or eight digits, and counts seldom do.
        ids = re.findall(r"\d+", " ".join(cells))
        return np.mean([len(number) >= 7 for number in ids]).item() >= 0.75 and (unnamed or len(ids) > len(cells))
    return unnamed and bool(cells) and all(map(_BRACKETED_CODES.fullmatch, cells))


def pair_keys(edges: pd.DataFrame) -> np.ndarray:
    (source, _), (target, targets) = (pd.factorize(edges[end]) for end in ("source", "target"))
    return source * len(targets) + target


def count_references(cells: pd.Index, codes: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """For each row, the distinct references in all rows of its pair. Row k holds `cells[codes[k]]`."""
    # A comma separates codes, but not the parts of a citation.
    commas = all(_CODES.fullmatch(cell) for cell in cells[:1000].tolist() if "," in cell)
    text = pc.utf8_trim(pa.array(cells.array, pa.string()), "[]")
    for separator in "|," if commas else "|":
        text = pc.replace_substring(text, separator, ";")
    lists = pc.split_pattern(text, ";").take(codes)
    items = pc.dictionary_encode(pc.utf8_trim_whitespace(lists.flatten()))
    filled = ~pc.is_in(items.dictionary, pa.array(["", "-", "?"])).to_numpy(zero_copy_only=False)
    item, n_items = items.indices.to_numpy(), max(len(filled), 1)
    pair = np.unique(pairs, return_inverse=True)[1]
    cited = np.sort((pair[pc.list_parent_indices(lists).to_numpy()] * n_items + item)[filled[item]])
    return np.bincount(cited[np.diff(cited, prepend=-1) > 0] // n_items, minlength=len(pairs))[pair]


def belief_from(points: np.ndarray) -> np.ndarray:
    """Laplace's rule of succession, with being listed as the first success: 2/3, 3/4, 4/5 and so on."""
    return (points + 2) / (points + 3)


def contradicted(signs: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """The rows whose pair is listed with both signs."""
    pair = np.unique(pairs, return_inverse=True)[1]
    return ((np.bincount(pair, signs > 0) > 0) & (np.bincount(pair, signs < 0) > 0))[pair]
