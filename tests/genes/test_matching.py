"""Names are matched across ids, spellings and species, and never by guesswork."""

import pandas as pd
import pytest

import grnbridge as gb
from grnbridge.genes.matching import GeneNames
from grnbridge.genes.tables import RIBOSOMAL_OR_MITOCHONDRIAL, gene_table

HUMAN = ["TP53", "FOS", "STAT1", "SOX9"]
ENSEMBL = ["ENSG00000141510", "ENSG00000170345", "ENSG00000115415", "ENSG00000125398"]
ENTREZ = ["7157", "2353", "6772", "6662"]
MOUSE = ["Trp53", "Fos", "Stat1", "Sox9"]
FORMS = {
    "symbols": ("human", HUMAN),
    "entrez": ("human", ENTREZ),
    "ensembl": ("human", ENSEMBL),
    "versions": ("human", [f"{name}.12" for name in ENSEMBL]),
    "brackets": ("human", list(map("{} ({})".format, HUMAN, ENTREZ))),
    "tcga": ("human", list(map("{}|{}".format, HUMAN, ENTREZ))),
    "bar": ("human", list(map("{}.3|{}".format, ENSEMBL, HUMAN))),
    "underscore": ("human", list(map("{}_{}".format, ENSEMBL, HUMAN))),
    "mouse": ("mouse", MOUSE),
    "mouse entrez": ("mouse", ["22059", "14281", "20846", "20682"]),
}


def names_of(genes, organism=None):
    return GeneNames.of(pd.Index(genes), organism)


@pytest.mark.parametrize("form", FORMS)
def test_every_form_finds_every_other(form):
    organism, genes = FORMS[form]
    names = names_of(genes)
    assert names.organism == organism
    assert names.symbols(genes).tolist() == (HUMAN if organism == "human" else MOUSE)
    for _, other in FORMS.values():
        assert names.find([*other, "nothing"]).tolist() == [*genes, "nothing"]


def test_a_former_symbol_matches_unless_both_names_are_in_use():
    assert names_of([*HUMAN, "SEPTIN7"]).find(["SEPT7"]).tolist() == ["SEPTIN7"]
    assert names_of([*HUMAN, "SEPT7"]).find(["SEPTIN7"]).tolist() == ["SEPT7"]
    assert names_of([*HUMAN, "SEPTIN7"]).find(["SEPT7", "SEPTIN7"]).tolist() == ["SEPT7", "SEPTIN7"]


def test_a_gene_that_the_data_hold_twice_stays_unmatched():
    assert names_of([*ENSEMBL, f"{ENSEMBL[0]}.2"]).find(["TP53", "FOS"]).tolist() == ["TP53", ENSEMBL[1]]


def test_none_matches_only_equal_names():
    names = names_of(ENTREZ, "none")
    assert names.organism is None
    assert names.find(HUMAN).tolist() == HUMAN
    assert names.symbols(ENTREZ).tolist() == ENTREZ


@pytest.mark.parametrize(
    "genes",
    [range(500), ["ADH1", "GAL4", "GCN4", "CDC42", "ACT1", "TUB1", "SOD1", "HSF1"], ["lexA", "recA", "crp", "fis"]],
)
def test_other_names_are_no_known_organism(genes):
    assert names_of(genes).organism is None


def test_invented_names_load_no_table():
    gene_table.cache_clear()
    gb.infer(gb.simulate(12, 40).expression, regulators=["G1", "G2"])
    assert gene_table.cache_info().currsize == 0


def test_genes_are_told_from_labels():
    assert names_of(HUMAN).is_gene(["FOS", "MYC", "Gata1", "guide_7"]).tolist() == [True, True, True, False]


@pytest.mark.parametrize("organism", ["human", "mouse"])
def test_no_transcription_factor_is_ribosomal(organism):
    factors = pd.Index(gb.transcription_factors(organism))
    assert len(factors) > 1000
    assert not factors.str.match(RIBOSOMAL_OR_MITOCHONDRIAL).any()
