import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import grnbridge as gb
from grnbridge.io.r.saved_objects import readRDS

PACKAGE = Path(__file__).parents[2] / "r_package"
AWKWARD = ["7157", "TNF-α", 'it\'s "$HOME"; `x`']  # noqa: RUF001


def run(folder, *command):
    settings = {"GRNBRIDGE_PYTHON": sys.executable, "R_LIBS": str(folder / "library"), "LC_ALL": "C.UTF-8"}
    done = subprocess.run(command, cwd=folder, env=os.environ | settings, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_r_cmd_check_finds_nothing(needs, tmp_path):
    run(tmp_path, needs("R"), "CMD", "build", PACKAGE)
    # The check asks the repositories about circular dependencies; an empty one keeps it off the network.
    (tmp_path / "src" / "contrib").mkdir(parents=True)
    (tmp_path / "src" / "contrib" / "PACKAGES").touch()
    (tmp_path / ".Rprofile").write_text(f'options(repos = c(CRAN = "{tmp_path.as_uri()}"))\n')
    said = run(tmp_path, needs("R"), "CMD", "check", "--no-manual", f"grnbridge_{gb.__version__}.tar.gz")
    assert "Status: OK" in said, said


@pytest.fixture(scope="module")
def inputs():
    sim = gb.simulate(30, 120, n_edges=40, model="structural", seed=3)
    names = dict(zip(sim.expression.columns, AWKWARD, strict=False))
    # Eighths, which text holds exactly.
    x = ((sim.expression - sim.expression.min()) * 8).round().rename(columns=names) / 8
    x.index = [f"s{k}" for k in range(len(x))]
    design = pd.DataFrame({"the batch": np.tile(["a", "b"], 60), "hours": np.arange(120)}, x.index)
    return x, design, sim.truth.edges[["source", "target"]].replace(names)


@pytest.fixture(scope="module")
def from_r(needs, inputs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("r_package")
    (folder / "library").mkdir()
    run(folder, needs("R"), "CMD", "INSTALL", "--no-docs", "--no-byte-compile", "--no-test-load", PACKAGE)
    for name, table in zip(("x", "design", "gold"), inputs, strict=True):
        table.to_csv(folder / f"{name}.csv", index=name != "gold")
    (folder / "pandas.py").write_text("raise SystemExit('a file of the user was imported')")
    run(folder, needs("Rscript"), Path(__file__).with_name("calls.R"))
    return readRDS(folder / "results.rds")


@pytest.fixture(scope="module")
def networks(inputs):
    x, design, gold = inputs
    shared = {"design": design, "covariates": ["the batch"]}
    informed = {"prior": gb.make_prior(gold), "prior_weight": 0.5, "time": "hours"}
    with pytest.warns(gb.DataWarning, match="Constant"):
        mixed = gb.infer(x.assign(flat=1), "pc", **shared)
    return {
        "experiment": gb.infer(x, regulators=x.columns[:4], fdr=0.5, **informed, **shared),
        "seurat": gb.infer(x, "clr", regulators=x.columns[:1], top=5),
        "frame": mixed,
    }


def assert_same(found, expected):
    assert len(expected)
    assert found.columns.tolist() == expected.columns.tolist()
    for name, column in expected.items():
        values = column.tolist()
        is_float = column.dtype.kind == "f"
        assert found[name].tolist() == (pytest.approx(values, rel=1e-12, nan_ok=True) if is_float else values), name


def assert_same_matrix(found, expected):
    assert found.index.tolist() == expected.index.tolist()
    assert_same(found, expected)


@pytest.mark.parametrize("kind", ["experiment", "seurat", "frame"])
def test_networks_equal_pythons(from_r, networks, kind):
    assert_same(from_r[kind], networks[kind].edges)


@pytest.mark.parametrize("form", ["matrix", "igraph", "graphNEL"])
def test_conversions_keep_direction_and_lone_genes(from_r, networks, form):
    assert set(networks["frame"].edges["directed"]) == {True, False}
    assert_same_matrix(from_r[form], networks["frame"].to_matrix())


def test_association_equals_pythons(from_r, inputs):
    assert_same_matrix(from_r["association"], gb.association(inputs[0], "spearman"))


def test_activity_equals_pythons(from_r, inputs, networks):
    assert_same_matrix(from_r["activity"], gb.activity(inputs[0], networks["experiment"], size=8).T)


@pytest.mark.filterwarnings("ignore:.*were in its prior")
def test_scores_equal_pythons(from_r, networks):
    scores = gb.evaluate(networks["experiment"], networks["frame"].to_matrix())
    assert_same(from_r["scores"], pd.DataFrame([scores.to_dict()]))


@pytest.mark.parametrize(
    ("case", "text"),
    [
        ("printed", "Network by clr: 5 edges among 30 genes"),
        ("warned", "Constant genes get no edges: flat."),
        ("refused", "x: a single matrix or data frame has no layers. Leave out layer."),
        ("unnamed", "The rows of x have no gene names."),
        ("text", "x has columns that are not numbers: note."),
        ("no_python", "The Python package grnbridge is missing or too old in: no such python."),
    ],
)
def test_what_r_says(from_r, case, text):
    assert from_r[case][0].startswith(text)


def test_no_files_are_left(from_r):
    assert not len(from_r["left"])
