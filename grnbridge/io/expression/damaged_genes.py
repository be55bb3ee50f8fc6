"""Warn of genes that a file has damaged or copied."""

import warnings

import numpy as np
import pandas as pd

from grnbridge.errors import DataWarning, some
from grnbridge.io.tables.column_names import DATE

# With fewer distinct values, genes lie on one line by chance.
_FEWEST_VALUES = 6


def warn_of_dates(genes: pd.Index) -> None:
    if len(dates := genes[genes.astype(str).str.fullmatch(f"(?:{DATE})")]):
        message = f"These gene names are dates, which Excel makes of names like SEPT2: {some(dates)}."
        warnings.warn(message, DataWarning, 3)


def warn_of_copies(values: np.ndarray, genes: pd.Index) -> None:
    """`values` is samples x genes. A ratio of two contrasts ignores scale and shift, so it sorts copies together."""
    contrasts = np.random.default_rng(0).normal(size=(2, len(values)))
    with np.errstate(all="ignore"):
        ratio = np.divide(*(contrasts - contrasts.mean(axis=1, keepdims=True)) @ values)
        order = ratio.argsort(kind="stable")
        close = np.isclose(ratio[order[1:]], ratio[order[:-1]], rtol=1e-7, atol=0)
        pairs = [
            f"{genes[min(a, b)]} and {genes[max(a, b)]}"
            for a, b in zip(order[:-1][close], order[1:][close], strict=True)
            if len(np.unique(values[:, a])) >= _FEWEST_VALUES
            and abs(np.corrcoef(values[:, a], values[:, b])[0, 1]) > 1 - 1e-12
        ]
    if pairs:
        message = f"These genes are collinear, so no method can tell their edges apart: {some(pairs)}."
        warnings.warn(message, DataWarning, 3)
