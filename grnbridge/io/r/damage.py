"""Turn whatever a damaged R file causes into an error that names it."""

from collections.abc import Iterator
from contextlib import contextmanager

from grnbridge.errors import InputError, NotEnoughMemory, cut
from grnbridge.runtime.atomic import FilePath
from grnbridge.runtime.memory import require_memory


def require_declared(n_bytes: float) -> None:
    require_memory(n_bytes, "what it declares", "Unless it is damaged, use a smaller file, or more memory.")


@contextmanager
def blamed_on(path: FilePath, problem: str = "not a readable R data file") -> Iterator[None]:
    """Any item may stand where another belongs, so no list of exceptions would be complete."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{path}: " + str(error).removeprefix(f"{path}: ")) from None
    except MemoryError:
        raise NotEnoughMemory(f"{path}: what it holds does not fit in memory.") from None
    except Warning:
        # The caller has asked for warnings to be raised.
        raise
    except Exception as error:
        raise InputError(f"{path}: {problem}: {cut(error, 300)}") from error
