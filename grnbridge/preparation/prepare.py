"""The one step between the user's values and every method, sign, prior weight and plot."""

import warnings
from typing import Any

import numpy as np

from grnbridge.choices import Transform
from grnbridge.core.dataset import Dataset
from grnbridge.errors import DataWarning, InputError, some
from grnbridge.io.objects import check_expression
from grnbridge.preparation.counts import on_log_scale


def prepare(data: Dataset, transform: Transform) -> tuple[Dataset, dict[str, Any]]:
    data, chosen = on_log_scale(data, transform)
    return data, {"transform": chosen}


def prepared_genes(x: Any, names: list[str], transform: Transform = "auto", **checks: Any) -> np.ndarray:
    """A few genes' prepared values, one row each. What `infer` has warned of is not repeated."""
    with warnings.catch_warnings(action="ignore", category=DataWarning):
        data, _ = check_expression(x, **dict[str, Any](missing="mean", duplicates="rename") | checks)
        data, _ = prepare(data, transform)
    if absent := [name for name in names if name not in data.genes]:
        raise InputError(f"The data have no usable values of {some(absent)}.")
    return data.block(data.genes.get_indexer(names))
