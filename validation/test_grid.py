"""The full cross-check grid, as tests."""

import os

import pytest

import grnbridge as gb
from grnbridge.measures.table import MEASURES
from grnbridge.methods.table import METHODS
from grnbridge.r.checks import recording
from grnbridge.r.checks.validation import CHECKS, run_check


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.name)
def test_grid(check):
    rows = [run_check(check, x, case) for case, x in recording.cases().items()]
    if all(row["status"] == "not run" for row in rows) and not os.environ.get("CI"):
        pytest.skip(rows[0]["note"])
    # Exact copies leave no inverse to compare, which the report says.
    unsettled = check.unfit(check.subset(recording.cases()["copied genes"])[0])
    excused = [row for row in rows if row["data"].startswith("copied genes") and row["note"] == unsettled]
    assert [row for row in rows if row["status"] != "pass" and row not in excused] == []


def test_every_measure_and_method_is_in_the_grid():
    checked = {check.name.partition(",")[0] for check in CHECKS}
    ranks_a_checked_measure = {"relevance", "ggm", "pdcor_inverse"}
    assert {*MEASURES, *METHODS} - checked == ranks_a_checked_measure


def test_an_unknown_check_is_refused():
    with pytest.raises(gb.InputError, match="No check"):
        gb.validate(only="nothing of the kind")
