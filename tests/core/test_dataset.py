from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import grnbridge as gb
from grnbridge.core.design import Design
from grnbridge.io.expression.objects import check_expression


def test_resampling_keeps_values_and_design_aligned(x):
    data, _ = check_expression(x)
    first = data.block(slice(0, 1))[0]
    design = Design(x.index, time=first, perturbed=x.index.to_numpy(), covariates=pd.DataFrame({"dose": first}))
    drawn = replace(data, design=design).resampled(np.array([7, 3, 3, 9, 0]))
    assert drawn.design.names.tolist() == drawn.design.perturbed.tolist() == ["S8", "S4", "S4", "S10", "S1"]
    assert (
        drawn.as_measured().block(slice(0, 1))[0].tolist()
        == drawn.design.time.tolist()
        == drawn.design.covariates["dose"].tolist()
    )
    assert (drawn.design.series, drawn.n_effective) == (None, 4)


def test_a_dropped_sample_leaves_the_design(x):
    x.loc["S2", "G1"] = np.nan
    with pytest.warns(gb.DataWarning, match="S2"):
        data, _ = check_expression(x, missing="drop_samples")
    assert data.design.names.tolist() == x.index.drop("S2").tolist()
