import pandas as pd
import pytest

import grnbridge as gb

EDGES = [("7157", "b", 0.75), ("c", "NA", 0.5)]
LISTS = [
    "source\ttarget\tweight\n7157\tb\t0.75\nc\tNA\t0.5\n",
    "7157,b,0.75\r\nc,NA,0.5",
    "\ufeffMy ChIP data\n\n# by hand\nTarget gene;Source;TF;Score\nb;db;7157;0,75\nNA;db;c;0,5\n",
    '"from" "to" "w"\n"1" "7157" "b" 0.75\n"2" "c" "NA" 0.5\n',
    "7157\tc\nb\t0.75\t0\nNA\t0\t0.5\nd\t0\t0\n",
    "TF,b,NA,d\n7157,0.75,0,0\nc,0,0.5,0\n",
]


@pytest.mark.parametrize("text", LISTS)
def test_lists_and_matrices_give_the_same_edges(write, text):
    assert list(gb.read_network(write(text)).edges.iloc[:, :3].itertuples(index=False, name=None)) == EDGES
    assert gb.read_prior(write(text)).edges["belief"].tolist() == [0.875, 0.75]


@pytest.mark.parametrize(
    "text", ["a\nb c\n", '"a"\r\n"b c"\r\n\r\n', "# TFs\nregulator\na\nb c\na\n", "a,b c", "family,TF\nx,a\ny,b c\n"]
)
def test_regulator_lists(write, text):
    assert gb.read_regulators(write(text)) == ["a", "b c"]


def test_zero_means_absent_only_in_a_probability_prior(write):
    thesis = "target,a,b,c\na,0.5,0,0.5\nb,0.9,0.5,0.5\nc,0.5,0.5,0.5\n"
    assert gb.read_prior(write(thesis)).edges.iloc[:, :3].to_numpy().tolist() == [["a", "b", 0.9], ["b", "a", 0]]
    unclear = write("a\tb\t1\nb\tc\t0\n")
    with pytest.raises(gb.InputError, match=r'"unknown" or "absent"'):
        gb.read_prior(unclear)
    assert [len(gb.read_prior(unclear, kind).edges) for kind in ("evidence", "probability")] == [1, 2]


def test_scores_p_values_and_signed_weights():
    scores = [("a", "b", -9.0), ("a", "c", 3.0), ("a", "d", 0.0)]
    with pytest.raises(gb.InputError, match=r"-9 to 3.*signed"):
        gb.make_prior(scores, "evidence")
    assert gb.make_prior(scores).edges.iloc[:, 2:].to_numpy().tolist() == [[1, -1], [0.75, 1]]
    tested = pd.DataFrame({"tf": "a", "target": list("bcd"), "p.value": [0.05, 0, 0.9]})
    assert gb.make_prior(tested).edges["belief"].tolist() == pytest.approx([1, 0.7107], abs=1e-4)


def test_raw_gold_standards_priors_and_lists(shared_data):
    raw = shared_data / "raw"
    sizes = {"dream4": (176, 100), "bsubtilis": (2422, 247), "ecoli": (2066, 334)}
    for name, expected in sizes.items():
        folder = raw / f"greenfield2013_{name}"
        assert (
            len(gb.read_network(next(folder.glob("gold*")))),
            len(gb.read_regulators(folder / "tf_names.tsv")),
        ) == expected
    for file in raw.glob("dream[34]*/*GoldStandard*"):
        assert len(gb.read_network(file)) == sum(line.split()[2] == "1" for line in file.read_text().splitlines())
    with pytest.raises(gb.InputError, match="-11 to 26"):
        gb.read_prior(raw / "yeast" / "yeast-motif-prior.tsv.gz")
    assert set(gb.read_prior(raw / "yeast" / "yeast-motif-prior.tsv.gz", "signed").edges["sign"]) == {-1, 1}


def test_a_long_list_keeps_its_names_signs_and_line_numbers(write):
    rows = [f"tf{k % 7} \t{'activates' if k % 2 else 'represses'}\tg{k}" for k in range(30_000)]
    rows[100:100] = ["# a remark", ""]
    edges = gb.read_network(write("\n".join(rows), "net.sif")).edges
    assert edges[["source", "target", "sign"]].to_numpy().tolist() == [
        [f"tf{k % 7}", f"g{k}", 2 * (k % 2) - 1] for k in range(30_000)
    ]
    with pytest.raises(gb.InputError, match="line 30003 has no name in column 3"):
        gb.read_network(write("\n".join([*rows, "tf1\tactivates\t "]), "net.sif"))


def test_scores_are_not_taken_for_a_missing_target_column(write):
    with pytest.raises(gb.InputError, match="column 2 should name genes"):
        gb.read_network(write("source,weight\nTP53,0.57\nMYC,0.32\n"))
