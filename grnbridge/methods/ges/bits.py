"""Sets of genes as rows of bits."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from grnbridge.runtime.jit import kernel


def empty_sets(count: int) -> np.ndarray:
    return np.zeros((count, -(-count // 64)), np.uint64)


@kernel
def has(bits: np.ndarray, gene: int) -> bool:
    return (bits[gene >> 6] >> np.uint64(gene & 63)) & np.uint64(1) != 0


@kernel
def put(bits: np.ndarray, gene: int, value: int) -> None:
    bit = np.uint64(1) << np.uint64(gene & 63)
    bits[gene >> 6] = bits[gene >> 6] | bit if value else bits[gene >> 6] & ~bit


@kernel
def count(bits: np.ndarray) -> int:
    total = 0
    for word in bits:
        while word:
            word &= word - np.uint64(1)
            total += 1
    return total


@kernel
def members(bits: np.ndarray) -> np.ndarray:
    found, size = np.empty(count(bits), np.int64), 0
    for place, word in enumerate(bits):
        while word:
            found[size] = 64 * place + np.int64(trailing_zeros(word))
            word &= word - np.uint64(1)
            size += 1
    return found


@kernel
def within(part: np.ndarray, whole: np.ndarray) -> bool:
    outside = np.uint64(0)
    for place in range(len(part)):
        outside |= part[place] & ~whole[place]
    return outside == 0


@kernel
def both(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    result = a.copy()
    for place in range(len(a)):
        result[place] &= b[place]
    return result


@kernel
def either(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    result = a.copy()
    for place in range(len(a)):
        result[place] |= b[place]
    return result


@kernel
def without(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    result = a.copy()
    for place in range(len(a)):
        result[place] &= ~b[place]
    return result
