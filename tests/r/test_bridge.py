import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import grnbridge as gb

NAMES = ["HLA-A", "7157", "HLA-A", 'é"); stop("ran']


def test_a_labelled_matrix_survives(r):
    matrix = pd.DataFrame(np.arange(8.0).reshape(2, 4), ["s", "s"], NAMES)
    matrix.iloc[1, 0] = np.nan
    matrix.attrs["lambda"] = 0.25
    assert r.call("colnames", matrix).tolist() == NAMES
    assert r.call("function(m) is.matrix(m) && m[1, 2] == 1 && is.na(m[2, 1]) && !is.nan(m[2, 1])", matrix)
    back = r.call("identity", matrix)
    pd.testing.assert_frame_equal(back, matrix)
    assert back.attrs == matrix.attrs


def test_a_data_frame_survives(r):
    columns = [
        [0.5, np.nan],
        pd.array([2, None], "Int64"),
        pd.array([None, True], "boolean"),
        pd.Categorical(["b", None], ["b", "a"], True),
    ]
    frame = pd.DataFrame(dict(enumerate(columns)), ["g", "g"]).set_axis(NAMES, axis=1)
    frame["text"] = ["NA", None]
    assert r.call("function(d) unname(sapply(d, function(v) class(v)[1]))", frame).tolist() == [
        "numeric",
        "integer",
        "logical",
        "ordered",
        "character",
    ]
    pd.testing.assert_frame_equal(r.call("identity", frame), frame)


@pytest.mark.parametrize("value", [None, True, 3, 2**40, 0.5, "a", {"x": 1.5, "y": [{"z": "q"}]}])
def test_plain_values_survive(r, value):
    assert r.call("identity", value) == value


def test_attributes_and_dotted_arguments(r, x):
    shrunk = r.call("corpcor::pcor.shrink", x, verbose=False)
    assert shrunk.columns.equals(x.columns)
    assert shrunk.attrs["lambda"] == pytest.approx(gb.association(x, "pcor").attrs["shrinkage"])
    assert r.call("mean", [1.0, np.nan], na_rm=True) == 1


def test_networks_and_graphs_keep_their_directions(r, x):
    network = gb.infer(x.rename(columns={"G1": "HLA-A", "G2": "7157"}), "pc", separating_sets=True)
    assert 0 < network.edges["directed"].mean() < 1
    back = r.call("identity", network)
    pd.testing.assert_frame_equal(back.edges, network.edges)
    assert back.record() == network.record()
    graph = r.to_r(network, "graph")
    np.testing.assert_allclose(r.call('function(g) methods::as(g, "matrix")', graph).abs(), network.to_matrix())
    assert gb.shd(r.from_r(graph), network) == 0
    assert gb.shd(r.call("identity", nx.DiGraph([(7157, "b")])), [("7157", "b")]) == 0
    assert not r.call("identity", nx.Graph([("a", "b")])).edges["directed"].item()


def test_conditions_become_pythons(r):
    with pytest.warns(r.RWarning, match="NaNs produced"):
        assert np.isnan(r.call("sqrt", -1.0))
    with pytest.raises(r.RError, match="no good"):
        r.call("stop", "no good")


def test_threads_take_turns(r):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda k: r.call("sum", np.arange(k + 1.0)), range(60))) == [
            k * (k + 1) / 2 for k in range(60)
        ]


def test_r_can_start_on_a_thread_and_leaves_rpy2_alone(r):
    program = """
import sys, threading
from grnbridge import r
thread = threading.Thread(target=lambda: print(r.call("sum", [1, 2]), "rpy2.robjects" in sys.modules))
thread.start(); thread.join()
from rpy2 import robjects
print(type(robjects.r("1")).__name__, len(robjects.r("ls(all.names = TRUE)")))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["3", "False", "FloatVector", "0"]
