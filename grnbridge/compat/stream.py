"""R's default random stream: Mersenne-Twister, with inversion for normals and rejection for sampling."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np

from grnbridge.errors import InputError, check_count
from grnbridge.runtime.jit import inlined, kernel

_DEFAULT_KINDS = 10403
# Wichura's (1988) algorithm AS 241: numerator and denominator for the centre, the near tail and the far tail.
_QUANTILE = np.array([
    [2509.0809287301227, 33430.57558358813, 67265.7709270087, 45921.95393154987,
     13731.69376550946, 1971.5909503065513, 133.14166789178438, 3.3871328727963665],
    [5226.495278852854, 28729.085735721943, 39307.89580009271, 21213.794301586597,
     5394.196021424751, 687.1870074920579, 42.31333070160091, 1.0],
    [0.0007745450142783414, 0.022723844989269184, 0.2417807251774506, 1.2704582524523684,
     3.6478483247632045, 5.769497221460691, 4.630337846156546, 1.4234371107496835],
    [1.0507500716444169e-09, 0.0005475938084995345, 0.015198666563616457, 0.14810397642748008,
     0.6897673349851, 1.6763848301838038, 2.053191626637759, 1.0],
    [2.0103343992922881e-07, 2.7115555687434876e-05, 0.0012426609473880784, 0.026532189526576124,
     0.29656057182850487, 1.7848265399172913, 5.463784911164114, 6.657904643501103],
    [2.0442631033899397e-15, 1.421511758316446e-07, 1.8463183175100548e-05, 0.0007868691311456133,
     0.014875361290850615, 0.1369298809227358, 0.599832206555888, 1.0],
])  # fmt: skip


class _Supply:
    """Uniforms that are drawn ahead, so that a kernel can take as many as it turns out to need."""

    def __init__(self) -> None:
        self.bits = np.random.MT19937()
        self.ahead = np.zeros(0)

    def peek(self, count: int) -> np.ndarray:
        if len(self.ahead) < count:
            fresh = self.bits.random_raw(count - len(self.ahead) + 2048) * 2.0**-32
            self.ahead = np.concatenate([self.ahead, np.maximum(fresh, 0.5 / (2**32 - 1))])
        return self.ahead

    def take(self, count: int) -> np.ndarray:
        ahead = self.peek(count)
        self.ahead = ahead[count:]
        return ahead[:count]

    def feed(self, consumer: Any, guess: int, *arguments: Any) -> np.ndarray:
        """Run a kernel that returns its result and how many uniforms it used, or -1 if they ran out."""
        while True:
            result, used = consumer(self.peek(guess + 64), *arguments)
            if used >= 0:
                self.ahead = self.ahead[used:]
                return result
            guess = 2 * len(self.ahead)


supply = _Supply()


def set_seed(seed: int) -> None:
    """Seed the random stream, as `base::set.seed`.

    Only R's default kinds of generator are supported. The stream is global, and not for use from several threads.

    Parameters
    ----------
    seed : int
        A 32-bit integer.

    Examples
    --------
    >>> set_seed(42)
    >>> sample(5).tolist()
    [1, 5, 4, 3, 2]
    """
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
    supply.bits.state = {"bit_generator": "MT19937", "state": {"key": key, "pos": int(random_seed[1])}}
    supply.ahead = np.zeros(0)


def whole(name: str, value: Any, least: int = 0) -> int:
    """R writes whole numbers as doubles."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    check_count(name, value, least)
    return int(value)


def runif(n: int, min: float = 0, max: float = 1) -> np.ndarray:
    """Uniform draws, as `stats::runif` gives after the same seed.

    Parameters
    ----------
    n : int
        The number of draws.
    min, max : float
        The bounds; unlike in R, single numbers.

    Returns
    -------
    ndarray

    Examples
    --------
    >>> set_seed(42)
    >>> runif(3).round(3).tolist()
    [0.915, 0.937, 0.286]
    """
    if not min <= max:
        raise InputError(f"min must not exceed max; got {min} and {max}.")
    return min + (max - min) * supply.take(whole("n", n)) if min < max else np.full(whole("n", n), float(min))


