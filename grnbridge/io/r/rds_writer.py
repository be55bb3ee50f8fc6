"""Write a data frame in version 2 of R's serialisation format (R Internals, section 1.8).

Each gene's name is converted once, since one string at a time would take minutes for a large network.
"""

import gzip
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

_SYMBOL, _PAIR, _CHARACTERS, _LOGICAL, _INTEGER, _DOUBLE, _STRINGS, _LIST, _END = 1, 2, 9, 10, 13, 14, 16, 19, 254
_HAS_CLASS, _HAS_ATTRIBUTES, _HAS_TAG, _UTF8 = 1 << 8, 1 << 9, 1 << 10, 1 << 15
_MISSING_INTEGER = -(2**31)
# The format's version, then R 4.0.0 as the writer and R 2.3.0 as the oldest reader.
_VERSIONS = (2, 0x040000, 0x020300)


def _integers(*values: int) -> bytes:
    return np.array(values, ">i4").tobytes()


def _characters(text: str) -> bytes:
    encoded = text.encode()
    return _integers(_CHARACTERS | _UTF8, len(encoded)) + encoded


def _strings(texts: Iterable[object]) -> bytes:
    codes, distinct = pd.factorize(pd.Series(texts))
    # A missing value has the code -1, and so takes the last entry.
    cells = np.array([*(_characters(str(text)) for text in distinct), _integers(_CHARACTERS, -1)], object)
    return _integers(_STRINGS, len(codes)) + b"".join(cells[codes].tolist())


def _vector(column: pd.Series) -> bytes:
    kind = column.dtype.kind
    if kind not in "biuf":
        return _strings(column)
    values = column.to_numpy(float, na_value=np.nan)
    if kind == "f" or (np.abs(values) >= 2**31).any():
        return _integers(_DOUBLE, len(values)) + values.astype(">f8").tobytes()
    whole = np.nan_to_num(values, nan=_MISSING_INTEGER).astype(">i4")
    return _integers(_LOGICAL if kind == "b" else _INTEGER, len(values)) + whole.tobytes()


def _parts(frame: pd.DataFrame) -> Iterator[bytes]:
    yield b"X\n" + _integers(*_VERSIONS, _LIST | _HAS_CLASS | _HAS_ATTRIBUTES, frame.shape[1])
    yield from (_vector(column) for _, column in frame.items())
    # This is R's short form of the row names 1 to n.
    numbered = _integers(_INTEGER, 2, _MISSING_INTEGER, -len(frame))
    for name, value in ("names", _strings(frame.columns)), ("class", _strings(["data.frame"])), ("row.names", numbered):
        yield _integers(_PAIR | _HAS_TAG, _SYMBOL) + _characters(name) + value
    yield _integers(_END)


def write_rds(frame: pd.DataFrame, path: Path) -> None:
    with path.open("wb") as file, gzip.GzipFile("", "wb", 1, file, mtime=0) as stream:
        stream.writelines(_parts(frame))
