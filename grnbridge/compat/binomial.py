"""R's binomial draws: by inversion for small means, else by BTPE (Kachitvichyanukul and Schmeiser 1988)."""

from math import lgamma, log, sqrt

import numpy as np

from grnbridge.compat.stream import supply, whole
from grnbridge.errors import check_range
from grnbridge.runtime.jit import inlined, kernel


@inlined
def _by_inversion(u: float, n: int, p: float) -> int:
    k, mass = 0, (1 - p) ** n
    while u >= mass and k < n:
        u, k = u - mass, k + 1
        mass *= p / (1 - p) * (n + 1 - k) / k
    return k


@inlined
def _stirling_term(x: float) -> float:
    return (1 / 12 - (1 / 360 - 1 / (1260 * x * x)) / (x * x)) / x


@inlined
def _by_rejection(first: float, v: float, n: int, p: float) -> int:
    """One attempt under the paper's triangle, parallelograms and exponential tails; -1 if it is rejected."""
    q, peak = 1 - p, n * p + p
    mode = int(peak)
    half = int(2.195 * sqrt(n * p * q) - 4.6 * q) + 0.5
    left, right, c = mode + 0.5 - half, mode + 0.5 + half, 0.134 + 20.5 / (15.3 + mode)
    a, b = (peak - left) / (peak - left * p), (right - peak) / (right * q)
    left_rate, right_rate = a * (1 + a / 2), b * (1 + b / 2)
    body = half * (1 + 2 * c)
    with_left = body + c / left_rate
    u = first * (with_left + c / right_rate)
    if u <= half:
        return int(mode + 0.5 - half * v + u)
    if u <= body:
        x = left + (u - half) / c
        k, v = int(x), v * c + 1 - abs(mode + 0.5 - x) / half
    elif u <= with_left:
        k, v = int(left + log(v) / left_rate), v * (u - body) * left_rate
    else:
        k, v = int(right - log(v) / right_rate), v * (u - with_left) * right_rate
    if not (0 <= k <= n and 0 < v <= 1):
        return -1
    height = lgamma(mode + 1) + lgamma(n - mode + 1) - lgamma(k + 1) - lgamma(n - k + 1) + (k - mode) * log(p / q)
    gap, variance = abs(k - mode), n * p * q
    if 20 < gap < variance / 2 - 1:
        # Far from the mode the paper squeezes, and adds two Stirling terms that the exact height subtracts.
        normal = -gap * gap / (2 * variance)
        margin = gap / variance * ((gap * (gap / 3 + 0.625) + 1 / 6) / variance + 0.5)
        height += 2 * (_stirling_term(k + 1.0) + _stirling_term(n - k + 1.0))
        height = min(max(height, normal - margin), normal + margin)
    return k if log(v) <= height else -1


@kernel
def _binomials(uniforms: np.ndarray, count: int, n: int, prob: float) -> tuple[np.ndarray, int]:
    out, used, p = np.zeros(count, np.int64), 0, min(prob, 1 - prob)
    for draw in range(count):
        k = -1 if n * p else 0
        while k < 0:
            if used + 2 > len(uniforms):
                return out, -1
            if n * p < 30:
                k, used = _by_inversion(uniforms[used], n, p), used + 1
            else:
                k, used = _by_rejection(uniforms[used], uniforms[used + 1], n, p), used + 2
        out[draw] = n - k if prob > 0.5 else k
    return out, used


def rbinom(n: int, size: int, prob: float) -> np.ndarray:
    """Binomial draws, as `stats::rbinom` gives after the same seed.

    Parameters
    ----------
    n : int
        The number of draws.
    size, prob : int, float
        The number of trials, and the chance of success; unlike in R, single numbers.

    Returns
    -------
    ndarray
        The numbers of successes.

    Examples
    --------
    >>> from grnbridge.compat import set_seed
    >>> set_seed(42)
    >>> rbinom(6, 10, 0.3).tolist()
    [5, 5, 2, 4, 3, 3]
    """
    check_range("prob", prob)
    count = whole("n", n)
    return supply.feed(_binomials, 3 * count, count, whole("size", size), float(prob))
