"""Known formats, catalogues and the options of each file."""

import json

import networkx as nx
import pandas as pd
import pytest

import grnbridge as gb


def rows(result, *columns):
    return result.edges[["source", "target", *columns]].to_numpy().tolist()


@pytest.mark.parametrize("gap", ["\t", " "])
def test_sif_has_several_targets_and_lone_genes(write, gap):
    file = write("a activates b c\nlone\nd inhibits b\nc pp d\n".replace(" ", gap), "net.sif")
    network = gb.read_network(file)
    assert rows(network, "sign", "directed") == [
        ["a", "b", 1, True],
        ["a", "c", 1, True],
        ["d", "b", -1, True],
        ["c", "d", 0, False],
    ]
    assert "lone" in network.genes
    assert len(gb.read_prior(file).edges) == 5


def test_gmt_links_sets_to_members(write):
    file = write("a\tsome words\tb\tc\t\nd\t\tb\n", "sets.gmt")
    assert rows(gb.read_network(file)) == rows(gb.read_prior(file)) == [["a", "b"], ["a", "c"], ["d", "b"]]


def test_graphml_is_named_by_name_and_may_be_mixed(write):
    nodes = "".join(f'<node id="{k}"><data key="n">{name}</data></node>' for k, name in enumerate("abcd"))
    file = write(
        '<graphml><key id="n" for="node" attr.name="name"/>'
        '<key id="w" for="edge" attr.name="weight" attr.type="double"><default>0.5</default></key>'
        f'<graph edgedefault="directed">{nodes}<edge source="1" target="2" directed="false"/>'
        '<edge source="0" target="1"><data key="w">-2</data></edge></graph></graphml>',
        "net.graphml",
    )
    network = gb.read_network(file)
    assert rows(network, "score", "sign", "directed") == [["a", "b", 2, -1, True], ["b", "c", 0.5, 1, False]]
    assert network.genes == tuple("abcd")
    assert sorted(rows(gb.read_prior(file))) == [["a", "b"], ["b", "c"], ["c", "b"]]


@pytest.mark.parametrize(("directed", "arrows"), [([False, False], 2), ([True, False], 3)])
def test_written_graphml_keeps_directions_elsewhere(tmp_path, directed, arrows):
    network = gb.Network(pd.DataFrame({"source": ["b", "c"], "target": "a", "score": [2.0, 1], "directed": directed}))
    network.write(tmp_path / "net.graphml")
    graph = nx.read_graphml(tmp_path / "net.graphml")
    assert (graph.is_directed(), graph.number_of_edges(), graph["a"]["c"]["directed"]) == (any(directed), arrows, False)
    assert rows(gb.read_network(tmp_path / "net.graphml"), "directed") == rows(network, "directed")


def test_peaks_by_regulators(write):
    file = write("peak_id,gene_short_name,a,b\np1,c,1,0\np2,c,0,1\np3,d,1,0\np4,d,1,0\n")
    for result in (gb.read_network(file), gb.read_prior(file), gb.make_prior(pd.read_csv(file))):
        assert sorted(rows(result)) == [["a", "c"], ["a", "d"], ["b", "c"]]
    with pytest.raises(gb.InputError, match="0s and 1s for each regulator, unlike distance"):
        gb.read_prior(write("peak,gene,distance\np1,c,300\n"))


@pytest.mark.parametrize("header", ["", "tf,target,score\n"])
def test_scores_of_both_signs_rank_by_size(write, header):
    assert rows(gb.read_network(write(header + "a,b,0.2\na,c,-0.9\n")), "score", "sign") == [
        ["a", "c", 0.9, -1],
        ["a", "b", 0.2, 1],
    ]


def test_scores_that_are_all_negative_need_the_user(write):
    file = write("tf,target,score\na,b,-9\na,c,-2\n")
    with pytest.raises(gb.InputError, match="repressions or logarithms"):
        gb.read_network(file)
    assert rows(gb.read_network(file, column="score")) == [["a", "c"], ["a", "b"]]
    assert gb.Network([("a", "b", -9.0), ("a", "c", 2.0)]).edges["score"].tolist() == [2, -9]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1)regulatorName\t2)regulatedName\t3)function\na\tb\t+\na\tc\t-\n", [["a", "b", 1], ["a", "c", -1]]),
        ("a\tb\tUnknown\t12345678\na\tc\tRepression\t23456789\n", [["a", "b", 0], ["a", "c", -1]]),
        ("a\tb\tActivation.\na\tc\tRepression\n", [["a", "b", 1], ["a", "c", -1]]),
        ("a\tb\tActivation\na\tb\tRepression\n", [["a", "b", 0], ["a", "b", 0]]),
    ],
)
def test_curated_signs(write, text, expected):
    assert rows(gb.read_network(write(text)), "sign") == expected


def test_lists_inside_cells_are_not_columns(write):
    assert gb.read_regulators(write("Symbol,Is TF?,Domains\na,Yes,x;y;z\nb,No,x;y\nc,Yes,x;y;z\n")) == ["a", "c"]


def test_regulator_catalogues(write):
    file = write("Ensembl ID\tHGNC symbol\tIs TF?\nE1\ta\tYes\nE2\tb\tNo\nE3\tc\tYes\n")
    assert gb.read_regulators(file) == ["a", "c"]
    assert gb.read_regulators(file, column="Ensembl ID") == ["E1", "E3"]
    with pytest.raises(gb.InputError, match="HGNC symbol"):
        gb.read_regulators(file, column="symbol")
    with pytest.raises(gb.InputError, match="names no regulator"):
        gb.read_regulators(write("Symbol,Is TF?\n"))
    with pytest.warns(gb.DataWarning, match="left out: 3"):
        assert gb.read_regulators(write("Species\tSymbol\tFamily\ns\ta\tf\ns\t\tf\ns\tb\tf\n")) == ["a", "b"]


def test_each_file_has_its_own_options(cli, write):
    network = write(",a,b,c\na,0,0.9,0.8\nb,0,0,0\nc,0,0,0\n", "net.csv")
    gold = write("tf,target,chip,motif\na,b,1,0\na,c,1,0\nb,c,0,1\n", "gold.csv")
    names = write("kind,mine\nx,a\nx,b\n", "tfs.csv")
    assert "(--network-regulators-in)" in cli("evaluate", network, gold)[1]
    assert "(--gold-column)" in cli("evaluate", network, gold, "--network-regulators-in", "rows")[1]
    options = ["--network-regulators-in", "rows", "--gold-column", "chip", "--regulators-column", "mine"]
    printed = cli("evaluate", network, gold, "--json", "--regulators", names, *options)[1]
    assert json.loads(next(line for line in printed.splitlines() if line.startswith("{")))["aupr"] == 1
