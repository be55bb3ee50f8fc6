"""Check paths, and write a file whole or not at all."""

import os
import shutil
import signal
import threading
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path

from grnbridge.errors import InputError

FilePath = str | PathLike[str]
_drafts: set[Path] = set()


def existing(path: FilePath) -> Path:
    file = Path(path).expanduser()
    if not file.exists() or file.is_dir():
        raise InputError(f"{path}: {'this is a folder, not a file' if file.is_dir() else 'no such file'}.")
    return file


def check_output(path: FilePath, inputs: Iterable[FilePath | None] = ()) -> Path:
    """Refuse a destination that is an input or cannot be written; worth calling before long work."""
    file = Path(path).expanduser().resolve()
    if file.exists() and any(given and Path(given).exists() and file.samefile(given) for given in inputs):
        raise InputError(f"{path} is an input file; choose another name for the output.")
    if file.exists() and not file.is_file():
        raise InputError(f"{path} is a folder or a device; give the name of a file.")
    if not file.parent.is_dir():
        raise InputError(f"Cannot write {path}: the folder {file.parent} does not exist.")
    if not os.access(file.parent, os.W_OK) or (file.exists() and not os.access(file, os.W_OK)):
        raise InputError(f"Cannot write {path}: permission denied.")
    return file


def _terminate(number: int, _: object) -> None:
    for draft in list(_drafts):
        with suppress(OSError):
            draft.unlink()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    # The first process of a container survives that.
    os._exit(128 + number)


@contextmanager
def tidy_termination() -> Iterator[None]:
    """In this block SIGTERM removes the drafts before it ends the process, unless the program handles it itself."""
    ours = threading.current_thread() is threading.main_thread() and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
    if ours:
        signal.signal(signal.SIGTERM, _terminate)
    try:
        yield
    finally:
        if ours:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)


@contextmanager
def replacing(path: FilePath) -> Iterator[Path]:
    """Yield a draft beside `path`, which takes its place if the block succeeds."""
    file = check_output(path)
    # Writers go by the suffix; the whole name might make the draft's too long.
    draft = file.with_name(f".{uuid.uuid4().hex[:8]}.{file.name[-50:]}")
    with tidy_termination():
        _drafts.add(draft)
        try:
            yield draft
            if file.exists():
                shutil.copymode(file, draft)
            draft.replace(file)
        except OSError as error:
            if error.errno is None:
                raise
            raise OSError(error.errno, f"Cannot write {path}: {os.strerror(error.errno).lower()}.") from error
        finally:
            draft.unlink(missing_ok=True)
            _drafts.discard(draft)


def write_text(path: FilePath, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")
