"""Gene names as text, and matching one list of them to another."""

import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from os import PathLike
from typing import Protocol

import numpy as np
import pandas as pd

from grnbridge.errors import InputError, some

log = logging.getLogger("grnbridge")


class GeneLookup(Protocol):
    """What an experiment knows of its genes' names; `genes.matching.GeneNames` provides it."""

    @property
    def organism(self) -> str | None: ...
    @property
    def kind(self) -> str: ...
    def find(self, names: Iterable[object]) -> pd.Index: ...
    def match(self, names: Iterable[object], what: str) -> pd.Index: ...
    def is_gene(self, names: Iterable[object]) -> np.ndarray: ...
    def is_foreign(self, names: Iterable[object]) -> np.ndarray: ...
    def symbols(self, names: Iterable[object]) -> pd.Index: ...
    def transcription_factors(self) -> pd.Index: ...


def _text(name: object) -> str:
    # pandas and spreadsheets turn the id 7157 into 7157.0.
    return str(int(name)) if isinstance(name, float) and name.is_integer() else str(name)


def as_names(names: Iterable[object], what: str) -> pd.Index:
    if isinstance(names, str | PathLike):
        raise InputError(f"Expected a list of {what} names, got {str(names)!r}; read a file with read_regulators().")
    if isinstance(names, pd.DataFrame):
        raise InputError(f"Expected a list of {what} names, got a DataFrame; pass one of its columns.")
    index = names if isinstance(names, pd.Index) else pd.Index(names if isinstance(names, pd.Series) else list(names))
    index = index.to_flat_index()
    if index.hasnans:
        raise InputError(f"The {what} name at position {index.isna().argmax() + 1} is missing.")
    if index.inferred_type != "string":
        return pd.Index([_text(name) for name in index])
    return index.rename(None)


def changed_names(old: pd.Index, new: pd.Index) -> dict[str, str]:
    differs = old != new
    return dict(zip(old[differs].tolist(), new[differs].tolist(), strict=True))


def with_ends_renamed(pairs: pd.DataFrame, names: Mapping[str, str]) -> pd.DataFrame:
    """With other names for some sources and targets."""
    ends = {}
    for end in ("source", "target"):
        codes, distinct = pd.factorize(pairs[end])
        ends[end] = pd.Index([names.get(name, name) for name in distinct], dtype=object)[codes]
    return pairs.assign(**ends)


def _unversioned(name: str) -> str:
    return re.sub(r"\.\d+$", "", name).casefold()


def explain_mismatch(names: pd.Index, genes: pd.Index, samples: Iterable[object], what: str) -> InputError:
    if len(names) == 0:
        return InputError(f"There are no names in the {what}.")
    if not set(names).isdisjoint(map(str, samples)):
        cause = "They match the sample names, so the orientation is wrong: set genes_in (--genes-in) or transpose."
    elif not {name.casefold() for name in names}.isdisjoint(gene.casefold() for gene in genes):
        cause = "They differ in letter case: write both in the same case."
    elif not set(map(_unversioned, names)).isdisjoint(map(_unversioned, genes)):
        cause = "They differ in version suffixes, as in ENSG00000141510.17: remove those from both."
    else:
        cause = "Check that both use the same identifiers (gene_column), and the orientation (genes_in)."
    return InputError(f"No name in the {what} ({some(names, 3)}) is among the genes ({some(genes, 3)}). {cause}")


def match_names(names: Iterable[object], genes: pd.Index, samples: Iterable[object], what: str) -> np.ndarray:
    """Which genes are listed. The overlap is logged, and none at all is an error."""
    listed = as_names(names, what).unique()
    found = genes.isin(listed)
    if not found.any():
        raise explain_mismatch(listed, genes, samples, what)
    absent = listed[~listed.isin(genes)]
    rest = f"; not found: {some(absent)}" if len(absent) else ""
    log.info(f"{found.sum():,} of {len(listed):,} {what} are among the genes{rest}")
    return found


_DIGITS = re.compile(r"[0-9]+")


def name_order(names: pd.Index) -> np.ndarray:
    """Sort names with their numbers read as numbers: G2 comes before G10."""
    keys = list(map(_sort_key, names.tolist()))
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), np.intp)


@lru_cache(2**17)
def _sort_key(name: object) -> str:
    """Remembered, since one run sorts its genes several times."""
    return f"{_DIGITS.sub(lambda digits: digits[0].zfill(24), str(name))}\0{name}"


def make_unique(names: Sequence[str]) -> list[str]:
    """Repeats of A become A.1, A.2 and so on, skipping names that are taken."""
    taken, seen, unique = set(names), set(), []
    for name in names:
        new, number = name, 0
        while new in seen or (number and new in taken):
            number += 1
            new = f"{name}.{number}"
        seen.add(new)
        unique.append(new)
    return unique


def plain(name: str) -> str:
    """A column name without case, spaces and punctuation, for comparing it with known ones."""
    return re.sub(r"[\W_]+", "", name).casefold()
