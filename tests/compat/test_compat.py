import numpy as np
import pandas as pd
import pytest

import grnbridge as gb
from grnbridge import compat
from grnbridge.compat import corpcor, energy, minerva, minet, mvtnorm, pcalg
from grnbridge.errors import MissingDependency
from grnbridge.r import RUnavailable
from grnbridge.r.checks.validation import CHECKS
from grnbridge.r.migration.translation import FUNCTIONS, key_of


def test_every_function_is_in_the_grid():
    assert set(FUNCTIONS) - {key_of(check.function) for check in CHECKS} == {"minet::discretize"}
    assert minet.discretize is compat.infotheo.discretize


@pytest.mark.parametrize(
    ("draw", "expected"),
    [
        (lambda: compat.runif(3), [0.9148060434963554, 0.9370754132978618, 0.2861395347863436]),
        (lambda: compat.rnorm(3).round(10), [1.3709584471, -0.5646981714, 0.3631284113]),
        (lambda: compat.sample(10), [1, 5, 10, 8, 2, 4, 6, 9, 7, 3]),
        (lambda: compat.rbinom(6, 10, 0.3), [5, 5, 2, 4, 3, 3]),
    ],
)
def test_seed_42_gives_rs_values(draw, expected):
    compat.set_seed(42)
    assert draw().tolist() == expected


def test_a_long_mixed_stream_stays_in_step(r):
    compat.set_seed(-7)
    ours = [
        compat.sample(70_000)[:3],
        compat.rbinom(20_000, 400, 0.4),
        compat.sample([5, 6, 7], 9, True),
        compat.rnorm(5000),
        compat.runif(2, 1, 1),
        compat.runif(2),
    ]
    code = """function() with_seed(-7, c(sample(7e4)[1:3], rbinom(2e4, 400, 0.4), sample(5:7, 9, TRUE), rnorm(5000),
        runif(2, 1, 1), runif(2)))"""
    np.testing.assert_allclose(np.concatenate(ours), r.call(code), rtol=1e-15)


def test_both_adjacency_forms_say_which_they_are():
    statistics = {"C": [[1, 0, 0.6], [0, 1, 0.6], [0.6, 0.6, 1]], "n": 500}
    fit = pcalg.pc(statistics, pcalg.gaussCItest, 0.01, labels=["a", "b", "c"])
    matrix, amat = fit.graph.as_matrix(), fit.as_amat()
    assert (matrix.loc["a", "c"], matrix.loc["c", "a"], matrix.index.name) == (1, 0, "from")
    assert (amat.loc["c", "a"], amat.index.name) == (1, "to")
    assert pcalg.shd(amat, matrix) == 0
    assert (fit.sepset[1][2], fit.sepset[2][1]) == ([], None)
    assert gb.shd(fit.graph.to_network(), [("a", "c"), ("b", "c")]) == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: pcalg.gaussCItest(0, 1, [], {"C": x.corr(), "n": 9}), "counts from 1"),
        (lambda x: pcalg.pc({"C": x.cov(), "n": 9}, pcalg.gaussCItest, 0.1, p=14), "covariance"),
        (lambda x: pcalg.pc({"C": x.corr(), "n": 9}, pcalg.gaussCItest, 0.1, p=14, u2pd="rand", maj_rule=True), "u2pd"),
        (lambda x: pcalg.rmvDAG(5, pcalg.randomDAG(3, 1), errDist="t4"), "errDist"),
        (lambda x: pcalg.ida(1, 2, np.eye(3), pcalg.randomDAG(3, 1), method="all"), "method"),
        (lambda x: minet.minet(x, "genie3"), "method"),
        (lambda x: minet.build_mim(x, "mi.mm"), "needs disc"),
        (lambda x: minerva.mine(x, est="mic"), "est"),
        (lambda x: compat.sample(5, prob=[1] * 5), "prob"),
        (lambda x: energy.pdcor(x["G1"], x["G2"].shift(), x["G3"]), "y has missing"),
        (lambda x: mvtnorm.rmvnorm(2, sigma=[[1, 2], [2, 1]]), "not positive"),
    ],
)
def test_what_is_not_supported_is_named(x, call, message):
    with pytest.raises(gb.InputError, match=message):
        call(x)


def test_rs_numerical_faults_are_not_copied(x):
    assert energy.bcdcor(x["G1"] * 1e-9, x["G2"] * 1e-9) == pytest.approx(energy.bcdcor(x["G1"], x["G2"]))
    np.testing.assert_allclose(corpcor.pcor_shrink(x * 1e-12, verbose=False), gb.association(x, "pcor"), atol=1e-12)


def test_rs_files_are_read_and_written(r, x, tmp_path):
    genes_in_rows = x.iloc[:6].T.rename(index={"G1": "HLA-A", "G2": "7157"})
    save = "function(m, a, b) { saveRDS(m, a); frame <- data.frame(m); save(m, frame, file = b) }"
    r.call(save, genes_in_rows, str(tmp_path / "m.rds"), str(tmp_path / "w.RData"))
    for read in (gb.read_expression(tmp_path / "m.rds"), gb.read_expression(tmp_path / "w.RData", sheet="frame")):
        pd.testing.assert_frame_equal(read, genes_in_rows.T)
    assert compat.load(tmp_path / "w.RData")["m"].loc["7157", "S2"] == x.loc["S2", "G2"]
    with pytest.raises(gb.InputError, match="m, frame"):
        gb.read_expression(tmp_path / "w.RData")
    network = gb.infer(genes_in_rows.T, "relevance")
    network.write(tmp_path / "net.rds")
    pd.testing.assert_frame_equal(r.call("readRDS", str(tmp_path / "net.rds")), network.edges, check_dtype=False)


def test_missing_r_is_a_missing_dependency():
    assert issubclass(RUnavailable, MissingDependency)


def test_clr_keeps_its_digits_beside_one_strong_pair():
    upper = np.triu(np.random.default_rng(0).uniform(0, 1e-4, (12, 12)), 1)
    upper[0, 1] = 3
    mim = upper + upper.T
    z = np.maximum((mim - mim.mean(axis=0)) / mim.std(axis=0, ddof=1), 0)
    np.testing.assert_allclose(compat.minet.clr(mim, 0), np.hypot(z, z.T), rtol=0, atol=1e-12)
