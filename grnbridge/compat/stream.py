"""R's default random stream: Mersenne-Twister, with inversion for normals and rejection for sampling."""

from collections.abc import Sequence
from statistics import _normal_dist_inv_cdf as normal_quantile  # type: ignore[attr-defined]

import numpy as np

from grnbridge.errors import InputError

_bits = np.random.MT19937()
_DEFAULT_KINDS = 10403


def set_seed(seed: int) -> None:
    """Seed the stream as `set.seed(seed)` does."""
    if not abs(seed) < 2**31:
        raise InputError(f"R's seeds are 32-bit integers; got {seed}.")
    state, words = int(seed) % 2**32, []
    for _ in range(51 + 624):
        state = (69069 * state + 1) % 2**32
        words.append(state)
    set_state([_DEFAULT_KINDS, 624, *words[51:]])


def set_state(random_seed: Sequence[int]) -> None:
    """Continue from a copy of R's `.Random.seed`."""
    if random_seed[0] != _DEFAULT_KINDS:
        raise InputError("Only R's default RNGkind (Mersenne-Twister, Inversion, Rejection) is supported.")
    key = np.array(random_seed[2:], np.int64).astype(np.uint32)
    _bits.state = {"bit_generator": "MT19937", "state": {"key": key, "pos": int(random_seed[1])}}


def uniform() -> float:
    return _bits.random_raw() * 2.0**-32 or 0.5 / (2**32 - 1)


def uniforms(count: int) -> np.ndarray:
    return np.maximum(_bits.random_raw(count) * 2.0**-32, 0.5 / (2**32 - 1))


def normals(count: int) -> np.ndarray:
    coarse, fine = uniforms(2 * count).reshape(-1, 2).T
    # This is Wichura's algorithm, as in R, and so equal to the last bit; SciPy's is not.
    return np.array([normal_quantile(p, 0.0, 1.0) for p in ((np.floor(coarse * 2**27) + fine) / 2**27).tolist()])
