"""Build the tables in grnbridge/genes from org.Hs.eg.db and babelgene; see docs/genes.md.

python tools/build_gene_tables.py org.Hs.eg.sqlite R_LIBRARY/babelgene
"""

import argparse
import io
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pandas as pd
import pyarrow as pa

from grnbridge.genes.tables import NUMBERED, RIBOSOMAL_OR_MITOCHONDRIAL, table_file

# Each organism's NCBI taxon.
ORGANISMS = {
    "human": 9606,
    "mouse": 10090,
}
_DNA_BINDING_FACTOR = "GO:0003700"
# Of the twelve databases that babelgene pools; its own default.
_LEAST_SUPPORT = 3
_EXPORT = """given <- commandArgs(TRUE); lazyLoad(file.path(given[1], "R", "sysdata")) -> loaded
write.csv(orthologs_df[orthologs_df$taxon_id == given[2], ], row.names = FALSE)"""


def _unambiguous(pairs: pd.DataFrame, genes: pd.DataFrame) -> list[list[str]]:
    """For each gene, those names of the (entrez, name) pairs that no other gene has."""
    single = pairs.dropna().drop_duplicates().drop_duplicates("name", keep=False)
    lists = single.groupby("entrez")["name"].agg(sorted).to_dict()
    return [lists.get(entrez, []) for entrez in genes["entrez"]]


def human_genes(database: Path) -> pd.DataFrame:
    with closing(sqlite3.connect(f"{database.resolve().as_uri()}?mode=ro", uri=True)) as connection:

        def selected(columns: str, rest: str) -> pd.DataFrame:
            return pd.read_sql(f"select gene_id as entrez, {columns} from genes natural join {rest}", connection)

        genes = selected("symbol", "gene_info natural join genetype where gene_type != 'biological-region'")
        ensembl, aliases = selected("ensembl_id as name", "ensembl"), selected("alias_symbol as name", "alias")
        factors = selected("go_id", f"go_mf_all where go_id = '{_DNA_BINDING_FACTOR}'")
    # An id that a gene shares with its read-through or its pseudogene belongs to the named, older entry.
    ensembl = ensembl[ensembl["entrez"].isin(genes["entrez"])]
    ensembl = ensembl.sort_values("entrez", key=lambda ids: ids.astype(int)).drop_duplicates("name")
    unfit = aliases["name"].isin(genes["symbol"]) | aliases["name"].str.contains(rf"{NUMBERED}|^[\d.]+$|^..$")
    return genes.assign(
        ensembl=_unambiguous(ensembl, genes),
        aliases=_unambiguous(aliases[~unfit], genes),
        human=genes["entrez"].astype(int),
        factor=genes["entrez"].isin(factors["entrez"]) & ~genes["symbol"].str.match(RIBOSOMAL_OR_MITOCHONDRIAL),
    )


def genes_by_orthology(babelgene: Path, taxon: int, human: pd.DataFrame) -> pd.DataFrame:
    text = subprocess.check_output(["Rscript", "-e", _EXPORT.replace("\n", "; "), babelgene, str(taxon)], text=True)
    pairs = pd.read_csv(io.StringIO(text), dtype={"entrez": str}).dropna(subset=["entrez", "symbol"])
    genes = pairs.sort_values("support_n", ascending=False, kind="stable")[["entrez", "symbol"]]
    genes = genes.drop_duplicates("entrez")
    ensembl = _unambiguous(pairs[["entrez", "ensembl"]].rename(columns={"ensembl": "name"}), genes)
    # Orthologs are each other's best supported partner. A shared symbol breaks a tie; other ties give none.
    pairs["merit"] = pairs["support_n"] + (pairs["symbol"].str.upper() == pairs["human_symbol"].str.upper()) / 2
    best = pairs["support_n"] >= _LEAST_SUPPORT
    for side in ("entrez", "human_entrez"):
        best &= pairs["merit"] == pairs.groupby(side)["merit"].transform("max")
    pairs = pairs[best].drop_duplicates(["entrez", "human_entrez"])
    pairs = pairs[~pairs["entrez"].duplicated(keep=False) & ~pairs["human_entrez"].duplicated(keep=False)]
    ortholog = genes["entrez"].map(pairs.set_index("entrez")["human_entrez"]).fillna(0).astype(int)
    factor = ortholog.isin(human["human"][human["factor"]])
    return genes.assign(ensembl=ensembl, aliases=[[]] * len(genes), human=ortholog, factor=factor)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path)
    parser.add_argument("babelgene", type=Path)
    given = parser.parse_args()
    text, texts = pa.string(), pa.list_(pa.string())
    columns = {"entrez": text, "symbol": text, "ensembl": texts, "aliases": texts, "human": pa.int32()}
    schema = pa.schema(columns | {"factor": pa.bool_()})
    human = human_genes(given.database)
    for organism, taxon in ORGANISMS.items():
        genes = human if organism == "human" else genes_by_orthology(given.babelgene, taxon, human)
        # Of two genes with one symbol, the older entry comes first, and is the one that a look-up finds.
        genes = genes.sort_values("entrez", key=lambda ids: ids.astype(int))
        options = {"compression": "zstd", "compression_level": 19, "use_dictionary": False}
        genes.to_parquet(table_file(organism), index=False, schema=schema, **options)
        print(f"{organism}: {len(genes):,} genes, {(genes['human'] > 0).sum():,} with a human ortholog,", end=" ")
        print(f"{genes['factor'].sum():,} transcription factors")


if __name__ == "__main__":
    main()
