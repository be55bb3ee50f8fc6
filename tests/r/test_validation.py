import json
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import grnbridge as gb
from grnbridge.measures.significance import two_sided
from grnbridge.methods.consensus import chance, constants
from grnbridge.r.checks import recording, validation
from grnbridge.r.checks.check import RECORDED_PACKAGES

BY_NAME = {check.name: check for check in validation.CHECKS}


def spoilt(name, spoil, case="large"):
    check = BY_NAME[name]
    return validation.run_check(replace(check, native=lambda x: spoil(check.native(x))), recording.cases()[case], case)


@pytest.fixture
def only_debian(r, monkeypatch):
    monkeypatch.setattr(
        validation, "_version", lambda name: None if name in RECORDED_PACKAGES else r.package_version(name)
    )


@pytest.mark.parametrize("case", ["large", "tiny scales"])
@pytest.mark.parametrize("name", ["dcor", "pcor", "clr"])
def test_an_error_of_a_millionth_is_reported(r, name, case):
    row = spoilt(name, lambda matrix: matrix + 1e-6, case)
    assert row["status"] == "fail"
    assert row["difference"] >= 0.99e-6


@pytest.mark.parametrize("name", ["consensus", "consensus, p-values", "consensus, q-values", "q-values of relevance"])
def test_scores_and_their_tests_are_checked_to_a_millionth(r, name):
    assert spoilt(name, lambda values: values, "small")["status"] == "pass"
    assert spoilt(name, lambda values: values * (1 + 1e-6), "small")["status"] == "fail"


@pytest.mark.parametrize("constant", ["softening", "partial_ridge", "regression_ridge", "neighbour_weight"])
def test_the_twin_notices_a_changed_constant(r, monkeypatch, constant):
    changed = {constant: getattr(constants.CONSTANTS, constant) * 1.01}
    monkeypatch.setattr(constants, "CONSTANTS", constants.CONSTANTS._replace(**changed))
    assert spoilt("consensus", lambda scores: scores, "shared factors")["status"] == "fail"


def test_a_p_value_that_is_one_step_off_is_reported(r, monkeypatch):
    monkeypatch.setattr(chance, "two_sided", lambda z: two_sided(z + (z > 0) / 1024))
    assert spoilt("consensus, p-values", lambda values: values, "small")["status"] == "fail"


def test_only_at_the_edge_of_a_step_do_both_sides_count(r):
    z, given = np.array([1 - 1e-12, 1 + 1e-12, 1 + 1e-5]), two_sided(np.array([1024, 1023, 1023]) / 1024)
    expected = two_sided(np.array([1024, 1023, 1024]) / 1024)
    np.testing.assert_allclose(r.call("stepped_p", z, given), expected, rtol=1e-12)


@pytest.mark.parametrize("case", ["small", "large offsets"])
@pytest.mark.parametrize("output", ["coefficients", "t", "p", "df"])
@pytest.mark.parametrize("name", ["moderated t", "moderated t, trend"])
def test_each_output_of_the_linear_model_is_checked(r, name, output, case):
    assert spoilt(name, lambda fit: fit, case)["status"] == "pass"
    row = spoilt(name, lambda fit: fit | {output: fit[output] * (1 + 1e-6)}, case)
    assert row["status"] == "fail"
    assert f"'{output}' differs" in row["note"]


@pytest.mark.parametrize("n_genes", [4, 5, 6, 29, 30, 300])
@pytest.mark.parametrize("spread", [0.0, 1.0])
def test_limma_agrees_for_equal_and_unequal_variances_and_every_number_of_knots(r, n_genes, spread):
    random = np.random.default_rng(n_genes)
    x = random.normal(size=(9, n_genes)) * np.exp(spread * random.normal(size=n_genes))
    table = gb.validate(x, only="moderated t").table
    assert list(table["status"]) == ["pass", "pass"]
    assert table["known_difference"].isna().all()


def test_the_trend_keeps_its_digits_when_a_few_genes_have_most_counts(r):
    random = np.random.default_rng(0)
    x = random.poisson(np.append(random.lognormal(-1, 1, 200), [500, 5000]), (60, 202)).astype(float)
    assert gb.validate(x, only="moderated t, trend").passed


