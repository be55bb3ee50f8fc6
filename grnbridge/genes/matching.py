"""Find a data set's genes under other names: ids, versions, compound names, former symbols and orthologs."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from grnbridge.choices import Organism
from grnbridge.core.names import as_names, log
from grnbridge.errors import DataWarning, check_choice, some
from grnbridge.genes.recognition import recognise_organism
from grnbridge.genes.spelling import Spelling, fits, looked_up, positions
from grnbridge.genes.tables import ORGANISMS, gene_table

_BY_ALIAS = "by a former symbol"


def _only_place(wanted: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Where each of these numbers is, or -1 if it is negative, absent or there twice."""
    single = np.flatnonzero(~pd.Index(among).duplicated(keep=False) & (among >= 0))
    return looked_up(single, pd.Index(among[single]).get_indexer(wanted))


def _only_place_of_text(wanted: pa.Array, among: pa.Array) -> np.ndarray:
    if wanted.null_count == len(wanted) or among.null_count == len(among):
        return np.full(len(wanted), -1)
    return _only_place(positions(wanted, among), positions(among, among))


@dataclass(frozen=True, eq=False)
class GeneNames:
    """The genes of a data set. Nothing is looked up until a question needs it."""

    genes: pd.Index
    stated: str | None = None
    annotated: pd.Index | None = None
    """Each gene's symbol, if the data came with them."""

    @classmethod
    def of(cls, genes: pd.Index, organism: str | None = None, symbols: pd.Index | None = None) -> "GeneNames":
        check_choice("organism", organism, (None, *get_args(Organism)))
        genes = as_names(genes, "gene")
        first = ~genes.duplicated()
        return cls(genes[first], organism, None if symbols is None else symbols[first])

    @cached_property
    def organism(self) -> str | None:
        if self.stated is not None:
            return None if self.stated == "none" else self.stated
        return recognise_organism(self.genes) or (
            None if self.annotated is None else recognise_organism(self.annotated.dropna())
        )

    @cached_property
    def _spelling(self) -> Spelling:
        own = Spelling.of(self.genes)
        if self.annotated is None:
            return own
        return own._replace(symbols=pa.array(self.annotated.to_numpy(object), pa.string(), from_pandas=True))

    @cached_property
    def _rows(self) -> np.ndarray:
        """Each gene's row in its organism's table, or -1."""
        if self.organism is None:
            return np.full(len(self.genes), -1)
        table = gene_table(self.organism)
        rows, former = self._spelling.rows(table), self._spelling.alias_rows(table)
        return np.where((rows < 0) & ~np.isin(former, rows), former, rows)

    @cached_property
    def _symbols(self) -> pd.Index:
        symbols = self._spelling.symbols
        if self.organism is not None and symbols.null_count:
            listed = gene_table(self.organism).symbols.take(pa.array(self._rows, mask=self._rows < 0))
            symbols = pc.coalesce(symbols, listed)
        return pd.Index(np.where(np.asarray(symbols.is_valid()), symbols.to_numpy(zero_copy_only=False), self.genes))

    @property
    def kind(self) -> str:
        """What most names are."""
        ids, symbols = Spelling.of(self.genes)
        if ids.null_count > len(ids) / 2:
            return "symbols"
        kind = "Ensembl ids" if fits(ids, "^ENS").mean() > 0.5 else "Entrez ids"
        return kind if symbols.null_count > len(ids) / 2 else f"symbols with {kind}"

    def _candidates(self, names: Spelling) -> Iterator[tuple[str, np.ndarray]]:
        """Each way to match, surest first, with the place among the genes that it gives each name."""
        own = self._spelling
        yield "by id", _only_place_of_text(names.ids, own.ids)
        by_symbol = _only_place_of_text(names.symbols, own.symbols)
        # Two Ensembl genes can share a symbol.
        other_gene = fits(names.ids, "^ENS") & looked_up(fits(own.ids, "^ENS"), by_symbol, False)
        yield "by symbol", np.where(other_gene, -1, by_symbol)
        if self.organism is None:
            return
        table = gene_table(self.organism)
        rows = names.rows(table)
        yield "through the gene table", _only_place(rows, self._rows)
        others = {name: gene_table(name) for name in ORGANISMS if name != self.organism}
        human = looked_up(np.where(table.human > 0, table.human, -1), self._rows)
        known = rows >= 0
        for name, other in others.items():
            theirs = np.where(known, -1, names.rows(other))
            yield f"as orthologs of {name} genes", _only_place(looked_up(other.human, theirs), human)
            known |= theirs >= 0
        yield _BY_ALIAS, _only_place(np.where(known, -1, names.alias_rows(table)), self._rows)
        for other in others.values():
            yield _BY_ALIAS, _only_place(looked_up(other.human, np.where(known, -1, names.alias_rows(other))), human)

    def _places(self, names: pd.Index) -> tuple[np.ndarray, dict[str, int]]:
        """For distinct names: each one's place among the genes or -1, and how many each way found."""
        places, ways = self.genes.get_indexer(names), dict[str, int]()
        rest = np.flatnonzero(places < 0)
        if self.stated == "none" or not len(rest):
            return places, ways
        for way, found in self._candidates(Spelling.of(names[rest])):
            new = (places[rest] < 0) & (found >= 0)
            if way == _BY_ALIAS:
                # A list that has both names holds them for two genes.
                new &= ~np.isin(found, places) & ~pd.Index(found).duplicated(keep=False)
            if new.any():
                places[rest[new]], ways[way] = found[new], ways.get(way, 0) + int(new.sum())
            if (places >= 0).all():
                break
        return places, ways

    def _renamed(self, names: pd.Index, places: np.ndarray) -> pd.Index:
        return names.where(places < 0, self.genes[places]) if len(self.genes) else names

    def find(self, names: Iterable[object]) -> pd.Index:
        """For each name the data's own name of that gene, or else the name unchanged."""
        codes, distinct = as_names(names, "gene").factorize()
        return self._renamed(distinct, self._places(distinct)[0])[codes]

    def match(self, names: Iterable[object], what: str, warn: bool = True) -> pd.Index:
        """As `find`, but it says how the names were found, and warns if letter case hides most of them."""
        codes, distinct = as_names(names, what).factorize()
        places, ways = self._places(distinct)
        count = int((places >= 0).sum())
        if ways:
            ways = {"as they are": count - sum(ways.values())} | ways
            told = ", ".join(f"{number:,} {way}" for way, number in ways.items() if number)
            log.info(f"Matched {count:,} of the {len(distinct):,} names in the {what}: {told}")
        # With no match at all, the caller's error names the cause.
        if warn and 0 < count < len(distinct):
            absent = distinct[places < 0]
            other_case = absent[absent.str.casefold().isin(self.genes.delete(places[places >= 0]).str.casefold())]
            if len(other_case) > count / 10:
                warnings.warn(
                    f"Only {count:,} of the {len(distinct):,} names in the {what} are among the genes. Another "
                    f"{len(other_case):,} differ in letter case ({some(other_case, 3)}): write both in the same case.",
                    DataWarning,
                    3,
                )
        return self._renamed(distinct, places)[codes]

    def is_gene(self, names: Iterable[object]) -> np.ndarray:
        """Whether each name is a gene of the data, or a known gene of any organism in the tables."""
        codes, distinct = as_names(names, "gene").factorize()
        known = self._places(distinct)[0] >= 0
        if self.stated != "none" and not known.all():
            spelling = Spelling.of(distinct)
            for table in map(gene_table, ORGANISMS):
                known |= spelling.rows(table) >= 0
                if self.organism is not None:
                    known |= spelling.alias_rows(table) >= 0
        return known[codes]

    def is_foreign(self, names: Iterable[object]) -> np.ndarray:
        """Whether each name is a gene of another organism only, without an ortholog in that of the data."""
        listed = as_names(names, "gene")
        foreign = np.zeros(len(listed), bool)
        if self.organism is None:
            return foreign
        spelling, table = Spelling.of(listed), gene_table(self.organism)
        for other in map(gene_table, ORGANISMS):
            rows = spelling.rows(other)
            foreign |= (rows >= 0) & ~np.isin(looked_up(other.human, rows), table.human[table.human > 0])
        return foreign & (spelling.rows(table) < 0) & ~listed.isin(self.genes)

    def symbols(self, names: Iterable[object]) -> pd.Index:
        """The symbol of each gene of the data that is named by an id. Other names stay as they are."""
        listed = as_names(names, "gene")
        if self.stated == "none" or not len(self.genes):
            return listed
        places = self.genes.get_indexer(listed)
        return listed.where(places < 0, self._symbols[places])

    def transcription_factors(self) -> pd.Index:
        """Those among the genes, under the data's names."""
        if self.organism is None:
            return self.genes[:0]
        return self.genes[looked_up(gene_table(self.organism).is_factor, self._rows, False)]
