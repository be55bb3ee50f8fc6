"""The Numba settings that every kernel shares."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba

from grnbridge.runtime.kernel_cache import KernelCache


def kernel(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compile on first use, release the GIL, and keep the machine code on disk."""
    compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
    # Numba turns to the user's cache folder when the package is read-only, and raises if that is too.
    with suppress(RuntimeError):
        compiled._cache = KernelCache(compiled)
    # Pickled by name like a plain function, a kernel hashes the same in every process and finds its cache there.
    compiled.__reduce_ex__ = lambda protocol: function.__qualname__
    return compiled


def summing_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel whose sums may be reordered, so that they vectorise."""
    return kernel(function, fastmath={"reassoc", "contract"})


def inlined(function: Callable[..., Any]) -> Callable[..., Any]:
    """A helper that is compiled into the kernels that call it."""
    return numba.njit(error_model="numpy", forceinline=True, no_cpython_wrapper=True)(function)


def uncompiled(helper: Any) -> Callable[..., Any]:
    """The Python function behind a helper, whose formula then also serves whole arrays, on the host or a GPU."""
    return getattr(helper, "py_func", helper)
