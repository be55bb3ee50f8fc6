"""Each list is read as a file and as a DataFrame, which must agree."""

import pandas as pd
import pytest

import grnbridge as gb
from grnbridge.io.networks.reading import as_network


@pytest.fixture(params=["file", "frame"])
def load(request, write):
    def load(rows, header=None, network=False, **options):
        lines = [header, *rows] if header else rows
        path = write("".join(line.replace(" ", "\t").replace("~", " ") + "\n" for line in lines))
        if request.param == "file":
            return (gb.read_network if network else gb.read_prior)(path, **options)
        frame = pd.read_csv(path, sep="\t", header=0 if header else None, comment="#")
        return as_network(frame) if network else gb.make_prior(frame, **options)

    return load


def by_target(result, column):
    return dict(zip(result.edges["target"], result.edges[column], strict=True))


def test_references_are_counted_once_for_each_pair(load):
    rows = [
        "a b Unknown 31000001",
        "a c Activation 1000002;1000003",
        "a c Unknown 1000003;1000004",
        "a d Repression 1000005",
        "a e Activation 1000006",
        "a e Repression 1000007",
    ]
    prior = load(rows)
    assert by_target(prior, "belief") == {"b": 3 / 4, "c": 5 / 6, "d": 3 / 4, "e": 4 / 5}
    assert by_target(prior, "sign") == {"b": 0, "c": 1, "d": -1, "e": 0}
    gold = load(rows, network=True).edges
    assert list(zip(gold["target"], gold["sign"], strict=True)) == list(zip("cceebd", [1, 0, 0, 0, 0, -1], strict=True))


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        (None, ["a b 31000001", "c d 1000002"]),
        (None, ["a b + 31000001", "c d - 1000002"]),
        ("tf target PMID", ["a b 31000001", "c d 12"]),
        ("tf target references", ["a b Ng,~A.~et~al.,~2001", "c d Li~2002"]),
    ],
)
def test_references_are_never_scores(load, header, rows):
    assert by_target(load(rows, header), "belief") == {"b": 0.75, "d": 0.75}
    assert by_target(load(rows, header, network=True), "score") == {"b": 0.75, "d": 0.75}


def test_a_first_row_with_several_references_is_an_edge(load):
    rows = ["a b Activation 1000001;1000002", "c d Unknown 1000003", "e f Repression 1000004"]
    assert by_target(load(rows), "belief") == {"b": 0.8, "d": 0.75, "f": 0.75}


def test_evidence_codes_and_dual_regulation(load):
    prior = load(["#~Licence", "a b ? []", "a c - [AB,~CD,~EF]", "a d +- [AB]", "a d + [CD]", "a e + [AB]"])
    assert by_target(prior, "belief") == {"b": 2 / 3, "c": 5 / 6, "d": 4 / 5, "e": 3 / 4}
    assert by_target(prior, "sign") == {"b": 0, "c": -1, "d": 0, "e": 1}


@pytest.mark.parametrize("grades", ["A B E", "A;D C D", "High Medium Low", "Confirmed Strong Weak", "C S W"])
def test_better_grades_give_higher_beliefs(load, grades):
    best, middle, worst = grades.split()
    prior = load([f"a {worst} b -1", f"a {best} c 1", f"a {middle} d -1"], "tf confidence target mor")
    belief = by_target(prior, "belief")
    assert 1 > belief["c"] > belief["d"] > belief["b"] > 0.5
    assert by_target(prior, "sign") == {"b": -1, "c": 1, "d": -1}


def test_unknown_grades_are_refused(load):
    rows, header = ["a b gold", "a c A"], "tf target grade"
    with pytest.raises(gb.InputError, match="not on a known scale: gold, A"):
        load(rows, header)
    assert by_target(load(rows, header, column="none"), "belief") == {"b": 1, "c": 1}


def test_unit_weights_are_signs(load):
    prior = load(["a b 1", "a c -1", "a d 1", "a d -1"], "source target weight")
    assert prior.edges.iloc[:, 1:].to_numpy().tolist() == [["b", 1, 1], ["d", 1, 0], ["c", 1, -1]]


def test_strands_and_groups_mean_nothing(load):
    rows, header = ["a b + A", "a c - B"], "tf target strand group"
    assert load(rows, header).edges.iloc[:, 2:].to_numpy().tolist() == [[1, 0], [1, 0]]
    assert by_target(load(rows, header, column="group"), "belief") == {"b": 6 / 7, "c": 5 / 6}


