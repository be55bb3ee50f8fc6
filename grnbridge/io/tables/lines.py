"""A text's lines by position, so that a large table's body reaches the parser without being split in Python."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

_IS_ALPHANUMERIC = np.array([bytes([code]).isalnum() for code in range(256)])
_COPIED_BYTES = 2**26


def arrow_buffer(data: bytes | memoryview) -> pa.Buffer:
    """Input for Arrow's parser, whose threads may let go of it only after they have returned the table.

    Letting go of Python's memory needs the interpreter, and aborts the process if that is shutting down. So Arrow
    gets its own copy, unless the text is so large that the work on it outlasts those threads.
    """
    if len(data) > _COPIED_BYTES:
        return pa.py_buffer(data)
    copy = pa.allocate_buffer(len(data))
    memoryview(copy).cast("B")[:] = data
    return copy


@dataclass(frozen=True)
class Lines:
    utf8: bytes
    bounds: np.ndarray
    """Where each line starts, then where the last one ends."""

    @classmethod
    def of(cls, text: str) -> "Lines":
        utf8 = (text if text.endswith("\n") else text + "\n").encode()
        return cls(utf8, np.append(0, np.flatnonzero(np.frombuffer(utf8, np.uint8) == ord("\n")) + 1))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, line: int) -> str:
        return self.utf8[self.bounds[line] : self.bounds[line + 1] - 1].decode()

    def between(self, start: int, stop: int) -> "Lines":
        return Lines(self.utf8, self.bounds[start : stop + 1])

    def unusual(self) -> Iterator[tuple[int, str]]:
        """The lines that start with neither a letter nor a digit, quoted or not."""
        codes, starts = np.frombuffer(self.utf8, np.uint8), self.bounds[:-1]
        leading = codes[starts + (codes[starts] == ord('"'))]
        return ((line, self[line]) for line in np.flatnonzero(~_IS_ALPHANUMERIC[leading]).tolist())

    def contain(self, part: str) -> bool:
        # One byte is found many times faster than several, and usually settles it.
        return all(self.utf8.find(each.encode(), self.bounds[0], self.bounds[-1]) >= 0 for each in (part[-1], part))

    def joined(self, lines: np.ndarray) -> pa.Buffer:
        """The given ascending lines; without a copy if they follow one another."""
        gaps = np.diff(lines) > 1
        starts, stops = self.bounds[lines[np.append(True, gaps)]], self.bounds[lines[np.append(gaps, True)] + 1]
        runs = [memoryview(self.utf8)[start:stop] for start, stop in zip(starts, stops, strict=True)]
        return arrow_buffer(runs[0] if len(runs) == 1 else b"".join(runs))
