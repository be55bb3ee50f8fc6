import subprocess

import pandas as pd
import pytest

from grnbridge.io.r.rds_writer import write_rds

EXPECTED = """data.frame(gene = c("TP53", "NA", NA, "\\u03b1 \\"x\\""), score = c(0.1, -2, Inf, NaN),
    directed = c(TRUE, FALSE, TRUE, TRUE), sign = c(1L, -1L, NA, 0L), large = c(1, 2, 3, 2^40))"""


@pytest.mark.parametrize("n_rows", [0, 1, 4])
def test_r_reads_an_identical_data_frame(needs, tmp_path, n_rows):
    frame = pd.DataFrame(
        {
            "gene": ["TP53", "NA", None, '\u03b1 "x"'],
            "score": [0.1, -2, float("inf"), float("nan")],
            "directed": [True, False, True, True],
            "sign": pd.array([1, -1, None, 0], "Int8"),
            "large": [1, 2, 3, 2**40],
        }
    )
    write_rds(frame.head(n_rows), tmp_path / "x.rds")
    check = f"""expected <- head({EXPECTED}, {n_rows})
        if ({n_rows} < 4) expected$large <- as.integer(expected$large)
        stopifnot(identical(readRDS("x.rds"), expected))"""
    (tmp_path / "check.R").write_text(check)
    done = subprocess.run([needs("Rscript"), "check.R"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
