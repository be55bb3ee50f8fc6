"""mvrnorm, multiinformation, u2pd, GeneNet's time courses and graphs, and randDAG."""

from dataclasses import replace
from typing import get_args

import numpy as np
import pandas as pd
import pytest

from grnbridge import compat
from grnbridge.compat import genenet, infotheo, longitudinal, mass, pcalg, pcalg_random
from grnbridge.errors import DataWarning, InputError
from grnbridge.r.checks import random_graph_checks, recording, stream_checks, validation
from grnbridge.simulation import graph_models

CHECKS = [*stream_checks.CHECKS, *random_graph_checks.CHECKS]
EDGE = pd.DataFrame({"pcor": [0.5], "node1": [1], "node2": [3]})


def status(check, case="shared factors"):
    return validation.run_check(check, recording.cases()[case], case)["status"]


def named(words):
    return next(check for check in CHECKS if words in check.name)


@pytest.fixture
def recorded(monkeypatch):
    monkeypatch.setattr(validation, "_absence", lambda check: "R is not asked")


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.name)
def test_a_check_passes_and_sees_a_millionth_in_each_output(check, request):
    request.getfixturevalue("r" if check.package == "MASS" else "recorded")
    assert status(check) == "pass"
    ours = check.native(check.subset(recording.cases()["shared factors"])[0])
    for name, value in ours.items():
        spoilt = ours | {name: np.add(value, 1e-6)}
        assert status(replace(check, native=lambda x, spoilt=spoilt: spoilt)) == "fail"


@pytest.mark.parametrize("model", ["regular", "watts", "power", "bipartite", "barabasi", "interEr"])
def test_the_properties_tell_a_model_from_independent_edges(model, recorded, monkeypatch):
    monkeypatch.setattr(random_graph_checks, "randDAG", lambda n, d, method: pcalg.randDAG(n, d))
    assert status(named(f"randDAG, {model}")) == "fail"


@pytest.mark.parametrize("rule", ["rand", "retry"])
def test_the_grid_tells_a_rule_from_relaxed(rule, recorded, monkeypatch):
    relaxed = stream_checks._pc
    monkeypatch.setattr(stream_checks, "_pc", lambda x, u2pd: relaxed(x))
    assert "fail" in {status(named(f"u2pd {rule}"), case) for case in recording.cases()}


def test_retry_warns_if_no_reversal_helps():
    def square(x, y, given, _):
        return float(abs(x - y) == 2 and len(given) == 2)

    with pytest.warns(DataWarning, match="any of the tries"):
        fit = pcalg.pc(None, square, 0.1, p=4, u2pd="retry")
    assert pcalg.pdag2dag(fit).success


@pytest.mark.parametrize("model", get_args(pcalg_random.Model))
def test_a_random_dag_follows_the_seed(model):
    def draw(seed):
        compat.set_seed(seed)
        return pcalg.randDAG(20, 4, model).weights

    assert np.array_equal(draw(1), draw(1))
    assert not np.array_equal(draw(1), draw(2))


def test_a_power_law_graph_is_connected():
    for seed in range(10):
        linked = graph_models.power_law(30, 2, np.random.default_rng(seed))
        assert np.linalg.matrix_power(linked + np.eye(30), 30).all()


def test_labels_are_kept():
    sigma = pd.DataFrame(np.eye(2), ["a", "b"], ["a", "b"])
    assert list(mass.mvrnorm(3, [0, 0], sigma)) == list(mass.mvrnorm(1, [0, 0], sigma).index) == ["a", "b"]
    x = pd.DataFrame(np.random.default_rng(0).normal(size=(6, 2)), columns=["a", "b"])
    assert list(genenet.ggm_estimate_pcor(longitudinal.as_longitudinal(x, 2), "dynamic", verbose=False)) == ["a", "b"]
    assert genenet.network_make_graph(EDGE[:0], "abc").nodes == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: mass.mvrnorm(2, [0, 0], [[1, 2], [2, 1]]), "negative eigenvalue"),
        (lambda: mass.mvrnorm(2, [0], np.eye(2)), "mu has 1"),
        (lambda: mass.mvrnorm(2, [0, 0], np.eye(2), empirical=True), "more draws"),
        (lambda: infotheo.multiinformation([[0.5, 1], [1, 2]]), "discretize"),
        (lambda: longitudinal.as_longitudinal(np.eye(5), 2), "add up to 4"),
        (lambda: longitudinal.as_longitudinal(np.eye(3), time=[1, 3, 2]), "increasing"),
        (lambda: longitudinal.dyn_weights(longitudinal.as_longitudinal(pd.DataFrame(np.eye(4)))[:3]), "3 samples"),
        (lambda: genenet.network_make_graph(EDGE, "ab"), "node2 counts from 1 to 2"),
        (lambda: genenet.network_make_graph(EDGE, "aab"), "repeated"),
        (lambda: pcalg.randDAG(5, 5), "at most"),
        (lambda: pcalg.randDAG(5, 3, "regular"), "even"),
        (lambda: pcalg.randDAG(9, 2, "interEr"), "islands"),
        (lambda: pcalg.randDAG(8, 6, "bipartite"), "too large"),
        (lambda: pcalg.randDAG(8, 7, wFUN=lambda count: [1]), "28 finite"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