def test_sizes_do_not_overrule_a_column_of_signs(load):
    prior = load(["a b 3 Repression", "a c 2 Activation"], "tf target score effect", kind="signed")
    assert by_target(prior, "sign") == {"b": -1, "c": 1}


@pytest.mark.parametrize(
    ("names", "weak", "strong"),
    [
        ("p_val_adj", "0.2", "1e-9"),
        ("MI pvalue", "0.1 0.04", "0.9 0"),
        ("rank", "2", "1"),
        ("EdgeWeight", "0.1", "-0.9"),
        ("prior combined_confidences recall", "1 0.2 1", "0 0.9 0.5"),
        ("PMID year score", "31000001 2019 0.2", "1000002 1976 0.9"),
    ],
)
def test_the_stronger_edge_comes_first(load, names, weak, strong):
    for network in (False, True):
        result = load([f"b a {weak}", f"c a {strong}"], f"target reg {names}", network)
        assert result.edges[["source", "target"]].to_numpy().tolist() == [["a", "c"], ["a", "b"]]


@pytest.mark.parametrize(
    ("header", "rows", "candidates"),
    [
        ("tf target distance", ["a b 0.3", "a c 0.1"], "distance"),
        ("tf target is_stimulation", ["a b 0", "a c 1"], "is_stimulation"),
        ("tf target score weight", ["a b 0.3 0.1", "a c 0.1 0.2"], "score, weight"),
        ("tf target confidence year", ["a b A 2001", "a c B 2002"], "confidence, year"),
    ],
)
def test_unclear_columns_are_refused_with_the_candidates(load, header, rows, candidates):
    for network in (False, True):
        with pytest.raises(gb.InputError, match=rf"--column.*: {candidates}\."):
            load(rows, header, network)
    assert by_target(load(rows, header, column="none"), "belief") == {"b": 1, "c": 1}


@pytest.mark.parametrize("option", [{"column": "overlap"}, {"kind": "evidence"}])
def test_the_user_gives_a_column_its_meaning(load, option):
    assert by_target(load(["a b 0.5", "a c 1"], "tf target overlap", **option), "belief") == {"b": 0.75, "c": 1}


def test_ends_labels_and_directions(load):
    header = "1)regulatorId 2)regulatorName 3)regulatorGeneName 4)regulatedId 5)regulatedName 6)function"
    assert load(["R1 AbcR abcR G1 b -"], header).edges.to_numpy().tolist() == [["abcR", "b", 1, -1]]
    with pytest.raises(gb.InputError, match="no name marks the other end"):
        load(["b a 0.5"], "target factor score")
    gold = load(["a b True", "a c False"], "tf target label", network=True)
    assert (gold.edges["target"].tolist(), gold.absent["target"].tolist()) == (["b"], ["c"])
    assert not load(["a b 0.4 undirected"], "fromNode toNode weight direction", network=True).edges["directed"].any()


@pytest.mark.parametrize(
    ("name", "options", "signs"),
    [
        ("trrust_human.tsv", {"sep": "\t", "header": None}, {"Activation": 1, "Repression": -1}),
        ("dorothea_human.tsv", {"sep": "\t"}, {1: 1, -1: -1}),
        ("collectri.csv", {}, {1: 1, -1: -1}),
        ("regulondb.txt", {"sep": "\t", "header": None, "comment": "#"}, {"+": 1, "-": -1, "+-": 2}),
    ],
)
def test_curated_resources(shared_data, name, options, signs):
    path = shared_data / "raw" / "resources" / name
    frame = pd.read_csv(path, **options)
    listed = {}
    for source, target, effect in frame.iloc[:, [0, 1, 3 if "mor" in frame else 2]].to_numpy():
        listed.setdefault((source, target), set()).update({signs[effect]} if effect in signs else ())
    edges = gb.read_prior(path).edges
    pd.testing.assert_frame_equal(edges, gb.make_prior(frame).edges)
    expected = {pair: sum(said) if said in ({1}, {-1}) else 0 for pair, said in listed.items() if pair[0] != pair[1]}
    assert edges.set_index(["source", "target"])["sign"].to_dict() == expected
    assert edges["belief"].min() > 0.5
    assert (edges["belief"].nunique() > 3) == (frame.shape[1] == 4)
    assert set(map(tuple, gb.read_network(path).edges[["source", "target"]].to_numpy())) == set(listed)
