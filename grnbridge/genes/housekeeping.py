"""Notice when genes that vary together in every data set lead a network."""

import warnings

import numpy as np
import pandas as pd

from grnbridge.core.names import GeneLookup
from grnbridge.errors import DataWarning, some
from grnbridge.genes.tables import RIBOSOMAL_OR_MITOCHONDRIAL

_TOP, _NOTABLE_SHARE = 100, 0.2


def warn_if_housekeeping_leads(edges: pd.DataFrame, names: GeneLookup) -> None:
    if names.organism is None or edges.empty:
        return
    sources = names.symbols(edges["source"].head(_TOP))
    leading = np.asarray(sources.str.match(RIBOSOMAL_OR_MITOCHONDRIAL))
    if leading.mean() >= _NOTABLE_SHARE:
        warnings.warn(
            f"{leading.sum()} of the best {len(sources)} edges start at a ribosomal or mitochondrial gene "
            f"({some(sources[leading].unique())}). Such genes vary together without regulating each other: "
            "take them out of the regulators.",
            DataWarning,
            4,
        )
