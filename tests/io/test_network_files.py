from pathlib import Path

import networkx as nx
import openpyxl
import pandas as pd
import pytest

import grnbridge as gb
from grnbridge.io.networks import network_files

NAMES = ["=1+1", "SEPT2", "007", "NA", "<b>&é", 'a,"b"', "'quoted", "#1", "-x", "two words", "{=A1}"]


@pytest.fixture
def network(x):
    x = x.rename(columns=dict(zip(x.columns, NAMES, strict=False)))
    return gb.infer(x, "pc", alpha=0.2, regulators=x.columns[:11], seed=4, separating_sets=True)


@pytest.mark.parametrize("suffix", ["tsv", "csv", "tsv.gz", "parquet", "graphml", "rds", "xlsx"])
@pytest.mark.parametrize("rows", [None, 0])
def test_a_written_network_reads_back_whole(network, tmp_path, suffix, rows):
    network.edges = network.edges.iloc[:rows]
    network.write(tmp_path / f"net.{suffix}")
    back = gb.read_network(tmp_path / f"net.{suffix}")
    pd.testing.assert_frame_equal(back.edges, network.edges, check_exact=True, check_dtype=rows is None)
    assert back.record() == network.record()
    assert (back.method, back.options["alpha"], back.seed, back.version) == ("pc", 0.2, 4, gb.__version__)


def test_files_of_format_1_still_open():
    network = gb.read_network(Path(__file__).with_name("format_1.tsv"))
    assert (network.method, network.regulators, len(network.genes)) == ("consensus", ("G1", "G2"), 5)
    assert list(network.edges.columns) == ["source", "target", "score", "directed", "sign", "prior", "support"]


def test_names_stay_text_in_spreadsheets(network, tmp_path):
    network.write(tmp_path / "net.csv")
    network.write(tmp_path / "net.xlsx")
    names = pd.read_csv(tmp_path / "net.csv", dtype=str, keep_default_na=False).iloc[:, :2].stack()
    assert "'=1+1" in set(names)
    assert not names.str.match("[=+@-]").any()
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "net.xlsx").active["A:B"] for cell in row]
    assert {cell.data_type for cell in cells} == {"s"}


def test_exports(network, tmp_path):
    both_ways = 2 * len(network) - network.edges["directed"].sum()
    network.write(tmp_path / "adjacencies.tsv", "scenic")
    table = pd.read_csv(tmp_path / "adjacencies.tsv", sep="\t")
    assert (list(table.columns), len(table)) == (["TF", "target", "importance"], both_ways)
    network.write(tmp_path / "net.sif")
    assert [line.split("\t")[::2] for line in (tmp_path / "net.sif").read_text().splitlines()] == network.edges.iloc[
        :, :2
    ].to_numpy().tolist()
    graph = network.to_networkx()
    assert (len(graph), graph.number_of_edges()) == (14, both_ways)
    nx.write_graphml(nx.DiGraph(graph.edges(data=True)), tmp_path / "other.graphml")
    assert gb.shd(gb.read_network(tmp_path / "other.graphml"), network) == 0


def test_an_edited_table_is_read_without_its_record(network, tmp_path):
    file = tmp_path / "net.tsv"
    network.write(file)
    file.write_text("".join(file.read_text().splitlines(keepends=True)[:4]))
    with pytest.warns(gb.DataWarning, match="does not describe"):
        assert gb.read_network(file).method is None


def test_a_failed_write_leaves_the_old_file(network, write, monkeypatch):
    def fail_midway(edges, path, separator):
        path.write_text("half")
        raise OSError("disk full")

    monkeypatch.setattr(network_files, "write_delimited", fail_midway)
    file = write("old", "net.tsv")
    with pytest.raises(OSError, match="disk full"):
        network.write(file)
    assert [(path.name, path.read_text()) for path in file.parent.iterdir()] == [("net.tsv", "old")]


def test_an_input_is_never_replaced(x, write):
    file = write(x.to_csv(index_label="sample"), "x.csv")
    file.with_name("link.csv").symlink_to(file)
    with pytest.raises(gb.InputError, match="is an input"):
        gb.infer(gb.read_expression(file)).write(file.with_name("link.csv"))


def test_a_damaged_parquet_file_is_named(write):
    with pytest.raises(gb.InputError, match=r"net\.parquet: not a readable Parquet file"):
        gb.read_network(write(b"PAR1 cut short", "net.parquet"))


@pytest.mark.parametrize(
    ("name", "format", "separator"),
    [
        ("a.csv.b.tsv", None, "\t"),
        ("a.csv.b.tsv.gz", None, "\t"),
        ("a.tsv.b.csv", None, ","),
        ("a.csv", "tsv", "\t"),
        ("a.csv.b.tsv", "scenic", "\t"),
        ("a.csv.gz", "scenic", ","),
    ],
)
def test_the_format_or_else_the_last_suffix_sets_the_separator(tmp_path, name, format, separator):
    gb.Network([("a", "b", 0.5)]).write(tmp_path / name, format)
    assert pd.read_csv(tmp_path / name, sep=separator).iloc[0, :3].tolist() == ["a", "b", 0.5]


def test_a_stored_network_keeps_the_version_that_says_what_its_q_values_mean(tmp_path):
    old = gb.read_network(Path(__file__).with_name("format_1.tsv"))
    old.write(tmp_path / "again.parquet")
    assert gb.read_network(tmp_path / "again.parquet").record()["format"] == 1
    assert gb.infer(gb.simulate(5, 20).expression).record()["format"] == 2


@pytest.mark.parametrize("suffix", ["tsv", "csv", "parquet", "graphml", "rds", "xlsx"])
def test_fold_changes_and_marks_read_back(tmp_path, suffix):
    sim = gb.simulate(8, 12, knockouts=2, replicates=3)
    with pytest.warns(gb.DataWarning, match="not measured"):
        network = gb.infer(sim.expression.drop(columns=sim.design["perturbed"].iloc[-1]), design=sim.design)
    assert 0 < network.edges["log2_fold_change"].count() < len(network)
    network.write(tmp_path / f"net.{suffix}")
    pd.testing.assert_frame_equal(gb.read_network(tmp_path / f"net.{suffix}").edges, network.edges)
