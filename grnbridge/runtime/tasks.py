"""Run independent tasks on threads, with progress and prompt interruption.

Work is always cut into the same tasks, each on one BLAS thread, so the thread count never changes a result.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from grnbridge.errors import check_count
from grnbridge.runtime.blas import limit_pool_thread, one_blas_thread
from grnbridge.runtime.cluster import connected
from grnbridge.runtime.cores import usable_cores
from grnbridge.runtime.progress import showing_progress

Task = Callable[[], Any]


@dataclass(frozen=True)
class Execution:
    threads: int | None = None
    progress: Any = None
    checkpoint: Path | None = None
    inside_task: bool = False
    # An array, so that compiled loops can poll it.
    stop: np.ndarray = field(default_factory=lambda: np.zeros(1, np.int64))


_DEFAULT = Execution()
_execution: ContextVar[Execution] = ContextVar("execution")


def current() -> Execution:
    return _execution.get(_DEFAULT)


def thread_count() -> int:
    return current().threads or usable_cores()


@contextmanager
def _using(settings: Execution) -> Iterator[None]:
    token = _execution.set(settings)
    try:
        yield
    finally:
        _execution.reset(token)


@contextmanager
def execution(
    threads: int | None = None,
    progress: bool = False,
    scheduler: str | None = None,
    checkpoint: str | Path | None = None,
) -> Iterator[None]:
    """Set how the calls inside the block run. What is not given is inherited from an enclosing block.

    Parameters
    ----------
    threads : int, optional
        By default all cores, within any CPU quota, `SLURM_CPUS_PER_TASK` and `OMP_NUM_THREADS`.
    progress : bool
        Show progress bars or, without a terminal, plain lines.
    scheduler : str, optional
        The address of a Dask scheduler, for tiles, bootstraps and permutations.
    checkpoint : path, optional
        A folder that keeps those as they finish, so that the same call resumes after it was killed.

    Returns
    -------
    context manager
        For a `with` block, or as a decorator.

    Examples
    --------
    >>> import grnbridge as gb
    >>> with gb.execution(threads=1):
    ...     gb.association(gb.simulate(5, 50).expression).shape
    (5, 5)
    """
    settings = current()
    with ExitStack() as stack:
        if threads is not None:
            check_count("threads", threads, 1)
            settings = replace(settings, threads=threads)
        if progress and settings.progress is None:
            settings = replace(settings, progress=stack.enter_context(showing_progress()))
        if checkpoint is not None:
            settings = replace(settings, checkpoint=Path(checkpoint).expanduser())
            Path(checkpoint).expanduser().mkdir(parents=True, exist_ok=True)
        if scheduler is not None:
            stack.enter_context(connected(scheduler))
        stack.enter_context(one_blas_thread())
        stack.enter_context(_using(settings))
        yield


def inside(settings: Execution, task: Task) -> Any:
    with _using(settings):
        return task()


def check_stop() -> None:
    """Ctrl-C reaches only the main thread, so long loops on other threads ask."""
    if current().stop[0]:
        raise KeyboardInterrupt


def _in_turn(tasks: Iterable[Task]) -> Iterator[Any]:
    for task in tasks:
        result = task()
        check_stop()
        yield result


@cache
def _pool(threads: int) -> ThreadPoolExecutor:
    """Kept between calls, since starting threads takes as long as a small call's work."""
    return ThreadPoolExecutor(threads, initializer=limit_pool_thread)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


def _on_threads(tasks: Iterable[Task], backlog: int) -> Iterator[Any]:
    threads = thread_count()
    inner, pool = Execution(inside_task=True), _pool(threads)
    pending: deque[Future[Any]] = deque()

    def oldest() -> Any:
        result = pending[0].result()
        pending.popleft()
        return result

    with one_blas_thread():
        try:
            for task in tasks:
                pending.append(pool.submit(inside, inner, task))
                if len(pending) > backlog * threads:
                    yield oldest()
            while pending:
                yield oldest()
        finally:
            inner.stop[0] = 1
            for future in pending:
                future.cancel()
            if pending:
                # A task that cannot poll the flag is left to end by itself, and the next call gets new threads.
                _pool.cache_clear()


def run(
    tasks: Iterable[Task],
    count: int,
    label: str | None = None,
    *,
    quick: bool = False,
    serial: bool = False,
    backlog: int = 8,
) -> Iterator[Any]:
    """Yield the result of each of `count` tasks, in order.

    `quick` and `serial` work stays on the calling thread. Other work leaves that thread free to receive Ctrl-C,
    even when there is only one task. Work with a `label` shows progress, unless it is quick.
    At most `backlog` tasks per thread are taken ahead.
    """
    settings = current()
    results = _in_turn(tasks) if quick or serial or settings.inside_task else _on_threads(tasks, backlog)
    if label and settings.progress and not quick:
        return settings.progress.track(results, total=count, description=label)
    return results


def run_all(tasks: Iterable[Task], label: str | None = None, *, quick: bool = False) -> list[Any]:
    listed = list(tasks)
    return list(run(listed, len(listed), label, quick=quick))


def interruptible(task: Task, quick: bool) -> Any:
    """One long library call, made where Ctrl-C need not wait for it."""
    return task() if quick else run_all([task])[0]


def spans(start: int, stop: int, size: int) -> list[slice]:
    """Cut a range into near-equal slices of at most `size` items."""
    length = stop - start
    parts = -(-length // max(size, 1))
    return [slice(start + length * k // parts, start + length * (k + 1) // parts) for k in range(parts)]
