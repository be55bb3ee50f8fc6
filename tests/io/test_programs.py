"""The tables of other programs keep their directions, signs and targets."""

import shutil
import subprocess

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import grnbridge as gb
from grnbridge.io.networks.regulons import regulons_from
from grnbridge.io.tables.lines import Lines

SIGNED = [("A1", "B1", 1), ("A1", "C1", -1)]
UNSIGNED = [("A1", "B1", 0), ("A1", "C1", 0)]
TABLES = {
    "viper": ("Regulator,Target,MoA,likelihood\nA1,C1,-0.9,0.2\nA1,B1,0.1,0.8\n", SIGNED),
    "dorothea": ("tf,confidence,target,mor,likelihood\nA1,C,C1,-1,1\nA1,A,B1,1,1\n", SIGNED),
    "pyscenic": ("TF,target,importance,regulation,rho\nA1,C1,0.2,-1,-0.7\nA1,B1,0.9,1,0.1\n", SIGNED),
    "omnipath": (
        "source,target,source_genesymbol,target_genesymbol,is_directed,is_stimulation,is_inhibition,"
        "consensus_stimulation,consensus_inhibition,curation_effort\nP1,P2,A1,B1,1,1,1,1,0,7\nP1,P3,A1,C1,1,0,1,0,1,3\n",
        SIGNED,
    ),
    "sceptre": (
        "response_id,grna_target,p_value,log_2_fold_change\nC1,A1,0.01,0.5\nB1,A1,0.001,-0.2\n",
        SIGNED,
    ),
    "regulondb": (
        '2)regulatorName,3)RegulatorGeneName,5)regulatedName,6)function\nAB,"a, b",c,-\n',
        [("a", "c", -1), ("b", "c", -1)],
    ),
    "chea3": ('Rank,TF,Score,Overlapping_Genes\n2,D1,9.5,B1\n1,A1,3.5,"B1,C1"\n', [*UNSIGNED, ("D1", "B1", 0)]),
}
MOTIFS = """,,Enrichment,Enrichment,Enrichment
,,NES,Context,TargetGenes
TF,MotifID,,,
A1,m1,3.1,"frozenset({'activating', 'top50'})","[('B1', 0.5)]"
A1,m2,3.2,"frozenset({'activating'})","[('B1', np.float64(2.5))]"
A1,m3,3.3,"frozenset({'repressing'})","[('C1', 1.5)]"
"""


def links(found):
    return list(found.edges[["source", "target", "sign"]].itertuples(index=False, name=None))


def saved(folder, text, name="table.csv"):
    (folder / name).write_text(text)
    return folder / name


@pytest.mark.parametrize("program", TABLES)
def test_a_programs_table_is_read_best_first_from_a_file_or_a_frame(program, tmp_path):
    text, expected = TABLES[program]
    file = saved(tmp_path, text)
    assert links(gb.read_network(file)) == links(gb.Network(pd.read_csv(file))) == expected
    assert sorted(links(gb.read_prior(file))) == expected


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("ctx.csv", MOTIFS, SIGNED),
        ("ctx.gmt", "A1(+),\t,tf=A1,score=2,\tB1\nA1(-),\t,tf=A1,score=1,\tC1\n", SIGNED),
        ("bare.gmt", "A1\tB1\tC1\n", UNSIGNED),
        ("described.gmt", "A1\tna\tB1\tC1\n", UNSIGNED),
        ("chea.txt", "A1 12345678 ChIP-Seq X Human\t\tB1,1.0\tC1,1.0\nA1_23456789_CHIPSEQ\t\tB1\n", UNSIGNED),
    ],
)
def test_sets_of_targets(name, text, expected, tmp_path):
    assert links(gb.read_network(saved(tmp_path, text, name))) == expected


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_a_viper_regulon_object(tmp_path):
    regulon = "structure(list(A1 = list(tfmode = c(C1 = -1, B1 = 0.3), likelihood = c(0.2, 0.9))), class = 'regulon')"
    subprocess.run(["Rscript", "-e", f"saveRDS({regulon}, 'r.rds')"], cwd=tmp_path, check=True)
    assert links(gb.read_network(tmp_path / "r.rds")) == SIGNED


