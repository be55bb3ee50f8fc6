"""Adding a measure takes one file and one row, in a copy of the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import grnbridge

MEASURE = """
from functools import partial
from typing import Annotated

import numpy as np

from grnbridge.core.options import About
from grnbridge.measures.measure import Measure
from grnbridge.measures.tiles import Rows, Tiles, prepared


def _fill(left, right, diagonal, radius):
    return (np.abs(left.values[:, None] - right.values) <= radius).mean(axis=2)


def closeness(data, *, radius: Annotated[float, About("How near counts as equal.", low=0)] = 1.0):
    return Tiles(data.n_genes, prepared(data, Rows), partial(_fill, radius=radius), 1e-8)


CLOSENESS = Measure(closeness, help="The share of samples in which two genes are near.")
"""
USER = """
import pandas as pd, pytest
import grnbridge as gb
from grnbridge.cli.main import main

x = pd.DataFrame({"a": [-1.0, 0.5, 2, -3], "b": [-1.1, 0.7, 2.4, 3]}, index=list("pqrs"))
assert gb.association(x, "closeness", radius=0.3).loc["a", "b"] == 0.5
assert gb.dependence(x["a"], x["b"], "closeness", radius=0.15) == 0.25
network = gb.infer(x, "relevance", measure="closeness")
assert (network.edges["score"].item(), network.options["radius"]) == (0.75, 1.0)
with pytest.raises(gb.InputError, match="radius must be a number of at least 0"):
    gb.infer(x, "clr", measure="closeness", radius=-1)
for function in gb.association, gb.dependence, gb.infer:
    assert "closeness" in function.__doc__ and "How near counts as equal." in function.__doc__
x.to_csv("x.csv", index_label="sample")
for arguments in "infer x.csv --method relevance --measure closeness --radius 0.3", "infer --help":
    with pytest.raises(SystemExit, match="0"):
        main(arguments.split())
assert gb.read_network("network.tsv").edges["score"].item() == 0.5
"""


def test_a_new_measure_is_found_everywhere(tmp_path):
    measures = shutil.copytree(Path(grnbridge.__file__).parent, tmp_path / "grnbridge") / "measures"
    (measures / "closeness.py").write_text(MEASURE)
    table, last = measures / "table.py", "partial_distance.MPDC]\n"
    row = '    | Annotated[Literal["closeness"], closeness.CLOSENESS]\n'
    table.write_text("from grnbridge.measures import closeness\n" + table.read_text().replace(last, last + row))
    done = subprocess.run(
        [sys.executable, "-c", USER], cwd=tmp_path, env=os.environ | {"COLUMNS": "250"}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "--radius" in done.stdout
    assert "How near counts as equal." in done.stdout
