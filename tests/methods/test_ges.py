from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import grnbridge as gb
from grnbridge.compat import pcalg
from grnbridge.errors import InputError
from grnbridge.methods.ges import search
from grnbridge.r.checks import ges_checks, recording, validation


def chain(n=600):
    """a -> b -> c, where b is set from outside in the last third of the samples."""
    x = np.random.default_rng(0).normal(size=(n, 3))
    free = np.arange(n) < 2 * n // 3
    x[free, 1] += x[free, 0]
    x[:, 2] += x[:, 1]
    return pd.DataFrame(x, columns=list("abc")), pd.DataFrame({"perturbed": np.where(free, "", "b")})


def arrows(network):
    return {source + (">" if known else "-") + target for source, target, _, known in network.edges.to_numpy()[:, :4]}


def test_a_perturbation_directs_the_edges_of_its_gene():
    x, design = chain()
    assert arrows(gb.infer(x[:400], "ges")) == {"a-b", "b-c"}
    assert arrows(gb.infer(x, "ges", design=design)) == {"a>b", "b>c"}
    pooled = gb.infer(x, "ges", design=design, bootstraps=5, top=2)
    assert arrows(pooled) == {"a>b", "b>c"}
    assert (pooled.edges["frequency"] == 1).all()


def test_regulators_and_a_prior_direct_edges():
    x = chain()[0][:400]
    assert arrows(gb.infer(x, "ges", regulators=["a", "b"])) == {"a-b", "b>c"}
    assert arrows(gb.infer(x, "ges", prior=[("b", "a")], prior_weight=1)) == {"b>a", "b-c"}


def test_a_prior_lets_in_an_edge_that_the_data_alone_do_not():
    x = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 3)), columns=list("abc"))
    assert not arrows(gb.infer(x, "ges"))
    prior = gb.make_prior([("c", "a", 0.99)], "probability")
    assert arrows(gb.infer(x, "ges", prior=prior, prior_weight=1)) == {"c>a"}


def test_the_method_finds_the_class_that_pcalgs_search_does():
    x = gb.simulate(30, 200, seed=1).expression
    ours = gb.infer(x, "ges", transform="none", max_parents=30).to_matrix(values=None).loc[x.columns, x.columns]
    assert np.array_equal(ours, pcalg.ges(pcalg.GaussL0penObsScore(x)).essgraph.weights)


def test_max_parents_bounds_every_gene():
    x = np.random.default_rng(0).normal(size=(300, 6))
    x[:, 5] += x[:, :5].sum(axis=1)
    assert gb.infer(x, "ges").edges["target"].value_counts().max() == 5
    assert gb.infer(x, "ges", max_parents=2).edges.query("directed")["target"].value_counts().max() == 2


def test_bad_input_is_named():
    x, design = chain()
    with pytest.raises(InputError, match="genes that the data lack: zz"), pytest.warns(gb.DataWarning, match="zz"):
        gb.infer(x, "ges", design=design.assign(perturbed=["zz"] * 9 + [*design["perturbed"][9:]]))
    with pytest.raises(InputError, match="intervention target counts from 1 to 3"):
        pcalg.GaussL0penIntScore(x, [[], [4]])
    with pytest.raises(InputError, match=r"constant.*: d"):
        pcalg.GaussL0penObsScore(x.assign(d=7.7))
    with pytest.raises(InputError, match="singular"):
        pcalg.ges(pcalg.GaussL0penObsScore(x.assign(d=2 * x["a"])))
    with pytest.raises(InputError, match="cycle"):
        pcalg.dag2essgraph([[0, 1], [1, 0]])


def test_a_long_search_says_so_once(monkeypatch, caplog):
    x = np.random.default_rng(0).normal(size=(100, 200))
    gb.infer(x, "ges")
    assert "hours" not in caplog.text
    clock = iter(range(0, 10**9, 100))
    monkeypatch.setattr(search, "monotonic", lambda: next(clock))
    gb.infer(x, "ges")
    assert caplog.text.count("A lower max_parents") == 1


@pytest.mark.parametrize("check", ges_checks.CHECKS, ids=lambda check: check.name)
def test_each_check_passes_and_fails_when_spoilt(check):
    x = recording.cases()["large"]
    assert validation.run_check(check, x, "large")["status"] == "pass"

    def spoilt(x):
        found = check.native(x)
        return found | {"graph": found["graph"].T} if isinstance(found, dict) else found.T

    assert validation.run_check(replace(check, native=spoilt), x, "large")["status"] == "fail"
