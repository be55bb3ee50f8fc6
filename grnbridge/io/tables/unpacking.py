"""The bytes of a file, compressed or not, within the limits that docs/files.md states."""

import lzma
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import IO
from zipfile import BadZipFile, ZipFile, is_zipfile

import numpy as np

from grnbridge.errors import InputError, some
from grnbridge.runtime.atomic import FilePath, existing
from grnbridge.runtime.memory import require_memory

# The ratio of compression is no guide: a table of mostly zeros shrinks almost as far as blank lines do.
MAX_BYTES = 100 * 10**9
MAX_LINE_BYTES = 100 * 10**6
# Excel may save all of a sheet's 1,048,576 rows, as bare separators.
MAX_BLANK_LINES = 2 * 10**6
_BLOCK_BYTES = 2**18
_CHECK_EVERY = 2**22
_BLANK = b' \t\r\n,;|"\0'
# Finding a line and telling whether it is a row takes at least this much memory.
_BYTES_PER_LINE = 32


def check_size(path: FilePath, size: int, memory: float) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{path}: holds more than the limit of {MAX_BYTES / 1e9:g} GB when unpacked.")
    require_memory(memory, f"{path}: reading it", "It may need far more: use a smaller file, or more memory.")


def check_workbook(path: FilePath) -> None:
    """By the sizes that its archive lists, since the workbook's parser does the unpacking."""
    if is_zipfile(file := existing(path)):
        with _read_errors(path), ZipFile(file) as archive:
            size = sum(part.file_size for part in archive.infolist())
        check_size(path, size, size)


@contextmanager
def _read_errors(path: FilePath) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, BadZipFile, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"{path}: cannot be read: {error}") from None


def _open(file: Path, compression: str | None) -> IO[bytes]:
    from fsspec.implementations.local import LocalFileSystem

    if file.suffix.lower() != ".zip":
        return LocalFileSystem().open(file, "rb", compression=compression)
    with ZipFile(file) as archive:
        names = [name for name in archive.namelist() if not name.endswith(("/", ".DS_Store"))]
        names = [name for name in names if not name.startswith("__MACOSX")]
        if len(names) != 1:
            raise InputError(f"{file}: the archive holds {len(names)} files ({some(names)}). Unpack it and choose one.")
        return archive.open(names[0])


def blocks(path: FilePath, compression: str | None = "infer") -> Iterator[bytes]:
    """The content piece by piece, which ends in an error once it outgrows the limit or the memory."""
    size = 0
    with _read_errors(path), _open(existing(path), compression) as stream:
        for block in iter(partial(stream.read, _BLOCK_BYTES), b""):
            size += len(block)
            # What is parsed from the content needs as much room again.
            if size % _CHECK_EVERY < len(block):
                check_size(path, size, size)
            yield block


def _within_line_limits(path: FilePath, text: Iterable[bytes]) -> Iterator[bytes]:
    size = lines = blank_lines = line_bytes = 0
    for block in text:
        end = b"\n" if b"\n" in block else b"\r"
        count = int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord(end)))
        if line_bytes + (block.find(end) if count else len(block)) > MAX_LINE_BYTES:
            raise InputError(f"{path}: line {lines + 1:,} is longer than the limit of {MAX_LINE_BYTES / 1e6:g} MB.")
        line_bytes = len(block) - block.rfind(end) - 1 if count else line_bytes + len(block)
        blank_lines = 0 if block.lstrip(_BLANK) else blank_lines + count
        if blank_lines > MAX_BLANK_LINES:
            raise InputError(f"{path}: has more than the limit of {MAX_BLANK_LINES:,} blank lines in a row.")
        size, lines = size + len(block), lines + count
        if lines % 2**20 < count:
            check_size(path, size, _BYTES_PER_LINE * lines)
        yield block


def joined(pieces: Iterable[bytes]) -> bytes:
    """Unlike bytes.join, this never holds the content twice."""
    content = BytesIO()
    content.writelines(pieces)
    return content.getvalue()


def text_bytes(path: FilePath) -> bytes:
    """The content of a format that is made of lines."""
    return joined(_within_line_limits(path, blocks(path)))
