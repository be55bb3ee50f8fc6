import json
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest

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


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("infer nothing.tsv", "no such file"),
        ("infer simulation/gold.tsv", "no expression table"),
        ("infer simulation/expression.tsv -o simulation/../simulation/expression.tsv", "is an input"),
        ("infer simulation/expression.tsv -o nowhere/net.tsv", "does not exist"),
        ("infer simulation/expression.tsv -o net.pdf", "suffix"),
        ("infer simulation/expression.tsv --method ggm --prior simulation/gold.tsv", "no option prior"),
        ("infer simulation/expression.tsv --method clr --option bins=many", "bins must be"),
        ("infer simulation/expression.tsv --option colour=1", "no option colour"),
        ("infer simulation/expression.tsv --option x=1", "cannot set x"),
        ("infer simulation/expression.tsv --reliability 0.5", "one reliability for each prior"),
        ("report simulation/gold.tsv -o simulation/gold.tsv", "is an input"),
        ("evaluate simulation/gold.tsv simulation/gold.tsv --top 0", "top must be"),
    ],
)
def test_a_mistake_gets_a_message(cli, arguments, message):
    cli("simulate", "--genes", 8, "--samples", 20)
    code, printed = cli(*arguments.split())
    assert code == 1
    assert message in printed


@pytest.mark.parametrize("method", ["--method relevance --measure hhg", "--method pc --threshold 0.00001"])
def test_ctrl_c_ends_a_run_of_hours_and_leaves_no_output(cli, tmp_path, method):
    cli("simulate", "--genes", 400, "--samples", 3000)
    command = [sys.executable, "-m", "grnbridge", "infer", "simulation/expression.tsv", *method.split()]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        try:
            process.stderr.readline()
            time.sleep(2)
            process.send_signal(signal.SIGINT)
            printed = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert (process.returncode, "Traceback" in printed) == (130, False)
    assert [path.name for path in tmp_path.iterdir()] == ["simulation"]
