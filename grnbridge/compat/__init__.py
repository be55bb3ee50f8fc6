"""R's function names, arguments, defaults and result fields, over the native kernels. R is not needed.

Dots in names become underscores, and `lambda` becomes `lambda_`. Gene positions count from 1, as in R.
"""

from grnbridge.compat import (
    corpcor,
    energy,
    genenet,
    infotheo,
    longitudinal,
    mass,
    minerva,
    minet,
    mvtnorm,
    pcalg,
    ppcor,
)
from grnbridge.compat.binomial import rbinom
from grnbridge.compat.energy import dist
from grnbridge.compat.saved import load, readRDS
from grnbridge.compat.stream import rnorm, runif, sample, set_seed

__all__ = [
    "corpcor", "dist", "energy", "genenet", "infotheo", "load", "longitudinal", "mass", "minerva", "minet",
    "mvtnorm", "pcalg", "ppcor", "rbinom", "readRDS", "rnorm", "runif", "sample", "set_seed",
]  # fmt: skip
