"""Arrays on a CUDA device. NumPy's functions hand CuPy's arrays on to CuPy, so most array code needs no change."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from typing import Any

import numpy as np

from grnbridge.errors import MissingDependency, check_choice

DEVICES = ("cpu", "cuda")
# Each tile fills the card by itself, and several at once would only multiply the memory.
_one_at_a_time = threading.Lock()


def _cupy() -> Any:
    try:
        import cupy
    except ImportError as error:
        raise MissingDependency(
            f'device="cuda" needs CuPy ({error}). Install cupy-cuda12x or cupy-cuda13x, to match your CUDA.'
        ) from None
    return cupy


@contextmanager
def _first_gpu() -> Iterator[None]:
    cuda = _cupy().cuda
    try:
        cuda.runtime.getDeviceCount()
    except RuntimeError as error:
        raise MissingDependency(f'device="cuda" found no usable GPU: {error}') from None
    # These are what a new thread starts with, so all threads agree whatever the caller has selected.
    with cuda.Device(0), cuda.Stream.null:
        yield


def using(device: str) -> AbstractContextManager[None]:
    check_choice("device", device, DEVICES)
    return nullcontext() if device == "cpu" else _first_gpu()


def device_of(array: Any) -> str:
    return "cpu" if isinstance(array, np.ndarray) else "cuda"


def empty(shape: tuple[int, ...], device: str, dtype: type) -> Any:
    return (np if device == "cpu" else _cupy()).empty(shape, dtype)


def moved(array: Any, device: str) -> Any:
    if device_of(array) == device:
        return array
    return array.get() if device == "cpu" else _cupy().asarray(array)


def staged(tile: Any) -> np.ndarray:
    """A short-lived copy on the host, in pinned memory, which fills several times faster than the usual kind."""
    from cupyx import empty_pinned

    return tile.get(out=empty_pinned(tile.shape, tile.dtype))


def uploaded(parts: Any) -> Any:
    """A named tuple with its arrays on the GPU."""
    return parts._make(moved(part, "cuda") if isinstance(part, np.ndarray) else part for part in parts)


def round_trip(fill: Callable[..., Any], left: tuple, right: tuple, diagonal: bool) -> np.ndarray:
    """Form one tile on the GPU for a caller on the host, such as a cluster's worker."""
    with _one_at_a_time:
        return moved(fill(uploaded(left), uploaded(right), diagonal), "cpu")


@cache
def _gap_kernel() -> Callable[..., Any]:
    cupy = _cupy()
    return cupy.fuse(kernel_name="gaps")(lambda a, b: cupy.abs(a - b))


def gaps(a: Any, b: Any) -> Any:
    """|a - b| in one CUDA kernel, which writes each value once."""
    return _gap_kernel()(a, b)


def windows(rows: Any, length: int) -> Any:
    """Each row's sliding windows. CuPy's own function for this waits for the card to fall idle."""
    shape, strides = (len(rows), rows.shape[1] - length + 1, length), (*rows.strides, rows.strides[1])
    return _cupy().lib.stride_tricks.as_strided(rows, shape, strides)


def inverse_cholesky(matrix: Any) -> Any:
    from cupyx import errstate
    from cupyx.scipy.linalg import solve_triangular

    with errstate(linalg="raise"):
        return solve_triangular(np.linalg.cholesky(matrix), _cupy().eye(len(matrix), dtype=matrix.dtype), lower=True)


def free_memory() -> int:
    """Free bytes on the card, counting what CuPy holds for reuse."""
    cupy = _cupy()
    return int(cupy.cuda.runtime.memGetInfo()[0] + cupy.get_default_memory_pool().free_bytes())
