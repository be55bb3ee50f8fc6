"""The partial ancestral graph that `fci` and `rfci` return."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd


@dataclass(eq=False, repr=False)
class FciAlgo:
    """The result of `fci` and `rfci`, with R's slots. Positions count from 1."""

    amat: pd.DataFrame
    """Row a, column b has the mark at b's end of their edge: 0 no edge, 1 circle, 2 arrowhead, 3 tail."""
    sepset: Mapping[int, Mapping[int, list[int] | None]] = field(default_factory=dict)
    """`sepset[x][y]` or `sepset[y][x]` is the set that separated the two; a slot without one is None."""
    pMax: np.ndarray = field(default_factory=lambda: np.zeros((0, 0)))
    max_ord: int = 0
    n_edgetests: np.ndarray = field(default_factory=lambda: np.zeros(1, int))
    allPdsep: Mapping[int, list[int] | None] = field(default_factory=dict)
    """Possible-D-SEP of each variable, ascending; None where it was not computed."""
    max_ordPDSEP: int = 0
    n_edgetestsPDSEP: np.ndarray = field(default_factory=lambda: np.zeros(1, int))

    def as_amat(self) -> pd.DataFrame:
        """`as(fit, "amat")`."""
        return self.amat.copy()

    def __repr__(self) -> str:
        return f"fciAlgo: PAG with {len(self.amat)} nodes and {np.count_nonzero(self.amat) // 2} edges"