@kernel
def _normals(uniforms: np.ndarray) -> np.ndarray:
    out = np.empty(len(uniforms) // 2)
    for k in range(len(out)):
        p = (np.floor(uniforms[2 * k] * 2**27) + uniforms[2 * k + 1]) / 2**27
        if abs(p - 0.5) <= 0.425:
            row, r, factor = 0, 0.180625 - (p - 0.5) * (p - 0.5), p - 0.5
        else:
            r, factor = np.sqrt(-np.log(min(p, 1 - p))), np.sign(p - 0.5)
            row, r = (2, r - 1.6) if r <= 5 else (4, r - 5)
        numerator = denominator = 0.0
        for power in range(8):
            numerator, denominator = numerator * r + _QUANTILE[row, power], denominator * r + _QUANTILE[row + 1, power]
        out[k] = factor * numerator / denominator
    return out


def rnorm(n: int, mean: Any = 0, sd: float = 1) -> np.ndarray:
    """Normal draws, as `stats::rnorm` gives after the same seed.

    Parameters
    ----------
    n : int
        The number of draws.
    mean : float or vector
        A vector is recycled or cut to `n` values, as in R.
    sd : float
        The standard deviation; unlike in R, a single number.

    Returns
    -------
    ndarray

    Examples
    --------
    >>> set_seed(42)
    >>> rnorm(3).round(3).tolist()
    [1.371, -0.565, 0.363]
    """
    if not sd >= 0:
        raise InputError(f"sd must be one number that is not negative; got {sd}.")
    count, means = whole("n", n), np.ravel(np.asarray(mean, float), "F")
    if count and not means.size:
        raise InputError("mean is empty.")
    centre = means if means.size == 1 else np.resize(means, count)
    return centre + sd * (_normals(supply.take(2 * count)) if sd else np.zeros(count))


@inlined
def _index(uniforms: np.ndarray, used: int, size: int) -> tuple[int, int]:
    bits = 0
    while 1 << bits < size:
        bits += 1
    while used + bits // 16 < len(uniforms):
        value = 0
        for _ in range(bits // 16 + 1):
            value, used = 65536 * value + int(65536 * uniforms[used]), used + 1
        if value & (1 << bits) - 1 < size:
            return value & (1 << bits) - 1, used
    return 0, -1


@kernel
def _samples(uniforms: np.ndarray, repeats: int, population: int, size: int, replace: bool) -> tuple[np.ndarray, int]:
    out, used = np.empty((repeats, size), np.int64), 0
    for repeat in range(repeats):
        pool = np.arange(0 if replace else population)
        for k in range(size):
            left = population if replace else population - k
            index, used = _index(uniforms, used, left)
            if used < 0:
                return out, used
            out[repeat, k] = index if replace else pool[index]
            if not replace:
                pool[index] = pool[left - 1]
    return out, used


def sample_positions(repeats: int, population: int, size: int, replace: bool = False) -> np.ndarray:
    """One row of positions from 0 for each of `repeats` calls of `sample`."""
    return supply.feed(_samples, 2 * repeats * size, repeats, population, size, replace)


def sample(x: Any, size: int | None = None, replace: bool = False, prob: None = None) -> np.ndarray:
    """Draw items at random, as `base::sample` does after the same seed.

    Parameters
    ----------
    x : int or sequence
        The items, of which there may be up to 1e7. A number stands for 1 to x, as in R.
        `[7]` is one item, whereas R cannot tell `c(7)` from 7.
    size : int, optional
        How many to draw; by default as many as there are.
    replace : bool
        Whether an item can be drawn again.
    prob : None
        R's weights are not supported.

    Returns
    -------
    ndarray

    Examples
    --------
    >>> set_seed(42)
    >>> sample(10).tolist()
    [1, 5, 10, 8, 2, 4, 6, 9, 7, 3]
    """
    if prob is not None:
        raise InputError("The argument prob is not supported.")
    items = None if isinstance(x, Integral | float) else np.asarray(x)
    population = whole("x", x, 1) if items is None else len(items)
    count = population if size is None else whole("size", size)
    if (count > population and not (replace and population)) or population > 1e7:
        raise InputError(
            f"Cannot draw {count:,} of {population:,} items; more than all needs replace, and x ends at 1e7."
        )
    positions = sample_positions(1, population, count, bool(replace))[0]
    return positions + 1 if items is None else items[positions]


@kernel
def running_shuffles(uniforms: np.ndarray, repeats: int, n: int) -> np.ndarray:
    """The permutations of energy's dcov.test: each shuffles the one before, with n - 1 uniforms."""
    out, order = np.empty((repeats, n), np.int64), np.arange(n)
    for repeat in range(repeats):
        for m in range(n, 1, -1):
            slot = int(m * uniforms[repeat * (n - 1) + n - m])
            order[slot], order[m - 1] = order[m - 1], order[slot]
        for k in range(n):
            out[repeat, k] = order[k]
    return out
