"""Causal effects, PC-simple and LiNGAM: known answers, bad input, and checks that can fail."""

from itertools import permutations

import numpy as np
import pytest

from grnbridge import compat
from grnbridge.compat import pcalg, pcalg_classes, pcalg_effects, pcalg_lingam, pcalg_selection
from grnbridge.errors import DataWarning, InputError
from grnbridge.r.checks import effect_checks, recording
from grnbridge.r.checks.check import TOLERANCE, as_result, largest_difference

X = np.random.default_rng(0).uniform(size=(200, 4))
CHAIN = np.eye(4, k=1) + np.eye(4, k=-1)
RING = CHAIN + np.eye(4, k=3) + np.eye(4, k=-3)
SPOILERS = {
    "global": (pcalg_effects, "dags_of", lambda real: lambda arrows: real(arrows)[::-1]),
    "optimal": (pcalg_effects, "slopes", lambda real: lambda C, genes: real(C, genes[:2])),
    "RRC": (pcalg_effects, "by_recursion", lambda real: pcalg_effects.by_cholesky),
    "MCD": (pcalg_effects, "by_cholesky", lambda real: pcalg_effects.by_recursion),
    "pcSelect": (pcalg_selection, "fisher_z", lambda real: lambda r, n, order: real(r, n, 0)),
    "lingam": (pcalg_lingam, "causal_order", lambda real: lambda unmixing: real(unmixing)[::-1]),
}


@pytest.mark.parametrize("check", effect_checks.CHECKS, ids=lambda check: check.name)
def test_a_check_passes_and_fails_when_our_side_is_spoilt(check, monkeypatch):
    x, expected = check.subset(recording.cases()["large"])[0], recording.answer(check, "large").result
    assert largest_difference(as_result(check.native(x)), expected) <= TOLERANCE
    module, name, spoil = next(spoiler for word, spoiler in SPOILERS.items() if word in check.name)
    monkeypatch.setattr(module, name, spoil(getattr(module, name)))
    assert largest_difference(as_result(check.native(x)), expected) > TOLERANCE


@pytest.mark.parametrize("seed", range(8))
def test_each_dag_of_a_class_comes_once(seed):
    compat.set_seed(seed)
    arrows = pcalg.dag2cpdag(pcalg.randomDAG(5, 0.6).weights)
    ordered = ((arrows | arrows.T) & np.less.outer(rank, rank) for rank in permutations(range(5)))
    members = {dag.tobytes() for dag in ordered if np.array_equal(pcalg.dag2cpdag(dag), arrows)}
    assert sorted(dag.tobytes() for dag in pcalg_classes.dags_of(arrows)) == sorted(members)


@pytest.mark.parametrize("technique", ["RRC", "MCD"])
def test_joint_effects_are_those_of_the_cut_graph(technique):
    compat.set_seed(1)
    dag = pcalg.randomDAG(7, 0.7)
    cut = dag.weights.copy()
    cut[:, [4, 1, 2]] = 0
    parents = [[np.flatnonzero(dag.weights[:, gene]) + 1 for gene in (4, 1, 2)]]
    for given in ({"graphEst": dag, "type": "dag"}, {"all_pasets": parents}):
        effects = pcalg.jointIda([5, 2, 3], 7, pcalg.trueCov(dag), technique=technique, **given)
        assert effects[:, 0] == pytest.approx(np.linalg.inv(np.eye(7) - cut)[[4, 1, 2], 6])


def test_lingam_warns_of_components_that_do_not_converge(monkeypatch):
    monkeypatch.setattr(pcalg_lingam, "_STEPS", 2)
    compat.set_seed(1)
    with pytest.warns(DataWarning, match="did not converge"):
        pcalg.lingam(X)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pcalg.lingam(X[:40]), "50 samples"),
        (lambda: pcalg.lingam(X[:, [0, 1, 1]]), "singular"),
        (lambda: pcalg.lingam(X * [1, 0, 1, 1]), "constant in column.*2"),
        (lambda: pcalg.pcSelect(X[:, 0], X[:, 1:] * [1, 1, 0], 0.1), "constant in column.*3"),
        (lambda: pcalg.pcSelect(X.sum(axis=1), X[:, [0, 0, 1]], 0.1), "copy"),
        (lambda: pcalg.pcSelect(X[1:, 0], X, 0.1), "200 rows"),
        (lambda: pcalg.pcSelect(X[:, 0], X[:, 1:], 0.1, "Qn"), "corMethod"),
        (lambda: pcalg.ida(2, 4, np.ones((4, 4)), CHAIN), "singular"),
        (lambda: pcalg.ida([1, 2], 4, np.eye(4), CHAIN), "optimal"),
        (lambda: pcalg.ida(1, 3, np.eye(4), RING, "global"), "no valid CPDAG"),
        (lambda: pcalg.jointIda([1, 2], 4, np.ones((4, 4)), CHAIN), "singular"),
        (lambda: pcalg.jointIda([1, 1], 4, np.eye(4), CHAIN), "each once"),
        (lambda: pcalg.jointIda([1, 2], 4, np.eye(4)), "graphEst or all_pasets"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_global_effects_follow_the_given_dags():
    covariance, edge = [[1, 0.5], [0.5, 1]], pcalg.dag2cpdag(pcalg.randomDAG(2, 1))
    forwards, backwards = [0, 0, 1, 0], [0, 1, 0, 0]
    assert pcalg.ida(1, 2, covariance, edge, "global", all_dags=[forwards, backwards]).tolist() == [0.5, 0]
