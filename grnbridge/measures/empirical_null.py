"""False discovery rates under a null that is fitted to the statistics themselves (Strimmer 2008).

Most statistics are taken to be null. Those below a cut-off fix the null's scale and share, and Grenander's estimate of
the p-values' density gives the rates.
"""

from bisect import bisect_left
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from grnbridge.errors import InputError
from grnbridge.measures.significance import correlation_p, two_sided
from grnbridge.runtime.jit import kernel
from grnbridge.runtime.linalg import EPSILON

_LEAST_COUNT = 6


class Family(NamedTuple):
    """Symmetric densities in proportion to exp(-rate * energy(x))."""

    energy: Callable[[np.ndarray], np.ndarray]
    tail: Callable[[Any, float], np.ndarray]
    """(sizes, rate) -> two-sided p-values."""


# The rate is (kappa - 3) / 2 for a correlation with kappa degrees of freedom, and 1 / (2 variance) for a normal.
CORRELATION = Family(lambda r: -np.log1p(-r * r), lambda r, rate: correlation_p(r, 2 * rate + 4, 0))
NORMAL = Family(np.square, lambda z, rate: two_sided(z * np.sqrt(2 * rate)))


class Rates(NamedTuple):
    p_value: np.ndarray
    q_value: np.ndarray
    local_fdr: np.ndarray


def _solve_rate(excess: Callable[[float], float], size: float) -> float:
    """The root of a falling function, for statistics of about this size. The flattest null, if there is none."""
    from scipy import optimize

    low, high = 1e-9 / size**2, 1e9 / size**2
    if excess(low) <= 0:
        return low
    return float(np.exp(optimize.brentq(lambda log: excess(np.exp(log)), np.log(low), np.log(high), xtol=1e-14)))


def _cutoff(values: np.ndarray, sizes: np.ndarray, family: Family) -> float:
    """A size below which few statistics are not null, judged by a null with the quartiles of the data."""
    quartile = np.ptp(np.quantile(values, [0.25, 0.75])) / 2
    if not quartile:
        raise InputError("No null distribution can be fitted, as half or more of the values are equal.")
    rate = _solve_rate(lambda rate: float(family.tail(quartile, rate)) - 0.5, quartile)
    levels = np.arange(19) * 0.05
    # P-values fall along the sorted sizes, so bisection counts those above a level.
    above = [bisect_left(sizes, True, key=lambda size: family.tail(size, rate) < level) for level in levels]
    share = min(float(np.quantile(above / (len(sizes) * (1 - levels)), 0.1)), 1)

    def missed(size: float) -> float:
        below = np.searchsorted(sizes, size) / len(sizes)
        return max(1 - share * (1 - float(family.tail(size, rate))) / below, 0) if below else 0

    cutoff = float(np.quantile(sizes, min(share, 0.99)))
    while missed(0.9 * cutoff) < missed(cutoff):
        cutoff *= 0.9
    return cutoff


def fit_null(values: np.ndarray, sizes: np.ndarray, family: Family) -> tuple[float, float]:
    """The null's rate and share, by maximum likelihood below the cut-off. `sizes` are the sorted absolute values."""
    cutoff = _cutoff(values, sizes, family)
    kept = sizes[: np.searchsorted(sizes, cutoff, "right")]
    nodes, weights = np.polynomial.legendre.leggauss(100)
    observed, energies = family.energy(kept).mean(), family.energy((nodes + 1) / 2 * cutoff)

    def excess(rate: float) -> float:
        density = weights * np.exp(-rate * (energies - energies[0]))
        return density @ energies / density.sum() - observed

    rate = _solve_rate(excess, cutoff)
    return rate, min(len(kept) / len(sizes) / (1 - float(family.tail(cutoff, rate))), 1)


def grenander_rates(p: np.ndarray, share: float) -> tuple[np.ndarray, np.ndarray]:
    """The q-values and local rates of rising p-values, of which `share` are null."""
    last = np.flatnonzero(np.diff(p, append=np.inf))
    x = p[last]
    # A mixture with this null share has its distribution function between two lines.
    y = np.clip((last + 1) / len(p), share * x, 1 - share * (1 - x))
    if x[0] > 0:
        x, y = np.r_[0, x], np.r_[0, y]
    if x[-1] < 1:
        x, y = np.r_[x, 1], np.r_[y, 1]
    y[-2] = 1 - share * (1 - x[-2])
    knots = _concave_majorant(x, y)
    x, y = x[knots], y[knots]
    # A corner takes the slope to its right, except for p-values that stand for 0.
    segment = np.where(p > EPSILON, np.searchsorted(x[1:-1], p, "right"), 0)
    density = (np.diff(y) / np.diff(x))[segment]
    return np.minimum(share * p / np.interp(p, x, y), 1), np.minimum(share / density, 1)


@kernel
def _concave_majorant(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The corners of the least concave function above the points."""
    corners, count = np.empty(len(x), np.int64), 0
    for k in range(len(x)):
        while count > 1:
            i, j = corners[count - 2], corners[count - 1]
            if (y[j] - y[i]) * (x[k] - x[j]) > (y[k] - y[j]) * (x[j] - x[i]):
                break
            count -= 1
        corners[count] = k
        count += 1
    return corners[:count]


def empirical_rates(values: np.ndarray, family: Family) -> Rates:
    """As in fdrtool, no p-value is below the rounding level."""
    if len(values) < _LEAST_COUNT:
        raise InputError(f"Fitting a null distribution takes {_LEAST_COUNT} or more pairs; got {len(values)}.")
    rates, sizes = np.ones((3, len(values))), np.abs(values)
    if values.any():
        order = np.argsort(-sizes) if (sizes[1:] > sizes[:-1]).any() else slice(None)
        sizes = sizes[order]
        rate, share = fit_null(values, sizes[::-1].copy(), family)
        p = np.maximum.accumulate(np.maximum(family.tail(sizes, rate), EPSILON))
        rates[:, order] = p, *grenander_rates(p, share)
    return Rates(*rates)