def test_centred_genes_have_no_trend_to_check(r):
    x = recording.cases()["small"]
    table = gb.validate(x - x.mean(axis=0), only="moderated t").table
    assert list(table["status"]) == ["pass", "not run"]
    assert "the same mean" in table["note"][1]


def test_a_transposed_graph_is_reported(r):
    assert spoilt("pc, majority", np.transpose)["status"] == "fail"


@pytest.mark.parametrize("name", ["hill_climb", "mmhc"])
def test_a_search_is_checked_with_its_directions(r, name):
    assert spoilt(name, lambda graph: graph, "tiny scales")["status"] == "pass"
    for spoil in (np.transpose, lambda graph: np.maximum(graph, graph.T)):
        assert "the network differs at G" in spoilt(name, spoil, "tiny scales")["note"]


@pytest.mark.parametrize(
    ("name", "spoil", "note"),
    [
        ("pearson", lambda m: m + 1e-6, "'value' differs by 1.0e-06; gene pairs rank the same"),
        ("pearson", np.negative, "gene pairs rank differently"),
        ("compat dcov.test", lambda test: test | {"n": 0}, "'n' differs by 1.5e+02; this check compares no network"),
        (
            "compat pc",
            lambda fit: fit | {"max_ord": fit["max_ord"] + 1},
            "'max_ord' differs by 1.0e+00; the network is",
        ),
        ("compat pc", lambda fit: fit | {"sepset": [0, 0]}, "'sepset' has 2 numbers and R's"),
    ],
)
def test_a_failure_names_the_output_and_its_effect(r, name, spoil, note):
    assert note in spoilt(name, spoil)["note"]


def test_a_missing_edge_is_reported_with_its_test(r):
    removed = []

    def drop_edge(result):
        i, j = np.argwhere(result["adjacent"])[0]
        result["adjacent"][i, j] = result["adjacent"][j, i] = 0
        removed.append(f"G{i + 1} against G{j + 1} given {{}}, where only grnbridge deleted")
        return result

    row = spoilt("pc skeleton, stable", drop_edge)
    assert row["status"] == "fail"
    assert removed[0] in row["note"]


def test_recordings_pass_and_say_what_they_are(only_debian, x):
    table = gb.validate(only=["pcalg::", "minet::", "HHG::"]).table
    assert set(zip(table["status"], table["reference"], strict=True)) == {("pass", "recorded")}
    report = gb.validate(x, only="pcalg::skeleton")
    assert report.table["note"].str.contains("says nothing of your data").all()
    assert not report.passed
    assert spoilt("clr", lambda matrix: matrix + 1e-6)["status"] == "fail"


def test_the_command_checks_a_file(r, cli, tmp_path):
    cli("simulate", "--genes", 30, "--samples", 40)
    code, printed = cli(
        "validate", "simulation/expression.tsv", "--only", "dcor", "--json", "v.json", "--html", "v.html"
    )
    assert code == 0
    assert "a seeded subset of 30 genes x 40 samples" in printed
    assert json.loads((tmp_path / "v.json").read_text())["checks"][0]["r_version"] == r.package_version("energy")
    assert "energy::dcor" in (tmp_path / "v.html").read_text()


def test_without_r_nothing_is_checked_and_the_doctor_says_why():
    def run(*arguments):
        environment = {name: value for name, value in os.environ.items() if name != "R_HOME"} | {"PATH": ""}
        return subprocess.run(
            [sys.executable, "-m", "grnbridge", *arguments], capture_output=True, text=True, env=environment
        )

    checked, doctor = run("validate", "--only", "clr"), run("doctor")
    assert (checked.returncode, doctor.returncode) == (1, 1)
    assert "NOTHING CHECKED" in checked.stdout
    assert "r-base" in doctor.stdout


def test_the_doctor_passes_a_complete_set_up(r, cli):
    code, printed = cli("doctor")
    assert code == 0
    assert r.package_version("corpcor") in printed
    assert r.package_version("limma") in printed
