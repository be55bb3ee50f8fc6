import json

import pandas as pd

import grnbridge as gb


def test_simulate_infer_evaluate(cli):
    assert cli("simulate", "--n-genes", 20, "--n-samples", 300)[0] == 0
    code, printed = cli("infer", "simulation/expression.tsv", "--method", "pc", "--alpha", 0.05, "-o", "net.tsv")
    assert code == 0
    assert "20 genes x 300 samples" in printed
    sim = gb.simulate(20, 300)
    expected = gb.infer(sim.expression, "pc", alpha=0.05)
    pd.testing.assert_frame_equal(pd.read_csv("net.tsv", sep="\t"), expected.edges, check_dtype=False)
    code, printed = cli("evaluate", "net.tsv", "simulation/gold.tsv", "--undirected", "--json")
    assert json.loads(printed)["tp"] == gb.evaluate(expected, sim.truth, directed=False).tp > 15


def test_demo_prints_a_score(cli):
    code, printed = cli("demo")
    assert code == 0
    assert float(printed.split("AUROC ")[1].split()[0]) > 0.9


def test_simulate_keeps_existing_files(cli, write):
    mine = write("mine", "expression.tsv")
    assert cli("simulate", "-o", ".")[0] == 1
    assert mine.read_text() == "mine"
