"""Hold BLAS to one thread.

Some builds have one limit for the process (OpenBLAS with its own threads), others one for each thread (OpenMP, MKL).
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

_lock = threading.RLock()
_this_thread = threading.local()


@cache
def blas_libraries() -> list[Any]:
    import scipy.linalg  # noqa: F401  SciPy brings its own BLAS, which must be loaded to be found.
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas").lib_controllers


def _set_threads(library: Any, count: int) -> None:
    # Recent threadpoolctl gives OpenBLAS to the first thread that sets it, and silently ignores the others.
    release = getattr(library, "clear_controlling_thread", lambda force: None)
    release(force=True)
    library.set_num_threads(count)
    release(force=True)


def _has_one_limit(library: Any) -> bool:
    """Tried out, since it depends on the build, the system and the version of threadpoolctl."""
    before = library.num_threads
    other = threading.Thread(target=_set_threads, args=(library, 2 if before == 1 else 1))
    other.start()
    other.join()
    shared = library.num_threads != before
    _set_threads(library, before)
    return bool(shared)


class _Limit:
    """Overlapping calls share a limit, and the last to end lifts it."""

    def __init__(self, libraries: list[Any]) -> None:
        self.libraries = libraries
        self._users = 0

    def __enter__(self) -> None:
        with _lock:
            if not self._users:
                self._before = [(library, library.num_threads) for library in self.libraries]
                for library in self.libraries:
                    _set_threads(library, 1)
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with _lock:
            self._users -= 1
            if not self._users:
                for library, count in self._before:
                    _set_threads(library, count)


@cache
def _process_limit() -> _Limit:
    return _Limit([library for library in blas_libraries() if _has_one_limit(library)])


def _thread_limit() -> _Limit:
    if not hasattr(_this_thread, "limit"):
        _this_thread.limit = _Limit([each for each in blas_libraries() if each not in _process_limit().libraries])
    return _this_thread.limit


@contextmanager
def one_blas_thread() -> Iterator[None]:
    with _lock:
        process, thread = _process_limit(), _thread_limit()
    with process, thread:
        yield


def limit_pool_thread() -> None:
    """For the whole life of a thread whose work is submitted inside `one_blas_thread`."""
    _thread_limit().__enter__()
