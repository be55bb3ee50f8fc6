import warnings

import numpy as np
import pytest

from grnbridge.compat import pag_rules, pcalg, pcalg_fci
from grnbridge.errors import DataWarning, InputError
from grnbridge.r.checks import fci_checks, recording
from grnbridge.r.checks.check import as_result, largest_difference

PLAIN = {"C": np.eye(3), "n": 50}


def oracle(search, arrows, observed, **options):
    """Search with a test that never errs. The variables after the `observed` first ones are hidden."""
    dag = np.zeros((np.max(arrows) + 1,) * 2)
    dag[tuple(np.transpose(arrows))] = 1
    return search({"g": dag}, pcalg.dsepTest, 0.5, p=observed, **options)


@pytest.mark.parametrize("search", [pcalg.fci, pcalg.rfci])
def test_a_hidden_common_cause_gives_a_bidirected_edge(search):
    fit = oracle(search, [(0, 1), (4, 1), (4, 2), (3, 2)], 4)
    assert fit.amat.to_numpy().tolist() == [[0, 2, 0, 0], [1, 0, 2, 0], [0, 2, 0, 1], [0, 0, 2, 0]]
    assert (fit.sepset[1][3], fit.sepset[1][2]) == ([], None)


def test_only_possible_d_sep_finds_a_set_beyond_the_neighbours():
    # Spirtes, Glymour and Scheines' example: 0 and 4 are separated only by all of 1, 2 and 3.
    arrows = [(5, 0), (5, 1), (6, 3), (6, 4), (2, 1), (2, 3), (1, 4), (3, 0)]
    assert oracle(pcalg.fci, arrows, 5).sepset[1][5] == [2, 3, 4]
    for bound in ({"doPdsep": False}, {"pdsep_max": 2}, {"m_max": 2}, {"fixedEdges": np.eye(5, k=4) + np.eye(5, k=-4)}):
        assert oracle(pcalg.fci, arrows, 5, **bound).amat.loc["1", "5"]


def test_a_chordless_cycle_is_put_down_to_selection_only_if_that_is_allowed():
    def ring(x, y, S, _):
        return float(abs(x - y) == 2 and len(S) == 2)

    assert set(pcalg.fci(None, ring, 0.5, p=4).amat.to_numpy().ravel()) == {0, 3}
    assert set(pcalg.fci(None, ring, 0.5, p=4, selectionBias=False).amat.to_numpy().ravel()) == {0, 1}


def test_a_search_of_hours_warns_before_it_starts_and_names_its_bound():
    # Without recorded sets every triple of the chain is a collider, so each gene reaches all the others.
    chain = {"p": 60, "fixedGaps": np.eye(60, k=1) + np.eye(60, k=-1) == 0}
    with warnings.catch_warnings():
        warnings.simplefilter("error", DataWarning)
        with pytest.raises(DataWarning, match=r"up to 58 variables.*pdsep_max="):
            pcalg.fci(None, lambda *_: 0.0, 0.5, **chain)
        assert np.count_nonzero(pcalg.fci(None, lambda *_: 0.0, 0.5, pdsep_max=10, **chain).amat) == 118


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rules": [True] * 9}, "10 logical"),
        ({"conservative": True, "maj_rule": True}, "not both"),
        ({"type": "anytime"}, "needs m_max"),
        ({"type": "adaptive", "m_max": 1}, "chooses m_max"),
        ({"pdsep_max": -1}, "pdsep_max"),
        ({"biCC": True}, "biCC"),
        ({"jci": "1"}, "jci"),
        ({"contextVars": [1]}, "contextVars"),
        ({"suffStat": {"C": np.full((3, 3), np.nan), "n": 50}}, "missing"),
    ],
)
def test_bad_input_names_its_cause(options, message):
    with pytest.raises(InputError, match=message):
        pcalg.fci(**{"suffStat": PLAIN, "indepTest": pcalg.gaussCItest, "alpha": 0.01, "p": 3} | options)


@pytest.mark.parametrize(
    ("name", "owner", "step"),
    [
        ("fci, separating sets", pag_rules.Pag, "_away_from_collider"),
        ("fci, majority", pcalg_fci, "vote"),
        ("rfci, separating sets", pag_rules.Pag, "orient_colliders"),
        ("rfci, conservative", pcalg_fci, "vote"),
    ],
)
def test_each_check_fails_when_a_step_is_left_out(monkeypatch, name, owner, step):
    check = next(check for check in fci_checks.CHECKS if check.name == name)

    def agreeing():
        return sum(
            not largest_difference(as_result(check.native(check.subset(x)[0])), recording.answer(check, case).result)
            for case, x in recording.cases().items()
        )

    sound = agreeing()
    monkeypatch.setattr(owner, step, lambda *_: None)
    assert agreeing() < sound
