import numpy as np
import pandas as pd
import pytest

import grnbridge as gb


def pairs(result):
    return result.edges[["source", "target"]].to_numpy().tolist()


@pytest.mark.parametrize("genes", [("a", "b", "c"), ("Gene1", "Gene2", "Gene3"), ("7157", "672", "1")])
@pytest.mark.parametrize("transposed", [False, True])
def test_our_own_matrix_is_read_the_right_way_round(genes, transposed, tmp_path):
    a, b, c = genes
    network, file = gb.Network([(a, b, 0.9), (b, c, 0.4)]), tmp_path / "matrix.csv"
    matrix = network.to_matrix().T if transposed else network.to_matrix()
    matrix.to_csv(file)
    assert pairs(gb.read_network(file)) == pairs(gb.read_prior(file)) == pairs(network)
    for given in (matrix, pd.read_csv(file, index_col=0)):
        assert pairs(gb.make_prior(given)) == pairs(network)
        assert gb.evaluate(given, network).f1 == gb.evaluate(network, given).f1 == 1


def test_unnamed_axes_are_not_guessed_and_the_option_outranks_names():
    matrix = gb.Network([("a", "b", 0.9)]).to_matrix()
    with pytest.raises(gb.InputError, match="regulators_in"):
        gb.make_prior(matrix.rename_axis(index=None, columns=None))
    assert pairs(gb.make_prior(matrix, regulators_in="columns")) == [["b", "a"]]


@pytest.mark.parametrize("rows", [[0, 1, 2], [1, 2, 0]])
def test_a_frame_with_the_usual_columns_ends_up_best_first(rows):
    ends = {"source": ["a", "b", "c"], "target": ["b", "c", "a"]}
    frame = pd.DataFrame(ends | {"score": [1.0, 3.0, 2.0], "directed": True, "sign": 1, "note": list("xyz")}).iloc[rows]
    before, network = frame.copy(), gb.Network(frame)
    assert network.edges["note"].tolist() == network.arrows()["note"].tolist() == ["y", "z", "x"]
    assert gb.evaluate(network, [("b", "c")], top=1).tp == 1
    assert frame.equals(before)


def test_sorted_edges_are_not_copied(sim):
    edges = sim.truth.edges
    assert np.shares_memory(gb.Network(edges).edges["score"].to_numpy(), edges["score"].to_numpy())