def test_string_is_undirected_with_each_pair_once(tmp_path):
    file = saved(tmp_path, "protein1 protein2 combined_score\na b 900\nb a 900\nc a 400\n", "links.txt")
    assert gb.read_network(file).edges[["score", "directed"]].to_numpy().tolist() == [[0.9, False], [0.4, False]]
    assert len(gb.read_prior(file).edges) == 4


@pytest.mark.parametrize(
    ("program", "row"), [("sceptre", "D1,A1,NA,NA"), ("sceptre", "D1,non-targeting,0.5,1"), ("regulondb", "ppGpp,,d,+")]
)
def test_rows_that_are_no_edges_are_left_out_with_a_warning(program, row, tmp_path):
    text, expected = TABLES[program]
    with pytest.warns(gb.DataWarning, match="left out"):
        assert links(gb.read_network(saved(tmp_path, f"{text}{row}\n"))) == expected


def test_a_chosen_column_with_both_signs_ranks_by_size(tmp_path):
    file = saved(tmp_path, "tf,target,estimate,pval\nA1,B1,0.2,0.01\nA1,C1,-0.9,0.02\n")
    assert links(gb.read_network(file, column="estimate")) == SIGNED[::-1]


def test_a_graded_list_is_not_cut():
    graded = pd.DataFrame({"source": "A1", "confidence": list("AABBC"), "target": list("vwxyz"), "mor": -1})
    pd.testing.assert_frame_equal(regulons_from(graded, 2, None), regulons_from(gb.make_prior(graded), 2, None))
    assert len(regulons_from(graded, 2, None)) == 5


def test_a_negative_score_leaves_the_other_weights():
    network = gb.Network([("a", "b", 3.0), ("a", "c", 2.0), ("a", "d", -1.0)])
    assert network.regulons()["weight"].tolist() == [3, 2, 2]


def test_a_square_matrix_is_settled_or_refused():
    genes = [f"g{k}" for k in range(12)]
    cells = pd.DataFrame(0, genes, genes)
    cells.iloc[0, 1:3] = 1
    with pytest.raises(gb.InputError, match="regulators_in"):
        gb.make_prior(cells)
    assert len(gb.make_prior(cells + cells.T).edges) == 4
    for matrix in (cells, cells.T):
        assert set(gb.make_prior(matrix, regulators=["g0"]).edges["source"]) == {"g0"}
    cells.iloc[0, 1:] = 1
    for matrix in (cells, cells.T):
        assert set(gb.make_prior(matrix).edges["source"]) == {"g0"}


@pytest.mark.parametrize("suffix", ["tsv", "csv", "xlsx", "rds", "parquet", "graphml"])
@pytest.mark.parametrize("with_record", [True, False])
def test_symbols_read_back_and_are_not_the_ends(suffix, with_record, tmp_path):
    edges = gb.Network([("11", "12", 0.9), ("11", "13", 0.4)]).edges
    edges = edges.assign(source_symbol=["A1", "A1"], target_symbol=["-7", ""])
    gb.Network(edges).write(tmp_path / f"net.{suffix}")
    if not with_record:
        (tmp_path / f"net.{suffix}.meta.json").unlink(missing_ok=True)
    assert gb.read_network(tmp_path / f"net.{suffix}").edges.to_numpy().tolist() == edges.to_numpy().tolist()


def test_graphml_nodes_have_a_symbol_and_a_role(tmp_path):
    gb.Network([("a", "b<", 0.9)]).write(tmp_path / "net.graphml")
    assert dict(nx.read_graphml(tmp_path / "net.graphml").nodes(data=True)) == {
        "a": {"symbol": "a", "role": "regulator"},
        "b<": {"symbol": "b<", "role": "target"},
    }


def test_the_parsers_threads_hold_no_memory_of_pythons():
    lines = Lines.of("a,b\n")
    given = lines.joined(np.array([0]))
    assert given.to_pybytes() == lines.utf8
    assert not np.shares_memory(np.frombuffer(given, np.uint8), np.frombuffer(lines.utf8, np.uint8))
