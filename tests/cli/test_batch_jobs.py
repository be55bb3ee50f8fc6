"""What a job on a shared machine needs: bounded output, silence, and no partial files."""

import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import grnbridge as gb
from grnbridge import choices
from grnbridge.cli import limits


@pytest.fixture
def x(cli):
    table = gb.simulate(12, 60).expression.T.rename_axis("gene")
    table.to_csv("x.tsv", sep="\t")
    return table


def files():
    return {file.name: file.read_bytes() for file in Path().iterdir()}


@pytest.mark.parametrize("options", [(), ("--method", "ggm"), ("--method", "ggm", "--bootstraps", 4)])
def test_the_default_keeps_the_head_of_the_whole_list(cli, x, monkeypatch, options):
    assert cli("infer", "x.tsv", "--top", "all", "-o", "all.tsv", *options)[0] == 0
    whole = gb.read_network("all.tsv")
    for top in (5, len(whole)):
        monkeypatch.setattr(choices, "COMMAND_TOP", top)
        printed = cli("infer", "x.tsv", *options)[1]
        kept = gb.read_network("network.tsv")
        pd.testing.assert_frame_equal(kept.edges, whole.edges.head(top), check_exact=True)
        assert ("--top all" in printed) == (top == 5)
        assert kept.options["top"] == (5 if top == 5 else None)
    monkeypatch.setattr(choices, "COMMAND_TOP", 5)
    for top, count in (("all", len(whole)), (9, 9)):
        assert f"Wrote {count} edges" in cli("infer", "x.tsv", "--top", top, *options)[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("x.tsv -o net.xlsx --top all", "can have 132"),
        ("x.tsv -o net.xlsx --top 60 --method ggm", "can have 60"),
        ("tabs.csv -o net.sif", "names with tabs"),
        ("tabs.csv -o net.gmt", "names with tabs"),
        ("x.tsv -o taken.tsv", "is a folder"),
        ("x.tsv --top many", "or all"),
    ],
)
def test_what_cannot_be_written_is_refused_before_the_work(cli, x, monkeypatch, arguments, message):
    x.rename({x.index[0]: "a\tb"}).to_csv("tabs.csv", quoting=2)
    Path("taken.tsv.meta.json").mkdir()
    monkeypatch.setattr(limits, "WORKSHEET_ROWS", 50)
    monkeypatch.setattr(gb, "infer", lambda *_, **__: pytest.fail("The work began."))
    code, printed = cli("infer", *arguments.split())
    assert code == 1
    assert message in printed


@pytest.mark.parametrize("suffix", ["tsv", "csv.gz", "tsv.bz2", "parquet", "graphml", "sif", "gmt", "rds", "xlsx"])
def test_a_full_disk_gives_a_plain_error_and_leaves_the_old_file(cli, x, suffix):
    resource = pytest.importorskip("resource")
    assert cli("infer", "x.tsv", "-o", f"net.{suffix}")[0] == 0
    before, limit = files(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20, limit[1]))
    try:
        outcome = cli("infer", "x.tsv", "-o", f"net.{suffix}", "--top", 100, "--quiet")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    assert outcome == (1, f"Error: Cannot write net.{suffix}: file too large.\n")
    assert files() == before


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without notice.")
def test_sigterm_leaves_no_partial_file(write):
    old = write("old")
    program = (
        "import signal, sys\n"
        "from grnbridge.runtime.atomic import replacing\n"
        "with replacing(sys.argv[1]) as draft:\n"
        "    draft.write_text('half')\n"
        "    signal.raise_signal(signal.SIGTERM)\n"
    )
    assert subprocess.run([sys.executable, "-c", program, old]).returncode == -signal.SIGTERM
    assert [file.read_text() for file in old.parent.iterdir()] == ["old"]


def test_quiet_leaves_only_warnings(cli, x, monkeypatch):
    assert cli("simulate", "--quiet") == (0, "")
    assert cli("infer", "x.tsv", "--quiet", "--bootstraps", 3) == (0, "")
    monkeypatch.setattr(choices, "COMMAND_TOP", 5)
    assert cli("infer", "x.tsv", "-q")[1] == "Warning: only the best 5 edges are kept; --top all keeps every one.\n"
    assert "Wrote" in cli("report", "network.tsv")[1]


def test_activity_says_each_thing_once(cli, x):
    x.iloc[0], x.iloc[1, 0] = 1.0, None
    x.to_csv("x.tsv", sep="\t")
    code, printed = cli("activity", "x.tsv", "--missing", "drop_genes", "--min-size", 1)
    assert code == 0
    assert "Warning" in printed
    assert len(set(printed.splitlines())) == len(printed.splitlines())
