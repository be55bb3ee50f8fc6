"""What knowing the organism does for inference, activity, scores and plots."""

import logging

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import grnbridge as gb
from grnbridge.genes.tables import table_file

IDS = {"22059": "Trp53", "14281": "Fos", "20846": "Stat1", "20682": "Sox9", "14460": "Gata1", "12575": "Cdkn1a"}
HUMAN_PAIRS = [("TP53", "CDKN1A"), ("TP53", "FOS"), ("STAT1", "SOX9")]
OWN_PAIRS = [("22059", "12575"), ("22059", "14281"), ("20846", "20682")]


def expression(genes, samples=30):
    return pd.DataFrame(np.random.default_rng(0).normal(size=(samples, len(genes))), columns=list(genes))


@pytest.fixture(scope="module")
def network():
    return gb.infer(expression(IDS), regulators=["TP53", "Stat1"])


def test_results_keep_the_names_and_show_the_symbols(network):
    assert set(network.regulators) == {"22059", "20846"}
    assert network.symbols == network.record()["symbols"] == IDS
    assert network.edges.columns[-2:].tolist() == ["source_symbol", "target_symbol"]
    assert network.edges["target_symbol"].equals(network.edges["target"].map(IDS))
    assert "Organism: mouse, with Entrez ids" in repr(network.origin)


@pytest.mark.parametrize("suffix", ["tsv", "csv", "xlsx", "parquet", "graphml", "rds"])
def test_symbols_survive_files(network, suffix, tmp_path):
    network.write(tmp_path / f"net.{suffix}")
    back, columns = gb.read_network(tmp_path / f"net.{suffix}"), ["source", "target", "source_symbol", "target_symbol"]
    assert back.symbols == IDS
    assert back.edges[columns].to_numpy().tolist() == network.edges[columns].to_numpy().tolist()


def test_plots_and_the_report_show_symbols(network, tmp_path):
    ax = network.plot("Trp53", ax=Figure().subplots())
    assert set(IDS.values()) <= {text.get_text() for text in ax.texts}
    assert gb.plot_edge(network.origin, "22059", "Fos", Figure().subplots()).get_xlabel() == "Trp53"
    gb.report(network, tmp_path / "page.html", gold=HUMAN_PAIRS)
    assert "Cdkn1a" in (tmp_path / "page.html").read_text()


def test_a_human_prior_or_gold_standard_acts_as_one_in_the_own_names(network, caplog):
    x = expression(IDS)
    with caplog.at_level(logging.INFO, "grnbridge"):
        by_orthologs = gb.infer(x, prior=gb.make_prior(HUMAN_PAIRS), prior_weight=0.5)
    assert "5 as orthologs of human genes" in caplog.text
    pd.testing.assert_frame_equal(
        by_orthologs.edges, gb.infer(x, prior=gb.make_prior(OWN_PAIRS), prior_weight=0.5).edges
    )
    assert gb.evaluate(network, HUMAN_PAIRS).to_dict() == gb.evaluate(network, OWN_PAIRS).to_dict()
    human, own = (gb.activity(x, gb.make_prior(pairs), min_size=2) for pairs in (HUMAN_PAIRS, OWN_PAIRS))
    pd.testing.assert_frame_equal(human, own.rename(columns={"22059": "TP53"}))


def test_a_genome_gets_its_transcription_factors_and_a_panel_does_not():
    genes = pd.read_parquet(table_file("mouse"))["symbol"].drop_duplicates()[:2100]
    x = expression(genes, 12)
    assert set(gb.infer(x, top=10).regulators) == set(genes) & set(gb.transcription_factors("mouse"))
    assert gb.infer(x, top=10, organism="none").regulators is None
    assert gb.infer(x.iloc[:, :400], top=10).regulators is None


def test_leading_ribosomal_genes_are_named():
    with pytest.warns(gb.DataWarning, match="ribosomal or mitochondrial gene .*RPS4X"):
        gb.infer(expression(["RPS4X", "RPL10", "TP53", "FOS", "SOX9"]), regulators=["RPS4X", "TP53"])


def test_letter_case_is_named_as_the_cause_of_a_poor_match():
    with pytest.warns(gb.DataWarning, match="Only 1 of the 3 names .* letter case"):
        gb.infer(expression(["Qx1", "Qx2", "F9", "Zz4"]), regulators=["QX1", "QX2", "F9"])


def test_compound_names_of_any_organism_match_by_symbol():
    network = gb.infer(expression([f"Qx{k} ({800 + k})" for k in range(6)]), regulators=["Qx1"])
    assert network.regulators == ("Qx1 (801)",)


def test_an_anndata_in_memory_matches_as_its_file(tmp_path):
    anndata = pytest.importorskip("anndata")
    var = pd.DataFrame({"name": [f"Qx{k}" for k in range(6)]}, [f"id{k}" for k in range(6)])
    x = anndata.AnnData(expression(var.index).to_numpy(), var=var)
    x.write_h5ad(tmp_path / "x.h5ad")
    from_file = gb.infer(gb.read_expression(tmp_path / "x.h5ad", regulators=["Qx1"]), regulators=["Qx1"])
    pd.testing.assert_frame_equal(gb.infer(x, regulators=["Qx1"]).edges, from_file.edges)


def test_a_gene_that_mice_lack_is_no_source_in_mice():
    prior = gb.make_prior([("ZNF165", "FOS"), ("MYC", "FOS")])
    sources = set(gb.infer(expression(IDS), prior=prior, prior_weight=0.5).edges["source"])
    assert sources - set(IDS) == {"MYC"}
