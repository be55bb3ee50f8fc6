from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import grnbridge as gb

X = gb.simulate(8, 82).expression
DESIGN = pd.DataFrame({"type": ["T/NK"] * 40 + ["B cell"] * 40 + ["rare"] * 2, "batch": [1, 2] * 41}, X.index)


def test_each_group_gets_the_network_of_its_samples():
    options = {"design": DESIGN[::-1], "covariates": ["batch"], "top": 9}
    with pytest.warns(gb.DataWarning, match="Skipped the group rare. It has too few samples: 2"):
        networks = gb.infer_groups(X, "type", regulators=iter(["G1", "G2"]), **options)
    assert list(networks) == ["B cell", "T/NK"]
    for group, network in networks.items():
        alone = gb.infer(X[DESIGN["type"] == group], regulators=["G1", "G2"], **options)
        pd.testing.assert_frame_equal(network.edges, alone.edges)


def test_a_series_gives_the_labels_and_a_group_may_lack_the_perturbations():
    design = pd.DataFrame({"perturbed": ["G1"] * 5 + [""] * 77}, X.index)
    labels = pd.Series([10] * 40 + [2] * 41 + [None], X.index, "Int64")[::-1]
    with pytest.warns(gb.DataWarning, match="no group: S82"):
        networks = gb.infer_groups(X, labels, design=design)
    assert [(group, net.details["design"]["perturbed"]["genes"]) for group, net in networks.items()] == [
        (2, 0),
        (10, 1),
    ]


def test_the_kind_of_values_is_recognised_once():
    x = pd.DataFrame(np.random.default_rng(0).normal(10, 2, size=(60, 8)))
    x[:20] = np.rint(x[:20])
    assert gb.infer(x[:20], "ggm").details["values"] == "counts"
    networks = gb.infer_groups(x, pd.Series(["a"] * 20 + ["b"] * 40), "ggm")
    assert {network.details["values"] for network in networks.values()} == {"logs or similar"}


def test_a_wrong_option_is_an_error():
    with pytest.raises(gb.InputError, match="no option alpha"):
        gb.infer_groups(X, "type", "ggm", design=DESIGN, alpha=0.1)


def test_the_command_writes_a_file_for_each_group(cli):
    X.rename_axis("sample").to_csv("x.csv")
    DESIGN.to_csv("design.csv")
    command = ["infer", "x.csv", "--design", "design.csv", "--covariate", "batch", "--group-by", "type"]
    code, printed = cli(*command, "-o", "net.v1.tsv.gz")
    assert (code, "Skipped the group rare" in printed) == (0, True)
    assert sorted(map(str, Path().glob("*.gz"))) == ["net.v1_B_cell.tsv.gz", "net.v1_T_NK.tsv.gz"]
    network = gb.read_network("net.v1_T_NK.tsv.gz")
    assert (network.options["covariates"], network.details["group"]) == (["batch"], "T/NK")


@pytest.mark.parametrize(
    ("labels", "more", "message"),
    [
        (["a b", "A/b"], ["--group-by", "type"], "would both be written"),
        (["a", "design"], ["--group-by", "type", "-o", "my.csv"], "is an input"),
        (["a", "b"], ["-o", "my_design.csv"], "is an input"),
    ],
)
def test_outputs_are_checked_before_the_work(cli, labels, more, message):
    X.rename_axis("sample").to_csv("x.csv")
    DESIGN.assign(type=labels * 41).to_csv("my_design.csv")
    code, printed = cli("infer", "x.csv", "--design", "my_design.csv", *more)
    assert (code, message in printed, "The values look" in printed) == (1, True, False)
    assert sorted(map(str, Path().glob("*.*"))) == ["my_design.csv", "x.csv"]
