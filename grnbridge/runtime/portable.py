"""Tasks that depend only on their arguments, and so can go to a Dask cluster or be kept on disk.

A portable task can be pickled, and returns an array or a dict of arrays.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from grnbridge.runtime.atomic import replacing
from grnbridge.runtime.blas import one_blas_thread
from grnbridge.runtime.cluster import Cluster, dask_backend
from grnbridge.runtime.tasks import Execution, Task, current, inside, run
from grnbridge.version import __version__


def _file_for(task: Task, folder: Path | None) -> Path | None:
    """Named by a hash of the task's whole content, so that other data or options never find it."""
    if folder is None:
        return None
    import joblib

    return folder / f"{joblib.hash((__version__, task), 'sha1')}.npz"


def _load(file: Path | None) -> Any:
    if file:
        # What is absent, or was cut short by a power failure, is computed again.
        with suppress(OSError, EOFError, ValueError, BadZipFile), file.open("rb") as stream, np.load(stream) as stored:
            return stored["arr_0"] if "arr_0" in stored else dict(stored)
    return None


def _save(file: Path | None, result: Any) -> Any:
    if file:
        with replacing(file) as draft:
            np.savez(draft, **result if isinstance(result, dict) else {"arr_0": result})
    return result


def _on_worker(task: Task | None) -> Any:
    with one_blas_thread():
        return task and inside(Execution(inside_task=True), task)


def _uses_dask() -> bool:
    return not current().inside_task and dask_backend() is not None


def results_travel() -> bool:
    """Whether portable tasks go to a cluster, or their results to a checkpoint."""
    return current().checkpoint is not None or _uses_dask()


def _on_cluster(makers: Iterable[Callable[[], Task]], folder: Path | None) -> Iterator[Any]:
    files: list[Path | None] = []

    def calls() -> Iterator[Any]:
        for make in makers:
            task = make()
            files.append(_file_for(task, folder))
            # Bound into the function, the data travel with the task, and are not lost with a worker.
            yield partial(_on_worker, task if _load(files[-1]) is None else None)

    for k, result in enumerate(Cluster(dask_backend()).results(calls())):
        yield _load(files[k]) if result is None else _save(files[k], result)


def run_portable(
    makers: Iterable[Callable[[], Task]],
    count: int,
    label: str | None,
    *,
    quick: bool = False,
    here: bool = False,
    then: Callable[[int, Any], Any] = lambda _, result: result,
) -> Iterator[Any]:
    """Yield `then(k, result)` for the task that each maker gives, in order.

    Makers and `then` run in this process. With `here` the tasks do too, and are not kept.
    """
    settings = current()
    if not here and _uses_dask():
        finished = (partial(then, k, result) for k, result in enumerate(_on_cluster(makers, settings.checkpoint)))
        return run(finished, count, label)

    def work(k: int, make: Callable[[], Task]) -> Any:
        task = make()
        file = None if here else _file_for(task, settings.checkpoint)
        result = _load(file)
        return then(k, _save(file, task()) if result is None else result)

    return run((partial(work, k, make) for k, make in enumerate(makers)), count, label, quick=quick)


def gather(tasks: Sequence[Task], label: str | None, *, quick: bool = False) -> Iterator[Any]:
    """`run_portable` for tasks that are cheap to make."""
    return run_portable([partial(lambda task: task, task) for task in tasks], len(tasks), label, quick=quick)
