"""Fisher's z, the test statistic of a partial correlation."""

import math
from typing import Any

import numpy as np
from numba.extending import register_jitable

from grnbridge.errors import InputError
from grnbridge.measures.significance import two_sided

# Keeps the z of a perfect correlation finite.
_LARGEST = 1 - 1e-16


@register_jitable(error_model="numpy")
def fisher_z(correlation: Any, n_samples: int, order: int) -> Any:
    """For numbers and arrays, in Python or in a kernel. It is 0 if the samples are too few for `order` variables."""
    bounded = np.minimum(np.maximum(correlation, -_LARGEST), _LARGEST)
    return np.arctanh(bounded) * math.sqrt(max(n_samples - order - 3, 0))


def fisher_test(correlation: float, n_samples: int, order: int) -> tuple[float, float]:
    if n_samples <= order + 3:
        raise InputError(f"Too few samples: given {order} variables, Fisher's z needs {order + 4}, not {n_samples}.")
    z = float(fisher_z(correlation, n_samples, order))
    return z, float(two_sided(z))
