"""Send tasks to a Dask cluster, and notice when it is gone."""

import logging
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, wait
from contextlib import contextmanager
from time import monotonic
from typing import Any

from grnbridge.errors import ClusterError, MissingDependency

# Long enough for Dask to restart a worker that died.
_WORKER_WAIT_SECONDS = 20
_ANSWER_WAIT_SECONDS = 30
_TASKS_AHEAD_PER_THREAD = 4
_HOW_TO_RESUME = "With a checkpoint folder, finished work is kept, and the same call will resume from there."


@contextmanager
def connected(address: str) -> Iterator[None]:
    try:
        from distributed import Client
    except ImportError:
        raise MissingDependency('A scheduler needs Dask: pip install "dask[distributed]"') from None
    from joblib import parallel_config

    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise ClusterError(f"No Dask scheduler answers at {address}: {error}") from None

    def still_connected(_: logging.LogRecord) -> bool:
        return bool(client.status == "running")

    # Dask logs tracebacks as it fails to reconnect, where one ClusterError says it all.
    dask_log = logging.getLogger("distributed.client")
    dask_log.addFilter(still_connected)
    try:
        with client, parallel_config(backend="dask", client=client, wait_for_workers_timeout=_WORKER_WAIT_SECONDS):
            yield
    finally:
        dask_log.removeFilter(still_connected)


def dask_backend() -> Any:
    """The Dask backend that `connected` or the user gave to joblib, or None."""
    if "distributed" in sys.modules and "joblib" in sys.modules:
        backend = sys.modules["joblib"].parallel.get_active_backend()[0]
        if "Dask" in type(backend).__name__:
            return backend
    return None


class Cluster:
    """Used in place of joblib's Parallel, which waits for ever on a cluster that has gone."""

    def __init__(self, backend: Any) -> None:
        self._backend, self._client = backend, backend.client
        self._threads = self._count_threads()

    def _in_background(self, request: Callable[[], Any]) -> Future[Any]:
        """Dask's blocking calls cannot be watched while they wait, so its event loop makes the request."""
        import asyncio

        async def answer() -> Any:
            return await request()

        return asyncio.run_coroutine_threadsafe(answer(), self._client.loop.asyncio_loop)

    def _scheduler_lost(self) -> ClusterError:
        return ClusterError(f"The Dask scheduler was lost, or cancelled the work. {_HOW_TO_RESUME}")

    def _require_scheduler(self) -> None:
        if self._client.status != "running":
            raise self._scheduler_lost()

    def _count_threads(self) -> int:
        self._require_scheduler()
        answer = self._in_background(lambda: self._client.nthreads(asynchronous=True))
        try:
            return sum(answer.result(_ANSWER_WAIT_SECONDS).values())
        except Exception as error:  # Which one depends on how far the client has got with closing.
            answer.cancel()
            raise self._scheduler_lost() from error

    def _submit(self, task: Callable[[], Any]) -> tuple[Any, Future[Any]]:
        self._require_scheduler()
        remote = self._client.submit(task, pure=False, **self._backend.submit_kwargs)
        return remote, self._in_background(lambda: remote)

    def _result(self, remote: Any, fetched: Future[Any]) -> Any:
        from distributed import KilledWorker

        patience, last_seen = self._backend.wait_for_workers_timeout, monotonic()
        while not fetched.done() and not wait([fetched], timeout=0.5).done:
            self._threads = self._count_threads()
            if self._threads:
                last_seen = monotonic()
            elif monotonic() - last_seen > patience:
                raise ClusterError(f"The Dask cluster has had no worker for {patience} s. {_HOW_TO_RESUME}")
        try:
            return fetched.result()
        except KilledWorker:
            raise ClusterError(
                f"Dask workers keep dying on one task, perhaps for lack of memory. {_HOW_TO_RESUME}"
            ) from None
        except Exception as error:
            if remote.status == "error" and not isinstance(error, CancelledError):
                raise
            raise self._scheduler_lost() from error

    def results(self, tasks: Iterable[Callable[[], Any]]) -> Iterator[Any]:
        """Yield the result of each task, in order."""
        pending: deque[tuple[Any, Future[Any]]] = deque()

        def oldest() -> Any:
            result = self._result(*pending[0])
            pending.popleft()
            return result

        try:
            for task in tasks:
                pending.append(self._submit(task))
                if len(pending) > _TASKS_AHEAD_PER_THREAD * max(self._threads, 1):
                    yield oldest()
            while pending:
                yield oldest()
        finally:
            # This ends the fetch too. Cancelling that instead makes Dask print a traceback.
            for remote, _ in pending:
                remote.release()
